import re

import pytest
from samples import REPORT, server
from support import command, write

from flake8_effects.rules import pages

STORE = """
    import os


    class Store:
        @staticmethod
        def load(path):
            def inner():
                return '''
    def not_code(): ...
    '''
            return open(path).read()

        def search(self):
            os.remove("a")


    class Cache:
        def load(self):
            return 1
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    tools = server(("search", "work(text)"), imports="from work import work")
    tools += "server.add_tool(work, name='do-it')\n"
    work = """
        import os, tracker
        def work(text):
            os.getcwd()
            both(text)
        def both(text):
            tracker.find(text)
            os.remove(text)
    """
    files = {"pkg/__init__.py": "", "pkg/store.py": STORE, "srv.py": tools, "work.py": work}
    return write(tmp_path_factory.mktemp("explain"), {**REPORT, **files})


def test_the_tree_keeps_the_branches_that_matter(root):
    assert command(root, "explain", "search") == (
        0,
        "search (srv.py:6): effect DESTRUCTIVE, class INDETERMINATE\n"
        "`-- work (srv.py:7)\n"
        "    `-- both (work.py:4)\n"
        "        |-- ? tracker.find (work.py:6)  unresolved\n"
        "        `-- os.remove (work.py:7)  DESTRUCTIVE, MUTATES_LOCAL, "
        "the caller picks the target\n"
        "\nIt touches:\n  deletes file {}, picked by the caller\n"
        "\nIt has readOnlyHint=True: violated.\n",
        "",
    )


@pytest.mark.parametrize(
    ("target", "name"),
    [
        ("tools.py:4:1:", "report"),
        ("tools.py:5", "report"),
        ("pkg/store.py:5", "Store.load"),
        ("pkg/store.py:9", "Store.load.inner"),
        ("pkg/store.py:11", "Store.load"),
        ("pkg.store.Cache.load", "Cache.load"),
        ("pkg.store:Cache.load", "Cache.load"),
        ("Store.search", "Store.search"),
        ("inner", "Store.load.inner"),
        ("do-it", "do-it"),
        ("srv.py:8", "do-it"),
    ],
)
def test_targets(root, target, name):
    assert command(root, "explain", target).out.startswith(f"{name} (")


@pytest.mark.parametrize(
    ("target", "said"),
    [
        ("load", "pkg/store.py:6  Store.load\n  pkg/store.py:18  Cache.load"),
        ("reprot", "the nearest:\n  report"),
        ("Stor.search", "pkg/store.py:13  Store.search"),
        ("tools.py:1", "no function at tools.py:1; the nearest:\n  tools.py:4  report"),
        ("tools.py", "needs a line"),
        ("gone.py:1", "gone.py: No such file"),
        ("SFX115", "SFX114"),
        ("", "no function or tool"),
    ],
)
def test_bad_targets(root, target, said):
    done = command(root, "explain", target)
    assert (done.status, done.out) == (2, "")
    assert said in done.err


def test_a_code_needs_no_project(tmp_path):
    write(tmp_path, {"pyproject.toml": "["})
    assert command(tmp_path, "explain", "sfx111") == (0, pages.page("SFX111"), "")


def test_mermaid_holds_users_text_as_text(tmp_path):
    text = "import os\ndef __f__():\n    os.remove('x')\n"
    write(tmp_path, {'a"]<b>`#;.py': text})
    lines = command(tmp_path, "explain", "__f__", "--format=mermaid").out.splitlines()
    assert lines[0] == "flowchart LR"
    assert lines[1].startswith('    n0["#95;#95;f#95;#95;<br/>a#34;#93;#60;b#62;#96;#35;#59;.py:2<')
    assert re.fullmatch(r'    n0 --> n1\["os.remove<br/>[^"<]*<br/>DESTRUCTIVE[^"]*"\]', lines[2])


def test_a_very_deep_chain(tmp_path):
    text = "".join(f"def f{n}():\n    f{n + 1}()\n" for n in range(1200))
    text += "import os\ndef f1200():\n    os.remove('x')\ndef top():  # effects: read\n    f0()\n"
    write(tmp_path, {"deep.py": text})
    assert "os.remove" in command(tmp_path, "explain", "top").out.splitlines()[-6]
    assert len(command(tmp_path, "check").out.splitlines()) < 50
