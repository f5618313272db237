"""Assigning and deleting attributes, through any property, descriptor or `__setattr__`."""

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Items, Value
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.objects import aliases, calls, instances, mutation, validation
from flake8_effects.inference.objects.attributes import call_special
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import FunctionScope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import is_name, last_name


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
    if type(atom) is k.Instance:
        is_taken = _assign_by_descriptor(frame, atom, name, operands, at)
        after = _assign_by_hook(frame, atom, name, operands, at)
        if is_taken or after:
            return after or atom
    if type(atom) is k.LibraryObject:
        hook = "__setattr__" if operands else "__delattr__"
        modelled = call_special(frame, atom, hook, (v.constant(name), *operands), at)
        if modelled is not None:
            return atom
    return mutation.store(frame, atom, target, value or v.MISSING, how)


def _assign_by_descriptor(
    frame: Frame, atom: k.Instance, name: str, operands: Items, at: int
) -> bool:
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
    return 0 < ran == len(members) and v.ABSENT not in found


def _assign_by_hook(
    frame: Frame, atom: k.Instance, name: str, operands: Items, at: int
) -> k.Instance | None:
    """Gives the call's own object as `__setattr__` leaves it, which may store something else."""
    general = "__setattr__" if operands else "__delattr__"
    found = hierarchy.definers(frame, atom, general)
    if found == v.MISSING or frame.scope.name == general:
        return None
    given, definer = (v.constant(name), *operands), v.only(found, k.Class)
    if not definer or not operands or atom.marks & (m.OWNED | m.UNTRACKED):
        call_special(frame, atom, general, given, at)
        return None
    hook = hierarchy.own_member(frame, definer.scope, general)
    after = v.only(instances.run_on(frame, (atom,), hook, Args(given), at), k.Instance)
    if after and after.marks & m.UNTRACKED and _stores_as_given(v.first_function(hook)):
        return None
    return after


def _stores_as_given(hook: FunctionScope | None) -> bool:
    """`self.__dict__[name] = value`, which is otherwise taken to store anything."""
    if hook is None or len(hook.parameters) != 3:
        return False
    _, name, value = hook.parameters
    return not (hook.form.locals[name] or hook.form.locals[value]) and any(
        type(each) is forms.Assign
        and each.value is not None
        and is_name(each.value, value)
        and type(target := each.targets[0]) is forms.Subscript
        and last_name(target) == "__dict__"
        and is_name(target.index, name)
        for each in hook.body
    )
