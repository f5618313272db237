"""Text to a LibCST tree, within the limits. Call it inside `run_deep`."""

import re
from contextlib import suppress

import libcst as cst

from flake8_effects.syntax.errors import SourceError
from flake8_effects.syntax.guard import check_part
from flake8_effects.syntax.limits import CLAUSES
from flake8_effects.syntax.scanner import Scan

_NOISE = re.compile(r"^(?:\w+ error|unsupported syntax on line \d+): | at byte range \d+\.\.\d+")


def passes_grammar(text: str) -> bool:
    """LibCST checks a whole text before it builds a node, at a seventh of what Python takes.

    So the text is given an error at its end: if that is the first, there is no other.
    """
    spoilt = f"{text}\n\npass\n= 1"
    try:
        _parse(spoilt)
    except SourceError as error:
        return error.line == spoilt.count("\n") + 1
    return False


def parse_valid(scan: Scan, code: str) -> cst.Module:
    """Like `parse`, for valid code. Most of a tree is whitespace, so the parser gets less of it."""
    check_part(scan)
    if "\\" not in scan.skeleton:
        with suppress(SourceError):
            return _parse(scan.compact(code))
    return parse(scan, code)


def parse(scan: Scan, code: str) -> cst.Module:
    """Parse `code`, which is `scan.code()`."""
    check_part(scan)
    try:
        return _parse(code)
    except SourceError:
        from flake8_effects.syntax.repairs import repair

        repaired = repair(code)
        if repaired == code:
            raise
    return _parse(repaired)


def _parse(code: str) -> cst.Module:
    try:
        return cst.parse_module(code)
    except cst.ParserSyntaxError as error:
        if "shallower comprehension" in error.message:
            raise CLAUSES.error(max(error.raw_line, 1)) from None
        cause = _NOISE.sub("", error.message)[:200]
        raise SourceError(f"invalid syntax: {cause}", max(error.raw_line, 1)) from None
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in LibCST's Rust code is no Exception.
        cause = f"{type(error).__name__}: {error}"[:200]
        raise SourceError(f"LibCST cannot parse it ({cause})") from None
