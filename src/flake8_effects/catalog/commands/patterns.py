"""Whether a regular expression lets a word start with a dash."""

import re

_START = re.compile(r"\^|\\A")
_FIRST = re.compile(
    r"(?:\((?:\?:)?)*(\[\^?\]?(?:\\.|[^]\\])*\]|\\[wd./]|[\w/])(?![?*]|\{0?,|\{0\})"
)
_NOT_A_DASH = re.compile(r"\(\?!\\?-\)(?![?*{])")
_LITERAL = re.compile(r"\\.|\[\^?\]?(?:\\.|[^]\\])*\]")
_GROUP = re.compile(r"\([^()]*\)")


def refuses_a_dash(pattern: str, is_anchored: bool) -> bool:
    """True only for plain patterns, whose first character is settled by their first element."""
    start = _START.match(pattern)
    rest = pattern[start.end() :] if start else pattern
    if not (start or is_anchored) or not _has_one_way_in(rest):
        return False
    if _NOT_A_DASH.match(rest):
        return True
    first = _FIRST.match(rest)
    try:
        return first is not None and not re.match(first[1], "-")
    except re.error:
        return False


def _has_one_way_in(pattern: str) -> bool:
    """Whether no alternative, and no group that may be skipped, leads past the first element."""
    shape = _LITERAL.sub("x", pattern).removeprefix("(?!-)").removeprefix("(?!x)")
    if shape.startswith("("):
        return "|" not in shape and not re.search(r"\)[?*{]", shape)
    while (flat := _GROUP.sub("x", shape)) != shape:
        shape = flat
    return "|" not in shape
