import json
import shutil

import pytest
from samples import HARMLESS_CHORES, REPORT, server
from support import REPOSITORY, command, flake8, write

NAME = ".flake8-effects-baseline.json"
SAMPLE = REPOSITORY / "fixtures" / "formats" / "baseline-1.json"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def entries(root, name=NAME):
    return [(e["path"], e["code"]) for e in json.loads((root / name).read_text())["entries"]]


def findings(root, *words):
    return command(root, "check", "--format=concise", *words).out.splitlines()


@pytest.fixture
def root(tmp_path):
    shutil.copy(SAMPLE, write(tmp_path, REPORT) / NAME)
    return tmp_path


def test_version_one_is_what_is_written(tmp_path):
    done = command(write(tmp_path, REPORT), "check", "--write-baseline")
    assert done == (0, f"Wrote 1 entry to {NAME}.\n", "")
    assert (tmp_path / NAME).read_bytes() == SAMPLE.read_bytes()


def test_it_survives_moved_lines_and_changes_no_verdict(root):
    edit(root / "tools.py", "def report", "\n\ndef report")
    edit(root / "chores.py", "    shutil", "    len([])\n    shutil")
    assert flake8(root) == (0, "", "")
    assert command(root, "check") == (
        0,
        "No findings in 2 files, besides 1 in the baseline.\n"
        "2 claims: 1 verified, 1 violated, 0 unproven.\n",
        "",
    )


@pytest.mark.parametrize(
    ("statement", "shown"),
    [
        (
            "shutil.copy('a', 'b')",
            "SFX101 `report` is declared READ but is WRITE: tidy -> shutil.copy",
        ),
        ("shutil.rmtree('src')", "is DESTRUCTIVE: tidy -> shutil.rmtree (chores.py:6)"),
        ("eval(input())", "SFX201 `report`"),
    ],
)
def test_a_new_cause_is_reported_even_if_milder(root, statement, shown):
    edit(root / "chores.py", "    _wipe()", f"    _wipe()\n    {statement}")
    (line,) = findings(root)
    assert shown in line and "_wipe" not in line
    assert flake8(root, "tools.py").out == line + "\n"
    assert "Stale" not in command(root, "check").out


def test_causes_that_a_surer_one_masks_are_accepted_too(tmp_path):
    tool = ("a", "os.remove(text); tracker.delete_all(); os.system(text)")
    write(tmp_path, {"t.py": server(tool, imports="import os, tracker")})
    command(tmp_path, "check", "--write-baseline")
    assert [code for _, code in entries(tmp_path)] == ["SFX111", "SFX201", "SFX203"]
    assert findings(tmp_path) == []


def test_an_entry_accepts_one_finding(root):
    edit(root / "tools.py", "def double", "def report():  # effects: read\n    tidy()\ndef double")
    assert len(findings(root)) == 1


def test_findings_without_a_chain(tmp_path):
    write(tmp_path, {"a.py": "def f():  # effects: reed\n    pass\n", "b.py": "def (:\n"})
    command(tmp_path, "check", "--write-baseline")
    assert findings(tmp_path) == []
    edit(tmp_path / "a.py", "reed", "rite")
    assert len(findings(tmp_path)) == 1


def test_stale_entries_are_named_then_dropped(root):
    write(root, HARMLESS_CHORES)
    done = command(root, "check")
    assert done.status == 0
    assert "drops them):\n  tools.py: SFX101 `report`: shutil.rmtree\n" in done.out
    assert "Stale" not in command(root, "check", "chores.py").out
    assert "Stale" in command(root, "check", "--format=json").err
    command(root, "check", "--write-baseline")
    assert entries(root) == []


def test_an_ignored_code_is_neither_stale_nor_dropped(root):
    assert "Stale" not in command(root, "check", "--ignore=SFX1").out
    command(root, "check", "--ignore=SFX1", "--write-baseline")
    assert entries(root) == [("tools.py", "SFX101")]


def test_writing_for_some_paths_keeps_the_rest(root):
    for name in ("more.py", "quiet.py"):
        shutil.copy(root / "tools.py", root / name)
    edit(root / "quiet.py", "effects: read", "effects: read  # noqa")
    command(root, "check", "more.py", "quiet.py", "--write-baseline")
    assert entries(root) == [("more.py", "SFX101"), ("tools.py", "SFX101")]
    (root / "more.py").unlink()
    assert "more.py: SFX101" in command(root, "check").out
    command(root, "check", "chores.py", "--write-baseline")
    assert entries(root) == [("tools.py", "SFX101")]


def test_a_named_file_and_the_setting(tmp_path):
    write(tmp_path, {**REPORT, "ci/keep": "", "pyproject.toml": ""})
    assert 'baseline = "ci/b.json"' in command(tmp_path, "check", "--write-baseline=ci/b.json").out
    assert len(findings(tmp_path)) == 1
    write(tmp_path, {"pyproject.toml": "[tool.flake8-effects]\nbaseline = 'ci/b.json'"})
    assert command(tmp_path / "ci", "check", "..").status == 0
    (tmp_path / "ci" / "b.json").unlink()
    assert "ci/b.json: the baseline does not exist" in command(tmp_path, "check").err
    assert command(tmp_path, "check", "--write-baseline").status == 0
    assert entries(tmp_path, "ci/b.json") == [("../tools.py", "SFX101")]


@pytest.mark.parametrize("target", ["tools.py", ".", "missing/b.json"])
def test_a_bad_target(root, target):
    before = (root / "tools.py").read_bytes()
    done = command(root, "check", "--write-baseline", target)
    assert (done.status, target in done.err) == (2, True)
    assert (root / "tools.py").read_bytes() == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<<<<<<< HEAD", "invalid JSON"),
        (b"\xff\xff", "invalid JSON"),
        (b"[]", "`version`"),
        (b'{"version": 2}', "its version is 2"),
        (b'{"version": 1, "entries": {}}', "`entries` must be a list"),
        (b'{"version": 1, "entries": [{"path": 1, "code": "x"}]}', "`path` of entry 1"),
    ],
)
def test_a_malformed_one_stops_everything(root, content, cause):
    write(root, {NAME: content})
    for words in ([], ["--write-baseline"]):
        done = command(root, "check", *words)
        assert (done.status, done.out) == (2, "")
        assert NAME in done.err and cause in done.err
    assert flake8(root, "tools.py").out.startswith(f"tools.py:1:1: SFX002 {NAME}: ")
    assert (root / NAME).read_bytes() == content


def test_one_entry_stands_for_a_call_whatever_it_touches(tmp_path):
    code = """
        import sqlite3
        def run(statement):
            sqlite3.connect("shop.db").execute(statement)
        def look():  # effects: read_only
            run("DELETE FROM orders")
            run("DELETE FROM users")
    """
    write(tmp_path, {"a.py": code})
    assert "Wrote 1 entry" in command(tmp_path, "check", "--write-baseline").out
    assert command(tmp_path, "check").status == 0
