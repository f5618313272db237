"""How the CPU time and peak memory of a cold `check` grow with the size of a generated project.

usage: python tests/benchmarks/scale.py [LINES...]
       python tests/benchmarks/scale.py --write FOLDER LINES

Each package has tools, over a service class, over helpers and a store, over a core that all share.
Each service also calls an earlier package. Every verdict is known in advance, so a run that saves
time by giving up fails. Exits 1 if ten times the code costs over twelve times as much.
"""

import argparse
import math
import random
import re
import sys
import tempfile
from pathlib import Path
from string import Template

from speed import cold_check, report

SIZES = [10_000, 100_000, 1_000_000]
MOST_PER_TENFOLD = 12
RESOURCES = 8  # in each package
CLAIMS = 4  # for each resource, of which one is wrong

CORE = """\
import logging
import os

import httpx
from fastmcp import FastMCP

mcp = FastMCP("generated")
log = logging.getLogger(__name__)
READS = {"readOnlyHint": True}


class Client:
    def __init__(self, area: str):
        self.base = f"https://api.example.com/{area}"
        self.headers = {"Authorization": os.environ.get("TOKEN", "")}

    def request(self, verb, path, body=None):
        log.debug("%s %s", verb, path)
        response = httpx.request(verb, f"{self.base}/{path}", json=body, headers=self.headers)
        response.raise_for_status()
        return response.json()


def page(items, limit, offset=0):
    if limit <= 0:
        raise ValueError("the limit must be positive")
    return items[offset : offset + limit]
"""

# For each module of a package: how it starts, and what each resource adds to it.
MODULES = {
    "records": (
        "from dataclasses import dataclass, field\n",
        '''

@dataclass
class $Name:
    """One $name, as the tools show it."""

    key: str
    title: str = ""
    size: int = $number
    tags: list[str] = field(default_factory=list)

    def summary(self) -> dict:
        return {"key": self.key, "title": self.title.strip(), "tags": sorted(self.tags)}
''',
    ),
    "helpers": (
        "import re\n\nfrom . import records\n",
        '''

def clean_$name(key: str) -> str:
    """Rejects a key that the service would not accept."""
    key = key.strip().lower()
    if not re.fullmatch(r"[a-z0-9-]{1,$number}", key):
        raise ValueError(f"not a $name: {key!r}")
    return key


def parse_$name(raw: dict) -> records.$Name:
    tags = []
    for tag in raw.get("tags", []):
        if isinstance(tag, str) and not tag.startswith("_"):
            tags.append(tag.lower())
    return records.$Name(str(raw["key"]), str(raw.get("title", "")), tags=tags)
''',
    ),
    "store": (
        'import json\nfrom pathlib import Path\n\nFOLDER = Path("data") / "$package"\n',
        """

def load_$name(key):
    try:
        with open(FOLDER / f"$name-{key}.json", encoding="utf-8") as file:
            return json.load(file)
    except FileNotFoundError:
        return None


def save_$name(key, raw):
    with open(FOLDER / f"$name-{key}.json", "w", encoding="utf-8") as file:
        json.dump(raw, file, indent=2)
""",
    ),
    "service": (
        """\
from app.core import Client, log, page
from app.$other import helpers as borrowed

from . import helpers, store


class Service:
    def __init__(self):
        self.client = Client("$package")
""",
        """
    def get_$name(self, key, keep=False):
        key = helpers.clean_$name(key)
        raw = store.load_$name(key)
        if raw is None:
            log.info("fetching $name %s", key)
            raw = self.client.request("GET", f"$name/{key}")
        if keep:
            store.save_$name(key, raw)
        return helpers.parse_$name(raw)

    def list_$name(self, parent, limit):
        parent = borrowed.clean_$borrowed(parent)
        found = self.client.request("GET", f"$name/under/{parent}")
        return [helpers.parse_$name(raw) for raw in page(found["items"], limit)]

    def comment_on_$name(self, key, text):
        return self.client.request("POST", f"$name/{key}/comments", {"text": text})
""",
    ),
    "tools": (
        "from app.core import READS, mcp\n\nfrom .service import Service\n\nservice = Service()\n",
        '''

@mcp.tool(annotations=READS)
def get_$name(key: str) -> dict:
    """Shows one $name."""
    return service.get_$name(key).summary()


@mcp.tool(annotations=READS)
def list_$name(parent: str, limit: int = $number) -> list[dict]:
    """Lists each $name under a parent."""
    return [each.summary() for each in service.list_$name(parent, limit)]


@mcp.tool(annotations=READS)
def export_$name(key: str) -> str:
    """Saves a file, so its hint is wrong."""
    return service.get_$name(key, keep=True).title


@mcp.tool(annotations={"readOnlyHint": False, "destructiveHint": False})
def comment_on_$name(key: str, text: str) -> dict:
    """Adds a comment to one $name."""
    return service.comment_on_$name(key, text)
''',
    ),
}


def package_files(index, chance):
    """No two packages have the same text, which a cache keyed on content would parse only once."""
    other = chance.randrange(max(index, 1))
    shared = {"package": f"area{index}", "other": f"area{other}"}
    resources = [
        {
            "name": f"item{index}_{n}",
            "Name": f"Item{index}x{n}",
            "borrowed": f"item{other}_{chance.randrange(RESOURCES)}",
            "number": chance.randrange(10, 100),
        }
        for n in range(RESOURCES)
    ]
    files = {"__init__": ""}
    for module, (start, part) in MODULES.items():
        parts = [Template(part).substitute(resource) for resource in resources]
        files[module] = Template(start).substitute(shared) + "".join(parts)
    return files


def generate(root, lines):
    """Writes a project of at least that many lines. Returns its lines and its resources."""
    app = root / "app"
    app.mkdir(parents=True)
    (root / "pyproject.toml").write_text("[tool.flake8-effects]\n")
    (app / "__init__.py").touch()
    (app / "core.py").write_text(CORE)
    written, packages, chance = CORE.count("\n"), 0, random.Random(0)
    while written < lines or not packages:
        folder = app / f"area{packages}"
        folder.mkdir()
        for module, text in package_files(packages, chance).items():
            (folder / f"{module}.py").write_text(text)
            written += text.count("\n")
        packages += 1
    return written, packages * RESOURCES


def run(size):
    with tempfile.TemporaryDirectory() as folder:
        lines, resources = generate(Path(folder), size)
        cost = cold_check(folder)
    counts = re.findall(r"([\d,]+) verified, ([\d,]+) violated, ([\d,]+) unproven", cost.output)
    wanted = [resources * (CLAIMS - 1), resources, 0]
    if not counts or [int(count.replace(",", "")) for count in counts[-1]] != wanted:
        sys.exit(f"verified, violated and unproven should be {wanted}:\n{cost.output[-500:]}")
    print(
        f"{lines:,} lines, {resources * CLAIMS:,} tools: "
        f"{cost.seconds:.2f} s of CPU time, {cost.megabytes:.0f} MB",
        flush=True,
    )
    return lines, cost.seconds, cost.megabytes


def main():
    parser = argparse.ArgumentParser(usage=argparse.SUPPRESS, description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("sizes", nargs="*", type=int, default=SIZES, metavar="LINES")
    parser.add_argument("--write", type=Path, metavar="FOLDER", help="only generate the project")
    arguments = parser.parse_args()
    if arguments.write:
        generate(arguments.write, arguments.sizes[0])
        return 0
    met, before = [], None
    for now in map(run, sorted(arguments.sizes)):
        if before:
            code, time, memory = (new / old for new, old in zip(now, before, strict=True))
            most = round(MOST_PER_TENFOLD ** math.log10(code), 2)
            met.append(report(f"  time for {code:.1f} x the code", time, most))
            met.append(report(f"  memory for {code:.1f} x the code", memory, most))
        before = now
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
