import os
import random
import shutil
import subprocess

import pytest

from flake8_effects.project.settings import Settings
from flake8_effects.project.walk import is_excluded, python_files


def make(root, names):
    for name in names.split():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def walk(root, folder="", exclude=()):
    found = python_files(str(root / folder), Settings(str(root), exclude=exclude))
    return [os.path.relpath(path, root) for path in found]


def test_skips_what_is_not_the_project(tmp_path):
    make(tmp_path, "b.py a/c.py notes.txt env/pyvenv.cfg env/x.py conda/conda-meta/h conda/x.py")
    make(tmp_path, ".tox/x.py node_modules/x.py a/__pycache__/x.py lib/site-packages/p/x.py")
    os.mkfifo(tmp_path / "pipe.py")
    os.mkfifo(tmp_path / ".gitignore")
    assert walk(tmp_path) == ["a/c.py", "b.py"]
    assert walk(tmp_path, "lib/site-packages/p") == ["lib/site-packages/p/x.py"]
    assert walk(tmp_path, "env") == ["env/x.py"]


def test_links(tmp_path):
    make(tmp_path, "top/real/m.py outside/o.py neighbour/n.py")
    links = {"a": "real", "a.py": "real/m.py", "real/up": "..", "above": "..", "self.py": "self.py"}
    links |= {"gone.py": "nothing", "out": "../outside", "out2": "../outside", "out/back": "."}
    for name, target in links.items():
        (tmp_path / "top" / name).symlink_to(target)
    assert walk(tmp_path, "top") == ["top/out/o.py", "top/real/m.py"]


def test_an_unreadable_folder_is_passed_over(tmp_path, monkeypatch):
    make(tmp_path, "closed/x.py open/y.py")
    scandir = os.scandir

    def refuse(path):
        if path.endswith("closed"):
            raise PermissionError(path)
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        assert walk(tmp_path) == ["open/y.py"]


def test_gitignore_above_counts_up_to_the_repository(tmp_path):
    make(tmp_path, "repo/.git/HEAD repo/src/a.py repo/src/b.py repo/src/c.py")
    (tmp_path / ".gitignore").write_text("a.py")
    (tmp_path / "repo/.gitignore").write_bytes(b"\xef\xbb\xbf/src/b.py\r\n!\n\xff\nbad\\\n")
    assert walk(tmp_path, "repo/src") == ["repo/src/a.py", "repo/src/c.py"]


@pytest.mark.parametrize("pattern", ["build", "build/", "/build/**", "build/*", "*"])
def test_an_ignored_folder_is_walked_when_named(tmp_path, pattern):
    make(tmp_path, "build/lib/a.py build/lib/gen.py")
    assert walk(tmp_path, exclude=(pattern,)) == []
    assert walk(tmp_path, "build/lib", exclude=(pattern, "gen.py")) == ["build/lib/a.py"]
    (tmp_path / ".gitignore").write_text(f"{pattern}\ngen.py")
    assert walk(tmp_path) == []
    assert walk(tmp_path, "build/lib") == ["build/lib/a.py"]


def test_is_excluded(tmp_path):
    settings = Settings(str(tmp_path / "p"), exclude=("old/", "*_pb2.py", "!keep_pb2.py"))
    names = ["p/a/old/x.py", "p/x_pb2.py", "p/keep_pb2.py", "p/older/x.py", "p2/old/x.py"]
    assert [name for name in names if is_excluded(str(tmp_path / name), settings)] == names[:2]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_agrees_with_git(tmp_path):
    folders = ["", "a/", "b/", "a/a/", "a/b/", "a/b/a/", "b/c d/"]
    for folder in folders:
        (tmp_path / folder).mkdir(exist_ok=True)
        make(tmp_path / folder, "x.py y.py #z.py")
    subprocess.run(["git", "init", "-q", "--template="], cwd=tmp_path, check=True)
    listing = ["git", "ls-files", "-zo", "--exclude-per-directory=.gitignore", "*.py"]
    parts = ["a", "b", "*", "**", "x.py", "*.py", "[xy].py", "?", "c d", "\\#z.py"]
    rng = random.Random(5)

    def pattern():
        path = "/".join(rng.choices(parts, k=rng.choice([1, 1, 2, 3])))
        return rng.choice(["", "", "/", "!", "!"]) + path + rng.choice(["", "", "/", " "])

    for _ in range(200):
        texts = ["\n".join(pattern() for _ in range(count)) for count in (3, 2)]
        (tmp_path / ".gitignore").write_text(texts[0])
        (tmp_path / "a/.gitignore").write_text(texts[1])
        listed = subprocess.check_output(listing, cwd=tmp_path, text=True)
        assert walk(tmp_path) == sorted(listed.split("\0")[:-1]), texts
