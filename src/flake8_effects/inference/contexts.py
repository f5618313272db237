"""How much of a call's arguments a function is evaluated for, and when it need not run at all.

Every choice here is made from the call alone, never from what was evaluated before.
"""

import re
from collections.abc import Callable

from flake8_effects.catalog.names import is_logging_name, is_signing_in, is_tending
from flake8_effects.inference import annotations, classes, names
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Frame
from flake8_effects.inference.graph import MAX_COARSENESS, TYPES_ONLY
from flake8_effects.inference.joins import blur, normalise
from flake8_effects.inference.scopes import FunctionScope
from flake8_effects.inference.seeds import seeds_in
from flake8_effects.inference.simplifying import order_of, simplified
from flake8_effects.inference.values import Atom, Value
from flake8_effects.inference.walking import names_in
from flake8_effects.syntax.forms import Form

Given = tuple[Value, ...]
_DEEPEST_LOOK_UP = 4
_REPORTS = re.compile(r"error|exception|fail|raise|warn", re.IGNORECASE)
_KEPT_WHEN_BARE = (
    v.TEMPORARY | v.READ_ONLY | v.SCRATCH | v.INEXACT | v.UNTRACKED | v.REMOTE | v.UNTYPED | v.BYTES
)
_MOST_BARE = 4
_DEEPEST_BARE = 8
_DOES_MORE = re.compile(r"_(or|with|and|on)_")
_LONGEST_VERB = 8
_LONG_BODY = 12


def is_long(scope: FunctionScope) -> bool:
    return len(scope.statements) > _LONG_BODY


def depth_below(frame: Frame) -> int:
    """How many calls deep a callee is, for a solver that cares."""
    if not frame.solver.is_for_values and not frame.solver.precise_depth:
        return 0
    key = frame.node.key
    return key[2] + 1 if isinstance(key[0], Atom) else 1


def wants_only_a_value(frame: Frame) -> bool:
    """Whether what a call does is of no interest here, and only what it gives."""
    return frame.solver.is_discovering or frame.solver.is_for_values


def can_skip(frame: Frame, call: Form) -> bool:
    """Whether a call whose result is dropped can change nothing that a look-up is after."""
    if frame.statement is not None or call[0] not in ("call", "await"):
        return False
    names = names_in(call)
    if "setattr" in names and frame.solver.is_discovering:  # it may label a function
        return False
    return not any([atom.reach for name in names for atom in frame.env.get(name, ())])


def gets_a_server(args: Args) -> bool:
    """Whether a call may be one that registers something."""
    return any(
        atom.inner & v.HOLDS_CODE or (atom.kind == v.LIBRARY and not atom.tag.startswith("pathlib"))
        for atom in args.everything()
    )


def without_running(frame: Frame, scope: FunctionScope, args: Args) -> Value:
    """A call's result by its annotation, where running it would be long and teach nothing."""
    if not wants_only_a_value(frame) or frame.node.key[1:2] == (scope,):
        return ()
    is_async, returns = scope.form["is_async"], scope.form["returns"]
    kinds = annotations.declared(frame, returns, scope, header=True) if returns else v.ANYTHING
    is_discovering = frame.solver.is_discovering
    if frame.solver.is_for_values and depth_below(frame) > _DEEPEST_LOOK_UP:
        return v.marked(kinds, v.UNSURE)
    if is_discovering and (seeds_in(scope) or gets_a_server(args) or scope.name == "__init__"):
        return ()
    is_instance = kinds != v.NOTHING and all(atom.kind in (v.NONE, v.OBJECT) for atom in kinds)
    has_arguments = len(args.items) + len(args.keywords) > bool(scope.receiver)
    if is_instance and (is_async or is_long(scope) or not (has_arguments or is_discovering)):
        return kinds
    if is_discovering:
        gives_data = any(atom.kind in (v.MAP, v.SEQ, v.UNKNOWN, v.LIBRARY) for atom in kinds)
        is_idle = kinds == v.NOTHING and not has_arguments
        return kinds if is_async or is_idle or (is_long(scope) and not gives_data) else ()
    is_known = not v.marks_within(kinds) & v.HOLDS_UNKNOWN
    return kinds if is_long(scope) and is_known and _is_bulk(kinds) else ()


def is_on_route(frame: Frame, function: Atom, args: Args) -> bool:
    """Whether a call may take part in picking a tool's handler."""
    if not frame.node.own or (function.inner & v.HOLDS_CODE and function.parts):
        return True
    given = args.everything()
    has_name = any(atom.kind in (v.STR, v.MAP) and atom.inner & v.ROUTED for atom in given)
    is_getter = not function.tag.form["is_async"] and len(args.items) <= bool(function.tag.receiver)
    return (
        has_name
        or any(atom.kind >= v.FUNCTION for atom in given)
        or (is_getter and not is_long(function.tag))
    )


def _is_bulk(kinds: Value) -> bool:
    return all(atom.kind <= v.NUMBER or atom.inner & v.HOLDS_RECORDS for atom in kinds)


def needs_only_types(frame: Frame, scope: FunctionScope) -> bool:
    """Whether a call is too far down, or too clearly upkeep, to be worth its arguments."""
    solver = frame.solver
    if solver.coarseness >= TYPES_ONLY or solver.is_for_values:
        return False
    if frame.setting.is_unsure:  # special methods hand their object on, and so reach each other
        return True
    if solver.precise_depth and depth_below(frame) > solver.precise_depth:
        return True
    if "prepares" not in scope.notes:
        scope.notes["prepares"] = (is_signing_in(scope.name) or is_tending(scope.name)) and is_long(
            scope
        )
    is_below_a_function = isinstance(frame.node.key[0], Atom) and not scope.form["decorators"]
    return bool(scope.notes["prepares"] and is_below_a_function and not wants_only_a_value(frame))


def usual(scope: FunctionScope, given: Given) -> Given:
    """Functions that report or sign in are called with many details, and do the same for all."""
    simplify: Callable[[Value], Value] | None = scope.notes.get("simplify")
    if simplify is None:
        is_upkeep = is_logging_name(scope.name) or is_signing_in(scope.name)
        builds_error = _REPORTS.search(scope.name) and not _DOES_MORE.search(scope.name)
        simplify = _typed_only if is_upkeep else _without_details if builds_error else simplified
        scope.notes["simplify"] = simplify
    return tuple(map(simplify, given))


def _typed_only(value: Value) -> Value:
    if all([atom.kind <= v.BOOL or atom.inner & v.HOLDS_CODE for atom in value]):
        return value
    return blurred(value, 1)


def _without_details(value: Value) -> Value:
    is_bulky = v.marks_within(value) & v.HOLDS_RECORDS and any([a.kind > v.STR for a in value])
    return _typed_only(value) if is_bulky else simplified(value)


def recursing(frame: Frame, scope: FunctionScope, before: Given, now: Given) -> Given:
    """An argument that changes from one level of recursion to the next would never settle."""
    return tuple(
        new if _is_settled(old, new) else _general(frame, scope, index, new)
        for index, (old, new) in enumerate(zip(before, now, strict=True))
    )


def recursing_closure(running: Atom, function: Atom) -> Atom:
    if len(running.parts) != len(function.parts):
        return function
    pairs = zip(running.parts, function.parts, strict=True)
    return v.with_parts(function, tuple(new if old == new else blur(new, 1) for old, new in pairs))


def _is_settled(before: Value, now: Value) -> bool:
    text = v.only_text(now)
    is_new_word = text is not None and not any(a.kind == v.STR and a.tag in text for a in before)
    return before == now or is_new_word


def _general(frame: Frame, scope: FunctionScope, index: int, value: Value, depth: int = 1) -> Value:
    """A parameter's annotation is the one value that all calls can share."""
    _, kind, annotation, _ = scope.form["params"][index]
    marks = 0
    for atom in value:
        marks |= atom.marks & (v.OWNERSHIP | v.INPUT)
    if annotation and kind not in ("star", "stars") and not v.marks_within(value) & v.HOLDS_CODE:
        kinds = annotations.declared(frame, annotation, scope, header=True)
        if not v.marks_within(kinds) & v.HOLDS_UNKNOWN and any(a.kind == v.OBJECT for a in kinds):
            return v.marked(kinds, marks if depth else v.UNSURE)
    return blurred(value, depth)


def blurred(value: Value, depth: int) -> Value:
    if not depth:
        bare = normalise(sorted(map(_bare, blur(value, 0)), key=order_of))
        if len(bare) <= 2 and not any(atom.kind in (v.UNKNOWN, v.FOREIGN) for atom in bare):
            return bare
        typed = [atom for atom in bare if atom.kind >= v.OBJECT or atom.kind == v.CLASS]
        is_many = len(typed) > _MOST_BARE and not any(atom.kind >= v.FUNCTION for atom in typed)
        is_mixed = is_many or any(atom.kind != v.NONE and atom not in typed for atom in bare)
        return (*(() if is_many else typed), *(v.unknown(v.UNSURE) if is_mixed else v.NOTHING))
    return normalise(
        v.make(a.kind, a.tag, a.parts, a.marks & ~v.RANDOM) for a in blur(value, depth)
    )


def _bare(atom: Atom) -> Atom:
    """A type and no more. Whose it is goes too, so a change to it is neither blamed nor cleared."""
    kept = atom.marks & _KEPT_WHEN_BARE
    if atom.kind <= v.STR:
        return v.any_text(kept)[0] if atom.kind == v.STR else v.make(atom.kind)
    if atom.kind <= v.BROKEN or (atom.kind == v.FUNCTION and not atom.parts):
        return atom
    if atom.kind >= v.FUNCTION and atom.depth <= _DEEPEST_BARE:
        return v.make(atom.kind, atom.tag, tuple(blurred(part, 0) for part in atom.parts))
    if atom.kind in (v.OBJECT, v.LIBRARY, v.FOREIGN):
        return v.make(atom.kind, atom.tag, ((),) * len(atom.parts), kept | v.UNSURE)
    return v.make(v.DATA if atom.kind == v.DATA else v.UNKNOWN, marks=v.UNSURE)


def coarse(frame: Frame, function: Atom, given: Given, coarseness: int) -> tuple[Atom, Given]:
    """A function's closure and arguments, as a solver of this coarseness sees them."""
    if not coarseness:
        return function, given
    if coarseness == MAX_COARSENESS:
        scope: FunctionScope = function.tag
        function = v.with_parts(function, (v.unknown(v.UNSURE),) * len(function.parts))
        return function, tuple(names.any_argument(frame, scope, name) for name in scope.parameters)

    def reduced(value: Value) -> bool:
        return len(value) != 1 or not _is_word(value[0], coarseness < TYPES_ONLY)

    closure = [blurred(part, 0) if reduced(part) else part for part in function.parts]
    return v.with_parts(function, tuple(closure)), tuple(
        _general(frame, function.tag, index, value, 0) if reduced(value) else value
        for index, value in enumerate(given)
    )


def _is_word(atom: Atom, keeps_verbs: bool) -> bool:
    if atom.kind != v.STR:
        return atom.kind <= v.BOOL
    is_verb = keeps_verbs and len(atom.tag) <= _LONGEST_VERB and atom.tag.isalpha()
    return is_verb or bool(atom.marks & v.ROUTED)


def identity(function: Atom, given: Given) -> tuple[object, ...]:
    """What makes two calls recursion: a wrapper that wraps another function is another function."""
    found: list[object] = [function.tag]
    for value in function.parts + given:
        for atom in value:
            if atom.kind >= v.FUNCTION:
                found.append(classes.function_in(atom))
    if given and given[0] and function.tag.receiver and given[0][0].kind in (v.OBJECT, v.CLASS):
        found.append(given[0][0].tag if given[0][0].kind == v.CLASS else given[0][0].tag[0])
    return tuple(found)
