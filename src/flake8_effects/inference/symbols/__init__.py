"""The program as it is written."""
