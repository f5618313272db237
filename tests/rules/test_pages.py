"""Run this file as a script to write docs/rules.md anew."""

import re
from pathlib import Path

import pytest

from flake8_effects.catalog.names import mutating_verbs
from flake8_effects.engine.workspace import ConfigurationError, Workspace
from flake8_effects.rules import pages
from flake8_effects.rules.codes import TITLES

DOC = Path(__file__).parents[2] / "docs" / "rules.md"
INTRODUCTION = """\
# Rules

<!-- Made from src/flake8_effects/rules/pages by `python tests/rules/test_pages.py`. -->

Each claim is `violated` (a 1xx code), `unproven` or `verified`, and only `verified` is a promise.
A broken claim gets one report, the most certain: 1xx, then SFX201, 204, 203, 202 and 105.
SFX9xx are off unless selected by `SFX9` or longer, so `--select=SFX` leaves them off.
`flake8-effects explain SFX111` prints one of these pages.

| code | reported where |
|---|---|
"""


def rules_doc():
    table = "".join(f"| [{code}](#{code.lower()}) | {title} |\n" for code, title in TITLES.items())
    sections = (
        f"\n## {code}\n\n" + pages.page(code).split("\n\n", 1)[1].replace("## ", "### ")
        for code in TITLES
    )
    return INTRODUCTION + table + "".join(sections)


def project_of(section, root):
    """A block whose first line is a comment with a file's name is that file."""
    root.mkdir()
    (root / "example.py").touch()
    for block in re.findall(r"```\w+\n(.*?)```", section, re.DOTALL):
        name = re.match(r"# (\w+\.\w+)\n", block)
        (root / (name[1] if name else "example.py")).write_text(block)
    return root


def reported(root, code):
    workspace = Workspace(str(root), use_cache=False)
    try:
        report = workspace.check(workspace.files([str(root)]), [code])
    except ConfigurationError:
        return {"SFX002"}
    return {each.code for each in report.diagnostics}


def test_the_doc_is_made_from_the_pages():
    assert DOC.read_text() == rules_doc()


def test_there_is_a_page_for_every_code_and_no_other():
    assert {path.stem for path in Path(pages.__file__).parent.glob("*.md")} == set(TITLES)


@pytest.mark.parametrize("code", TITLES)
def test_a_page_is_whole_and_its_examples_are_true(code, tmp_path):
    page = pages.page(code)
    headings = re.findall(r"^## (.*)", page, re.MULTILINE)
    assert headings == ["What it does", "Why is this bad?", "Example", "Use instead"]
    assert pages.summary(code).startswith("Reports ")
    example, instead = page.split("## Example")[1].split("## Use instead")
    assert reported(project_of(example, tmp_path / "example"), code) == {code}
    assert "```" in instead
    assert reported(project_of(instead, tmp_path / "instead"), code) == set()


def test_the_verbs_are_listed():
    assert ", ".join(mutating_verbs()) in " ".join(pages.page("SFX203").split())


if __name__ == "__main__":
    DOC.write_text(rules_doc())
