"""Calls into installed packages, through the command and through flake8."""

import os
import shutil
from textwrap import dedent, indent

import pytest
from support import command, flake8, write

from flake8_effects.engine.workspace import Workspace

SITE = ".venv/lib/python3.12/site-packages"
SDK = """
import os
import requests

URL = "https://shelf.invalid"

class Shelf:
    def __init__(self):
        self.last, self.calls = None, 0

    def {name}(self, key):
{body}
"""
TOOL = """
from fastmcp import FastMCP
from shelf import Shelf

mcp = FastMCP("demo")
shelf = Shelf()
BASKET = []

@mcp.tool(annotations={{"readOnlyHint": True}})
def look(key: str):{comment}
    return shelf.{name}({argument})
"""
GET = "self.last = requests.get(f'{URL}/books/{key}')"
DELETE = "requests.delete(f'{URL}/books/{key}')"


def install(root, body, name="book", argument="key", comment="", site=SITE, version="1.0"):
    sdk = SDK.format(name=name, body=indent(dedent(body).strip(), " " * 8))
    files = {
        f"{site}/shelf/__init__.py": sdk,
        f"{site}/shelf_sdk-{version}.dist-info/RECORD": "shelf/__init__.py,,\n",
        "tools.py": TOOL.format(name=name, argument=argument, comment=comment),
    }
    return write(root, files)


def outcome(root, *words, **options):
    """The one code that is reported, or else the verdict."""
    document = command(root, "check", "--format=json", *words, **options).json()
    codes = [each["code"] for each in document["diagnostics"]]
    return " ".join(codes) or document["declarations"][0]["claims"]["readOnlyHint"]


@pytest.mark.parametrize(
    ("body", "name", "argument", "expected"),
    [
        (GET, "create_link", "key", "verified"),
        (f"{GET}; self.calls += 1; return self.calls", "book", "key", "verified"),
        (DELETE, "book", "key", "SFX111"),
        ("self.last = key; os.system('git push')", "book", "key", "SFX111"),
        ("open(key, 'w').close()", "book", "key", "SFX111"),
        ("key.append(1)", "book", "BASKET", "SFX111"),
        ("key()", "book", "lambda: BASKET.append(key)", "SFX111"),
        ("open(os.path.expanduser('~/.cache/shelf/index'), 'w')", "book", "key", "verified"),
        ("open(os.path.expanduser('~/books.csv'), 'w')", "book", "key", "SFX111"),
        ("import _shelf; _shelf.set_option(key)", "book", "key", "unproven"),
        ("import _shelf; _shelf.call(key)", "delete_book", "key", "SFX203"),
        ("from shelf import _native; _native.call(key)", "book", "key", "unproven"),
        ("eval(self.last)", "book", "key", "unproven"),
        ("os.system(key)", "book", "key", "SFX201"),
        ("def (:", "book", "key", "unproven"),
        ("def (:", "delete_book", "key", "SFX203"),
    ],
)
def test_what_leaves_a_dependency_matters(tmp_path, body, name, argument, expected):
    assert outcome(install(tmp_path, body, name, argument)) == expected


def test_a_finding_stands_on_the_projects_call_and_explain_goes_on(tmp_path):
    install(tmp_path, DELETE)
    done = command(tmp_path, "check", "--format=json")
    (diagnostic,), (declaration,) = done.json()["diagnostics"], done.json()["declarations"]
    assert diagnostic["chain"] == [{"path": "tools.py", "line": 10, "call": "shelf.Shelf.book"}]
    assert declaration["rests_on"] == [
        {"kind": "dependency", "name": "shelf-sdk", "version": "1.0"}
    ]
    assert "Dependencies are read from .venv." in done.err
    assert f"({SITE}/shelf/__init__.py:11)" in command(tmp_path, "explain", "look").out
    assert ".venv" not in flake8(tmp_path).out


def test_a_claim_in_a_dependency_is_neither_reported_nor_fixed(tmp_path):
    install(tmp_path, GET)
    broken = "import os\ndef wipe():  # effects: pure\n    os.remove('a')\n"
    write(tmp_path, {f"{SITE}/wiper.py": broken, "a.py": "from wiper import wipe\nwipe()\n"})
    assert flake8(tmp_path).status == command(tmp_path, "fix", "--add").status == 0
    assert (tmp_path / SITE / "wiper.py").read_text() == broken


def test_a_model_always_wins(tmp_path):
    model = 'version = 1\n[[calls]]\non = "shelf.Shelf"\nnames = ["book"]\ndoes = "send"\n'
    model += '[[calls]]\non = "shelf"\nnames = ["Shelf"]\ndoes = "pure"\nreturns = "shelf.Shelf"\n'
    settings = '[tool.flake8-effects]\nmodels = ["m.toml"]'
    write(install(tmp_path, GET), {"m.toml": model, "pyproject.toml": settings})
    assert outcome(tmp_path) == "SFX111"


def test_a_package_is_read_beside_a_modelled_one_in_its_namespace(tmp_path):
    sdk = "import os\ndef look():\n    os.remove('a')\n"
    code = "from google.{} import shelf\ndef look():  # effects: read_only\n    shelf.look()\n"
    write(tmp_path, {f"{SITE}/google/acme/shelf/__init__.py": sdk, "a.py": code.format("acme")})
    assert "SFX102" in flake8(tmp_path).out


def test_subclasses_and_assignments_inside_a_package_count(tmp_path):
    files = {
        f"{SITE}/shelf/__init__.py": "class Store:\n    def look(self): ...\n",
        f"{SITE}/shelf/disk.py": """
            import os
            from shelf import Store
            class Disk(Store):
                def look(self):
                    os.system("git push")
        """,
        f"{SITE}/till/__init__.py": """
            import os
            PUSH = False
            def look():
                if PUSH:
                    os.system("git push")
        """,
        f"{SITE}/till/setup.py": "import till\ndef start():\n    till.PUSH = True\n",
        "a.py": """
            import shelf, till
            def first(store: shelf.Store):  # effects: read_only
                store.look()
            def second():  # effects: read_only
                till.look()
        """,
    }
    assert flake8(write(tmp_path, files)).out.count("SFX102") == 2
    (tmp_path / SITE / "shelf/disk.py").unlink()
    assert flake8(tmp_path).out.count("SFX102") == 1


def test_which_environment_is_read(tmp_path):
    root = install(tmp_path / "project", GET, site="../other/lib/python3.12/site-packages")
    other = {"VIRTUAL_ENV": str(tmp_path / "other")}
    assert outcome(root) == "unproven"
    assert "shelf: not installed" in command(root, "check").out
    assert outcome(root, env=other) == outcome(root, "--python=../other") == "verified"
    assert outcome(root, "--python=false", env=other) == "unproven"
    assert command(root, "check", "--python=../gone").status == 2
    (root / ".venv").mkdir()
    assert ".venv has no site-packages folder" in command(root, "check", env=other).out
    write(root, {"pyproject.toml": '[tool.flake8-effects]\npython = "../other"'})
    assert outcome(root) == "verified"


def test_an_upgrade_is_noticed_by_the_cache_and_by_a_long_lived_process(tmp_path):
    workspace, files = Workspace(str(tmp_path)), [str(tmp_path / "tools.py")]

    def codes():
        workspace.refresh()
        found = [each.code for each in workspace.check(files).diagnostics]
        assert (outcome(tmp_path) == "SFX111") == bool(found)
        return found

    for body, expected in ((GET, []), (DELETE, ["SFX111"]), (GET, [])):
        install(tmp_path, body)
        os.utime(tmp_path / SITE / "shelf/__init__.py", (1e9, 1e9))
        assert codes() == expected


@pytest.mark.parametrize("comment", ["", "  # noqa: SFX203"])
def test_what_covered_a_call_by_its_name_covers_it_still(tmp_path, comment):
    install(tmp_path, f"{DELETE}; os.remove(key)", "delete_book", comment=comment)
    if not comment:
        command(tmp_path, "check", "--python=false", "--write-baseline")
    done = command(tmp_path, "check")
    assert (done.status, flake8(tmp_path).status, "Stale" in done.out) == (0, 0, False)
    install(tmp_path, DELETE, "get_book", comment=comment)
    assert outcome(tmp_path) == "SFX111"


@pytest.mark.parametrize(("name", "expected"), [("book", "unproven"), ("delete_book", "SFX203")])
def test_a_package_that_is_too_long_is_judged_as_with_no_source(tmp_path, name, expected):
    install(tmp_path, "import shelf.long; shelf.long.step_0(key)", name)
    body = "".join(f"    key = len(str(key)) + {number}\n" for number in range(100))
    steps = [f"def step_{n}(key):\n{body}    step_{n + 1}(key)\n" for n in range(100)]
    write(tmp_path, {f"{SITE}/shelf/long.py": "".join(steps) + "def step_100(key): ...\n"})
    assert outcome(tmp_path) == outcome(tmp_path) == expected
    shutil.rmtree(tmp_path / SITE / "shelf")
    assert outcome(tmp_path) == expected
