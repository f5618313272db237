"""What a `cached_property` gives: the same object each time, as it has since been changed."""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join, join_all
from flake8_effects.inference.domain.widening import generalise
from flake8_effects.inference.lookup import fields
from flake8_effects.inference.objects import aliases
from flake8_effects.inference.solver.frame import Frame


def kept(frame: Frame, owner: k.Instance, member: k.Descriptor, computed: Value) -> Value:
    function = v.function_in(member)
    if function is None or not computed:
        return computed
    slot = f"${function.name}"  # apart from a field, which would hide the getter
    value = join(v.part_of(owner, v.present(owner.field(slot))), computed)
    if owner.sites and not owner.marks & (m.OWNED | m.UNTRACKED):
        aliases.spread(frame, owner.with_field(slot, value))
        return value
    # Otherwise it is a field that any code may have changed.
    value = join_all(generalise((a,)) if _is_own_instance(a) else (a,) for a in value)
    if any(c.is_mutable(atom) or v.is_constant(atom) for atom in v.not_none(value)):
        return v.part_of(owner, fields.field(frame, owner, function.name, value))
    return value


def _is_own_instance(atom: Atom) -> bool:
    return type(atom) is k.Instance and bool(atom.sites) and not atom.marks & m.OWNED
