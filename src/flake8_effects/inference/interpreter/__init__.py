"""Runs forms."""
