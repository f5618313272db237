import pytest
from support import command, write

SERVER = """
    import os
    from fastmcp import FastMCP
    from settings import {name}

    mcp = FastMCP("demo")

    @mcp.tool
    def guarded(path: str):
        if {flag}:
            raise PermissionError
        os.remove(path)

    @mcp.tool
    def forgets(path: str):
        os.remove(path)
"""
SETTINGS = """
    import argparse
    import os

    READ_ONLY = os.environ.get("READ_ONLY") == "1"
    args = argparse.ArgumentParser().parse_args()

    class Config:
        read_only = False

    config = Config()
"""


def verdicts(root, *paths):
    found = command(root, "check", "--format=json", *paths).json()["declarations"]
    return [verdict for each in found for verdict in each["claims"].values()]


def project(root, setting, flag):
    server = SERVER.format(name=flag.partition(".")[0], flag=flag)
    table = f'[tool.flake8-effects]\nread-only-when = ["{setting}"]\n'
    write(root, {"pyproject.toml": table, "server.py": server, "settings.py": SETTINGS})


@pytest.mark.parametrize(
    ("setting", "flag", "guarded"),
    [
        ("settings.READ_ONLY", "READ_ONLY", "verified"),
        ("server.READ_ONLY", "READ_ONLY", "verified"),
        ("settings.config.read_only", "config.read_only", "verified"),
        ("settings.Config.read_only", "config.read_only", "verified"),
        ("config.read_only", "config.read_only", "verified"),
        ("Config.read_only", "Config.read_only", "verified"),
        ("settings.args.read_only", "args.read_only", "unproven"),
        ("settings.READ_ONLY", "config.read_only", "violated"),
    ],
)
def test_each_way_to_name_a_mode(setting, flag, guarded, tmp_path):
    project(tmp_path, setting, flag)
    assert verdicts(tmp_path) == [guarded, "violated"]


def test_a_mode_that_leads_nowhere_is_reported(tmp_path):
    project(tmp_path, "settings.READONLY", "READ_ONLY")
    out = command(tmp_path, "check", "--format=concise").out
    assert out.count("SFX301") == 2
    assert "`settings.READONLY`" in out


def test_a_guard_does_not_make_a_tool_look_read_only(tmp_path):
    project(tmp_path, "settings.READ_ONLY", "READ_ONLY")
    dry = "import os\ndef tidy(p, dry):  # effects: read_only when dry\n    dry or os.remove(p)\n"
    write(tmp_path, {"tidy.py": dry})
    manifest = command(tmp_path, "manifest").json()
    assert manifest["tools"]["guarded"]["side_effect_class"] == "mutates_local"
    assert "tidy" not in str(manifest)


def test_an_edit_to_a_guard_is_noticed(tmp_path):
    source = "import os\ndef drop(p, dry):\n    if {}:\n        os.remove(p)\n"
    claim = (
        "from helper import drop\ndef f(p, dry):  # effects: read_only when dry\n    drop(p, dry)"
    )
    for test, verdict in (("not dry", "verified"), ("dry", "violated"), ("not dry", "verified")):
        write(tmp_path, {"helper.py": source.format(test), "main.py": claim})
        assert verdicts(tmp_path) == [verdict]


def test_a_claim_in_a_stub_is_about_the_implementation(tmp_path):
    stub = "def drop(path: str) -> None: ...  # effects: read_only\n"
    write(tmp_path, {"files.pyi": stub})
    assert verdicts(tmp_path, "files.pyi") == ["unproven"]
    write(tmp_path, {"files.py": "import os\ndef drop(path):\n    os.remove(path)\n"})
    assert verdicts(tmp_path, "files.pyi") == ["violated"]
