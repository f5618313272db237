"""The product's CPU time as a ratio to pyflakes and flake8, side by side, and its peak memory.

usage: python tests/benchmarks/speed.py [TREE] [--only runs|jobs|infer|memory] [--rounds N]
                                        [--memory TREE] [--undeclared TREE]

A TREE is a folder or a package of the corpus. Each ratio is the median over the rounds, and CPU
time includes worker processes. Needs Linux or macOS. Exits 1 if a target is missed.
"""

import argparse
import ast
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from operator import truediv
from pathlib import Path
from typing import NamedTuple

from corpus import packages_named
from wheels import empty_environment, environment_of, unpacked

PYTHON = [sys.executable, "-P"]
CHECK = [*PYTHON, "-m", "flake8_effects", "check", "--jobs=1", "."]
INFER = [*PYTHON, "-m", "flake8_effects", "infer", "--no-cache"]
PYFLAKES = [*PYTHON, "-m", "pyflakes", "."]
FLAKE8 = [*PYTHON, "-m", "flake8", "--isolated", "."]
# flake8 has no switch that keeps an installed plugin from loading. Its workers inherit the change
# only if they are forked, so both sides of the parallel comparison start them that way.
RUN_FLAKE8 = """
import multiprocessing, sys
from flake8.main import cli
from flake8.plugins import finder
multiprocessing.set_start_method("fork")
find, hidden = finder.find_plugins, sys.argv[1]
finder.find_plugins = lambda *a: [each for each in find(*a) if each.entry_point.name != hidden]
sys.exit(cli.main(["--isolated", ".", *sys.argv[2:]]))
"""
PLAIN_FLAKE8 = [*PYTHON, "-c", RUN_FLAKE8, "SFX"]
FORKING_FLAKE8 = [*PYTHON, "-c", RUN_FLAKE8, ""]
TARGETS = {
    "cold check / flake8": 0.9,
    "warm check / pyflakes": 0.3,
    "check after an edit / pyflakes": 1.5,
    "flake8 with the plugin, no declarations / flake8": 1.2,
    "added to flake8 -j2, empty cache / cold check": 1.5,
}
MOST_MEGABYTES = 500
MOST_FOR_INFER = 25
# Small, but its classes call one another so densely that `infer` has much to evaluate.
LIBRARY = {
    "name": "tomlkit",
    "version": "0.13.2",
    "wheel_sha256": "7a974427f6e119197f670fbbbeae7bef749a6c14e793db934baefc1b5f03efde",
}


class Cost(NamedTuple):
    seconds: float  # of CPU time
    megabytes: float  # the peak resident memory of the largest process
    output: str


def measure(command, tree, cache, environment=None, exits=(0, 1)):
    """`environment` holds the tree's dependencies. By default it has none."""
    variables = {
        **os.environ,
        "FLAKE8_EFFECTS_CACHE_DIR": str(cache),
        "VIRTUAL_ENV": str(environment or empty_environment()),
    }
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        process = subprocess.Popen(command, cwd=tree, env=variables, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        output, errors = (file.read().decode(errors="replace") for file in (out, err))
    if process.returncode not in exits or "Traceback (most recent call last)" in errors:
        sys.exit(f"a run in {tree} ended with {process.returncode}: {errors[-500:]}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6, output)


def edit(tree):
    """Adds a statement to the longest function of the largest file."""
    file = max(tree.rglob("*.py"), key=lambda path: (path.stat().st_size, path))
    text = file.read_text(encoding="utf-8")
    kinds = ast.FunctionDef | ast.AsyncFunctionDef
    functions = [node for node in ast.walk(ast.parse(text)) if isinstance(node, kinds)]
    last = max(functions, key=lambda node: node.end_lineno - node.lineno).body[-1]
    lines = text.split("\n")
    lines.insert(last.lineno - 1, lines[last.lineno - 1][: last.col_offset] + "len([])")
    file.write_text("\n".join(lines), encoding="utf-8")


@contextmanager
def on_one_core():
    """Commands that take turns on a core meet the same load, so a small difference shows."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def one_round(source, undeclared_source):
    """The ratios, in the order of TARGETS."""
    with tempfile.TemporaryDirectory() as folder:
        tree = shutil.copytree(source, Path(folder, "server"))
        undeclared = shutil.copytree(undeclared_source, Path(folder, "bare", "code")).parent

        def seconds(command, where=tree, cache="check"):
            return measure(command, where, Path(folder, "caches", cache)).seconds

        flake8, pyflakes = seconds([*PLAIN_FLAKE8, "-j1"]), seconds(PYFLAKES)
        cold, warm = seconds(CHECK), seconds(CHECK)
        added = seconds([*FORKING_FLAKE8, "-j2"], cache="plugin") - seconds([*PLAIN_FLAKE8, "-j2"])
        edit(tree)
        edited = seconds(CHECK)
        with on_one_core(), ThreadPoolExecutor(2) as pool:
            sides = ([*FLAKE8, "-j1"], [*PLAIN_FLAKE8, "-j1"])
            idle = truediv(*pool.map(partial(seconds, where=undeclared), sides))
    return cold / flake8, warm / pyflakes, edited / pyflakes, idle, added / cold


def two_jobs_to_one(tree):
    """The wall-clock time of `infer`."""
    elapsed = []
    for jobs in (2, 1):
        started = time.perf_counter()
        measure([*INFER, f"-j{jobs}"], tree, "")
        elapsed.append(time.perf_counter() - started)
    return truediv(*elapsed)


def infer_to_pyflakes(tree):
    inferring = measure([*INFER, "-j1", "--format=json"], tree, "")
    return inferring.seconds / measure(PYFLAKES, tree, "").seconds


def cold_check(tree, environment=None):
    with tempfile.TemporaryDirectory() as cache:
        return measure(CHECK, tree, cache, environment)


def report(name, figure, most):
    """Prints a figure, and says whether it meets its target."""
    print(f"{name}: {figure:.2f} (at most {most:g}){' MISSED' * (figure > most)}", flush=True)
    return figure <= most


def located(name):
    return Path(name) if Path(name).is_dir() else unpacked(*packages_named([name]))


def runs(arguments):
    tree, undeclared = located(arguments.tree), located(arguments.undeclared)
    rounds = [one_round(tree, undeclared) for _ in range(arguments.rounds)]
    for column, (name, most) in enumerate(TARGETS.items()):
        yield name, statistics.median(ratios[column] for ratios in rounds), most


def jobs(arguments):
    yield "infer with two jobs / with one, wall-clock", two_jobs_to_one(located(arguments.tree)), 1


def infer(arguments):
    tree = unpacked(LIBRARY)
    ratio = statistics.median(infer_to_pyflakes(tree) for _ in range(arguments.rounds))
    yield f"infer on {tree.name} / pyflakes", ratio, MOST_FOR_INFER


def memory(arguments):
    name = arguments.memory
    environment = None if Path(name).is_dir() else environment_of(*packages_named([name]))
    yield f"peak MB on {name}", cold_check(located(name), environment).megabytes, MOST_MEGABYTES


def main():
    parts = {part.__name__: part for part in (runs, jobs, infer, memory)}
    parser = argparse.ArgumentParser(usage=argparse.SUPPRESS, description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("tree", nargs="?", default="mcp-atlassian", help="default: %(default)s")
    parser.add_argument("--only", action="append", choices=parts, help="may be given again")
    parser.add_argument(
        "--memory", default="ha-mcp", help="checked with its dependencies; default: %(default)s"
    )
    parser.add_argument(
        "--undeclared",
        default=os.path.join(sysconfig.get_path("stdlib"), "asyncio"),
        help="code that declares nothing; default: asyncio",
    )
    parser.add_argument("--rounds", type=int, default=3, help="default: %(default)s")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("it takes at least one round")
    met = [report(*row) for name in arguments.only or parts for row in parts[name](arguments)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
