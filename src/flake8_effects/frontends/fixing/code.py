"""Finding one's way in a file's text. Nothing is parsed, so any version of Python will do."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from flake8_effects.frontends.fixing.edits import Edit
from flake8_effects.syntax.scanner import Comment, LogicalLines, Scan, indentation

DOTTED = r"[^\W\d]\w*(?:\.[^\W\d]\w*)*"
_PUNCTUATION = re.compile(r"[()\[\]{},]")
_GAP = " \t\f\n\\"
_KEYWORD = re.compile(r"(\w+)[\s\\]*=(?!=)[\s\\]*")
_STRING_KEY = re.compile(r'"+[\s\\]*:[\s\\]*')
_LINK = re.compile(rf"[ \t]*(?:\.?({DOTTED})|(\())")
_DEF = re.compile(r"(?:async[\s\\]+)?def\b")


class Statement(NamedTuple):
    """A logical line."""

    start: int
    end: int
    indent: str
    parent: "Statement | None"  # the header of the block that it is in

    @property
    def parents(self) -> Iterator["Statement"]:
        parent = self.parent
        while parent:
            yield parent
            parent = parent.parent


class Item(NamedTuple):
    """An argument, a parameter or a dict's entry."""

    start: int
    value: int  # where its value starts
    end: int
    key: str | None  # its keyword or its string key


class Brackets(NamedTuple):
    open: int
    close: int
    items: list[Item]

    def get(self, key: str) -> Item | None:
        return next((item for item in self.items if item.key == key), None)


class Call(NamedTuple):
    callee: str  # dotted
    start: int
    end: int
    arguments: Brackets | None  # None for a bare decorator


class Header(NamedTuple):
    """All of a function that stands before its body."""

    statement: Statement  # the `def`
    decorators: list[Statement]
    colon: int
    comments: list[Comment]  # those that start with `effects:`


class Code:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self._scan = Scan(text)
        self.skeleton = self._scan.skeleton
        self._line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    def offset(self, line: int, column: int = 0) -> int:
        return self._line_starts[line - 1] + column

    def line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def line_start(self, offset: int) -> int:
        return self.offset(self.line(offset))

    def line_end(self, offset: int) -> int:
        return self._line_starts[self.line(offset)] - 1

    def margin(self, offset: int) -> str | None:
        """The indentation before `offset`, or None where it does not start its line."""
        before = self.text[self.line_start(offset) : offset]
        return None if before.strip() else before.rpartition("\f")[2]

    def replace(self, start: int, end: int, text: str) -> Edit:
        column, end_column = start - self.line_start(start), end - self.line_start(end)
        return Edit(self.line(start), column, self.line(end), end_column, text)

    def insert(self, offset: int, text: str) -> Edit:
        return self.replace(offset, offset, text)

    def value(self, item: Item) -> str:
        return self.text[item.value : item.end]

    @cached_property
    def quote(self) -> str:
        """The quotation mark that the file prefers."""
        ends = [self.text[end - 2 : end] for _, end in self._scan.strings]
        marks = [end[1] for end in ends if end[0] != end[1]]
        return "'" if marks.count("'") > marks.count('"') else '"'

    @cached_property
    def statements(self) -> list[Statement]:
        skeleton, lines = self.skeleton, LogicalLines(self.skeleton)
        found: list[Statement] = []
        end = -1
        while end < len(skeleton):
            indent, end = indentation(skeleton, end + 1)
            if skeleton[end : end + 1] in ("", "\n"):
                continue
            parent = found[-1] if found else None
            while parent and len(parent.indent) >= len(indent):
                parent = parent.parent
            start, end = end, lines.end(end)
            found.append(Statement(start, end, indent, parent))
        return found

    def _index(self, offset: int) -> int:
        return max(bisect_right(self.statements, offset, key=lambda each: each.start) - 1, 0)

    def statement_at(self, offset: int) -> Statement:
        return self.statements[self._index(offset)]

    def is_def(self, statement: Statement) -> bool:
        return bool(_DEF.match(self.skeleton, statement.start))

    def brackets(self, opening: int) -> Brackets:
        depth, start, items = 0, opening + 1, []
        for mark in _PUNCTUATION.finditer(self.skeleton, opening):
            depth += (mark[0] in "([{") - (mark[0] in ")]}")
            if depth == 0 or (depth == 1 and mark[0] == ","):
                if item := self._item(start, mark.start()):
                    items.append(item)
                start = mark.end()
            if depth == 0:
                break
        return Brackets(opening, start - 1, items)

    def _item(self, start: int, end: int) -> Item | None:
        piece = self.skeleton[start:end]
        start, end = end - len(piece.lstrip(_GAP)), start + len(piece.rstrip(_GAP))
        if start >= end:
            return None
        if keyword := _KEYWORD.match(self.skeleton, start, end):
            return Item(start, keyword.end(), end, keyword[1])
        if key := _STRING_KEY.match(self.skeleton, start, end):
            return Item(start, key.end(), end, self.text[start + 1 : start + key[0].count('"') - 1])
        return Item(start, start, end, None)

    def calls(self, start: int) -> list[Call]:
        """The calls in a chain such as `a.b(c).d(e)(f)`. A last name that is not called counts."""
        found, callee, offset = [], "", start
        while link := _LINK.match(self.skeleton, offset):
            if link[1] and offset > start and "." not in link[0][: link.start(1) - offset]:
                break
            if link[1]:
                callee, offset = link[1] if offset == start else f"().{link[1]}", link.end()
            else:
                arguments = self.brackets(link.start(2))
                offset = arguments.close + 1
                found.append(Call(callee, start, offset, arguments))
                callee = ""
        return [*found, Call(callee, start, offset, None)] if callee else found

    def header(self, line: int) -> Header | None:
        """The header of the function whose `def` is on a line."""
        first = index = self._index(self.line_end(self.offset(line)))
        statement = self.statements[index]
        if not self.is_def(statement):
            return None
        while first and self.skeleton[self.statements[first - 1].start] == "@":
            first -= 1
        colon = self._colon(statement)
        own = self.line_start(self.statements[first].start)
        above, end = self.line_start(max(own - 1, 0)), self.line_end(colon)
        comments = [
            each
            for each in self._effects_comments
            if above <= each.offset < end and (each.alone or each.offset >= own)
        ]
        return Header(statement, self.statements[first:index], colon, comments)

    @cached_property
    def _effects_comments(self) -> list[Comment]:
        return self._scan.effects_comments()

    def _colon(self, statement: Statement) -> int:
        offset = statement.start
        while self.skeleton[offset] != ":":
            offset = self.brackets(offset).close if self.skeleton[offset] in "([{" else offset
            offset += 1
        return offset

    def decorator_calls(self, header: Header) -> list[Call]:
        return [call for each in header.decorators for call in self.calls(each.start + 1)]

    def parameters(self, statement: Statement) -> list[str]:
        """A `def`'s parameters, with their stars."""
        offset = statement.start
        while self.skeleton[offset] != "(":
            offset = self.brackets(offset).close if self.skeleton[offset] == "[" else offset + 1
        written = (self.skeleton[item.start : item.end] for item in self.brackets(offset).items)
        return [re.split(r"[\s:=]", each)[0] for each in written]

    def append(self, brackets: Brackets, additions: list[str]) -> list[Edit]:
        """Add items, each on a line of its own where the last one is."""
        if not brackets.items:
            return [self.insert(brackets.open + 1, ", ".join(additions))]
        last = brackets.items[-1]
        margin, line_end = self.margin(last.start), self.line_end(last.end)
        if margin is None or self._shares_last_line(brackets):
            return [self.insert(last.end, "".join(f", {each}" for each in additions))]
        if not self.text[last.end : min(line_end, brackets.close)].strip():
            return [self.insert(last.end, "".join(f",\n{margin}{each}" for each in additions))]
        comma = self.skeleton.find(",", last.end, brackets.close)
        lines = "".join(f"\n{margin}{each}," for each in additions)
        at = min(self.line_end(max(comma, last.end)), brackets.close)
        return [*([self.insert(last.end, ",")] if comma < 0 else []), self.insert(at, lines)]

    def _shares_last_line(self, brackets: Brackets) -> bool:
        """A backslash would join a new line to this one."""
        return "\\" in self.skeleton[brackets.items[-1].end : brackets.close]
