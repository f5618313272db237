"""Finds the names of the tables in a SQL statement."""

import re
from collections.abc import Sequence

from flake8_effects.catalog.holes import TEXT, has_holes
from flake8_effects.catalog.places import Place, of_file
from flake8_effects.catalog.sql_tokens import Token, closing_brackets, is_name
from flake8_effects.catalog.statements import target, token_at
from flake8_effects.catalog.words import word_list
from flake8_effects.results import Target

_MAX_NAME = 12  # tokens
_READS_FILES = re.compile(r"(?i)^(read_|parquet_|glob$|sniff_csv$)|_scan$")  # DuckDB's
_TAKE_FROM = ("SELECT", "UPDATE", "DELETE")


def name_at(tokens: Sequence[Token], start: int) -> tuple[str, int]:
    """The dotted name that starts here, as written and with its holes, and where it ends."""
    name, index = "", start
    while index < min(len(tokens), start + _MAX_NAME):
        token = tokens[index]
        if name and not (token == "." or name.endswith(".") or _continues(tokens, index)):
            break
        if token == "[" and token_at(tokens, index + 2) == "]":
            name, index = name + tokens[index + 1].written, index + 3
        elif token == "{" and "}" in tokens[index : index + 3]:  # a field of a template
            name, index = name + TEXT, tokens.index("}", index) + 1
        elif is_name(token) or (name and (token == "." or token[0].isdigit())):
            name, index = name + token.written, index + 1
        else:
            break
    return name, index


def _continues(tokens: Sequence[Token], index: int) -> bool:
    """A hole is a token of its own, also in the middle of a name."""
    return tokens[index].is_glued and (has_holes(tokens[index]) or has_holes(tokens[index - 1]))


def names_at(tokens: Sequence[Token], start: int) -> tuple[list[str], int]:
    """A list of names with commas between them, and where it ends."""
    name, end = name_at(tokens, start)
    names = [name]
    while token_at(tokens, end) == ",":
        name, end = name_at(tokens, end + 1)
        names.append(name)
    return names, end


def names_a_subquery(tokens: Sequence[str], after: int, closing: dict[int, int]) -> bool:
    """Whether `[(columns)] AS (` follows a name, as it does in a `WITH` clause."""
    after = closing[after] + 1 if after in closing else after
    is_body = token_at(tokens, after + 1) in ("(", "MATERIALIZED", "NOT")
    return token_at(tokens, after) == "AS" and is_body


def tables_read(tokens: Sequence[Token]) -> tuple[Target, ...]:
    closing = closing_brackets(tokens)
    subqueries = {
        token.written.lower()
        for index, token in enumerate(tokens)
        if names_a_subquery(tokens, index + 1, closing)
    }
    found = []
    for start in _places_of_tables(tokens):
        name, end = name_at(tokens, start)
        if token_at(tokens, start) == "'":  # DuckDB reads a file as a table
            found.append(target(tokens[start].written, "read", "file"))
        elif name and token_at(tokens, end) != "(" and name.lower() not in subqueries:
            found.append(target(name, "read"))
        elif end in closing and _READS_FILES.search(name):
            found += _urls_among(tokens[end : closing[end]])
    return tuple(found)


def _urls_among(arguments: Sequence[Token]) -> list[Target]:
    texts = (token.written for token in arguments if token == "'")
    return [target(text, "read", "file") for text in texts if of_file(text) is Place.ELSEWHERE]


def _places_of_tables(tokens: Sequence[Token]) -> list[int]:
    places = [1] if tokens[0] in word_list("sql", "before-a-table") else []
    # For each open bracket, the clause that is being read. `EXTRACT(x FROM y)` has none.
    clauses = ["SELECT" if tokens[0] == "FROM" else ""]
    for index, token in enumerate(tokens):
        before = token_at(tokens, index - 1)
        if token == "(":
            clauses.append("")
        elif token == ")" and len(clauses) > 1:
            clauses.pop()
        elif token == "FROM" and clauses[-1] in _TAKE_FROM and before not in ("DISTINCT", "DELETE"):
            clauses[-1] = "FROM"
            places.append(index + 1)
        elif (token in ("JOIN", "USING") and before != "ARRAY") or (
            token == "," and clauses[-1] == "FROM"
        ):
            places.append(index + 1)
        elif token in _TAKE_FROM or token in word_list("sql", "after-the-tables"):
            clauses[-1] = token
    return [at + (token_at(tokens, at) in ("ONLY", "LATERAL", "TABLE")) for at in places]
