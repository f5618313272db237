"""Assigning and deleting attributes, through any property, descriptor or `__setattr__`."""

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Items, Value
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.objects import aliases, calls, mutation, validation
from flake8_effects.inference.objects.attributes import call_special
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.syntax import forms


def assign(
    frame: Frame, owner: Value, target: forms.Attribute, value: Value | None, how: str = ""
) -> None:
    """`owner.name = value`, or with no value, `del owner.name`."""
    changed = [_assign(frame, atom, target, value, how) for atom in owner]
    aliases.replace(frame, owner, changed, target.owner)


def _assign(
    frame: Frame, atom: Atom, target: forms.Attribute, value: Value | None, how: str
) -> Atom:
    name, at, operands = target.name, target.at, () if value is None else (value,)
    if type(atom) is k.Instance and operands:
        validation.validate_assignment(frame, atom, at)
    if type(atom) is k.Instance and _assign_by_hook(frame, atom, name, operands, at):
        return atom
    if type(atom) is k.LibraryObject:
        hook = "__setattr__" if operands else "__delattr__"
        modelled = call_special(frame, atom, hook, (v.constant(name), *operands), at)
        if modelled is not None:
            return atom
    return mutation.store(frame, atom, target, value or v.MISSING, how)


def _assign_by_hook(frame: Frame, atom: k.Instance, name: str, operands: Items, at: int) -> bool:
    """Whether one of them surely ran."""
    found = hierarchy.definers(frame, atom, name)
    definers = hierarchy.project_classes(found)
    members = [each for cls in definers for each in hierarchy.own_member(frame, cls, name)]
    ran = 0
    for member in members:
        if type(member) is k.Descriptor and member.kind == "property":
            if hook := member.setter if operands else member.deleter:
                calls.call(frame, hook, Args(((atom,), *operands)), at)
                ran += 1
        elif type(member) is k.Instance:
            setter = "__set__" if operands else "__delete__"
            ran += call_special(frame, member, setter, ((atom,), *operands), at) is not None
    general = "__setattr__" if operands else "__delattr__"
    if frame.scope.name != general:
        call_special(frame, atom, general, (v.constant(name), *operands), at)
    return 0 < ran == len(members) and v.ABSENT not in found
