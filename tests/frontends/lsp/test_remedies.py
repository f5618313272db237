"""Quick fixes for claims that are unproven or excused."""

import tomllib

import pytest
from support import command, write

TOOL = """\
from fastmcp import FastMCP
from helpers import tidy

mcp = FastMCP("x")


@mcp.tool(annotations={"readOnlyHint": True, "openWorldHint": True})
def look(word: str):
    return tidy(word)
"""
DEF_ROW = 7
LOGS = "import logging\n\n\ndef tidy(word):\n    logging.info(word)\n"


def helper(body):
    return f"import os\nimport tracker\n\ndef tidy(word):\n    {body}\n"


def starting(word, actions):
    return [each for each in actions if each.title.startswith(word)]


def claims(project):
    return command(project, "check", "--format=json", "t.py").json()["declarations"][0]["claims"]


def save(project, action):
    """Applies an insertion to the helper on disk, as an editor would."""
    (change,) = action.edit.document_changes
    assert change.text_document.uri == (project / "helpers.py").as_uri()
    (edit,) = change.edits
    lines = (project / "helpers.py").read_text().split("\n")
    row, column = edit.range.start.line, edit.range.start.character
    lines[row] = lines[row][:column] + edit.new_text + lines[row][column:]
    write(project, {"helpers.py": "\n".join(lines)})


@pytest.mark.parametrize(
    "body",
    [
        "return tracker.delete_nothing(word)",
        "return tracker.ask(word)  # noqa: E501",
        "return tracker.ask(\n        word,  # why\n    )",
        'return tracker.ask("""\n    text\n    """)',
        "return 1 + \\\n        tracker.ask(word)",
        "if tracker.ask(word):\n        return 1",
    ],
)
async def test_vouching_for_a_call_in_another_file_verifies_the_claim(start, project, body):
    write(project, {"t.py": TOOL, "helpers.py": helper(body)})
    assert claims(project) == {"readOnlyHint": "unproven"}
    async with start() as editor:
        await editor.open("t.py")
        (action,) = starting("Vouch", await editor.actions("t.py", DEF_ROW))
    assert ("the block under it" in action.title) == body.startswith("if")
    save(project, action)
    assert claims(project) == {"readOnlyHint": "verified"}


async def test_one_comment_settles_every_claim_that_the_call_blocks(start, project):
    text = "from helpers import tidy\ndef f(word):  # effects: read, read_only\n    tidy(word)\n"
    write(project, {"t.py": text, "helpers.py": helper("tracker.ask(word)")})
    async with start() as editor:
        await editor.open("t.py")
        (action,) = starting("Vouch", await editor.actions("t.py", 1))
    assert action.title == "Vouch for `tracker.ask`: assume read, read_only (helpers.py:5)"
    save(project, action)
    assert set(claims(project).values()) == {"verified"}


async def test_a_call_can_be_vouched_for_on_its_own_line(start, project):
    write(project, {"helpers.py": helper("os.getcwd()\n    tracker.ask(word)")})
    async with start() as editor:
        await editor.open("helpers.py")
        assert await editor.actions("helpers.py", 4) == []
        (action,) = starting("Vouch", await editor.actions("helpers.py", 5))
    assert action.edit.document_changes[0].text_document.version == 1


async def test_a_broken_claim_cannot_be_talked_away(start, project):
    write(project, {"t.py": TOOL, "helpers.py": helper("os.remove(tracker.ask(word))")})
    async with start() as editor:
        await editor.open("t.py")
        actions = await editor.actions("t.py", DEF_ROW)
    assert actions and starting("Set", actions) == actions


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, '[tool.flake8-effects]\ntolerate = ["logging"]\n'),
        (
            '\ufeff# mine\r\n[project]\r\nname = "é"\r\n',
            '\ufeff# mine\r\n[project]\r\nname = "é"\r\n\r\n'
            '[tool.flake8-effects]\r\ntolerate = ["logging"]\r\n',
        ),
        (
            "[tool.flake8-effects]\ntolerate = [\n    'caches',  # why\n]\n\n[tool.other]\n",
            "[tool.flake8-effects]\ntolerate = [\n    'caches',  # why\n"
            '    "logging",\n]\n\n[tool.other]\n',
        ),
        ("[tool.a]\n[project]\n[tool.b]\n", None),
        ('[tool]\nflake8-effects.exclude = ["x"]\n', None),
        ('[tool]\nflake8-effects = {exclude = ["x"]}\n', None),
        ('tool.other.key = 1\n[project]\nname = "x"\n', None),
        ('[tool.flake8-effects.declare]\n"x/**" = "pure"\n', None),
    ],
)
async def test_tolerating_edits_the_settings_and_clears_the_finding(start, project, before, after):
    text = "from helpers import tidy\ndef f(word):  # effects: read_only\n    tidy(word)\n"
    write(project, {"t.py": text, "helpers.py": LOGS, "pyproject.toml": (before or "").encode()})
    if before is None:
        (project / "pyproject.toml").unlink()
    async with start() as editor:
        await editor.open("t.py")
        assert editor.codes("t.py") == ["SFX105"]
        (action,) = starting("Tolerate `logging`", await editor.actions("t.py", 1))
        await editor.execute(action)
        await editor.execute(action)
        await editor.until(lambda: editor.codes("t.py") != ["SFX105"] and editor.shown)
        assert editor.codes("t.py") == []
    assert editor.shown[0] == editor.uri("pyproject.toml")
    written = (project / "pyproject.toml").read_bytes().decode()
    assert after in (None, written)
    settings, old = (tomllib.loads((each or "").lstrip("\ufeff")) for each in (written, before))
    old.setdefault("tool", {}).setdefault("flake8-effects", {}).setdefault("tolerate", [])
    old["tool"]["flake8-effects"]["tolerate"].append("logging")
    assert settings == old


async def test_tolerating_an_excused_target_verifies_the_claim(start, project):
    body = 'open("/var/demo/cache/last.json", "w").write("1")\n    return os.listdir(word)'
    write(project, {"t.py": TOOL, "helpers.py": helper(body)})
    assert claims(project) == {"readOnlyHint": "unproven"}
    async with start() as editor:
        await editor.open("t.py")
        (action,) = starting("Tolerate", await editor.actions("t.py", DEF_ROW))
        await editor.execute(action)
    assert action.title == "Tolerate `file:/var/demo/cache/last.json` in pyproject.toml"
    assert claims(project) == {"readOnlyHint": "verified"}


async def test_a_drafted_model_is_loaded_and_replaces_no_file(start, project):
    files = {"t.py": TOOL, "helpers.py": helper("tracker.ask(word)"), "effects-models.toml": "mine"}
    write(project, files)
    async with start(plain=True) as editor:
        await editor.open("t.py")
        (action,) = starting("Draft", await editor.actions("t.py", DEF_ROW))
        await editor.execute(action)
        await editor.until(lambda: editor.client.messages)
    draft = project / "effects-models-2.toml"
    assert editor.client.messages[0].message == f"flake8-effects: wrote {draft}"
    assert (project / "effects-models.toml").read_text() == "mine"
    assert claims(project) == {"readOnlyHint": "unproven"}
    draft.write_text(draft.read_text().replace('does = "unknown"', 'does = "fetch"'))
    assert claims(project) == {"readOnlyHint": "verified"}
