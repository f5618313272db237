"""The GitHub workflows in the docs."""

import re
import shlex
import shutil

import pytest
import yaml
from support import COMMAND, REPOSITORY, command, run, write

MANUAL = (REPOSITORY / "docs" / "ci.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"```yaml\n(.*?)```", MANUAL.partition("## GitHub Actions")[2], re.DOTALL)
WORKFLOWS = {job: text for text in BLOCKS for job in yaml.safe_load(text)["jobs"]}
DEMO = REPOSITORY / "fixtures" / "demo"


def run_steps(job, folder):
    """Each step that runs the product, in the shell that GitHub uses."""
    scripts = [step.get("run", "") for step in yaml.safe_load(WORKFLOWS[job])["jobs"][job]["steps"]]
    own = [each for each in scripts if each.startswith("flake8-effects ")]
    assert scripts[scripts.index(own[0]) - 1].startswith("pip install ")
    lines = (each.replace("flake8-effects", shlex.join(COMMAND), 1) for each in own)
    return [run(["bash", "-e", "-c", line], folder) for line in lines]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
@pytest.mark.parametrize("job", WORKFLOWS)
def test_it_passes_actionlint(tmp_path, job):
    assert run(["actionlint", "-"], tmp_path, stdin=WORKFLOWS[job]) == (0, "", "")


def test_annotations_fail_the_job(tmp_path):
    demo = shutil.copytree(DEMO, tmp_path / "demo")
    write(demo, {"effects.json": command(demo, "manifest").out})
    check, manifest = run_steps("check", demo)
    assert (check.status, manifest.status) == (1, 0)
    assert check.out.startswith("::error title=flake8-effects (SFX111),file=server.py,line=20")


def test_scanning_goes_on_after_findings_but_not_after_an_error(tmp_path):
    demo = shutil.copytree(DEMO, tmp_path / "demo")
    assert run_steps("scan", demo)[0].status == 0
    assert "primaryLocationLineHash" in (demo / "effects.sarif").read_text()
    write(demo, {"pyproject.toml": "["})
    assert run_steps("scan", demo)[0].status != 0


def test_the_review_shows_what_a_pull_request_adds(tmp_path):
    for version in ("old", "new"):
        shutil.copytree(DEMO, tmp_path / version)
    notes = tmp_path / "old" / "notes.py"
    notes.write_text(notes.read_text().replace("path.unlink()", "pass"))
    assert run_steps("review", tmp_path)[0].status == 0
    comment = (tmp_path / "changes.md").read_text(encoding="utf-8")
    assert "`search_notes`" in comment and "`list_notes`" not in comment
