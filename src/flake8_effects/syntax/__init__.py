"""One file's bytes to small, serialisable forms. Knows nothing of other files or of effects."""
