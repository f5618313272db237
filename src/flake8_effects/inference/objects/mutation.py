"""Changes to what outlives the call, which are effects."""

from typing import Literal

from flake8_effects.catalog.behaviours import BEHAVIOURS, local_doubt
from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.domain.strings import text_of
from flake8_effects.inference.heuristics import lazy_init
from flake8_effects.inference.lookup import fields
from flake8_effects.inference.objects import aliases, enums, function_attributes, state_names
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.facts import MemoryChange
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.modes import Purpose
from flake8_effects.results import Behaviour, Qualifier, Target
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression
from flake8_effects.syntax.queries import describe, last_name
from flake8_effects.taxonomy import Effect, SideEffectClass

UNNAMED = forms.Name("(...)")
_REMOVING = frozenset({"pop", "popleft", "popitem", "remove", "discard", "del", "clear"})
_ADDING = frozenset(
    {"append", "appendleft", "add", "extend", "extendleft", "insert", "setdefault", "+="}
)
_PERHAPS_SHARED = local_doubt("perhaps shared")
_PLACES: dict[type[Expression], Literal["variable", "attribute", "entry"]] = {
    forms.Attribute: "attribute",
    forms.Subscript: "entry",
}
_REQUEST_SLOTS = {"method": 0, "get_method": 0, "data": 1, "body": 1}  # see the `request` intrinsic


def marks_of(atom: Atom) -> Marks:
    # A tool gets its own copy of JSON, but not of a library's object.
    is_live = type(atom) is k.LibraryObject and atom.marks & m.ARGUMENT
    return atom.marks | m.only_if(is_live, m.SHARED)


def note_change(
    frame: Frame,
    marks: Marks,
    target: Expression,
    at: int,
    value: Value | None = None,
    how: str = "",
    given: Args | None = None,
    changed: Atom | None = None,
    targets: tuple[Target, ...] = (),
) -> None:
    """Record an assignment of `value`, or a call of the method `how`."""
    if not frame.solver.wants_effects:
        return
    label = describe(target) + (
        f".{how}" if how.isidentifier() else f" {how[:3].strip() or '='} ..."
    )
    if marks & m.MAYBE_SHARED and not marks & m.SHARED:
        frame.note(_PERHAPS_SHARED, label, at)
        if not marks & m.ARGUMENT:
            return
    qualifiers, is_chosen = Qualifier.IN_MEMORY, bool(given and given.derived() & m.INPUT)
    if not marks & m.SHARED:
        qualifiers |= Qualifier.ARGUMENT
    stores_an_operand = value is None and how not in _REMOVING
    if v.marks_within(value or ()) & m.INPUT or (is_chosen and stores_an_operand):
        qualifiers |= Qualifier.CHOSEN_TARGET
    elif is_chosen:
        qualifiers |= Qualifier.CHOSEN_KEY
    name = last_name(target)
    place = _PLACES.get(type(target), "variable")
    is_unset = name in frame.circumstances.unset
    if (how not in _ADDING and not is_unset) or marks & m.EVICTS:
        qualifiers |= Qualifier.ALTERS
    added = given.get(len(given.items) - 1) if given and stores_an_operand and given.items else ()
    change = MemoryChange(
        frame.scope,
        target,
        name,
        place,
        how,
        marks,
        changed.type_name if type(changed) is k.LibraryObject else "",
        value,
        added,
        is_parameter=(value or added) in frame.given.values(),
        has_chosen_operand=is_chosen,
        is_private=is_unset
        and (place == "entry" or bool(added))
        and lazy_init.is_private(frame, name),
    )
    if type(target) is forms.Attribute and value is not None and changed:
        state = state_names.of_attribute(frame, changed, target)
    else:
        state = state_names.of_object(frame, changed, target)
    touched = Target("memory", state, "delete" if how in _REMOVING else "write", is_chosen)
    behaviour = Behaviour(
        (Effect.WRITE,), SideEffectClass.MUTATES_LOCAL, qualifiers, targets=targets or (touched,)
    )
    frame.note(behaviour, label, at, change)
    if value and marks & m.SHARED:
        aliases.publish(frame, value)


def note_addition(frame: Frame, target: Expression, addition: Atom) -> None:
    """Record what was put in a shared container, for those who read it elsewhere."""
    if frame.solver.purpose is Purpose.REGISTRIES:
        frame.node.stores += ((last_name(target), addition),)


def store(frame: Frame, atom: Atom, target: forms.Attribute, value: Value, how: str = "") -> Atom:
    """Assign an attribute directly, past any property. Gives the object afterwards."""
    name, at = target.name, target.at
    if function := function_attributes.assigned(frame, atom, name, value, at):
        return function
    is_global = isinstance(atom, k.Module | k.Class | k.LibraryName)
    if type(atom) is k.Class and atom.scope.parent is frame.scope and frame.statement is None:
        # Most likely the class that this call has just made, but an earlier call may have kept one.
        note_change(frame, m.MAYBE_SHARED, target, at, value, how, None, atom)
    elif is_global or (type(atom) is k.Function and atom.scope.is_outermost):
        note_change(frame, m.SHARED, target, at, value, how, None, atom)
    elif atom.marks & m.OWNED:
        note_change(frame, marks_of(atom), target, at, value, how, None, atom)
    elif enums.is_a_member(frame, atom):
        note_change(frame, m.SHARED, target, at, value, how, None, atom)
    elif type(atom) is k.Instance:
        name = fields.as_stored(frame, atom, name)
        if name == "__class__" and frame.solver.wants_effects:  # its methods are now another's
            frame.note(BEHAVIOURS["probably-read"], describe(target), at)
        if name == "__dict__" and v.marks_within(value) & m.OWNED:  # its fields are that dict's
            return k.Instance(atom.scope, atom.marks | m.UNTRACKED | m.MAYBE_SHARED, atom.sites)
        if name in atom.names or not atom.marks & m.UNTRACKED or atom.marks & m.BORROWS:
            return atom.with_field(name, value)
        frame.node.changes_unseen = True
        return atom.with_marks(atom.marks | m.on_forgetting(atom.marks, v.marks_within(value)))
    elif type(atom) is k.LibraryObject and name in _REQUEST_SLOTS:
        return atom.holding(tuple(_with_part(a, _REQUEST_SLOTS[name], value) for a in atom.held))
    elif type(atom) is k.LibraryObject and name in ("url", "full_url", "base_url"):
        return atom.keeping(text_of(value))
    elif type(atom) is k.LibraryObject and name == "auth":  # see `http_hooks`
        return atom.holding((*atom.held, *v.of_kind(value, k.Instance)))
    elif type(atom) is k.Mapping and atom.marks & m.RECORD:
        return c.with_entry(atom, c.record_key(atom, name) or v.constant(name), value)
    return atom


def _with_part(atom: Atom, index: int, value: Value) -> Atom:
    return atom.with_parts(tuple(value if n == index else old for n, old in enumerate(atom.parts)))
