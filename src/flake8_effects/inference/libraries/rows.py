"""The rows of an ORM, which have the methods of the project's mapped classes."""

from collections.abc import Callable

from flake8_effects.catalog.names import name_says
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join, join_all, normalise
from flake8_effects.inference.libraries import relationships
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.objects import attributes, calls, implicit_calls, unresolved
from flake8_effects.inference.objects.container_methods import ONLY_ON_TEXT
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame

OWNER = "model"  # the field in which a manager keeps the class that it stands in


def classes_in(value: Value) -> Value:
    """The project's classes that a class, a row, a statement or a query set stands for."""
    return normalise([found for atom in value for found in _classes_in(atom)])


def _classes_in(atom: Atom) -> Value:
    match atom:
        case k.Class():
            return (atom,)
        case k.Instance():
            return (*v.class_of(atom), *v.of_kind(atom.field(OWNER), k.Class))
        case k.LibraryObject() if atom.held:
            return classes_in(tuple(each for each in atom.held if type(each) is not k.Text))
    return v.ANYTHING


def as_instances(frame: Frame, made: k.LibraryObject) -> Value:
    """An object of a library's type is an instance of those classes in it that extend the type."""
    classes = v.of_kind(made.held, k.Class)
    own = [c for c in classes if made.type_name in hierarchy.library_bases(frame, c.scope)]
    others: Value = tuple(each for each in classes if each not in own)
    told = frame.solver.catalog.calls(made.type_name, "__set_name__")
    is_manager = any(each.options.get("intrinsic") == "set-owner" for each in told)
    fields = {OWNER: others} if others and is_manager else None
    found = [
        k.Instance(each.scope, made.marks | each.marks & m.INEXACT | m.UNTRACKED, fields=fields)
        for each in own
    ]
    return normalise(found if own and len(classes) == len(made.held) else [*found, made])


def _set_owner(call: Invocation) -> Value:
    """A manager learns its class. A query set that stands in a view's body has one already."""
    manager, owner = call.receiver, call.args.get(0)
    if type(manager) is k.LibraryObject and not manager.held:
        manager = manager.holding(owner)
    elif type(manager) is k.Instance and OWNER not in manager.names:
        manager = manager.with_field(OWNER, owner)
    return v.marked((manager,), m.SHARED) if manager else v.ANYTHING


def _field(call: Invocation) -> Value:
    """Each row has its own value for a field. A row that the class's body built is no field."""
    value = (call.receiver,) if call.receiver else v.ANYTHING
    is_built = type(value[0]) is k.Instance and not value[0].marks & m.UNTRACKED
    return v.marked(value, m.SHARED) if is_built else value


def _member(call: Invocation) -> Value:
    """A mapped class's method runs on the row itself, so that what it assigns is seen as saved."""
    row, name = call.receiver, v.only_text(call.args.get(0))
    if type(row) is not k.LibraryObject or name is None:
        return v.ANYTHING
    frame, classes = call.frame, v.of_kind(row.held, k.Class)
    below = [each for cls in classes for each in hierarchy.subclasses(frame, cls.scope)]
    family = (*classes, *v.of_kind(tuple(below), k.Class))
    members = join_all(
        attributes.read(frame, (cls,), name, call.at)
        for cls in family
        if _defines_a_method(frame, cls, name)
    )
    bound = join_all(_bound(call, member, row) for member in members)
    if len(classes) < len(row.held) or relationships.may_be_the_collections(frame, row, name):
        return join(bound, _part(row, name))
    return bound or relationships.related(frame, row, family, name) or _part(row, name)


def _part(row: k.LibraryObject, name: str) -> Value:
    """A column's value or a related row, which is saved with this one, or else a method."""
    method, part = unresolved.member(row, name), (relationships.of_any_class(row),)
    if name in ONLY_ON_TEXT:
        return method
    return join(part, method) if name_says(name) in ("mutates", "destroys") else part


def _defines_a_method(frame: Frame, cls: k.Class, name: str) -> bool:
    """Any other member is a column, or takes no row."""
    members = [
        member
        for definer in v.of_kind(hierarchy.definers(frame, cls, name), k.Class)
        for member in hierarchy.own_member(frame, definer.scope, name)
    ]
    return bool(members) and all(
        each.kind == "property" if type(each) is k.Descriptor else v.function_in(each)
        for each in members
    )


def _bound(call: Invocation, member: Atom, row: Atom) -> Value:
    if type(member) is k.Descriptor:
        return calls.call(call.frame, member.getter, Args(((row,),)), call.at)
    return (k.BoundMethod((member,), (row,)),)


def _save(call: Invocation) -> None:
    """Creating a row runs its class's own `save`."""
    receiver = (call.receiver,) if call.receiver else ()
    for cls in v.of_kind(classes_in(receiver), k.Class):
        implicit_calls.run_overrides(call.frame, v.any_instance(cls.scope), "save", call.at)


HANDLERS: dict[str, Callable[[Invocation], Value | None]] = {
    "row-field": _field,
    "row-member": _member,
    "saves": _save,
    "set-owner": _set_owner,
}
