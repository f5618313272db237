"""Notebooks, workspaces, Ctrl-C, and comments for one tool among many."""

import sys

import pytest
from support import command, flake8, run, write

MANY = """
    import os

    from fastmcp import FastMCP

    mcp = FastMCP("demo")

    def first():{}
        os.remove("a")

    def second():
        os.remove("b")

    TOOLS = [
        ("first", first),{}
        ("second", second),
    ]
    for name, function in TOOLS:
        mcp.tool(name=name, annotations={{"readOnlyHint": True}})(function)
"""


@pytest.mark.parametrize("path", ["work.ipynb", "."])
def test_a_notebook_is_refused(tmp_path, path):
    write(tmp_path, {"work.ipynb": '{"cells": []}'})
    done = command(tmp_path, "check", path)
    assert (done.status, done.out) == (2, "")
    assert "work.ipynb cannot be checked: it is a notebook" in done.err


def test_flake8_refuses_a_notebook_too(tmp_path):
    write(tmp_path, {"work.ipynb": '{"cells": []}'})
    assert "SFX001 work.ipynb cannot be checked" in flake8(tmp_path, "work.ipynb").out


def test_ctrl_c_while_the_command_is_imported_prints_nothing(tmp_path):
    script = """if True:
        import signal, sys
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def interrupt(event, details):
            if event == "import" and details[0] == "argparse":
                signal.raise_signal(signal.SIGINT)
        sys.addaudithook(interrupt)
        from flake8_effects.__main__ import main
        main()
    """
    assert run([sys.executable, "-c", script, "check"], tmp_path) == (130, "", "")


@pytest.mark.parametrize("comments", [("  # noqa: SFX111", ""), ("", "  # noqa: SFX111")])
def test_one_of_many_tools_that_one_call_registers_is_silenced_alone(tmp_path, comments):
    write(tmp_path, {"tools.py": MANY.format(*comments)})
    for out in (flake8(tmp_path).out, command(tmp_path, "check", "--format=concise").out):
        assert ("`first`" in out, "`second`" in out) == (False, True)
    assert "`first`" in flake8(tmp_path, "--disable-noqa").out


def test_an_assignment_in_another_member_of_a_workspace_counts(tmp_path):
    core = """
        import os
        PURGE = False
        def look():  # effects: read_only
            if PURGE:
                os.remove("a")
    """
    files = {
        "pyproject.toml": '[tool.uv.workspace]\nmembers = ["core", "app"]',
        "core/pyproject.toml": "",
        "core/core/__init__.py": core,
        "app/pyproject.toml": "",
        "app/main.py": "",
    }
    write(tmp_path, files)
    assert command(tmp_path / "core", "check").status == 0
    write(tmp_path, {"app/main.py": "import core\ndef start():\n    core.PURGE = True\n"})
    assert "SFX102" in command(tmp_path / "core", "check").out
