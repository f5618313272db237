"""Attributes that decorators put on functions, for the code that registers them to read.

Any code may assign them again, so they say only what is claimed, and never what a call does.
"""

from types import FunctionType

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join_all
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.objects.registering import register
from flake8_effects.inference.solver.facts import Registration
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.modes import Purpose

TYPED = "typed"  # among a wrapper's additions, with the library type whose members it has
_SPECIAL = ("*", "__name__", "__qualname__", "__doc__", "__signature__", "__annotations__")
_OF_EVERY_FUNCTION = frozenset(
    {*dir(FunctionType), *_SPECIAL, "__wrapped__", "__func__", "__self__"}
)


def library_type(atom: Atom) -> str:
    """What a library's decorator made of a function, where that has members of its own."""
    if type(atom) is k.ToolObject:
        return "mcp.types.Tool"
    additions = atom.additions if type(atom) is k.Wrapped else ()
    return next((label for behaviour, label in additions if behaviour == TYPED), "")


def assigned(frame: Frame, atom: Atom, name: str, value: Value, at: int) -> Atom | None:
    """The function with one more attribute. None where that is not kept track of."""
    if not frame.solver.purpose.runs_setup_code or name in _SPECIAL:
        return None
    if not isinstance(atom, k.Function | k.Wrapped | k.ToolObject) or v.instance_behind(atom):
        return None
    if type(atom) is k.ToolObject and name == "annotations":
        tool = v.constant(atom.name)
        register(frame, Registration("amendment", atom.handler, tool, value, at))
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


def owner_of_attributes(function: Atom) -> Marks:
    """What was assigned to a call's own function is not tracked, and may be anyone's."""
    if function.marks & m.OWNED:
        return m.NONE
    is_global = type(function) is k.Function and function.scope.is_outermost
    return m.SHARED if is_global else m.MAYBE_SHARED


def has_any(function: Atom) -> bool:
    return bool(_attributes(function))


def lacks(frame: Frame, function: Atom, name: str) -> bool:
    """Whether all of a function's decorators were followed, and none gave it the attribute."""
    if frame.solver.purpose is not Purpose.DISCOVERY or name in _OF_EVERY_FUNCTION:
        return False
    tables = _attributes(function)
    if any(name in each.keys or each.other_values for each in tables):
        return False
    return _is_followed(function)


def _is_followed(atom: Atom) -> bool:
    match atom:
        case k.Wrapped(callee=(inner,), additions=()) | k.BoundMethod(function=(inner,)):
            return _is_followed(inner)
    return type(atom) is k.Function and not any(map(_is_unknown, atom.parts))


def _is_unknown(value: Value) -> bool:
    return any(isinstance(atom, k.Vague) for atom in value)


def _attributes(atom: Atom) -> tuple[k.Mapping, ...]:
    match atom:
        case k.Wrapped() | k.ToolObject() if atom.attributes:
            mappings = v.of_kind(atom.attributes, k.Mapping)
            return mappings if mappings == atom.attributes else ()
        case k.Wrapped(callee=(inner,)) | k.BoundMethod(function=(inner,)):
            return _attributes(inner)
    return ()


def _carrying(function: k.Function | k.Wrapped | k.ToolObject, attributes: Value) -> Atom:
    if isinstance(function, k.ToolObject):
        return k.ToolObject(function.name, function.handler, attributes)
    if isinstance(function, k.Function):
        return k.Wrapped(function.scope, (function,), attributes=attributes)
    return function.with_parts((function.callee, function.broken, attributes))
