"""The order on values: one covers another if it stands for all that the other does.

Evaluation never needs to ask this. It states what `join` and `widen` promise, and tests hold them
to it.
"""

import re

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Items, Value

_HOLE = re.compile(f"[{v.HOLES}]+")


def covers(upper: Value, lower: Value) -> bool:
    return all(any(_covers(above, atom) for above in upper) for atom in lower)


def _covers(upper: Atom, lower: Atom) -> bool:
    if upper is lower:
        return True
    # What holds of a shared object's name need not hold of a fresh one, which has no name.
    promised = upper.marks & m.MUST & ~m.only_if(not lower.marks & m.OWNED, m.OWNERSHIP)
    if lower.marks & m.MAY & ~upper.marks or promised & ~lower.marks:
        return False
    match upper, lower:
        case k.Unknown(), _:
            return lower is not v.ABSENT
        case k.Data(), _:
            return lower is not v.ABSENT and not lower.inner & (m.HOLDS_UNKNOWN | m.HOLDS_OBJECTS)
        case (k.Bool(), k.Bool()) | (k.Number(), k.Number()):
            return upper.tag in (None, lower.tag)
        case k.Text(text=pattern), k.Text(text=text):
            return bool(re.fullmatch(".*".join(map(re.escape, _HOLE.split(pattern))), text, re.S))
        case k.Sequence(kind=kind, items=items), k.Sequence() as inner:
            return kind == inner.kind and _covers_items(items, inner.items)
        case k.Mapping() as outer, k.Mapping() as entries:
            return _covers_entries(outer, entries)
        case k.Instance() as general, k.Instance() as special:
            names = general.names + (() if general.marks & m.UNTRACKED else special.names)
            is_alike = general.scope is special.scope
            return is_alike and all(covers(general.field(n), special.field(n)) for n in names)
    is_alike = (type(upper), upper.tag) == (type(lower), lower.tag)
    return is_alike and all(map(covers, upper.parts, lower.parts))


def _covers_entries(upper: k.Mapping, lower: k.Mapping) -> bool:
    ours, theirs = upper.entries(), lower.entries()
    return (
        covers(upper.other_keys, lower.other_keys)
        and covers(upper.other_values, lower.other_values)
        and all(
            covers(
                ours.get(key, upper.other_values + v.MISSING),
                theirs.get(key, lower.other_values + v.MISSING),
            )
            for key in ours | theirs
        )
    )


def _covers_items(upper: Items, lower: Items) -> bool:
    """Each way of unrolling `lower`, with repeats up to twice, must be a way of `upper`."""
    return all(len(row) in _ends(upper, row, {0}) for row in _unrolled(lower))


def _unrolled(items: Items) -> list[tuple[Atom, ...]]:
    rows: list[tuple[Atom, ...]] = [()]
    for item in items:
        if repeated := v.only(item, k.Repeat):
            once = _unrolled(repeated.items)
            options = [(), *once, *(row + row for row in once)]
        elif chosen := v.only(item, k.Choice):
            options = [row for option in chosen.options for row in _unrolled(option)]
        else:
            options = [(atom,) for atom in item]
        rows = [row + option for row in rows for option in options]
    return rows


def _ends(items: Items, row: tuple[Atom, ...], starts: set[int]) -> set[int]:
    """Where in `row` a match of `items` can end, if it begins at one of `starts`."""
    for item in items:
        if repeated := v.only(item, k.Repeat):
            while more := _ends(repeated.items, row, starts) - starts:
                starts = starts | more
        elif chosen := v.only(item, k.Choice):
            starts = {end for option in chosen.options for end in _ends(option, row, starts)}
        else:
            starts = {n + 1 for n in starts if n < len(row) and covers(item, row[n : n + 1])}
    return starts
