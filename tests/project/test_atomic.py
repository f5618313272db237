import os

import pytest

from flake8_effects.project.atomic import write_atomically


def test_keeps_the_mode_and_the_link(tmp_path):
    script, link = tmp_path / "script.py", tmp_path / "link.py"
    write_atomically(str(script), b"old")
    script.chmod(0o750)
    link.symlink_to("script.py")
    write_atomically(str(link), b"new")
    assert link.is_symlink()
    assert (script.read_bytes(), script.stat().st_mode & 0o777) == (b"new", 0o750)


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError("no space")

    file = tmp_path / "a.py"
    file.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="no space"):
        write_atomically(str(file), b"new")
    assert (list(tmp_path.iterdir()), file.read_bytes()) == ([file], b"old")
