"""The one line of a diagnostic: the claim, the truth, and the way there."""

import re
from collections.abc import Callable

from flake8_effects.catalog.holes import shown
from flake8_effects.results import Finding, Qualifier
from flake8_effects.taxonomy import Effect, SideEffectClass

ShowPath = Callable[[str], str]
_MOST_STEPS = 12
_LIKE_A_LOCATION = re.compile(r":(\d+):(?=\d+:)")
_NAMES_SOMETHING = re.compile(r"\w")
_TRUTHS = {
    "SFX104": "its result can vary",
    "SFX112": "is DESTRUCTIVE",
    "SFX113": "its caller picks the host",
    "SFX201": "what it runs is known only at run time",
    "SFX202": "rests on a call that cannot be resolved",
    "SFX203": "calls what, by its name, mutates",
    "SFX204": "its caller's word can be an option that writes or runs something",
    "SFX901": "that is unproven",
    "SFX904": "may overwrite what its caller picks",
}
_FRAMEWORK_WORDS = {
    "cached": "has its result cached",
    "run-ahead": "is run ahead",
    "no-side-effects": "is said to have no side effects",
}
_MUTATIONS = {
    SideEffectClass.MUTATES_LOCAL: "mutates local state",
    SideEffectClass.MUTATES_EXTERNAL: "mutates external state",
}


def one_line(text: str) -> str:
    """Users' text, made safe for a terminal and for those who parse flake8's output."""
    text = shown(text)
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return _LIKE_A_LOCATION.sub(r":\1 :", text)


def claim_text(claim: str, value: object) -> str:
    if claim in ("effect", "side_effect_class"):
        return f"is declared {str(value).upper()}"
    if claim == "speculatable":
        return _FRAMEWORK_WORDS.get(str(value), "is declared speculatable")
    if claim == "read_only_when":
        return f"is declared read-only when {value}"
    return f"is {value}" if claim == "safe" else f"has {claim}={value}"


def truth_text(code: str, claim: str, finding: Finding) -> str:
    behaviour = finding.behaviour
    if code == "SFX114":
        return "appends" if finding.has(Qualifier.APPENDS) else "writes under a fresh random name"
    if code == "SFX201" and Effect.EXECUTE in behaviour.effects:
        return "runs a command that is not known"
    if code in _TRUTHS:
        return _TRUTHS[code]
    if claim == "effect":
        truth = f"is {max(behaviour.effects).name}"
    elif claim == "side_effect_class":
        truth = f"is {behaviour.side_effect_class.name}"
    else:
        truth = _MUTATIONS[behaviour.side_effect_class]
    return f"{truth}, by housekeeping alone" if code == "SFX105" else truth


def target_text(finding: Finding) -> str:
    """What a finding touches, where the code shows some of it and the call does not."""
    targets = sorted(finding.behaviour.targets, key=lambda each: each.access == "read")
    for kind, name, access, *_ in targets[:1]:
        if _NAMES_SOMETHING.search(name) and name not in finding.behaviour.detail:
            verb = "contacts" if kind == "host" else f"{access}s"
            return (
                f", which {verb} {name}"
                if kind in ("host", "program")
                else f", which {verb} {kind} {name}"
            )
    return ""


def call_text(finding: Finding, show_path: ShowPath) -> str:
    """The last call of a chain, with what decided its behaviour."""
    call, detail = finding.chain[-1].call, finding.behaviour.detail
    if finding.has(Qualifier.LIMIT):
        return show_path(call)
    is_telling = detail and detail != call and not finding.has(Qualifier.MUTATING_NAME)
    return f"{call} [{detail}]" if is_telling else call


def chain_text(finding: Finding, show_path: ShowPath) -> str:
    calls = [step.call for step in finding.chain[:-1]]
    if len(calls) > _MOST_STEPS:
        calls[_MOST_STEPS // 2 : -_MOST_STEPS // 2] = [f"({len(calls) - _MOST_STEPS} more)"]
    last = finding.chain[-1]
    return (
        " -> ".join([*calls, call_text(finding, show_path)])
        + f" ({show_path(last.path)}:{last.line})"
    )
