"""Looking for tools runs little besides their registration, and loses none by that."""

import pytest
from support import write

from flake8_effects.engine.workspace import Workspace
from flake8_effects.inference.interpreter import entry

TOOL = """\
import os
from mcp.server.fastmcp import FastMCP
from work import f0
def wipe(path):
    os.remove(path)
"""
REGISTER = "FastMCP('s').add_tool(wipe, annotations={'readOnlyHint': True})"
# Each level doubles the calls, and their arguments.
ENDLESS = "".join(
    f"def f{n}(k):\n    f{n + 1}(k + 'a'); f{n + 1}(k + 'b')\n" for n in range(30)
) + ("def f30(k):\n    pass\n")


def codes(root, files):
    write(root, files)
    workspace = Workspace(str(root), use_cache=False)
    return [each.code for each in workspace.check(workspace.files([str(root)])).diagnostics]


def test_a_tool_is_found_in_set_up_code_that_is_too_long_to_run(tmp_path):
    server = TOOL + f"def main():\n    f0('')\n    {REGISTER}\n"
    assert codes(tmp_path, {"server.py": server, "work.py": ENDLESS}) == ["SFX111"]


@pytest.mark.parametrize(
    "other",
    [
        "import mcp\nasync def other(session):\n    await session.call_tool('wipe', {})\n",
        "import agno\ndef register(f):\n    pass\ndef other():\n    register(len)\n",
        "def kept(f):\n    return f\ndef other():\n    @kept\n    def inner():\n        pass\n",
    ],
    ids=["a client's call", "a function named like a method", "a decorator that registers nothing"],
)
def test_what_cannot_register_is_not_run(tmp_path, monkeypatch, other):
    def run_function(node, function, arguments, real=entry.run_function):
        ran.add(function.scope.name)
        return real(node, function, arguments)

    ran = set()
    monkeypatch.setattr(entry, "run_function", run_function)
    files = {"app/__init__.py": "", "app/server.py": TOOL + REGISTER, "app/other.py": other}
    assert codes(tmp_path, files) == ["SFX111"]
    assert "wipe" in ran
    assert "other" not in ran


def test_an_installed_library_is_known_by_its_model(tmp_path):
    files = {
        "requests/__init__.py": "def delete(url):\n    pass\n",
        "app.py": "import requests\ndef f(u):  # effects: read_only\n    requests.delete(u)\n",
    }
    assert codes(tmp_path / "site-packages", files) == ["SFX102"]
