"""From a root's graph of calls to its findings, each with its shortest chain."""

import os
from collections import Counter
from typing import NamedTuple

from flake8_effects.catalog.names import is_logging_name, is_token_refresh
from flake8_effects.inference.graph import Assumption, Fact, Node, Setting
from flake8_effects.inference.scopes import ClassScope, Scope
from flake8_effects.results import Behaviour, Qualifier
from flake8_effects.taxonomy import SideEffectClass

_MUTATING = (SideEffectClass.MUTATES_LOCAL, SideEffectClass.MUTATES_EXTERNAL)
_ACCUSING = Qualifier.RUNTIME | Qualifier.MUTATING_NAME
_GUESSED = Qualifier.HOUSEKEEPING | Qualifier.GUESSED
_WHY_UNKNOWN = _ACCUSING | Qualifier.UNRESOLVED | Qualifier.PROBABLY_READS | Qualifier.LIMIT
_MOST_HARMLESS = 6
_MOST_OTHERS = 60

# Positions stay relative to their unit, so that moving a function does not change them.
Place = tuple[str, str, int, str]  # path, unit key, position, what is called there
RawFinding = tuple[Behaviour, tuple[Place, ...]]


class Summary(NamedTuple):
    findings: list[RawFinding]
    useful_assumptions: list[Place]


class _Mood(NamedTuple):
    """What the calls above a node say about it."""

    assumptions: tuple[Assumption, ...] = ()
    is_upkeep: bool = False  # logging, a token refresh, or setting up a singleton
    filling: frozenset[str] = frozenset()


_Visit = tuple[Node, _Mood, "_Visit | None", int]  # with the caller's visit, and where it calls


def summarise(root: Node, subject: Scope) -> Summary:
    """`subject` is the function that chains start from."""
    heeds_names = not _is_named_upkeep(subject)
    visits: list[_Visit] = [(root, _Mood(), None, 0)]
    seen = {(root, _Mood())}
    kept: dict[tuple[Behaviour, str, Scope | None], RawFinding] = {}
    counts: Counter[Behaviour] = Counter()
    useful: dict[Assumption, None] = {}
    for visit in visits:
        node, mood, _, _ = visit
        for fact in node.facts:
            behaviour = _judged(fact, _within(node, mood, fact.setting, subject), useful)
            if behaviour is None:
                continue
            is_harmless = _is_harmless(behaviour)
            key = (behaviour, fact.label, None if is_harmless else node.scope)
            if key not in kept and counts[behaviour] < (
                _MOST_HARMLESS if is_harmless else _MOST_OTHERS
            ):
                counts[behaviour] += 1
                kept[key] = behaviour, _chain(visit, fact, subject)
        for callee, at, setting in node.edges:
            inner = _within(node, mood, setting, subject)
            if (
                heeds_names
                and not inner.is_upkeep
                and _is_named_upkeep(callee.scope)
                and node is not root
            ):
                inner = inner._replace(is_upkeep=True)
            if callee.scope is subject and inner.is_upkeep:  # a logging decorator's own function
                inner = _Mood(inner.assumptions)
            if (callee, inner) not in seen:
                seen.add((callee, inner))
                visits.append((callee, inner, visit, at))
    findings = sorted(kept.values(), key=lambda finding: len(finding[1]))
    return Summary(findings, [_place(each.scope, each.at, "") for each in useful])


def _is_harmless(behaviour: Behaviour) -> bool:
    if behaviour.qualifiers & Qualifier.GUESSED:
        return False
    return behaviour.side_effect_class.is_speculatable() or bool(
        behaviour.qualifiers & Qualifier.HOUSEKEEPING
    )


def _is_named_upkeep(scope: Scope) -> bool:
    if "upkeep" not in scope.notes:
        owner = scope.parent.name if isinstance(scope.parent, ClassScope) else ""
        module = os.path.basename(scope.module.path).removesuffix(".py")
        named = any(map(is_logging_name, filter(None, (scope.name, owner, module))))
        scope.notes["upkeep"] = named or is_token_refresh(scope.name)
    return bool(scope.notes["upkeep"])


def _fills(node: Node) -> frozenset[str]:
    if node.fills is None:
        near = [node, *(edge.node for edge in node.edges)]
        near += [edge.node for each in near[1:] for edge in each.edges]
        node.fills = frozenset(fact.state for each in near for fact in each.facts if fact.state)
    return node.fills


def _within(node: Node, mood: _Mood, setting: Setting, subject: Scope) -> _Mood:
    if setting.assumption and setting.assumption not in mood.assumptions:
        mood = mood._replace(assumptions=_outermost((*mood.assumptions, setting.assumption)))
    if (
        setting.missing
        and not mood.filling
        and (filled := _fills(node).intersection(setting.missing))
    ):
        mood = _Mood(mood.assumptions, mood.is_upkeep or node.scope is not subject, filled)
    return mood


def _outermost(assumptions: tuple[Assumption, ...]) -> tuple[Assumption, ...]:
    """On each axis, only the first assumption counts."""
    on_effect = [each for each in assumptions if each.words.effects]
    on_class = [each for each in assumptions if each.words.classes or each.words.speculatable]
    return tuple(dict.fromkeys(on_effect[:1] + on_class[:1]))


def _judged(fact: Fact, mood: _Mood, useful: dict[Assumption, None]) -> Behaviour | None:
    behaviour = fact.behaviour
    if fact.state and fact.state in mood.filling:
        qualifiers = behaviour.qualifiers & ~Qualifier.GUESSED | Qualifier.HOUSEKEEPING
        behaviour = behaviour._replace(qualifiers=qualifiers)
    elif mood.is_upkeep or (mood.filling and fact.state):
        behaviour = _as_upkeep(behaviour)
    for assumption in mood.assumptions:
        if _goes_beyond(behaviour, assumption):
            useful[assumption] = None
        behaviour = _assumed_away(behaviour, assumption)
    is_nothing = behaviour.side_effect_class is SideEffectClass.PURE and not behaviour.effects
    return None if is_nothing and not behaviour.open_ended else behaviour


def _as_upkeep(behaviour: Behaviour) -> Behaviour:
    """A guess from a name or a shape: it keeps quiet, and never verifies."""
    qualifiers = behaviour.qualifiers
    is_chosen_file = (
        behaviour.side_effect_class is SideEffectClass.MUTATES_LOCAL
        and qualifiers & Qualifier.CHOSEN_TARGET
    )
    if (
        behaviour.side_effect_class in _MUTATING
        and not qualifiers & Qualifier.HOUSEKEEPING
        and not is_chosen_file
    ):
        return behaviour._replace(qualifiers=qualifiers | _GUESSED)
    if qualifiers & _ACCUSING:
        return behaviour._replace(qualifiers=qualifiers & ~_ACCUSING | Qualifier.UNRESOLVED)
    return behaviour


def _goes_beyond(behaviour: Behaviour, assumption: Assumption) -> bool:
    words = assumption.words
    if words.effects and (
        behaviour.open_ended or any(e > max(words.effects) for e in behaviour.effects)
    ):
        return True
    if not words.classes and not words.speculatable:
        return False
    order = list(SideEffectClass)
    ceiling = words.classes[0] if words.classes else SideEffectClass.READ_ONLY
    return order.index(behaviour.side_effect_class) > order.index(ceiling)


def _assumed_away(behaviour: Behaviour, assumption: Assumption) -> Behaviour:
    words = assumption.words
    if words.effects:
        behaviour = behaviour._replace(effects=(), open_ended=False)
    if words.classes or words.speculatable:
        kept = (
            _WHY_UNKNOWN | Qualifier.HOUSEKEEPING
            if behaviour.open_ended
            else Qualifier.HOUSEKEEPING
        )
        behaviour = behaviour._replace(
            side_effect_class=SideEffectClass.PURE,
            qualifiers=behaviour.qualifiers & (kept | Qualifier.CHOSEN_HOST),
        )
    return behaviour


def _place(scope: Scope, at: int, call: str) -> Place:
    return scope.module.path, scope.unit, at if at > 0 else scope.at, call


def _call_name(scope: Scope) -> str:
    is_method = isinstance(scope.parent, ClassScope) and scope.parent is not None
    return f"{scope.parent.name}.{scope.name}" if is_method and scope.parent else scope.name


def _chain(visit: _Visit, fact: Fact, subject: Scope) -> tuple[Place, ...]:
    node, _, caller, at = visit
    places = [_place(node.scope, fact.at, fact.label)]
    while caller is not None and node.scope is not subject:
        places.append(_place(caller[0].scope, at, _call_name(node.scope)))
        node, _, caller, at = caller
    return tuple(reversed(places))
