"""Cuts a file into its outline and its outermost functions, so that each is parsed on demand."""

import re
from collections.abc import Callable
from functools import lru_cache

from flake8_effects.syntax.errors import SourceError
from flake8_effects.syntax.guard import check_tokens
from flake8_effects.syntax.limits import FILE_SIZE, FILE_TOKENS, TERMS, run_deep
from flake8_effects.syntax.literals import identifier
from flake8_effects.syntax.recent import Recent
from flake8_effects.syntax.scanner import WRAPPER, LogicalLines, Scan, indentation, standalone
from flake8_effects.syntax.units import Layout, Unit, file_line, unit_text
from flake8_effects.syntax.validity import check_size, check_syntax, is_accepted

_GAP = r"(?:[ \t\f]|\\\n)"
# Word characters and all outside ASCII. Listed that way round, it takes long to compile.
_NAME = r"[^\x00-/:-@\[-^`{-\x7f]+"
_DEFINITION = re.compile(rf"(?:(class)|(?:async{_GAP}+)?def){_GAP}+({_NAME})")
_DECORATOR = re.compile(rf"@\(*({_NAME}(?:\.{_NAME})*)\)*")
_SPACE = re.compile(r"[\s\\]+")
_BETWEEN_WORDS = re.compile(r"(?<=\w)[\s\\]+(?=\w)")


_valid: Recent[Layout] = Recent(8)
# Apart, so that a run of broken keystrokes does not push out the last text that was valid.
_invalid: Recent[tuple[str, int]] = Recent(4)


def split(text: str) -> Layout:
    """Lay out decoded text. Raises SourceError unless it is valid Python, of any version.

    A recent text gets the same object again: do not change it.
    """
    FILE_SIZE.check(len(text))
    if failure := _invalid.get(text):
        raise SourceError(*failure)
    if not (valid := _valid.get(text)):
        try:
            valid = _split(text)
        except SourceError as error:
            _invalid.put(text, (error.cause, error.line))
            raise
        _valid.put(text, valid)
    return valid


def _split(text: str) -> Layout:
    if "\0" in text:
        raise SourceError(
            "it is not text: it holds a NUL", text.count("\n", 0, text.find("\0")) + 1
        )
    scan = Scan(text)
    check_tokens(scan.skeleton, FILE_TOKENS)
    layout = _Splitter(scan).layout()
    run_deep(_validate, scan, layout)
    return layout


def _validate(scan: Scan, layout: Layout) -> None:
    """A text is valid if it is accepted whole, or if each of its parts is valid."""
    if len(scan.text) > TERMS.value:
        _check_parts(check_size, scan.text, layout)
    if not is_accepted(scan):
        _check_parts(check_syntax, scan.text, layout)


def _check_parts(check: Callable[[str], None], text: str, layout: Layout) -> None:
    """Raise the first error in the outline or in any unit, at its line in the file."""
    errors, lines = [], text.split("\n")
    try:
        check(layout["outline"])
    except SourceError as error:
        last = text.rstrip().count("\n") + 1  # An error at the very end lies past it.
        errors.append(SourceError(error.cause, min(file_line(layout, error.line), last)))
    for unit in layout["units"].values():
        module, _ = standalone(unit_text(lines, unit))
        try:
            check(module)
        except SourceError as error:
            added = module.startswith(WRAPPER)
            line = max(error.line - added - 1, 0) + unit["first"]
            errors.append(SourceError(error.cause, min(line, unit["last"])))
            break
    if errors:
        raise min(errors, key=lambda error: error.line)


class _Splitter:
    """Steps over the logical lines outside functions, and jumps over each function's body."""

    def __init__(self, scan: Scan) -> None:
        self.text = scan.text
        self.skeleton = scan.skeleton
        self.lines = LogicalLines(scan.skeleton)
        self.comment_lines = {
            self.text.rfind("\n", 0, comment.offset) + 1
            for comment in scan.effects_comments()
            if comment.alone
        }
        self.units: dict[str, Unit] = {}
        self.repeats: dict[str, int] = {}
        self.pieces: list[str] = []
        self.breakpoints = [[1, 1]]
        self.done = 0  # The text before this offset, which starts a line, is dealt with.

    def layout(self) -> Layout:
        skeleton = self.skeleton
        classes: list[tuple[int, str]] = []  # each with its indentation and qualified prefix
        decorators: list[str] = []
        first = end = -1
        decorated_indent = ""
        while end < len(skeleton):
            start = end + 1
            indent, code = indentation(skeleton, start)
            if code == len(skeleton) or skeleton[code] == "\n":
                end = code
                continue
            while classes and classes[-1][0] >= len(indent):
                classes.pop()
            if not decorators or indent != decorated_indent:
                first, decorators, decorated_indent = start, [], indent
            end = self.lines.end(code)
            if skeleton[code] == "@":
                decorators.append(_decorator_name(skeleton[code:end]))
                continue
            if definition := _DEFINITION.match(skeleton, code):
                name = (classes[-1][1] if classes else "") + identifier(definition[2])
                if definition[1]:
                    classes.append((len(indent), name + "."))
                else:
                    end = self._body_end(end, len(indent))
                    key = self._key(name)
                    margin = indent if "\\" in skeleton[start:code] else skeleton[start:code]
                    stub = f'{margin}def {definition[2]}(): "{key}"\n'
                    self._cut(key, stub, first, code, end, decorators)
            decorators = []
        outline = "".join(self.pieces) + self.text[self.done :]
        return {"outline": outline, "outline_lines": self.breakpoints, "units": self.units}

    def _key(self, name: str) -> str:
        count = self.repeats[name] = self.repeats.get(name, 0) + 1
        return name if count == 1 else f"{name}#{count}"

    def _body_end(self, header_end: int, width: int) -> int:
        """Where a function's last line ends, counting the indented comments that trail it."""
        skeleton, limit = self.skeleton, header_end
        while (limit := self.lines.end(limit, _dedent(width))) < len(skeleton):
            indent, code = indentation(skeleton, limit + 1)
            if len(indent) <= width and skeleton[code : code + 1] != "\n":
                break
            limit = code  # A lone backslash hid the line's real indentation.
        end = skeleton.find("\n", header_end + len(skeleton[header_end:limit].rstrip()), limit)
        if end < 0:
            return limit
        offset = end
        for line in self.text[end + 1 : limit].split("\n"):
            offset += len(line) + 1
            if comment := line.lstrip():
                if len(line) - len(comment) <= width:
                    break
                end = offset
        return end

    def _cut(self, key: str, stub: str, start: int, code: int, end: int, names: list[str]) -> None:
        """Replace the text from `start` to `end` with a stub."""
        text = self.text
        above = text.rfind("\n", 0, max(start - 1, 0)) + 1
        if above >= self.done and above in self.comment_lines:
            start = above
        kept = text[self.done : start]
        stub_line, first = (line + kept.count("\n") for line in self.breakpoints[-1])
        line = first + text.count("\n", start, code)
        last = line + text.count("\n", code, end)
        self.units[key] = {"first": first, "last": last, "line": line, "decorators": names}
        if self.breakpoints[-1][0] == stub_line:
            self.breakpoints.pop()
        self.breakpoints += ([stub_line, line], [stub_line + 1, last + 1])
        self.pieces += (kept, stub)
        self.done = end + 1


@lru_cache(maxsize=64)
def _dedent(width: int) -> re.Pattern[str]:
    """Matches the line end before code that is indented by at most `width`."""
    return re.compile(rf"\n(?=(?:[ \t\f]*\f)?[ \t]{{0,{width}}}[^ \t\f\n])")


def _decorator_name(line: str) -> str:
    spelling = _SPACE.sub("", _BETWEEN_WORDS.sub("?", line))
    name = _DECORATOR.match(spelling)
    if not name:
        return ""
    depth = grouping = name[0].count("(") - name[0].count(")")
    for character in spelling[name.end() :]:
        if depth <= grouping and character not in "()":
            return ""
        depth += (character == "(") - (character == ")")
        grouping = min(grouping, depth)
    return identifier(name[1])
