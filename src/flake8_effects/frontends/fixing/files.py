"""Edits made to a file's bytes, of which all others stay as they are."""

import os
import re
from collections.abc import Iterator
from difflib import diff_bytes, unified_diff

from flake8_effects.frontends.fixing.edits import CannotFix, Edit
from flake8_effects.project.atomic import write_atomically
from flake8_effects.syntax.layout import split
from flake8_effects.syntax.source import SourceError, decode, encoding_of

_LINE_END = re.compile(r"\r\n|\r|\n")
_GIT_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_NEEDS_QUOTING = re.compile(rb'["\\\x00-\x1f\x7f]')


def edited(data: bytes, edits: list[Edit]) -> bytes:
    """`edits` are in order. Raises CannotFix unless the result is valid Python."""
    encoding = encoding_of(data)
    text = data.decode(encoding)
    try:
        if text.encode(encoding) != data:
            raise CannotFix(f"{encoding} would not write its other bytes back as they are")
        result = _spliced(text, edits).encode(encoding)
        split(decode(result))
    except UnicodeError:
        raise CannotFix(f"the result cannot be written as {encoding}") from None
    except SourceError as error:
        raise CannotFix(f"the result would not parse: {error.cause}") from None
    return result


def _spliced(text: str, edits: list[Edit]) -> str:
    ends = list(_LINE_END.finditer(text))
    starts = [0, *(each.end() for each in ends)]
    pieces, done = [], 0
    for line, column, end_line, end_column, new in edits:
        start = starts[line - 1] + column
        if start < done:
            raise CannotFix(f"two of its fixes overlap on line {line}")
        line_end = ends[min(line, len(ends)) - 1][0] if ends else "\n"
        pieces += [text[done:start], new.replace("\n", line_end)]
        done = starts[end_line - 1] + end_column
    return "".join(pieces) + text[done:]


def replace(path: str, old: bytes, new: bytes) -> None:
    """Raises CannotFix."""
    try:
        with open(path, "rb") as file:
            if file.read() != old:
                raise CannotFix("it has changed since it was analysed")
        if not os.access(path, os.W_OK):
            raise CannotFix("it is read-only")
        write_atomically(path, new)
    except OSError as error:
        raise CannotFix(f"it cannot be written: {error.strerror or error}") from None


def patch(name: str, old: bytes, new: bytes) -> Iterator[bytes]:
    """The lines of a unified diff, as `git apply` takes it."""
    before, after = _GIT_LINE.findall(old), _GIT_LINE.findall(new)
    for line in diff_bytes(unified_diff, before, after, _label(f"a/{name}"), _label(f"b/{name}")):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _label(name: str) -> bytes:
    label = os.fsencode(name)
    if _NEEDS_QUOTING.search(label):
        return b'"%s"' % _NEEDS_QUOTING.sub(lambda match: b"\\%03o" % match[0][0], label)
    return label + b"\t" * (b" " in label)
