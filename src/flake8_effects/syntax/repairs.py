"""Respells valid Python that LibCST rejects.

Positions are read from the original text, so a repair may move columns. It keeps the lines, for
error messages, and the order of the tokens.
"""

import re
from collections.abc import Iterator

from flake8_effects.syntax.scanner import LogicalLines, Scan, Span, indentation

# Adjacent strings become the arguments of a call to this name.
JOIN = "__adjacent_strings__"
# A starred base class that follows a keyword becomes a keyword of this name.
STARRED_BASE = "__starred_base__"

_LONGEST_RUN = 1_000
_KEYWORDS = (
    "and|as|assert|async|await|case|del|elif|else|except|for|from|if|import|in|is|lambda|match"
    "|not|or|raise|return|while|with|yield"
)
_NUMBER = r"0[xX][\da-fA-F_]+|0[oObB][\d_]+|\d[\d_]*\.?[\d_]*(?:[eE][-+]?[\d_]+)?[jJ]?"
# Numbers and other words are matched only to step over them: `1or x` holds a keyword.
_KEYWORD = re.compile(rf"({_KEYWORDS})\b|{_NUMBER}|\w+")
_STRUCTURE = re.compile(r"[()\[\]{};:]|\blambda\b")
_CLASS = re.compile(r"\s*class\b")
_IN_BASES = re.compile(r"[()\[\]{}:]|(?<![=!<>])=(?!=)|,[\s\\]*\*(?!\*)|\blambda\b")
_SPACE = re.compile(r"(?:\s|\\\n)*")

_Edit = tuple[int, int, str]


def repair(code: str) -> str:
    """Code without comments, with everything that LibCST is known to reject spelt another way."""
    steps = _lone_backslashes, _annotated_targets, _late_bases, _adjacent_strings, _tight_keywords
    for find_edits in steps:
        pieces: list[str] = []
        done = 0
        for start, end, replacement in sorted(find_edits(Scan(code))):
            pieces += (code[done:start], replacement)
            done = end
        code = "".join(pieces) + code[done:]
    return code


def _logical_lines(lines: LogicalLines) -> Iterator[Span]:
    start = 0
    while start < len(lines.skeleton):
        end = lines.end(start)
        yield start, end
        start = end + 1


def _skip_space(scan: Scan, offset: int) -> int:
    space = _SPACE.match(scan.skeleton, offset)
    assert space
    return space.end()


def _lone_backslashes(scan: Scan) -> Iterator[_Edit]:
    """A backslash alone on the line before a statement."""
    lines = LogicalLines(scan.skeleton)
    for start, _ in _logical_lines(lines):
        indent, code = indentation(scan.skeleton, start)
        yield start, code, "\n" * scan.skeleton.count("\n", start, code) + indent


def _annotated_targets(scan: Scan) -> Iterator[_Edit]:
    """`(x): int = 1`"""
    for start, end in _logical_lines(LogicalLines(scan.skeleton)):
        opened: list[int] = []
        closers: dict[int, int] = {}
        lambdas = 0  # whose colon is still to come
        statement = _skip_space(scan, start)
        for mark in _STRUCTURE.finditer(scan.skeleton, start, end):
            if mark[0] in "([{":
                opened.append(mark.start())
            elif opened and mark[0] in ")]}":
                closers[opened.pop()] = mark.start()
            elif not opened and (lambdas or mark[0] == "lambda"):
                lambdas += 1 if mark[0] == "lambda" else -1
            elif not opened:
                if mark[0] == ":":
                    yield from _unwrap(scan, statement, mark.start(), closers)
                statement = _skip_space(scan, mark.end())


def _unwrap(scan: Scan, start: int, end: int, closers: dict[int, int]) -> Iterator[_Edit]:
    first, last = start, end
    while (
        first in closers
        and scan.skeleton[first] == "("
        and _skip_space(scan, closers[first] + 1) == last
    ):
        first, last = _skip_space(scan, first + 1), closers[first]
    if first != start:
        yield start, first, ""
        for line_end in re.compile(r"(?<!\\)\n").finditer(scan.skeleton, first, last):
            yield *line_end.span(), "\\\n"
        yield last, end, ""


def _late_bases(scan: Scan) -> Iterator[_Edit]:
    """`class A(metaclass=M, *bases)`"""
    for start, end in _logical_lines(LogicalLines(scan.skeleton)):
        if not _CLASS.match(scan.skeleton, start, end):
            continue
        opened: list[str] = []
        after_keyword = False
        for mark in _IN_BASES.finditer(scan.skeleton, start, end):
            if mark[0] in ("(", "[", "{", "lambda"):
                opened.append(mark[0])
            elif not opened:
                break
            elif mark[0] in ")]}" or (mark[0], opened[-1]) == (":", "lambda"):
                opened.pop()
            elif opened == ["("] and mark[0] == "=":
                after_keyword = True
            elif opened == ["("] and mark[0][0] == "," and after_keyword:
                yield mark.end() - 1, mark.end(), f"{STARRED_BASE}="


def _adjacent_strings(scan: Scan) -> Iterator[_Edit]:
    """`t"a" t"b"`, and thousands of strings in a row."""
    line_ends = {end for _, end in _logical_lines(LogicalLines(scan.skeleton))}
    ends = dict(scan.strings)
    for start in sorted(ends):
        run: list[Span] = []
        while start in ends:
            end = ends.pop(start)
            run.append((start, end))
            start = _skip_space(scan, end)
            if not line_ends.isdisjoint(range(end, start)):
                break
        if len(run) < 2:
            continue
        start = run[0][0]
        if len(run) > _LONGEST_RUN or scan.text[start : start + 2].lower().lstrip("r")[0] == "t":
            yield (
                start,
                start,
                f" {JOIN}(" if scan.text[start - 1 : start].isalpha() else f"{JOIN}(",
            )
            yield from ((end, end, ",") for _, end in run[:-1])
            yield run[-1][1], run[-1][1], ")"


def _tight_keywords(scan: Scan) -> Iterator[_Edit]:
    """`else(lambda: 1)`: a keyword with no space beside it."""
    for keyword in _KEYWORD.finditer(scan.skeleton):
        if not keyword[1]:
            continue
        start, end = keyword.span()
        if scan.skeleton[start - 1 : start] in tuple('")]}.0123456789abcdefjABCDEFJ'):
            yield start, start, " "
        if scan.skeleton[end : end + 1] in tuple('"([{-+~*.'):
            yield end, end, " "
