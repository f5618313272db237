import json

import pytest
from classified import holed, soup
from remote_kinds import remote_kind, with_input

from flake8_effects.catalog.bodies import NO_BODY, read_bodies
from flake8_effects.catalog.http import Request, classify_http
from flake8_effects.taxonomy import Effect


def sent(verb, url, body=None, **more):
    text = body if isinstance(body, str) else json.dumps(body)
    bodies = [NO_BODY] if body is None else read_bodies(holed(text))
    found = [classify_http(Request(verb, with_input(url), each, **more)) for each in bodies]
    return " ".join(sorted(map(remote_kind, found)))


def post(url, body=None, **more):
    return sent("POST", url, body, **more)


def table(rows):
    return pytest.mark.parametrize(
        ("expected", "url"), [(kind, url) for kind, urls in rows.items() for url in urls.split()]
    )


@pytest.mark.parametrize(
    ("verb", "expected"),
    [
        *[(verb, "read") for verb in ("get", "HEAD", "OPTIONS")],
        *[("PUT", "overwrite"), ("patch", "alter"), ("DELETE", "delete")],
        *[("MKCOL", "write"), ("PURGE", "alter"), ("<text>", "runtime")],
    ],
)
def test_verb(verb, expected):
    assert sent(holed(verb), "https://a.invalid/search") == expected


@table(
    {
        "quiet": """
        https://a.invalid/v1/search?q=<text> <text>/tables/<text>/query /rest/search/jql /i/_search
        /search/<text> /permission/check /changelog/bulkfetch /v1/people:batchGet /suggest-commands
        /api/conversations.list /files/list_folder /chat/completions /posts/search/ /version
        /v2/projects/resolve /logs/search /models/<text>:generateContent /users/<text>/info
        /files/list_folder/continue /v1/extract /calendar/freeBusy /v2:computeRoutes
        /list/users /api/get/invoice""",
        "write": """
        <text> https://search.invalid/<text> https://search.invalid /v1/keys /list/<text>/task
        /search/saved /search/create /repos/<text>/check-runs /queries /tokens /cache/refresh
        /issues?next=/search /research /api/chat.postMessage /orders/<text>/status /runs/1/retry
        /payments/<text>/capture /meals/<text>/logs https://auth.a.invalid/admin/users
        https://app.posthog.invalid/api/flags /CreateTelemetryRule /docs/<text>/version
        /threads/<text>/read /questions/<text>/answer /orders/continue /list/subscribe
        /list/add""",
        "alter": """
        /oauth/token/revoke /i/_update_by_query /incidents/<text>/resolve /jobs/<text>/stop
        /api/chat.update /update/title /users/<text>:deactivate /telemetry/disable /auth/logout
        /list/sync""",
        "delete": "/i/_delete_by_query /bulk-delete /telemetry/delete",
        "credentials": """
        /oauth2/v2.0/token /auth/refresh <text>/api/login https://id.invalid/device
        /login/device/code /app/installations/<text>/access_tokens""",
        "telemetry": """
        https://telemetry.a.invalid/<text> /rest/v1/telemetry_events /telemetry/send /v1/traces
        https://eu.posthog.invalid/capture/""",
        "logging": "/v1/logs https://logs.a.invalid/intake",
    }
)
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
        ("/graphql/subscriptions", {"query": "query { a }"}, "quiet"),
        ("/graphql/persist", {"query": "query { a }", "name": "daily"}, "quiet"),
        ("/graphql/v1", {"query": "query { a }", "variables": {}}, "read"),
        ("/api/graphql.json", {"query": "query { a }", "token": "t"}, "read"),
        ("/graphql", None, "runtime"),
        ("<text>", {"query": "<text>", "variables": "<text>"}, "quiet"),
        ("/api", {"query": "<text>", "variables": {}}, "runtime"),
        ("/search", {"query": "<text>"}, "quiet"),
        ("/search", {"query": "mutation testing"}, "quiet"),
        ("/alerts", {"query": "query planning"}, "write"),
        ("/alerts", {"query": '{job="api"}'}, "write"),
        ("/alerts", {"query": '{"match": 1}'}, "write"),
        ("/alerts", {"query": "query { a }", "name": "daily"}, "write"),
        ("/alerts", {"name": "daily", "source": {"query": "query { a }"}}, "write"),
        ("/graphql", {"query": "mutation { addStar { id } deleteIssue { id } }"}, "delete"),
        ("/graphql", {"query": "mutation { addStar { id } closeIssue { id } }"}, "alter"),
        ("/graphql", {"query": "mutation { delete: addStar { update } }"}, "write"),
        ("/graphql", {"query": "mutation { ...F } fragment F on M { a }"}, "alter"),
        ("<text>", {"grant_type": "refresh_token"}, "sign-in"),
        ("/token", "a=<text>&grant_type=client_credentials", "sign-in"),
        ("/x?grant_type=urn:ietf:params:oauth:grant-type:jwt-bearer", None, "sign-in"),
        ("<chosen>", {"grant_type": "refresh_token"}, "credentials"),
        ("/exchange", {"grant_type": "<text>"}, "credentials"),
        ("/exchange", {"app": {"grant_type": "password"}}, "credentials"),
        ("/admin/clients", {"grant_type": "password"}, "credentials"),
        ("/partners", {"grant_type": "password", "client_id": "<text>"}, "credentials"),
        ("<text>", {"grant_type": "password", "clientName": "<text>"}, "credentials"),
        ("/oauth/token", {"grant_type": "password", "name": "<text>"}, "sign-in"),
        ("/oauth/tokens", {"grant_type": "password"}, "sign-in"),
        ("/oauth/access", {"grant_type": "password"}, "sign-in"),
        ("/awards", {"grant_type": "scholarship"}, "write"),
        ("/clients/create", {"grant_type": "password"}, "write"),
        ("/oauth/revoke", {"grant_type": "password"}, "alter"),
        ("/api/session", {"username": "<text>", "password": "<text>"}, "credentials"),
        ("/api/users", {"username": "<text>", "password": "<text>"}, "write"),
        ("/api/session", {"title": "<text>"}, "write"),
        ("/issues", {"filter": "<text>", "limit": 5}, "quiet"),
        ("https://a.invalid", {"inputs": "<text>", "top_k": 5}, "quiet"),
        ("<text>", {"query": "<text>"}, "quiet"),
        ("/budgets", {"limit": 5}, "write"),
        ("/v1/messages", {"model": "m", "messages": []}, "quiet"),
        ("/v1/messages", {"to": "<text>", "messages": []}, "write"),
        ("/query", {"sql": "SELECT 1"}, "quiet"),
        ("/query", {"sql": "DROP TABLE a"}, "delete"),
        ("/query", {"sql": "<text>"}, "runtime"),
        ("/search", {"query": "delete old mail"}, "quiet"),
        ("/exec", {"sql": "UPDATE a SET b = 1"}, "alter"),
        ("/files", {"overwrite": True}, "alter"),
        ("/_sql", {"query": "SELECT 1"}, "quiet"),
        ("/views", {"query": "SELECT 1", "name": "one"}, "write"),
        ("/rpc", {"method": "user.login"}, "credentials"),
        ("/rpc", {"action": "bumpVersion"}, "alter"),
        ("/rpc", {"action": "version"}, "quiet"),
        ("/rpc", {"action": "tagNamesAndIds"}, "quiet"),
        ("/rpc", {"action": "resetStats"}, "alter"),
        ("/rpc", {"action": "sync"}, "alter"),
        ("/rpc", {"action": "addNote"}, "write"),
        ("/rpc", {"action": "frobnicate"}, "write"),
        ("/rpc", {"action": "multi", "params": {"calls": [{"action": "getA"}]}}, "quiet"),
        ("/rpc", {"action": "multi", "calls": [{"action": "getA"}, {"action": "addB"}]}, "write"),
        ("/rpc", {"action": "multi", "calls": [{"action": "getA"}, {"action": "what"}]}, "write"),
        ("/rpc", {"action": "multi", "calls": [{"action": "getA"}, {"op": "dropB"}]}, "delete"),
        ("/$batch", {"requests": [{"method": "GET"}]}, "quiet"),
        ("/$batch", {"requests": [{"method": "PATCH"}]}, "alter"),
        ("/rules", {"steps": [{"action": "getA"}]}, "write"),
        ("/rpc", [{"method": "a.get"}, {"method": "a.delete"}], "delete quiet"),
        ("/rpc", {"jsonrpc": "2.0", "method": "eth_getBalance"}, "quiet"),
        ("/rpc", '{"method": "host.get", "id": <operand>}', "quiet"),
        ("/api.php?action=query", None, "quiet"),
        ("/rpc", {"method": "host.delete"}, "delete"),
        ("/rpc", {"method": "<text>"}, "alter"),
        ("/server.php", {"wsfunction": "core_course_get_contents"}, "quiet"),
        ("/server.php?wsfunction=mod_assign_get_grades", None, "quiet"),
        ("/server.php", {"wsfunction": "core_notes_create_notes"}, "write"),
        ("/server.php", {"wsfunction": "core_notes_delete_notes"}, "alter"),
        ("/rpc", {"function": "create_and_get_id"}, "write"),
        ("/blocks", {"type": "list"}, "write"),
    ],
)
def test_post_by_body(url, body, expected):
    assert post(url, body) == expected


@table(
    {
        "quiet": """
        /bot<text>/sendMessage /items/<text>/delete /delete/<text> /api.php?action=delete
        /cgi/reboot.cgi /api/chat.postMessage /mail/<text>/mark_read /logout /relay/turn_on
        /jobs/<text>:cancel /vm/<text>/start /a?_method=DELETE /graphql?query=mutation{a}
        /items/delete/confirm /api?cmd=setVolume /users/delete/<text>/all /delete/logs
        /trigger/door/with/key/k /api?action=<chosen> <text>?cmd=<operand> /rpc?method=user.<text>
        /exec?query=<chosen> /db?sql=<text> /query?db=a&q=<text> /exec?query=TRUNCATE+t
        /query?q=DROP%20TABLE%20a /sql?q=SELECT+<text> /jobs?action=<text>""",
        "read": """
        / <text> /items/<text> /repos/<text>/commit/<text> /merge_requests /merge_base /post/<text>
        /deploy_keys /archive.zip /updates /deleted /issue/createmeta /update/list /settings
        /api.php?action=query /search?q=delete /events?action=<text> /graphql?query={a}
        https://delete.invalid/ /main/install/<text> /stop/<text>/arrivals /triggers/<text>
        /delete/<text>/status /search?q=<chosen> /api/v1/query?query=<chosen> <text>?query=<text>
        /search?db=a&q=<text> /exec?query=SELECT+1 /rpc?method=get<text> /query?function=<text>""",
    }
)
def test_get(expected, url):
    assert sent("GET", url) == expected


def test_get_by_its_params():
    assert sent("GET", "/api.php", params={"Action": "TerminateInstances"}) == "quiet"
    assert sent("GET", "/query", params={"q": "DROP TABLE a"}) == "quiet"
    assert sent("GET", "/api.php", params={"Action": "DescribeInstances"}) == "read"


@pytest.mark.parametrize(
    ("verb", "expected"),
    [("DELETE", "delete"), ("patch", "alter"), ("<text>", "alter"), ("GET", "quiet")],
)
def test_method_override(verb, expected):
    assert post("/items", headers={"X-HTTP-Method-Override": holed(verb)}) == expected
    assert post("/items", {"_method": verb}) == expected


@pytest.mark.parametrize(
    ("url", "body", "detail"),
    [
        ("/items", None, "POST"),
        ("/jobs/1/abort", None, "POST"),
        ("/a/b/update", None, "POST b/update"),
        ("/rpc", '{"action": "createDeck"}', "POST createDeck"),
        ("/rpc", '{"action": "unsuspend"}', "POST"),
        ("/graphql", "mutation { a }", "GraphQL mutation"),
    ],
)
def test_details_that_baselines_hold(url, body, detail):
    (sent_body,) = read_bodies(body) if body else [NO_BODY]
    assert classify_http(Request("POST", url, sent_body)).detail == detail


def test_any_request_gets_an_answer():
    pieces = 'query mutation fragment on a { } { } [ """ # : ... / // ? = & @ "query": graphql'
    for text in soup(pieces.split(), count=1000):
        wrapped = [json.dumps({key: text}) for key in ("query", "method", "sql")]
        for body in (each for given in (text, *wrapped) for each in read_bodies(given)):
            for verb in ("GET", "POST"):
                assert Effect.NETWORK in classify_http(Request(verb, text, body)).effects


@pytest.mark.parametrize(
    "piece", ["{", "[", '{"a":', '"""\\', '"\\', "{a}", "a=&", "a/", "Aa", "A", ":"]
)
def test_huge_text(piece):
    text = piece * 30_000
    assert all(classify_http(Request("POST", text, body)).detail for body in read_bodies(text))
