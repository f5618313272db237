"""Runs set-up code, to see what it registers."""
