"""What output needs to know about lines of source. Nothing here decides a verdict."""

import re

from flake8_effects.project.sources import SourceFile

_DEF = re.compile(r"\s*(?:async\s+)?def\s+(\w+)")
_OWNERS_BACKWARDS = re.compile(r"(?:\.\w+)+")
_DOTTED = re.compile(r"(?:await\s+)?@?\w+(?:\.\w+)*")


def line_at(lines: list[str], number: int) -> str:
    return lines[number - 1] if 1 <= number <= len(lines) else ""


def span(text: str, column: int) -> tuple[int, int]:
    """The columns to mark: a function's name, a dotted name, or else the rest of the line."""
    if definition := _DEF.match(text, column):
        return definition.span(1)
    if name := _DOTTED.match(text, column):
        owners = _OWNERS_BACKWARDS.match(text[:column][::-1])
        return column - (owners.end() if owners else 0), name.end()
    return column, max(len(text.rstrip()), column + 1)


def defined_name(text: str) -> str | None:
    definition = _DEF.match(text)
    return definition[1] if definition else None


def function_around(source: SourceFile, number: int) -> range | None:
    """The lines of the innermost function that holds a line, from its `def` on."""
    units = () if source.error else source.layout["units"].values()
    for first, last in ((unit["first"], unit["last"]) for unit in units):
        if first <= number <= last:
            lines = source.lines[first - 1 : last]
            starts = [n for n, line in enumerate(lines, 1) if defined_name(line)]
            extents = reversed([(starts[0], len(lines))] if len(starts) == 1 else _extents(lines))
            functions = (range(start + first - 1, end + first) for start, end in extents)
            return next((each for each in functions if number in each), None)
    return None


def _extents(lines: list[str]) -> list[tuple[int, int]]:
    """Each function's `def` line and last line, in order. By tokens, so any version's syntax."""
    import tokenize

    extents: dict[int, int] = {}
    opened: list[tuple[int, int]] = []  # the line and the column of each enclosing `def`
    start: tuple[int, int] | None = None
    layout = (tokenize.NL, tokenize.COMMENT, tokenize.INDENT, tokenize.DEDENT)
    try:
        for token in tokenize.generate_tokens((line + "\n" for line in lines).__next__):
            if token.type == tokenize.NEWLINE and start:
                opened = [each for each in opened if each[1] < start[1]]
                if defined_name(lines[start[0] - 1]):
                    opened.append(start)
                extents.update((first, token.end[0]) for first, _ in opened)
                start = None
            elif start is None and token.type not in layout:
                start = token.start
    except (tokenize.TokenError, SyntaxError, ValueError):
        pass  # the functions before the trouble are still right
    return list(extents.items())
