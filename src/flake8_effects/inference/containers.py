"""Building and reading abstract lists, tuples, sets and dicts."""

from collections.abc import Iterable, Mapping
from typing import Any

from flake8_effects.inference import values as v
from flake8_effects.inference.joins import (
    MAX_ITEMS,
    choice,
    elements_of,
    is_run,
    join,
    join_all,
    repeat,
)
from flake8_effects.inference.values import Atom, Site, Value, make

Items = tuple[Value, ...]


def bounded(items: Items) -> Items:
    if len(items) <= MAX_ITEMS:
        return items
    return (*items[: MAX_ITEMS // 2], repeat(elements_of(items[MAX_ITEMS // 2 :])))


def sequence(tag: str, items: Iterable[Value], sites: frozenset[Site] = v.NO_SITES) -> Value:
    return (make(v.SEQ, tag, bounded(tuple(items)), 0, sites),)


def many(tag: str, element: Value, sites: frozenset[Site] = v.NO_SITES) -> Value:
    return sequence(tag, (repeat(element),) if element else (), sites)


def mapping(
    entries: Mapping[Any, Value],
    other_keys: Value = (),
    other_values: Value = (),
    sites: frozenset[Site] = v.NO_SITES,
    marks: int = 0,
) -> Atom:
    if len(entries) > MAX_ITEMS:
        other_keys = join_all([other_keys, *map(v.constant, entries)])
        other_values = v.present(join_all([other_values, *entries.values()]))
        entries = {}
    return make(v.MAP, tuple(entries), (*entries.values(), other_keys, other_values), marks, sites)


def entries_of(atom: Atom) -> dict[Any, Value]:
    return dict(zip(atom.tag, atom.parts, strict=False))


def is_fixed(items: Items) -> bool:
    return not any(map(is_run, items))


def alternatives(items: Items) -> list[Items]:
    """The runs that `items` stands for, where that is one choice among them."""
    runs = [index for index, item in enumerate(items) if is_run(item)]
    if len(runs) != 1 or items[runs[0]][0].kind != v.CHOICE:
        return [items]
    before, (choice_,), after = items[: runs[0]], items[runs[0]], items[runs[0] + 1 :]
    if any(option.kind != v.SEQ for (option,) in choice_.parts):
        return [items]
    return [before + option.parts + after for (option,) in choice_.parts]


def _is_unfilled(atom: Atom) -> bool:
    """An empty container that outlives the call is there to be filled by code not yet seen."""
    return bool(atom.marks & v.OWNED) and atom.depth == 1 and atom.tag not in ("tuple", "iterator")


def opened(atom: Atom) -> Atom:
    if not _is_unfilled(atom):
        return atom
    if atom.kind == v.SEQ:
        return v.with_parts(atom, (repeat(v.ANYTHING),))
    return v.with_parts(atom, (v.ANYTHING, v.ANYTHING))


def owned_items(owner: Atom, items: Items) -> Items:
    if not owner.marks & v.INHERITED:
        return items
    return tuple(_owned_item(owner, item) for item in items)


def _owned_item(owner: Atom, item: Value) -> Value:
    if not is_run(item):
        return v.part_of(owner, item)
    run = item[0]
    if run.kind == v.REPEAT:
        return repeat(*owned_items(owner, run.parts))
    options = [owned_items(owner, option.parts) for (option,) in run.parts]
    return v.one(v.CHOICE, None, tuple(v.one(v.SEQ, "tuple", option) for option in options))


@v.remembered
def items_of(atom: Atom) -> Items:
    """What iterating over a SEQ or a MAP gives."""
    atom = opened(atom)
    if atom.kind == v.SEQ:
        return owned_items(atom, atom.parts)
    return entry_items(atom, lambda key, _: key)


def entry_items(atom: Atom, pick: Any) -> Items:
    """One item for each entry of a MAP, made by `pick(key, value)`."""
    atom = opened(atom)
    items: list[Value] = []
    for key, value in zip(atom.tag, atom.parts, strict=False):
        item = pick(v.constant(key), v.part_of(atom, v.present(value)))
        items.extend(choice(((), (item,))) if v.MISSING[0] in value else (item,))
    if atom.parts[-1]:
        items.append(repeat(pick(*(v.part_of(atom, part) for part in atom.parts[-2:]))))
    return tuple(items)


def as_key(key: Value) -> Value:
    """An enum's member stands for its value."""
    for atom in key:
        if atom.kind == v.OBJECT:
            return join_all(a.parts[1] if v.is_member(a) else (a,) for a in key)
    return key


@v.remembered
def look_up(atom: Atom, key: Value) -> Value:
    """A MAP's value for `key`, with ABSENT where there may be none."""
    atom = opened(atom)
    found: Value = ()
    for each in as_key(key) or v.ANYTHING:
        if not v.is_constant(each):
            found = join_all([found, *atom.parts[:-2], atom.parts[-1], v.MISSING])
        elif each.tag in atom.tag:
            found = join(found, atom.parts[atom.tag.index(each.tag)])
        else:
            found = join(join(found, atom.parts[-1]), v.MISSING)
    return v.part_of(atom, found)


def with_entry(atom: Atom, key: Value, value: Value, surely: bool = True) -> Atom:
    entries = entries_of(atom)
    other_keys, other_values = atom.parts[-2:]
    for each in as_key(key):
        if not v.is_constant(each):
            # A key that is not known may be any of those that are.
            entries = {name: join(held, value) for name, held in entries.items()}
            other_keys, other_values = join(other_keys, (each,)), join(other_values, value)
        elif surely and len(key) == 1:
            entries[each.tag] = value
        else:
            before = entries.get(each.tag) or join(other_values, v.MISSING)
            entries[each.tag] = join(before, value)
    return mapping(entries, other_keys, other_values, atom.sites, atom.marks)


def without_entry(atom: Atom, key: Value) -> Atom:
    entries = entries_of(atom)
    if len(key) == 1 and v.is_constant(key[0]):
        entries.pop(key[0].tag, None)
    else:
        entries = {name: join(held, v.MISSING) for name, held in entries.items()}
    return mapping(entries, atom.parts[-2], atom.parts[-1], atom.sites, atom.marks)


def updated(atom: Atom, other: Value) -> Atom:
    """A MAP after `update(other)`."""
    results = [_updated(atom, each) for each in other if each.kind != v.NONE]
    merged = join_all((each,) for each in results)
    return merged[0] if merged else atom


def _updated(atom: Atom, other: Atom) -> Atom:
    if other.kind != v.MAP:
        kind = v.DATA if other.kind == v.DATA else v.UNKNOWN
        held = v.one(kind, marks=other.marks & v.INHERITED | other.inner & v.DERIVED)
        return with_entry(atom, v.any_text(other.marks & v.DERIVED), held)
    other = opened(other)
    if other.parts[-1]:
        atom = with_entry(atom, other.parts[-2], v.part_of(other, other.parts[-1]))
    entries = entries_of(atom)
    for key, value in entries_of(other).items():
        value = v.part_of(other, value)
        if v.MISSING[0] in value:
            value = join(v.present(value), entries.get(key) or join(atom.parts[-1], v.MISSING))
        entries[key] = value
    return mapping(entries, atom.parts[-2], atom.parts[-1], atom.sites, atom.marks)


@v.remembered
def item_at(atom: Atom, index: Value) -> Value:
    options = alternatives(opened(atom).parts)
    return v.part_of(atom, join_all([_item_at(items, index) for items in options]))


def _item_at(items: Items, index: Value) -> Value:
    if len(index) == 1 and index[0].kind == v.NUMBER and isinstance(index[0].tag, int):
        at = index[0].tag
        passed = items[: at + 1] if at >= 0 else items[at:]
        if -len(items) <= at < len(items) and is_fixed(passed):
            return items[at]
    return elements_of(items)


def sliced(items: Items, bounds: list[Value]) -> Items:
    known = [bound[0].tag for bound in bounds if len(bound) == 1 and v.is_constant(bound[0])]
    if len(known) == 3 and all(each is None or type(each) is int for each in known):
        start, stop, step = known
        if step != 0 and is_fixed(items):
            return items[start:stop:step]
        if stop is None and step is None and (start or 0) >= 0 and is_fixed(items[: start or 0]):
            return items[start:]
    return (repeat(elements_of(items)),) if items else ()
