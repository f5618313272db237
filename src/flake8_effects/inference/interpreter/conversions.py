"""What a value gives when it is iterated over, or shown as text."""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Items, Value
from flake8_effects.inference.domain.lattice import choice, elements_of, is_run, repeat
from flake8_effects.inference.domain.origins import origin_of
from flake8_effects.inference.domain.strings import Texts, any_of, text_of
from flake8_effects.inference.lookup import annotations, hierarchy
from flake8_effects.inference.objects import (
    attributes,
    calls,
    consuming,
    implicit_calls,
    mutation,
    named_tuples,
    records,
    unresolved,
    validation,
)
from flake8_effects.inference.objects.attributes import call_special
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.syntax import forms


def items(frame: Frame, value: Value, at: int) -> Items:
    runs = items_of_each(frame, value, at)
    if len(runs) == 1:
        return runs[0]
    return choice(runs) if runs else (repeat(v.ANYTHING),)


def items_of_each(frame: Frame, value: Value, at: int) -> list[Items]:
    consuming.walk_unknown(frame, value, at)
    return [_items(frame, atom, at) for atom in value if type(atom) is not k.Null]


def elements(frame: Frame, value: Value, at: int) -> Value:
    return elements_of(items(frame, value, at))


def _items(frame: Frame, atom: Atom, at: int) -> Items:
    match atom:
        case k.Container():
            if is_used_up(atom):
                _use_up(frame, atom, at)
            else:
                consuming.may_walk(frame, (atom,), at)
            return c.items_of(atom)
        case k.Text(text="?"):
            return (repeat((atom,)),)
        case k.Text():
            return (repeat(unit_of(atom, v.any_text(atom.marks & m.DERIVED))),)
        case k.Instance() if (fields := tuple_fields(frame, atom, at)) is not None:
            return fields
        case k.Instance() if (found := _iterate_instance(frame, atom, at)) is not None:
            return found
        case k.Class() if made := call_special(frame, atom, "__iter__", (), at):
            return items(frame, made, at)
        case k.Class():
            return (repeat(annotations.instance_of(frame, atom)),)
        case k.LibraryObject() if element := call_special(frame, atom, "__iter__", (), at):
            return (repeat(element),)
    return (repeat(unresolved.part(atom)),)


def unit_of(text: k.Text, character: Value) -> Value:
    """An element of bytes is a number."""
    return (
        (*character, k.Number(None, text.marks & m.DERIVED)) if text.marks & m.BYTES else character
    )


def is_used_up(atom: Atom) -> bool:
    """Whether walking it changes it for the next call."""
    return c.is_iterator(atom) and bool(atom.marks & m.SHARED and origin_of(atom))


def _use_up(frame: Frame, iterator: Atom, at: int) -> None:
    """The code behind it was followed where it was made, which is not in this call."""
    name = forms.Name("a stored iterator")
    mutation.note_change(frame, iterator.marks, name, at, None, "__next__", None, iterator)
    if not iterator.marks & m.RUNS_NO_CODE:
        unresolved.note(frame, name.id, at)


def tuple_fields(frame: Frame, atom: k.Instance, at: int) -> Items | None:
    """The fields of a named tuple, in order."""
    bases = hierarchy.library_bases(frame, atom.scope)
    if "typing.NamedTuple" in bases:
        names = list(records.fields(frame, atom.scope))
    elif named_tuples.TYPE in bases and hierarchy.definers(frame, atom, "__iter__") == v.MISSING:
        names = named_tuples.inherited_names(frame, atom.scope)
        if not names:
            return None
    else:
        return None
    return tuple(attributes.read(frame, (atom,), name, at) for name in names)


def _iterate_instance(frame: Frame, atom: k.Instance, at: int) -> Items | None:
    for start, step in (("__iter__", "__next__"), ("__aiter__", "__anext__")):
        iterator = call_special(frame, atom, start, (), at)
        if iterator is not None:
            runs = [
                (repeat(_stepped(frame, each, step, at) or v.ANYTHING),)
                if type(each) is k.Instance
                else _items(frame, each, at)
                for each in iterator
            ]
            return choice(runs) if runs else ()
    indexed = call_special(frame, atom, "__getitem__", (v.ANY_NUMBER,), at)
    return None if indexed is None else (repeat(indexed),)


def _stepped(frame: Frame, iterator: k.Instance, step: str, at: int) -> Value:
    return calls.call_repeatedly(
        frame, attributes.special_method(frame, iterator, step, at), Args(), at
    )


def from_pairs(frame: Frame, pairs: Items, at: int) -> k.Mapping:
    """The dict that a sequence of (key, value) builds."""
    result = c.mapping({}, sites=frame.site(at))
    for item in pairs:
        for pair in elements_of((item,)):
            both = items(frame, (pair,), at)
            key, value = both if len(both) == 2 and c.is_fixed(both) else (elements_of(both),) * 2
            implicit_calls.may_run(frame, key, at, implicit_calls.HASHING)
            result = c.with_entry(result, key, value, surely=not is_run(item) and len(item) == 1)
    return result


def as_text(frame: Frame, value: Value, at: int = 0) -> Texts:
    """What formatting a value gives, with any project `__str__` run."""
    implicit_calls.may_run(frame, value, at, implicit_calls.SHOWING)
    for atom in value:
        if type(atom) is k.Instance:
            return any_of([text for each in value for text in _shown(frame, each, at)])
    return text_of(value)


def _shown(frame: Frame, atom: Atom, at: int) -> Texts:
    for name in ("__format__", "__str__", "__repr__") if type(atom) is k.Instance else ():
        result = call_special(frame, atom, name, (v.ANY_TEXT,) * (name == "__format__"), at)
        if result is not None:
            return text_of(result)
    if type(atom) is k.Instance and frame.solver.wants_effects:
        with implicit_calls.perhaps(frame):  # a model shows its computed fields
            validation.serialise(frame, (atom,), at)
    return text_of((atom,))
