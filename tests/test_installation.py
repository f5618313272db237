"""Installs the product outside the checkout, as a user would, so this needs a package index."""

import os
import shutil
import sys
import tarfile
import zipfile

import pytest
from support import REPOSITORY, run

GIT = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
GIT += ["-c", "commit.gpgsign=false"]
FINDING = (
    "server.py:20:1: SFX111 `search_notes` has readOnlyHint=True but mutates local state: "
    "search -> _drop_empty -> pathlib.Path.unlink (notes.py:34), which deletes file ~/notes/{}\n"
)
ISOLATED = {"PYTHONPATH": ""}


def succeed(words, cwd):
    done = run(words, cwd, env=ISOLATED)
    assert done.status == 0, done.out + done.err
    return done.out


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The files of the checkout that make the distribution, as they are now."""
    root = tmp_path_factory.mktemp("source")
    left_out = shutil.ignore_patterns("__pycache__", "node_modules")
    shutil.copytree(REPOSITORY / "src", root / "src", ignore=left_out)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(REPOSITORY / name, root)
    return root


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    """Built by way of the source distribution, so that a file missing from either shows."""
    folder = tmp_path_factory.mktemp("dist")
    succeed([sys.executable, "-m", "build", "--outdir", folder, source], folder)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def git_url(source):
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        succeed([*GIT, *words], source)
    return f"git+{source.as_uri()}"


def test_the_wheel_holds_every_file(source, wheel):
    files = (path for path in (source / "src" / "flake8_effects").rglob("*") if path.is_file())
    wanted = {path.relative_to(source / "src").as_posix() for path in files}
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert shipped == wanted
    assert {"flake8_effects/py.typed", "flake8_effects/catalog/data/sql.toml"} <= shipped


def test_the_source_distribution_leaves_the_extension_out(source, wheel):
    with tarfile.open(next(wheel.parent.glob("*.tar.gz"))) as archive:
        folders = {name.split("/")[2] for name in archive.getnames() if "/src/" in name}
    assert folders == {"flake8_effects"}
    assert (source / "src" / "vscode-extension" / "package.json").exists()


@pytest.mark.parametrize("origin", ["wheel", "git_url"])
def test_it_checks_the_demo(origin, request, tmp_path):
    succeed([sys.executable, "-m", "venv", "venv"], tmp_path)
    scripts = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    succeed([scripts / "pip", "install", "--no-compile", request.getfixturevalue(origin)], tmp_path)
    demo = shutil.copytree(REPOSITORY / "fixtures" / "demo", tmp_path / "demo")
    env = {**ISOLATED, "FLAKE8_EFFECTS_CACHE_DIR": str(tmp_path / "cache")}

    done = run([scripts / "flake8-effects", "check", "--format=json"], demo, env=env)
    assert done.status == 1
    assert {each["tool"]: each["claims"] for each in done.json()["declarations"]} == {
        "list_notes": {"readOnlyHint": "verified"},
        "read_note": {"readOnlyHint": "verified"},
        "search_notes": {"readOnlyHint": "violated"},
        "add_note": {"destructiveHint": "verified"},
    }
    assert run([scripts / "flake8", "--select=SFX", "server.py"], demo, env=env) == (1, FINDING, "")
    page = run([scripts / "flake8-effects", "report", "--format=html"], demo, env=env)
    assert page.status == 1 and ">search_notes</button>" in page.out
    assert "SFX111" in succeed([scripts / "flake8-effects", "explain", "SFX111"], demo)
