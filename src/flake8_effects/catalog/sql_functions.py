"""A statement can call a function that writes, and so may any function that is not known."""

from collections.abc import Iterator, Sequence

from flake8_effects.catalog.holes import TEXT
from flake8_effects.catalog.sql_tables import names_a_subquery
from flake8_effects.catalog.sql_tokens import Token, closing_brackets, is_name
from flake8_effects.catalog.statements import Finding, token_at
from flake8_effects.catalog.words import look_up, word_list, word_table

_BEFORE_A_VALUE = ("SELECT", "FROM", ".")


def functions_called(tokens: Sequence[Token], dialect: str) -> Iterator[Finding]:
    closing = closing_brackets(tokens)
    for index, token in enumerate(tokens):
        if (token_at(tokens, index - 1), token) in ((".", "NEXTVAL"), ("NEXT", "VALUE")):
            yield Finding("write", "nextval()")
        if not _is_called(tokens, index) or names_a_subquery(tokens, index + 1, closing):
            continue
        name = token.lstrip('"').lower()
        if does := look_up(word_table("sql", "functions"), name):
            yield Finding(does, f"{name}()")
        elif not (_may_be_built_in(tokens, index, dialect) and is_harmless(name, dialect)):
            yield Finding("probably-read", f"{name}()")


def is_harmless(name: str, dialect: str) -> bool:
    """Whether a built-in function of that lower-case name is known to change nothing."""
    if name in word_list("sql", "harmless-functions"):
        return True
    dialects = [dialect] if dialect else sorted(word_list("sql", "usual-dialects"))
    return any(_is_built_in(name, each) for each in dialects)


def _is_built_in(name: str, dialect: str) -> bool:
    if dialect in word_list("sql", "listed-dialects") and name in word_list(
        "sql_builtins", dialect
    ):
        return True
    return name in word_list("sql", f"{dialect}-functions")


def _is_called(tokens: Sequence[Token], index: int) -> bool:
    token = tokens[index]
    # `}` ends a field of a template, which a quoted name may fill.
    if token_at(tokens, index + 1) != "(" or not (is_name(token) or token in "]}") or token == TEXT:
        return False
    before = token_at(tokens, index - 1)
    if token in word_list("sql", "keywords") and before != ".":
        return False
    if token in word_list("sql", "unreserved-keywords") and before not in _BEFORE_A_VALUE:
        return False
    return token_at(tokens, _start_of_name(tokens, index) - 1) not in word_list(
        "sql", "before-columns"
    )


def _start_of_name(tokens: Sequence[Token], end: int) -> int:
    start = end
    for _ in range(3):  # a catalog, a schema and a table
        if tokens[start] in "]}":
            start = max(start - (1 if token_at(tokens, start - 1) == "{" else 2), 0)
        if start < 2 or tokens[start - 1] != ".":
            break
        start -= 2
    return start


def _may_be_built_in(tokens: Sequence[Token], index: int, dialect: str) -> bool:
    """`billing.count()` and `"Count"()` are the database's own, whatever they are called."""
    token = tokens[index]
    if token.startswith('"') and not token.written.islower():
        return False
    if token_at(tokens, index - 1) != "." or dialect in word_list("sql", "chaining-dialects"):
        return True
    return token_at(tokens, index - 2).lstrip('"') in word_list("sql", "system-schemas")
