import json
import sys

import pytest
from lsprotocol import types
from support import command, run, write

WIPING = "import shutil\n\n\ndef tidy(path):\n    shutil.rmtree(path)\n"
READING = "import os\n\n\ndef tidy(path):\n    return os.listdir(path)\n"
WRONG = "import os\ndef wipe(path):  # effects: read\n    os.remove(path)\n"


def span(place):
    return place.start.line, place.start.character, place.end.line, place.end.character


async def test_diagnostics_are_those_of_check_with_a_link_for_each_step(start, project):
    write(project, {"helpers.py": WIPING})
    (expected,) = command(project, "check", "--format=json", "--no-cache").json()["diagnostics"]
    async with start() as editor:
        (found,) = await editor.open("tools.py")
    assert (found.code, found.message) == (expected["code"], expected["message"])
    assert (found.severity, span(found.range)) == (types.DiagnosticSeverity.Error, (3, 0, 3, 10))
    steps = [(s.message, s.location.uri, span(s.location.range)) for s in found.related_information]
    assert steps == [
        ("1. tidy", editor.uri("tools.py"), (4, 11, 4, 15)),
        ("2. shutil.rmtree", editor.uri("helpers.py"), (4, 11, 4, 17)),
    ]


async def test_an_unsaved_helper_updates_the_tool_until_it_is_closed(start):
    async with start() as editor:
        assert await editor.open("tools.py") == []
        await editor.open("helpers.py")
        refreshes = len(editor.hint_refreshes)
        await editor.edit("helpers.py", WIPING)
        assert editor.codes("tools.py") == ["SFX101"]
        await editor.until(lambda: len(editor.hint_refreshes) > refreshes)
        editor.close("helpers.py")
        await editor.until(lambda: editor.codes("tools.py") == [])


async def test_closing_a_file_clears_it(start):
    async with start() as editor:
        assert await editor.open("new.py", WRONG)
        editor.close("new.py")
        await editor.until(lambda: editor.codes("new.py") == [])


async def test_a_file_that_is_opened_again_at_once_gets_its_findings_back(start):
    async with start() as editor:
        await editor.open("new.py", WRONG)
        editor.close("new.py")
        editor.versions.clear()
        editor.send_open("new.py", WRONG)
        await editor.until(lambda: len(editor.published("new.py")) == 3)
        assert editor.codes("new.py") == ["SFX101"]


@pytest.mark.parametrize(
    ("encoding", "column", "line_end"),
    [("utf-8", 24, "\n"), ("utf-16", 19, "\r\n"), ("utf-32", 18, "\r")],
)
async def test_positions(start, encoding, column, line_end):
    lines = ["import os", "\f", "# \u2028 \x85", "def é(p):  # effects: read"]
    text = line_end.join([*lines, '    x = "é😀€"; os.remove(p)', ""])
    async with start(encoding) as editor:
        editor.send_open("odd.py", text)
        (found,) = await editor.answer("odd.py")
        assert "os.remove" in await editor.hover("odd.py", 4, column)
        assert await editor.hover("odd.py", 4, column - 1) is None
    assert span(found.range) == (3, 0, 3, 6 if encoding == "utf-8" else 5)
    assert span(found.related_information[0].location.range) == (4, column, 4, column + 6)


async def test_half_typed_code_leaves_other_files_alone(start, project):
    write(project, {"helpers.py": WIPING})
    async with start() as editor:
        await editor.open("tools.py")
        await editor.open("helpers.py")
        addition = "\ndef more(a, b='x'):\n    return [a, b]\n"
        for length in range(len(addition) + 1):
            await editor.edit("helpers.py", WIPING + addition[:length])
        assert len(editor.published("tools.py")) == 1
        assert editor.codes("tools.py") == ["SFX101"]
        seen = {tuple(each.code for each in found) for found in editor.published("helpers.py")}
        assert seen == {(), ("SFX001",)}


async def test_a_broken_file_keeps_its_findings_on_their_lines(start):
    async with start() as editor:
        await editor.open("new.py", WRONG)
        finding, error = await editor.edit("new.py", "\n\nx = = 1\n" + WRONG)
        assert (finding.code, span(finding.range)) == ("SFX101", (4, 0, 4, 8))
        assert finding.related_information[0].location.range.start.line == 5
        assert (error.code, error.range.start.line) == ("SFX001", 2)
        assert "DESTRUCTIVE" in await editor.hover("new.py", 4, 5)
        assert [row for row, _, _ in await editor.hints("new.py")] == [4]
        assert await editor.actions("new.py", 4) == []


async def test_a_buffer_that_never_parsed_is_read_from_disk(start, project):
    write(project, {"helpers.py": WIPING})
    async with start() as editor:
        await editor.open("helpers.py", WIPING + "def (")
        await editor.open("tools.py")
        assert (editor.codes("helpers.py"), editor.codes("tools.py")) == (["SFX001"], ["SFX101"])


async def test_a_file_broken_on_disk_too_is_reported_as_in_ci(start, project):
    write(project, {"helpers.py": "def tidy(:\n"})
    async with start() as editor:
        await editor.open("helpers.py")
        await editor.open("tools.py")
        assert (editor.codes("helpers.py"), editor.codes("tools.py")) == (["SFX001"], ["SFX001"])
        assert await editor.hints("helpers.py") == []


async def test_a_burst_of_edits_is_checked_together(start):
    async with start() as editor:
        await editor.open("new.py", WRONG)
        for count in range(1, 201):
            editor.send_edit("new.py", "\n" * count + WRONG)
        (found,) = await editor.answer("new.py")
        assert found.range.start.line == 201
        assert len(editor.published("new.py")) < 200


async def test_an_editor_that_can_watch_files_is_asked_to(start, project):
    async with start() as editor:
        await editor.open("tools.py")
        await editor.until(lambda: editor.registrations)
        assert editor.registrations[0].method == types.WORKSPACE_DID_CHANGE_WATCHED_FILES
        write(project, {"helpers.py": WIPING})
        event = types.FileEvent(editor.uri("helpers.py"), types.FileChangeType.Changed)
        editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
        await editor.edit("tools.py", (project / "tools.py").read_text())
        assert editor.codes("tools.py") == ["SFX101"]


async def test_a_package_that_is_installed_or_upgraded_is_noticed(start, project):
    site = ".venv/lib/python3.12/site-packages"
    write(project, {f"{site}/other.py": ""})
    (project / "helpers.py").unlink()
    async with start(plain=True) as editor:
        await editor.open("tools.py")
        for text, codes in [(WIPING, ["SFX101"]), (READING, [])]:
            write(project, {f"{site}/helpers.py": text})
            await editor.until(lambda codes=codes: editor.codes("tools.py") == codes)


async def test_disk_and_settings_are_noticed_without_a_word_from_the_editor(start, project):
    write(project, {".gitignore": "helpers.py\n"})
    async with start(plain=True) as editor:
        await editor.open("tools.py")
        for files, codes in [
            ({"helpers.py": WIPING}, ["SFX101"]),
            ({"helpers.py": READING}, []),
            ({"helpers/__init__.py": WIPING}, ["SFX101"]),
            ({"pyproject.toml": "[tool.flake8-effects]\nignroe = []\n"}, ["SFX002"]),
            ({"pyproject.toml": "[tool.flake8-effects]\nignore = ['SFX101']\n"}, []),
        ]:
            write(project, files)
            await editor.until(lambda codes=codes: editor.codes("tools.py") == codes)
        assert editor.registrations == editor.hint_refreshes == []


async def test_wrong_settings_stand_on_line_one(start, project):
    write(project, {"pyproject.toml": "[tool.flake8-effects]\nignroe = []\n"})
    async with start() as editor:
        (found,) = await editor.open("tools.py")
        assert (found.code, found.range.start.line) == ("SFX002", 0)
        assert "ignroe" in found.message
        assert await editor.hover("tools.py", 3, 5) is None
        assert editor.client.messages == []


async def test_an_unsaved_noqa_is_honoured(start):
    async with start() as editor:
        assert await editor.open("new.py", WRONG)
        assert await editor.edit("new.py", WRONG.replace("read", "read  # noqa: SFX101")) == []


async def test_a_new_baseline_is_honoured_but_hides_no_new_effect(start, project):
    write(project, {"helpers.py": WIPING})
    async with start(plain=True) as editor:
        assert await editor.open("tools.py")
        command(project, "check", "--write-baseline")
        await editor.until(lambda: editor.codes("tools.py") == [])
        await editor.open("helpers.py", WIPING + "    open(path, 'w')\n")
        assert editor.codes("tools.py") == ["SFX101"]


async def test_files_that_are_not_on_disk(start):
    tool = "from fresh import tidy\ndef f(p):  # effects: read\n    tidy(p)\n"
    async with start() as editor:
        await editor.open("fresh.py", WIPING)
        (found,) = await editor.open("untitled:Untitled-1", tool)
    assert [each.location.uri for each in found.related_information] == [
        "untitled:Untitled-1",
        editor.uri("fresh.py"),
    ]


async def test_what_is_not_the_projects_own_code_is_left_alone(start, project):
    write(project, {"pyproject.toml": "[tool.flake8-effects]\nexclude = ['old']\n"})
    foreign = ["git:/tools.py?ref=HEAD", ".venv/lib/site-packages/x.py", "stub.pyi"]
    async with start() as editor:
        for name in foreign:
            editor.send_open(name, WRONG)
            editor.send_edit(name, WRONG)
            assert await editor.hover(name, 1, 5) is None
        editor.send_open("notes.md", WRONG, "markdown")
        assert await editor.open("old/x.py", WRONG) == []
        assert {each.uri for each in editor.history} == {editor.uri("old/x.py")}
        assert editor.client.messages == []


async def test_each_project_has_its_own_settings(start, project):
    write(project, {"inner/pyproject.toml": "[tool.flake8-effects]\nmodels = 1\n"})
    async with start() as editor:
        await editor.open("inner/a.py", WRONG)
        await editor.open("b.py", WRONG)
        assert (editor.codes("inner/a.py"), editor.codes("b.py")) == (["SFX002"], ["SFX101"])


@pytest.mark.parametrize("text", ["", "\0", "x = '\ud800'\n", "\ufeffx = 1\n", "(" * 5000])
async def test_odd_text_is_no_internal_error(start, text):
    async with start("utf-8") as editor:
        editor.send_open("odd.py", text)
        await editor.answer("odd.py")
        assert await editor.hover("odd.py", 99, 99) is None
        assert await editor.hints("odd.py") == await editor.actions("odd.py", 99) == []
        assert editor.client.messages == []


FAULTY = """
from flake8_effects.engine.project import Project
from flake8_effects.frontends.cli import main

def result(self, path, thorough, real=Project.stored_result):
    if "explode" in self.tree.source(path).text:
        raise KeyError("planted")
    return real(self, path, thorough)

Project.stored_result = result
main()
"""


async def test_an_internal_error_is_shown_once_and_never_looks_clean(start):
    async with start(command=[sys.executable, "-c", FAULTY]) as editor:
        (found,) = await editor.open("new.py", "explode = 1\n")
        assert found.code == "SFX001" and "planted" in found.message
        assert await editor.edit("new.py", "explode = 2\n") == [found]
        (shown,) = editor.client.messages
        assert shown.type == types.MessageType.Error and "planted" in shown.message
        await editor.edit("new.py", WRONG)
        assert editor.codes("new.py") == ["SFX101"]


def test_without_pygls_the_command_says_what_to_install(tmp_path):
    script = "import sys; sys.modules['pygls'] = None\n"
    script += "from flake8_effects.frontends.cli import main; main()"
    done = run([sys.executable, "-c", script, "server"], tmp_path)
    assert (done.status, done.out) == (2, "")
    assert "flake8-effects[lsp]" in done.err


def test_the_server_ends_when_the_editor_goes_away(tmp_path):
    params = {"processId": None, "capabilities": {}}
    message = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params})
    done = command(tmp_path, "server", stdin=f"Content-Length: {len(message)}\r\n\r\n{message}")
    assert (done.status, done.err) == (1, "")


def test_with_no_input_the_server_only_shows_that_it_starts(tmp_path):
    assert command(tmp_path, "server", "--stdio") == (0, "", "")
