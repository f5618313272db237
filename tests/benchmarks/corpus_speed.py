"""The CPU time of a first `check` of every server in the corpus, beside pyflakes and a peer.

usage: python tests/benchmarks/corpus_speed.py [--data FOLDER] [PACKAGE...]

Each server is checked without and with its dependencies. The peer, mcp-scopecheck, is installed
into a temporary folder. Needs Linux or macOS. Exits 1 if a target is missed.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from corpus import DATA, packages_named
from speed import PYFLAKES, cold_check, measure, report
from wheels import environment_of, pip, unpacked

PEER = "mcp-scopecheck==0.2.3"
LARGE = 10_000  # lines; below this, starting up is most of the time
MOST_FOR_ALL = 3.5
MOST_FOR_ONE = 7
MOST_FOR_DEPENDENCIES = 1.75


class Row(NamedTuple):
    pyflakes: float
    bare: float
    with_dependencies: float
    peer: float
    peer_tools: int


def run_peer(installed, tree):
    """Its seconds, and how many tools it found. It exits 2 where its audit is only partial."""
    command = [sys.executable, "-m", "mcp_scopecheck", "audit", str(tree)]
    cost = measure(command, installed, "", exits=(0, 1, 2))
    found = re.search(r"(\d+) MCP tool\(s\) discovered", cost.output)
    if not found:
        print(f"{tree.name}: the peer gave no audit", flush=True)
    return cost.seconds, int(found[1]) if found else 0


def measured(package, peer):
    tree, environment = unpacked(package), environment_of(package)
    row = Row(
        measure(PYFLAKES, tree, "").seconds,
        cold_check(tree).seconds,
        cold_check(tree, environment).seconds,
        *run_peer(peer, tree),
    )
    print(described(package["name"], row), flush=True)
    return row


def described(name, row):
    return (
        f"{name}: pyflakes {row.pyflakes:.2f} s; check {row.bare / row.pyflakes:.1f} x, "
        f"with dependencies {row.with_dependencies / row.pyflakes:.1f} x; "
        f"peer {row.peer / row.pyflakes:.1f} x, finding {row.peer_tools} tools"
    )


def main():
    parser = argparse.ArgumentParser(usage=argparse.SUPPRESS, description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("--data", type=Path, default=DATA, metavar="FOLDER")
    parser.add_argument("names", nargs="*", metavar="PACKAGE")
    arguments = parser.parse_args()
    packages = packages_named(arguments.names, arguments.data)
    with tempfile.TemporaryDirectory() as peer:
        pip("install", "--only-binary=:all:", "--target", peer, PEER)
        rows = [measured(package, peer) for package in packages]
    total = Row(*map(sum, zip(*rows, strict=True)))
    print(described("all", total))
    figures = [
        ("all first checks / pyflakes", total.bare / total.pyflakes, MOST_FOR_ALL),
        (
            "with dependencies / without",
            total.with_dependencies / total.bare,
            MOST_FOR_DEPENDENCIES,
        ),
    ]
    large = [
        (row.bare / row.pyflakes, package["name"])
        for package, row in zip(packages, rows, strict=True)
        if int(package["python_lines"]) >= LARGE
    ]
    if large:
        ratio, name = max(large)
        figures.append((f"slowest large server, {name} / pyflakes", ratio, MOST_FOR_ONE))
    return 0 if all([report(*figure) for figure in figures]) else 1


if __name__ == "__main__":
    sys.exit(main())
