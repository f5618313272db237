"""`--untrusted`: the code under review can neither vouch for itself nor hide a file."""

import pytest
from support import command, write

WIPES = "import shutil\ndef wipe():  # effects: read_only{}\n    shutil.rmtree('data'){}\n"
PLAIN = WIPES.format("", "")
SETTINGS = "[tool.flake8-effects]\n"
MODEL = 'version = 1\n[[calls]]\non = "shutil"\nnames = ["rmtree"]\ndoes = "pure"\n'
WAYS = {
    "assume": ({"a.py": WIPES.format("", "  # effects: assume read_only")}, "a.py:3: # effects"),
    "noqa": ({"a.py": WIPES.format("  # noqa: SFX102", "")}, "a.py:2: # noqa: SFX102"),
    "whole file": ({"a.py": PLAIN + "# flake8: noqa\n"}, "a.py:4: # flake8: noqa"),
    "ignore": ({"a.py": PLAIN, "pyproject.toml": SETTINGS + 'ignore = ["SFX1"]'}, "ignore: SFX1"),
    "tolerate": ({"a.py": PLAIN, "pyproject.toml": SETTINGS + 'tolerate = ["file:**"]'}, "file:**"),
    "exclude": ({"a.py": PLAIN, "pyproject.toml": SETTINGS + 'exclude = ["a.py"]'}, "a.py: would"),
    "gitignore": ({"a.py": PLAIN, ".gitignore": "a.py"}, "a.py: would not be checked"),
    "false environment": ({"x/a.py": PLAIN, "x/pyvenv.cfg": ""}, "x/a.py: would not be checked"),
    "model": (
        {"a.py": PLAIN, "m.toml": MODEL, "pyproject.toml": SETTINGS + 'models = ["m.toml"]'},
        "m.toml: a model",
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_way_to_hide_a_finding_is_ignored_and_listed(tmp_path, way):
    files, listed = WAYS[way]
    write(tmp_path, files)
    assert command(tmp_path, "check").status == 0
    done = command(tmp_path, "check", "--untrusted")
    assert done.status == 1
    assert "SFX102 `wipe`" in done.out.partition("trusting the project would hide:")[2]
    assert listed in done.err
    assert command(tmp_path, "check").status == 0  # the cache keeps the two apart


def test_the_baseline_and_broken_settings_are_ignored(tmp_path):
    write(tmp_path, {"a.py": PLAIN})
    command(tmp_path, "check", "--write-baseline")
    done = command(tmp_path, "check", "--untrusted")
    assert (done.status, "baseline.json: a baseline" in done.err) == (1, True)
    assert command(tmp_path, "check", "--untrusted", "--write-baseline").status == 2
    write(tmp_path, {"pyproject.toml": "[tool.uv.workspace"})
    done = command(tmp_path, "check", "--untrusted")
    assert (done.status, "invalid TOML" in done.err) == (1, True)


def test_the_projects_environment_is_not_read(tmp_path):
    site = ".venv/lib/python3.12/site-packages"
    tool = "import shelf\ndef look():  # effects: read_only\n    shelf.delete_all()\n"
    write(tmp_path, {"a.py": tool, f"{site}/shelf.py": "def delete_all(): ..."})
    assert command(tmp_path, "check").status == 0
    done = command(tmp_path, "check", "--untrusted")
    assert ("SFX203" in done.out, ".venv: an environment" in done.err) == (True, True)


@pytest.mark.parametrize("words", [["infer"], ["explain", "wipe"], ["manifest"]])
def test_other_commands(tmp_path, words):
    write(tmp_path, WAYS["assume"][0])
    assert "mutates_local" not in command(tmp_path, *words).out.lower()
    done = command(tmp_path, *words, "--untrusted")
    assert "mutates_local" in done.out.lower()
    assert "a.py:3: # effects: assume read_only" in done.err
