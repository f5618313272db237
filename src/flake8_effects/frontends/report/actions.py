"""What a tool does, in a reviewer's words: one action for each verb and target."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import Literal, NamedTuple

from flake8_effects.frontends.manifests.entries import Touched, is_unproven
from flake8_effects.results import MUTATING, Finding, Inference, Qualifier, Target
from flake8_effects.rules.messages import ShowPath, call_text
from flake8_effects.taxonomy import Effect, SideEffectClass

Sign = Literal["", "+", "-"]  # against another version: gained or lost


class Verb(StrEnum):
    """The gravest first."""

    DELETES = "deletes"
    RUNS = "runs"
    SENDS = "sends to"
    WRITES = "writes"
    UNKNOWN = "unknown"
    EXCUSED = "excused"
    FETCHES = "fetches"
    VARIABLES = "reads env"
    READS = "reads"
    TOLERATED = "tolerated"
    HOUSEKEEPING = "housekeeping"


class Ability(StrEnum):
    """The gravest first."""

    DESTROY = "destroy"
    RUN = "run"
    SEND = "send"
    WRITE = "write"
    UNKNOWN = "unknown"


GRAVE = (Verb.DELETES, Verb.RUNS, Verb.SENDS, Verb.WRITES)
_CHANGES = {Ability.DESTROY: Verb.DELETES, Ability.SEND: Verb.SENDS, Ability.WRITE: Verb.WRITES}
_OF_A_PROGRAM = {Ability.DESTROY: "destroys", Ability.SEND: "sends", Ability.WRITE: "writes"}
_DOUBTS = {
    Qualifier.LIMIT: "cannot be read",
    Qualifier.OPTION: "the caller can pass options",
    Qualifier.RUNTIME: "known only at run time",
    Qualifier.MUTATING_NAME: "its name says it mutates",
    Qualifier.PROBABLY_READS: "known in part",
}


class Action(NamedTuple):
    verb: Verb
    kind: str  # a target's, or "call" where the code shows no target
    name: str
    detail: str = ""  # for a host, the verb and the path
    remarks: tuple[str, ...] = ()
    abilities: frozenset[Ability] = frozenset()
    finding: Finding | None = None  # the shortest way there; a manifest holds none
    sign: Sign = ""

    @property
    def bare_subject(self) -> str:
        """A name that is nothing but a hole says less than its kind does."""
        return f"some {self.kind}" if self.name == "{}" else self.name

    @property
    def subject(self) -> str:
        """With its kind, where neither the verb nor the name's shape tells it."""
        is_unclear = self.kind in ("table", "memory", "variable") and self.verb != Verb.VARIABLES
        return f"{self.kind} {self.name}" if is_unclear and self.name != "{}" else self.bare_subject

    @property
    def identity(self) -> tuple[object, ...]:
        return self.verb, self.kind, self.name, self.detail, self.remarks


def is_chore(finding: Finding) -> bool:
    """Whether it is no part of a tool's work. A tool gets its arguments as its own copy."""
    return finding.has(Qualifier.HOUSEKEEPING | Qualifier.GUESSED | Qualifier.ARGUMENT)


def actions_of(inference: Inference, show: ShowPath) -> list[Action]:
    found = [each for finding in inference.findings for each in _of_finding(finding, show)]
    found += [
        each._replace(verb=Verb.TOLERATED, abilities=frozenset())
        for tolerated in inference.tolerated
        for each in _of_finding(tolerated.finding, show)
    ]
    return merged(found)


def merged(actions: Iterable[Action]) -> list[Action]:
    """Without repeats, and the gravest first."""
    found: dict[object, Action] = {}
    for each in actions:
        key = each.verb, each.kind, each.name, each.detail, each.sign
        twins = sorted([found.get(key, each), each], key=_lacks)  # the graver one's chain is kept
        remarks = tuple(sorted({*twins[0].remarks, *twins[1].remarks}))
        abilities = twins[0].abilities | twins[1].abilities
        found[key] = twins[0]._replace(remarks=remarks, abilities=abilities)
    return sorted(found.values(), key=_order)


def _lacks(action: Action) -> list[bool]:
    return [each not in action.abilities for each in Ability]


def _order(action: Action) -> tuple[object, ...]:
    is_plain_doubt = action.verb is Verb.UNKNOWN and not action.remarks
    rank = list(Verb).index(action.verb)
    is_vague = action.kind in ("memory", "call")
    return action.sign, rank, is_plain_doubt, _lacks(action), is_vague, action.identity


def action_of(touched: Touched, finding: Finding | None = None) -> Action:
    """As much as a manifest can say."""
    target = Target(touched.kind, touched.name, touched.access)
    verb = Verb.HOUSEKEEPING if touched.housekeeping else _verb(target)
    remarks = (touched.housekeeping or "", "the caller picks" * touched.chosen)
    abilities = _abilities(finding) if finding and verb in GRAVE else frozenset[Ability]()
    return Action(verb, *target[:2], "", tuple(filter(None, remarks)), abilities, finding)


def _abilities(finding: Finding) -> frozenset[Ability]:
    behaviour, is_work = finding.behaviour, not is_chore(finding)
    destroys = Effect.DESTRUCTIVE in behaviour.effects
    able = {
        Ability.DESTROY: is_work and destroys,
        Ability.RUN: not {Effect.EXECUTE, Effect.SPAWN}.isdisjoint(behaviour.effects),
        Ability.SEND: is_work and behaviour.side_effect_class is SideEffectClass.MUTATES_EXTERNAL,
        Ability.WRITE: is_work
        and behaviour.side_effect_class is SideEffectClass.MUTATES_LOCAL
        and not destroys,
        Ability.UNKNOWN: is_unproven(finding),
    }
    return frozenset(each for each, is_able in able.items() if is_able)


def _verb(target: Target) -> Verb:
    if target.access == "read":
        return {"host": Verb.FETCHES, "variable": Verb.VARIABLES}.get(target.kind, Verb.READS)
    if target.access == "write":
        return Verb.SENDS if target.kind == "host" else Verb.WRITES
    return Verb.RUNS if target.access == "run" else Verb.DELETES


def _of_finding(finding: Finding, show: ShowPath) -> Iterator[Action]:
    behaviour, abilities = finding.behaviour, _abilities(finding)
    call = call_text(finding, show)
    for target in behaviour.targets:
        yield _of_target(target, finding, abilities)
    is_named = any(each.access != "read" for each in behaviour.targets)
    if verb := None if is_named else _verb_of_call(finding, abilities):
        yield Action(verb, "call", call, "", _chore_kind(finding), abilities, finding)
    if Ability.UNKNOWN in abilities and not finding.has(Qualifier.GUESSED):
        why = tuple(text for each, text in _DOUBTS.items() if finding.has(each))[:1]
        yield Action(Verb.UNKNOWN, "call", call, "", why, frozenset({Ability.UNKNOWN}), finding)


def _of_target(target: Target, finding: Finding, abilities: frozenset[Ability]) -> Action:
    verb, remarks = _verb(target), ("the caller picks",) * target.chosen
    if verb is Verb.RUNS:
        remarks += tuple(text for each, text in _OF_A_PROGRAM.items() if each in abilities)[:1]
    elif verb not in GRAVE:
        abilities = frozenset()
    elif is_chore(finding):
        verb, remarks = _chore_verb(finding), _chore_kind(finding)
    detail = target.detail if target.kind == "host" else ""
    return Action(verb, target.kind, target.name, detail, remarks, abilities, finding)


def _verb_of_call(finding: Finding, abilities: frozenset[Ability]) -> Verb | None:
    """For a call that shows no changed target."""
    behaviour = finding.behaviour
    if Ability.RUN in abilities:
        return Verb.RUNS
    if is_chore(finding) and (behaviour.side_effect_class in MUTATING or abilities):
        return _chore_verb(finding)
    if verb := next((verb for each, verb in _CHANGES.items() if each in abilities), None):
        return verb
    if behaviour.targets or abilities or not behaviour.effects:
        return None
    return Verb.FETCHES if Effect.NETWORK in behaviour.effects else Verb.READS


def _chore_verb(finding: Finding) -> Verb:
    return Verb.EXCUSED if finding.has(Qualifier.GUESSED) else Verb.HOUSEKEEPING


def _chore_kind(finding: Finding) -> tuple[str, ...]:
    if finding.has(Qualifier.ARGUMENT):
        return ("its arguments",)
    kind = finding.behaviour.housekeeping
    return (kind.value,) if kind and is_chore(finding) else ()
