"""Evaluating one project: its declarations and its functions, as plain results."""

from collections.abc import Iterator
from typing import NamedTuple

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.library import Catalog
from flake8_effects.declarations import dispatch
from flake8_effects.declarations.discovery import Discovery, Position, Subject, discover
from flake8_effects.engine import records
from flake8_effects.engine.records import Json
from flake8_effects.inference import values
from flake8_effects.inference.graph import STEP_LIMIT, Node
from flake8_effects.inference.roots import Entry, Evaluator
from flake8_effects.inference.scopes import ClassScope, FunctionScope, Scope
from flake8_effects.inference.summary import Place, summarise
from flake8_effects.inference.values import Atom
from flake8_effects.inference.world import World
from flake8_effects.project.store import digest
from flake8_effects.project.tree import Question, Tree
from flake8_effects.results import Declaration, Finding, FunctionRef, Inference, Inferred, Step
from flake8_effects.syntax.forms import column_of

# Past these, what was evaluated is dropped between functions, which costs only time.
_MOST_NODES = 40_000
_MOST_QUESTIONS = 6_000
_MOST_ATOMS = 1_500_000
_NO_HANDLER = BEHAVIOURS["unknown"]


class Outcome(NamedTuple):
    """What a subject's code does, with positions that survive moved lines."""

    findings: Json
    function: Place | None
    useful_assumptions: list[Place]
    questions: list[Question]


def _function_place(scope: Scope) -> Place:
    return scope.module.path, scope.unit, scope.at, scope.qualname


class Analysis:
    def __init__(self, tree: Tree, catalog: Catalog) -> None:
        self._generation = values.forget_atoms()
        self._world = World(tree, catalog)
        self._evaluator = Evaluator(self._world)
        self._discovery: Discovery | None = None
        self._fingerprints: dict[Atom, str] = {}

    @property
    def _tree(self) -> Tree:
        return self._world.tree

    def move_to(self, tree: Tree) -> None:
        self._evaluator.forget(self._world.move_to(tree))
        self._discovery = None

    @property
    def is_outdated(self) -> bool:
        """Atoms are process-wide, so only the newest analysis is usable."""
        return self._generation != values.generation or values.atom_count() > _MOST_ATOMS

    @property
    def needs_discovery(self) -> bool:
        return self._discovery is None

    def discovery(self, files: list[str]) -> Discovery:
        if self._discovery is None:
            self._discovery = discover(self._evaluator, files)
        return self._discovery

    def abandoned(self, files: list[str]) -> list[tuple[str, int, str]]:
        """Set-up code that was too much to run, so that its tools are not known."""
        cause = f"its set-up code passes the limit of {STEP_LIMIT:,} steps for one function"
        scopes = dict.fromkeys(self.discovery(files).abandoned)
        return [(s.module.path, self.step(_function_place(s)).line, cause) for s in scopes]

    def _tidy(self) -> None:
        if self._evaluator.size > _MOST_NODES or self._world.question_count > _MOST_QUESTIONS:
            self._evaluator = Evaluator(self._world)
            self._world.forget_questions()

    def fingerprint(self, subject: Subject) -> str:
        """Stands for everything that a subject's outcome depends on, but the project's answers."""
        parts = [subject.tool or "", *subject.siblings, repr(subject.place[0])]
        for scope, handler, _ in subject.entries + subject.dispatchers:
            parts += [repr(scope), *map(self._fingerprint, handler)]
        return digest(*parts, repr([each.takes_params for each in subject.dispatchers]))

    def _fingerprint(self, atom: Atom) -> str:
        if atom not in self._fingerprints:
            parts = [",".join([self._fingerprint(each) for each in part]) for part in atom.parts]
            self._fingerprints[atom] = digest(ascii((atom.kind, atom.tag, atom.marks)), *parts)
        return self._fingerprints[atom]

    def outcome(self, subject: Subject) -> Outcome:
        self._tidy()
        function, others = subject.function, []
        roots = [self._evaluator.call(entry) for entry in subject.entries]
        if subject.dispatchers:
            roots, function, others = dispatch.branch_of(self._evaluator, subject)
        elif roots and isinstance(subject.place[0], ClassScope):
            function = dispatch.own_method(roots[0], subject.place[0]) or function
        start = function if subject.entries and function else None
        summaries = [summarise(root, start or root.scope) for root in roots]
        findings = list(dict.fromkeys(each for summary in summaries for each in summary.findings))
        if subject.tool and not roots:
            scope, at = subject.place
            findings = [(_NO_HANDLER, ((scope.module.path, scope.unit, at, "its handler"),))]
        return Outcome(
            findings,
            _function_place(function) if function else None,
            [each for summary in summaries for each in summary.useful_assumptions],
            self._questions(roots + others, subject.place[0]),
        )

    def _questions(self, roots: list[Node], home: Scope) -> list[Question]:
        mask = self._world.bits_of(home)
        for root in roots:
            mask |= root.mask
        if not all(root.done for root in roots):  # it passed the budget, wherever it had got to
            return [*self._world.questions(mask), ("everything",)]
        return self._world.questions(mask)

    def step(self, place: Place) -> Step:
        path, unit, at, call = place
        return Step(path, self._tree.source(path).line(unit, at), column_of(at), call)

    def _reference(self, place: Place) -> FunctionRef:
        path, line, column, name = self.step(place)
        return FunctionRef(path, name, line, column)

    def _inference(self, findings: Json) -> Inference:
        return Inference(
            tuple(
                Finding(records.behaviour_from(b), tuple(map(self.step, chain)))
                for b, chain in findings
            )
        )

    def declaration(self, subject: Subject, outcome: Outcome) -> Declaration:
        scope, at = subject.place
        function = self._reference(outcome.function) if outcome.function else None
        path, line, column, _ = self.step((scope.module.path, scope.unit, at or scope.at, ""))
        if function and isinstance(scope, ClassScope) and at == scope.at and function.path == path:
            line, column = function.line, function.column
        name = function.name if function else subject.tool or scope.qualname
        inference = self._inference(outcome.findings)
        return Declaration(
            path,
            line,
            column,
            name,
            subject.tool,
            function,
            subject.stated,
            subject.problems,
            inference,
        )

    def idle_assumptions(self, positions: list[Position], useful: set[Place]) -> Iterator[Step]:
        """The `assume` comments that change nothing, for the claims seen or for their function."""
        for scope, at in positions:
            place = (scope.module.path, scope.unit, at, "")
            if place not in useful and isinstance(scope, FunctionScope):
                self._tidy()
                useful = useful | set(
                    summarise(self._evaluator.call(Entry(scope)), scope).useful_assumptions
                )
            if place not in useful:
                yield self.step(place)

    def functions(self, path: str, key: str) -> Iterator[Inferred]:
        """An outermost function and those inside it. Raises SourceError."""
        outer = self._world.function(self._world.module(path), key)
        for scope in outer.with_descendants():
            if isinstance(scope, FunctionScope):
                self._tidy()
                findings = summarise(self._evaluator.call(Entry(scope)), scope).findings
                yield Inferred(self._reference(_function_place(scope)), self._inference(findings))
