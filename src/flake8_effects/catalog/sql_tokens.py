"""Splits SQL into statements of tokens, as one dialect would.

Words are upper-cased, a string becomes `'`, a quoted name keeps only its opening `"`, and comments
go. A hole is a word of its own. Each token remembers how it was written.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from flake8_effects.catalog.holes import CHOSEN, OPERAND, SPLAT, TEXT
from flake8_effects.catalog.statements import token_at


class Dialect(NamedTuple):
    nested_comments: bool
    mysql: bool  # backslash escapes, `#` comments, and `/*! comments that run */`
    temporary_schema: str | None


SQLITE = Dialect(nested_comments=False, mysql=False, temporary_schema="TEMP")
POSTGRES = Dialect(nested_comments=True, mysql=False, temporary_schema="PG_TEMP")
MYSQL = Dialect(nested_comments=False, mysql=True, temporary_schema=None)

_HOLES = TEXT + OPERAND + SPLAT
_ROUTINES = frozenset(("TRIGGER", "FUNCTION", "PROCEDURE", "EVENT"))
_UNCOUNTED_BLOCKS = ("IF", "LOOP", "WHILE", "REPEAT")
_COMMENT_EDGE = re.compile(r"/\*|\*/")


class Token(str):
    __slots__ = ("is_glued", "written")

    written: str  # in its own case, without its quotes
    is_glued: bool  # nothing stands between it and the token before


class Script(NamedTuple):
    statements: list[list[Token]]
    complete: bool  # no string or comment is left open


def is_name(token: str) -> bool:
    return bool(token) and (token[0].isalpha() or token[0] in f'_"#{_HOLES}')


def outside_brackets(tokens: Sequence[Token]) -> list[Token]:
    outside, depth = [], 0
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if depth <= 0 and token != ")":
            outside.append(token)
    return outside


def closing_brackets(tokens: Sequence[str]) -> dict[int, int]:
    """For the index of each `(`, that of its `)`."""
    opened: list[int] = []
    pairs = {}
    for index, token in enumerate(tokens):
        if token == "(":
            opened.append(index)
        elif token == ")" and opened:
            pairs[opened.pop()] = index
    return pairs


def read_script(text: str, dialect: Dialect) -> Script:
    pattern = _pattern(dialect.mysql)
    tokens: list[Token] = []
    position = last_end = 0
    while match := pattern.search(text, position):
        position = match.end()
        kind = match.lastgroup
        if kind == "comment":
            position = _comment_end(text, position, dialect.nested_comments)
        if kind == "unclosed" or position < 0:
            return Script(list(_split(tokens)), complete=False)
        if kind in ("plain", "string", "quoted"):
            tokens.append(_token(kind, match[0], is_glued=match.start() == last_end))
            last_end = position
    return Script(list(_split(tokens)), complete=True)


def _token(kind: str, text: str, *, is_glued: bool) -> Token:
    written = text if kind == "plain" else text[1:-1]
    word = written.upper().replace(CHOSEN, TEXT)
    token = Token(word if kind == "plain" else "'" if kind == "string" else f'"{word}')
    token.written, token.is_glued = written, is_glued
    return token


@cache
def _pattern(mysql: bool) -> re.Pattern[str]:
    escaped = r"'(?:[^'\\]++|\\.|'')*+'"
    dollar = r"\$(?:[^\W\d]\w*+)?\$"
    if mysql:
        skipped = r"(?:--|#)[^\r\n]*+|/\*M?!\d*+|\*/(?!\*)"
        string = escaped + r'|"(?:[^"\\]++|\\.)*+"'
    else:
        skipped = r"--[^\r\n]*+"
        string = rf"[eE]{escaped}|'[^']*+'"
    return re.compile(
        rf"(?P<skipped>{skipped}|\ufeff)|(?P<comment>/\*)"
        rf"|(?P<string>{string}|(?P<tag>{dollar}).*?(?P=tag))"
        r'|(?P<quoted>"[^"]*+"|`[^`]*+`)'
        rf"""|(?P<unclosed>[eE]?'|["`]|{dollar})"""
        r"|(?P<plain>(?:[@#]{1,2}|:)?\w[\w$]*+|::|%\(\w*+\)|\S)",
        re.DOTALL,
    )


def _comment_end(text: str, start: int, nested: bool) -> int:
    """Where the comment that is open at `start` ends, or -1."""
    if not nested:
        end = text.find("*/", start)
        return end if end < 0 else end + 2
    depth = 1
    for edge in _COMMENT_EDGE.finditer(text, start):
        depth += 1 if edge[0] == "/*" else -1
        if depth == 0:
            return edge.end()
    return -1


def _split(tokens: list[Token]) -> Iterator[list[Token]]:
    """Splits at semicolons, except in the body of a trigger or routine that is being defined."""
    statement: list[Token] = []
    depth = 0
    for index, token in enumerate(tokens):
        if token == ";" and depth <= 0:
            if statement:
                yield statement
            statement, depth = [], 0
            continue
        statement.append(token)
        if token in ("BEGIN", "CASE", "END") and _defines_routine(statement):
            if token != "END":
                depth += tokens[index - 1] != "END"
            elif token_at(tokens, index + 1) not in _UNCOUNTED_BLOCKS:
                depth -= 1
    if statement:
        yield statement


def _defines_routine(statement: list[Token]) -> bool:
    head = statement[:4]
    return head[0] == "CREATE" and "TABLE" not in head and not _ROUTINES.isdisjoint(head)
