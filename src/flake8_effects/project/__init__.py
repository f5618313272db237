"""Roots, settings, files and the cache: all the I/O. Knows nothing of effects."""
