"""`report --against`."""

import shutil

import pytest
from reviewed import BODIES, VERSIONS, server
from support import REPOSITORY, command, write

FORMATS = ["json", "spine-lite", "devboy"]


def words(done):
    return " ".join(done.out.split())


def compare(folder, old, new, *options):
    write(folder, {"old/s.py": old, "new/s.py": new})
    return command(folder, "report", "new", "--against", "old", *options)


@pytest.mark.parametrize("old", ["v1", "v1.json", "v1.zip", "v1.tar.gz"])
def test_each_kind_of_old_version_shows_the_three_changes(tmp_path, old):
    shutil.copytree(VERSIONS, tmp_path, dirs_exist_ok=True)
    write(tmp_path, {"v1.json": command(tmp_path, "manifest", "v1").out})
    for form in ("zip", "gztar"):
        shutil.make_archive(tmp_path / "v1", form, tmp_path, "v1")
    done = command(tmp_path, "report", "v2", "--against", old, "--untrusted")
    assert done.status == 1
    for gain in ("+ sends to collector.example", "+ runs ps", "+ deletes ~/forecasts/old"):
        assert gain in words(done)
    assert "shutil.rmtree (v2/server.py:" in done.out
    assert "api.weather.example" not in done.out and "WEATHER_TOKEN" not in done.out
    same = command(tmp_path, "report", "v1", "--against", old)
    assert (same.status, same.out.split("\n")[1:]) == (0, ["3 tools. No change was found.", ""])


def test_a_new_assume_is_a_change_even_when_it_is_trusted():
    done = command(VERSIONS, "report", "v2", "--against", "v1")
    assert "saved_forecasts (changed)" in done.out and "rests on assume at v2/" in words(done)


def test_doing_less_is_shown_and_passes(tmp_path):
    old = server({"a": BODIES["wipes"], "b": BODIES["posts"], "c": "pass"})
    done = compare(tmp_path, old, server({"a": "pass", "c": "pass"}))
    assert done.status == 0
    assert "0 new, 1 changed, 1 removed, 1 the same." in done.out
    assert "effects: DESTRUCTIVE -> none" in done.out and "- deletes some file" in words(done)
    assert "b (removed) NETWORK, MUTATES_EXTERNAL - sends to api.example.com" in words(done)


@pytest.mark.parametrize(
    ("before", "after", "shown"),
    [
        (BODIES["posts"], BODIES["posts"].replace("items", "users"), "POST /users"),
        (BODIES["asks"], "tracker.ask(word); tracker.upload(word)", "+ unknown tracker.upload"),
        (BODIES["lists"], BODIES["logs"], "+ housekeeping"),
    ],
)
def test_a_gain_within_the_same_classes_shows(tmp_path, before, after, shown):
    done = compare(tmp_path, server({"a": before}), server({"a": after}))
    assert done.status == 1 and shown in words(done)


def test_a_claim_that_changes_shows(tmp_path):
    bodies = {"a": BODIES["saves"]}
    done = compare(tmp_path, server(bodies), server(bodies, read_only=["a"]))
    assert done.status == 1 and "readOnlyHint=True: not claimed -> violated" in done.out


@pytest.mark.parametrize("marker", ["nothing", "pyproject.toml", ".git/HEAD"])
def test_neither_moved_code_nor_the_folders_name_is_a_change(tmp_path, marker):
    rest = "SEEN = []\ndef keep(x):  # effects: write\n    SEEN.append(x)\n"
    bodies = {**BODIES, "keeps": "keep(word)"}
    write(tmp_path, {marker: ""})
    done = compare(tmp_path, server(bodies) + rest, rest + server(dict(reversed(bodies.items()))))
    assert done.status == 0
    assert "9 tools, and 1 declared function. No change was found." in done.out


def test_the_old_version_may_lie_inside_the_new(tmp_path):
    write(tmp_path, {"s.py": server({"a": "pass"}), "old/s.py": server({"b": "pass"})})
    assert "1 new, 0 changed, 1 removed" in command(tmp_path, "report", "--against", "old").out


@pytest.mark.parametrize("form", FORMATS)
def test_a_manifest_is_compared_in_what_it_can_say(tmp_path, form):
    text = server(BODIES).replace("str):", "str):  # effects: destructive", 1)
    write(tmp_path, {"s.py": text + "def helper():  # effects: read\n    os.getcwd()\n"})
    write(tmp_path, {"saved": command(tmp_path, "manifest", "--format", form).out})
    same = command(tmp_path, "report", "--against", "saved")
    assert same.status == 0 and "No change was found." in same.out
    assert ("targets are not compared" in same.out) == (form != "json")
    write(tmp_path, {"s.py": text.replace(BODIES["adds"], BODIES["wipes"])})
    for output in ("text", "markdown", "html"):
        done = command(tmp_path, "report", "--against", "saved", "--format", output)
        assert done.status == 1 and "0 new, 1 changed, 1 removed, 7 the same." in done.out
    assert "Destroy more 1 adds" in words(command(tmp_path, "report", "--against", "saved"))


def test_an_old_version_that_is_not_there_is_an_error():
    done = command(REPOSITORY, "report", "fixtures/demo", "--against", "gone")
    assert (done.status, done.out) == (2, "") and "gone: No such file" in done.err


def test_an_approval_that_is_dropped_shows(tmp_path):
    text = "import os\nfrom agents import function_tool\n@function_tool(needs_approval={})\n"
    text += "def wipe(path: str):\n    os.remove(path)\n"
    done = compare(tmp_path, text.format(True), text.format(False))
    assert done.status == 1
    assert "Risky, and unasked 1 wipe" in words(done) and "unasked: no -> yes" in done.out
