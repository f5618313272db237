"""What a fix is made of."""

from collections.abc import Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    """Lines are 1-based and columns 0-based code points. `text` ends its lines with `\\n`."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str


class Fix(NamedTuple):
    """Valid on its own, and together with the other fixes of its file."""

    title: str
    line: int  # of the declaration, or of the `def`
    edits: tuple[Edit, ...]


class Left(NamedTuple):
    """Something that was not written, and why."""

    line: int
    name: str
    reason: str


class CannotFix(Exception):
    """The text is the reason, for the user."""


def edits_of(fixes: Iterable[Fix]) -> list[Edit]:
    """The edits of several fixes of one file, in order, with an import that they share once."""
    return sorted({edit for fix in fixes for edit in fix.edits})
