"""Applies the catalog's models."""
