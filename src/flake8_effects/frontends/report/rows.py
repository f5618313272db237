"""A row for each tool, which every format shows."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from flake8_effects.frontends.manifests import collecting
from flake8_effects.frontends.manifests.entries import FUNCTIONS, Entry, Key, entry_of, joined
from flake8_effects.frontends.output.wording import effect_text, place_text
from flake8_effects.frontends.report.actions import Ability, Action, actions_of, is_chore
from flake8_effects.results import Declaration, Finding, Ground, Inference, Verdict
from flake8_effects.rules.approval import needing_approval
from flake8_effects.rules.checking import check
from flake8_effects.rules.messages import ShowPath, truth_text
from flake8_effects.taxonomy import PRECEDENCE, Effect

Cell = Literal["yes", "housekeeping", "unknown", "no"]
Status = Literal["", "new", "changed", "removed"]
_GAPS = {"handler": "no handler was found", "hints": "hints that cannot be worked out"}


class Claim(NamedTuple):
    text: str  # as it is written
    verdict: Verdict
    code: str = ""  # of its report, if it gets one by default
    truth: str = ""
    cause: Finding | None = None


class Shift(NamedTuple):
    """One thing that differs from the other version."""

    what: str
    old: str
    new: str
    is_gain: bool


class Row(NamedTuple):
    key: Key
    entry: Entry
    places: tuple[str, ...] = ()
    effect: str = ""
    cells: tuple[Cell, ...] = ()  # in PRECEDENCE order
    claims: tuple[Claim, ...] = ()
    actions: tuple[Action, ...] = ()
    own_word: tuple[str, ...] = ()  # what the project says of itself, and this row takes as true
    lacks_approval: bool = False  # it should be asked for, and its framework offers that
    inference: Inference | None = None  # None where it comes from a manifest
    status: Status = ""
    shifts: tuple[Shift, ...] = ()
    newly_able: frozenset[Ability] = frozenset()  # what a manifest shows even with no targets

    @property
    def name(self) -> str:
        return self.key[1]

    @property
    def class_name(self) -> str:
        return self.entry.side_effect_class.name if self.entry.side_effect_class else ""

    @property
    def abilities(self) -> frozenset[Ability]:
        """Against another version, those in which it gains."""
        return self.newly_able.union(*(a.abilities for a in self.actions if a.sign != "-"))

    @property
    def only_reads(self) -> bool:
        """Proven to, housekeeping aside."""
        return bool((self.entry.hints or {}).get("readOnlyHint"))

    @property
    def may_run_ahead(self) -> bool:
        return bool(self.entry.side_effect_class and self.entry.side_effect_class.is_speculatable())

    @property
    def is_wrong(self) -> bool:
        return any(each.verdict is Verdict.VIOLATED for each in self.claims)

    @property
    def is_gain(self) -> bool:
        has_more = any(each.sign == "+" for each in self.actions)
        return self.status == "new" or has_more or any(each.is_gain for each in self.shifts)


def rows_of(found: collecting.Found, show: ShowPath) -> list[Row]:
    """A declared function that is a tool's handler has no row, since its claims are the tool's."""
    declared = {
        each.function: each for key, some in found.items() if key[0] == FUNCTIONS for each in some
    }
    handlers = {each.function for some in found.values() for each in some if each.tool}
    rows = []
    for key, declarations in found.items():
        if key[0] != FUNCTIONS:
            also = [declared[each.function] for each in declarations if each.function in declared]
            rows.append(_row(key, declarations, also, show))
        elif any(each.function not in handlers for each in declarations):
            rows.append(_row(key, declarations, [], show))
    return riskiest_first(rows)


def riskiest_first(rows: list[Row]) -> list[Row]:
    def order(row: Row) -> tuple[object, ...]:
        abilities = row.abilities
        lacks = [each not in abilities for each in Ability]
        gravest = [*lacks, False].index(False)
        milder = [cell != "yes" for cell in row.cells]
        return (
            row.status == "removed",
            row.only_reads,
            gravest,
            not row.is_wrong,
            lacks,
            milder,
            row.name,
        )

    return sorted(rows, key=order)


def _row(key: Key, declarations: list[Declaration], also: list[Declaration], show: ShowPath) -> Row:
    inference = joined(declarations)
    places = ((each.function or each) for each in declarations)
    claims = {c[:3]: c for each in (*declarations, *also) for c in _claims(each, show)}
    own_word = (_ground(each, show) for each in inference.grounds if each.kind != "dependency")
    return Row(
        key,
        entry_of(declarations),
        tuple(dict.fromkeys(place_text(each.path, each.line, show) for each in places)),
        effect_text(inference),
        tuple(_cell(each, inference) for each in PRECEDENCE),
        tuple(claims.values()),
        tuple(actions_of(inference, show)),
        tuple(dict.fromkeys(own_word)),
        any(map(needing_approval, declarations)),
        inference,
    )


def _cell(effect: Effect, inference: Inference) -> Cell:
    having = [each for each in inference.findings if effect in each.behaviour.effects]
    if not all(map(is_chore, having)):
        return "yes"
    if any(each.behaviour.open_ended for each in inference.findings):
        return "unknown"
    return "housekeeping" if having else "no"


def _claims(declaration: Declaration, show: ShowPath) -> Iterator[Claim]:
    """Judged afresh, since no `# noqa`, `ignore` or baseline hides anything from a reviewer."""
    checked, diagnostics = check(declaration, show)
    reports = {d.claim: d for d in diagnostics if d.causes}
    for name, verdict in checked.verdicts.items():
        claim = Claim(_written(name, declaration.stated.get(name)), verdict)
        report = reports.get(name)
        if report and (verdict is Verdict.VIOLATED or not report.code.startswith("SFX9")):
            truth = truth_text(report.code, name, report.causes[0])
            claim = claim._replace(code=report.code, truth=truth, cause=report.causes[0])
        yield claim


def _written(name: str, value: object) -> str:
    if name in ("effect", "side_effect_class"):
        return str(value).upper()
    if name.endswith("Hint"):
        return f"{name}={value}"
    return f"{name} ({value})" if isinstance(value, str) else _GAPS.get(name, name)


def _ground(ground: Ground, show: ShowPath) -> str:
    if ground.kind == "assume":
        return f"assume at {place_text(ground.name, ground.line, show)}"
    return f"model {show(ground.name)}" if ground.kind == "model" else f"tolerate {ground.name}"
