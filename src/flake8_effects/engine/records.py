"""What is kept of one file's results, with the evidence that says whether they still hold."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeVar

from msgspec import convert
from msgspec.structs import astuple

from flake8_effects.project.questions import BY_NAME, AnyQuestion, FilesMentioning
from flake8_effects.project.tree import Tree
from flake8_effects.results import (
    Behaviour,
    Declaration,
    Finding,
    Inference,
    Place,
    RawFinding,
    Step,
)

Json = Any
_Key = TypeVar("_Key")


class Evidence(NamedTuple):
    tree: str
    files: dict[str, str]
    answers: list[tuple[AnyQuestion, object]]

    @classmethod
    def of(cls, tree: Tree, questions: Iterable[AnyQuestion]) -> "Evidence":
        answers = [(question, tree.ask(question)) for question in list(questions)]
        paths = dict.fromkeys(tree.file_of(question) for question, _ in answers)
        return cls(tree.digest, {path: tree.digest_of(path) for path in paths if path}, answers)

    @classmethod
    def from_json(cls, data: Json) -> "Evidence":
        return cls(
            data[0], data[1], [(BY_NAME[kind](*terms), answer) for kind, terms, answer in data[2]]
        )

    def to_json(self) -> Json:
        answers = [(type(each).__name__, astuple(each), answer) for each, answer in self.answers]
        return self.tree, self.files, answers

    def changed_files(self, tree: Tree) -> set[str]:
        return {path for path, digest in self.files.items() if tree.digest_of(path) != digest}

    def stale(self, tree: Tree) -> int:
        """A bit for each answer that the project no longer gives."""
        changed, is_same_tree = self.changed_files(tree), self.tree == tree.digest
        bits = 0
        for index, (question, answer) in enumerate(self.answers):
            path = tree.file_of(question)
            if (path and path not in changed) or (
                isinstance(question, FilesMentioning) and is_same_tree
            ):
                tree.remember(question, answer)
            elif tree.ask(question) != answer:
                bits |= 1 << index
        return bits

    def is_current(self, tree: Tree) -> bool:
        """Whether nothing at all has changed, line numbers included."""
        return self.tree == tree.digest and not self.changed_files(tree) and not self.stale(tree)


class Outcome(NamedTuple):
    """What a subject's code does, in positions that survive moved lines."""

    findings: list[RawFinding]
    function: Place | None
    useful_assumptions: list[Place]
    depends_on: int  # a bit for each answer in its record's evidence


class FileResult(NamedTuple):
    declarations: list[Declaration]
    idle_assumptions: list[Step]
    sourceless: tuple[str, ...] = ()  # the packages that it needs, with neither model nor source


class FileRecord(NamedTuple):
    token: str  # of the discovery that it belongs to
    is_thorough: bool
    evidence: Evidence
    outcomes: dict[str, Outcome]
    keys: list[str]  # each declaration's outcome
    result: FileResult


def _number(table: dict[_Key, int], key: _Key) -> int:
    return table.setdefault(key, len(table))


def to_json(record: FileRecord) -> Json:
    """Chains share most of their steps, so each is written once."""
    behaviours: dict[Behaviour, int] = {}
    steps: dict[tuple[Place, Step], int] = {}
    outcomes = {}
    for key, declaration in zip(record.keys, record.result.declarations, strict=True):
        raw, function, useful, depends_on = record.outcomes[key]
        findings = [
            [_number(behaviours, behaviour), *[_number(steps, each) for each in zip(places, chain)]]  # noqa: B905
            for (behaviour, places), (_, chain, _) in zip(
                raw, declaration.inference.findings, strict=True
            )
        ]
        outcomes[key] = [findings, function, useful, hex(depends_on)]
    paths: dict[str, int] = {}
    return {
        "head": (record.token, record.is_thorough, record.evidence.to_json()),
        "behaviours": list(behaviours),
        "steps": [
            [_number(paths, place.path), *place[1:], step.line, step.column]
            for place, step in steps
        ],
        "paths": list(paths),
        "outcomes": outcomes,
        "keys": record.keys,
        "declarations": [
            each._replace(inference=Inference(())) for each in record.result.declarations
        ],
        "idle": record.result.idle_assumptions,
    }


def from_json(data: Json) -> FileRecord:
    behaviours = convert(data["behaviours"], list[Behaviour])
    paths = data["paths"]
    places = [Place(paths[path], unit, at, call) for path, unit, at, call, _, _ in data["steps"]]
    steps = [
        Step(paths[path], line, column, call) for path, _, _, call, line, column in data["steps"]
    ]
    outcomes, inferences = {}, {}
    for key, (findings, function, useful, depends_on) in data["outcomes"].items():
        raw = [RawFinding(behaviours[f[0]], tuple([places[n] for n in f[1:]])) for f in findings]
        outcomes[key] = Outcome(
            raw, function and Place(*function), list(map(Place._make, useful)), int(depends_on, 16)
        )
        chains = (Finding(behaviours[f[0]], tuple([steps[n] for n in f[1:]])) for f in findings)
        inferences[key] = Inference(tuple(chains))
    declarations = [
        each._replace(inference=inferences[key])
        for key, each in zip(
            data["keys"], convert(data["declarations"], list[Declaration]), strict=True
        )
    ]
    token, is_thorough, evidence = data["head"]
    result = FileResult(declarations, [Step(*step) for step in data["idle"]])
    return FileRecord(
        token, is_thorough, Evidence.from_json(evidence), outcomes, data["keys"], result
    )
