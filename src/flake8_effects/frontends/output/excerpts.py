"""Lines of source with marks under them, along a diagnostic's chain."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.output.source import line_at, span
from flake8_effects.frontends.output.terminal import Paint, printable
from flake8_effects.frontends.output.wording import full_text
from flake8_effects.results import Diagnostic
from flake8_effects.rules.messages import one_line

_MOST_STEPS = 8
_WIDTH = 110  # of a line of source
_LEAD = 40  # what is kept before the mark on a longer one


class _Mark(NamedTuple):
    path: str
    line: int
    column: int
    label: str
    is_main: bool


def excerpt(diagnostic: Diagnostic, workspace: Workspace, paint: Paint) -> Iterator[str]:
    marks = _marks(diagnostic)
    width = max(len(str(mark.line)) for mark in marks)
    gutter = paint("blue", " " * width + " |")
    previous = None
    for mark in marks:
        is_same_file = previous is not None and previous.path == mark.path
        if not is_same_file:
            place = f"{printable(workspace.show_path(mark.path))}:{mark.line}:{mark.column + 1}"
            yield from [gutter] if previous else []
            yield f"{' ' * width}{paint('blue', ':::' if previous else '-->')} {place}"
            yield gutter
        elif previous and mark.line - previous.line not in (0, 1):
            yield paint("blue", "...")
        text, indent, length = _fitted(line_at(workspace.lines(mark.path), mark.line), mark.column)
        if not (is_same_file and previous and previous.line == mark.line and len(text) < _WIDTH):
            yield f"{paint('blue', f'{mark.line:>{width}} |')} {text}".rstrip()
        underline = f"{('^' if mark.is_main else '-') * length} {mark.label}".rstrip()
        yield f"{gutter} {' ' * indent}{paint('red' if mark.is_main else 'blue', underline)}"
        previous = mark
    yield gutter


def _marks(diagnostic: Diagnostic) -> list[_Mark]:
    marks = [_Mark(diagnostic.path, diagnostic.line, diagnostic.column, "", True)]
    if not diagnostic.causes:
        return marks
    *calls, last = diagnostic.chain
    steps = [_Mark(*step[:3], one_line(f"calls {step.call}"), False) for step in calls]
    if len(steps) > _MOST_STEPS:
        half = _MOST_STEPS // 2
        label = f"{steps[half - 1].label}, and {len(steps) - _MOST_STEPS} more after it"
        steps[half - 1 : -half] = [steps[half - 1]._replace(label=label)]
    return [*marks, *steps, _Mark(*last[:3], full_text(diagnostic.causes[0].behaviour), True)]


def _fitted(text: str, column: int) -> tuple[str, int, int]:
    """The line as it is shown, and the cell at which its mark starts, and the mark's length."""
    start, end = span(text, column)
    cut = max(start - _LEAD, 0) if len(text) > _WIDTH and end > _WIDTH else 0
    stop = cut + _WIDTH
    before = ("..." if cut else "") + _shown(text[cut:start])
    marked = _shown(text[start : min(end, stop)])
    after = _shown(text[end:stop]) + ("..." if len(text) > stop else "")
    return before + marked + after, _cells(before), max(_cells(marked), 1)


def _shown(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _cells(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(bool(unicodedata.combining(char)) for char in text)
