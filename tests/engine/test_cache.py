"""The cache never changes an answer."""

import errno
import random
import subprocess

import pytest
from engine.generated import KINDS, Generated, answer
from support import COMMAND, command, write

from flake8_effects.engine.workspace import Workspace
from flake8_effects.project import store


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FLAKE8_EFFECTS_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def cold(root, kind):
    return answer(Workspace(str(root), use_cache=False), kind)


@pytest.mark.parametrize("seed", range(3))
def test_a_new_workspace_answers_as_a_cold_one_after_each_edit(tmp_path, seed):
    project, seen = Generated(tmp_path / "project", seed), set()
    for edit in project.edits():
        project.save()
        for kind in project.random.sample(KINDS, 2):
            warm = answer(Workspace(str(project.root)), kind)
            assert warm == cold(project.root, kind), (edit, kind)
            seen.update(each.code for each in warm.diagnostics)
    assert {"SFX001", "SFX111"} <= seen


@pytest.mark.parametrize(("seed", "use_cache"), [(3, True), (4, False), (5, True)])
def test_a_long_lived_workspace_answers_as_a_cold_one(tmp_path, seed, use_cache):
    root = tmp_path / "project"
    project, workspace, warm = Generated(root, seed), Workspace(str(root), use_cache), []
    for edit in project.edits():
        buffers = project.unsaved() if project.random.random() < 0.7 else None
        if buffers is None:
            project.save()
        workspace.refresh(buffers)
        warm.append({kind: answer(workspace, kind) for kind in project.random.sample(KINDS, 2)})
        warm[-1] = (edit, dict(project.files), warm[-1])
    # Only now: a second analysis in the process would make the first one drop its memo.
    for step, (edit, project.files, answers) in enumerate(warm):
        project.save()
        for kind, found in answers.items():
            assert found == cold(root, kind), (step, edit, kind)


DAMAGE = {
    "emptied": lambda data, other: b"",
    "truncated": lambda data, other: data[: len(data) // 2],
    "altered": lambda data, other: data.replace(b"remove", b"getcwd").replace(b"1", b"2"),
    "swapped": lambda data, other: other,
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("share", [0.4, 1])
def test_a_damaged_cache_changes_nothing(tmp_path, cache, damage, share):
    root, chance = Generated(tmp_path / "project", 0).root, random.Random(0)
    expected = answer(Workspace(str(root)), "thorough")
    entries = {path: path.read_bytes() for path in sorted(cache.glob("*.sfx-entry"))}
    assert len(entries) > 5
    for path in chance.sample(list(entries), int(len(entries) * share)):
        path.write_bytes(DAMAGE[damage](entries[path], chance.choice(list(entries.values()))))
    for _ in range(2):
        assert answer(Workspace(str(root)), "thorough") == expected


@pytest.mark.parametrize("number", [errno.EROFS, errno.ENOSPC])
def test_a_stale_cache_that_cannot_be_written_changes_nothing(tmp_path, monkeypatch, number):
    def refuse(*_, **__):  # permissions would not stop root
        raise OSError(number, "refused")

    project = Generated(tmp_path / "project", 0)
    before = answer(Workspace(str(project.root)), "thorough")
    monkeypatch.setattr(store, "write_atomically", refuse)
    project.shadow_library()
    project.move_lines()
    project.save()
    for _ in range(2):
        after = answer(Workspace(str(project.root)), "thorough")
        assert after == cold(project.root, "thorough") != before


def test_a_file_in_place_of_the_cache_changes_nothing(tmp_path, cache):
    root = Generated(tmp_path / "project", 0).root
    cache.write_text("")
    assert answer(Workspace(str(root)), "thorough") == cold(root, "thorough")


def test_concurrent_runs_agree(tmp_path):
    root = Generated(tmp_path / "project", 0).root
    words = ["check", "--format=json"]
    runs = [
        subprocess.Popen([*COMMAND, *words], cwd=root, stdout=subprocess.PIPE) for _ in range(3)
    ]
    outputs = {each.communicate(timeout=120)[0].decode() for each in runs}
    assert {*outputs, command(root, *words).out} == {command(root, *words, "--no-cache").out}


@pytest.mark.parametrize(
    ("name", "addition"),
    [
        ("mixin.py", "    def reset(self):\n        self.mode = 'w'\n"),
        ("ignored.py", "    def reset(self):\n        self.mode = 'w'\n"),
        ("ignored.py", "def reset():\n    global MODE\n    MODE = 'w'\n"),
        ("ignored.py", "def reset():\n    MODES.append('w')\n"),
    ],
)
def test_a_first_write_to_state_is_noticed_in_any_file(tmp_path, name, addition):
    files = {
        "pyproject.toml": "[tool.flake8-effects]\nexclude = ['ignored.py']\n",
        "mixin.py": "class Mixin:\n    mode = 'r'\n",
        "ignored.py": "MODE = 'r'\nMODES = ['r']\nclass Base:\n    mode = 'r'\n",
        "app.py": (
            "import ignored, mixin\n"
            "class Store(mixin.Mixin, ignored.Base):\n"
            "    def load(self, path):  # effects: read_only\n"
            "        [open(path, m) for m in (self.mode, ignored.MODE, *ignored.MODES)]\n"
        ),
    }
    root = tmp_path / "project"
    for expected in ([], ["SFX102"]):
        write(root, files)
        workspace = Workspace(str(root))
        report = workspace.check(workspace.files([str(root)]))
        assert [each.code for each in report.diagnostics] == expected
        files[name] += addition
