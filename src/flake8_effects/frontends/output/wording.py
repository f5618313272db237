"""Behaviours, inferences and places, in a few words."""

import json
from collections.abc import Iterable

from flake8_effects.catalog.holes import shown
from flake8_effects.results import (
    Access,
    Behaviour,
    Diagnostic,
    Finding,
    Housekeeping,
    Inference,
    Qualifier,
    Step,
    TargetKind,
)
from flake8_effects.rules.messages import ShowPath, one_line
from flake8_effects.rules.touches import Touch, touches
from flake8_effects.taxonomy import PRECEDENCE, SideEffectClass

# The first that applies says why a class is INDETERMINATE.
_DOUBTS = {
    Qualifier.LIMIT: "needs a file that cannot be used",
    Qualifier.OPTION: "the caller's word can be an option",
    Qualifier.RUNTIME: "known only at run time",
    Qualifier.MUTATING_NAME: "unresolved, and its name says that it mutates",
    Qualifier.UNRESOLVED: "unresolved",
    Qualifier.OPTION: "the caller's word can be this option",
    Qualifier.PROBABLY_READS: "probably reads",
}
_REMARKS = {
    Qualifier.ARGUMENT: "on an argument",
    Qualifier.CHOSEN_TARGET: "the caller picks the target",
    Qualifier.CHOSEN_HOST: "the caller picks the host",
}


def behaviour_text(behaviour: Behaviour) -> str:
    qualifiers = behaviour.qualifiers
    words = [effect.name for effect in behaviour.effects[:1]]
    doubt = next((text for each, text in _DOUBTS.items() if each & qualifiers), None)
    is_untold = behaviour.side_effect_class is SideEffectClass.INDETERMINATE
    words.append(doubt if doubt and is_untold else behaviour.side_effect_class.name)
    if qualifiers & (Qualifier.HOUSEKEEPING | Qualifier.GUESSED):
        words.append(
            housekeeping_text(behaviour.housekeeping, bool(qualifiers & Qualifier.GUESSED))
        )
    return ", ".join(words + [text for each, text in _REMARKS.items() if each & qualifiers])


def full_text(behaviour: Behaviour) -> str:
    """With what it touches, and the rule that took it for housekeeping."""
    rule = behaviour.rule and f", by the rule {behaviour.rule}"
    return "; ".join(filter(None, (behaviour_text(behaviour) + rule, targets_text(behaviour))))


def housekeeping_text(kind: Housekeeping | None, is_excused: bool) -> str:
    return f"{'probably ' * is_excused}housekeeping{f' ({kind})' if kind else ''}"


def target_text(access: Access, kind: TargetKind, name: str) -> str:
    return one_line(f"{access}s {kind} {name}")


def targets_text(behaviour: Behaviour) -> str:
    """Those of which anything is known."""
    known = (each for each in behaviour.targets if each.name != "{}")
    return ", ".join(dict.fromkeys(target_text(t.access, t.kind, t.name) for t in known))


def touch_lines(inference: Inference) -> list[str]:
    return [_touch_text(each) for each in touches(inference)]


def _touch_text(touch: Touch) -> str:
    words = [target_text(touch.access, touch.kind, touch.name)]
    if touch.chosen:
        words.append("picked by the caller")
    if touch.housekeeping:
        words.append(housekeeping_text(touch.housekeeping, touch.is_excused))
    return ", ".join(words)


def setting_text(key: str, values: Iterable[str]) -> str:
    """As a line of TOML."""
    return one_line(f"{key} = {json.dumps(list(dict.fromkeys(values)), ensure_ascii=False)}")


def effect_text(inference: Inference) -> str:
    """A `+` says that an unknown may hide a higher effect."""
    is_open = any(finding.behaviour.open_ended for finding in inference.findings)
    effect = inference.effect
    if effect is None:
        return "unknown" if is_open else "none"
    return effect.name + ("+" if is_open and effect is not PRECEDENCE[0] else "")


def place_text(path: str, line: int, show: ShowPath) -> str:
    return f"{one_line(show(path))}:{line}"


def concise_text(diagnostic: Diagnostic, show: ShowPath) -> str:
    """As flake8 prints it."""
    place = place_text(diagnostic.path, diagnostic.line, show)
    return f"{place}:{diagnostic.column + 1}: {diagnostic.code} {diagnostic.message}"


def shown_chain(finding: Finding, show: ShowPath) -> tuple[Step, ...]:
    """Where a file is needed the chain ends in its absolute path, which no output may hold."""
    *calls, last = finding.chain
    if finding.has(Qualifier.LIMIT):
        last = last._replace(call=show(last.call))
    return tuple(step._replace(call=shown(step.call)) for step in (*calls, last))
