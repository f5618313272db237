"""Real pre-commit builds the hook's own environment, so this needs a package index."""

import shutil
import sys

from samples import HARMLESS_CHORES, REPORT
from support import REPOSITORY, run, write

GIT = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
GIT += ["-c", "commit.gpgsign=false"]


def commit(root, env):
    run([*GIT, "add", "."], root, env=env)
    return run([*GIT, "commit", "-m", "Change"], root, env=env)


def hook_repository(root, env):
    shutil.copytree(REPOSITORY / "src", root / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(REPOSITORY / name, root)
    run([*GIT, "init"], root, env=env)
    assert commit(root, env).status == 0
    revision = run([*GIT, "rev-parse", "HEAD"], root, env=env).out.strip()
    return f"repos:\n- repo: {root}\n  rev: {revision}\n  hooks:\n  - id: flake8-effects\n"


def test_an_edit_to_a_helper_alone_fails_on_the_tool(tmp_path):
    env = {"PRE_COMMIT_HOME": str(tmp_path / "home"), "GIT_CONFIG_GLOBAL": str(tmp_path / "none")}
    config = hook_repository(tmp_path / "hooks", env)
    root = write(tmp_path / "project", {**REPORT, **HARMLESS_CHORES})
    write(root, {".pre-commit-config.yaml": config})
    run([*GIT, "init"], root, env=env)
    assert run([sys.executable, "-m", "pre_commit", "install"], root, env=env).status == 0
    first = commit(root, env)
    assert first.status == 0 and "Passed" in first.err, first

    write(root, {"chores.py": REPORT["chores.py"]})
    second = commit(root, env)
    assert second.status == 1
    assert "SFX101 `report` is declared READ but is DESTRUCTIVE" in second.err

    (root / "chores.py").unlink()
    third = commit(root, env)
    assert third.status == 1 and "SFX202 `report`" in third.err
