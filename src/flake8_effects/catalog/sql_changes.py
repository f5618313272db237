"""Finds the changes that a SQL statement makes, wherever they stand in it.

They follow `WITH`, stand in a CTE or a block, or follow another statement with no semicolon.
"""

from collections.abc import Iterator

from flake8_effects.catalog.holes import has_holes
from flake8_effects.catalog.sql_tokens import is_name
from flake8_effects.catalog.statements import Finding, token_at
from flake8_effects.catalog.words import with_pairs, word_list, word_table

_TEMPORARY = frozenset(("TEMP", "TEMPORARY"))
_HEAD = 12  # tokens: enough for a verb, its modifiers and its target
_REPLACING = frozenset(("OR_REPLACE", "DO_UPDATE", "DUPLICATE_KEY", "INSERT_OVERWRITE"))
_ROW_LOCKS = ("UPDATE", "SHARE", "NO", "KEY")


class Changes:
    """Reads the statements of one text in order, to remember which tables are temporary."""

    def __init__(self, temporary_schema: str | None) -> None:
        self._temporary_schema = temporary_schema
        self._temporary: set[str] = set()

    def within(self, tokens: list[str]) -> Iterator[Finding]:
        phrases = with_pairs(tokens)
        is_query = True
        for index, token in enumerate(tokens):
            if _starts_change(tokens, index):
                is_query = False
                yield self._change(tokens[index : index + _HEAD], phrases)
                if token in ("CREATE", "ALTER") and index == 0 and "TABLE" not in tokens[:5]:
                    return  # the body of a routine or a rule does not run now
            elif token == "INTO" and is_query and tokens[0] != "COPY":
                yield self._select_into(tokens[index : index + _HEAD])
            elif token == "FOR" and token_at(tokens, index + 1) in _ROW_LOCKS:
                yield Finding("housekeeping", "SELECT with a row lock")

    def _change(self, head: list[str], phrases: set[str]) -> Finding:
        verb = head[0]
        modifiers, target = _target(head)
        noun = next((word for word in modifiers if word in word_list("sql", "objects")), "")
        detail = f"{verb} {noun}".strip()
        if verb == "CREATE" and not _TEMPORARY.isdisjoint(modifiers):
            self._temporary.add(_spelling(target))
            return Finding("housekeeping", f"CREATE TEMPORARY {noun}")
        if self._is_temporary(modifiers, target):
            if verb == "DROP":  # the name may now mean a lasting table
                self._temporary.discard(_spelling(target))
            return Finding("housekeeping", f"{detail} (temporary)")
        if verb == "CREATE" and _only_makes_sure(modifiers, noun, phrases):
            return Finding("housekeeping", f"{detail} IF NOT EXISTS")
        if verb == "MERGE" and "THEN_DELETE" in phrases:
            return Finding("delete", "MERGE with DELETE")
        if verb in ("INSERT", "CREATE") and not _REPLACING.isdisjoint(phrases):
            return Finding("overwrite", detail)
        return Finding(word_table("sql", "changes")[verb], detail)

    def _select_into(self, head: list[str]) -> Finding:
        modifiers, target = _target(head)
        if target and target[0].startswith(("@", ":")):
            return Finding("read", "SELECT")  # into a variable
        if self._is_temporary(modifiers, target):
            self._temporary.add(_spelling(target))
            return Finding("housekeeping", "SELECT INTO (temporary)")
        return Finding("write", "SELECT INTO")

    def _is_temporary(self, modifiers: list[str], target: list[str]) -> bool:
        name = _spelling(target)
        if not name or "," in target:
            return False
        schema, dot, _ = name.partition(".")
        return (
            not _TEMPORARY.isdisjoint(modifiers)
            or name.startswith(("#", "@"))
            or (bool(dot) and schema == self._temporary_schema)
            or (name in self._temporary and not has_holes(name))
        )


def _starts_change(tokens: list[str], index: int) -> bool:
    token = tokens[index]
    if token not in word_table("sql", "changes"):
        return False
    if index == 0:
        return True
    after = token_at(tokens, index + 1)
    if tokens[index - 1] in word_list("sql", "before-no-statement") or not is_name(after):
        return False
    if token in word_list("sql", "also-names"):
        return after in ("INTO", "TABLE")
    return after not in word_list("sql", "after-no-statement")


def _target(head: list[str]) -> tuple[list[str], list[str]]:
    """The words between a verb and the name that it acts on, and that name's tokens."""
    start = 1
    while _is_modifier(head, start):
        start += 1
    end = start + 1
    while token_at(head, end) in (".", ","):
        end += 2
    return head[1:start], head[start:end]


def _is_modifier(head: list[str], index: int) -> bool:
    word = token_at(head, index)
    if word in _TEMPORARY:  # a table may be called `temp`
        return token_at(head, index + 1) in word_list("sql", "objects") - {"FROM"} or (
            head[0] == "INTO" and token_at(head, index + 1) not in ("FROM", ".")
        )
    return word in word_list("sql", "modifiers") or word in word_list("sql", "objects")


def _spelling(target: list[str]) -> str:
    return "".join(token.lstrip('"') for token in target)


def _only_makes_sure(modifiers: list[str], noun: str, phrases: set[str]) -> bool:
    copies_rows = noun == "TABLE" and "SELECT" in phrases
    return "EXISTS" in modifiers and noun in word_list("sql", "schema-objects") and not copies_rows
