"""Evaluating one project: its declarations and its functions, as plain results."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.library import Catalog
from flake8_effects.declarations import dispatch
from flake8_effects.declarations.discovery import Discovery, Position, Subject, discover
from flake8_effects.engine.dependencies import Dependencies
from flake8_effects.engine.records import (
    Evidence,
    FileRecord,
    FileResult,
    Outcome,
    Place,
    RawFinding,
)
from flake8_effects.inference import values
from flake8_effects.inference.budget import STEP_LIMIT
from flake8_effects.inference.nodes import Node
from flake8_effects.inference.roots import Entry, Evaluator
from flake8_effects.inference.scopes import FunctionScope, Scope
from flake8_effects.inference.summary import summarise
from flake8_effects.inference.values import Atom
from flake8_effects.inference.world import World
from flake8_effects.project.questions import AnyQuestion, ProjectDigest
from flake8_effects.project.store import digest
from flake8_effects.project.tree import Tree
from flake8_effects.results import Declaration, Finding, FunctionRef, Inference, Inferred, Step
from flake8_effects.rules.checking import claims_in
from flake8_effects.syntax.forms import column_of

# Past this, an analysis is started again between files, which costs only time.
_MOST_ATOMS = 1_500_000


def _function_place(scope: Scope) -> Place:
    return scope.module.path, scope.unit, scope.at, scope.qualname


def _unknown(subject: Subject, what: str) -> RawFinding:
    scope, at = subject.place
    return BEHAVIOURS["unknown"], ((scope.module.path, scope.unit, at or scope.at, what),)


class Analysis:
    def __init__(self, tree: Tree, catalog: Catalog) -> None:
        self._generation = values.forget_atoms()
        self._world = World(tree, catalog)
        self._evaluator = Evaluator(self._world)
        self._discovery: Discovery | None = None
        self._fingerprints: dict[Atom, str] = {}
        self._steps: dict[Place, Step] = {}

    @property
    def _tree(self) -> Tree:
        return self._world.tree

    def move_to(self, tree: Tree) -> None:
        self._evaluator.forget(self._world.move_to(tree))
        self._discovery = None
        self._steps = {}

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

    def _key(self, subject: Subject) -> str:
        """Stands for everything that a subject's outcome depends on, but the project's answers."""
        parts = [subject.tool or "", *subject.siblings, repr((subject.place, subject.unseen))]
        for scope, handler, _ in subject.entries + subject.dispatchers:
            parts += [repr(scope), *map(self._fingerprint, handler)]
        return digest(*parts, repr([each.takes_params for each in subject.dispatchers]))

    def _fingerprint(self, atom: Atom) -> str:
        if atom not in self._fingerprints:
            parts = [",".join([self._fingerprint(each) for each in part]) for part in atom.parts]
            self._fingerprints[atom] = digest(ascii((atom.kind, atom.tag, atom.marks)), *parts)
        return self._fingerprints[atom]

    def record(
        self,
        path: str,
        discovery: Discovery,
        earlier: FileRecord | None,
        token: str,
        thorough: bool,
    ) -> FileRecord:
        """A file's results. What no change to the project touches is taken from `earlier`."""
        asked, known, resolved = self._reusable(earlier)
        questions = Dependencies(self._world, asked)
        outcomes: dict[str, Outcome] = {}
        rows = []
        for subject in discovery.subjects.get(path, ()):
            key = self._key(subject)
            is_wanted = thorough or bool(claims_in(subject.stated))
            if key not in known and not is_wanted:
                key = "unevaluated " + key
            if key not in known:
                known[key] = self._outcome(subject, is_wanted, questions)
            outcomes[key] = known[key]
            inference = resolved.get(key) or self._inference(known[key].findings)
            rows.append((self._declaration(subject, known[key], inference), key))
        rows.sort(key=lambda row: (row[0].line, row[0].column, row[0].tool or "", row[0].name))
        useful = {place for each in outcomes.values() for place in each.useful_assumptions}
        idle = list(self._idle_assumptions(discovery.assumptions.get(path, []), useful, questions))
        result = FileResult([declaration for declaration, _ in rows], idle)
        evidence = Evidence.of(self._tree, questions.numbers)
        return FileRecord(token, thorough, evidence, outcomes, [key for _, key in rows], result)

    def _reusable(
        self, earlier: FileRecord | None
    ) -> tuple[list[AnyQuestion], dict[str, Outcome], dict[str, Inference]]:
        """A record's questions, the outcomes that still hold, and those whose lines do too."""
        if earlier is None:
            return [], {}, {}
        stale, answers = earlier.evidence.stale(self._tree), earlier.evidence.answers
        known = {key: each for key, each in earlier.outcomes.items() if not each.depends_on & stale}
        used = reduce(or_, (each.depends_on for each in earlier.outcomes.values()), 0)
        if not known or used.bit_count() * 2 < len(answers):  # mostly questions of the past
            return [], {}, {}
        changed = earlier.evidence.changed_files(self._tree)
        moved = sum(1 << n for n, (each, _) in enumerate(answers) if Tree.file_of(each) in changed)
        resolved = {
            key: declaration.inference
            for key, declaration in zip(earlier.keys, earlier.result.declarations, strict=True)
            if key in known and known[key].depends_on and not known[key].depends_on & moved
        }
        return [question for question, _ in answers], known, resolved

    def _outcome(self, subject: Subject, is_wanted: bool, questions: Dependencies) -> Outcome:
        self._evaluator.tidy()
        branch = dispatch.Branch(list(subject.entries), subject.function, [])
        if subject.dispatchers:
            branch = dispatch.branch_of(self._evaluator, subject)
        roots = [self._evaluator.call(entry) for entry in branch.entries if is_wanted]
        summaries = [summarise(root, subject.function or root.scope) for root in roots]
        findings = list(dict.fromkeys(each for summary in summaries for each in summary.findings))
        if subject.unseen:
            findings.append(_unknown(subject, f"{subject.unseen.qualname}, which calls it"))
        if subject.tool and not roots:
            findings.append(
                _unknown(subject, "its unevaluated code" if branch.entries else "its handler")
            )
        return Outcome(
            findings,
            _function_place(branch.function) if branch.function else None,
            [each for summary in summaries for each in summary.useful_assumptions],
            self._depends_on(roots + branch.evidence, subject.place[0], questions),
        )

    def _depends_on(self, roots: list[Node], home: Scope, questions: Dependencies) -> int:
        """Add what `roots` asked to `questions`, and give their bits there."""
        own = (1 << number for number in self._world.questions_of(home))
        bits = questions.bits(reduce(or_, (*own, *(root.mask for root in roots))))
        # What passed the budget left no trace.
        is_traced = all(root.is_precise for root in roots)
        return bits if is_traced else bits | questions.bit(ProjectDigest())

    def step(self, place: Place) -> Step:
        step = self._steps.get(place)
        if step is None:
            path, unit, at, call = place
            line = self._tree.source(path).line(unit, at)
            step = self._steps[place] = Step(path, line, column_of(at), call)
        return step

    def _reference(self, place: Place) -> FunctionRef:
        path, line, column, name = self.step(place)
        return FunctionRef(path, name, line, column)

    def _inference(self, findings: list[RawFinding]) -> Inference:
        return Inference(tuple([Finding(b, tuple(map(self.step, chain))) for b, chain in findings]))

    def _declaration(self, subject: Subject, outcome: Outcome, inference: Inference) -> Declaration:
        scope, at = subject.place
        function = self._reference(outcome.function) if outcome.function else None
        path, line, column, _ = self.step((scope.module.path, scope.unit, at or scope.at, ""))
        name = function.name if function else subject.tool or scope.qualname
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

    def _idle_assumptions(
        self, positions: list[Position], useful: set[Place], questions: Dependencies
    ) -> Iterator[Step]:
        """The `assume` comments that change nothing, for the claims seen or for their function."""
        for scope, at in positions:
            place = (scope.module.path, scope.unit, at, "")
            if place not in useful and isinstance(scope, FunctionScope):
                self._evaluator.tidy()
                root = self._evaluator.call(Entry(scope))
                self._depends_on([root], scope, questions)
                useful = useful | set(summarise(root, scope).useful_assumptions)
            if place not in useful:
                yield self.step(place)

    def functions(self, path: str, key: str, subjects: list[Subject]) -> Iterator[Inferred]:
        """An outermost function and those inside it. Raises SourceError."""
        outer = self._world.function(self._world.module(path), key)
        # A nested tool has the closure that it was registered with.
        tools = {
            s.function: s.entries for s in subjects if s.tool and s.function and s.function.captured
        }
        for scope in outer.with_descendants():
            if isinstance(scope, FunctionScope):
                self._evaluator.tidy()
                roots = map(self._evaluator.call, tools.get(scope) or (Entry(scope),))
                findings = [each for root in roots for each in summarise(root, scope).findings]
                yield Inferred(self._reference(_function_place(scope)), self._inference(findings))
