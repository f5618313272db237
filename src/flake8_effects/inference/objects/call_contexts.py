"""How much of a call's arguments a function is evaluated for.

Every choice here is made from the call alone, never from what was evaluated before.
"""

from collections.abc import Hashable

from flake8_effects.catalog.words import word_table
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Items, Value
from flake8_effects.inference.domain.lattice import normalise
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.domain.refinement import refine
from flake8_effects.inference.domain.widening import generalise, sort_key
from flake8_effects.inference.lookup import annotations, names
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.modes import Precision
from flake8_effects.inference.solver.nodes import CallKey
from flake8_effects.inference.symbols.scopes import FunctionScope

_KEPT_WHEN_BARE = (
    m.TEMPORARY
    | m.READ_ONLY
    | m.SCRATCH
    | m.INEXACT
    | m.UNTRACKED
    | m.REMOTE
    | m.ROUTED
    | m.UNTYPED
    | m.BYTES
    | m.PRESUMED
    | m.HID_OTHERS
)
_ATTRIBUTE_HOOKS = ("__getattr__", "__getattribute__")
_MOST_BARE = 4
_DEEPEST_BARE = 8
_LONGEST_VERB = 8
_NEAR_DEPTH = 5
_NEAR_DEPTH_FOR_OBJECTS = 2


def depth_below(frame: Frame) -> int:
    """How many calls deep a callee is, for a solver that cares."""
    mode = frame.solver.precision
    if not mode.is_look_up and mode is not Precision.NEAR:
        return 0
    key = frame.node.key
    return key.depth + 1 if isinstance(key, CallKey) else 1


def needs_only_types(frame: Frame, function: k.Function, given: Items) -> bool:
    """Whether a call is too far down to be worth its arguments."""
    solver = frame.solver
    if solver.precision.is_look_up or solver.precision is Precision.TYPES:
        return False
    if frame.circumstances.is_implicit:  # special methods hand their object on, to each other
        return True
    depth = depth_below(frame)
    if depth <= _NEAR_DEPTH_FOR_OBJECTS or depth > _NEAR_DEPTH:
        return depth > _NEAR_DEPTH
    return not any([_may_steer(atom) for value in (*function.parts, *given) for atom in value])


@memoised
def _may_steer(atom: Atom) -> bool:
    """Whether it may decide a command, a path, a request or a statement."""
    if isinstance(atom, k.Container | k.Run):
        return any([_may_steer(each) for part in atom.parts for each in part])
    return isinstance(atom, k.Text | k.LibraryObject | k.Routine)


def recursing(frame: Frame, scope: FunctionScope, before: Items, now: Items) -> Items:
    """An argument that changes from one level of recursion to the next would never settle."""
    return tuple(
        new if _is_settled(old, new) else _general(frame, scope, index, new)
        for index, (old, new) in enumerate(zip(before, now, strict=True))
    )


def recursing_closure(running: k.Function, function: k.Function) -> k.Function:
    if len(running.parts) != len(function.parts):
        return function
    pairs = zip(running.parts, function.parts, strict=True)
    return function.with_parts(
        tuple(new if old == new else generalise(new, 1) for old, new in pairs)
    )


def _is_settled(before: Value, now: Value) -> bool:
    text = v.only_text(now)
    is_new_word = text is not None and not any(a.text in text for a in v.of_kind(before, k.Text))
    return before == now or is_new_word


def _general(frame: Frame, scope: FunctionScope, index: int, value: Value, depth: int = 1) -> Value:
    """A parameter's annotation is the one value that all calls can share."""
    parameter = scope.form.parameters[index]
    marks = m.NONE
    for atom in value:
        marks |= atom.marks & (m.OWNERSHIP | m.INPUT)
    is_single = parameter.kind not in ("star", "stars")
    if parameter.annotation and is_single and not v.marks_within(value) & m.HOLDS_CODE:
        kinds = annotations.declared(frame, parameter.annotation, scope, header=True)
        if not v.marks_within(kinds) & m.HOLDS_UNKNOWN and v.of_kind(kinds, k.Instance):
            return v.marked(kinds, marks if depth else _whose(value))
        return refine(_generalised(value, depth), kinds)
    return _generalised(value, depth)


@memoised
def _generalised(value: Value, depth: int) -> Value:
    if _is_an_http_verb(value):
        return value
    if depth:
        return normalise(a.remade(a.parts, a.marks & ~m.RANDOM) for a in generalise(value, depth))
    bare = normalise(sorted(map(_bare, generalise(value, 0)), key=sort_key))
    if len(bare) <= 2 and not any(isinstance(atom, k.Unknown | k.Foreign) for atom in bare):
        return bare
    typed = tuple(
        a for a in bare if isinstance(a, k.Instance | k.LibraryObject | k.Routine | k.Class)
    )
    is_many = len(typed) > _MOST_BARE and not v.of_kind(typed, k.Routine)
    is_mixed = is_many or any(atom not in typed for atom in v.not_none(bare))
    return (*(() if is_many else typed), *(v.unknown(_whose(value)) if is_mixed else v.NONE))


def _whose(value: Value) -> Marks:
    """A change to what is not surely the call's own is neither blamed nor cleared."""
    if any(atom.marks & m.OWNED for atom in value):
        return m.MAYBE_SHARED
    return m.only_if(v.marks_within(value) & (m.OWNED | m.BORROWS | m.MAY_BORROW), m.MAY_BORROW)


def _bare(atom: Atom) -> Atom:
    """A type and no more."""
    kept, whose = atom.marks & _KEPT_WHEN_BARE, _whose((atom,))
    match atom:
        case k.Text():
            return v.any_text(kept)[0]
        case k.Scalar():
            return atom.with_marks(m.NONE)
        case k.Absent() | k.Definition() | k.Function(parts=()):
            return atom
        case k.Routine() if atom.depth <= _DEEPEST_BARE:
            return atom.remade(tuple(_generalised(part, 0) for part in atom.parts), m.NONE)
        case k.Instance() | k.LibraryObject() | k.Foreign():
            return atom.remade(((),) * len(atom.parts), kept | whose)
        case k.Data():
            return k.Data(whose)
    return k.Unknown(whose)


def coarse(
    frame: Frame, function: k.Function, given: Items, mode: Precision
) -> tuple[k.Function, Items]:
    """A function's closure and arguments, as a solver of this precision sees them."""
    if not mode.is_coarse:
        return function, given
    scope = function.scope

    def is_kept(value: Value) -> bool:
        if scope.name in _ATTRIBUTE_HOOKS and (v.only_text(value) or "").isidentifier():
            return True  # the name picks the code that runs
        return len(value) == 1 and _is_word(value[0], mode is Precision.VERBS)

    closure = [part if is_kept(part) else _generalised(part, 0) for part in function.parts]
    return function.with_parts(tuple(closure)), tuple(
        value if is_kept(value) else _general(frame, scope, index, value, 0)
        for index, value in enumerate(given)
    )


def for_any_caller(frame: Frame, function: k.Function, given: Items) -> tuple[k.Function, Items]:
    """Where even the types keep changing, recursion goes on with what any caller may pass."""
    scope = function.scope
    closure = (p if _is_an_http_verb(p) else v.unknown(m.MAYBE_SHARED) for p in function.parts)
    function = function.with_parts(tuple(closure))
    anything = tuple(
        value if _is_an_http_verb(value) else names.any_argument(frame, scope, name)
        for name, value in zip(scope.parameters, given, strict=True)
    )
    made = v.only(given[0], k.Instance) if scope.name == "__init__" and given else None
    is_being_built = made and not made.inner & (m.OWNED | m.BORROWS | m.MAY_BORROW)
    return function, (_generalised(given[0], 0), *anything[1:]) if is_being_built else anything


def _is_word(atom: Atom, keeps_verbs: bool) -> bool:
    if type(atom) is not k.Text:
        return isinstance(atom, k.Null | k.Bool)
    is_verb = keeps_verbs and len(atom.text) <= _LONGEST_VERB and atom.text.isalpha()
    return is_verb or bool(atom.marks & m.ROUTED)


def _is_an_http_verb(value: Value) -> bool:
    """Without its verb, a shared request helper would be blamed for each verb that it tests for."""
    text = v.only_text(value)
    return text == "POST" or text in word_table("http", "verbs")


def identity(function: k.Function, given: Items) -> Hashable:
    """What makes two calls recursion: a wrapper that wraps another function is another function."""
    found: list[Hashable] = [function.scope]
    for value in function.parts + given:
        for atom in value:
            if atom.inner & m.HOLDS_CODE and isinstance(atom, k.Routine):
                found.append(v.function_in(atom))
    receiver = given[0][0] if given and given[0] and function.scope.receiver else None
    if isinstance(receiver, (k.Instance, k.Class)):
        found.append(receiver.scope)
    return tuple(found)
