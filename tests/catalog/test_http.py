import pytest
from classified import holed, kind, soup

from flake8_effects.catalog.http import classify_http, host_is_open
from flake8_effects.taxonomy import Effect


def post(url, body=None):
    if isinstance(body, dict):
        body = {key: holed(value) for key, value in body.items()}
    return kind(classify_http("POST", holed(url), holed(body) if isinstance(body, str) else body))


@pytest.mark.parametrize(
    ("verb", "expected"),
    [
        *[(verb, "read") for verb in ("get", "HEAD", "OPTIONS")],
        *[("PUT", "overwrite"), ("patch", "overwrite"), ("DELETE", "delete")],
        *[("MKCOL", "write"), ("<text>", "runtime")],
    ],
)
def test_verb(verb, expected):
    found = classify_http(holed(verb), "https://a.invalid/search", None)
    assert kind(found) == expected
    assert Effect.NETWORK in found.effects


PATHS = {
    "quiet": """
        https://a.invalid/v1/search?q=<text> <text>/tables/<text>/query /rest/search/jql /i/_search
        /search/<text> /permission/check /changelog/bulkfetch /v1/people:batchGet /suggest-commands
        /api/conversations.list /files/list_folder /oauth2/v2.0/token /auth/refresh
        /chat/completions /posts/search/ /v2/projects/resolve""",
    "write": """
        <text> https://search.invalid/<text> https://search.invalid /v1/keys /list/<text>/task
        /search/saved /search/create /repos/<text>/check-runs /queries /tokens /oauth/token/revoke
        /cache/refresh /issues?next=/search /research /i/_update_by_query /api/chat.postMessage
        /incidents/<text>/resolve""",
    "delete": "/i/_delete_by_query /bulk-delete",
}


@pytest.mark.parametrize(("expected", "url"), [(k, u) for k, t in PATHS.items() for u in t.split()])
def test_post_by_path(expected, url):
    assert post(url) == expected


@pytest.mark.parametrize(
    ("url", "body", "expected"),
    [
        ("<text>", {"query": "query Q($a: In = {b: 1}) { viewer { login } }"}, "read"),
        ("/graphql", {"query": '# mutation\n{ a(b: "} mutation { c }") }'}, "read"),
        ("/graphql", {"query": "fragment F on U { a } query { ...F }"}, "read"),
        ("/graphql", '{"query": "{ a }"}', "read"),
        ("/graphql", "query { a }", "read"),
        ("/graphql", {"query": "query A { a } mutation B { b }", "operationName": "A"}, "read"),
        ("/graphql", {"query": "query A { a } mutation B { b }"}, "write"),
        ("/query", {"query": "mutation { addStar(id: <text>) { id } }"}, "write"),
        ("/graphql", {"query": "mutation { gone: deleteIssue(id: 1) { id } }"}, "delete"),
        ("/graphql", {"query": "query { <text> }"}, "quiet"),
        ("/graphql", {"query": "<text> query { a }"}, "quiet"),
        ("/graphql", {"query": "<text>"}, "runtime"),
        ("/graphql", {"query": "<text> { a }"}, "runtime"),
        ("/graphql", None, "runtime"),
        ("<text>", {"query": "<text>", "variables": "<text>"}, "runtime"),
        ("/search", {"query": "<text>"}, "quiet"),
        ("/search", {"query": "mutation testing"}, "quiet"),
        ("/alerts", {"query": "query planning"}, "write"),
        ("/alerts", {"query": '{job="api"}'}, "write"),
        ("/alerts", {"query": '{"match": 1}'}, "write"),
        ("<text>", {"grant_type": "refresh_token"}, "quiet"),
        ("<text>", "a=<text>&grant_type=refresh_token", "quiet"),
        ("/rpc", {"jsonrpc": "2.0", "method": "eth_getBalance"}, "quiet"),
        ("/rpc", '{"method": "host.get", "id": <operand>}', "quiet"),
        ("/api.php?action=query", None, "quiet"),
        ("/rpc", {"method": "host.delete"}, "delete"),
        ("/rpc", {"method": "<text>"}, "write"),
        ("/blocks", {"type": "list"}, "write"),
    ],
)
def test_post_by_body(url, body, expected):
    assert post(url, body) == expected


@pytest.mark.parametrize(
    "url",
    [
        "<text>",
        "<text>/a",
        "https://<text>",
        "https://<text>/a",
        "//<text>",
        "https://<text>.a.invalid/",
        "https://api.<text>/",
        "<text>://<text>",
        "<text>/to/https://a.invalid",
    ],
)
def test_open_host(url):
    assert host_is_open(holed(url))


@pytest.mark.parametrize(
    "url",
    [
        "https://a.invalid/<text>",
        "https://a.invalid<text>",
        "https://a.invalid?u=<text>",
        "/a/<text>",
        "http://localhost:<text>/",
        "https://u:<text>@a.invalid",
        "<text>://a.invalid",
        "/a?u=https://<text>",
        "https://n<operand>.a.invalid",
    ],
)
def test_fixed_host(url):
    assert not host_is_open(holed(url))


def test_any_request_gets_an_answer():
    pieces = 'query mutation fragment on a { } { } """ # : ... / // ? = & @ "query": graphql'
    for text in soup(pieces.split()):
        host_is_open(text)
        for body in (text, {"query": text}, {"method": text}):
            assert Effect.NETWORK in classify_http("POST", text, body).effects


@pytest.mark.parametrize("piece", ["{", '{"a":', '"""\\', '"\\', "{a}", "a=&", "a/", "Aa", "A"])
def test_huge_text(piece):
    text = piece * 30_000
    assert classify_http("POST", text, text).detail
