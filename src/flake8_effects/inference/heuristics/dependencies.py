"""The boundary of a dependency: what leaves it matters, and what it does for itself does not."""

import re
from typing import NamedTuple

from flake8_effects.catalog.holes import shown
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Items, Value
from flake8_effects.inference.domain.strings import plain, texts_in
from flake8_effects.inference.heuristics import unmodelled
from flake8_effects.inference.solver.allowance import TOO_LONG
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.facts import (
    Circumstances,
    Crossing,
    Fact,
    FileChange,
    MemoryChange,
)
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import CallKey, Node, callees, nodes_under
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope
from flake8_effects.results import MUTATING, Behaviour, Housekeeping, Qualifier
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import forms_in, last_name, root_name
from flake8_effects.taxonomy import Effect, SideEffectClass

_CHANGES_ITS_OBJECT = re.compile(
    r"__(set(item|attr)|del(item|attr)|set|i(add|sub|or|and|xor|mul))__"
    r"|(append|extend|push|pop|discard|sort|setdefault|inc|dec)(left|item)?"
)
_SETS_UP = re.compile(
    r"(^|_)(connect|handshake|hello|login|log_in|sign_?in|auth|authenticate|authorize|session"
    r"|token|credentials?|cookies?|consent|csrf|init|initiali[sz]e)(_|$)"
)
_DOES_THE_WORK = re.compile(r"request|call|send|post|execute|with")
_PASSES_ON = re.compile(r"(^|_)(run|exec|execute|eval|sql|query|command|request)(_|$)")
_OWN_FILES = {
    Housekeeping.CREDENTIALS: re.compile(r"(?<![a-z])(tokens?|credentials?|cookies?)(?![a-z])"),
    Housekeeping.CACHES: re.compile(r"(?<![a-z])caches?(?![a-z])"),
    Housekeeping.LOGGING: re.compile(r"\.log$"),
}
_NOT_READ = Qualifier.UNRESOLVED | Qualifier.MUTATING_NAME | Qualifier.LIMIT
_PICKED = Qualifier.CHOSEN_FOLDER | Qualifier.CHOSEN_HOST


class Inside(NamedTuple):
    """What the calls above a dependency's code say about it."""

    crossing: Crossing
    only_computes: bool  # the call reaches nothing but memory
    is_setting_up: bool = False


def lent(function: FunctionScope, given: Items) -> Items:
    """Marks the project's own state among the arguments, so that a change to it is told apart."""
    start = bool(function.receiver)
    return given[:start] + tuple(map(_lent, given[start:]))


def _lent(value: Value) -> Value:
    return tuple(_lent_atom(atom) if atom.inner & m.SHARED else atom for atom in value)


def _lent_atom(atom: Atom) -> Atom:
    is_projects = type(atom) is k.Instance and not atom.scope.module.package
    if not is_projects and not isinstance(atom, k.Container | k.Unknown | k.Data):
        return atom
    if atom.marks & m.SHARED:
        return atom.with_marks(atom.marks | m.LENT)
    return atom.with_parts(tuple(map(_lent, atom.parts)))


def crossing(caller: Frame, function: FunctionScope, given: Items, args: Args) -> Crossing:
    """The project's call, and what it would be taken for with no source."""
    owner = function.parent.name if isinstance(function.parent, ClassScope) else ""
    is_special = function.name.startswith("__")
    # A decorator's wrapper has a name of its own, so the one that is written counts.
    name = (args.form and not is_special and not owner and last_name(args.form.callee)) or ""
    name = name or function.name
    receiver = given[0] if function.receiver and given else ()
    place = f"{function.module.package}.{owner}"
    callee = unmodelled.stand_in(place, name, receiver)
    own_args = args.rest(1) if function.receiver else args
    suspicion = unmodelled.suspicion(callee, name, place, own_args, caller.given.values())[0]
    changes = unmodelled.says_it_mutates(name) or bool(_CHANGES_ITS_OBJECT.fullmatch(name))
    return Crossing(
        caller.scope,
        f"{owner}.{name}".lstrip(".").removesuffix(".__init__"),
        unmodelled.UNKNOWN if is_special else suspicion,
        says_it_changes=changes or "setter" in function.decorator_names,
        passes_on=bool(_PASSES_ON.search(name) and v.marks_within(own_args.get(0)) & m.INPUT),
        lends=any(v.marks_within(value) & m.LENT for value in given),
        holds=any(type(a) is k.Instance and a.marks & m.SHARED for value in given for a in value),
        paths=frozenset(shown(plain(text)) for text in texts_in(_paths_in(own_args))),
    )


def _paths_in(args: Args) -> Value:
    return tuple(atom for atom in args.everything() if isinstance(atom, k.Text | k.LibraryObject))


def entered(inside: Inside | None, callee: Node, circumstances: Circumstances) -> Inside | None:
    """For a callee. A call back into the project is the project's own again."""
    if not callee.scope.module.package:
        return None
    if circumstances.crossing:
        inside = Inside(circumstances.crossing, _only_computes(callee))
    if inside and not inside.is_setting_up and _sets_up(callee, circumstances):
        return inside._replace(is_setting_up=True)
    return inside


def _only_computes(node: Node) -> bool:
    facts = (fact for each in nodes_under(node, callees) for fact in each.facts)
    return all(max(f.behaviour.effects, default=Effect.READ) <= Effect.WRITE for f in facts)


def _sets_up(callee: Node, circumstances: Circumstances) -> bool:
    """By a name or a guard, and only where nothing of the caller's is passed."""
    scope, key = callee.scope, callee.key
    if not isinstance(key, CallKey) or not isinstance(scope, FunctionScope):
        return False
    if any(v.marks_within(value) & m.INPUT for value in key.arguments[bool(scope.receiver) :]):
        return False
    name = scope.name.lower()
    return bool(circumstances.unset or (_SETS_UP.search(name) and not _DOES_THE_WORK.search(name)))


def judged(fact: Fact, behaviour: Behaviour, inside: Inside) -> Behaviour:
    """`behaviour` is what the fact would count as in the project's own code."""
    kind, crossing = behaviour.side_effect_class, inside.crossing
    is_environment = any(each.kind == "variable" for each in behaviour.targets)
    if isinstance(fact.change, MemoryChange) and kind in MUTATING and not is_environment:
        return _in_memory(fact.change, behaviour, inside)
    if behaviour.detail == "perhaps shared" and not crossing.lends and not _is_the_work(inside):
        return _own(_IN_MEMORY, Housekeeping.CACHES, "dependency-memory")
    if kind is SideEffectClass.INDETERMINATE:
        return (
            behaviour if _stands(behaviour, crossing) else _as_with_no_source(behaviour, crossing)
        )
    if kind not in MUTATING or crossing.says_it_changes or behaviour.qualifiers & _PICKED:
        return behaviour
    if kind is SideEffectClass.MUTATES_LOCAL and (own := _own_file(behaviour)):
        is_proven = not _may_be_the_projects(fact, behaviour, crossing, own)
        return _own(behaviour, own, "dependency-file", is_proven)
    is_excused = inside.is_setting_up and Effect.DESTRUCTIVE not in behaviour.effects
    if is_excused and not behaviour.qualifiers & Qualifier.HOUSEKEEPING:
        return _own(behaviour, Housekeeping.CREDENTIALS, "dependency-session", is_proven=False)
    return behaviour


_IN_MEMORY = Behaviour((Effect.WRITE,), SideEffectClass.MUTATES_LOCAL, Qualifier.IN_MEMORY)


def _is_the_work(inside: Inside) -> bool:
    """As in `tree.add(key)`, where a dependency's class holds the project's data."""
    return inside.only_computes and inside.crossing.says_it_changes


def _in_memory(change: MemoryChange, behaviour: Behaviour, inside: Inside) -> Behaviour:
    is_settled = behaviour.qualifiers & (Qualifier.HOUSEKEEPING | Qualifier.GUESSED)
    if change.owner & m.LENT or _is_the_work(inside):
        return behaviour
    may_be_data = inside.only_computes and inside.crossing.holds and _is_on_an_object(change)
    if may_be_data and (not is_settled or _moves_on(change, behaviour)):
        return _own(behaviour, Housekeeping.CACHES, "dependency-object", is_proven=False)
    if is_settled == Qualifier.HOUSEKEEPING:  # nothing else that the call does can change that
        return behaviour._replace(rule="dependency-memory")
    if behaviour.qualifiers & Qualifier.ARGUMENT and inside.only_computes:
        return behaviour
    keeps_input = inside.only_computes and behaviour.qualifiers & Qualifier.CHOSEN_TARGET
    return _own(behaviour, Housekeeping.CACHES, "dependency-memory", is_proven=not keeps_input)


def _is_on_an_object(change: MemoryChange) -> bool:
    """And not on a variable of the dependency's."""
    scope = change.scope
    is_local = isinstance(scope, FunctionScope) and root_name(change.target) in scope.form.locals
    return is_local and bool(change.owner & m.SHARED)


def _moves_on(change: MemoryChange, behaviour: Behaviour) -> bool:
    """Whether it steps a number that it also reads, as a cursor or a serial number is."""
    mentions = sum(
        each.name == change.name for each in forms_in(change.scope.body, forms.Attribute)
    )
    return behaviour.rule in ("counter", "tally") and mentions > 1


def _may_be_the_projects(
    fact: Fact, behaviour: Behaviour, crossing: Crossing, kind: Housekeeping
) -> bool:
    """Whether the project's call names the very file, or the caller gives the credentials."""
    stores_input = isinstance(fact.change, FileChange) and fact.change.stores_input
    if stores_input and kind is Housekeeping.CREDENTIALS:
        return True
    return any(each.name in crossing.paths for each in behaviour.targets if each.access != "read")


def _own(behaviour: Behaviour, kind: Housekeeping, rule: str, is_proven: bool = True) -> Behaviour:
    qualifiers = behaviour.qualifiers | Qualifier.HOUSEKEEPING | Qualifier.GUESSED
    qualifiers &= ~Qualifier.GUESSED if is_proven else qualifiers
    return behaviour._replace(qualifiers=qualifiers, housekeeping=kind, rule=rule)


def _own_file(behaviour: Behaviour) -> Housekeeping | None:
    changed = [each for each in behaviour.targets if each.access != "read"]
    for kind, pattern in _OWN_FILES.items():
        if changed and all(t.kind == "file" and pattern.search(t.name.lower()) for t in changed):
            return kind
    return None


def _stands(behaviour: Behaviour, crossing: Crossing) -> bool:
    """Whether a doubt is about what leaves the dependency, and not about how it is written."""
    if behaviour.qualifiers & Qualifier.RUNTIME:
        is_chosen = any(t.chosen and t.kind in ("program", "table") for t in behaviour.targets)
        return is_chosen or crossing.passes_on
    is_opaque = behaviour.qualifiers & _NOT_READ or (behaviour.open_ended and not behaviour.effects)
    return not is_opaque


def _as_with_no_source(behaviour: Behaviour, crossing: Crossing) -> Behaviour:
    found = crossing.suspicion._replace(effects=behaviour.effects, targets=behaviour.targets)
    is_too_long = behaviour.detail == TOO_LONG.detail and not found.detail
    return found._replace(detail=TOO_LONG.detail) if is_too_long else found
