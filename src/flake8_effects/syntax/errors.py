"""The one error that this package raises."""


class SourceError(Exception):
    """Text that cannot be decoded or parsed, or that passes a limit."""

    def __init__(self, cause: str, line: int = 1) -> None:
        super().__init__(cause, line)
        self.cause = " ".join(cause.split())
        self.line = line

    def __str__(self) -> str:
        return f"{self.cause} (line {self.line})"
