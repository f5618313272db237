import os
import sys

import pytest
from support import write

from flake8_effects.project.environments import find_environment
from flake8_effects.project.questions import PackageFilesMentioning, TopLevelModule
from flake8_effects.project.settings import Settings
from flake8_effects.project.store import Store
from flake8_effects.project.tree import Tree

SITE = "lib/python3.12/site-packages"


def environment(folder, files=None, config="version = 3.12.1\n"):
    write(folder, {"pyvenv.cfg": config, "bin/python": "never run"})
    (folder / SITE).mkdir(parents=True)
    return write(folder / SITE, files or {})


def tree_of(root, files, **settings):
    site = environment(root / ".venv", files)
    write(root, {"app.py": ""})
    return Tree(Settings(str(root), **settings), Store(None), "", {}), site


def leads_to(tree, name, importer="app.py"):
    return tree.ask(TopLevelModule(os.path.join(tree.settings.root, importer), name, False))


def test_the_order_of_environments(tmp_path, monkeypatch):
    root = tmp_path / "project"
    monkeypatch.delenv("VIRTUAL_ENV")
    assert find_environment(Settings(str(root)))[:2] == (sys.prefix, "own")
    active = environment(tmp_path / "active")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    assert find_environment(Settings(str(root))).sites == (str(active),)
    own = environment(root / ".venv")
    assert find_environment(Settings(str(root))).sites == (str(own),)
    named = environment(tmp_path / "named")
    for python in (tmp_path / "named", tmp_path / "named/bin/python", named):
        assert find_environment(Settings(str(root), python=str(python))).sites == (str(named),)
    assert find_environment(Settings(str(root), python=False)).sites == ()


def test_an_untrusted_projects_environment_is_not_read_even_if_active(tmp_path, monkeypatch):
    site = environment(tmp_path / ".venv")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / ".venv"))
    assert str(site) not in find_environment(Settings(str(tmp_path), untrusted=True)).sites


def test_a_member_takes_the_environment_of_its_workspace(tmp_path):
    site = environment(tmp_path / ".venv")
    member = str(tmp_path / "member")
    settings = Settings(member, workspace=(str(tmp_path), member))
    assert find_environment(settings).sites == (str(site),)


def test_the_systems_packages_come_second_where_they_are_included(tmp_path):
    system = environment(tmp_path / "usr")
    config = f"home = {tmp_path}/usr/bin\ninclude-system-site-packages = true\n"
    own = environment(tmp_path / ".venv", config=config)
    assert find_environment(Settings(str(tmp_path))).sites == (str(own), str(system))


@pytest.mark.parametrize("site", ["Lib/site-packages", "lib/python3.14t/site-packages"])
def test_other_layouts(tmp_path, site):
    write(tmp_path, {f".venv/{site}/shelf.py": "", ".venv/pyvenv.cfg": b"\xff\x00"})
    assert find_environment(Settings(str(tmp_path))).sites == (str(tmp_path / ".venv" / site),)


def test_a_path_file_is_read_and_its_code_is_not_run(tmp_path):
    write(tmp_path, {"elsewhere/shelf/__init__.py": "", "project/src/own/__init__.py": ""})
    lines = (
        f"# a\nimport os; os.abort()\n{tmp_path}/elsewhere\r\n{tmp_path}/project/src\n/missing\n"
    )
    files = {"shelf.pth": lines, "shelf_sdk-2.1.dist-info/RECORD": "shelf.pth,,\n"}
    tree, _ = tree_of(tmp_path / "project", files)
    (path,) = leads_to(tree, "shelf")
    assert tree.installed.distribution(tree.package_of(path)) == ("shelf-sdk", "2.1")
    assert not tree.package_of(*leads_to(tree, "own"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("__editable___shelf_1_finder.py", "MAPPING: dict[str, str] = {{'shelf': '{}/shelf'}}"),
        ("_editable_impl_shelf.py", "F.map_module('shelf', '{}/shelf/__init__.py')"),
    ],
)
def test_an_editable_installs_hook(tmp_path, name, text):
    write(tmp_path, {"checkout/shelf/__init__.py": "", "checkout/noxfile.py": ""})
    tree, _ = tree_of(tmp_path / "project", {name: text.format(tmp_path / "checkout")})
    assert leads_to(tree, "shelf") == [str(tmp_path / "checkout/shelf/__init__.py")]
    assert leads_to(tree, "noxfile") == []


def test_each_package_of_a_namespace_stands_alone(tmp_path):
    files = {"acme/shelf/__init__.py": "", "acme/shelf/api/books.py": "", "acme/till.py": ""}
    tree, site = tree_of(tmp_path, files)
    books = str(site / "acme/shelf/api/books.py")
    assert leads_to(tree, "acme") == [str(site / "acme")]
    assert tree.package_of(books) == str(site / "acme/shelf")
    assert tree.module_name(books) == "acme.shelf.api.books"
    assert tree.installed.package_towards("acme.shelf.api")[0] == "acme.shelf"


@pytest.mark.parametrize(
    ("file", "why"),
    [
        ("shelf.cpython-312-x86_64-linux-gnu.so", "compiled"),
        ("shelf/__init__.abi3.so", "compiled"),
        ("shelf-stubs/__init__.pyi", "only its stubs are installed"),
        ("shelf/__init__.pyi", "only its stubs are installed"),
        ("other.py", "not installed"),
    ],
)
def test_a_package_with_no_source(tmp_path, file, why):
    tree, _ = tree_of(tmp_path, {file: ""})
    assert (leads_to(tree, "shelf"), tree.installed.lack_of_source("shelf")) == ([], why)


def test_the_project_wins_over_its_installed_copy_but_an_inner_module_does_not(tmp_path):
    write(tmp_path, {"lib/shop/__init__.py": "", "lib/shop/jira.py": "", "docker/Dockerfile": ""})
    names = ("shop", "jira", "docker")
    tree, site = tree_of(tmp_path, {f"{name}/__init__.py": "" for name in names})
    assert leads_to(tree, "shop") == [str(tmp_path / "lib/shop/__init__.py")]
    assert leads_to(tree, "jira", "lib/shop/api.py") == [str(site / "jira/__init__.py")]
    assert leads_to(tree, "docker") == [str(site / "docker/__init__.py")]


def test_a_package_is_searched_alone_and_without_its_tests(tmp_path):
    text = "class Special(Shelf): ..."
    names = ("shelf/__init__.py", "shelf/tests/fake.py", "other/__init__.py")
    tree, site = tree_of(tmp_path, dict.fromkeys(names, text))
    question = PackageFilesMentioning(str(site / "shelf"), "extends", "Shelf")
    assert tree.ask(question) == [str(site / "shelf/__init__.py")]
