"""The files that release 0.1.0 wrote and read still work.

That release made the baseline, the manifests and modelled.json in fixtures/formats/released.
Never write them again.
"""

import json
import shutil

import pytest
from support import REPOSITORY, command, flake8

MANIFESTS = ["manifests/effects.json", "manifests/spine-lite.json", "manifests/devboy.toml"]


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(REPOSITORY / "fixtures/formats/released", tmp_path / "released")


def replace(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def findings(project):
    diagnostics = command(project, "check", "--format", "json").json()["diagnostics"]
    return {(each["code"], each["function"]["name"]) for each in diagnostics}


def test_the_baseline_hides_what_it_did(project):
    done = command(project, "check")
    assert done.status == 0, done.out
    assert "stale" not in (done.out + done.err).lower()
    assert flake8(project) == (0, "", "")


def test_each_entry_of_the_baseline_is_needed(project):
    entries = json.loads((project / "effects/baseline.json").read_text())["entries"]
    replace(project / "pyproject.toml", 'baseline = "effects/baseline.json"', "")
    assert sorted(code for code, _ in findings(project)) == sorted(
        code for code, _ in {(entry["code"], entry["name"]) for entry in entries}
    )


@pytest.mark.parametrize(
    ("setting", "finding"),
    [
        ('exclude = ["generated"]', ("SFX101", "excluded")),
        ('ignore = ["SFX104"]', ("SFX104", "now")),
    ],
)
def test_settings_hide_what_they_did(project, setting, finding):
    replace(project / "pyproject.toml", setting, "")
    assert findings(project) == {finding}


@pytest.mark.parametrize("manifest", MANIFESTS)
def test_a_manifest_passes_until_a_tool_does_more(project, manifest):
    done = command(project, "manifest", "--check", manifest)
    assert done.status == 0, done.out + done.err
    replace(project / "server.py", "return file.read()", 'storage.wipe("prices")')
    done = command(project, "manifest", "--check", manifest)
    assert done.status == 1
    assert "`prices`" in done.out


def test_the_models_apply(project):
    functions = command(project, "infer", "--format", "json", "modelled.py").json()["functions"]
    inferred = {each["name"]: f"{each['effect']} {each['side_effect_class']}" for each in functions}
    assert inferred == json.loads((project / "modelled.json").read_text())
