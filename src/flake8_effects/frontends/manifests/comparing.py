"""Where code does more than its entry says."""

from collections.abc import Iterator
from typing import NamedTuple

from flake8_effects.frontends.manifests.entries import Entry, Touched, is_unproven
from flake8_effects.results import Access, Finding, Inference, Qualifier
from flake8_effects.rules.judging import HINT_CLAIMS, inferred_hints, judge
from flake8_effects.rules.touches import Touch, touches
from flake8_effects.taxonomy import PRECEDENCE, Effect, SideEffectClass

# A listed effect also allows the milder ones of its own kind.
_ALLOWED_BY = {
    Effect.READ: PRECEDENCE,
    Effect.WRITE: (Effect.WRITE, Effect.DESTRUCTIVE),
    Effect.EXECUTE: (Effect.EXECUTE, Effect.SPAWN),
}
# The classes that promise something, each with the proven ones that break it, worst first.
_BROKEN_BY = {
    SideEffectClass.PURE: (
        SideEffectClass.MUTATES_EXTERNAL,
        SideEffectClass.MUTATES_LOCAL,
        SideEffectClass.READ_ONLY,
    ),
    SideEffectClass.READ_ONLY: (SideEffectClass.MUTATES_EXTERNAL, SideEffectClass.MUTATES_LOCAL),
    SideEffectClass.MUTATES_LOCAL: (SideEffectClass.MUTATES_EXTERNAL,),
}
# Likewise a listed access, to the same target.
_ACCESS_ALLOWED_BY: dict[Access, tuple[Access, ...]] = {
    "read": ("read", "write", "delete"),
    "write": ("write", "delete"),
}
_LISTED_EVEN_IF_READ = ("host", "program", "variable")


class Excess(NamedTuple):
    said: str
    truth: str
    cause: Finding


def excesses(entry: Entry, inference: Inference) -> list[Excess]:
    """One for each call that shows something new."""
    found: dict[Finding, Excess] = {}
    for each in (*_of_effects(entry, inference), *_of_class(entry, inference)):
        found.setdefault(each.cause, each)
    return list(found.values()) or list(_of_hints(entry, inference))[:1]


def _of_effects(entry: Entry, inference: Inference) -> Iterator[Excess]:
    if entry.effects is None:
        return
    said = ", ".join(each.name for each in entry.effects) or "without effects"
    for effect in inference.effects:
        if not set(entry.effects) & set(_ALLOWED_BY.get(effect, (effect,))):
            cause = next(f for f in inference.findings if effect in f.behaviour.effects)
            yield Excess(said, effect.name, cause)


def _of_class(entry: Entry, inference: Inference) -> Iterator[Excess]:
    listed = entry.side_effect_class or SideEffectClass.default()
    causes = [
        finding
        for worse in _BROKEN_BY.get(listed, ())
        for finding in inference.findings
        if finding.behaviour.side_effect_class is worse
    ]
    for cause in causes[:1]:
        yield Excess(listed.name, cause.behaviour.side_effect_class.name, cause)
    doubt = next(filter(is_unproven, inference.findings), None)
    if doubt and (entry.proven or listed in _BROKEN_BY):
        yield Excess(listed.name if listed in _BROKEN_BY else "proven", "unproven", doubt)


def _of_hints(entry: Entry, inference: Inference) -> Iterator[Excess]:
    """These tell a real change from the housekeeping that both taxonomies already count."""
    for hint, now in inferred_hints(inference).items():
        value = HINT_CLAIMS[hint][0]
        if (entry.hints or {}).get(hint) is value and now is not value:
            online = [f for f in inference.findings if Effect.NETWORK in f.behaviour.effects]
            causes = judge(hint, value, inference).causes
            is_old = entry.touches is None and hint == "destructiveHint"
            if is_old and causes and all(_only_alters(each) for each in causes):
                continue  # a manifest with no targets took these for additive
            for cause in (causes or online)[:1]:
                yield Excess(
                    f"{hint}={value}", "unproven" if now is None else f"{hint}={now}", cause
                )


def _only_alters(finding: Finding) -> bool:
    is_plain = (
        not finding.behaviour.open_ended and Effect.DESTRUCTIVE not in finding.behaviour.effects
    )
    return is_plain and finding.has(Qualifier.ALTERS | Qualifier.OVERWRITES)


class Unlisted(NamedTuple):
    touch: Touch
    lack: str  # what its row fails to say, or that there is none
    cause: Finding


def unlisted(entry: Entry, inference: Inference) -> Iterator[Unlisted]:
    """Names are compared as text: a listed `{}` must not stand for any host that comes later."""
    if entry.touches is None:
        return
    listed: dict[tuple[str, str], list[Touched]] = {}
    for row in entry.touches:
        listed.setdefault((row.kind, row.name), []).append(row)
    for touch in touches(inference):
        if touch.access != "read" or touch.kind in _LISTED_EVEN_IF_READ:
            allowing = _ACCESS_ALLOWED_BY.get(touch.access, (touch.access,))
            rows = [each for each in listed.get(touch[:2], ()) if each.access in allowing]
            yield from _lack(touch, rows)


def _lack(touch: Touch, rows: list[Touched]) -> Iterator[Unlisted]:
    if not rows:
        yield Unlisted(touch, "which is not listed", touch.findings[0])
    elif touch.chosen and not any(each.chosen for each in rows):
        picked = (f for f in touch.findings if any(each.chosen for each in f.behaviour.targets))
        yield Unlisted(touch, "which its caller now picks", next(picked))
    elif not touch.housekeeping and all(each.housekeeping for each in rows):
        work = (each for each in touch.findings if not each.behaviour.housekeeping)
        yield Unlisted(touch, "which is listed only as housekeeping", next(work, touch.findings[0]))
