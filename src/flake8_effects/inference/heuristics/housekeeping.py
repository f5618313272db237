"""Which changes are housekeeping, and which are excused. Each decision names its rule."""

import os
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from flake8_effects.catalog import housekeeping_names as names
from flake8_effects.catalog.behaviours import BEHAVIOURS, CREATED_IF_MISSING
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.strings import texts_in
from flake8_effects.inference.heuristics import lazy_init
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.solver.facts import (
    Circumstances,
    Fact,
    FileChange,
    MemoryChange,
    TemporaryChange,
)
from flake8_effects.inference.solver.nodes import Node
from flake8_effects.inference.symbols.scopes import ClassScope, Scope
from flake8_effects.results import MUTATING, Behaviour, Place, Qualifier, qualified
from flake8_effects.taxonomy import Effect, SideEffectClass

_HOUSEKEEPING = BEHAVIOURS["housekeeping"]
_ACCUSING = Qualifier.RUNTIME | Qualifier.MUTATING_NAME
_GUESSED = Qualifier.HOUSEKEEPING | Qualifier.GUESSED
_EVICTING = ("popitem", "pop", "del", "clear")
_OWNER_ONLY = (0o600, 0o700)
_NEAR = 2  # steps in a chain


class Upkeep(IntEnum):
    """How much the calls above a change excuse."""

    NONE = 0
    SETTING_UP = 1  # a constructor, or code that keeps time: state in memory that holds no input
    ON_THE_SIDE = 2  # logging, connecting, filling a singleton: all but a file the caller picks
    SIGNING_IN = 3  # everything


class Excuses(NamedTuple):
    """What the calls above a node say about it."""

    upkeep: Upkeep = Upkeep.NONE
    filling: frozenset[str] = frozenset()  # state that was found unset, and is being set up


def _by(rule: str, behaviour: Behaviour, qualifiers: Qualifier = Qualifier.NONE) -> Behaviour:
    return qualified(behaviour, qualifiers)._replace(rule=rule)


def _proven(rule: str, behaviour: Behaviour) -> Behaviour:
    qualifiers = behaviour.qualifiers & ~Qualifier.GUESSED | Qualifier.HOUSEKEEPING
    return behaviour._replace(qualifiers=qualifiers, rule=rule)


def judged(fact: Fact, excuses: Excuses, is_assumed: bool) -> Behaviour:
    behaviour = _by_its_shape(fact)
    if _filled_by(fact) in excuses.filling:
        return _proven("lazy-singleton", behaviour)
    return _as_upkeep(behaviour, excuses.upkeep) if excuses.upkeep and not is_assumed else behaviour


def _by_its_shape(fact: Fact) -> Behaviour:
    behaviour, change = fact.behaviour, fact.change
    is_embedded = behaviour.side_effect_class is SideEffectClass.MUTATES_LOCAL
    if (
        behaviour.rule == CREATED_IF_MISSING
        and is_embedded
        and not isinstance(change, TemporaryChange)
    ):
        return qualified(behaviour, _GUESSED)
    if change is None:
        return behaviour
    if isinstance(change, MemoryChange):
        return _in_memory(fact, change)
    if isinstance(change, FileChange):
        return _on_disk(fact, change)
    if change.is_certain:
        return _by("temporary-database", _HOUSEKEEPING)
    return _by("command-on-a-temporary-path", behaviour, _GUESSED)


def _filled_by(fact: Fact) -> str | None:
    """The state that a fact assigns, with none of the caller's input."""
    change = fact.change
    if not isinstance(change, MemoryChange) or change.value is None or change.place == "entry":
        return None
    return None if v.marks_within(change.value) & m.INPUT else change.name or None


def _in_memory(fact: Fact, change: MemoryChange) -> Behaviour:
    behaviour, is_shared = fact.behaviour, change.owner & m.SHARED
    if _filled_by(fact) and _mirrors_a_read(change):
        return _proven("refreshed-cache", behaviour)
    if change.owner & m.SCRATCH:
        return _proven("model", behaviour)
    if is_shared and (rule := _upkeep_rule(change, fact.circumstances)):
        return _proven(rule, behaviour)
    # No cache or client needs the caller's own text.
    is_setting = change.place == "attribute" and any(
        isinstance(atom, k.Scalar) and atom.marks & m.INPUT for atom in change.value or ()
    )
    is_named = change.owner & m.CACHE_NAMED and not is_setting
    if is_shared and (is_named or names.is_housekeeping_name(change.name)):
        return _by("state-name", behaviour, _GUESSED)
    return behaviour


def _upkeep_rule(change: MemoryChange, circumstances: Circumstances) -> str:
    scope, name = change.scope, change.name
    if change.how in (lazy_init.COUNTING, "move_to_end"):
        return "counter"
    if name not in circumstances.unset:
        return ""
    if change.how in _EVICTING:  # making room in the cache that this function fills
        return "memo" * (lazy_init.uses_entry(scope, name) and lazy_init.fills(scope, name))
    if change.value is None:
        return ""
    if change.place != "entry":
        return "" if v.marks_within(change.value) & m.INPUT else "lazy-singleton"
    return "memo" * (not change.is_parameter and lazy_init.uses_entry(scope, name))


def _mirrors_a_read(change: MemoryChange) -> bool:
    """Whether a cache is refreshed: the function has just read, and keeps nothing of its own."""
    value, is_cache = change.value or (), "cache" in f"{change.name} {change.scope.name}".lower()
    is_computed = not v.marks_within(value) & m.RANDOM and not all(map(v.is_constant, value))
    return is_cache and change.follows_a_read and is_computed


def _on_disk(fact: Fact, change: FileChange) -> Behaviour:
    behaviour, path = fact.behaviour, change.path
    if change.operation == "mkdir" and lazy_init.PATH in fact.circumstances.unset:
        kept = Qualifier.CHOSEN_TARGET | Qualifier.CHOSEN_FOLDER | Qualifier.RANDOM_TARGET
        behaviour = _by("folder-behind-a-check", _HOUSEKEEPING, behaviour.qualifiers & kept)
    is_own = not v.marks_within(change.paths) & m.INPUT
    is_private = all(type(a) is k.Number and a.literal in _OWNER_ONLY for a in change.mode)
    if change.operation == "chmod" and is_own and is_private and not change.has_chosen_operand:
        behaviour = _by("private-mode", behaviour, Qualifier.GUESSED)
    is_log = change.paths and all(text.endswith(".log") for text in texts_in(change.paths))
    if is_own and is_log and behaviour.qualifiers & Qualifier.APPENDS:
        behaviour = _by("log-file", behaviour, Qualifier.GUESSED)
    if path and path.marks & m.COMMON and Effect.DESTRUCTIVE in behaviour.effects:
        # Other programs keep their files there too, so only a name says that it is ours.
        is_named = all(v.is_exact_text(text[-1:]) for text in texts_in((path,)))
        if path.marks & m.RANDOM or is_named:
            return _by("own-file-in-common-folder", _HOUSEKEEPING, Qualifier.GUESSED)
    elif path and path.marks & (m.TEMPORARY | m.SCRATCH) and not change.takes_a_real_file:
        return _by("temporary-file", _HOUSEKEEPING)
    return behaviour


@cache
def _as_upkeep(behaviour: Behaviour, level: Upkeep) -> Behaviour:
    """A guess from a name or a shape: it keeps quiet, and never verifies."""
    qualifiers, rule = behaviour.qualifiers, level.name.lower().replace("_", "-")
    if level is Upkeep.SETTING_UP:
        is_excused = qualifiers & ~Qualifier.CHOSEN_KEY == Qualifier.IN_MEMORY
        return _by(rule, behaviour, Qualifier.GUESSED) if is_excused else behaviour
    is_work = behaviour.side_effect_class in MUTATING and not qualifiers & Qualifier.HOUSEKEEPING
    if is_work and (level is Upkeep.SIGNING_IN or not qualifiers & Qualifier.CHOSEN_FOLDER):
        # The taxonomies' own code for housekeeping is for tokens and for state in memory.
        is_listed = level is Upkeep.SIGNING_IN or qualifiers & Qualifier.IN_MEMORY
        return _by(rule, behaviour, _GUESSED if is_listed else Qualifier.GUESSED)
    if qualifiers & _ACCUSING:
        unresolved = qualifiers & ~_ACCUSING | Qualifier.UNRESOLVED
        return behaviour._replace(qualifiers=unresolved, rule=rule)
    return behaviour


def by_its_chain(behaviour: Behaviour, subject: Scope, calls: tuple[Place, ...]) -> Behaviour:
    if len(calls) >= _NEAR and behaviour.qualifiers == Qualifier.IN_MEMORY:
        # Far from the function, and with nothing of its caller's: likely bookkeeping.
        return _by("far-below", behaviour, Qualifier.GUESSED)
    return behaviour


def for_own_facts(node: Node, excuses: Excuses, is_subject: bool) -> Excuses:
    keeps_time = any([fact.label.startswith("time.") for fact in node.facts])
    is_timer = keeps_time and not is_subject and not excuses.upkeep
    return excuses._replace(upkeep=Upkeep.SETTING_UP) if is_timer else excuses


def within(node: Node, excuses: Excuses, circumstances: Circumstances, is_subject: bool) -> Excuses:
    if circumstances.unset and not excuses.filling:
        near = [node, *(edge.node for edge in node.edges)]
        near += [edge.node for each in near[1:] for edge in each.edges]
        assigned = (_filled_by(fact) for each in near for fact in each.facts if fact.change)
        if filled := frozenset(circumstances.unset).intersection(assigned):
            upkeep = Upkeep.SETTING_UP if is_subject else Upkeep.ON_THE_SIDE
            excuses = Excuses(max(excuses.upkeep, upkeep), filled)
    if circumstances.is_optional and not is_subject:
        return excuses._replace(upkeep=max(excuses.upkeep, Upkeep.ON_THE_SIDE))
    return excuses


def for_callee(callee: Scope, excuses: Excuses, subject: Scope) -> Excuses:
    if callee is subject:  # perhaps under a decorator that logs
        return Excuses()
    named = _named_upkeep(callee)
    return (
        excuses._replace(upkeep=named) if own_work(subject) != named > excuses.upkeep else excuses
    )


@memoised
def own_work(subject: Scope) -> Upkeep:
    """What a function is named for is its work, and not upkeep. `list_logins` is no sign-in."""
    level = _named_upkeep(subject)
    is_reading = level is Upkeep.SIGNING_IN and names.reads_about_signing_in(subject.name)
    return Upkeep.NONE if is_reading else level


@memoised
def _named_upkeep(scope: Scope) -> Upkeep:
    if names.is_signing_in(scope.name):
        return Upkeep.SIGNING_IN
    owner = scope.parent.name if isinstance(scope.parent, ClassScope) else ""
    module = os.path.basename(scope.module.path).removesuffix(".py")
    if (
        names.is_tending(scope.name)
        or names.fills_a_cache(owner, scope.name)
        or any(map(names.is_logging_name, filter(None, (scope.name, owner, module))))
    ):
        return Upkeep.ON_THE_SIDE
    return Upkeep.SETTING_UP if scope.name == "__init__" else Upkeep.NONE
