"""Attributes that decorators put on functions, for the code that registers them to read.

Any code may assign them again, so they say only what is claimed, and never what a call does.
"""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join_all
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.modes import Purpose

_SPECIAL = ("*", "__name__", "__qualname__", "__doc__", "__signature__", "__annotations__")


def assigned(frame: Frame, atom: Atom, name: str, value: Value) -> Atom | None:
    """The function with one more attribute. None where that is not kept track of."""
    if not frame.solver.purpose.runs_setup_code or name in _SPECIAL:
        return None
    if not isinstance(atom, k.Function | k.Wrapped) or v.instance_behind(atom):
        return None
    before = _attributes(atom) or (c.mapping({}),)
    return _carrying(atom, tuple(c.with_entry(each, v.constant(name), value) for each in before))


def passed_on(origin: Value, wrapper: k.Wrapped) -> Atom:
    """`functools.wraps` copies them."""
    attributes = _attributes(origin[0]) if len(origin) == 1 else ()
    return _carrying(wrapper, attributes) if attributes else wrapper


def read(frame: Frame, function: Atom, name: str) -> Value:
    """Empty unless the function surely has it."""
    if frame.solver.purpose is not Purpose.DISCOVERY:
        return ()
    found = join_all([c.look_up(each, v.constant(name)) for each in _attributes(function)])
    return () if v.ABSENT in found else found


def _attributes(atom: Atom) -> tuple[k.Mapping, ...]:
    match atom:
        case k.Wrapped() if atom.attributes:
            mappings = v.of_kind(atom.attributes, k.Mapping)
            return mappings if mappings == atom.attributes else ()
        case k.Wrapped(callee=(inner,)) | k.BoundMethod(function=(inner,)):
            return _attributes(inner)
    return ()


def _carrying(function: k.Function | k.Wrapped, attributes: Value) -> Atom:
    if isinstance(function, k.Function):
        return k.Wrapped(function.scope, (function,), attributes=attributes)
    return function.with_parts((function.callee, function.broken, attributes))
