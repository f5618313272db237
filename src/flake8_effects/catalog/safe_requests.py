"""What in a request with a safe verb, such as GET, says that it may mutate all the same.

These are guesses, which only keep a claim from being verified. The words are in data/http.toml.
"""

from collections.abc import Iterator

from flake8_effects.catalog.bodies import Fields
from flake8_effects.catalog.endpoints import Endpoint, bare_name
from flake8_effects.catalog.holes import has_holes
from flake8_effects.catalog.names import CHANGES, name_says
from flake8_effects.catalog.operations import (
    CALL_KEYS,
    FUNCTION_KEYS,
    SQL_KEYS,
    STATEMENT_KEYS,
    change_in_statement,
    operations_named,
)
from flake8_effects.catalog.words import split_words, word_list
from flake8_effects.taxonomy import SideEffectClass

_ACTION_KEYS = (*CALL_KEYS, *FUNCTION_KEYS, "do")


def _listed(key: str) -> frozenset[str]:
    return word_list("http", key)


def order_in(endpoint: Endpoint, fields: Fields) -> str:
    """The words that say so, or nothing."""
    if _is_in_the_path(endpoint):
        return endpoint.name
    return next(_actions(endpoint, fields), "") or next(_statements(endpoint, fields), "")


def _is_in_the_path(endpoint: Endpoint) -> bool:
    names = [bare_name(segment) for segment in endpoint.path.split("/") if segment]
    near = [bare_name(segment) for segment in endpoint.segments]
    if near and name_says(near[-1]) == "reads":
        # `/delete/status` asks, where `/delete/logs` does not.
        is_record = near[-1] in word_list("names", "records")
        return is_record and any(map(_empties, names))
    far = [name for name in names if name not in _listed("nouns-further-up")]
    return any(map(_is_an_order, near + far))


def _empties(name: str) -> bool:
    return name in word_list("names", "emptying") or name_says(name) == "destroys"


def _is_an_order(name: str) -> bool:
    """Many verbs also name what is fetched."""
    words = split_words(name)
    if "_".join(words) in _listed("orders"):
        return True
    # `chat.postMessage` and `mergeUsers` are calls, where `merge_base` is a thing.
    is_call = not name.islower() and len(words) > 1
    verbs = words if is_call else [word for word in words if word not in _listed("nouns")]
    return name_says(name) in CHANGES and name_says("_".join(verbs)) in CHANGES


def _actions(endpoint: Endpoint, fields: Fields) -> Iterator[str]:
    # At `/events` or `/search`, an action is what to look for.
    is_filter = endpoint.last in _listed("journals") or name_says(endpoint.last) == "reads"
    for name in operations_named(fields, _ACTION_KEYS):
        if _is_an_order(name):
            yield name
        elif has_holes(name) and not is_filter and name_says(name) != "reads":
            yield "with a run-time action"


def _statements(endpoint: Endpoint, fields: Fields) -> Iterator[str]:
    from urllib.parse import unquote_plus

    texts = map(unquote_plus, operations_named(fields, STATEMENT_KEYS))
    yield from (change.words for change in map(change_in_statement, texts) if change)
    # Elsewhere `q` and `query` hold the words of a search.
    is_database = endpoint.last == "query" and not _listed("database-fields").isdisjoint(fields)
    runs_them = is_database or not _listed("running").isdisjoint(endpoint.words)
    for text in operations_named(fields, STATEMENT_KEYS if runs_them else SQL_KEYS):
        if not _only_reads(unquote_plus(text)):
            yield "with a statement"


def _only_reads(statement: str) -> bool:
    from flake8_effects.catalog.sql import classify_sql

    found = classify_sql(statement, server=True, read_only=False)
    return all(each.side_effect_class is SideEffectClass.READ_ONLY for each in found)
