"""Evaluating one project: its declarations and its functions, as plain results."""

import threading
from collections.abc import Callable, Iterator
from functools import reduce
from operator import or_

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.library import Catalog
from flake8_effects.declarations.discovery import Discovery, discover
from flake8_effects.declarations.evaluating import summarise_function, summarise_subject
from flake8_effects.declarations.subjects import Subject
from flake8_effects.engine.question_bits import QuestionBits
from flake8_effects.engine.records import Evidence, FileRecord, FileResult, Outcome
from flake8_effects.inference import (
    STEP_LIMIT,
    Branch,
    Entry,
    Evaluator,
    FunctionScope,
    Position,
    Scope,
    Trace,
    place_in,
)
from flake8_effects.project.questions import AnyQuestion, ProjectDigest
from flake8_effects.project.store import digest
from flake8_effects.project.tree import Tree
from flake8_effects.results import (
    Declaration,
    Finding,
    FunctionRef,
    Inference,
    Inferred,
    Place,
    RawFinding,
    Step,
)
from flake8_effects.rules.checking import claims_in
from flake8_effects.syntax.forms import column_of

# Workspaces share one table of atoms, which must not be swept while another thread evaluates.
_EVALUATING = threading.RLock()


def _function_place(scope: Scope) -> Place:
    return place_in(scope, scope.at, scope.qualname)


def _unknown(subject: Subject, what: str) -> RawFinding:
    return RawFinding(BEHAVIOURS["unknown"], (place_in(*subject.place, what),))


class Analysis:
    def __init__(self, tree: Tree, catalog: Catalog) -> None:
        with _EVALUATING:
            self._evaluator = Evaluator(tree, catalog)
        self._program = self._evaluator.program
        self._discoveries: dict[tuple[str, ...], Discovery] = {}
        self._steps: dict[Place, Step] = {}

    @property
    def _tree(self) -> Tree:
        return self._program.tree

    def move_to(self, tree: Tree) -> None:
        self._evaluator.move_to(tree)
        self._discoveries = {}
        self._steps = {}

    @property
    def is_outdated(self) -> bool:
        return self._evaluator.is_overgrown

    def discovery(self, files: Callable[[], list[str]], sought: tuple[str, ...]) -> Discovery:
        if sought not in self._discoveries:
            with _EVALUATING:
                self._discoveries[sought] = discover(self._evaluator, files(), sought)
        return self._discoveries[sought]

    def abandoned(self, discovery: Discovery) -> list[tuple[str, int, str]]:
        """Set-up code that was too much to run, so that its tools are not known."""
        cause = f"its set-up code passes the limit of {STEP_LIMIT:,} steps for one function"
        scopes = dict.fromkeys(discovery.abandoned)
        return [(s.module.path, self.step(_function_place(s)).line, cause) for s in scopes]

    def _key(self, subject: Subject) -> str:
        """Stands for everything that a subject's outcome depends on, but the project's answers."""
        calls = (
            each.fingerprint for each in (*subject.entries, subject.routing, subject.shared) if each
        )
        return digest(subject.tool or "", repr((subject.place, subject.flags)), *calls)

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
        questions = QuestionBits(self._program, asked)
        outcomes: dict[str, Outcome] = {}
        rows = []
        for subject in discovery.subjects.get(path, ()):
            with _EVALUATING:
                key = self._key(subject)
            is_wanted = thorough or bool(claims_in(subject.stated)) or subject.origin.runs_unasked
            if key not in known and not is_wanted:
                key = "unevaluated " + key
            if key not in known:
                with _EVALUATING:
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

    def _outcome(self, subject: Subject, is_wanted: bool, questions: QuestionBits) -> Outcome:
        self._evaluator.tidy()
        branch = Branch(list(subject.entries), subject.function, Trace.of([]))
        if subject.routing:
            branch = subject.routing.branch(self._evaluator)
        entries = branch.entries if is_wanted else []
        results = summarise_subject(self._evaluator, subject, entries)
        summaries, traces = [summary for summary, _ in results], [trace for _, trace in results]
        findings = list(dict.fromkeys(each for summary in summaries for each in summary.findings))
        if subject.tool and not results:
            findings.append(
                _unknown(subject, "its unevaluated code" if branch.entries else "its handler")
            )
        return Outcome(
            findings,
            _function_place(branch.function) if branch.function else None,
            [each for summary in summaries for each in summary.useful_assumptions],
            self._depends_on([*traces, branch.trace], subject.place.scope, questions),
        )

    def _depends_on(self, traces: list[Trace], home: Scope, questions: QuestionBits) -> int:
        """Add what was asked to `questions`, and give their bits there."""
        own = (1 << number for number in self._program.questions_of(home))
        bits = questions.bits(reduce(or_, (*own, *(trace.questions for trace in traces))))
        is_traced = all(trace.is_complete for trace in traces)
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
        function = self._reference(outcome.function) if outcome.function else None
        path, line, column, _ = self.step(place_in(*subject.place))
        name = function.name if function else subject.tool or subject.place.scope.qualname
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
            subject.origin,
        )

    def _idle_assumptions(
        self, positions: list[Position], useful: set[Place], questions: QuestionBits
    ) -> Iterator[Step]:
        """The `assume` comments that change nothing, for the claims seen or for their function."""
        for scope, at in positions:
            place = place_in(scope, at)
            if place not in useful and isinstance(scope, FunctionScope):
                self._evaluator.tidy()
                with _EVALUATING:
                    summary, trace = self._evaluator.summarise(Entry(scope), scope)
                self._depends_on([trace], scope, questions)
                useful = useful | set(summary.useful_assumptions)
            if place not in useful:
                yield self.step(place)

    def functions(self, path: str, key: str, subjects: list[Subject]) -> Iterator[Inferred]:
        """An outermost function and those inside it. Raises SourceError."""
        outer = self._program.function(self._program.module(path), key)
        # A tool has what its framework runs for it, and the closure that it was registered with.
        tools = {s.function: s for s in subjects if s.tool and s.function and s.entries}
        for scope in outer.with_descendants():
            if isinstance(scope, FunctionScope):
                self._evaluator.tidy()
                with _EVALUATING:
                    results = summarise_function(self._evaluator, scope, tools.get(scope))
                found = (each for summary, _ in results for each in summary.findings)
                findings = list(dict.fromkeys(found))
                yield Inferred(self._reference(_function_place(scope)), self._inference(findings))
