"""Worker processes change nothing but the time that a run takes."""

import multiprocessing
import os
import sys

import pytest
from engine.generated import Generated
from support import command, run, write

from flake8_effects.engine import parallel, workspace
from flake8_effects.engine.workspace import Workspace

METHODS = multiprocessing.get_all_start_methods()
needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="workers must inherit a patch")
# The real command, with workers however small the work, and none of their share done for them.
EAGER = """
import multiprocessing, os, sys
from flake8_effects.engine import parallel, workspace
from flake8_effects.frontends.cli import main
multiprocessing.set_start_method(sys.argv.pop(1))
workspace._TRIAL_S, workspace._LEAST_S_PER_WORKER = 0, 1e-9
share = parallel.share
def counted(files, *rest):
    results = list(share(files, *rest))
    assert len(results) == len(files)
    print("shared", file=sys.stderr)
    return results
parallel.share = counted
{}
main()
"""


def eager(root, method, *words, patch=""):
    return run([sys.executable, "-P", "-c", EAGER.format(patch), method, *words], root)


@pytest.fixture
def root(tmp_path):
    return Generated(tmp_path / "project", 0).root


@pytest.fixture
def low_threshold(monkeypatch):
    monkeypatch.setattr(workspace, "_TRIAL_S", 0)
    monkeypatch.setattr(workspace, "_LEAST_S_PER_WORKER", 1e-9)


def checked(root, jobs, **options):
    space = Workspace(str(root), jobs=jobs)
    return space.check(space.files([str(root)]), **options)


@pytest.mark.parametrize(
    "words", [["check"], ["infer", "--format=json"], ["manifest", "--no-cache"]], ids=str
)
def test_the_output_is_the_same_for_any_start_method(root, tmp_path, monkeypatch, words):
    expected = command(root, *words, "--jobs=1", "--no-cache")
    assert expected.out
    for method in METHODS:
        monkeypatch.setenv("FLAKE8_EFFECTS_CACHE_DIR", str(tmp_path / method))
        done = eager(root, method, *words, "--jobs=3" if method == "fork" else "--jobs=2")
        assert done == expected._replace(err="shared\n" + expected.err), method


def test_a_new_interpreter_runs_no_checked_code(root):
    write(root, {f"{name}.py": "open('ran', 'w')" for name in ("multiprocessing", "pickle")})
    assert eager(root, "spawn", "infer", "--jobs=2").err == "shared\n"
    assert not (root / "ran").exists()


@needs_fork
def test_a_dead_worker_is_an_error(root):
    patch = "workspace._in_worker = lambda *_: os.kill(os.getpid(), 9)"
    done = eager(root, "fork", "check", "--jobs=2", patch=patch)
    assert (done.status, done.out) == (2, "")
    assert "a worker process ended with signal 9 while analysing src/m" in done.err


@pytest.mark.usefixtures("low_threshold")
def test_progress_counts_each_file_and_stored_results_need_no_workers(root, monkeypatch):
    calls = []
    first = checked(root, 2, progress=lambda *counts: calls.append(counts))
    assert calls == [(done, 7) for done in range(1, 8)]
    assert not multiprocessing.active_children()
    monkeypatch.delattr(parallel, "share")
    assert checked(root, 2) == first


def test_small_work_needs_no_workers(root, monkeypatch):
    monkeypatch.delattr(parallel, "share")
    monkeypatch.setattr(workspace.time, "process_time", lambda: 0.0)
    assert checked(root, 8).diagnostics


@needs_fork
@pytest.mark.usefixtures("low_threshold")
@pytest.mark.parametrize(("owner", "name"), [(os, "fork"), (workspace, "_in_worker")])
def test_what_workers_cannot_do_is_done_without_them(root, monkeypatch, owner, name):
    def refuse(*_):
        raise OSError("refused")

    monkeypatch.setattr(owner, name, refuse)
    alone = Workspace(str(root), use_cache=False)
    assert checked(root, 2) == alone.check(alone.files([str(root)]))
