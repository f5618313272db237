"""Where the CPU time of a first `check` goes, summed over the corpus, as a multiple of pyflakes'.

usage: python tests/benchmarks/phases.py [PACKAGE...]

Timers go around the parser and the solver, in a process for each server. No dependency is read.
"""

import json
import os
import sys
import tempfile
import time
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout


class Clock:
    """Charges each moment to the innermost phase."""

    def __init__(self):
        self.seconds = Counter({"starting up": time.process_time()})
        self.phases = ["judging, caching and printing"]
        self.since = time.process_time()

    def charge(self):
        now = time.process_time()
        self.seconds[self.phases[-1]] += now - self.since
        self.since = now

    def time(self, owner, name, phase_of):
        function = getattr(owner, name)

        def timed(*arguments):
            self.charge()
            self.phases.append(phase_of(*arguments))
            try:
                return function(*arguments)
            finally:
                self.charge()
                self.phases.pop()

        setattr(owner, name, timed)


def check_here():
    import libcst  # noqa: F401 (so that it counts as starting up)

    from flake8_effects.engine.garbage import collect_rarely
    from flake8_effects.frontends.cli import run
    from flake8_effects.inference.solver.graph import Solver
    from flake8_effects.project.sources import SourceFile

    evaluated = set()

    def kind_of_work(solver, slot, node):
        if solver.purpose.name != "EFFECTS":
            return "finding tools"
        if solver.precision.is_look_up:
            return "working out globals and fields"
        is_new = node.scope not in evaluated
        evaluated.add(node.scope)
        return "running a function once" if is_new else "running it for other arguments"

    collect_rarely()
    clock = Clock()
    clock.time(SourceFile, "_split", lambda *_: "parsing")
    clock.time(SourceFile, "_lower", lambda *_: "parsing")
    clock.time(Solver, "_evaluate", kind_of_work)
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        status = run(["check", "--jobs", "1", "."])
    clock.charge()
    print(json.dumps(clock.seconds), flush=True)
    os._exit(status)


def main(names):
    from corpus import packages_named
    from speed import PYFLAKES, measure
    from wheels import unpacked

    seconds, pyflakes = Counter(), 0.0
    for tree in map(unpacked, packages_named(names)):
        pyflakes += measure(PYFLAKES, tree, "").seconds
        with tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, os.path.abspath(__file__), "--here"]
            seconds.update(json.loads(measure(command, tree, cache).output))
    for phase, spent in [*seconds.most_common(), ("all", seconds.total())]:
        print(f"{phase}: {spent / pyflakes:.2f} x pyflakes")


if __name__ == "__main__":
    check_here() if sys.argv[1:] == ["--here"] else main(sys.argv[1:])
