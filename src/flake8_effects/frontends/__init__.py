"""flake8, the command and the language server: thin, over the engine."""
