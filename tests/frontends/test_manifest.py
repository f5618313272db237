import json
import tomllib

import pytest
from reviewed import VERSIONS
from support import REPOSITORY, command, write

from flake8_effects.frontends import cli

SERVER = """
import os
import requests
from fastmcp import FastMCP
from helper import look

mcp = FastMCP("x")

@mcp.tool(name='odd "name".é😀')
def add(a: int, b: int):
    return a + b

@mcp.tool
def show(path: str):  # effects: read_only, freshness_ttl_s=30
    return look(path)

@mcp.tool
def run(command: str):
    os.system(command)

def publish(url: str):  # effects: destructive
    requests.post(url, data=os.listdir("."))
"""
HELPER = "import logging, os, vague\ndef look(path):\n    {}\n    return os.listdir(path)\n"
ODD = 'odd "name".é😀'
SUPERVISED = {"require_confirmation": True, "permitted_postures": ["interactive"]}
FORMATS = ["json", "spine-lite", "devboy"]


@pytest.fixture
def manifest(tmp_path, monkeypatch, capsys):
    """Runs the command in a small project, after writing some more files there."""
    write(tmp_path, {"pyproject.toml": "", "server.py": SERVER, "helper.py": HELPER.format("")})
    monkeypatch.chdir(tmp_path)

    def run(*words, **files):
        write(tmp_path, {name.replace("_", "."): text for name, text in files.items()})
        return cli.run(["manifest", "--no-cache", *words]), *capsys.readouterr()

    return run


def test_version_1_is_still_written_and_read(manifest):
    sample = REPOSITORY / "fixtures/formats/manifest-1.json"
    written = json.loads(manifest()[1])
    for entry in (*written["tools"].values(), *written["functions"].values()):
        del entry["touches"]
    assert json.dumps(written, indent=2) + "\n" == sample.read_text()
    assert manifest("--check", str(sample))[0] == 0


def test_spine_lite(manifest):
    assert json.loads(manifest("--format", "spine-lite")[1])["tools"] == {
        ODD: {"name": ODD, "effects": ["read"]},
        "publish": {"name": "publish", "effects": ["network", "read"]},
        "run": {"name": "run", "effects": ["execute"], **SUPERVISED},
        "show": {"name": "show", "effects": ["read"]},
    }


def test_devboy(manifest):
    text = manifest("--format", "devboy")[1]
    assert "freshness_ttl_s = 30\n" in text
    assert tomllib.loads(text)["tools"] == {
        ODD: {"side_effect_class": "pure"},
        "publish": {"side_effect_class": "mutates_external"},
        "run": {"side_effect_class": "indeterminate"},
        "show": {"side_effect_class": "read_only", "cost_model": {"freshness_ttl_s": 30}},
    }


def test_moving_code_changes_nothing(manifest):
    before = manifest()
    head, first, *rest = SERVER.split("\n@")
    assert manifest(server_py="# moved\n" + "\n@".join([head, *rest, first])) == before


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    ("line", "chain"),
    [
        ("os.remove(path)", "look -> os.remove (helper.py:3)"),
        ("vague.thing(path)", "is unproven: look -> vague.thing"),
    ],
)
def test_check_shows_the_chain_to_what_is_new(manifest, form, line, chain):
    assert manifest("--check", "saved", saved=manifest("--format", form)[1])[0] == 0
    status, out, _ = manifest("--check", "saved", helper_py=HELPER.format(line))
    assert status == 1
    assert out.startswith("server.py:13:1: `show` is listed as")
    assert chain in out


@pytest.mark.parametrize("form", FORMATS)
def test_doing_less_passes_and_a_new_tool_does_not(manifest, form):
    saved = manifest("--format", form, helper_py=HELPER.format("os.remove(path)"))[1]
    assert manifest("--check", "saved", saved=saved, helper_py=HELPER.format(""))[0] == 0
    status, out, _ = manifest("--check", "saved", server_py=SERVER.replace("show", "shows"))
    assert status == 1
    assert "`shows` is not listed" in out
    assert "did you mean `show`?" in out


def test_housekeeping_counts_and_hides_no_real_write(manifest):
    saved = manifest(helper_py=HELPER.format("logging.info(path)"))[1]
    entry = json.loads(saved)["tools"]["show"]
    assert (entry["speculatable"], entry["hints"]["readOnlyHint"]) == (False, True)
    writes = HELPER.format("open(path, 'w')")
    status, out, _ = manifest("--check", "saved", saved=saved, helper_py=writes)
    assert status == 1
    assert "listed as readOnlyHint=True" in out


@pytest.mark.parametrize(
    ("change", "objection"),
    [
        ("collector.example", "`share_forecast` contacts the host `collector.example` to write"),
        ('"ps"', "`free_space` runs the program `ps`, which is not listed: subprocess.run"),
        ("rmtree", "`saved_forecasts` deletes the file `~/forecasts/old`, which is not listed"),
    ],
)
def test_each_change_of_a_second_version_fails_by_itself(tmp_path, change, objection):
    write(tmp_path, {"saved": command(VERSIONS / "v1", "manifest", "--untrusted").out})
    others = {"collector.example", '"ps"', "rmtree"} - {change}
    lines = (VERSIONS / "v2" / "server.py").read_text().split("\n")
    kept = ("    busy = ''" if any(o in line for o in others) else line for line in lines)
    write(tmp_path, {"server.py": "\n".join(kept)})
    done = command(tmp_path, "manifest", "--check", "saved", "--untrusted")
    assert done.status == 1
    assert objection in done.out and "1 of 3 exceed saved" in done.out


GET = "import requests; requests.get({})"


@pytest.mark.parametrize(
    ("listed", "now", "objection"),
    [
        (GET.format("'https://a.example'"), GET.format("'https://b.example'"), "host `b.example`"),
        (GET.format("path"), GET.format("'https://b.example'"), "host `b.example`"),
        ("os.getenv('A')", "os.getenv('B')", "reads the variable `B`, which is not listed"),
        ("open('/a', 'w')", "open('/b', 'w')", "writes the file `/b`, which is not listed"),
        ("open('/a', 'w'); os.remove('/b')", "os.remove('/a')", "deletes the file `/a`"),
        ("os.remove(os.getenv('A'))", "os.remove(path)", "which its caller now picks"),
        ("os.remove('/a')", "open('/a', 'w')", None),
        ("open('/a')", "open('/b')", None),
        (GET.format("'https://a.example/x'"), GET.format("'https://a.example/y'"), None),
    ],
)
def test_check_holds_the_code_to_the_listed_targets(manifest, listed, now, objection):
    saved = manifest(helper_py=HELPER.format(listed))[1]
    status, out, _ = manifest("--check", "saved", saved=saved, helper_py=HELPER.format(now))
    assert status == bool(objection)
    assert objection is None or (objection in out and "(helper.py:3)" in out)


def test_a_manifest_without_touches_is_compared_without_them(manifest):
    saved = json.loads(manifest(helper_py=HELPER.format("os.getenv('A')"))[1])
    assert {"kind": "variable", "name": "A", "access": "read"}.items() < next(
        each for each in saved["tools"]["show"].pop("touches") if each["kind"] == "variable"
    ).items()
    other = HELPER.format("os.getenv('B')")
    assert manifest("--check", "saved", saved=json.dumps(saved), helper_py=other)[0] == 0


def test_a_tool_whose_handler_is_not_found_fails_closed(manifest):
    text = SERVER.partition("@")[0] + "import vague\nmcp.tool(name='lost')(vague.handler)\n"
    entry = json.loads(manifest("--format", "spine-lite", server_py=text)[1])["tools"]["lost"]
    assert SUPERVISED.items() < entry.items()


def test_it_says_when_it_finds_no_tool(manifest):
    declared = "def f():  # effects: pure\n    pass\n"
    status, saved, err = manifest(server_py=declared)
    assert (status, err) == (0, "No tool was found in 2 files, only declared functions.\n")
    assert "No tool was found" in manifest("--check", "saved", saved=saved, server_py="")[2]


def test_tools_that_share_a_name_make_one_entry_for_the_worst(manifest):
    other = "import os\nfrom server import mcp\n@mcp.tool\ndef show(p):\n    os.remove(p)\n"
    _, out, err = manifest(other_py=other)
    assert json.loads(out)["tools"]["show"]["effects"] == ["destructive", "read"]
    assert "other.py:4, server.py:13" in err


def test_tools_of_tests_are_listed_only_on_request(manifest, tmp_path):
    write(tmp_path, {"tests/a.py": "from server import mcp\n@mcp.tool\ndef fake(): pass\n"})
    assert "fake" not in manifest()[1]
    assert "fake" in manifest("tests")[1]


def test_a_faulty_declaration_does_not_make_a_function_pure(manifest):
    out = manifest(other_py="import os\ndef f(p):  # effects: raed\n    os.remove(p)\n")[1]
    assert json.loads(out)["functions"]["other.f"]["effects"] == ["destructive"]


def test_a_broken_file_fails_even_when_silenced(manifest):
    saved = manifest()[1]
    for words in ((), ("--check", "saved")):
        status, _, err = manifest(*words, saved=saved, other_py="def f(:  # noqa\n")
        assert status == 1
        assert "other.py:1: SFX001" in err


def test_a_class_from_the_future_promises_nothing(manifest):
    saved = manifest("--format", "devboy")[1].replace("read_only", "quantum")
    status, _, err = manifest("--check", "saved", saved=saved, helper_py=HELPER.format("os.sync()"))
    assert status == 0
    assert "counts as indeterminate" in err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xff", "not UTF-8"),
        (b"{", "not valid JSON"),
        (b'{"a":' * 100_000, "not valid JSON"),
        (b"tools ==", "not valid TOML"),
        (b"[tool.a]", "`tools` is missing; is `tool` meant?"),
        (b"[tools]\na = 1", "`tools.a` must be a table"),
        (b"[tools.a.cost_model]\nfreshness_ttl_s = -1", "count of seconds"),
        (b'{"version": 2}', "version 2"),
        (b'{"version": true}', "whole number"),
        (b'{"version": 1, "tools": null}', "`tools` must be"),
        (b'{"tools": {"a": {}, "a": {}}}', "given twice"),
        (b'{"tools": {"a": {"name": "b", "effects": ["read"]}}}', "like its key"),
        (b'{"tools": {"a": {"name": "a", "effects": []}}}', "is empty"),
        (b'{"tools": {"a": {"name": "a", "effects": [[]]}}}', "no effect"),
        (b'{"tools": {"a": {"name": "a", "effects": ["raed"]}}}', "did you mean `read`?"),
        (b'{"tools": {"a": {"name": "a", "efects": []}}}', "did you mean `effects`?"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_malformed_manifest_exits_2_with_the_cause(manifest, content, cause):
    status, out, err = manifest("--check", "saved", saved=content)
    assert (status, out) == (2, "")
    assert "saved: " in err
    assert cause in err


@pytest.mark.parametrize(
    ("touches", "cause"),
    [
        (None, "touches` must be a list"),
        (["a"], "touches[0]` must be a table"),
        ([{"kind": "hots", "name": "a", "access": "read"}], "touches[0].kind` must be one of file"),
        ([{"kind": "host", "access": "read"}], "touches[0].name` is missing"),
        ([{"kind": "host", "name": "a", "acess": "read"}], "did you mean `access`?"),
    ],
)
def test_malformed_touches_exit_2_with_the_cause(manifest, touches, cause):
    saved = json.loads(manifest()[1])
    saved["tools"]["show"]["touches"] = touches
    status, _, err = manifest("--check", "saved", saved=json.dumps(saved))
    assert status == 2 and cause in err


def test_a_missing_manifest_or_another_format_exits_2(manifest):
    assert manifest("--check", "gone")[0] == 2
    assert manifest("--check", "saved", "--format", "devboy", saved=manifest()[1])[0] == 2
