"""The documented set-up, in real Neovim."""

import os
import re
import shutil
import sysconfig
from pathlib import Path

import pytest
from support import REPOSITORY, run


@pytest.mark.skipif(not shutil.which("nvim"), reason="nvim is not on PATH")
def test_an_editing_session(project, tmp_path):
    version = re.search(r"v(\d+)\.(\d+)", run(["nvim", "--version"], tmp_path).out)
    if tuple(map(int, version.groups())) < (0, 11):
        pytest.skip("the set-up needs Neovim 0.11")
    manual = (REPOSITORY / "docs" / "editors.md").read_text(encoding="utf-8")
    setup = tmp_path / "setup.lua"
    setup.write_text(re.search(r"```lua\n(.*?)```", manual, re.DOTALL)[1], encoding="utf-8")
    script = Path(__file__).with_name("neovim.lua")
    environment = {
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
        "XDG_STATE_HOME": str(tmp_path),
    }
    done = run(
        ["nvim", "--headless", "--clean", "-n", "-l", script, setup], project, env=environment
    )
    assert done.status == 0, done.err
    seen = done.json()
    assert "`tidy` → `os.remove`" in seen.pop("hover")
    assert seen == {
        "encoding": "utf-8",
        "diagnostic": ["SFX101", 3, 0, 10],
        "last_step": {"line": 4, "character": 21},
        "hint": "⇒ DESTRUCTIVE, MUTATES_LOCAL",
        "fixed": "def report(path):  # effects: destructive",
    }
