"""How the cost of a cold `check` grows when one construct is ten times its usual size.

usage: python tests/benchmarks/growth.py [--size N] [SHAPE...]
       python tests/benchmarks/growth.py [--size N] --write FOLDER [SHAPE...]

Each shape is a generated server whose read-only claims are all true, so a run that saves time by
giving up fails. Exits 1 if one does, or if ten times the input costs over twelve times as much.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from scale import MOST_PER_TENFOLD
from speed import cold_check, report

SERVER = 'import httpx\nfrom fastmcp import FastMCP\n\nmcp = FastMCP("generated")\n\n'
TOOL = '@mcp.tool(annotations={"readOnlyHint": True})\n'


def repeated(text, size):
    """The text once for each number, which stands in for `#`."""
    return "".join(text.replace("#", str(number)) for number in range(size))


def dict_of_dicts(size):
    entry = '    "key#": {"title": "Entry #", "path": "items/#", "size": #, "tags": ["tag#"]},\n'
    return (
        f"""{SERVER}TABLE = {{
{repeated(entry, size)}}}

{TOOL}def look_up(key: str):
    entry = TABLE[key]
    found = httpx.get("https://api.example.com/" + entry["path"]).json()
    return [entry["title"], entry["tags"], found]
""",
        1,
    )


def long_lists(size):
    names, pairs = repeated('    "name#",\n', size), repeated('    ("code#", #),\n', size)
    return (
        f"""{SERVER}NAMES = [
{names}]
PAIRS = [
{pairs}]

{TOOL}def matching(prefix: str):
    found = [name.upper() for name in NAMES if name.startswith(prefix)]
    for code, number in PAIRS:
        if code == prefix or prefix in NAMES:
            found.append(f"{{code}}: {{number}}")
    return ", ".join(found)
""",
        1,
    )


def subclasses(size):
    subclass = """
class Source#(Source):
    def fetch(self, key):
        return httpx.get(f"https://api.example.com/area#/{key}").text
"""
    entries = repeated('    "area#": Source#,\n', size)
    return (
        f"""{SERVER}class Source:
    def fetch(self, key):
        raise NotImplementedError

    def show(self, key):
        return self.fetch(key).strip()
{repeated(subclass, size)}
SOURCES = {{
{entries}}}

{TOOL}def show(area: str, key: str):
    source: Source = SOURCES[area]()
    return source.show(key)
""",
        1,
    )


def optional_arguments(size):
    parameters = repeated("    filter#: str | None = None,\n", size)
    test = '    if filter# is not None:\n        query["filter#"] = filter#\n'
    return (
        f"""{SERVER}{TOOL}def search(
{parameters}):
    query = {{}}
{repeated(test, size)}    return httpx.get("https://api.example.com/items", params=query).json()
""",
        1,
    )


def dispatcher(size):
    handler = """
def get_item#(arguments):
    return httpx.get(f"https://api.example.com/area#/{arguments['key']}").text
"""
    tool = '        Tool(name="get_item#", inputSchema={}, annotations=READS),\n'
    branch = '    if name == "get_item#":\n        return get_item#(arguments)\n'
    return (
        f"""import httpx
from mcp.server import Server
from mcp.types import Tool, ToolAnnotations

server = Server("generated")
READS = ToolAnnotations(readOnlyHint=True)
{repeated(handler, size)}
@server.list_tools()
async def list_tools():
    return [
{repeated(tool, size)}    ]

@server.call_tool()
async def call_tool(name: str, arguments: dict):
{repeated(branch, size)}    raise ValueError(name)
""",
        size,
    )


# Each gives a server's text and its number of claims. Beside it is its usual size.
SHAPES = {
    "dict-of-dicts": (dict_of_dicts, 500),
    "long-lists": (long_lists, 500),
    "subclasses": (subclasses, 50),
    "optional-arguments": (optional_arguments, 25),
    "dispatcher": (dispatcher, 50),
}


def write(folder, name, size):
    text, claims = SHAPES[name][0](size)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "pyproject.toml").write_text("[tool.flake8-effects]\n")
    (folder / "server.py").write_text(text)
    return claims


def run(name, size):
    """The cost, and whether every claim was verified."""
    with tempfile.TemporaryDirectory() as folder:
        claims = write(Path(folder), name, size)
        cost = cold_check(folder)
    counts = re.findall(r"([\d,]+) verified", cost.output)
    verified = int(counts[-1].replace(",", "")) if counts else 0
    print(
        f"{name}, {size:,}: {cost.seconds:.2f} s of CPU time, {cost.megabytes:.0f} MB, "
        f"{verified} of {claims} claims verified{' MISSED' * (verified != claims)}",
        flush=True,
    )
    return cost, verified == claims


def main():
    parser = argparse.ArgumentParser(usage=argparse.SUPPRESS, description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--size", type=int, help="the smaller size, in place of the usual one")
    parser.add_argument("--write", type=Path, metavar="FOLDER", help="only generate the servers")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.shapes if name not in SHAPES]:
        parser.error(f"{unknown[0]} is not one of: {', '.join(SHAPES)}")
    met = []
    for name in arguments.shapes or SHAPES:
        usual = arguments.size or SHAPES[name][1]
        sizes = usual, 10 * usual
        if arguments.write:
            for size in sizes:
                write(arguments.write / f"{name}-{size}", name, size)
            continue
        (small, large), verified = zip(*(run(name, size) for size in sizes), strict=True)
        met += verified
        met.append(report("  time", large.seconds / small.seconds, MOST_PER_TENFOLD))
        met.append(report("  memory", large.megabytes / small.megabytes, MOST_PER_TENFOLD))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
