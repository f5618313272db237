"""Follows docs/walkthrough.md, with the commands and settings that it prints."""

import re
import shutil

from support import REPOSITORY, command

PAGE = (REPOSITORY / "docs" / "walkthrough.md").read_text(encoding="utf-8")


def test_it_ends_in_a_guarded_repository(tmp_path):
    root = shutil.copytree(REPOSITORY / "fixtures" / "walkthrough", tmp_path / "desk")
    for words, shown in re.findall(r"\$ flake8-effects (.+)\n([^`]*(?:`\w+`[^`]*)*)```", PAGE):
        assert shown in command(root, *words.split()).out
    assert "1 verified, 0 violated, 2 unproven" in _said(command(root, "check"))

    draft = command(root, "model").out
    (root / "models.toml").write_text(draft.replace('does = "unknown"', 'does = "fetch"'))
    with (root / "pyproject.toml").open("a") as settings:
        settings.write(re.search(r"```toml\n(.+?)```", PAGE, re.DOTALL)[1])
    done = command(root, "check")
    assert done.status == 0
    assert "3 verified" in _said(done) and "0 unproven" in _said(done)

    (root / "effects.json").write_text(command(root, "manifest").out)
    assert command(root, "manifest", "--check", "effects.json").status == 0
    server = root / "server.py"
    server.write_text(server.read_text().replace("desk.example/status", "other.example/status"))
    assert command(root, "manifest", "--check", "effects.json").status == 1


def _said(done):
    return done.out + done.err
