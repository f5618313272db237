"""The members of a project's enums."""

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import join_all
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import ClassScope


def is_enum(frame: Frame, cls: ClassScope) -> bool:
    return "enum.Enum" in hierarchy.library_bases(frame, cls)


def member(frame: Frame, cls: ClassScope, name: str, value: Value) -> Value:
    if name.startswith("_") or not is_enum(frame, cls):
        return ()
    named = v.constant(name)
    fields = {"_name_": named, "_value_": value, "name": named, "value": value}
    return (k.Instance(cls, fields=fields),)


def member_by_value(frame: Frame, cls: ClassScope, wanted: Value) -> Value:
    text = v.only_text(wanted)
    for name in cls.bindings if text is not None else ():
        held = hierarchy.own_member(frame, cls, name)
        if v.only_text(held) == text:
            return member(frame, cls, name, held)
    return ()


def attribute(frame: Frame, atom: k.Instance, name: str) -> Value:
    """The `name` or the `value` of any member."""
    cls = atom.scope
    listed = [each for each in cls.bindings if each in cls.assigned and not each.startswith("_")]
    held = join_all(hierarchy.own_member(frame, cls, each) for each in listed if name == "value")
    return v.part_of(atom, tuple(each for each in held if not v.function_in(each)) or v.ANY_TEXT)
