"""Whether findings fit a claim."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from flake8_effects.results import MUTATING, Behaviour, Finding, Inference, Qualifier, Verdict
from flake8_effects.taxonomy import Effect, SideEffectClass

_MOST_CERTAIN_FIRST = (
    *("SFX101", "SFX102", "SFX103", "SFX104", "SFX111", "SFX112", "SFX113", "SFX114"),
    *("SFX106", "SFX906", "SFX201", "SFX204", "SFX203", "SFX202", "SFX105", "SFX904"),
)
_PROVEN = ("SFX1", "SFX906")
_FRESH_FILE = Qualifier.OVERWRITES | Qualifier.RANDOM_TARGET
_FITS = ""
_QUIET = "unproven"
Test = Callable[[Behaviour], str]  # gives a code, _QUIET or _FITS


class Judgement(NamedTuple):
    verdict: Verdict
    code: str | None  # the one report that the claim gets
    causes: tuple[Finding, ...]  # what breaks it, or else what keeps it unproven
    blockers: tuple[Finding, ...]


def _is_untold(behaviour: Behaviour) -> bool:
    return behaviour.side_effect_class is SideEffectClass.INDETERMINATE


def _doubt(behaviour: Behaviour, forbids_mutation: bool, needs_resolving: bool) -> str:
    """The code for a behaviour that is not known well enough for a claim."""
    qualifiers = behaviour.qualifiers
    if qualifiers & Qualifier.RUNTIME:
        return "SFX201"
    if qualifiers & Qualifier.OPTION and forbids_mutation:
        return "SFX204"
    is_unresolved = bool(qualifiers & Qualifier.UNRESOLVED) and needs_resolving
    if qualifiers & Qualifier.MUTATING_NAME and forbids_mutation and not is_unresolved:
        return "SFX203"
    return "SFX202" if is_unresolved else _QUIET


def _unless_housekeeping(behaviour: Behaviour, code: str) -> str:
    return "SFX105" if behaviour.qualifiers & Qualifier.HOUSEKEEPING else code


def _effect_test(ceiling: Effect) -> Test:
    def test(behaviour: Behaviour) -> str:
        if any(effect > ceiling for effect in behaviour.effects):
            return _unless_housekeeping(behaviour, "SFX101")
        is_read = ceiling is Effect.READ
        may_write = is_read and _is_untold(behaviour) and behaviour.qualifiers & Qualifier.RUNTIME
        most = Effect.NETWORK if _may_download(behaviour) else Effect.DESTRUCTIVE
        if ceiling >= most or not (behaviour.open_ended or may_write):
            return _FITS
        return _QUIET if behaviour.is_a_command else _doubt(behaviour, is_read, is_read)

    return test


def _may_download(behaviour: Behaviour) -> bool:
    """Whether it reads what may be a file and may be a URL."""
    is_read_only = behaviour.side_effect_class is SideEffectClass.READ_ONLY
    return behaviour.open_ended and is_read_only and behaviour.effects == (Effect.READ,)


def _class_test(ceiling: SideEffectClass, code: str) -> Test:
    def test(behaviour: Behaviour) -> str:
        found = behaviour.side_effect_class
        if ceiling in (SideEffectClass.MUTATES_EXTERNAL, SideEffectClass.INDETERMINATE):
            return _FITS
        if found in MUTATING and found is not ceiling:
            return _unless_housekeeping(behaviour, code)
        varies = found is SideEffectClass.READ_ONLY or (_is_untold(behaviour) and behaviour.effects)
        if ceiling is SideEffectClass.PURE and varies:
            return _QUIET if behaviour.qualifiers & Qualifier.UNCERTAIN else "SFX104"
        if not _is_untold(behaviour):
            return _FITS
        stays_local = not behaviour.open_ended and all(e <= Effect.WRITE for e in behaviour.effects)
        stays_local = stays_local and bool(behaviour.qualifiers & Qualifier.RUNTIME)
        if ceiling is SideEffectClass.MUTATES_LOCAL and (
            stays_local or behaviour.is_at_worst_local
        ):
            return _FITS
        return _doubt(behaviour, ceiling.is_speculatable(), ceiling.is_speculatable())

    return test


def _tolerated(behaviour: Behaviour) -> str | None:
    """Hints allow housekeeping, and changes to arguments, which a tool gets as its own copy."""
    if behaviour.qualifiers & Qualifier.GUESSED:
        return _QUIET
    return _FITS if behaviour.qualifiers & (Qualifier.HOUSEKEEPING | Qualifier.ARGUMENT) else None


def _read_only(behaviour: Behaviour) -> str:
    if behaviour.side_effect_class in MUTATING or _may_change_an_argument(behaviour):
        tolerated = _tolerated(behaviour)
        return "SFX111" if tolerated is None else tolerated
    return _doubt(behaviour, True, False) if _is_untold(behaviour) else _FITS


def _as_read_only(code: str, among: Qualifier = Qualifier.NONE) -> Test:
    """For a claim that is judged as `readOnlyHint=True` is, under a code of its own."""

    def test(behaviour: Behaviour) -> str:
        outcome = _read_only(behaviour) if behaviour.qualifiers & among == among else _FITS
        return code if outcome == "SFX111" else outcome

    return test


def _not_destructive(behaviour: Behaviour) -> str:
    if behaviour.qualifiers & Qualifier.ASSUMED_ADDITIVE:
        return _FITS
    if Effect.DESTRUCTIVE in behaviour.effects:
        tolerated = _tolerated(behaviour)
        return "SFX112" if tolerated is None else tolerated
    if behaviour.open_ended and not behaviour.side_effect_class.is_speculatable():
        return _QUIET if behaviour.is_a_command else _doubt(behaviour, False, False)
    overwrites = Qualifier.OVERWRITES | Qualifier.CHOSEN_TARGET
    is_risky = behaviour.qualifiers & overwrites == overwrites and _tolerated(behaviour) is None
    if is_risky:
        return "SFX904"
    if behaviour.side_effect_class in MUTATING and _tolerated(behaviour) == _FITS:
        return _FITS
    # Under a fresh random name there is nothing to overwrite.
    replaces = behaviour.qualifiers & _FRESH_FILE == Qualifier.OVERWRITES
    return _QUIET if replaces or behaviour.qualifiers & Qualifier.ALTERS else _FITS


def _closed_world(behaviour: Behaviour) -> str:
    if behaviour.qualifiers & Qualifier.CHOSEN_HOST:
        return "SFX113"
    return _QUIET if behaviour.open_ended or behaviour.qualifiers & Qualifier.OPEN_HOST else _FITS


def _idempotent(behaviour: Behaviour) -> str:
    if behaviour.qualifiers & Qualifier.ASSUMED_IDEMPOTENT:
        return _FITS
    if behaviour.side_effect_class not in MUTATING:
        return _QUIET if _is_untold(behaviour) else _FITS
    if (tolerated := _tolerated(behaviour)) is not None:
        return tolerated
    is_destructive = Effect.DESTRUCTIVE in behaviour.effects
    if behaviour.qualifiers & (Qualifier.APPENDS | Qualifier.RANDOM_TARGET) and not is_destructive:
        return "SFX114"
    if behaviour.qualifiers & Qualifier.ALTERS:
        return _QUIET
    return _FITS if is_destructive or behaviour.qualifiers & Qualifier.OVERWRITES else _QUIET


# The value with which each hint restricts a tool, and its test.
HINT_CLAIMS: dict[str, tuple[bool, Test]] = {
    "readOnlyHint": (True, _read_only),
    "destructiveHint": (False, _not_destructive),
    "idempotentHint": (True, _idempotent),
    "openWorldHint": (False, _closed_world),
}


@cache
def _remembering_test(claim: str, value: object) -> Test:
    return cache(_test_for(claim, value))


def _test_for(claim: str, value: object) -> Test:
    if claim == "effect":
        return _effect_test(Effect(str(value)))
    if claim == "side_effect_class":
        return _class_test(SideEffectClass(str(value)), "SFX102")
    if claim == "safe":
        return _as_read_only("SFX906")
    if claim == "read_only_when":
        return _as_read_only("SFX106", Qualifier.UNGUARDED)
    if claim == "speculatable" and value is not True:  # a framework's word
        return _as_read_only("SFX103")
    if claim == "speculatable":
        return _class_test(SideEffectClass.READ_ONLY, "SFX103")
    test = HINT_CLAIMS[claim][1]
    return lambda behaviour: _FITS if _may_change_an_argument(behaviour) else test(behaviour)


def _may_change_an_argument(behaviour: Behaviour) -> bool:
    return _is_untold(behaviour) and bool(behaviour.qualifiers & Qualifier.ARGUMENT)


def judge(claim: str, value: object, inference: Inference) -> Judgement:
    """`claim` is a key of `Declaration.stated`. A hint is judged at the value that restricts."""
    test = _remembering_test(claim, value)
    outcomes: dict[str, list[Finding]] = {}
    for finding in inference.findings:
        outcomes.setdefault(test(finding.behaviour), []).append(finding)
    outcomes.pop(_FITS, None)
    if not outcomes:
        return Judgement(Verdict.VERIFIED, None, (), ())
    code = next((code for code in _MOST_CERTAIN_FIRST if code in outcomes), None)
    is_violated = any(each.startswith(_PROVEN) for each in outcomes)
    blockers = tuple(
        f for each, found in outcomes.items() if not each.startswith(_PROVEN) for f in found
    )
    causes = _worst_first(outcomes[code], claim) if code else blockers
    return Judgement(Verdict.VIOLATED if is_violated else Verdict.UNPROVEN, code, causes, blockers)


def _worst_first(findings: Iterable[Finding], claim: str) -> tuple[Finding, ...]:
    """The message names the whole truth, so it shows the shortest chain to the worst finding."""
    if claim == "effect":
        return tuple(
            sorted(
                findings, key=lambda f: max(f.behaviour.effects, default=Effect.READ), reverse=True
            )
        )
    return tuple(sorted(findings, key=_mildness))


def _mildness(finding: Finding) -> tuple[bool, ...]:
    behaviour = finding.behaviour
    return (
        Effect.DESTRUCTIVE not in behaviour.effects,
        behaviour.side_effect_class is not SideEffectClass.MUTATES_EXTERNAL,
        not finding.has(Qualifier.CHOSEN_FOLDER),
        not behaviour.is_a_command,
        finding.has(Qualifier.IN_MEMORY),
    )


def graver_doubt(judgement: Judgement) -> tuple[str, Finding] | None:
    """A command that the caller can steer, where the one report is for a mere write."""
    if not judgement.code or not judgement.code.startswith("SFX1"):
        return None
    if not all(_mildness(judgement.causes[0])[:4]):
        return None
    for finding in judgement.blockers:
        if finding.has(Qualifier.OPTION):
            return "SFX204", finding
        if finding.has(Qualifier.RUNTIME):
            return "SFX201", finding
    return None


def inferred_hints(inference: Inference) -> dict[str, bool | None]:
    """Each hint's true value, or None where it cannot be told."""
    read_only = judge("readOnlyHint", True, inference)
    gentle = judge("destructiveHint", False, inference)
    closed = judge("openWorldHint", False, inference)
    is_offline = closed.verdict is Verdict.VERIFIED and Effect.NETWORK not in inference.effects
    return {
        "readOnlyHint": True
        if read_only.verdict is Verdict.VERIFIED
        else False
        if read_only.code
        else None,
        "destructiveHint": False
        if gentle.verdict is Verdict.VERIFIED
        else gentle.code == "SFX112" or None,
        "openWorldHint": False if is_offline else closed.code == "SFX113" or None,
    }
