"""The programs, files and hosts that commands are found to touch."""

import pytest
from command_lines import with_holes

from flake8_effects.catalog.commands import Programs

# `!` marks what the caller picks.
TOUCHED = {
    "git -C a push origin": "run git push",
    "/usr/bin/git log | head": "run git log, run head",
    "ps aux | tee ~/.demo/«<c>».txt": "run ps, run tee, write ~/.demo/{}.txt!",
    "make all": "run make",
    "./tools/build.sh": "run ./tools/build.sh",
    "«<c>» a": "run {}!",
    "git «<c>»": "run git {}!",
    "git «<>»": "run git {}",
    "ls <c>": "run ls, run sh!",
    "ls >>a.log 2>/dev/null": "run ls, run sh, write a.log",
    "rm -r -- a «<c>»": "delete a, delete {}!, run rm",
    "cp a b; cp c d": "run cp, write b, write d",
    "sort -o out a": "run sort, write out",
    "chmod 600 a": "run chmod, write a",
    "docker stop a; kill 1; git branch -D b": "run docker stop, run git branch, run kill",
    "date -s now": "run date",
    "curl -o a https://me@a.invalid:8/b": "read a.invalid, run curl, write a",
    "curl -X DELETE «https://<c>/b»": "delete {}!, run curl",
    "scp a me@b.invalid:c": "run scp, write b.invalid",
    "ssh a.invalid rm b": "read a.invalid, run rm, run ssh",
    "A=b sudo env C=d ls": "run env, run ls, run sudo",
}


@pytest.mark.parametrize(("text", "expected"), TOUCHED.items())
def test_targets(text, expected):
    targets = {target for each in Programs().shell(with_holes(text)) for target in each.targets}
    shown = sorted(f"{each.access} {each.name}{'!' * each.chosen}" for each in targets)
    assert ", ".join(shown) == expected


def test_a_named_file_does_not_stand_for_an_unnamed_one():
    found = Programs().shell("touch a; git add b")
    files = [[target.name for target in each.targets if target.kind == "file"] for each in found]
    assert files == [["a"], []]
