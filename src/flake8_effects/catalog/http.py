"""What an HTTP request does. The words are in data/http.toml."""

import re
from typing import NamedTuple

from flake8_effects.catalog import endpoints
from flake8_effects.catalog.bodies import NO_BODY, NO_FIELDS, Body, Fields, form_fields
from flake8_effects.catalog.endpoints import Endpoint, endpoint_of
from flake8_effects.catalog.graphql import classify_graphql, operations
from flake8_effects.catalog.holes import CHOSEN, TEXT, has_holes
from flake8_effects.catalog.operations import (
    CALL_KEYS,
    FUNCTION_KEYS,
    SQL_KEYS,
    STATEMENT_KEYS,
    call_may_alter,
    change_in_statement,
    classify_call,
    operations_named,
)
from flake8_effects.catalog.remote import runtime_request
from flake8_effects.catalog.safe_requests import order_in
from flake8_effects.catalog.statements import behaviour
from flake8_effects.catalog.urls import split_url
from flake8_effects.catalog.words import split_words, word_list, word_table
from flake8_effects.results import MUTATING, Behaviour, Housekeeping, Qualifier, qualified
from flake8_effects.taxonomy import Effect

_GRAPHQL_KEYS = frozenset({"variables", "operationName", "extensions"})
_GRAPHQL_PATH = re.compile(r"graphql|\bgql\b", re.IGNORECASE)
_SELECT = re.compile(r"\s*select\s", re.IGNORECASE)
_EXCUSES = {
    Housekeeping.CREDENTIALS: "sign-in-endpoint",
    Housekeeping.TELEMETRY: "telemetry-endpoint",
    Housekeeping.LOGGING: "log-endpoint",
}


class Request(NamedTuple):
    verb: str
    url: str  # only here do CHOSEN holes matter
    body: Body = NO_BODY
    params: Fields = NO_FIELDS  # the query's fields, where they are given apart from the URL
    headers: Fields = NO_FIELDS


def _listed(key: str) -> frozenset[str]:
    return word_list("http", key)


def classify_http(request: Request) -> Behaviour:
    if has_holes(request.verb):
        return runtime_request("a run-time HTTP verb")
    verb = request.verb.strip().upper()
    query = form_fields(split_url(request.url).query.replace(CHOSEN, TEXT))
    request = request._replace(verb=verb, params={**query, **request.params})
    endpoint = endpoint_of(request.url.replace(CHOSEN, TEXT))
    if verb == "POST":
        return _overridden(_post(request, endpoint), _override(request))
    does = _verb_does(verb)
    if does == "fetch" and (order := _order_in_a_get(request, endpoint)):
        return qualified(behaviour("probably-fetch", f"{verb} {order}"), Qualifier.ALTERS)
    found = behaviour(does, verb)
    # Unlike a PUT, the same PATCH may change its target again.
    return qualified(found, Qualifier.ALTERS) if verb == "PATCH" else found


def _verb_does(verb: str) -> str:
    return word_table("http", "verbs").get(verb, "alter-remote")


def _override(request: Request) -> str:
    """The verb that a header or a field asks the server to go by."""
    given = {**request.body.fields, **request.params, **request.headers}
    overrides = (verb for key, verb in given.items() if key.lower() in _listed("overrides"))
    return next(overrides, "").strip().upper()


def _overridden(post: Behaviour, verb: str) -> Behaviour:
    """A server may also ignore the override, so one that reads proves nothing."""
    if verb in ("", "POST") or Effect.DESTRUCTIVE in post.effects:
        return post
    if _verb_does(verb) == "fetch":
        return behaviour("probably-fetch", f"POST as {verb}")
    if verb == "DELETE":
        return behaviour("delete-remote", "POST as DELETE")
    return behaviour("alter-remote", post.detail if post.side_effect_class in MUTATING else "POST")


def _order_in_a_get(request: Request, endpoint: Endpoint) -> str:
    """What in a request with a safe verb says that it mutates all the same."""
    if (verb := _override(request)) and _verb_does(verb) != "fetch":
        return f"as {verb}"
    return order_in(endpoint, {**request.body.fields, **request.params})


def _post(request: Request, endpoint: Endpoint) -> Behaviour:
    says, named = endpoints.post_says(endpoint), f"POST {endpoint.name}"
    if says == "destroys":
        return behaviour("delete-remote", named)
    alters = endpoints.post_alters(endpoint)
    if says != "mutates" and (found := _by_what_it_carries(request, endpoint)):
        return _altering(found, alters)
    if says == "reads" and endpoint.last not in _listed("logging-last"):
        return _query(request, named)
    fields = {**request.params, **request.body.all_fields}
    if not says and (call := classify_call(fields, request.body.listed, endpoint.last)):
        return _altering(call, alters)
    if not alters and (kind := _housekeeping_kind(fields, endpoint)):
        return _excused(kind, named)
    if not alters and not says and _has_the_shape_of_a_query(fields, endpoint):
        return _query(request, "POST of a query")
    return _altering(behaviour("send", named if says else "POST"), alters or _may_alter(fields))


def _by_what_it_carries(request: Request, endpoint: Endpoint) -> Behaviour | None:
    """RFC 6749 gives every request for a token its shape, as GraphQL does for a query."""
    fields = {**request.params, **request.body.fields}
    grant = fields.get("grant_type", "")
    is_steered = CHOSEN in request.url.partition("?")[0]
    if _is_an_oauth_grant(grant) and not is_steered and not endpoints.post_alters(endpoint):
        if endpoints.may_register_a_client(endpoint, fields):
            return _excused(Housekeeping.CREDENTIALS, f"POST {endpoint.name}")
        return behaviour("sign-in", "POST for a token")
    return _graphql(endpoint, request.body)


def _is_an_oauth_grant(grant: str) -> bool:
    return grant in _listed("grants") or grant.startswith("urn")


def _housekeeping_kind(fields: Fields, endpoint: Endpoint) -> Housekeeping | None:
    grant = fields.get("grant_type", "")
    called = {w for name in operations_named(fields, CALL_KEYS) for w in split_words(name)[-1:]}
    signs_in = has_holes(grant) or _is_an_oauth_grant(grant) or called & _listed("signing-in-calls")
    if signs_in and not endpoints.post_says(endpoint):
        return Housekeeping.CREDENTIALS
    return endpoints.housekeeping_at(endpoint, fields)


def _excused(kind: Housekeeping, detail: str) -> Behaviour:
    return behaviour("send", detail)._replace(
        qualifiers=Qualifier.HOUSEKEEPING | Qualifier.GUESSED,
        housekeeping=kind,
        rule=_EXCUSES[kind],
    )


def _altering(found: Behaviour, alters: bool) -> Behaviour:
    is_change = found.side_effect_class in MUTATING and Effect.DESTRUCTIVE not in found.effects
    return qualified(found, Qualifier.ALTERS) if alters and is_change else found


def _may_alter(fields: Fields) -> bool:
    return (
        not _listed("replacing").isdisjoint(fields)
        or any(map(call_may_alter, operations_named(fields, CALL_KEYS + FUNCTION_KEYS)))
        or not all(map(_only_inserts, operations_named(fields, SQL_KEYS)))
    )


def _only_inserts(statement: str) -> bool:
    words = split_words(statement)
    return words[:2] == ["insert", "into"] and not {"update", "delete", "drop"} & set(words)


def _query(request: Request, detail: str) -> Behaviour:
    """A POST that looks like a read, unless it carries a statement that is not."""
    fields = {**request.params, **request.body.fields}
    statements = operations_named(fields, STATEMENT_KEYS) or [request.body.text]
    for change in filter(None, map(change_in_statement, statements)):
        return behaviour("delete-remote" if change.destroys else "alter-remote", change.words)
    if any(text.lstrip().startswith(TEXT) for text in operations_named(fields, SQL_KEYS)):
        return runtime_request("run-time SQL")
    return behaviour("probably-fetch", detail)


def _has_the_shape_of_a_query(fields: Fields, endpoint: Endpoint) -> bool:
    names = {"_".join(split_words(field)) for field in fields}
    asking, paging = names & _listed("asking"), names & _listed("paging")
    is_prompt = "model" in names and not _listed("prompts").isdisjoint(names)
    selects = any(map(_SELECT.match, operations_named(fields, STATEMENT_KEYS)))
    if "q" in names or is_prompt or (asking and paging) or (selects and "name" not in names):
        return True
    # With a path, `{"query": ...}` is as likely to be saved as to be run.
    is_all_of_it = names == asking | paging
    return is_all_of_it and (len(names) > 1 or (bool(names) and not endpoint.segments))


def _graphql(endpoint: Endpoint, body: Body) -> Behaviour | None:
    """None where the request is not GraphQL."""
    fields = body.fields
    document = fields.get("query", body.text)
    is_endpoint = _GRAPHQL_PATH.search(endpoint.name) is not None
    has_more = "query" in fields and not _GRAPHQL_KEYS.issuperset(fields.keys() - {"query"})
    if found := operations(document):
        if has_more and endpoint.segments and not is_endpoint and not endpoints.post_says(endpoint):
            # Beside a name or a schedule, a query is being saved.
            found = [each for each in found if each.kind == "mutation"]
        named = [each for each in found if each.name and each.name == fields.get("operationName")]
        is_whole = is_endpoint or not (has_more or body.is_partial)
        # Below the endpoint, as at `/graphql/subscriptions`, it may be kept to run later.
        is_below = is_endpoint and endpoint.last.rpartition("_")[2] not in ("graphql", "gql", "ql")
        may_be_kept = is_below and (has_more or endpoint.is_a_collection)
        is_constant = is_whole and not may_be_kept and TEXT not in document + body.text
        return classify_graphql(named or found, is_constant=is_constant) if found else None
    has_variables = not _GRAPHQL_KEYS.isdisjoint(fields) and TEXT in fields.get("query", "")
    if is_endpoint or (has_variables and "query" in body.chosen):
        return runtime_request("run-time GraphQL")
    if has_variables and not endpoint.segments:  # such as a document from the project's own files
        return behaviour("probably-fetch", "run-time GraphQL")._replace(open_ended=True)
    return runtime_request("run-time GraphQL") if has_variables else None
