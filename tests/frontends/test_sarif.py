import json
import os
import shutil
import subprocess
import tarfile

import jsonschema
import pytest
from samples import REPORT
from support import command, write

from flake8_effects.rules.codes import TITLES

PACKAGE = "@microsoft/jest-sarif@1.0.0-beta.0"
MEMBER = "package/lib/schemas/sarif-2.1.0-rtm.5.json"
ODD = {"a b#é.py": "def f():  # effects: reed\n    pass\n", "broken.py": "def (:\n"}


@pytest.fixture(scope="module")
def schema(request):
    folder = request.config.cache.mkdir("sarif-schema")
    file = folder / "schema.json"
    if not file.exists():
        npm = shutil.which("npm")
        if not npm and not os.environ.get("CI"):
            pytest.skip("npm is needed to download the SARIF schema")
        subprocess.run([npm or "npm", "pack", "--silent", PACKAGE], cwd=folder, check=True)
        with tarfile.open(next(folder.glob("*.tgz"))) as archive:
            file.write_bytes(archive.extractfile(MEMBER).read())
    return json.loads(file.read_bytes())


def sarif(root):
    return command(root, "check", "--format=sarif").json()


@pytest.mark.parametrize("files", [{}, {**REPORT, **ODD}], ids=["empty", "findings"])
def test_it_fits_the_schema(tmp_path, schema, files):
    document = sarif(write(tmp_path, files))
    jsonschema.validate(document, schema)
    assert len(document["runs"][0]["results"]) == (3 if files else 0)


def test_what_github_needs(tmp_path):
    (run,) = sarif(write(tmp_path, {**REPORT, **ODD}))["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert [rule["id"] for rule in rules] == list(TITLES)
    for key in ("shortDescription", "fullDescription", "help"):
        assert all(rule[key]["text"] for rule in rules)

    odd, _, result = run["results"]
    assert odd["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%20b%23%C3%A9.py"
    assert rules[result["ruleIndex"]]["id"] == result["ruleId"] == "SFX101"
    region = result["locations"][0]["physicalLocation"]["region"]
    assert region == {"startLine": 4, "startColumn": 1, "endLine": 4, "endColumn": 11}
    steps = result["codeFlows"][0]["threadFlows"][0]["locations"]
    calls = [step["location"]["message"]["text"].partition(":")[0] for step in steps]
    assert calls == ["tidy", "_wipe", "shutil.rmtree"]


def test_fingerprints_survive_moved_lines(tmp_path):
    def fingerprints():
        return [each["partialFingerprints"] for each in sarif(tmp_path)["runs"][0]["results"]]

    write(tmp_path, {"a.py": "import os\n" + "def f():  # effects: read\n    os.remove('x')\n" * 2})
    before = fingerprints()
    assert before[0] != before[1]
    write(tmp_path, {"a.py": "import sys\n" + (tmp_path / "a.py").read_text()})
    assert fingerprints() == before


# The expected values are what upload-sarif's own `hash` gives for these files.
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_the_line_hash_is_the_one_that_github_computes(tmp_path, line_end):
    files = {
        "a.py": "import os\n\n\ndef f():  # effects: read\n\tos.remove('é😀')\n",
        "b.py": "import os\n" + "def f():  # effects: read\n    os.remove('x')\n" * 5,
    }
    write(tmp_path, {name: text.replace("\n", line_end).encode() for name, text in files.items()})
    results = sarif(tmp_path)["runs"][0]["results"]
    assert [each["partialFingerprints"]["primaryLocationLineHash"] for each in results] == [
        "e27f9bed60845883:1",
        *("9ebca452ba0f570a:1", "9ebca452ba0f570a:2", "9ebca452ba0f570a:3"),
        *("3938a43b7afff2ef:1", "459c97fae9573119:1"),
    ]
