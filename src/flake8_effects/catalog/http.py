"""What an HTTP request does. The words are in data/http.toml."""

import re
from collections.abc import Mapping
from itertools import dropwhile, takewhile

from flake8_effects.catalog.bodies import fields_of
from flake8_effects.catalog.graphql import Operation, operations
from flake8_effects.catalog.holes import OPERAND, SPLAT, TEXT, has_holes
from flake8_effects.catalog.names import REMOTE_BEHAVIOURS, name_says, named_operation
from flake8_effects.catalog.statements import behaviour
from flake8_effects.catalog.words import split_words, with_pairs, word_list, word_table
from flake8_effects.results import Behaviour
from flake8_effects.taxonomy import Effect

_URL = re.compile(r"(?:(?P<scheme>[^/?#]*)//(?P<host>[^/?#]*))?(?P<path>[^?#]*)\??(?P<query>[^#]*)")
_RPC_KEYS = ("action", "operation", "op", "method", "command", "cmd")
_GRAPHQL_KEYS = ("variables", "operationName")
_JUDGED_SEGMENTS = 2


def classify_http(verb: str, url: str, body: Mapping[str, str] | str | None) -> Behaviour:
    """`body` is the top-level string fields that are known, or the raw text."""
    if has_holes(verb):
        return _runtime("a run-time HTTP verb")
    verb = verb.strip().upper()
    if verb != "POST":
        return behaviour(word_table("http", "verbs").get(verb, "send"), verb)
    parts = _parts(url)
    segments = _last_literal_segments(parts["path"])
    fields = fields_of(body) if isinstance(body, str) else body or {}
    by_path = _path_does(segments)
    if by_path in (None, "probably-fetch") and (
        graphql := _graphql("/".join(segments), body, fields)
    ):
        return graphql
    if by_path:
        return behaviour(by_path, f"POST {'/'.join(segments)}")
    fields = {**fields_of(parts["query"]), **fields}
    if "grant_type" in fields:
        return behaviour("probably-fetch", "POST for a token")
    if operation := named_operation(fields, _RPC_KEYS):
        name, says = operation
        return behaviour(REMOTE_BEHAVIOURS[says], f"POST {name}")
    if "q" in fields or not word_list("http", "reading-area").isdisjoint(parts["path"].split("/")):
        return behaviour("probably-fetch", "POST of a query")
    return behaviour("send", "POST")


def host_is_open(url: str) -> bool:
    """Whether run-time text decides the host. After a whole host it is taken for a path."""
    parts = _parts(url)
    if parts["host"] is None:
        return parts["path"].startswith(TEXT)
    if parts["scheme"].startswith(TEXT) and parts["scheme"] != f"{TEXT}:":
        return True
    host = parts["host"].rpartition("@")[2].partition(":")[0]
    literal = host.rstrip(TEXT)
    is_whole = literal == "localhost" or ("." in literal and literal[-1].isalnum())
    return TEXT in (literal if is_whole else host)


def _parts(url: str) -> re.Match[str]:
    parts = _URL.match(url.strip().replace(SPLAT, TEXT))
    assert parts is not None  # every group may be empty
    return parts


def _runtime(detail: str) -> Behaviour:
    return behaviour("runtime", detail)._replace(effects=(Effect.NETWORK,))


def _last_literal_segments(path: str) -> list[str]:
    """What follows an operand is what is asked for: `/list/{}/task` does not list."""
    backwards = [segment for segment in reversed(path.split("/")) if segment]
    literal = takewhile(_has_text, dropwhile(lambda each: not _has_text(each), backwards))
    return list(literal)[:_JUDGED_SEGMENTS][::-1]


def _has_text(segment: str) -> bool:
    return bool(segment.strip(TEXT + OPERAND))


def _path_does(segments: list[str]) -> str | None:
    """A mutating word wins over a reading one."""
    words = with_pairs([word for segment in segments for word in split_words(segment)])
    said = {name_says(segment) for segment in segments[-1:]}
    if "destroys" in said:
        return "delete-remote"
    if "mutates" in said or not words.isdisjoint(word_list("http", "mutating")):
        return "send"
    if not words.isdisjoint(word_list("http", "reading")):
        return "probably-fetch"
    last = "_".join(split_words("".join(segments[-1:])))
    is_refresh = last == "refresh" and not words.isdisjoint(word_list("http", "before-refresh"))
    is_look_up = len(segments) > 1 and last in word_list("http", "reading-collection")
    is_named = "reads" in said and last.rpartition("_")[2] not in word_list("http", "collections")
    if is_refresh or is_look_up or is_named or last in word_list("http", "reading-last"):
        return "probably-fetch"
    return None


def _graphql(
    path: str, body: Mapping[str, str] | str | None, fields: Mapping[str, str]
) -> Behaviour | None:
    """None where the request is not GraphQL."""
    raw = body if isinstance(body, str) else ""
    document = fields.get("query", raw)
    found = operations(document)
    chosen = [each for each in found if each.name and each.name == fields.get("operationName")]
    if found:
        return _operations(chosen or found, is_constant=TEXT not in document + raw)
    is_endpoint = re.search(r"graphql|\bgql\b", path, re.IGNORECASE) is not None
    if is_endpoint or (has_holes(document) and any(key in fields for key in _GRAPHQL_KEYS)):
        return _runtime("run-time GraphQL")
    return None


def _operations(found: list[Operation], *, is_constant: bool) -> Behaviour:
    mutations = [each.first_field for each in found if each.kind == "mutation"]
    if mutations:
        destroys = any(name_says(field) == "destroys" for field in mutations)
        return behaviour("delete-remote" if destroys else "send", "GraphQL mutation")
    if is_constant and all(each.kind == "query" for each in found):
        return behaviour("fetch", "GraphQL query")
    return behaviour("probably-fetch", f"GraphQL {found[0].kind}")
