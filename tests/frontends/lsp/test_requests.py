import re

import pytest
from lsprotocol import types
from support import write

FUNCTIONS = """\
import os
import shutil


def add(a, b):
    return a + b


class Box:
    async def clear(self, path):
        def look():
            return os.listdir(path)

        shutil.rmtree(path)
        return look()


def vague(thing):
    return thing.frobnicate()


TEXT = '''
def quoted(): ...
'''
"""
TOOL = """\
import os
from mcp.server.fastmcp import FastMCP

mcp = FastMCP("x")


@mcp.tool(title="é😀", annotations={"readOnlyHint": True})
def drop(path: str):
    os.remove(path)


@mcp.tool()
def look(path: str):
    return os.listdir(path)
"""


def applied(text, action, encoding="utf-16"):
    codec, unit = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}[encoding]
    lines = [line.encode(codec) for line in re.split("(?<=\n)", text)]

    def offset(position):
        return sum(map(len, lines[: position.line])) + position.character * unit

    change, data = action.edit, text.encode(codec)
    (edits,) = change.changes.values() if change.changes else [change.document_changes[0].edits]
    for edit in sorted(edits, key=lambda each: offset(each.range.start))[::-1]:
        start, end = offset(edit.range.start), offset(edit.range.end)
        data = data[:start] + edit.new_text.encode(codec) + data[end:]
    return data.decode(codec)


async def test_hover_gives_both_classes_and_the_reason(start):
    async with start() as editor:
        await editor.open("f.py", FUNCTIONS)
        pure, method, inner, vague = [await editor.hover("f.py", r, 8) for r in (4, 9, 10, 17)]
        assert await editor.hover("f.py", 5, 12) is None
        assert await editor.hover("f.py", 0, 0) is None
    assert pure.startswith("`add`: **no effect, PURE**") and "would be verified" in pure
    assert method.startswith("`Box.clear`: **DESTRUCTIVE, MUTATES_LOCAL**")
    assert f"`shutil.rmtree` ([`f.py:14`]({editor.uri('f.py')}#L14))" in method
    assert "`look` → `os.listdir`" in method
    assert "**READ, READ_ONLY**" in inner
    assert "INDETERMINATE (cannot be resolved)" in vague and "frobnicate" in vague


async def test_hover_on_a_call_follows_it_into_other_files(start):
    async with start() as editor:
        await editor.open("tools.py")
        assert "`tidy` → `os.listdir` ([`helpers.py:5`]" in await editor.hover("tools.py", 4, 12)


async def test_hover_shows_targets_and_sets_housekeeping_apart(start):
    text = """\
        import logging, requests

        def look():
            logging.info("looking")
            return requests.get("https://api.example.com/items").json()

        def save(text):
            logging.info("saving")
            open("/srv/`a`[b](c).txt", "w").write(text)
        """
    async with start() as editor:
        await editor.open("f.py", text)
        look, save = [await editor.hover("f.py", row, 5) for row in (2, 6)]
        hints = [label for _, _, label in await editor.hints("f.py")]
    assert look.startswith("`look`: **NETWORK, READ_ONLY + housekeeping**")
    assert "give NETWORK, MUTATES_LOCAL" in look and "- reads host `api.example.com`" in look
    assert "- writes file `` /srv/`a`[b](c).txt ``" in save
    assert hints == ["⇒ NETWORK, READ_ONLY + housekeeping", "⇒ WRITE, MUTATES_LOCAL"]


async def test_names_stay_text_in_hover(start, project):
    name = "`[x](y)*<b>.py"
    write(project, {name: "import os\ndef __init__(p):\n    os.remove(p)\n"})
    async with start() as editor:
        await editor.open(name)
        text = await editor.hover(name, 1, 5)
    assert text.startswith("`__init__`") and f"[`` {name}:3 ``](file:" in text


async def test_inlay_hints_cover_the_visible_range(start):
    async with start() as editor:
        await editor.open("f.py", FUNCTIONS)
        assert await editor.hints("f.py") == [
            (4, 14, "⇒ no effect, PURE"),
            (9, 32, "⇒ DESTRUCTIVE, MUTATES_LOCAL"),
            (10, 19, "⇒ READ, READ_ONLY"),
            (17, 17, "⇒ no proven effect, INDETERMINATE"),
        ]
        assert await editor.hints("f.py", 10, 15) == [(10, 19, "⇒ READ, READ_ONLY")]
        await editor.edit("f.py", FUNCTIONS.replace("a + b", "os.getcwd()"))
        assert await editor.hints("f.py", 0, 5) == [(4, 14, "⇒ READ, READ_ONLY")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_a_quick_fix_corrects_a_hint(start, encoding):
    async with start(encoding) as editor:
        found = await editor.open("t.py", TOOL)
        action, fuller = await editor.actions("t.py", 7)
        assert "destructiveHint" in fuller.title and "destructiveHint" not in action.title
        assert list(action.diagnostics) == found
        assert action.edit.document_changes[0].text_document.version == editor.versions["t.py"]
        assert [each.title for each in await editor.actions("t.py", 6)] == [
            action.title,
            fuller.title,
        ]
        fixed = applied(TOOL, action, encoding)
        assert '@mcp.tool(title="é😀", annotations={"readOnlyHint": False' in fixed
        assert await editor.edit("t.py", fixed) == []


async def test_a_quick_fix_adds_hints_to_a_tool(start):
    text = TOOL.replace("\n", "\r\n")
    async with start(plain=True) as editor:
        editor.send_open("t.py", text)
        await editor.answer("t.py")
        (action,) = await editor.actions("t.py", 12)
        assert await editor.actions("t.py", 12, only=["refactor"]) == []
        assert await editor.actions("t.py", 0) == []
    fixed = applied(text, action)
    assert re.search(r"readOnlyHint\W+True.*\r\ndef look", fixed)
    assert fixed.count("\n") == fixed.count("\r\n") == fixed.count("\r")


async def test_a_quick_fix_declares_any_function(start, project):
    text = (project / "helpers.py").read_text()
    async with start() as editor:
        await editor.open("helpers.py")
        passing = types.CodeActionTriggerKind.Automatic
        (action,) = await editor.actions("helpers.py", 3, trigger=passing)
        fixed = applied(text, action)
        assert "def tidy(path):  # effects: read, read_only" in fixed
        assert await editor.edit("helpers.py", fixed) == []
        assert await editor.actions("helpers.py", 3) == []
