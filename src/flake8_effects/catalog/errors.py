"""What is wrong with a model file."""


class ModelError(Exception):
    """`key` is where in the file, such as `calls[3].does`; it is empty for the file as a whole."""

    def __init__(self, path: str, key: str, cause: str) -> None:
        super().__init__(path, key, cause)
        self.path = path
        self.key = key
        self.cause = cause

    def __str__(self) -> str:
        text = ": ".join(part for part in (self.path, self.key, self.cause) if part)
        return " ".join(text.splitlines())
