import re
import sys
from pathlib import Path

import pytest
from support import REPOSITORY, command, flake8, run, write

from flake8_effects.catalog import builtin, framework_index
from flake8_effects.catalog.frameworks import read_framework

DOC = (REPOSITORY / "docs" / "frameworks.md").read_text(encoding="utf-8")
FRAMEWORKS = {path: read_framework(builtin.load(path)) for path in framework_index.paths()}
WITH_KIT = '[tool.flake8-effects]\nmodels = ["kit.toml"]\n'
UNASKED = """
    import shutil
    from agents import function_tool

    @function_tool
    def wipe(folder: str):
        shutil.rmtree(folder)
"""
ROUTE = """
    import os
    from flask import Flask

    app = Flask(__name__)

    @app.get("/<name>")
    def drop(name):
        os.remove(name)
"""


def reported(root, *words):
    found = command(root, "check", "--format=json", *words).json()["diagnostics"]
    return [(each["code"], each["function"] and each["function"]["name"]) for each in found]


def claims(root, *words):
    found = command(root, "check", "--format=json", *words).json()["declarations"]
    return {each["tool"] or each["name"]: each["claims"] for each in found}


def test_the_table_has_each_framework_with_its_release():
    table = DOC.split("## What is read")[1].split("\n\n")[1]
    rows = {tuple(row.split(" | ")[:2]) for row in re.findall(r"^\| (.*)", table, re.MULTILINE)[1:]}
    assert rows == {(each.name, each.release) for each in FRAMEWORKS.values() if each.release}


@pytest.mark.parametrize("listing", framework_index.listings(True), ids=lambda e: Path(e.path).stem)
def test_the_quick_scan_agrees_with_the_model(listing):
    framework = FRAMEWORKS[listing.path]
    assert (listing.imports, listing.has_tools) == (framework.imports, framework.has_tools)


def test_the_documented_model_works_as_it_is(tmp_path):
    source = """
        import os
        import kit

        def forget():
            os.remove("notes.txt")

        @kit.action(memoise=True)
        def cached(path):
            os.remove(path)

        @kit.action(memoise=True, confirm=True, before=forget)
        def hooked(path):
            return path

        @kit.action(confirm=True)
        def asked(path):
            os.remove(path)

        class Drop(kit.Action):
            title = "drop"

            def perform(self, path):
                os.remove(path)
    """
    model = re.search(r"```toml\n(.*?)```", DOC, re.DOTALL)[1]
    write(tmp_path, {"pyproject.toml": WITH_KIT, "kit.toml": model, "actions.py": source})
    assert list(claims(tmp_path)) == ["cached", "hooked", "asked", "drop"]
    assert reported(tmp_path, "--extend-select=SFX905") == [
        ("SFX103", "cached"),
        ("SFX905", "cached"),
        ("SFX103", "hooked"),
        ("SFX905", "Drop.perform"),
    ]


CALL = '[[calls]]\non = "kit"\nnames = ["action"]\ndoes = "pure"\n'


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (CALL + 'hooks = ["before"]', "calls[1].hooks: needs an `intrinsic`"),
        (CALL + 'intrinsic = "tool"\nclaims = [{ says = "cache" }]', "the nearest is 'cached'"),
        (CALL + 'intrinsic = "tool"\nclaims = [{ when = [] }]', "says: is required"),
        ('[[classes]]\non = "kit.Action"', "classes[1].methods: is required"),
        ('[framework]\nimport = ["kit"]', "the nearest is 'imports'"),
        ('[framework]\nimports = ["a.b.c"]', "is too long"),
    ],
)
def test_a_faulty_model_names_its_key(model, cause, tmp_path):
    write(tmp_path, {"pyproject.toml": WITH_KIT, "kit.toml": f"version = 1\n{model}", "a.py": ""})
    done = command(tmp_path, "check")
    assert done.status == 2
    assert "kit.toml" in done.err
    assert cause in done.err


def modules_loaded(root, *words):
    done = run([sys.executable, "-X", "importtime", "-m", "flake8", "-j1", *words], root)
    return set(re.findall(r"\| +(\S+)$", done.err, re.MULTILINE))


def test_a_web_application_is_not_analysed_while_its_code_is_off(tmp_path):
    write(tmp_path, {"app.py": ROUTE + "    from google.cloud import storage\n"})
    heavy = {"libcst", "flake8_effects.inference", "flake8_effects.catalog.library"}
    assert not heavy & modules_loaded(tmp_path, "--select=SFX")
    assert heavy <= modules_loaded(tmp_path, "--select=SFX906")


def test_the_cache_keeps_runs_with_and_without_handlers_apart(tmp_path):
    write(tmp_path, {"app.py": ROUTE})
    for _ in range(2):
        assert claims(tmp_path) == {}
        assert claims(tmp_path, "--extend-select=SFX906") == {"drop": {"safe": "violated"}}


def test_tools_that_run_unasked_are_counted_while_their_code_is_off(tmp_path):
    write(tmp_path, {"tools.py": UNASKED})
    assert flake8(tmp_path)[:2] == (0, "")
    done = command(tmp_path, "check")
    assert done.status == 0
    assert "1 tool needs no approval" in done.out
    assert claims(tmp_path) == {"wipe": {}}


def test_a_baseline_accepts_a_tool_that_runs_unasked_and_no_more(tmp_path):
    write(tmp_path, {"tools.py": UNASKED})
    assert command(tmp_path, "check", "--extend-select=SFX905", "--write-baseline").status == 0
    assert reported(tmp_path, "--extend-select=SFX905") == []
    write(tmp_path, {"tools.py": UNASKED + "        eval(folder)\n"})
    assert reported(tmp_path, "--extend-select=SFX905") == [("SFX905", "wipe")]


def test_sfx907_is_for_claims_of_no_mutation_and_yields_to_sfx901(tmp_path):
    source = """
        import tracker
        from fastmcp import FastMCP

        mcp = FastMCP("demo")

        @mcp.tool(annotations={"readOnlyHint": True})
        def reads():
            return tracker.issues()

        @mcp.tool(annotations={"idempotentHint": True})
        def repeats():
            return tracker.issues()
    """
    write(tmp_path, {"server.py": source})
    assert reported(tmp_path, "--extend-select=SFX907") == [("SFX907", "reads")]
    assert reported(tmp_path, "--extend-select=SFX9") == [
        ("SFX901", "reads"),
        ("SFX901", "repeats"),
    ]


def test_a_tool_class_of_the_projects_own_can_be_verified(tmp_path):
    source = """
        import os
        from mcp.server.fastmcp import FastMCP

        mcp = FastMCP("demo")

        class Tool:
            def get_name(self):
                return type(self).__name__

            def describe(self):
                return ""

            def serve(self, path):
                return getattr(self, "perform")(path)

        class Size(Tool):
            def describe(self):
                return "a size"

            def perform(self, path):
                return os.path.getsize(path)

        class Drop(Tool):
            def describe(self):
                return "drops"

            def perform(self, path):
                os.remove(path)

        def register(tool: Tool):
            def handle(path):
                {before}
                return tool.serve(path)

            mcp.add_tool(handle, name=tool.get_name(), annotations={{"readOnlyHint": True}})
    """
    write(tmp_path, {"server.py": source.format(before="pass")})
    assert reported(tmp_path) == [("SFX111", "Drop.perform")]
    assert claims(tmp_path)["Size"] == {"readOnlyHint": "verified"}
    write(tmp_path, {"server.py": source.format(before="os.remove(path)")})
    assert reported(tmp_path) == [("SFX111", "Size.perform"), ("SFX111", "Drop.perform")]
