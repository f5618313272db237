"""Time from an edit to new diagnostics in the real language server, as a ratio to pyflakes.

usage: python tests/benchmarks/editor.py TREE [--edits N] [--seed N] [--pause SECONDS] [--results]

It works on a copy of TREE, with every file that declares a tool open. Each edit adds a statement
to a random function: a tool, or a helper on the way from a tool to an effect. The statement is new
each time, so no cache has seen it. Both sides are wall-clock time. Exits 1 if the target is missed.

With --results, each edit changes what one of the most widely used helpers returns, so that its
callers must be evaluated again.
"""

import argparse
import ast
import json
import math
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from flake8_effects.engine.workspace import Workspace

TARGET = 0.3
TARGET_FOR_RESULTS = 1.0
WIDELY_USED = 10  # how many helpers count as that
PYFLAKES_ROUNDS = 5


class Editor:
    def __init__(self, tree, cache):
        self._server = subprocess.Popen(
            [sys.executable, "-m", "flake8_effects", "server"],
            cwd=tree,
            env={**os.environ, "FLAKE8_EFFECTS_CACHE_DIR": str(cache)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._version = 0
        self.texts = {}
        self._send("initialize", {"rootUri": tree.as_uri(), "capabilities": {}}, id=1)
        self._receive()
        self._send("initialized", {})

    def _send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._server.stdin.flush()

    def _receive(self):
        headers = {}
        while line := self._server.stdout.readline().strip():
            name, _, value = line.partition(b":")
            headers[name] = value
        if not headers:
            sys.exit("the server has stopped")
        message = json.loads(self._server.stdout.read(int(headers[b"Content-Length"])))
        if message.get("method") == "window/showMessage":
            sys.exit(message["params"]["message"])
        return message

    def _await_diagnostics(self):
        """The edited file's come last, after those of the files that the edit affects."""
        while (params := self._receive().get("params") or {}).get("version") != self._version:
            pass
        for each in params["diagnostics"]:
            if each["code"] == "SFX002" or "cannot be checked" in each["message"]:
                sys.exit(f"nothing was measured: {each['message']}")

    def _next_version(self, path):
        self._version += 1
        return {"uri": path.as_uri(), "version": self._version}

    def open(self, path):
        self.texts[path] = path.read_text(encoding="utf-8-sig")
        item = {**self._next_version(path), "languageId": "python", "text": self.texts[path]}
        self._send("textDocument/didOpen", {"textDocument": item})
        self._await_diagnostics()

    def edit(self, path, text):
        """Gives the seconds until the diagnostics have come."""
        self.texts[path] = text
        change = {"textDocument": self._next_version(path), "contentChanges": [{"text": text}]}
        started = time.perf_counter()
        self._send("textDocument/didChange", change)
        self._await_diagnostics()
        return time.perf_counter() - started

    def quit(self):
        self._server.communicate()


def functions_in(text):
    """In an order that added statements do not change."""
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef)
    return sorted((n for n in ast.walk(ast.parse(text)) if isinstance(n, kinds)), key=_line)


def _line(node):
    return node.lineno


def functions_at(places):
    """The innermost function around each (path, line), as (path, its index in the file)."""
    found = set()
    for path in {path for path, _ in places}:
        lines = Path(path).read_text(encoding="utf-8-sig").split("\n")
        functions = list(enumerate(functions_in("\n".join(lines))))
        for line in (line for each, line in places if each == path):
            around = [(i, f) for i, f in functions if f.lineno <= line <= f.end_lineno]
            if around and _starts_its_line(around[-1][1].body[-1], lines):
                found.add((Path(path), around[-1][0]))
    return found


def _starts_its_line(statement, lines):
    return not lines[statement.lineno - 1][: statement.col_offset].strip()


def widely_used(declared, helpers):
    """The helpers that return something, and that the most tools reach."""
    reached = Counter(
        (step.path, step.line)
        for each in declared
        for step in {step for finding in each.inference.findings for step in finding.chain}
    )
    found = {}
    for place, _ in reached.most_common():
        for path, index in functions_at({place}) & helpers:
            if results_in(functions_in(path.read_text(encoding="utf-8-sig"))[index]):
                found[path, index] = None
        if len(found) == WIDELY_USED:
            break
    return list(found)


def results_in(function):
    """What its own `return` statements give."""
    found, pending = [], list(function.body)
    for node in pending:
        if isinstance(node, ast.Return) and node.value:
            found.append(node.value)
        elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            pending += ast.iter_child_nodes(node)
    return found


def survey(tree, changes_results):
    """The files that declare tools, and the functions to edit, by kind."""
    workspace = Workspace(str(tree), use_cache=False)
    checked = workspace.check(workspace.files([str(tree)])).declarations
    declared = [each.declaration for each in checked if each.declaration.tool]
    tools = functions_at({(d.function.path, d.function.line) for d in declared if d.function})
    steps = (step for d in declared for finding in d.inference.findings for step in finding.chain)
    helpers = functions_at({(step.path, step.line) for step in steps}) - tools
    if not tools or not helpers:
        sys.exit("the tree needs tools, and helpers that they reach")
    files = sorted({Path(each.path) for each in declared})
    if changes_results:
        if not (chosen := widely_used(declared, helpers)):
            sys.exit("the tree needs helpers that return something")
        return files, {"results": chosen}
    return files, {"tools": sorted(tools), "helpers": sorted(helpers)}


def with_statement(text, index, number):
    last = functions_in(text)[index].body[-1]
    first = min(map(_line, [last, *getattr(last, "decorator_list", ())]))
    lines = text.split("\n")
    lines.insert(first - 1, f"{lines[last.lineno - 1][: last.col_offset]}len([{number}])")
    return "\n".join(lines)


def with_another_result(text, index, number):
    """Each `return` may now also give a word that none has given before."""
    lines = text.encode().split(b"\n")  # `ast` counts columns in bytes
    results = results_in(functions_in(text)[index])
    after = f') if id(0) else "result{number}"'.encode()
    insertions = [(each.lineno, each.col_offset, b"(") for each in results]
    insertions += [(each.end_lineno, each.end_col_offset, after) for each in results]
    for line, column, added in sorted(insertions, reverse=True):
        lines[line - 1] = lines[line - 1][:column] + added + lines[line - 1][column:]
    return b"\n".join(lines).decode()


def pyflakes_seconds(tree):
    started = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "pyflakes", "."], cwd=tree, capture_output=True)
    if done.returncode not in (0, 1) or b"No module named" in done.stderr:
        sys.exit(f"pyflakes failed: {done.stderr.decode()}")
    return time.perf_counter() - started


def measure(tree, cache, arguments):
    files, functions = survey(tree, arguments.results)
    print(f"{len(files)} files open; {', '.join(f'{len(v)} {k}' for k, v in functions.items())}")
    chance = random.Random(arguments.seed)
    seconds = {kind: [] for kind in functions}
    baseline = []
    editor = Editor(tree, cache)
    for path in files:
        editor.open(path)
    for number in range(arguments.edits):
        # Spread over the run, so that both sides meet the same load on the machine.
        if number % math.ceil(arguments.edits / PYFLAKES_ROUNDS) == 0:
            baseline.append(pyflakes_seconds(tree))
        kind = list(functions)[number % len(functions)]
        path, index = chance.choice(functions[kind])
        if path not in editor.texts:
            editor.open(path)
        if arguments.results:  # from the file as it was saved, so that words do not pile up
            text = with_another_result(path.read_text(encoding="utf-8-sig"), index, number)
        else:
            text = with_statement(editor.texts[path], index, number)
        time.sleep(arguments.pause)
        seconds[kind].append(editor.edit(path, text))
    editor.quit()
    every = [each for values in seconds.values() for each in values]
    return {**seconds, "all": every}, statistics.median(baseline)


def percentile_95(values):
    return sorted(values)[math.ceil(0.95 * len(values)) - 1]


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("tree", type=Path)
    parser.add_argument("--edits", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pause", type=float, default=0.0, help="seconds between edits")
    parser.add_argument("--results", action="store_true", help="change what helpers return")
    arguments = parser.parse_args()
    if not arguments.tree.is_dir() or arguments.edits < 2:
        parser.error("it takes a folder, and at least 2 edits")
    with tempfile.TemporaryDirectory() as scratch:
        tree = shutil.copytree(arguments.tree, Path(scratch, "tree"))
        seconds, pyflakes = measure(tree, Path(scratch, "cache"), arguments)
    print(f"pyflakes {pyflakes * 1000:.0f} ms")
    for kind, values in seconds.items():
        figures = {"median": statistics.median(values), "95th percentile": percentile_95(values)}
        shown = (f"{k} {v / pyflakes:.2f} x ({v * 1000:.0f} ms)" for k, v in figures.items())
        print(f"{kind:8}{len(values):4} edits: {', '.join(shown)}")
    target = TARGET_FOR_RESULTS if arguments.results else TARGET
    is_met = percentile_95(seconds["all"]) <= target * pyflakes
    print(f"target, at most {target} x at the 95th percentile: {'met' if is_met else 'missed'}")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
