"""The members of a project's enums."""

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join_all
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import ClassScope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import last_name


def is_enum(frame: Frame, cls: ClassScope) -> bool:
    return "enum.Enum" in hierarchy.library_bases(frame, cls)


def member(frame: Frame, cls: ClassScope, name: str, value: Value) -> Value:
    if name.startswith("_") or not is_enum(frame, cls):
        return ()
    named = v.constant(_aliases(cls).get(name, name))
    fields = {"_name_": named, "_value_": value, "name": named, "value": value}
    return (k.Instance(cls, fields=fields),)


@memoised
def _aliases(cls: ClassScope) -> dict[str, str]:
    """A name whose value an earlier one has is that member."""
    first: dict[object, str] = {}
    found: dict[str, str] = {}
    for _, each in cls.statements:
        if type(each) is not forms.Assign or (name := last_name(each.targets[0])).startswith("_"):
            continue
        if type(each.value) is forms.Const:
            name = first.setdefault(each.value.value, name)
        elif type(each.value) is forms.Name:
            name = found.get(each.value.id) or first.setdefault((each.value.id,), name)
        found |= {last_name(target): name for target in each.targets}
    return found


def is_a_member(frame: Frame, atom: Atom) -> bool:
    """No call makes one, so it is never a call's own."""
    if type(atom) is not k.Instance or atom.sites or frame.scope.name in ("__init__", "__new__"):
        return False
    return atom.is_member or (bool(atom.scope.bases) and is_enum(frame, atom.scope))


def mixes_nothing_in(cls: ClassScope) -> bool:
    """Whether its members equal only themselves."""
    return [last_name(base) for base in cls.bases] in (["Enum"], ["Flag"])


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
