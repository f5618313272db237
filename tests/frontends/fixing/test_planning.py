"""Each case is a file in which `«old|new»` marks what a fix changes."""

import re
from textwrap import dedent

import pytest
from support import write

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.fixing import declaration_for, edits_of, files, plan

MARK = re.compile(r"«([^|]*)\|([^»]*)»")
MCP = "import os\nfrom mcp.server.fastmcp import FastMCP\n"
TYPES = "from mcp.types import ToolAnnotations\n"
SERVER = 'mcp = FastMCP("x")\n'
FAST = 'import os\nfrom fastmcp import FastMCP\nmcp = FastMCP("x")\n'
LISTS = "def f(p):\n    return os.listdir(p)\n"
DELETES = "def f(p):\n    os.remove(p)\n"
OWN = "import os\nfrom flake8_effects import "


def planned(root, text, add, others=None):
    write(root, {"pyproject.toml": "", "main.py": text.encode(), **(others or {})})
    workspace = Workspace(str(root), use_cache=False)
    return workspace, *plan(workspace, str(root / "main.py"), add)


def applied(text, fixes):
    return files.edited(text.encode(), edits_of(fixes)).decode()


def holds(root, case, add, others=None):
    before, after = MARK.sub(r"\1", case), MARK.sub(r"\2", case)
    _, fixes, left = planned(root, before, add, others)
    assert applied(before, fixes) == after, left
    workspace, again, _ = planned(root, after, add)
    assert again == []
    assert workspace.check([str(root / "main.py")]).diagnostics == []


def comment(words):
    return f"import os\ndef f(p):  # {words}\n    os.remove(p)\n"


CORRECTIONS = [
    comment("effects: «read|destructive»"),
    comment("type: ignore  # Effects: «READ|DESTRUCTIVE»  # why not"),
    comment("effects: «Read|Destructive», «ReadOnly|MutatesLocal» -- see read"),
    comment("effects: «read-only|mutates-local»«, speculatable, freshness_ttl_s=30|» (cached)"),
    comment("effects: «speculatable, |»«pure|mutates_local»"),
    comment("effects: destructive «speculatable|mutates_local»"),
    comment("effects: Effect.«READ|DESTRUCTIVE»"),
    comment("effects: read, «write|destructive»"),
    "import os\n«# effects: speculatable\n|»def f(p):  # effects: «pure|mutates_local»\n"
    "    os.remove(p)\n",
    "import time\ndef f():  # effects: «pure|read_only», speculatable\n    return time.time()\n",
    "import os\ndef f(p, g):  # effects: «pure|indeterminate»\n    os.remove(p)\n    g()\n",
    "import os\ndef f[T](\n    p: T,  # effects: «read|destructive»\n):\n    os.remove(p)\n",
    OWN + "effect as e, Effect as E\n@e(E.«READ|DESTRUCTIVE»)\n" + DELETES,
    OWN + "*\n@effect(Effect.«READ|DESTRUCTIVE»)\n" + DELETES,
    OWN + "effect\n@effect('«read|destructive»')\n" + DELETES,
    OWN + "side_effect, speculatable\n«@speculatable\n|»"
    '@side_effect("«read_only|mutates_local»"«, freshness_ttl_s=3|»)\n' + DELETES,
    OWN + 'side_effect\n@side_effect(\n    "«read_only|mutates_local»",  # why\n'
    "«    freshness_ttl_s=3,\n|»)\n" + DELETES,
    OWN + "«|SideEffectClass, side_effect, »speculatable\n"
    "@«speculatable|side_effect(SideEffectClass.MUTATES_LOCAL)»\n" + DELETES,
    FAST + '@mcp.tool(annotations={"title": "é😀", "readOnlyHint": «True|False»})\n' + DELETES,
    FAST + "@mcp.tool(annotations=dict(readOnlyHint=«True|False», "
    "destructiveHint=«False|True», idempotentHint=True))\n" + DELETES,
    FAST + "@mcp.tool(annotations=dict(readOnlyHint=«True|False», destructiveHint=False, "
    "idempotentHint=«True|False»))\ndef f(p):\n    open(p, 'a').write('x')\n",
    FAST + "@mcp.tool(annotations=dict(readOnlyHint=«True|False», destructiveHint=«False|True»))\n"
    "def f(p, code):\n    os.mkdir(p)\n    exec(code)\n",
    FAST + "import requests\n@mcp.tool(annotations={'openWorldHint': «False|True»})\n"
    "def f(url):\n    return requests.get(url).text\n",
    FAST + DELETES + 'mcp.tool(annotations={"readOnlyHint": «True|False»})(f)\n',
    MCP + SERVER + DELETES + 'mcp.add_tool(f, annotations={"readOnlyHint": «True|False»})\n',
    "import os\nfrom claude_agent_sdk import ToolAnnotations as T, tool\n"
    '@tool("f", "", {"read_only": bool}, T(readOnlyHint=«True|False»))\n' + DELETES,
    "import os\nfrom pydantic_ai import Agent\nagent = Agent()\n"
    '@agent.tool_plain(metadata={"read_only": «True|False»})\n' + DELETES,
]

READS = "readOnlyHint=True, openWorldHint=False"
READS_AS_DICT = '{"readOnlyHint": True, "openWorldHint": False}'
ADDITIONS = [
    MCP + f"«|{TYPES}»" + SERVER + f"@mcp.tool(«|annotations=ToolAnnotations({READS})»)\n" + LISTS,
    MCP + "from mcp import types\n" + SERVER + '@mcp.tool("n"«|, annotations=types.ToolAnnotations('
    "readOnlyHint=False, destructiveHint=True, openWorldHint=False)»)\n" + DELETES,
    MCP + "from mcp.types import (\n    Tool«|,\n    ToolAnnotations»,  # kept\n)\n" + SERVER
    + f"@mcp.tool(annotations=«None|ToolAnnotations({READS})»)\n" + LISTS,
    MCP + SERVER + f"ToolAnnotations = 1\n@mcp.tool(«|annotations={READS_AS_DICT}»)\n" + LISTS,
    MCP + TYPES + SERVER + '@mcp.tool(annotations=ToolAnnotations(\n\ttitle="t",  # kept\n'
    "«|\treadOnlyHint=True,\n\topenWorldHint=False,\n»))\n" + LISTS,
    MCP + TYPES + SERVER + "@mcp.tool(annotations=ToolAnnotations(readOnlyHint=«None|True»"
    "«|, openWorldHint=False»))\n" + LISTS,
    "import os\nfrom mcp.server.mcpserver import MCPServer\n" + TYPES + "mcp = MCPServer()\n"
    "@mcp.tool(«|annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False)»)\n"
    + LISTS,
    MCP + TYPES + SERVER + LISTS + f"mcp.add_tool(f«|, annotations=ToolAnnotations({READS})»)\n",
    FAST + LISTS + f"mcp.tool(«|annotations={READS_AS_DICT}»)(f)\n",
    FAST + f"@mcp.tool«|(annotations={READS_AS_DICT})»  # kept\n" + LISTS,
    FAST + '@mcp.tool(\n    name="n"«|,»  # kept\n'
    f"«|    annotations={READS_AS_DICT},\n»)\n" + LISTS,
    FAST + "@mcp.tool(annotations={'read_only_hint': True«|, 'open_world_hint': False»})\n" + LISTS,
    "import os\nimport fastmcp\ndef register(server):\n"
    f"    @server.tool(«|annotations={READS_AS_DICT}»)\n    def f(p): return os.listdir(p)\n",
    "import os\nfrom claude_agent_sdk import «|ToolAnnotations, »tool\n"
    f'@tool("f", "", {{}}«|, annotations=ToolAnnotations({READS})»)\n' + LISTS,
    f"import os\nfrom agno.tools import tool\n@tool«|(annotations={READS_AS_DICT})»\n" + LISTS,
    "import os\nfrom pydantic_ai import Agent«|, ToolAnnotations»\nagent = Agent()\n"
    "@agent.tool_plain«|(annotations=ToolAnnotations(read_only=True, open_world=False))»\n" + LISTS,
    "import os\nfrom mcp.server import Server\nfrom mcp.types import Tool«|, ToolAnnotations»\n"
    "s = Server('x')\n@s.list_tools()\nasync def tools():\n"
    f"    return [Tool(name='a', inputSchema={{}}«|, annotations=ToolAnnotations({READS})»)]\n"
    "@s.call_tool()\nasync def call(name, arguments):\n"
    "    if name == 'a':\n        return os.listdir('.')\n",
    dedent("""\
        import os
        def a(p):  # effects: READ, READ_ONLY
            return os.listdir(p)
        def b(p):  # type: ignore«|  # effects: DESTRUCTIVE, MUTATES_LOCAL»
            def inner(): return 1
            os.remove(p)
        class C:
            def c(self) -> "a: b": return 1«|  # effects: PURE»
            def stub(self): ...
        «|# effects: PURE
        »def text(): return '''
        '''
        def _private(): return 1
        def untold(g): return g()
        """),
    OWN + "Effect, effect\n@effect(Effect.READ)\n" + LISTS + "class C:\n\t@staticmethod\n"
    "«|\t@effect(Effect.DESTRUCTIVE)\n»\tasync def g(p):\n\t\tos.remove(p)\n",
    "import os\n" + LISTS,
]  # fmt: skip


@pytest.mark.parametrize("case", CORRECTIONS)
def test_corrects_in_the_files_own_style(tmp_path, case):
    holds(tmp_path, case, add=False)


@pytest.mark.parametrize("case", ADDITIONS)
def test_adds_in_the_files_own_style(tmp_path, case):
    assert planned(tmp_path, MARK.sub(r"\1", case), add=False)[1] == []
    holds(tmp_path, case, add=True)


def test_the_server_may_come_from_another_module(tmp_path):
    others = {"app.py": FAST, "agent.py": "import pydantic_ai\n"}
    case = f"import os\nfrom app import mcp\n@mcp.tool(«|annotations={READS_AS_DICT}»)\n" + LISTS
    holds(tmp_path, case, True, others)


SAFE = '{"readOnlyHint": True}'
LEFT = [
    (FAST + f"SAFE = {SAFE}\n@mcp.tool(annotations=SAFE)\n" + DELETES, "`SAFE`"),
    (FAST + f"SAFE = {SAFE}\n@mcp.tool(annotations={{**SAFE}})\n" + DELETES, "`**SAFE`"),
    (FAST + 'RO = True\n@mcp.tool(annotations={"readOnlyHint": RO})\n' + DELETES, "`RO`"),
    (FAST + f"def ro(): return {SAFE}\n@mcp.tool(annotations=ro())\n" + DELETES, "`ro()`"),
    (FAST + f"def ro(g): return mcp.tool(annotations={SAFE})(g)\n@ro\n" + DELETES, "`ro`"),
    (FAST + "def tool(): return mcp.tool()\n@tool()\n" + LISTS, "not known to take hints"),
    (FAST + DELETES + f"for g in [f]:\n    mcp.tool(g, annotations={SAFE})\n", "loop"),
    (FAST + DELETES + f"[mcp.tool(g, annotations={SAFE}) for g in [f]]\n", "loop"),
    (FAST + DELETES + f"def add(g):\n    mcp.tool(annotations={SAFE})(g)\nadd(f)\n", "factory"),
    (FAST + "import other\nown = other.Server()\n@own.tool()\n" + LISTS, "not known to take"),
    (FAST + '@mcp.tool(name="a")\n@mcp.tool(name="b")\n' + LISTS, "2 tools"),
    (FAST + LISTS + "mcp.add_tool(f)\n", "not known to take hints"),
    (FAST + "@mcp.tool\ndef f(c):\n    os.system(c)\n", "cannot be told"),
    (FAST + f"@mcp.tool(annotations={SAFE})\ndef f(c):\n    os.system(c)\n", "not proven wrong"),
    (
        "import os, fastmcp\nclass S(fastmcp.FastMCP):\n    def tool(self):\n"
        "        return super().tool()\nmcp = S()\n@mcp.tool()\n" + LISTS,
        "not known to take hints",
    ),
    (OWN + 'effect\nreads = effect("read")\n@reads\n' + DELETES, "may share"),
    (OWN + 'effect\nLEVEL = "read"\n@effect(LEVEL)\n' + DELETES, "may share"),
    (FAST + "@mcp.tool\ndef f():  # noqa: SFX902\n    return 1\n", "noqa"),
    (comment("effects: raed"), "SFX301"),
    ("def f(:\n", "cannot be checked"),
]


@pytest.mark.parametrize(("text", "reason"), LEFT)
def test_says_what_it_left_and_why(tmp_path, text, reason):
    _, fixes, left = planned(tmp_path, text, add=True)
    assert fixes == []
    assert any(reason in each.reason for each in left), left


def test_fixes_that_share_an_import_are_valid_alone_and_together(tmp_path):
    text = MCP + SERVER + "".join(f"@mcp.tool()\ndef {name}(): return 1\n" for name in "ab")
    _, fixes, _ = planned(tmp_path, text, add=True)
    assert [applied(text, some).count(TYPES) for some in (fixes[:1], fixes[1:], fixes)] == [1, 1, 1]


def test_any_one_undeclared_function_can_be_declared(tmp_path):
    case = dedent("""\
        import os
        def _a(p):«|  # effects: destructive, mutates_local»
            def inner():«|  # effects: pure»
                return 1
            os.remove(p)
        def b(g):«|  # effects: indeterminate»
            return g()
        def vouched(g):  # effects: assume pure
            return g()
        """)
    text = MARK.sub(r"\1", case)
    workspace, _, _ = planned(tmp_path, text, add=False)
    functions = workspace.infer([str(tmp_path / "main.py")]).functions
    fixes = filter(None, [declaration_for(workspace, each) for each in functions])
    assert applied(text, fixes) == MARK.sub(r"\2", case)
