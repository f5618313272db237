"""Building and reading abstract lists, tuples, sets and dicts."""

from collections.abc import Callable, Iterable
from collections.abc import Mapping as Entries
from typing import TypeGuard, TypeVar

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import NO_SITES, Atom, Items, Value
from flake8_effects.inference.domain.lattice import (
    choice,
    elements_of,
    is_run,
    join,
    join_all,
    repeat,
)
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.domain.origins import without_origins
from flake8_effects.inference.domain.widening import generalise
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.symbols.scopes import Sites
from flake8_effects.syntax.forms import Constant

_MAX_ITEMS = 600
_Container = TypeVar("_Container", bound=k.Container)


def bounded(items: Items) -> Items:
    if len(items) <= _MAX_ITEMS:
        return items
    return (*items[: _MAX_ITEMS // 2], repeat(elements_of(items[_MAX_ITEMS // 2 :])))


def sequence(
    kind: k.SequenceKind, items: Iterable[Value], sites: Sites = NO_SITES
) -> tuple[k.Sequence]:
    return (k.Sequence(kind, bounded(tuple(items)), m.NONE, sites),)


def many(kind: k.SequenceKind, element: Value, sites: Sites = NO_SITES) -> tuple[k.Sequence]:
    return sequence(kind, (repeat(element),) if element else (), sites)


def mapping(
    entries: dict[Constant, Value],
    other_keys: Value = (),
    other_values: Value = (),
    sites: Sites = NO_SITES,
    marks: Marks = m.NONE,
) -> k.Mapping:
    if len(entries) > _MAX_ITEMS:
        other_keys = join_all([other_keys, *map(v.constant, entries)])
        other_values = v.present(join_all([other_values, *entries.values()]))
        entries = {}
    return k.Mapping(entries, other_keys, other_values, marks, sites)


def of_keywords(keywords: Entries[str, Value], more: Value, sites: Sites = NO_SITES) -> k.Mapping:
    """`more` is for the keywords whose names are not known."""
    return mapping(dict(keywords.items()), v.ANY_TEXT if more else (), more, sites)


def _with_entries(atom: k.Mapping, entries: dict[Constant, Value]) -> k.Mapping:
    return mapping(entries, atom.other_keys, atom.other_values, atom.sites, atom.marks)


def is_tuple(atom: Atom) -> bool:
    return type(atom) is k.Sequence and atom.kind == "tuple"


def is_iterator(atom: Atom) -> TypeGuard[k.Sequence]:
    return type(atom) is k.Sequence and atom.kind == "iterator"


def unordered(atom: k.Sequence) -> k.Sequence:
    """With any number of its elements, in any order."""
    return atom.with_parts((repeat(elements_of(atom.items)),) if atom.items else ())


def is_mutable(atom: Atom) -> bool:
    return isinstance(atom, k.Container) and not is_tuple(atom)


def is_fixed(items: Items) -> bool:
    return not any(map(is_run, items))


def alternatives(items: Items) -> list[Items]:
    """The runs that `items` stands for, where that is one choice among them."""
    runs = [index for index, item in enumerate(items) if is_run(item)]
    if len(runs) != 1 or not (chosen := v.only(items[runs[0]], k.Choice)):
        return [items]
    return [items[: runs[0]] + option + items[runs[0] + 1 :] for option in chosen.options]


def opened(atom: _Container) -> _Container:
    """An empty container that outlives the call is there to be filled by code not yet seen."""
    if not atom.marks & m.OWNED or atom.depth > 1:
        return atom
    if not isinstance(atom, k.Sequence):
        return atom.with_parts((v.ANYTHING, v.ANYTHING))
    return atom if atom.kind in ("tuple", "iterator") else atom.with_parts((repeat(v.ANYTHING),))


def owned_items(owner: Atom, items: Items) -> Items:
    if not owner.marks & m.INHERITED:
        return items
    return tuple(_owned_item(owner, item) for item in items)


def _owned_item(owner: Atom, item: Value) -> Value:
    first = item[0] if item else None
    if type(first) is k.Repeat:
        return repeat(*owned_items(owner, first.items))
    if type(first) is k.Choice:
        return (k.Choice([owned_items(owner, option) for option in first.options]),)
    return v.part_of(owner, item)


@memoised
def items_of(atom: k.Container) -> Items:
    """What iterating over it gives."""
    if isinstance(atom, k.Mapping):
        return entry_items(atom, lambda key, _: key)
    return owned_items(atom, opened(atom).parts)


def entry_items(atom: k.Mapping, pick: Callable[[Value, Value], Value]) -> Items:
    """One item for each entry, made by `pick(key, value)`."""
    atom = opened(atom)
    items: list[Value] = []
    for key, value in zip(atom.keys, atom.values, strict=True):
        item = pick(v.constant(key), v.part_of(atom, v.present(value)))
        items.extend(choice(((), (item,))) if v.ABSENT in value else (item,))
    if atom.other_values:
        others = pick(v.part_of(atom, atom.other_keys), v.part_of(atom, atom.other_values))
        items.append(repeat(others))
    return tuple(items)


def as_key(key: Value) -> Value:
    """An enum's member stands for its value."""
    for atom in key:
        if type(atom) is k.Instance:
            return join_all(a.field("_value_") if v.is_member(a) else (a,) for a in key)
    return key


@memoised
def look_up(atom: k.Mapping, key: Value) -> Value:
    """The value for `key`, with ABSENT where there may be none."""
    atom = opened(atom)
    found: Value = ()
    for each in as_key(key) or v.ANYTHING:
        if not v.is_constant(each):
            found = join_all([found, *atom.values, atom.other_values, v.MISSING])
        elif each.literal in atom.keys:
            found = join(found, atom.values[atom.keys.index(each.literal)])
        else:
            found = join(join(found, atom.other_values), v.MISSING)
    return v.part_of(atom, found)


def record_key(atom: k.Mapping, name: str) -> Value:
    """The key that an attribute reads: `read_only_hint` reads `readOnlyHint` too."""
    wanted = name.replace("_", "").lower()
    keys = [key for key in atom.keys if str(key).replace("_", "").lower() == wanted]
    return v.constant(keys[-1]) if keys else ()


def with_entry(atom: k.Mapping, key: Value, value: Value, surely: bool = True) -> k.Mapping:
    entries, other_keys, other_values = atom.entries(), atom.other_keys, atom.other_values
    for each in as_key(key):
        if not v.is_constant(each):
            # A key that is not known may be any of those that are.
            entries = {name: join(held, value) for name, held in entries.items()}
            other_keys, other_values = join(other_keys, (each,)), join(other_values, value)
        elif surely and len(key) == 1:
            entries[each.literal] = value
        else:
            before = entries.get(each.literal) or join(other_values, v.MISSING)
            entries[each.literal] = join(before, value)
    return mapping(entries, other_keys, other_values, atom.sites, atom.marks)


def without_entry(atom: k.Mapping, key: Value) -> k.Mapping:
    entries = atom.entries()
    if len(key) == 1 and v.is_constant(only := key[0]):
        entries.pop(only.literal, None)
    else:
        entries = {name: join(held, v.MISSING) for name, held in entries.items()}
    return _with_entries(atom, entries)


def updated(atom: k.Mapping, other: Value) -> k.Mapping:
    """A mapping after `update(other)`."""
    merged = join_all([(_updated(atom, each),) for each in v.not_none(other)])
    return v.only(merged, k.Mapping) or atom


def _updated(atom: k.Mapping, other: Atom) -> k.Mapping:
    if type(other) is not k.Mapping:
        marks = m.of_parts(other.marks) | other.inner & m.DERIVED
        held = k.Data(marks) if type(other) is k.Data else k.Unknown(marks)
        return with_entry(atom, v.any_text(other.marks & m.DERIVED), (held,))
    source = opened(other)
    if source.other_values:
        atom = with_entry(atom, source.other_keys, v.part_of(source, source.other_values))
    entries = atom.entries()
    for key, value in source.entries().items():
        value = v.part_of(source, value)
        if v.ABSENT in value:
            value = join(v.present(value), entries.get(key) or join(atom.other_values, v.MISSING))
        entries[key] = value
    return _with_entries(atom, entries)


@memoised
def item_at(atom: k.Sequence, index: Value) -> Value:
    options, at = alternatives(opened(atom).items), v.only_integer(index)
    return v.part_of(atom, join_all([_item_at(items, at) for items in options]))


def _item_at(items: Items, at: int | None) -> Value:
    if at is None or not -len(items) <= at < len(items):
        return elements_of(items)
    return items[at] if is_fixed(items[: at + 1] if at >= 0 else items[at:]) else elements_of(items)


def known_slice(bounds: list[Value]) -> slice | None:
    known = [None if bound == v.NONE else v.only_integer(bound) for bound in bounds]
    is_known = all(n is not None or bound == v.NONE for n, bound in zip(known, bounds, strict=True))
    return slice(*known) if is_known and known[2] != 0 else None


def sliced(items: Items, part: slice | None) -> Items:
    if part is not None:
        start = part.start or 0
        is_tail = part.stop is None and part.step is None and start >= 0
        if is_fixed(items[:start] if is_tail else items):
            return items[part]
    return (repeat(elements_of(items)),) if items else ()


def copied(value: Value, sites: Sites, deep: bool) -> Value:
    """A copy belongs to the call; a shallow one's contents still belong to their owner."""
    return tuple(dict.fromkeys(_copied(atom, sites, deep) for atom in value))


def _copied(atom: Atom, sites: Sites, deep: bool) -> Atom:
    if v.is_stateless(atom) or isinstance(atom, k.Routine):
        return atom
    marks = atom.marks & ~(m.OWNERSHIP | m.PUBLISHED)
    if isinstance(atom, k.Container):
        atom = opened(atom)
    elif atom.marks & m.OWNED and isinstance(atom, k.Instance | k.Vague) and not v.is_member(atom):
        is_shared = type(atom) is k.Instance and atom.marks & m.SHARED
        atom = generalise((atom,))[0]
        marks = atom.marks & ~m.OWNERSHIP | m.only_if(
            not deep, m.BORROWS if is_shared else m.MAY_BORROW
        )
    if deep:
        parts = tuple(copied(part, NO_SITES, deep) for part in atom.parts)
    else:
        parts = owned_items(atom, atom.parts)
    is_tracked = isinstance(atom, k.Container) or (
        type(atom) is k.Instance and (atom.parts or marks & m.BORROWS)
    )
    own = (sites or without_origins(atom.sites)) if is_tracked else NO_SITES
    return atom.remade(parts, marks, own)


def copied_mapping(atom: k.Mapping, sites: Sites) -> k.Mapping:
    (copy,) = v.of_kind(copied((atom,), sites, deep=False), k.Mapping)
    return copy
