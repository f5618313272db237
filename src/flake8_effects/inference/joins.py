"""Joining values where paths meet, and widening them so that evaluation ends."""

from collections.abc import Iterable, Sequence
from itertools import chain
from operator import ne
from typing import Any

from flake8_effects.catalog.holes import TEXT
from flake8_effects.inference import values as v
from flake8_effects.inference.values import Atom, Value, make

MAX_ITEMS = 600
_MAX_TEXTS = 48
_MAX_NUMBERS = 4
_MAX_CHAINS = 8
_MAX_REFS = 128
_WIDE = 64
_MOST_OF_A_KIND = {
    v.STR: _MAX_TEXTS,
    v.NUMBER: _MAX_NUMBERS,
    v.FOREIGN: _MAX_CHAINS,
    v.REF: _MAX_REFS,
}
_WITH_SLOTS = (v.MAP, v.OBJECT)
_MAX_CHOICES = 16
_MAX_CHOICE_SIZE = 300


def join(left: Value, right: Value) -> Value:
    if not right or left == right:
        return left
    return _joined(left, right) if left else right


@v.remembered
def _joined(left: Value, right: Value) -> Value:
    return normalise(left + right)


def join_all(values: Iterable[Value]) -> Value:
    result: Value = ()
    for value in (rest := iter(values)):
        if not result:
            result = value
        elif value and value != result:
            if len(result) > _WIDE:  # one at a time would take quadratic time
                return normalise(chain(result, value, *rest))
            result = _joined(result, value)
    return result


def _join_each(left: Iterable[Value], right: Iterable[Value]) -> tuple[Value, ...]:
    return tuple([a if a == b else join(a, b) for a, b in zip(left, right, strict=True)])


def normalise(atoms: Iterable[Atom]) -> Value:
    """Merge the atoms of a kind, so that a value stays small."""
    groups: dict[Any, Atom] = {}
    for atom in atoms:
        key = atom.group
        if key is None:
            key = atom.group = _group(atom)
        other = groups.get(key)
        groups[key] = atom if other is None or other is atom else _merge(other, atom)
    result = tuple(groups.values())
    return _bounded(result) if len(result) > _MAX_NUMBERS else result


def _group(atom: Atom) -> Any:
    kind = atom.kind
    if kind == v.OBJECT:
        # An enum's members stay apart, so that they can rule out branches.
        return atom if v.is_member(atom) else (kind, atom.tag[0])
    if kind == v.MAP:
        return kind, atom.marks & (v.OWNED | v.RECORD)
    if kind == v.SEQ:
        return kind, atom.tag, atom.marks & v.OWNED
    if kind in (v.BOOL, v.UNKNOWN, v.DATA):
        return kind
    if kind in (v.BOUND, v.PARTIAL):
        return kind, tuple(map(_group, atom.parts[0]))
    return kind, atom.tag, len(atom.parts)


def _merged_marks(left: Atom, right: Atom) -> int:
    marks = (left.marks | right.marks) & v.MAY | left.marks & right.marks
    # How a shared object is named is not weakened by a fresh one beside it.
    for owned, other in ((left, right), (right, left)):
        if owned.marks & v.OWNED and not other.marks & v.OWNED:
            marks |= owned.marks & v.OWNERSHIP
    return marks


def _merge(left: Atom, right: Atom) -> Atom:
    kind, tag = left.kind, left.tag
    marks, sites = _merged_marks(left, right), left.sites | right.sites
    if kind == v.BOOL:
        return v.ANY_BOOL[0]
    if kind == v.SEQ:
        parts = _merge_items(left.parts, right.parts, pointwise=tag == "tuple")
    elif kind == v.MAP:
        tag, parts = _merge_entries(left, right)
    elif kind == v.OBJECT and marks & v.UNTRACKED and tag != right.tag:
        tag, parts = (tag[0], ()), ()
    elif kind == v.OBJECT and tag != right.tag:
        fields = dict(zip(tag[1], left.parts, strict=True))
        others = dict(zip(right.tag[1], right.parts, strict=True))
        names = tuple({**fields, **others})
        parts = tuple(join(fields.get(n, v.MISSING), others.get(n, v.MISSING)) for n in names)
        tag = (tag[0], names)
    else:
        parts = _join_each(left.parts, right.parts)
    return make(kind, tag, parts, marks, sites)


def _merge_entries(left: Atom, right: Atom) -> tuple[tuple[Any, ...], tuple[Value, ...]]:
    if left.tag == right.tag:
        return left.tag, _join_each(left.parts, right.parts)
    if right.tag[: len(left.tag)] == left.tag:  # as after `if ...: entries[key] = ...`
        return right.tag, _join_each(_padded(left, len(right.tag)), right.parts)
    if left.tag[: len(right.tag)] == right.tag:
        return left.tag, _join_each(left.parts, _padded(right, len(left.tag)))
    ours, theirs = (dict(zip(each.tag, each.parts, strict=False)) for each in (left, right))
    our_other, their_other = join(left.parts[-1], v.MISSING), join(right.parts[-1], v.MISSING)
    keys = tuple({**ours, **theirs})
    parts = [join(ours.get(key, our_other), theirs.get(key, their_other)) for key in keys]
    return keys, (*parts, *_join_each(left.parts[-2:], right.parts[-2:]))


def _padded(entries: Atom, count: int) -> tuple[Value, ...]:
    """A MAP's parts, with what it may hold for further keys, up to `count` of them."""
    more = (join(entries.parts[-1], v.MISSING),) * (count - len(entries.tag))
    return entries.parts[:-2] + more + entries.parts[-2:]


def is_run(item: Value) -> bool:
    """Whether an item of a sequence stands for a varying number of elements."""
    return bool(item) and v.CHOICE <= item[0].kind <= v.REPEAT


@v.remembered
def repeat(*items: Value) -> Value:
    return v.one(v.REPEAT, None, items)


@v.remembered
def elements_of(items: tuple[Value, ...]) -> Value:
    return join_all(map(_elements_of_item, items))


def _elements_of_item(item: Value) -> Value:
    if not is_run(item):
        return item
    if item[0].kind == v.REPEAT:
        return elements_of(item[0].parts)
    return join_all(elements_of(run.parts) for (run,) in item[0].parts)


def _shared_start(left: Sequence[object], right: Sequence[object]) -> int:
    count, most = 0, min(len(left), len(right))
    while count < most and left[count] == right[count]:
        count += 1
    return count


def choice(runs: Iterable[tuple[Value, ...]]) -> tuple[Value, ...]:
    """Items that stand for any one of `runs`."""
    options: dict[Value, None] = {}
    for run in runs:
        if len(run) == 1 and run[0] and run[0][0].kind == v.CHOICE:
            options.update(dict.fromkeys(run[0][0].parts))
        else:
            options[v.one(v.SEQ, "tuple", run)] = None
    flat = [option[0].parts if option[0].kind == v.SEQ else (repeat(option),) for option in options]
    if len(flat) == 1:
        return flat[0]
    if len(flat) > _MAX_CHOICES or sum([each[0].size for each in options]) > _MAX_CHOICE_SIZE:
        return (repeat(join_all(map(elements_of, flat))),)
    return (v.one(v.CHOICE, None, tuple(options)),)


def _merge_items(
    left: tuple[Value, ...], right: tuple[Value, ...], pointwise: bool
) -> tuple[Value, ...]:
    is_aligned = len(left) == len(right) and not any(map(is_run, left + right))
    if pointwise and is_aligned and not _are_different_commands(left, right):
        return tuple(map(join, left, right))
    start = _shared_start(left, right)
    end = _shared_start(left[start:][::-1], right[start:][::-1])
    ours, theirs = left[start : len(left) - end], right[start : len(right) - end]
    middle: tuple[Value, ...]
    if len(ours) == len(theirs) == 1 and not is_run(ours[0]) and not is_run(theirs[0]):
        middle = (join(ours[0], theirs[0]),)
    elif all(len(run) == 0 or (len(run) == 1 and _repeats_one(run[0])) for run in (ours, theirs)):
        middle = (repeat(elements_of(ours + theirs)),) if ours or theirs else ()
    elif is_bulk(ours + theirs):
        return folded(left[:start], ours + theirs) + left[len(left) - end :]
    else:
        middle = choice((ours, theirs))
    return left[:start] + middle + left[len(left) - end :]


def _are_different_commands(left: tuple[Value, ...], right: tuple[Value, ...]) -> bool:
    """Joined word by word, `git log` and `docker ps` would also give `git ps`."""
    if not all([atom.kind == v.STR for item in left + right for atom in item]):
        return False
    is_named = all([v.only_text(items[0]) for items in (left, right) if items])
    return is_named and sum(map(ne, left, right)) > 1 and not is_bulk(left + right)


def is_bulk(items: tuple[Value, ...]) -> bool:
    """Whether items are results being gathered, whose order and number decide nothing."""
    held = v.marks_within(elements_of(items))
    return held & (v.HOLDS_RECORDS | v.HOLDS_CODE) == v.HOLDS_RECORDS


def folded(start: tuple[Value, ...], more: tuple[Value, ...]) -> tuple[Value, ...]:
    """`start`, then any number of the elements of `more`."""
    if start and _repeats_one(start[-1]):
        start, more = start[:-1], (start[-1], *more)
    return (*start, repeat(elements_of(more)))


def _repeats_one(item: Value) -> bool:
    return bool(item) and item[0].kind == v.REPEAT and len(item[0].parts) == 1


def _bounded(atoms: Value) -> Value:
    kinds = [atom.kind for atom in atoms]
    for kind, most in _MOST_OF_A_KIND.items():
        if kinds.count(kind) > most:
            alike = [atom for atom in atoms if atom.kind == kind]
            atoms = tuple(atom for atom in atoms if atom.kind != kind) + _fewer(alike)
    return atoms


def _fewer(alike: list[Atom]) -> Value:
    marks = v.marks_within(tuple(alike)) & v.MAY
    if alike[0].kind == v.NUMBER:
        return v.one(v.NUMBER, marks=marks)
    if alike[0].kind == v.STR:
        return fewer_texts(alike, _MAX_TEXTS // 4)
    kept = alike[: _MOST_OF_A_KIND[alike[0].kind] - 1]
    return (*kept, make(v.UNKNOWN, marks=marks & v.INHERITED))


def fewer_texts(texts: list[Atom], most: int) -> Value:
    """Keep how the texts start, since that is where a verb or a statement's keyword is."""
    for width in (24, 6, 0):
        groups: dict[str, list[Atom]] = {}
        for atom in texts:
            groups.setdefault(atom.tag.lstrip()[:width], []).append(atom)
        if len(groups) <= most:
            break
    return tuple(group[0] if len(group) == 1 else _common_text(group) for group in groups.values())


def _common_text(texts: list[Atom]) -> Atom:
    marks = texts[0].marks
    for atom in texts:
        marks = (marks | atom.marks) & v.MAY | marks & atom.marks
    hole = v.CHOSEN if any(v.CHOSEN in atom.tag for atom in texts) else TEXT
    first, last = min(atom.tag for atom in texts), max(atom.tag for atom in texts)
    start = first[: _shared_start(first, last)]
    return make(v.STR, start.rstrip(TEXT + v.CHOSEN) + hole, (), marks)


@v.remembered
def widen(before: Value, after: Value) -> Value:
    """Join what a variable held before a round of a loop with what it holds after."""
    if before == after:
        return before
    before, after = normalise(before), normalise(after)
    grown = [_widen_atom(before, atom) for atom in after]
    replaced = {_group(atom) for atom in grown if _is_list(atom) or atom.kind in _WITH_SLOTS}
    kept = [atom for atom in before if _group(atom) not in replaced]
    return normalise(kept + grown)


def _widen_atom(before: Value, atom: Atom) -> Atom:
    if atom in before:
        return atom
    for old in before:
        if atom.kind == v.NUMBER == old.kind:
            return make(v.NUMBER, marks=atom.marks)
        if atom.kind == v.STR == old.kind and len(atom.tag) > len(old.tag):
            start = old.tag.rstrip(TEXT + v.CHOSEN)
            if atom.tag.startswith(start) and (start or atom.tag.rstrip(TEXT + v.CHOSEN) != ""):
                return _common_text([old, atom]) if start else atom
        if atom.kind in _WITH_SLOTS and _group(old) == _group(atom):
            return _widen_slots(old, atom)
        if _is_list(atom) and _group(old) == _group(atom):
            parts = _widen_items(old.parts, atom.parts)
            return make(v.SEQ, atom.tag, parts, _merged_marks(old, atom), old.sites | atom.sites)
    return atom


def _is_list(atom: Atom) -> bool:
    return atom.kind == v.SEQ and atom.tag != "tuple"


def _widen_slots(old: Atom, new: Atom) -> Atom:
    """A list grows inside a dict or an instance as it does in a variable."""
    both = _merge(old, new)
    before, after = _slots(old), _slots(new)
    parts = [
        widen(before[slot], after[slot]) if slot in before and slot in after else held
        for slot, held in _slots(both).items()
    ]
    return v.with_parts(both, tuple(parts))


def _slots(atom: Atom) -> dict[object, Value]:
    names = atom.tag[1] if atom.kind == v.OBJECT else (*atom.tag, ("keys",), ("values",))
    return dict(zip(names, atom.parts, strict=True))


def _widen_items(old: tuple[Value, ...], new: tuple[Value, ...]) -> tuple[Value, ...]:
    start = _shared_start(old, new)
    if start < len(old):
        return (*old[:start], repeat(elements_of(old[start:] + new[start:])))
    added = new[start:]
    if not added:
        return old
    if old and old[-1] and old[-1][0].kind == v.REPEAT:
        if old[-1][0].parts == added:
            return old
        return (*old[:-1], repeat(elements_of((old[-1], *added))))
    return (*old, repeat(*added))


@v.remembered
def blur(value: Value, depth: int = 2) -> Value:
    """Forget constants and lengths; keep types and ownership."""
    return normalise([_blur_atom(atom, depth) for atom in value])


def _blur_atom(atom: Atom, depth: int) -> Atom:
    kind, marks = atom.kind, atom.marks
    if kind == v.STR:
        return v.any_text(marks)[0]
    if kind in (v.BOOL, v.NUMBER):
        return make(kind, marks=marks)
    if kind == v.OBJECT:
        return make(kind, (atom.tag[0], ()), (), marks | v.UNTRACKED)
    if kind not in (v.SEQ, v.MAP):
        return atom
    if not depth:
        is_data = not atom.inner & (v.HOLDS_UNKNOWN | v.HOLDS_OBJECTS)
        return make(
            v.DATA if is_data else v.UNKNOWN, marks=marks & v.INHERITED | atom.inner & v.DERIVED
        )
    if kind == v.SEQ:
        elements = blur(elements_of(atom.parts), depth - 1)
        return v.with_parts(atom, (repeat(elements),) if elements else ())
    keys = blur(join_all([*map(v.constant, atom.tag), atom.parts[-2]]), 0)
    held = blur(v.present(join_all([*atom.parts[:-2], atom.parts[-1]])), depth - 1)
    return make(kind, (), (keys, held), marks, atom.sites)
