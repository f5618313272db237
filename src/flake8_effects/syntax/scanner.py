"""Tells code from comments and string contents, for any version of Python, without parsing."""

import re
from typing import NamedTuple

_QUOTES = ('"""', "'''", '"', "'")
_PLAIN = "|".join(
    [rf"{q}{q}{q}[^{q}\\]*(?:(?:\\.|{q}(?!{q}{q}))[^{q}\\]*)*{q}{q}{q}" for q in "\"'"]
    + [rf"{q}(?!{q}{q})[^{q}\\\n]*(?:\\.[^{q}\\\n]*)*{q}" for q in "\"'"]
)
_PLAIN_STRING = re.compile(_PLAIN, re.DOTALL)
# Code, then a comment or a whole string that has no prefix, or else the first quote of any other.
_NEXT_IN_CODE = re.compile(
    rf"""[^#"']*+(?:(#[^\n]*)|(?<![rRfFtTbBuU])({_PLAIN})|(["']))""", re.DOTALL
)
_STOP_IN_FIELD = re.compile(r"""[#"'()\[\]{}:]""")
_STOP_IN_TEXT = re.compile(r"""["'{}\\]""")
_PREFIX = re.compile(r"(?<!\w)(?:[rR][fFtTbB]|[fFtTbB][rR]?|[rRuU])\Z")
_PREFIX_ENDS = frozenset("rRfFtTbBuU")
_NAMED_ESCAPE = re.compile(r"\\N\{[\w -]*\}")
_EFFECTS = re.compile(r"#[ \t]*effects[ \t]*:([^#\n]*)", re.IGNORECASE)
_LEADING_CONTINUATION = re.compile(r"(?:[ \t\f]*\\\n)*[ \t\f]*")
_TO_PARENTHESES = bytes.maketrans(b"[]{}", b"()()")

WRAPPER = "if 1:\n"  # makes a module of an indented function

Span = tuple[int, int]


class Comment(NamedTuple):
    """An `# effects:` comment."""

    offset: int
    text: str
    alone: bool  # no code shares its line


class _Template(NamedTuple):
    """An open f-string or t-string."""

    start: int
    quote: str
    raw: bool


class Scan:
    """One pass over a text. It stops at an unclosed string, which any parser will then report."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.comments: list[Span] = []
        self.strings: list[Span] = []  # prefixes included; inner ones come before their f-string
        self._pieces: list[str] = []
        self._done = 0
        self._run()
        self._pieces.append(text[self._done :])
        # The text at the same offsets, with comments as spaces and the literal parts of strings,
        # their line ends too, as `"`. The fields of f-strings stay, with their braces.
        self.skeleton = "".join(self._pieces)

    def code(self) -> str:
        """The text at the same offsets, with comments as spaces."""
        pieces: list[str] = []
        done = 0
        for start, end in self.comments:
            pieces += (self.text[done:start], " " * (end - start))
            done = end
        return "".join(pieces) + self.text[done:]

    def compact(self, code: str) -> str:
        """`code` without blank lines, and without line ends inside brackets."""
        pieces: list[str] = []
        start = depth = 0
        for line in with_parentheses(self.skeleton).decode().split("\n"):
            end = start + len(line)
            if line and not line.isspace():
                if "(" in line or ")" in line:
                    depth += line.count("(") - line.count(")")
                pieces += (code[start:end], " " if depth else "\n")
            start = end + 1
        return "".join(pieces)

    def effects_comments(self) -> list[Comment]:
        found: list[Comment] = []
        for start, end in self.comments if _EFFECTS.search(self.text) else ():
            if _EFFECTS.search(self.text, start, end):
                alone = not self.skeleton[self.text.rfind("\n", 0, start) + 1 : start].strip()
                matches = _EFFECTS.finditer(self.text, start, end)
                found += [Comment(match.start(), match[1].strip(), alone) for match in matches]
        return found

    def _mask(self, start: int, end: int, filler: str = '"') -> int:
        self._pieces += (self.text[self._done : start], filler * (end - start))
        self._done = end
        return end

    def _run(self) -> None:
        text, pieces, offset = self.text, self._pieces, 0
        while offset >= 0 and (found := _NEXT_IN_CODE.match(text, offset)):
            kind = found.lastindex or 0
            start, offset = span = found.span(kind)
            if kind == 3:
                opened: list[_Template | str] = []
                offset = self._comment_or_string(start, opened)
                if opened:
                    offset = self._template(offset, opened)
                continue
            (self.comments if kind == 1 else self.strings).append(span)
            pieces += (text[self._done : start], (" " if kind == 1 else '"') * (offset - start))
            self._done = offset

    def _comment_or_string(self, start: int, opened: list[_Template | str]) -> int:
        text = self.text
        if text[start] == "#":
            end = text.find("\n", start)
            self.comments.append((start, end if end >= 0 else len(text)))
            return self._mask(*self.comments[-1], " ")
        prefix = ""
        if text[start - 1] in _PREFIX_ENDS and (
            match := _PREFIX.search(text, max(start - 2, 0), start)
        ):
            prefix = match[0].lower()
            if "f" in prefix or "t" in prefix:
                quote = next(quote for quote in _QUOTES if text.startswith(quote, start))
                opened.append(_Template(match.start(), quote, "r" in prefix))
                return self._mask(start, start + len(quote))
        if not (string := _PLAIN_STRING.match(text, start)):
            return -1
        self.strings.append((start - len(prefix), string.end()))
        return self._mask(start, string.end())

    def _template(self, offset: int, opened: list[_Template | str]) -> int:
        """Scan to the end of an f-string.

        `opened` is a stack of templates, "field" for a field's code, "spec" for its format
        specification and "bracket". A stack, since the text decides how deep it goes.
        """
        templates: list[_Template] = []
        while opened and offset >= 0:
            top = opened[-1]
            if isinstance(top, _Template):
                if not templates or templates[-1] is not top:
                    templates.append(top)
                offset = self._text(offset, opened, templates)
            elif top == "spec":
                offset = self._text(offset, opened, templates)
            else:
                offset = self._field(offset, opened)
        return offset

    def _text(self, offset: int, opened: list[_Template | str], templates: list[_Template]) -> int:
        text, template, in_spec = self.text, templates[-1], opened[-1] == "spec"
        start = offset
        while stop := _STOP_IN_TEXT.search(text, offset):
            found, offset = stop[0], stop.end()
            if found == "\\":
                if not template.raw and (named := _NAMED_ESCAPE.match(text, offset - 1)):
                    offset = named.end()
                elif not text.startswith(("{", "}"), offset):
                    offset += 1
            elif found == "{" and not in_spec and text.startswith("{", offset):
                offset += 1
            elif found == "{":
                opened.append("field")
                return self._mask(start, offset - 1) + 1
            elif found == "}" and in_spec:
                opened.pop()
                return self._mask(start, offset - 1) + 1
            elif not in_spec and text.startswith(template.quote, offset - 1):
                opened.pop()
                self.strings.append((templates.pop().start, offset - 1 + len(template.quote)))
                return self._mask(start, self.strings[-1][1])
        return -1

    def _field(self, offset: int, opened: list[_Template | str]) -> int:
        if not (stop := _STOP_IN_FIELD.search(self.text, offset)):
            return -1
        if stop[0] in "#\"'":
            return self._comment_or_string(stop.start(), opened)
        if stop[0] in "([{":
            opened.append("bracket")
        elif stop[0] != ":":
            opened.pop()
        elif opened[-1] == "field":
            opened[-1] = "spec"
        return stop.end()


def with_parentheses(skeleton: str) -> bytes:
    """At the same offsets, with every kind of bracket as a round one."""
    return skeleton.encode("ascii", "replace").translate(_TO_PARENTHESES)


class LogicalLines:
    """Finds where statements' lines end in a skeleton."""

    def __init__(self, skeleton: str) -> None:
        self.skeleton = skeleton
        self._brackets = with_parentheses(skeleton)

    def opened(self, start: int, end: int) -> int:
        """How many more brackets open than close between two offsets."""
        return self._brackets.count(b"(", start, end) - self._brackets.count(b")", start, end)

    def end(self, start: int, line_end: re.Pattern[str] = re.compile("\n")) -> int:
        """The offset of the first match after `start` that really ends a logical line."""
        depth = 0
        for match in line_end.finditer(self.skeleton, start):
            end = match.start()
            depth += self.opened(start, end)
            start = end
            if depth <= 0 and self.skeleton[end - 1 : end] != "\\":
                return end
        return len(self.skeleton)


def indentation(skeleton: str, start: int) -> tuple[str, int]:
    """The indentation that counts for the logical line at `start`, and where its code is."""
    match = _LEADING_CONTINUATION.match(skeleton, start)
    assert match
    # A form feed resets the column, and the first indented line before a backslash decides.
    for line in match[0].split("\\\n"):
        if indent := line.rpartition("\f")[2]:
            break
    return indent, match.end()


def standalone(unit: str) -> tuple[str, int]:
    """A function's text as a module, and the line number to give that module's first line."""
    start = 0
    if unit.lstrip(" \t\f").startswith("#"):
        start = unit.find("\n") + 1
    indent, _ = indentation(unit, start)
    return (WRAPPER + unit, 0) if indent else (unit, 1)
