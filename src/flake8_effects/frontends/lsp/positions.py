"""Between the engine's places in the text that it analysed, and the editor's in the text shown."""

import re
from difflib import SequenceMatcher
from functools import cached_property

from lsprotocol import types

_NAME = r"[\w\x80-\U0010ffff]+"
_SUBJECT = re.compile(rf"(?:async\s+)?(?:def|class)\s+{_NAME}|{_NAME}(?:\.{_NAME})*")
_DEF = re.compile(r"\s*(?:async\s+)?def\b")
_BOM = "\ufeff"
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_MOST_LINES_TO_MATCH = 1_000  # matching is quadratic

Block = tuple[int, int, int, int]  # lines that differ: start and end in one text, then in the other


def plain(text: str) -> str:
    """As the engine reads it. A form feed or U+2028 ends no line, for Python or the protocol."""
    return text.removeprefix(_BOM).replace("\r\n", "\n").replace("\r", "\n")


class Positions:
    """The engine counts lines from 1 and columns in code points; the editor, in `encoding`."""

    def __init__(self, shown: str, analysed: str, encoding: str) -> None:
        self.lines = plain(analysed).split("\n")
        self._shown = self.lines if shown is analysed else plain(shown).split("\n")
        self._codec, self._unit = _CODECS[encoding]
        self._bom_width = self._width(_BOM) if shown.startswith(_BOM) else 0

    def _width(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._unit

    @cached_property
    def _blocks(self) -> list[Block]:
        return [] if self._shown is self.lines else _differences(self.lines, self._shown)

    def _row(self, line: int) -> int:
        return min(max(_across(self._blocks, line - 1), 0), len(self._shown) - 1)

    def _at(self, row: int, column: int) -> types.Position:
        start = self._bom_width if row == 0 else 0
        return types.Position(row, start + self._width(self._shown[row][:column]))

    def position(self, line: int, column: int) -> types.Position:
        if line > len(self.lines):
            return self.end_of(len(self.lines))
        return self._at(self._row(line), column)

    def end_of(self, line: int) -> types.Position:
        row = self._row(line)
        return self._at(row, len(self._shown[row]))

    def subject(self, line: int, column: int) -> types.Range:
        """The `def name` or dotted name that starts at a place, or else the rest of the line."""
        row = self._row(line)
        text = self._shown[row]
        if column >= len(text) or text[column].isspace():
            column = len(text) - len(text.lstrip())
        match = _SUBJECT.match(text, column)
        return types.Range(
            self._at(row, column), self._at(row, match.end() if match else len(text))
        )

    def shown_line(self, line: int) -> types.Range:
        """The whole of a line, counted in the text shown."""
        row = min(max(line, 1), len(self._shown)) - 1
        return types.Range(self._at(row, 0), self._at(row, len(self._shown[row])))

    def line_at(self, row: int) -> int:
        """The analysed line for one of the editor's."""
        return _across([(c, d, a, b) for a, b, c, d in self._blocks], row) + 1

    def looks_like_def(self, line: int) -> bool:
        return line <= len(self.lines) and bool(_DEF.match(self.lines[line - 1]))

    def is_shown(self, line: int) -> bool:
        """Whether an analysed line is still there, unchanged."""
        return self._shown[self._row(line)] == self.lines[line - 1]


def _differences(old: list[str], new: list[str]) -> list[Block]:
    shortest = min(len(old), len(new))
    head = next((i for i in range(shortest) if old[i] != new[i]), shortest)
    tail = next((i for i in range(shortest - head) if old[~i] != new[~i]), shortest - head)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(old), len(new)) > _MOST_LINES_TO_MATCH:
        return _around_unique_lines(old, new, head)
    opcodes = SequenceMatcher(None, old, new).get_opcodes()
    return [
        (a + head, b + head, c + head, d + head) for tag, a, b, c, d in opcodes if tag != "equal"
    ]


def _around_unique_lines(old: list[str], new: list[str], offset: int) -> list[Block]:
    """In linear time: the gaps between the lines that each text holds once, and in order."""
    in_new, blocks, a, c = _unique_rows(new), [], 0, 0
    for text, b in _unique_rows(old).items():
        if (d := in_new.get(text, -1)) >= c:
            if b - a != d - c:
                blocks.append((a + offset, b + offset, c + offset, d + offset))
            a, c = b + 1, d + 1
    return [*blocks, (a + offset, len(old) + offset, c + offset, len(new) + offset)]


def _unique_rows(lines: list[str]) -> dict[str, int]:
    rows: dict[str, int] = {}
    for row, text in enumerate(lines):
        rows[text] = -1 if text in rows else row
    return {text: row for text, row in rows.items() if row >= 0}


def _across(blocks: list[Block], row: int) -> int:
    """The other text's row. One that has no counterpart goes to what took its place."""
    shift = 0
    for start, end, other_start, other_end in blocks:
        if row < start:
            break
        if row < end:
            return max(min(other_start + row - start, other_end - 1), other_start)
        shift = other_end - end
    return row + shift
