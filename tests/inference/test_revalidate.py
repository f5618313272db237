"""In a long-lived process, an edit keeps the callers that it cannot affect, and no others."""

import random

import pytest
from support import write

from flake8_effects.engine.workspace import Workspace
from flake8_effects.inference.interpreter import entry

HEAD = """\
import os, subprocess
from mcp.server.fastmcp import FastMCP
mcp = FastMCP('s')
MODE = 'r'
TABLE = {}
"""
CLAIM = "@mcp.tool(annotations={'readOnlyHint': True})\n"
# Each passes something to its caller that is no fact: a result, a changed argument, or state.
BODIES = [
    "return 'r'",
    "return 'w'",
    "return MODE",
    "return box.mode",
    "global MODE; MODE = 'a'; return 'r'",
    "box.mode = 'w'; return 'r'",
    "argv.append('push'); return 'r'",
    "argv.append('log'); return 'r'",
    "child.wait(); return 'r'",
    "raise ValueError",
    "os.remove('x'); return 'r'",
    "return TABLE['k']()",
    "return CALL",
    "return CALL",
    "len([]); return CALL",
    "CALL; return CALL",
    "return CALL if os.environ else 'r'",
    "return (lambda: CALL)()",
]
SETTERS = ["self.mode = 'r'", "self.mode = 'w'", "self.mode = ['r'][0]", "pass"]
REGISTRARS = ["TABLE['k'] = f", "TABLE['other'] = f", "TABLE['k'] = os.getcwd", "pass"]
HELPERS = 6


class Layers:
    """Helpers mostly call those below them, and sometimes any, which makes cycles."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.parts = [self._part(number) for number in range(HELPERS + 2)]

    def _part(self, number):
        if number >= HELPERS:
            return self.random.choice(SETTERS if number == HELPERS else REGISTRARS)
        below = range(HELPERS) if self.random.random() < 0.15 else range(number + 1, HELPERS)
        body = self.random.choice(BODIES)
        while "CALL" in body:
            call = f"h{self.random.choice(below)}(argv, box, child)" if below else "'r'"
            body = body.replace("CALL", call, 1)
        return body

    def edit(self):
        number = self.random.randrange(len(self.parts))
        self.parts[number] = self._part(number)

    def text(self):
        *helpers, setter, registrar = self.parts
        text = HEAD + f"class Box:\n    def __init__(self):\n        {setter}\nBOX = Box()\n"
        text += f"def register(f):\n    {registrar}\n    return f\n"
        text += "@register\ndef registered():\n    return 'w'\n"
        for number, body in enumerate(helpers):
            text += f"def h{number}(argv, box, child):\n    {body}\n"
            text += f"def step{number}(box):\n    argv = ['git']\n"
            text += "    child = subprocess.Popen(['ls'])\n"
            text += f"    open('f', h{number}(argv, box, child))\n    subprocess.run(argv)\n"
            text += f"{CLAIM}def fresh{number}():\n    step{number}(Box())\n"
            text += f"{CLAIM}def kept{number}():\n    step{number}(BOX)\n"
        return text


def checked(workspace, path, text):
    workspace.refresh({str(path): text})
    return workspace.check([str(path)])


@pytest.mark.parametrize("seed", range(4))
def test_edits_to_what_helpers_give_back_answer_as_a_cold_run_does(tmp_path, seed):
    write(tmp_path, {"pyproject.toml": "", "server.py": ""})
    path, layers, warm = tmp_path / "server.py", Layers(seed), {}
    workspace = Workspace(str(tmp_path), use_cache=False)
    for step in range(30):
        layers.edit()
        warm[step, layers.text()] = checked(workspace, path, layers.text())
    # Only now: a second analysis in the process would make the first one drop its memo.
    for (step, text), found in warm.items():
        assert found == checked(Workspace(str(tmp_path), use_cache=False), path, text), step
    assert len({len(each.diagnostics) for each in warm.values()}) > 1


def test_callers_run_again_only_as_far_as_a_result_changes(tmp_path, monkeypatch):
    def server(body):
        text = HEAD + f"def leaf():\n    {body}\ndef middle():\n    return leaf()\n"
        return text + f"def outer():\n    open('f', middle())\n{CLAIM}def tool():\n    outer()\n"

    def after(body):
        ran.clear()
        return [each.code for each in checked(workspace, path, server(body)).diagnostics], ran

    def run_function(node, function, arguments, real=entry.run_function):
        ran.add(function.scope.name)
        return real(node, function, arguments)

    write(tmp_path, {"pyproject.toml": "", "server.py": ""})
    path, workspace, ran = tmp_path / "server.py", Workspace(str(tmp_path), use_cache=False), set()
    monkeypatch.setattr(entry, "run_function", run_function)
    assert after("return 'r'") == ([], {"tool", "outer", "middle", "leaf"})
    assert after("os.remove('x'); return 'r'") == (["SFX111"], {"middle", "leaf"})
    assert after("return 'w'") == (["SFX111"], {"outer", "middle", "leaf"})
    assert after("return 'r'") == ([], {"outer", "middle", "leaf"})
