"""How much of a call's arguments a function is evaluated for, and when it need not run at all.

Every choice here is made from the call alone, never from what was evaluated before.
"""

import re

from flake8_effects.catalog.names import is_logging_name, is_signing_in
from flake8_effects.inference import annotations, classes
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Frame
from flake8_effects.inference.graph import MAX_COARSENESS
from flake8_effects.inference.joins import blur, normalise
from flake8_effects.inference.scopes import FunctionScope
from flake8_effects.inference.seeds import seeds_in
from flake8_effects.inference.simplifying import simplified
from flake8_effects.inference.values import Atom, Value

Given = tuple[Value, ...]
_LOOK_UPS = ("global", "variable", "field", "lifespan")
_REPORTS = re.compile(r"error|exception|fail|raise|warn", re.IGNORECASE)
_SHORT_TEXT = 24
_LONG_BODY = 12


def is_long(scope: FunctionScope) -> bool:
    return len(scope.statements) > _LONG_BODY


def _is_look_up(frame: Frame) -> bool:
    key = frame.node.key
    return isinstance(key, tuple) and key[0] in _LOOK_UPS


def wants_only_a_value(frame: Frame) -> bool:
    """Whether what a call does is of no interest here, and only what it gives."""
    return frame.solver.is_discovering or _is_look_up(frame)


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


def _is_bulk(kinds: Value) -> bool:
    return all(atom.kind <= v.NUMBER or atom.inner & v.HOLDS_RECORDS for atom in kinds)


def usual(scope: FunctionScope, given: Given) -> Given:
    """Functions that report or sign in are called with many texts, and do the same for all."""
    reports = scope.notes.get("reports")
    if reports is None:
        name = scope.name
        reports = scope.notes["reports"] = (
            bool(_REPORTS.search(name)) or is_logging_name(name) or is_signing_in(name)
        )
    return tuple(map(_typed_only if reports else simplified, given))


def _typed_only(value: Value) -> Value:
    if all([atom.kind <= v.BOOL or atom.inner & v.HOLDS_CODE for atom in value]):
        return value
    return normalise([v.make(a.kind, a.tag, a.parts, a.marks) for a in blur(value, 1)])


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
            return v.marked(kinds, marks)
    return blurred(value, depth)


def blurred(value: Value, depth: int) -> Value:
    return normalise(
        v.unknown(a.inner & v.OWNED)[0]
        if not depth and a.depth > 3
        else v.make(a.kind, a.tag, a.parts, a.marks & ~v.RANDOM)
        for a in blur(value, depth)
    )


def coarse(frame: Frame, scope: FunctionScope, given: Given, coarseness: int) -> Given:
    if not coarseness:
        return given
    return tuple(
        value
        if coarseness == 1 and all(map(_is_word, value))
        else _general(frame, scope, index, value, MAX_COARSENESS - coarseness)
        for index, value in enumerate(given)
    )


def _is_word(atom: Atom) -> bool:
    if atom.kind == v.STR:
        return len(atom.tag) <= _SHORT_TEXT and atom.tag.isascii() and " " not in atom.tag
    return atom.kind <= v.BOOL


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
