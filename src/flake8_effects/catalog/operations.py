"""What a named operation, a message or a statement asks of a service.

These are guesses: they may accuse or keep quiet, and never verify.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from flake8_effects.catalog.bodies import Body, Fields
from flake8_effects.catalog.graphql import operations
from flake8_effects.catalog.holes import TEXT, has_holes
from flake8_effects.catalog.names import (
    CHANGES,
    Says,
    method_says,
    name_says,
    names_an_answer,
    operation_says,
    says_it_alters,
    words_say,
)
from flake8_effects.catalog.remote import runtime_request
from flake8_effects.catalog.statements import behaviour
from flake8_effects.catalog.words import split_words, word_list
from flake8_effects.results import MUTATING, Behaviour, Qualifier, qualified
from flake8_effects.taxonomy import Effect

# The most specific first.
OPERATION_KEYS = ("action", "operation", "op", "verb", "method", "command", "cmd")
CALL_KEYS = tuple(key for key in OPERATION_KEYS if key != "verb")
FUNCTION_KEYS = ("function", "wsfunction", "func", "fn")
SQL_KEYS = ("sql", "statement", "stmt")
STATEMENT_KEYS = (*SQL_KEYS, "query", "q")

_MESSAGE_KEYS = (*OPERATION_KEYS, "command_type", "message_type", "msg_type", "type")
_NAME = re.compile(r"[\w.:/-]{1,80}")
_UPDATE = re.compile(r"\s*update\s+\S+\s+set\s", re.IGNORECASE)


class Change(NamedTuple):
    words: str  # such as "DeleteRule", "mutation addTag" or "DELETE FROM"
    destroys: bool


def operations_named(fields: Fields, keys: Sequence[str]) -> list[str]:
    """The values of those `keys` that `fields` has, in whatever case it spells them."""
    by_key = {"_".join(split_words(key)): value for key, value in fields.items()}
    return [by_key[key] for key in keys if key in by_key]


def classify_call(fields: Fields, batch: Sequence[Fields], endpoint: str) -> Behaviour | None:
    """What a remote procedure call by POST does, or None where its operation does not say."""
    # A proxy is told the verb to use, which says no more than the request's own.
    names = [name for name in operations_named(fields, CALL_KEYS) if name != "POST"]
    if name := next(filter(name_says, names), ""):
        changes = "alter-remote" if call_may_alter(name) else "send"
        does = {"destroys": "delete-remote", "mutates": changes}.get(name_says(name) or "")
        return behaviour(does or "probably-fetch", f"POST {name}")
    last_words = {word for each in (*names, endpoint) for word in split_words(each)[-1:]}
    if batch and last_words & word_list("http", "batches"):
        return _batch([classify_call(each, (), "") for each in batch])
    functions = filter(_function_reads, operations_named(fields, FUNCTION_KEYS))
    name = next(filter(names_an_answer, names), "") or next(functions, "")
    return behaviour("probably-fetch", f"POST {name}") if name else None


def _function_reads(name: str) -> bool:
    """Two words of namespace may come first, and look like a verb: `mod_assign_get_grades`."""
    words = split_words(name)
    is_namespaced = words[2:3] == ["get"] and not words_say(words[:1]) and words[1] != "and"
    return words_say(words[2:] if is_namespaced else words) == "reads"


def call_may_alter(name: str) -> bool:
    return TEXT in name or says_it_alters(name)


def _batch(calls: list[Behaviour | None]) -> Behaviour | None:
    known = [each for each in calls if each]
    changes = [each for each in known if each.side_effect_class in MUTATING]
    if destroying := next((each for each in changes if Effect.DESTRUCTIVE in each.effects), None):
        return destroying
    if any(each.qualifiers & Qualifier.ALTERS for each in changes):
        return behaviour("alter-remote", "POST")
    only_reads = len(known) == len(calls) and not changes
    return behaviour("probably-fetch", "POST of a batch of reads") if only_reads else None


def classify_message(body: Body) -> Behaviour:
    """What data sent on a socket asks for. Text that has no fields starts with its verb."""
    first_word = body.text.split(maxsplit=1)[:1]
    names = operations_named(body.all_fields, _MESSAGE_KEYS) if body.fields else first_word
    name = next(filter(method_says, names), "")
    return _by_name(method_says(name), f"message {name}")


def classify_by_name(name: str) -> Behaviour:
    if has_holes(name):
        return runtime_request("")
    return _by_name(method_says(name), "")


def _by_name(says: Says | None, detail: str) -> Behaviour:
    """No name shows that a change only adds, and one that says nothing may hide any change."""
    if says in CHANGES:
        return behaviour("delete-remote" if says == "destroys" else "alter-remote", detail)
    return qualified(behaviour("probably-fetch", detail), Qualifier.ALTERS)


def change_in(text: str) -> Change | None:
    """The change that an operation's name or a statement asks for."""
    if not _NAME.fullmatch(text):
        return change_in_statement(text)
    says = operation_says(text)
    return Change(text, says == "destroys") if says in CHANGES else None


def change_in_statement(text: str) -> Change | None:
    """The change that GraphQL or SQL asks for. Text that is neither asks for none."""
    from flake8_effects.catalog.sql import classify_sql

    if found := operations(text):
        fields = [field for each in found if each.kind == "mutation" for field in each.fields]
        destroys = "destroys" in map(method_says, fields)
        return Change(f"mutation {fields[0]}", destroys) if fields else None
    for each in classify_sql(text, server=True, read_only=False):
        # A prompt may start with "Delete" too, but not with "DELETE FROM".
        if each.side_effect_class in MUTATING and (" " in each.detail or _UPDATE.match(text)):
            return Change(each.detail, Effect.DESTRUCTIVE in each.effects)
    return None
