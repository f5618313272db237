"""Reading, assigning and deleting items."""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import NO_SITES, Atom, Value
from flake8_effects.inference.domain.lattice import elements_of, join, join_all, repeat
from flake8_effects.inference.domain.strings import text
from flake8_effects.inference.interpreter import conversions
from flake8_effects.inference.interpreter.dispatch import evaluate, evaluate_after, evaluates
from flake8_effects.inference.objects import (
    aliases,
    consuming,
    implicit_calls,
    mutation,
    unresolved,
    untracked,
)
from flake8_effects.inference.objects.attributes import call_special
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.syntax import forms


@evaluates(forms.Subscript)
def _subscript(frame: Frame, form: forms.Subscript) -> Value:
    owner, index = evaluate(frame, form.owner), form.index
    if type(index) is forms.Slice:
        written = (index.lower, index.upper, index.step)
        part = c.known_slice([evaluate(frame, each) if each else v.NONE for each in written])
        return join_all(_sliced(frame, atom, part, form.at) for atom in owner)
    if len(owner) == 1 and type(owner[0]) is k.LibraryName:
        return _of_library(frame, owner[0], index)
    return get_item(frame, *evaluate_after(frame, owner, index), form.at)


def _of_library(frame: Frame, owner: k.LibraryName, index: forms.Expression) -> Value:
    if owner.dotted.startswith(("typing.", "builtins.")):
        return (owner,)
    evaluate(frame, index)
    name = owner.dotted.rpartition(".")[2]
    is_generic = name[:1].isupper() and not name.isupper()
    return (owner,) if is_generic else unresolved.part(owner)


def _sliced(frame: Frame, atom: Atom, part: slice | None, at: int) -> Value:
    match atom:
        case k.Sequence():
            return c.sequence(atom.kind, c.sliced(c.items_of(atom), part), frame.site(at))
        case k.Text() if part and v.is_exact_text(atom.text):
            return text(atom.text[part], atom.marks)
        case k.Text():
            return v.any_text(atom.marks)
        case k.Vague() | k.LibraryName():
            return c.copied((atom,), NO_SITES, deep=False)
    return _item(frame, atom, v.ANYTHING, at)


def get_item(frame: Frame, owner: Value, index: Value, at: int) -> Value:
    implicit_calls.may_run(frame, index, at, implicit_calls.INDEXING)
    return join_all([_item(frame, atom, index, at) for atom in owner]) or v.ANYTHING


def _item(frame: Frame, atom: Atom, index: Value, at: int) -> Value:
    if type(atom) is k.Mapping:
        found = c.look_up(atom, index)
        consuming.after_a_look_up(frame, atom, found, at)
        return v.present(found)
    if type(atom) is k.Sequence:
        return c.item_at(atom, index)
    if type(atom) is k.Text:
        return conversions.unit_of(atom, v.any_text(atom.marks))
    if type(atom) is k.Null:
        return ()
    if type(atom) is k.Class:
        return call_special(frame, atom, "__getitem__", (index,), at) or (atom,)
    result = call_special(frame, atom, "__getitem__", (index,), at)
    if result is not None:
        return result
    fallback = call_special(frame, atom, "__missing__", (index,), at) or ()
    if (
        type(atom) is k.Instance
        and (fields := conversions.tuple_fields(frame, atom, at)) is not None
    ):
        return c.item_at(c.sequence("tuple", fields)[0], index)
    return join(unresolved.part(atom), fallback)


def set_item(frame: Frame, target: forms.Subscript, value: Value | None, how: str) -> None:
    """`owner[index] = value`, or with no value, `del owner[index]`."""
    owner, index = evaluate_after(frame, evaluate(frame, target.owner), target.index)
    implicit_calls.may_run(frame, index, target.at, implicit_calls.INDEXING)
    changed = [_set_item(frame, atom, target, index, value, how) for atom in owner]
    aliases.replace(frame, owner, changed, target.owner)


def _set_item(
    frame: Frame, atom: Atom, target: forms.Subscript, index: Value, value: Value | None, how: str
) -> Atom:
    method = "__delitem__" if value is None else "__setitem__"
    operands = (index,) if value is None else (index, value)
    if call_special(frame, atom, method, operands, target.at) is not None:
        return atom
    if type(atom) is k.Foreign and atom.marks & (m.REMOTE | m.UNTYPED) == m.REMOTE:
        unresolved.note(frame, f"{atom.chain}.{method}", target.at)  # a client may send it on
    if atom.marks & m.OWNED or type(atom) is k.LibraryName:
        marks = m.SHARED if type(atom) is k.LibraryName else mutation.marks_of(atom)
        mutation.note_change(frame, marks, target, target.at, value, how, Args((index,)), atom)
        if value is not None:
            mutation.note_addition(frame, target, c.with_entry(c.mapping({}), index, value))
        if value and untracked.lends_to_an_argument(atom, value):
            return untracked.argument_with(atom, _with_item(frame, atom, target, index, value))
        return atom
    return _with_item(frame, atom, target, index, value)


def _with_item(
    frame: Frame, atom: Atom, target: forms.Subscript, index: Value, value: Value | None
) -> Atom:
    if type(atom) is k.Mapping:
        return c.without_entry(atom, index) if value is None else c.with_entry(atom, index, value)
    if type(atom) is not k.Sequence:
        return untracked.with_item(frame, atom, index, value, target.at) if value else atom
    items, at = atom.items, v.only_integer(index)
    if value and at is not None and 0 <= at < len(items) and c.is_fixed(items[: at + 1]):
        return atom.with_parts((*items[:at], value, *items[at + 1 :]))
    if value and type(target.index) is forms.Slice:
        value = conversions.elements(frame, value, target.at)
    return atom.with_parts((repeat(join(elements_of(items), value or ())),))
