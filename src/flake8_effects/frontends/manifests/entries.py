"""What a manifest says of one tool or function, whatever its format."""

from typing import NamedTuple

from flake8_effects.results import Access, Declaration, Finding, Inference, Qualifier, TargetKind
from flake8_effects.rules.judging import inferred_hints
from flake8_effects.rules.touches import Touch, touches
from flake8_effects.taxonomy import Effect, SideEffectClass

TOOLS, FUNCTIONS = "tools", "functions"
Key = tuple[str, str]  # a section, and a name in it


class Touched(NamedTuple):
    """A row of `touches`."""

    kind: TargetKind
    name: str
    access: Access
    chosen: bool
    housekeeping: str | None


class Entry(NamedTuple):
    """None where a format has no word for it."""

    effects: tuple[Effect, ...] | None = None
    side_effect_class: SideEffectClass | None = None
    proven: bool | None = None
    hints: dict[str, bool | None] | None = None
    freshness_ttl_s: float | None = None
    touches: tuple[Touched, ...] | None = None


class ManifestError(Exception):
    """The text is the cause."""


def is_unproven(finding: Finding) -> bool:
    behaviour = finding.behaviour
    is_untold = behaviour.side_effect_class is SideEffectClass.INDETERMINATE
    return is_untold or behaviour.open_ended or finding.has(Qualifier.GUESSED)


def touched(touch: Touch) -> Touched:
    return Touched(touch.kind, touch.name, touch.access, touch.chosen, touch.housekeeping)


def joined(declarations: list[Declaration]) -> Inference:
    inferences = [each.inference for each in declarations]
    return Inference(
        tuple(finding for each in inferences for finding in each.findings),
        tuple(tolerated for each in inferences for tolerated in each.tolerated),
        tuple(ground for each in inferences for ground in each.grounds),
    )


def entry_of(declarations: list[Declaration]) -> Entry:
    """All that share a name make one entry, which allows for the worst of them."""
    inference = joined(declarations)
    proven = not any(map(is_unproven, inference.findings))
    found = inference.side_effect_class
    if not proven and found is not SideEffectClass.MUTATES_EXTERNAL:
        found = SideEffectClass.INDETERMINATE
    stated = [each.stated.get("freshness_ttl_s") for each in declarations]
    ttls = [each for each in stated if isinstance(each, int | float)]
    ttl = min(ttls) if len(ttls) == len(stated) and found.is_speculatable() else None
    listed = tuple(map(touched, touches(inference)))
    return Entry(tuple(inference.effects), found, proven, inferred_hints(inference), ttl, listed)
