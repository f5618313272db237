"""Wires the layers together, and evaluates roots within a budget."""

import gc
from collections.abc import Iterable
from typing import NamedTuple

from flake8_effects.catalog.library import Catalog
from flake8_effects.inference.domain.atom import atom_count, free_unused_atoms
from flake8_effects.inference.findings.walk import Summary, Walker
from flake8_effects.inference.interpreter import entry as interpreter
from flake8_effects.inference.libraries import entry as libraries
from flake8_effects.inference.roots import Entry
from flake8_effects.inference.solver.budget import STEP_LIMIT, OverBudget
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.graph import Solver
from flake8_effects.inference.solver.modes import Pin, Precision, Purpose
from flake8_effects.inference.solver.nodes import Key, Node
from flake8_effects.inference.symbols.program import Program
from flake8_effects.inference.symbols.scopes import Scope
from flake8_effects.project.tree import Tree
from flake8_effects.results import Behaviour, Qualifier
from flake8_effects.taxonomy import SideEffectClass

_MOST_ATOMS = 1_500_000
_MOST_NODES = 100_000
_USUAL_QUESTIONS = 14_000
_ROOMY = 4
_MOST_BITS = _MOST_NODES * _USUAL_QUESTIONS * 3 // 2  # a node may have one for each question
_PRECISE_STEPS = 15_000
_TOO_BIG = Behaviour(
    (),
    SideEffectClass.INDETERMINATE,
    Qualifier.LIMIT,
    True,
    f"passes the limit of {STEP_LIMIT:,} steps for one function",
)


class Trace(NamedTuple):
    """What a result depends on."""

    questions: int  # a bit for each, as `Program` numbers them
    is_complete: bool  # an attempt that passed its budget left no trace

    @classmethod
    def of(cls, roots: Iterable[Node]) -> "Trace":
        questions, is_complete = 0, True
        for root in roots:
            questions |= root.mask
            is_complete &= root.solver.precision is Precision.EXACT
        return cls(questions, is_complete)


class Evaluator:
    """Keeps a family of solvers for each purpose."""

    def __init__(self, tree: Tree, catalog: Catalog) -> None:
        if atom_count() > _MOST_ATOMS:
            gc.collect()  # an evaluator that was dropped is full of cycles
            free_unused_atoms()
        self._atoms_before = atom_count()
        self.program = Program(tree, catalog)
        self._room = _USUAL_QUESTIONS
        self._too_long: set[Entry] = set()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.program.forget_questions()
        self._questions_before = 0
        self._walker = Walker()
        self._solvers: dict[tuple[Purpose, Pin | None], Solver] = {}

    def _solver(self, purpose: Purpose, pin: Pin | None = None) -> Solver:
        if (purpose, pin) not in self._solvers:
            made = Solver(self.program, interpreter, libraries, purpose, pin=pin)
            self._solvers[purpose, pin] = made
        return self._solvers[purpose, pin]

    @property
    def is_overgrown(self) -> bool:
        """Whether to start again with a new one, which costs only time."""
        return atom_count() - self._atoms_before > _MOST_ATOMS

    def move_to(self, tree: Tree) -> None:
        """Look at a newer view of the project, and keep what that leaves standing."""
        changed = self.program.move_to(tree)
        self._too_long.clear()
        for solver in self._solvers.values():
            solver.forget(changed)
        self._walker.forget(sum(1 << number for number in changed))

    def tidy(self) -> None:
        """Drop what was evaluated once there is much of it. Earlier traces then mean nothing."""
        solvers = [each for main in self._solvers.values() for each in main.family]
        nodes = sum(len(each.memo) + len(each.dirty) for each in solvers)
        questions = self.program.question_count
        # There must be room for the greediest root, or each like it would start from nothing.
        self._room = max(self._room, _ROOMY * (questions - self._questions_before))
        self._questions_before = questions
        if nodes > _MOST_NODES or questions > self._room or nodes * questions > _MOST_BITS:
            for solver in solvers:
                solver.clear()
            self._start_afresh()

    def summarise(self, entry: Entry, subject: Scope) -> tuple[Summary, Trace]:
        """All that a call does, with chains that start from `subject`."""
        root = self._call(entry)
        return self._walker.summarise(root, subject, entry.is_served), Trace.of([root])

    def _call(self, entry: Entry) -> Node:
        """Evaluate as precisely as the budget allows."""
        exact = self._solver(Purpose.EFFECTS, entry.flag.pin)
        is_worth_trying = not entry.peers or any(map(self._fits, entry.peers))
        root = (
            (_attempt(exact, entry, entry.scope, _PRECISE_STEPS) if is_worth_trying else None)
            or _attempt(exact.near, entry, entry.scope)
            or _attempt(exact.by_types, entry, entry.scope)
        )
        if root is None:
            root = Node(exact.by_types, entry, entry.scope)
            Frame(root, entry.scope).note(_TOO_BIG, entry.scope.module.path, entry.scope.at)
        return root

    def _fits(self, entry: Entry) -> bool:
        """An attempt that fails leaves nothing in the memo, so that is remembered here."""
        exact = self._solver(Purpose.EFFECTS)
        if entry not in self._too_long and not _attempt(exact, entry, entry.scope, _PRECISE_STEPS):
            self._too_long.add(entry)
        return entry not in self._too_long

    def route(self, entry: Entry) -> Node:
        """Evaluate a dispatcher only as far as the functions that it hands a call to."""
        return _attempt(self._solver(Purpose.ROUTING), entry, entry.scope) or self._call(entry)

    def discover(
        self, key: Key, scope: Scope, limit: int = STEP_LIMIT, pin: Pin | None = None
    ) -> Node | None:
        """Run set-up code. None where it passes the budget."""
        self.tidy()
        return _attempt(self._solver(Purpose.DISCOVERY, pin), key, scope, limit)


def _attempt(solver: Solver, key: Key, scope: Scope, limit: int = STEP_LIMIT) -> Node | None:
    try:
        return solver.root(key, scope, limit)
    except (OverBudget, RecursionError):
        return None
