"""Losing detail on purpose, so that loops and recursion end."""

from flake8_effects.catalog.holes import CHOSEN, TEXT
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Items, Value
from flake8_effects.inference.domain.lattice import (
    common_text,
    elements_of,
    group_of,
    join_all,
    merge,
    merged_marks,
    normalise,
    repeat,
    shared_start,
)
from flake8_effects.inference.memo import memoised

# Any fixed order would do: the same possibilities must give the same calling context.
_SORTING: tuple[type[Atom], ...] = (
    *(k.Null, k.Bool, k.Number, k.Text, k.Absent, k.LibraryName, k.Module, k.Class, k.Broken),
    *(k.Unknown, k.Data, k.Foreign, k.Sequence, k.Mapping, k.Instance, k.LibraryObject),
    *(k.Function, k.BoundMethod, k.LibraryMethod, k.Partial, k.Wrapped, k.Descriptor, k.Super),
)
_RANKS = {kind: rank for rank, kind in enumerate(_SORTING)}


def sort_key(atom: Atom) -> tuple[int, str]:
    if type(atom) is k.Instance:
        return _RANKS[k.Instance], atom.scope.qualname
    return _RANKS.get(type(atom), len(_RANKS)), atom.text if type(atom) is k.Text else ""


@memoised
def widen(before: Value, after: Value) -> Value:
    """Join what a variable held before a round of a loop with what it holds after."""
    if before == after:
        return before
    before, after = normalise(before), normalise(after)
    grown = [_widen_atom(before, atom) for atom in after]
    replaced = {
        group_of(atom)
        for atom in grown
        if _is_list(atom) or _has_slots(atom) or _holds_own_objects(atom)
    }
    kept = [atom for atom in before if group_of(atom) not in replaced]
    return normalise(kept + grown)


def _widen_atom(before: Value, atom: Atom) -> Atom:
    if atom in before:
        return atom
    for old in before:
        if type(atom) is k.Number and type(old) is k.Number:
            return k.Number(None, atom.marks)
        if type(atom) is k.Text and type(old) is k.Text and len(atom.text) > len(old.text):
            start = old.text.rstrip(TEXT + CHOSEN)
            if atom.text.startswith(start) and (start or atom.text.rstrip(TEXT + CHOSEN) != ""):
                return common_text([old, atom]) if start else atom
        if _has_slots(atom) and group_of(old) == group_of(atom):
            return _widen_slots(old, atom)
        if _holds_own_objects(atom) and group_of(old) == group_of(atom):
            return atom.with_parts(tuple(map(widen, old.parts, atom.parts)))
        if _is_list(atom) and group_of(old) == group_of(atom):
            items = _widen_items(old.parts, atom.parts)
            return atom.remade(items, merged_marks(old, atom), old.sites | atom.sites)
    return atom


def _is_list(atom: Atom) -> bool:
    return type(atom) is k.Sequence and atom.kind != "tuple"


def _holds_own_objects(atom: Atom) -> bool:
    """It grows with the containers that it is bound to, or closes over."""
    return isinstance(atom, k.LibraryMethod | k.BoundMethod | k.Function) and bool(atom.reach)


def _has_slots(atom: Atom) -> bool:
    return type(atom) is k.Mapping or type(atom) is k.Instance


def _widen_slots(old: Atom, new: Atom) -> Atom:
    """A list grows inside a dict or an instance as it does in a variable."""
    both = merge(old, new)
    before, after = _slots(old), _slots(new)
    parts = [
        widen(before[slot], after[slot]) if slot in before and slot in after else held
        for slot, held in _slots(both).items()
    ]
    return both.with_parts(tuple(parts))


def _slots(atom: Atom) -> dict[object, Value]:
    assert isinstance(atom, k.Instance | k.Mapping)
    names = atom.names if isinstance(atom, k.Instance) else (*atom.keys, ("keys",), ("values",))
    return dict(zip(names, atom.parts, strict=True))


def _widen_items(old: Items, new: Items) -> Items:
    start = shared_start(old, new)
    if start < len(old):
        return (*old[:start], repeat(elements_of(old[start:] + new[start:])))
    added = new[start:]
    if not added:
        return old
    if old and (last := v.only(old[-1], k.Repeat)):
        if last.items == added:
            return old
        return (*old[:-1], repeat(elements_of((old[-1], *added))))
    return (*old, repeat(*added))


@memoised
def generalise(value: Value, depth: int = 2) -> Value:
    """Forget constants and lengths; keep types and ownership."""
    return normalise([_generalised(atom, depth) for atom in value])


def _generalised(atom: Atom, depth: int) -> Atom:
    marks = atom.marks
    match atom:
        case k.Text():
            return v.marked(v.any_text(marks), marks & m.NO_DASH)[0]
        case k.Bool() | k.Number():
            return type(atom)(None, marks)
        case k.Instance():
            return k.Instance(atom.scope, marks | m.on_forgetting(marks, atom.inner))
        case k.LibraryMethod(owner=""):
            return atom.with_parts((generalise(atom.receiver, max(depth, 1)),))
        case k.Container() if not depth:
            marks = marks & m.INHERITED | atom.inner & m.DERIVED
            marks |= m.only_if(atom.inner & m.OWNED and not marks & m.OWNED, m.MAY_BORROW)
            is_data = not atom.inner & (m.HOLDS_UNKNOWN | m.HOLDS_OBJECTS)
            return k.Data(marks) if is_data else k.Unknown(marks)
        case k.Sequence():
            elements = generalise(_blurred(atom, elements_of(atom.items)), depth - 1)
            return atom.with_parts((repeat(elements),) if elements else ())
        case k.Mapping():
            keys = generalise(join_all([*map(v.constant, atom.keys), atom.other_keys]), 0)
            held = v.present(join_all([*atom.values, atom.other_values]))
            held = generalise(_blurred(atom, held), depth - 1)
            return k.Mapping({}, keys, held, marks, atom.sites)
    return atom


def _blurred(record: k.Container, held: Value) -> Value:
    """With its slots run together, a change to a record's own list may seem one to shared data."""
    is_record = bool(record.keys) if isinstance(record, k.Mapping) else not _is_list(record)
    if not is_record or all(atom.marks & m.OWNED for atom in v.of_kind(held, k.Container)):
        return held
    return tuple(
        atom.with_marks(atom.marks & ~m.SHARED | m.MAYBE_SHARED)
        if isinstance(atom, k.Vague) and atom.marks & m.SHARED
        else atom
        for atom in held
    )
