"""Each folder of fixtures/cases is a project whose `# expect:` comments say what flake8 reports.

A code wants exactly that code on the line, `report` any code that names an effect, `unverified`
those or SFX202 or SFX901, and `clean` none. A code on a line with no comment is a failure too.
"""

import configparser
import re
import shutil

import pytest
from support import REPOSITORY, command, flake8

CASES = sorted(path for path in (REPOSITORY / "fixtures" / "cases").iterdir() if path.is_dir())


def expectations(root):
    return {
        (path.relative_to(root).as_posix(), number): comment[1]
        for path in root.rglob("*.py")
        for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1)
        if (comment := re.search(r"# expect: (\w+)", line))
    }


def is_met(expected, codes):
    if expected == "unverified":
        return any(re.match("SFX([12]|901)", code) for code in codes)
    if expected == "report":
        return any(re.match("SFX[12]", code) and code != "SFX202" for code in codes)
    return codes == ({expected} - {"clean"})


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, tmp_path):
    root = shutil.copytree(case, tmp_path / case.name)
    has_config = (root / ".flake8").exists()
    done = flake8(root, *([] if has_config else ["--isolated"]), "-j1")
    lines = [line.removeprefix("./") for line in done.out.splitlines()]
    assert (done.status, done.err) == (int(bool(lines)), "")

    wanted, got = expectations(root), {}
    assert wanted
    for line in lines:
        path, number, code = re.match(r"(.+?):(\d+):\d+: (SFX\d+) ", line).groups()
        got.setdefault((path, int(number)), set()).add(code)
    unmet = {
        place: (wanted.get(place, "clean"), got.get(place, set()))
        for place in wanted.keys() | got.keys()
        if not is_met(wanted.get(place, "clean"), got.get(place, set()))
    }
    assert not unmet

    # `check` alone also reports the files that cannot be parsed.
    config = configparser.ConfigParser()
    config.read(root / ".flake8")
    selected = config.get("flake8", "extend-select", fallback="")
    words = ["--format=concise", "--no-cache", f"--extend-select={selected}"]
    done = command(root, "check", *words)
    assert done.status in (0, 1), done.err
    checked = done.out.splitlines()
    same = [line for line in checked if line in lines or " cannot be checked: " not in line]
    assert sorted(same) == sorted(lines)
