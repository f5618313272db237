"""From a root's graph of calls to its findings, each with its shortest chain."""

import os
from functools import cache
from typing import NamedTuple

from flake8_effects.catalog.names import (
    fills_a_cache,
    is_logging_name,
    is_read_on_the_way,
    is_signing_in,
    is_tending,
    reads_about_signing_in,
)
from flake8_effects.inference.guards import OPTIONAL
from flake8_effects.inference.nodes import Assumption, Fact, Node, Setting
from flake8_effects.inference.scopes import ClassScope, Scope
from flake8_effects.results import MUTATING, Behaviour, Qualifier, qualified
from flake8_effects.taxonomy import Effect, SideEffectClass

_ACCUSING = Qualifier.RUNTIME | Qualifier.MUTATING_NAME
_GUESSED = Qualifier.HOUSEKEEPING | Qualifier.GUESSED
_WHY_UNKNOWN = _ACCUSING | Qualifier.UNRESOLVED | Qualifier.PROBABLY_READS | Qualifier.LIMIT
# How much a guess from a name or a shape excuses.
_SETTING_UP = 1  # a constructor, or code that keeps time: state in memory that holds no input
_ON_THE_SIDE = 2  # logging, connecting, filling a singleton: all but a file that the caller picks
_SIGNING_IN = 3  # signing in, or a token refresh: everything
_PERHAPS = Behaviour(
    (), SideEffectClass.INDETERMINATE, Qualifier.UNRESOLVED, True, "in a method that may be run"
)
_NEAR = 2  # steps in a chain
_MOST_HARMLESS = 3
_MOST_UNKNOWN = 12
_MOST_GUESSED = 40
_MOST_OTHERS = 200

# Positions stay relative to their unit, so that moving a function does not change them.
Place = tuple[str, str, int, str]  # path, unit key, position, what is called there
RawFinding = tuple[Behaviour, tuple[Place, ...]]


class Summary(NamedTuple):
    findings: list[RawFinding]
    useful_assumptions: list[Place]


class _Mood(NamedTuple):
    """What the calls above a node say about it."""

    assumptions: tuple[Assumption, ...] = ()
    upkeep: int = 0
    filling: frozenset[str] = frozenset()
    is_unsure: bool = False


class _View(NamedTuple):
    """A node's own facts and calls, in one mood."""

    facts: list[tuple[Behaviour, Place]]
    calls: list[tuple[tuple[Node, _Mood], Place]]
    useful: dict[Assumption, None]
    scopes: set[Scope]  # its own, and those that it calls


def summarise(root: Node, subject: Scope) -> Summary:
    """`subject` is the function that chains start from."""
    # Each with the chain of calls that leads to it.
    visits: list[tuple[tuple[Node, _Mood], tuple[Place, ...]]] = [((root, _Mood()), ())]
    seen = {visits[0][0]}
    kept: dict[tuple[Behaviour, str, Scope | None], RawFinding] = {}
    room: dict[Behaviour, int] = {}
    useful: dict[Assumption, None] = {}
    for (node, mood), above in visits:
        view = _view(node, mood, subject)
        above = () if node.scope is subject else above
        useful |= view.useful
        for behaviour, place in view.facts:
            if len(above) >= _NEAR and behaviour.qualifiers == Qualifier.IN_MEMORY:
                # Far from the function, and with nothing of its caller's: likely bookkeeping.
                behaviour = qualified(behaviour, Qualifier.GUESSED)
            elif behaviour.detail == "POST" and _is_asked_as_a_read(behaviour, subject, above):
                behaviour = qualified(behaviour, Qualifier.PROBABLY_READS)._replace(
                    side_effect_class=SideEffectClass.INDETERMINATE,
                    detail="POST under a reading name",
                )
            if (left := room.get(behaviour)) == 0:
                continue
            most = _most_kept(behaviour)
            key = (behaviour, place[3], None if most == _MOST_HARMLESS else node.scope)
            if key not in kept:
                room[behaviour] = (left or most) - 1
                kept[key] = behaviour, (*above, place)
        for callee, place in view.calls:
            if callee not in seen:
                seen.add(callee)
                visits.append((callee, (*above, place)))
    findings = sorted(kept.values(), key=lambda finding: len(finding[1]))
    return Summary(findings, [_place(each.scope, each.at, "") for each in useful])


def _is_asked_as_a_read(post: Behaviour, subject: Scope, above: tuple[Place, ...]) -> bool:
    """Some APIs take every call as a POST. Then only the helpers' names say what one is for."""
    helpers = [place[3].rpartition(".")[2] for place in above]
    return post.side_effect_class in MUTATING and is_read_on_the_way(subject.name, helpers)


def _view(node: Node, mood: _Mood, subject: Scope) -> _View:
    """Most nodes look the same from every subject, so what one has worked out is kept."""
    views = node.views = node.views or {}
    key = (mood, _own_work(subject))
    view: _View | None = views.get(key)
    if view is None or subject in view.scopes:
        view = _viewed(node, mood, subject)
        if subject not in view.scopes:
            views[key] = view
    return view


def _viewed(node: Node, mood: _Mood, subject: Scope) -> _View:
    view = _View([], [], {}, {node.scope})
    is_timer = node.scope is not subject and not mood.upkeep and _keeps_time(node)
    own_mood = mood._replace(upkeep=_SETTING_UP) if is_timer else mood
    for fact in node.facts:
        if behaviour := _judged(fact, _within(node, own_mood, fact.setting, subject), view.useful):
            view.facts.append((behaviour, _place(node.scope, fact.at, fact.label)))
    own_work = _own_work(subject)
    for callee, at, setting in (edge for edge in node.edges if edge.node.has_facts):
        inner = _within(node, mood, setting, subject)
        if callee.scope is subject:  # perhaps under a decorator that logs
            inner = _Mood(inner.assumptions, is_unsure=inner.is_unsure)
        elif own_work != (named := _named_upkeep(callee.scope)) > inner.upkeep:
            inner = inner._replace(upkeep=named)
        view.calls.append(((callee, inner), _place(node.scope, at, _call_name(callee.scope))))
        view.scopes.add(callee.scope)
    return view


@cache
def _most_kept(behaviour: Behaviour) -> int:
    """How many findings of one behaviour are worth showing. All that accuse are, for baselines."""
    if (
        behaviour.qualifiers & (Qualifier.UNRESOLVED | Qualifier.PROBABLY_READS)
        or behaviour.qualifiers & _GUESSED == _GUESSED
    ):
        return _MOST_UNKNOWN
    if behaviour.qualifiers & Qualifier.GUESSED:
        return _MOST_GUESSED
    is_harmless = behaviour.side_effect_class.is_speculatable() and behaviour.effects <= (
        Effect.READ,
    )
    return (
        _MOST_HARMLESS
        if is_harmless or behaviour.qualifiers & Qualifier.HOUSEKEEPING
        else _MOST_OTHERS
    )


def _own_work(subject: Scope) -> int:
    """What a function is named for is its work, and not upkeep. `list_logins` is no sign-in."""
    level = _named_upkeep(subject)
    return 0 if level == _SIGNING_IN and reads_about_signing_in(subject.name) else level


def _named_upkeep(scope: Scope) -> int:
    level: int | None = scope.notes.get("upkeep")
    if level is None:
        owner = scope.parent.name if isinstance(scope.parent, ClassScope) else ""
        module = os.path.basename(scope.module.path).removesuffix(".py")
        logs = (
            is_tending(scope.name)
            or fills_a_cache(owner, scope.name)
            or any(map(is_logging_name, filter(None, (scope.name, owner, module))))
        )
        level = (
            _SIGNING_IN
            if is_signing_in(scope.name)
            else _ON_THE_SIDE
            if logs
            else _SETTING_UP * (scope.name == "__init__")
        )
        scope.notes["upkeep"] = level
    return level


def _keeps_time(node: Node) -> bool:
    return any([fact.label.startswith("time.") for fact in node.facts])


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
        upkeep = _SETTING_UP if node.scope is subject else _ON_THE_SIDE
        mood = mood._replace(upkeep=max(mood.upkeep, upkeep), filling=filled)
    if OPTIONAL in setting.missing and node.scope is not subject:
        mood = mood._replace(upkeep=max(mood.upkeep, _ON_THE_SIDE))
    return mood._replace(is_unsure=True) if setting.is_unsure else mood


def _outermost(assumptions: tuple[Assumption, ...]) -> tuple[Assumption, ...]:
    """On each axis, only the first assumption counts."""
    on_effect = [each for each in assumptions if each.words.effects]
    on_class = [each for each in assumptions if each.words.classes or each.words.speculatable]
    return tuple(dict.fromkeys(on_effect[:1] + on_class[:1]))


def _judged(fact: Fact, mood: _Mood, useful: dict[Assumption, None]) -> Behaviour | None:
    behaviour = fact.behaviour
    if mood.is_unsure:
        behaviour = _PERHAPS
    elif fact.state and fact.state in mood.filling:
        qualifiers = behaviour.qualifiers & ~Qualifier.GUESSED | Qualifier.HOUSEKEEPING
        behaviour = behaviour._replace(qualifiers=qualifiers)
    elif mood.upkeep and not mood.assumptions:
        behaviour = _as_upkeep(behaviour, mood.upkeep)
    for assumption in mood.assumptions:
        if _goes_beyond(behaviour, assumption):
            useful[assumption] = None
        behaviour = _assumed_away(behaviour, assumption)
    is_nothing = behaviour.side_effect_class is SideEffectClass.PURE and not behaviour.effects
    return None if is_nothing and not behaviour.open_ended else behaviour


@cache
def _as_upkeep(behaviour: Behaviour, level: int) -> Behaviour:
    """A guess from a name or a shape: it keeps quiet, and never verifies."""
    qualifiers = behaviour.qualifiers
    if level == _SETTING_UP:
        is_excused = qualifiers & ~Qualifier.CHOSEN_KEY == Qualifier.IN_MEMORY
        return qualified(behaviour, Qualifier.GUESSED) if is_excused else behaviour
    is_work = behaviour.side_effect_class in MUTATING and not qualifiers & Qualifier.HOUSEKEEPING
    if is_work and (level == _SIGNING_IN or not qualifiers & Qualifier.CHOSEN_FOLDER):
        # The taxonomies' own code for housekeeping is for tokens and for state in memory.
        is_listed = level == _SIGNING_IN or qualifiers & Qualifier.IN_MEMORY
        return qualified(behaviour, _GUESSED if is_listed else Qualifier.GUESSED)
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
