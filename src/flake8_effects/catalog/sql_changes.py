"""Finds the changes that a SQL statement makes, wherever they stand in it.

They follow `WITH`, stand in a CTE or a block, or follow another statement with no semicolon.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from flake8_effects.catalog.holes import CHOSEN, OPERAND, has_holes
from flake8_effects.catalog.sql_tables import names_at
from flake8_effects.catalog.sql_tokens import Token, is_name, outside_brackets
from flake8_effects.catalog.statements import Finding, target, token_at
from flake8_effects.catalog.words import with_pairs, word_list, word_table
from flake8_effects.results import Access, Target

_TEMPORARY = frozenset(("TEMP", "TEMPORARY"))
_HEAD = 64  # tokens: enough for a verb, its modifiers and its targets
_LONGEST_SETTING = 24  # tokens between SET and ON
_REPLACING = frozenset(("OR_REPLACE", "OR_ALTER", "INSERT_OVERWRITE"))
_UPSERTING = frozenset(("DO_UPDATE", "DUPLICATE_KEY"))
_ROW_LOCKS = ("UPDATE", "SHARE", "NO", "KEY")
_PICKS_SOME_ROWS = frozenset(("LIMIT", "TOP", "FETCH", "MIN_(", "MAX_("))


class _Head(NamedTuple):
    """How a change starts."""

    verb: str
    modifiers: Sequence[str]  # the words between the verb and the names
    names: list[str]
    following: Sequence[Token]

    @property
    def noun(self) -> str:
        return next((word for word in self.modifiers if word in word_list("sql", "objects")), "")

    @property
    def detail(self) -> str:
        return f"{self.verb} {self.noun}".strip()


class _Statement:
    """What holds of a whole statement, worked out once however many changes it makes."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.phrases = with_pairs(tokens)

    @cached_property
    def only_adds_columns(self) -> bool:
        outside = outside_brackets(self.tokens)
        others = word_list("sql", "alterations").intersection(outside[1:])
        return "ADD" in outside and not others - _referential_actions(outside)

    @cached_property
    def assigns_constants(self) -> bool:
        """Whether a second run would assign the same values to the same rows."""
        if "SELECT" in self.phrases or not _PICKS_SOME_ROWS.isdisjoint(self.phrases):
            return False
        is_assigning = False
        for index, token in enumerate(self.tokens):
            if token in ("UPDATE", "WHERE", "FROM", "RETURNING"):
                is_assigning = token == "UPDATE"
            elif is_assigning and token == "=" and not _is_constant(self.tokens, index + 1):
                return False
        return True


class Changes:
    """Reads the statements of one text in order, to remember which tables are temporary."""

    def __init__(self, temporary_schema: str | None) -> None:
        self._temporary_schema = temporary_schema
        self._temporary: set[str] = set()

    def within(self, tokens: Sequence[Token]) -> Iterator[Finding]:
        statement = _Statement(tokens)
        is_query = True
        for index, token in enumerate(tokens):
            if _starts_change(tokens, index):
                is_query = False
                head = _head(tokens[index : index + _HEAD])
                yield self._change(head, statement)
                yield from _if_global(head)
                if index == 0 and only_defines(tokens):
                    return
            elif token == "SELECT":
                is_query = True
            elif token == "INTO" and is_query and tokens[0] not in ("COPY", "VACUUM"):
                yield self._select_into(tokens[index : index + _HEAD])
                yield from _if_global(_head(tokens[index : index + _HEAD]))
            elif token == "FOR" and token_at(tokens, index + 1) in _ROW_LOCKS:
                yield Finding("count", "SELECT with a row lock")
            elif words := _may_change(tokens, index):
                yield Finding("probably-read", words)

    def _change(self, head: _Head, statement: _Statement) -> Finding:
        is_trigger = head.noun == "TRIGGER"
        if head.verb == "CREATE" and not is_trigger and not _TEMPORARY.isdisjoint(head.modifiers):
            if head.noun == "TABLE":  # a change to a temporary view reaches its table
                self._temporary.add(head.names[0].upper())
            return Finding("temporary-file", f"CREATE TEMPORARY {head.noun}")
        if not is_trigger and self._is_temporary(head):
            if head.verb in ("DROP", "ALTER"):  # the name may now mean a lasting table
                self._temporary.discard(head.names[0].upper())
            return Finding("temporary-file", f"{head.detail} (temporary)")
        does, detail = _what_it_does(head, statement)
        if does == "runtime":
            return Finding(does, detail)
        access: Access = "delete" if does in ("delete", "take") else "write"
        return Finding(does, detail, _tables_changed(head, statement, access))

    def _select_into(self, tokens: Sequence[Token]) -> Finding:
        place = token_at(tokens, 1)
        if place.startswith(("@", ":")):
            return Finding("read", "SELECT")  # into a variable
        if place in ("OUTFILE", "DUMPFILE") and len(tokens) > 2:
            does = "overwrite" if "TRUNCATE" in tokens else "write"
            return Finding(does, "SELECT INTO", (target(tokens[2].written, "write", "file"),))
        head = _head(tokens)
        if self._is_temporary(head):
            self._temporary.add(head.names[0].upper())
            return Finding("temporary-file", "SELECT INTO (temporary)")
        return Finding("write", "SELECT INTO", (target(head.names[0], "write"),))

    def _is_temporary(self, head: _Head) -> bool:
        name = head.names[0].upper()
        if not name or len(head.names) > 1 or _joins_before_set(head):
            return False
        schema, dot, _ = name.partition(".")
        return (
            not _TEMPORARY.isdisjoint(head.modifiers)
            or name.startswith(("#", "@"))
            or (bool(dot) and schema == self._temporary_schema)
            or (name in self._temporary and not has_holes(name) and CHOSEN not in name)
        )


def only_defines(tokens: Sequence[str]) -> bool:
    """The body of a routine, a view or a rule does not run now."""
    return tokens[0] in ("CREATE", "ALTER") and {"TABLE", "MATERIALIZED"}.isdisjoint(tokens[:5])


def _if_global(head: _Head) -> Iterator[Finding]:
    """Oracle keeps a global temporary table's definition, and SQL Server shares a `##` table."""
    is_global = "GLOBAL" in head.modifiers and not _TEMPORARY.isdisjoint(head.modifiers)
    if is_global or head.names[0].startswith("##"):
        yield Finding("probably-read", "a global temporary table")


def _what_it_does(head: _Head, statement: _Statement) -> tuple[str, str]:
    verb, detail, phrases = head.verb, head.detail, statement.phrases
    if verb == "CREATE" and _only_makes_sure(head, phrases):
        does = "trigger-if-missing" if head.noun == "TRIGGER" else "create-if-missing"
        return does, f"{detail} IF NOT EXISTS"
    if verb == "MERGE" and "THEN_DELETE" in phrases:
        return "delete", "MERGE with DELETE"
    if verb == "ALTER" and "DELETE_WHERE" in phrases:
        return "delete", "ALTER with DELETE"
    if verb == "UPDATE" or (verb == "INSERT" and not _UPSERTING.isdisjoint(phrases)):
        return "overwrite" if statement.assigns_constants else "alter", detail
    if verb in ("INSERT", "CREATE") and not _REPLACING.isdisjoint(phrases):
        return "overwrite", detail
    if verb == "CREATE" and not word_list("sql", "rules").isdisjoint(statement.tokens[1:3]):
        return "alter", detail
    if verb == "ALTER" and head.noun == "TABLE" and statement.only_adds_columns:
        return "write", detail
    if verb == "DELETE" and not _PICKS_SOME_ROWS.isdisjoint(phrases):
        return "take", detail
    return word_table("sql", "changes")[verb], detail


def _tables_changed(head: _Head, statement: _Statement, access: Access) -> tuple[Target, ...]:
    names = head.names
    if head.verb == "DROP" and statement.tokens[0] == "ALTER":  # the name is a column's
        names = _head(statement.tokens[:_HEAD]).names
    elif head.verb == "CREATE" and head.noun in ("INDEX", "TRIGGER") and "ON" in head.following:
        names = names_at(head.following, head.following.index("ON") + 1)[0]
    elif _joins_before_set(head):
        names = [*names, ""]
    return tuple(target(name, access) for name in names)


def _joins_before_set(head: _Head) -> bool:
    """MySQL's `UPDATE a JOIN b ... SET` may change either."""
    return head.verb == "UPDATE" and "SET" not in head.following[:3]


def _referential_actions(words: Sequence[str]) -> set[str]:
    """`ON DELETE SET NULL` and `CHARACTER SET` describe a column, unless they stand elsewhere."""
    describing = ("ON", "DELETE", "UPDATE", "CHARACTER")
    elsewhere = {word for before, word in pairwise(words) if before not in describing}
    return {"SET", "UPDATE", "DELETE"} - elsewhere


def _is_constant(tokens: Sequence[str], start: int) -> bool:
    """Whether a literal, a parameter or a column of the new row stands here alone."""
    first = token_at(tokens, start)
    if first in ("EXCLUDED", "VALUES"):  # `excluded.a` or `VALUES(a)`
        length = 3 if first == "EXCLUDED" else 4
    elif first in ("$", "%") or first.startswith("%("):
        length = 2
    elif first in ("?", "'", OPERAND, "NULL", "TRUE", "FALSE") or first[:1] in ":0123456789":
        length = 1
    else:
        return False
    return token_at(tokens, start + length) in ("", ",", "WHERE", "RETURNING")


def _starts_change(tokens: Sequence[str], index: int) -> bool:
    token = tokens[index]
    if token not in word_table("sql", "changes"):
        return False
    if index == 0:
        return True
    after = token_at(tokens, index + 1)
    if _expects_more(tokens, index - 1):
        return False
    if token in word_list("sql", "also-names"):
        return after in ("INTO", "TABLE")
    if token in ("EXEC", "EXECUTE") and after[:1] in ("(", "'", "@"):
        return True
    return (is_name(after) or after in ("[", "{")) and after not in word_list(
        "sql", "after-no-statement"
    )


def _may_change(tokens: Sequence[str], index: int) -> str:
    """The words here, if one engine takes them for a change and another for a name."""
    token, before = tokens[index], token_at(tokens, index - 1)
    if f"{before}_{token}" in word_list("sql", "doubted-phrases"):
        return f"{before} {token}"
    if index == 0 or token not in word_list("sql", "doubted-verbs"):
        return ""
    is_a_name = before in word_list("sql", "before-a-name") or _expects_more(tokens, index - 1)
    return "" if is_a_name else token


def _expects_more(tokens: Sequence[str], index: int) -> bool:
    """Whether no statement can end with this token. `SET NOCOUNT ON` is a whole one."""
    if tokens[index] != "ON":
        return tokens[index] in word_list("sql", "before-no-statement")
    for start in reversed(range(max(index - _LONGEST_SETTING, 0), index)):
        word = tokens[start]
        if word == "SET":  # but not in `ON DELETE SET NULL ON UPDATE ...`
            return token_at(tokens, start - 1) in ("DELETE", "UPDATE", "CHARACTER")
        if word in ("ON", "JOIN") or not (is_name(word) or word in ",.[]"):
            break
    return True


def _head(tokens: Sequence[Token]) -> _Head:
    start = 1
    while _is_modifier(tokens, start):
        start += 1
    names, end = names_at(tokens, start)
    return _Head(tokens[0], tokens[1:start], names, tokens[end:])


def _is_modifier(head: Sequence[str], index: int) -> bool:
    word, after = token_at(head, index), token_at(head, index + 1)
    objects = word_list("sql", "objects")
    if word in _TEMPORARY:  # a table may be called `temp`
        return after in objects - {"FROM"} or (head[0] == "INTO" and after not in ("FROM", "."))
    if word in objects and word != "TABLE":  # and one may be called `user`
        return head[0] != "UPDATE" and objects.isdisjoint(head[1:index])
    return word == "TABLE" or word in word_list("sql", "modifiers")


def _only_makes_sure(head: _Head, phrases: set[str]) -> bool:
    copies_rows = head.noun == "TABLE" and "SELECT" in phrases
    is_schema = head.noun in word_list("sql", "schema-objects")
    return "EXISTS" in head.modifiers and is_schema and not copies_rows
