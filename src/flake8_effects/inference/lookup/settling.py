"""What a variable or a field may hold after any number of its writes, in any order."""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Items, Value
from flake8_effects.inference.domain.lattice import (
    elements_of,
    folded,
    join,
    join_all,
    normalise,
    repeat,
    repeats_one,
)
from flake8_effects.inference.domain.widening import generalise
from flake8_effects.inference.lookup import annotations, hierarchy, registries
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Key, Node
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope, Write
from flake8_effects.inference.symbols.writes import Annotated, BoundBy, Operand, Step, Uncovered
from flake8_effects.syntax import forms

ASSIGNING = ("assign", "aug")
_ADDING_ONE = ("append", "appendleft", "add", "insert")
_ADDING_MANY = ("extend", "extendleft", "update", "symmetric_difference_update")
_ADDING_NONE = ("remove", "sort", "reverse", "rotate", "difference_update", "intersection_update")
_KEEPING_ORDER = {"append", "extend", "add", "update", "nested"}


class _Inherited(Key, frozen=True):
    """What a base class stores, which is the same for each of its subclasses."""

    scope: FunctionScope
    statement: int
    operand: Operand

    def compute(self, node: Node) -> Value:
        return _evaluate(Frame(node, self.scope, self.statement), self.operand)


def evaluate(frame: Frame, write: Write, operand: Operand) -> Value:
    scope, cls = write.scope, frame.scope
    if type(operand) is Uncovered and isinstance(cls, ClassScope):
        return _of_classes(frame, cls, operand.name)
    if (
        isinstance(cls, ClassScope)
        and isinstance(scope, FunctionScope)
        and scope.owner in hierarchy.ancestors(frame, cls)[1:]
    ):
        key = _Inherited(scope, write.statement, operand)
        return frame.value_of(frame.solver.solve(frame.node, key, scope))
    return _evaluate(frame.lazy(scope, write.statement), operand)


def _of_classes(frame: Frame, cls: ClassScope, name: str) -> Value:
    family = hierarchy.family(frame, k.Class(cls, hierarchy.inexact(frame, cls)))
    held = join_all(hierarchy.own_member(frame, each, name) for each in family)
    held = tuple(atom for atom in held if not is_a_cached_property(atom))  # it is worked out again
    # A method or a descriptor would first be bound, which is not followed here.
    is_plain = all(isinstance(atom, k.Scalar | k.Container) for atom in held)
    return held if is_plain else v.unknown(m.MAYBE_SHARED)


def is_a_cached_property(atom: Atom) -> bool:
    getter = v.only(atom.getter, k.Wrapped) if type(atom) is k.Descriptor else None
    return getter is not None and any(does == "memoised" for does, _ in getter.additions)


def _evaluate(inner: Frame, operand: Operand) -> Value:
    match operand:
        case Uncovered():
            return ()
        case Annotated(value=value, annotation=annotation):
            if value is None:
                return annotations.declared(inner, annotation, inner.scope)
            return annotations.narrowed(inner, inner.evaluate(value), annotation, inner.scope)
        case forms.Binary(rest=[forms.Operation(operator="+" | "-", operand=forms.Const(value=1))]):
            return v.marked(inner.evaluate(operand), m.TALLY)
        case Step():
            return v.marked(generalise(inner.evaluate(operand.value)), m.TALLY)
        case BoundBy():
            inner.solver.interpreter.run(inner, [operand.statement])
            return inner.env.get(operand.name, v.ANYTHING)
    return inner.evaluate(operand)


def settle(frame: Frame, name: str, value: Value, writes: list[Write]) -> Value:
    for write in writes:
        if write.how == "aug":
            value = join(generalise(value), evaluate(frame, write, write.operands[0]))
        elif write.how == "assign":
            assigned = evaluate(frame, write, write.operands[0]) if write.operands else v.ANYTHING
            value = join(value, assigned)
    changes = [write for write in writes if write.how not in ASSIGNING]
    if any(write.how == "nested" for write in changes):
        value = normalise(_with_loose_parts(a) if c.is_tuple(a) else a for a in value)
    if not changes or not any(map(c.is_mutable, value)):
        return value
    return normalise(
        _filled(frame, name, atom, changes) if c.is_mutable(atom) else atom for atom in value
    )


def _filled(frame: Frame, name: str, atom: Atom, changes: list[Write]) -> Atom:
    hows = {write.how for write in changes}
    if "nested" in hows:
        atom = _with_loose_parts(atom)
    if type(atom) is k.Mapping and "remove" in hows:
        atom = c.without_entry(atom, v.ANYTHING)
    if type(atom) is k.Sequence and atom.items and hows - _KEEPING_ORDER:
        atom = atom.with_parts((repeat(elements_of(atom.items)),))
    for write in (each for each in changes if each.how != "nested"):
        known, is_all = registries.additions(frame, name, write)
        for added in known if is_all else (*known, *_any_additions(frame, atom, write)):
            if type(atom) is k.Sequence and type(added) is k.Sequence:
                atom = atom.with_parts(c.bounded(_extended(atom.items, added.items)))
            elif type(atom) is k.Mapping and type(added) is k.Mapping:
                atom = c.updated(atom, (c.without_entry(added, v.ANYTHING),))
    return atom


def _extended(items: Items, added: Items) -> Items:
    """Runs of any length are added in any order, so they are one run."""
    is_open = all(map(repeats_one, items[-1:] + added))
    return folded(items, added) if items and added and is_open else items + added


def _any_additions(frame: Frame, container: Atom, write: Write) -> Value:
    if write.how in _ADDING_NONE:
        return ()
    operands = [evaluate(frame, write, form) for form in write.operands]
    if write.how in _ADDING_MANY and type(container) is k.Mapping:
        added = c.updated(c.mapping({}), operands[0])
        return (added.with_parts(tuple(map(_loosened, added.parts))),)
    if write.how in _ADDING_MANY:
        given = frame.solver.interpreter.elements(frame, join_all(operands), 0)
        return c.many("list", _loosened(given))
    if type(container) is k.Sequence:
        stored = operands[-1]
        if write.how == "setitem" and type(write.operands[0]) is forms.Slice:
            stored = frame.solver.interpreter.elements(frame, stored, 0)
        return c.many("list", _loosened(stored))
    if write.how in _ADDING_ONE:
        return ()
    held = _loosened(operands[-1]) if len(operands) > 1 else v.NONE
    return (c.with_entry(c.mapping({}), operands[0], held),)


def _with_loose_parts(atom: Atom) -> Atom:
    return atom.with_parts(tuple(map(_loosened, atom.parts)))


def _loosened(value: Value) -> Value:
    """A stored container can be changed through any alias, so nothing in it is certain."""
    return join_all(map(_loosened_atom, value))


def _loosened_atom(atom: Atom) -> Value:
    if type(atom) is k.Mapping:
        held = generalise(v.present(join_all(atom.parts)))
        return (c.with_entry(atom, v.ANY_TEXT, held or v.ANYTHING),)
    if type(atom) is k.Sequence and atom.kind != "tuple":
        held = elements_of(atom.items)
        return (atom.with_parts((repeat(join(held, generalise(held)) or v.ANYTHING),)),)
    return (_with_loose_parts(atom) if c.is_tuple(atom) else atom,)
