"""`tolerate`, what verdicts rest on, and the entries that match nothing."""

import re

from support import command, flake8, write

SETTINGS = "[tool.flake8-effects]\n"
TOOLS = """
    import logging
    from pathlib import Path

    from fastmcp import FastMCP

    mcp = FastMCP("demo")

    @mcp.tool(annotations={"readOnlyHint": True})
    def look(name: str):
        logging.info("looking at %s", name)
        return name.upper()

    def remember(name: str):  # effects: read_only
        (Path.home() / ".demo" / "last").write_text(name)
"""


def tolerate(root, *entries):
    write(root, {"tools.py": TOOLS, "pyproject.toml": f"{SETTINGS}tolerate = {list(entries)}"})


def test_the_printed_entry_settles_the_finding(tmp_path):
    tolerate(tmp_path)
    (setting,) = re.findall(r"tolerate = \[.*\]", command(tmp_path, "check").out)
    assert setting == 'tolerate = ["file:~/.demo/last"]'
    write(tmp_path, {"pyproject.toml": SETTINGS + setting})
    done = command(tmp_path, "check")
    assert done.status == flake8(tmp_path).status == 0
    assert "1 verified claim rests on the project's own word" in done.out
    assert "count as no effect" in command(tmp_path, "explain", "remember").out


def test_a_tool_that_logs_becomes_speculatable_in_every_command(tmp_path):
    def look():
        return command(tmp_path, "infer", "--format=json").json()["functions"][0]

    tolerate(tmp_path)
    assert not look()["speculatable"]
    assert "look  (only housekeeping: logging)" in command(tmp_path, "infer").out
    tolerate(tmp_path, "logging")
    assert look()["speculatable"]
    assert '"pure"' in command(tmp_path, "manifest").out


def test_a_verdict_rests_only_on_the_entries_that_it_needs(tmp_path):
    tolerate(tmp_path, "logging", "file:~/.demo/**")
    look, remember = command(tmp_path, "check", "--format=json").json()["declarations"]
    assert look["rests_on"] == []  # a hint allows logging anyway
    assert remember["rests_on"] == [{"kind": "tolerate", "entry": "file:~/.demo/**"}]


def test_an_entry_that_matches_nothing_is_pointed_out_where_all_is_checked(tmp_path):
    tolerate(tmp_path, "logging", "file:~/.dmeo/**")
    write(tmp_path, {"other.py": ""})
    rows = command(tmp_path, "check").out.partition("matches nothing:\n")[2].split("\n\n")[0]
    assert rows == "  pyproject.toml: file:~/.dmeo/**"
    assert "matches nothing" not in command(tmp_path, "check", "other.py").out


def test_comments_and_models_are_grounds_with_a_warm_cache_too(tmp_path):
    entry = '[[calls]]\non = "shelf"\nnames = ["{}"]\ndoes = "fetch"\n'
    code = """
        import shelf
        def first():  # effects: read_only
            return shelf.look()
        def second():  # effects: read_only
            return shelf.peek()  # effects: assume read_only
    """
    model = "version = 1\n" + entry.format("look") + entry.format("loko")
    settings = SETTINGS + 'models = ["m.toml"]'
    write(tmp_path, {"a.py": code, "m.toml": model, "pyproject.toml": settings})
    for _ in ("cold", "warm"):
        done = command(tmp_path, "check", "--format=json")
        (modelled,), assumed = (each["rests_on"] for each in done.json()["declarations"])
        assert (modelled["path"], "look" in modelled["entry"]) == ("m.toml", True)
        assert assumed == [{"kind": "assume", "path": "a.py", "line": 5}]
        idle = done.err.partition("matches nothing:")[2]
        assert ("loko" in idle, "look" in idle) == (True, False)


def test_a_comment_counts_in_a_special_method_that_may_be_run(tmp_path):
    code = """
        class Row:
            def __getattribute__(self, name):{}
                return name.resolve()
        def look(row: Row):  # effects: read_only
            return row.title
    """
    assert command(write(tmp_path, {"a.py": code.format("")}), "check").status == 1
    write(tmp_path, {"a.py": code.format("  # effects: assume read_only")})
    assert "1 claim: 1 verified" in command(tmp_path, "check").out
