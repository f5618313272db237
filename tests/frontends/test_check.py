import re

import pytest
from samples import HARMLESS_CHORES, REPORT, REPORT_FINDING, server
from support import command, write

REPORT_TEXT = """\
SFX101 `report` is declared READ but is DESTRUCTIVE: tidy -> _wipe -> shutil.rmtree (chores.py:9), \
which deletes file build
 --> tools.py:4:1
  |
4 | def report():  # effects: read
  |     ^^^^^^
5 |     tidy()
  |     ---- calls tidy
  |
 ::: chores.py:5:5
  |
5 |     _wipe()
  |     ----- calls _wipe
...
9 |     shutil.rmtree("build")
  |     ^^^^^^^^^^^^^ DESTRUCTIVE, MUTATES_LOCAL; deletes file build
  |

1 finding in 2 files.
2 claims: 1 verified, 1 violated, 0 unproven.
"""


def test_text_is_the_same_cold_and_warm(tmp_path):
    write(tmp_path, REPORT)
    for words in ([], [], ["--no-cache", "--jobs=2"]):
        assert command(tmp_path, "check", *words) == (1, REPORT_TEXT, "")


def test_clean(tmp_path):
    done = command(write(tmp_path, {**REPORT, **HARMLESS_CHORES}), "check")
    assert done == (
        0,
        "No findings in 2 files.\n2 claims: 2 verified, 0 violated, 0 unproven.\n",
        "",
    )


def test_no_declarations(tmp_path):
    done = command(write(tmp_path, HARMLESS_CHORES), "check")
    assert done.status == 0
    assert "No declarations found" in done.out


def test_concise_and_selection(tmp_path):
    write(tmp_path, {**REPORT, "slack.py": "def f():  # effects: write\n    return 1\n"})
    done = command(tmp_path, "check", "--format=concise")
    assert (done.out, "1 violated" in done.err) == (REPORT_FINDING + "\n", True)
    done = command(tmp_path, "check", "--format=concise", "--extend-select=SFX9", "--ignore=SFX1")
    assert re.findall(r"SFX\d+", done.out) == ["SFX903"]


def test_json(tmp_path):
    document = command(write(tmp_path, REPORT), "check", "--format=json").json()
    function = {"path": "tools.py", "name": "report", "line": 4}
    assert document["version"] == 1
    assert document["diagnostics"] == [
        {
            "code": "SFX101",
            "message": REPORT_FINDING.partition("SFX101 ")[2],
            "path": "tools.py",
            "line": 4,
            "column": 1,
            "chain": [
                {"path": "tools.py", "line": 5, "call": "tidy"},
                {"path": "chores.py", "line": 5, "call": "_wipe"},
                {"path": "chores.py", "line": 9, "call": "shutil.rmtree"},
            ],
            "function": function,
        }
    ]
    row = {**function, "tool": None, "function": function, "claims": {"effect": "violated"}}
    assert document["declarations"][0] == {**row, "rests_on": []}


@pytest.mark.parametrize("kind", ["text", "concise", "json", "sarif", "github"])
def test_a_broken_file_hides_nothing_and_leaks_no_absolute_path(tmp_path, kind):
    needy = "import broken\ndef f():  # effects: pure\n    broken.g()\n"
    write(tmp_path, {**REPORT, "broken.py": b"def g(:\xff\n", "needy.py": needy})
    done = command(tmp_path, "check", "--format", kind)
    assert done.status == 1
    for part in ("broken.py cannot be checked", "it needs broken.py", "`report` is declared READ"):
        assert part in done.out
    assert tmp_path.name not in done.out + done.err


def test_excerpts_are_safe_and_aligned(tmp_path):
    long = "x" * 300
    text = "import os\ndef f():  # effects: read\n\ta = '漢\x1b[2J'; os.remove('a')\n"
    text += f"def g():  # effects: read\n a = '{long}'; os.rmdir('{long}')\n"
    out = command(write(tmp_path, {"a.py": text}), "check").out
    assert "3 |     a = '漢\\x1b[2J'; os.remove('a')\n  |" + " " * 22 + "^^^^^^^^^ DESTR" in out
    source, mark = out.split("\n5 | ")[1].split("\n")[:2]
    assert len(source) < 120 and source.index("os.rmdir") + len("  | ") == mark.index("^")


@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("    Path('a').write_text(text)", 3),
        ("    with open('a', 'w') as file:\n        file.write(text)", None),
        ("    Path('a').write_text(\n        text,\n    )", 3),
        ("    Path('a').write_text(text)\n    Path('b').write_text(text)", 2),
        ("    Path('a').write_text(text)\n    Path('b').unlink()", 2),
    ],
)
def test_a_shared_cause_is_shown_once_and_its_advice_works(tmp_path, body, line):
    tools = server(*((name, "save(text)") for name in "abc"), imports="from disk import save")
    write(
        tmp_path,
        {"tools.py": tools, "disk.py": f"from pathlib import Path\ndef save(text):\n{body}"},
    )
    out = command(tmp_path, "check").out
    assert out.count("-->") == 1
    assert "behind 2 more:\n  tools.py:10:1: SFX111 `b`\n  tools.py:14:1: SFX111 `c`\n" in out
    comment, number = re.search(r"`(# effects: .*)` on disk.py:(\d+) settles all 3", out).groups()
    assert line in (int(number), None)

    lines = (tmp_path / "disk.py").read_text().split("\n")
    lines[int(number) - 1] += f"  {comment}"
    write(tmp_path, {"disk.py": "\n".join(lines)})
    assert command(tmp_path, "check").out.endswith("3 verified, 0 violated, 0 unproven.\n")


def test_advice_counts_only_what_it_settles(tmp_path):
    tools = [("a", "save(text)"), ("b", "save(text)"), ("c", "save(text); tracker.delete_all()")]
    disk = "import os\ndef save(text):\n    os.remove(text)\n"
    imports = "from disk import save; import tracker"
    write(tmp_path, {"tools.py": server(*tools, imports=imports), "disk.py": disk})
    assert "on disk.py:3 settles 2 of the 3" in command(tmp_path, "check").out


def test_blockers_and_models(tmp_path):
    tools = [("a", "tracker.find(text)"), ("b", "tracker.find(text); other.peek()")]
    tools += [("c", "tracker.delete_issue(text)")]
    write(tmp_path, {"t.py": server(*tools, imports="import other\nimport tracker")})
    out = command(tmp_path, "check").out
    assert "help: a model of `tracker`" in out
    assert "most proofs:\n  2 claims  tracker.find (t.py:8), needs a model\n" in out


def test_loose_ends(tmp_path):
    text = server(("a", "return len(text)  # effects: assume read_only"), imports="import plugins")
    text += "@server.tool(annotations=plugins.hints())\ndef vague():\n    pass\n"
    text += "server.add_tool(plugins.handler, name='lost', annotations={'readOnlyHint': True})\n"
    done = command(write(tmp_path, {"t.py": text}), "check")
    assert done.status == 0
    assert "t.py:9: `vague`: its hints cannot be worked out" in done.out
    assert "t.py:11: `lost`: its handler cannot be found" in done.out
    assert "An `assume` that changes nothing:\n  t.py:7\n" in done.out
    assert done.out.endswith("1 verified, 0 violated, 2 unproven.\n")


def test_github_escapes(tmp_path):
    write(tmp_path, {"a,b:%.py": "import os\ndef f():  # effects: read\n    os.remove('x')\n"})
    assert command(tmp_path, "check", "--format=github").out == (
        "::error title=flake8-effects (SFX101),file=a%2Cb%3A%25.py,line=2,col=1::"
        "SFX101 `f` is declared READ but is DESTRUCTIVE: os.remove (a,b:%25.py:3)"
        ", which deletes file x"
        "%0A  a,b:%25.py:3: os.remove\n"
    )


def test_a_helper_to_vouch_for_is_named_and_never_the_one_that_does_the_work(tmp_path):
    code = """
        import requests
        def headers(vault):{}
            first = vault.first()
            return {{first: vault.second()}}
        def send(verb, path, vault):
            url = "https://a.invalid/" + path
            requests.request(verb, url, headers=headers(vault), auth=vault.key())
        def books(vault):  # effects: read_only
            send("GET", "books", vault)
        def loans(vault):  # effects: read_only
            send("GET", "loans", vault)
        def burn(vault):  # effects: mutates_external
            send("DELETE", "books", vault)
    """
    write(tmp_path, {"a.py": code.format("")})
    rows = command(tmp_path, "check").out.partition("vouch for it:\n")[2].partition("\n\n")[0]
    assert rows == "  a.py:2: all of `headers`, behind 2 causes for 2 claims"
    write(tmp_path, {"a.py": code.format("  # effects: assume read_only")})
    assert "vault.first" not in command(tmp_path, "check").out


def test_advice_never_vouches_for_a_helper_that_sends_other_tools_writes(tmp_path):
    sender = (
        "import httpx, vault\n"
        "def send(verb):\n"
        "    vault.delete_lease()\n"
        "    vault.revoke_lease()\n"
        "    return httpx.request(verb, 'https://api.invalid/items')\n"
    )
    readers = server(*((name, "send('GET')") for name in "abc"), imports="from api import send")
    write(tmp_path, {"tools.py": readers, "api.py": sender})
    assert "on api.py:2 settles all 3" in command(tmp_path, "check").out

    writer = "from api import send\ndef drop():  # effects: mutates_external\n    send('DELETE')\n"
    write(tmp_path, {"writer.py": writer})
    out = command(tmp_path, "check").out
    assert "SFX203" in out
    assert "on api.py:2" not in out
