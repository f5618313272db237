import pytest
from support import write

from flake8_effects.engine.workspace import Workspace

IMPORTS = "boto3, httpx, imaplib, openai, os, requests, slack_sdk, socket, urllib.request"
API = "https://api.invalid"

# What the function does with its caller's `text`, and each host's name, access, chosen and detail.
HOSTS = {
    f"requests.get(f'{API}/items/{{text}}?key=secret')": [
        ("api.invalid", "read", 0, "GET /items/{}")
    ],
    "requests.delete(text)": [("{}", "delete", 1, "DELETE")],
    "requests.post(os.environ['BASE'] + '/search')": [("{}", "read", 0, "POST /search")],
    f"requests.request(text, '{API}')": [("api.invalid", "write", 0, "{}")],
    f"httpx.Client(base_url='{API}/v1/').put('/a')": [("api.invalid", "write", 0, "PUT /v1/a")],
    f"c = httpx.Client(base_url='{API}'); c.send(c.build_request('POST', '/a'))": [
        ("api.invalid", "write", 0, "POST /a")
    ],
    f"urllib.request.urlopen(urllib.request.Request('{API}/a', b'x'))": [
        ("api.invalid", "write", 0, "POST /a")
    ],
    "socket.create_connection(('db.invalid', 1)).send(b'DEL a')": [
        ("db.invalid", "delete", 0, "message DEL"),
        ("db.invalid", "read", 0, ""),
    ],
    "imaplib.IMAP4('mail.invalid').expunge()": [
        ("mail.invalid", "delete", 0, "expunge"),
        ("mail.invalid", "read", 0, ""),
    ],
    "boto3.client('s3').delete_bucket(Bucket='logs')": [
        ("{}.amazonaws.com", "delete", 0, "delete_bucket")
    ],
    "slack_sdk.WebClient().chat_postMessage()": [("slack.com", "write", 0, "chat_postMessage")],
    "openai.OpenAI().files.list()": [("api.openai.com", "read", 0, "list")],
    "openai.OpenAI(base_url='http://localhost:1/v1').files.delete('f')": [
        ("localhost", "delete", 0, "delete /v1"),
        ("localhost", "read", 0, "/v1"),
    ],
}


def targets(root, code, kind):
    write(root, {"tool.py": f"import {IMPORTS}\ndef tool(text: str):\n    {code}\n"})
    (found,) = Workspace(str(root), use_cache=False).infer([str(root / "tool.py")]).functions
    touched = (each for finding in found.inference.findings for each in finding.behaviour.targets)
    return sorted({each[1:] for each in touched if each.kind == kind})


@pytest.mark.parametrize("code", HOSTS)
def test_host(code, tmp_path):
    assert targets(tmp_path, code, "host") == HOSTS[code]


@pytest.mark.parametrize(
    ("code", "access"),
    [
        ("boto3.client('s3').get_object(Bucket='logs', Key=text)", "read"),
        ("boto3.client('s3').upload_file(text, 'logs', 'key')", "write"),
        ("boto3.resource('s3').Bucket('logs').Object(text).delete()", "delete"),
        ("boto3.resource('dynamodb').Table('logs').put_item(Item={})", "write"),
    ],
)
def test_a_bucket_is_a_table(code, access, tmp_path):
    assert [each[:2] for each in targets(tmp_path, code, "table")] == [("logs", access)]
