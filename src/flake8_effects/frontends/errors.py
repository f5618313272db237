"""How a front end says that it could not do its job."""

import os


class UsageError(Exception):
    """The command exits 2 with this message."""


def internal_error_text(error: BaseException) -> str:
    """One line that is enough for a bug report, in place of a traceback."""
    place, frame = "", error.__traceback__
    while frame:
        place = f" in {os.path.basename(frame.tb_frame.f_code.co_filename)}, line {frame.tb_lineno}"
        frame = frame.tb_next
    cause = f"{type(error).__name__}: {str(error)[:200]}".removesuffix(": ")
    return f"internal error ({cause}{place})"
