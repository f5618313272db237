"""Attributes that decorators put on functions, for the code that registers them to read.

Any code may assign them again, so they say only what is claimed, and never what a call does.
"""

from flake8_effects.inference import classes
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Frame
from flake8_effects.inference.joins import join_all
from flake8_effects.inference.values import Atom, Value


def can_take(frame: Frame, atom: Atom, name: str) -> bool:
    is_function = atom.kind in (v.FUNCTION, v.WRAPPED) and not classes.instance_behind(atom)
    return is_function and frame.solver.is_discovering and not _is_special(name)


def _is_special(name: str) -> bool:
    return name in ("*", "__name__", "__qualname__", "__doc__", "__signature__", "__annotations__")


def with_label(function: Atom, name: str, value: Value) -> Atom:
    labels = _labels(function) or (c.mapping({}),)
    return _carrying(function, tuple(c.with_entry(a, v.constant(name), value) for a in labels))


def passed_on(origin: Value, wrapper: Atom) -> Atom:
    """`functools.wraps` copies them."""
    labels = _labels(origin[0]) if len(origin) == 1 else ()
    return _carrying(wrapper, labels) if labels else wrapper


def label_of(frame: Frame, function: Atom, name: str) -> Value:
    """Empty unless the function surely has it."""
    if not frame.solver.is_discovering or frame.solver.is_setup:
        return ()
    found = join_all([c.look_up(each, v.constant(name)) for each in _labels(function)])
    return () if v.MISSING[0] in found else found


def _labels(atom: Atom) -> Value:
    if atom.kind == v.WRAPPED and atom.parts[2:]:
        return atom.parts[2] if all(each.kind == v.MAP for each in atom.parts[2]) else ()
    is_passed_through = atom.kind in (v.WRAPPED, v.BOUND) and len(atom.parts[0]) == 1
    return _labels(atom.parts[0][0]) if is_passed_through else ()


def _carrying(function: Atom, labels: Value) -> Atom:
    if function.kind == v.FUNCTION:
        return v.make(v.WRAPPED, (function.tag, ()), ((function,), (), labels))
    return v.with_parts(function, (*(*function.parts, ())[:2], labels))
