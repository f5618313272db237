"""Abstract values, and their order."""
