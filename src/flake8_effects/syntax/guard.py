"""Holds text to the limits before a native parser, which cannot recover from them, sees it."""

import re
from itertools import accumulate, islice

from flake8_effects.syntax import limits
from flake8_effects.syntax.scanner import LogicalLines, Scan, indentation, with_parentheses

_TOKEN = re.compile(r'\w+|"+|\S|\n')
_BRACKET = re.compile(r"[()\[\]{}]")
_NOT_PARENTHESES = bytes(set(range(256)).difference(b"()"))
_DEEP_INDENT = re.compile(rf"\n[ \t\f]{{{limits.INDENTS.value},}}+[^\n]")
_ELIF = re.compile(r"\belif\b")
# Each of these, but for a comma or a closing bracket, puts the tree one level deeper.
_LINK = re.compile(
    r"\*\*|//|<<|>>|[-+*/%@&|^~.,;()\[\]{}]|(?<![a-z_])(?:and|or|not|if|for|lambda|await|yield)\b"
)


def check_tokens(skeleton: str, limit: limits.Limit) -> None:
    if len(skeleton) > limit.value and next(
        islice(_TOKEN.finditer(skeleton), limit.value, None), None
    ):
        raise limit.error()


def check_part(scan: Scan) -> None:
    """Raise SourceError if a function or an outline is too big or too deep for LibCST."""
    skeleton = scan.skeleton
    check_tokens(skeleton, limits.PART_TOKENS)
    _check_brackets(scan)
    if skeleton.count("elif") > limits.BRANCHES.value:
        limits.BRANCHES.check(len(_ELIF.findall(skeleton)))
    if len(skeleton) > limits.TERMS.value or _DEEP_INDENT.search(skeleton):
        _check_lines(scan)


def is_shallow(skeleton: str) -> bool:
    """Whether brackets and blocks are surely within their limits."""
    return _brackets_close(skeleton) and not _DEEP_INDENT.search(skeleton)


def _brackets_close(skeleton: str) -> bool:
    """Whether all of them pair up, within the limit. Each pass takes out the innermost."""
    brackets = with_parentheses(skeleton).translate(None, _NOT_PARENTHESES)
    for _ in range(limits.BRACKETS.value):
        if b"()" not in brackets:
            break
        brackets = brackets.replace(b"()", b"")
    return not brackets


def _line_at(scan: Scan, offset: int) -> int:
    return scan.text.count("\n", 0, offset) + 1


def _check_brackets(scan: Scan) -> None:
    if _brackets_close(scan.skeleton):
        return
    brackets = _BRACKET.findall(scan.skeleton)
    depths = accumulate(brackets, _step, initial=0)
    for count, depth in enumerate(depths):
        if depth > limits.BRACKETS.value:
            deepest = next(islice(_BRACKET.finditer(scan.skeleton), count - 1, None))
            raise limits.BRACKETS.error(_line_at(scan, deepest.start()))


def _step(depth: int, bracket: str) -> int:
    return depth + 1 if bracket in "([{" else max(depth - 1, 0)


def _check_lines(scan: Scan) -> None:
    lines = LogicalLines(scan.skeleton)
    indents = [0]
    end, statements = -1, 0
    while end < len(scan.skeleton):
        indent, start = indentation(scan.skeleton, end + 1)
        end = lines.end(start)
        if start == end:
            continue
        statements += 1
        if statements > limits.STATEMENTS.value:
            raise limits.STATEMENTS.error(_line_at(scan, start))
        while indents and indents[-1] >= len(indent):
            indents.pop()
        indents.append(len(indent))
        # A method is parsed inside one block more than it has in its file.
        if len(indents) > limits.INDENTS.value + 1:
            raise limits.INDENTS.error(_line_at(scan, start))
        if end - start > limits.TERMS.value and _chain(scan, start, end) >= limits.TERMS.value:
            raise limits.TERMS.error(_line_at(scan, start))


def _chain(scan: Scan, start: int, end: int) -> int:
    """An upper bound on the depth of a logical line's tree."""
    outer: list[tuple[int, int, int, int]] = []
    # Within the current brackets: links since the last comma, the deepest brackets among them,
    # the deepest item before that comma, and lambdas, whose commas end nothing.
    links = inner = deepest = lambdas = 0
    for link in _LINK.findall(scan.skeleton, start, end):
        if link in "([{":
            outer.append((links + 1, inner, deepest, lambdas))
            links = inner = deepest = lambdas = 0
        elif link in ")]}" and outer:
            depth = max(deepest, links + inner)
            links, inner, deepest, lambdas = outer.pop()
            inner = max(inner, depth)
        elif link in ",;":
            if link == ";" or not lambdas:
                links, inner, deepest = 0, 0, max(deepest, links + inner)
        else:
            links += 1
            lambdas += link in ("lambda", "for")
    return max(deepest, links + inner) + sum(level[0] for level in outer)
