"""Joining values where paths meet."""

from collections.abc import Iterable, Sequence
from itertools import chain
from operator import ne

from flake8_effects.catalog.holes import CHOSEN, TEXT
from flake8_effects.catalog.optional_clauses import common_query
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Items, Value
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.memo import memoised

_MAX_TEXTS = 48
_MAX_NUMBERS = 4
_WIDE = 64
_MOST_OF_A_KIND: dict[type[Atom], int] = {
    k.Text: _MAX_TEXTS,
    k.Number: _MAX_NUMBERS,
    k.Foreign: 8,
    k.LibraryName: 128,
}
_MAX_CHOICES = 16
_MAX_CHOICE_SIZE = 300


def join(left: Value, right: Value) -> Value:
    if not right or left == right:
        return left
    return _joined(left, right) if left else right


@memoised
def _joined(left: Value, right: Value) -> Value:
    return normalise(left + right)


def join_all(values: Iterable[Value]) -> Value:
    result: Value = ()
    joins = 0
    for value in (rest := iter(values)):
        if not result:
            result = value
        elif value and value != result:
            if len(result) > _WIDE or joins > _WIDE:  # one at a time would take quadratic time
                return normalise(chain(result, value, *rest))
            result, joins = _joined(result, value), joins + 1
    return result


def normalise(atoms: Iterable[Atom]) -> Value:
    """Merge the atoms of a group, so that a value stays small."""
    groups: dict[object, Atom] = {}
    later: dict[object, list[Atom]] = {}
    merges = 0
    for atom in atoms:
        key = atom.group
        if key is None:
            key = atom.group = group_of(atom)
        other = groups.get(key)
        if other is None or other is atom:
            groups[key] = atom
        elif merges < _WIDE:
            groups[key], merges = merge(other, atom), merges + 1
        else:
            later.setdefault(key, [other]).append(atom)
    for key, alike in later.items():
        groups[key] = _merged_by_halves(alike)
    result = tuple(groups.values())
    return _bounded(result) if len(result) > _MAX_NUMBERS else result


def _merged_by_halves(alike: list[Atom]) -> Atom:
    """Each merge copies the sites and keys gathered so far, so one at a time is quadratic."""
    if len(alike) == 1:
        return alike[0]
    middle = len(alike) // 2
    left, right = _merged_by_halves(alike[:middle]), _merged_by_halves(alike[middle:])
    return left if left is right else merge(left, right)


def group_of(atom: Atom) -> object:
    kind = type(atom)
    match atom:
        case k.Instance() if atom.is_member:  # they stay apart, so that they can rule out branches
            return atom.tag, atom.parts, atom.marks, atom.sites
        case k.Instance():
            return kind, atom.scope
        case k.Mapping():
            return kind, atom.marks & (m.OWNED | m.RECORD)
        case k.Sequence():
            return kind, atom.kind, atom.marks & m.OWNED
        case k.Bool() | k.Unknown() | k.Data():
            return kind
        case k.BoundMethod() | k.Partial():
            return kind, tuple(map(group_of, atom.function))
    return kind, atom.tag, len(atom.parts)


def merged_marks(left: Atom, right: Atom) -> Marks:
    marks = m.joined(left.marks, right.marks)
    # How a shared object is named is not weakened by a fresh one beside it.
    for owned, other in ((left, right), (right, left)):
        if owned.marks & m.OWNED and not other.marks & m.OWNED:
            marks |= owned.marks & m.OWNERSHIP
    return marks


def merge(left: Atom, right: Atom) -> Atom:
    """The join of two atoms of one group."""
    if type(left) is k.Bool:
        return k.Bool()
    marks, sites = merged_marks(left, right), left.sites | right.sites
    if type(left) is k.Sequence:
        items = _merge_items(left.items, right.parts, pointwise=left.kind == "tuple")
        return left.remade(items, marks, sites)
    if left.tag == right.tag:
        pairs = zip(left.parts, right.parts, strict=True)
        return left.remade(tuple([a if a == b else join(a, b) for a, b in pairs]), marks, sites)
    if type(left) is k.Mapping and type(right) is k.Mapping:
        ours, theirs = left.entries(), right.entries()
        our_other, their_other = (join(each.other_values, v.MISSING) for each in (left, right))
        entries = {
            key: join(ours.get(key, our_other), theirs.get(key, their_other))
            for key in ours | theirs
        }
        other_keys = join(left.other_keys, right.other_keys)
        other_values = join(left.other_values, right.other_values)
        return k.Mapping(entries, other_keys, other_values, marks, sites)
    assert type(left) is k.Instance and type(right) is k.Instance
    if marks & m.UNTRACKED:
        return k.Instance(
            left.scope, marks | m.on_forgetting(marks, left.inner | right.inner), sites
        )
    names = dict.fromkeys(left.names + right.names)
    fields = {name: join(left.field(name), right.field(name)) for name in names}
    return k.Instance(left.scope, marks, sites, fields)


def is_run(item: Value) -> bool:
    """Whether an item of a sequence stands for a varying number of elements."""
    return bool(item) and (type(item[0]) is k.Repeat or type(item[0]) is k.Choice)


@memoised
def repeat(*items: Value) -> Value:
    return (k.Repeat(items),)


@memoised
def elements_of(items: Items) -> Value:
    return join_all(map(_elements_of_item, items))


def _elements_of_item(item: Value) -> Value:
    first = item[0] if item else None
    if type(first) is k.Repeat:
        return elements_of(first.items)
    return join_all(map(elements_of, first.options)) if type(first) is k.Choice else item


def shared_start(left: Sequence[object], right: Sequence[object]) -> int:
    count, most = 0, min(len(left), len(right))
    while count < most and left[count] == right[count]:
        count += 1
    return count


def choice(runs: Iterable[Items]) -> Items:
    """Items that stand for any one of `runs`."""
    distinct: dict[Items, None] = {}
    for run in runs:
        inner = v.only(run[0], k.Choice) if len(run) == 1 else None
        distinct.update(dict.fromkeys(inner.options if inner else [run]))
    options = list(distinct)
    if len(options) == 1:
        return options[0]
    if len(options) <= _MAX_CHOICES and (made := k.Choice(options)).size <= _MAX_CHOICE_SIZE + 1:
        return ((made,),)
    return (repeat(join_all(map(elements_of, options))),)


def _merge_items(left: Items, right: Items, pointwise: bool) -> Items:
    is_aligned = len(left) == len(right) and not any(map(is_run, left + right))
    if pointwise and is_aligned and not _are_different_commands(left, right):
        return tuple(map(join, left, right))
    start = shared_start(left, right)
    end = shared_start(left[start:][::-1], right[start:][::-1])
    ours, theirs = left[start : len(left) - end], right[start : len(right) - end]
    middle: Items
    if len(ours) == len(theirs) == 1 and not is_run(ours[0]) and not is_run(theirs[0]):
        middle = (join(ours[0], theirs[0]),)
    elif all(len(run) == 0 or (len(run) == 1 and repeats_one(run[0])) for run in (ours, theirs)):
        middle = (repeat(elements_of(ours + theirs)),) if ours or theirs else ()
    elif is_bulk(ours + theirs):
        return folded(left[:start], ours + theirs) + left[len(left) - end :]
    else:
        middle = choice((ours, theirs))
    return left[:start] + middle + left[len(left) - end :]


def _are_different_commands(left: Items, right: Items) -> bool:
    """Joined word by word, `git log` and `docker ps` would also give `git ps`."""
    if not all([type(atom) is k.Text for item in left + right for atom in item]):
        return False
    is_named = all([v.only_text(items[0]) for items in (left, right) if items])
    return is_named and sum(map(ne, left, right)) > 1 and not is_bulk(left + right)


def is_bulk(items: Items) -> bool:
    """Whether items are results being gathered, whose order and number decide nothing."""
    held = v.marks_within(elements_of(items))
    return held & (m.HOLDS_RECORDS | m.HOLDS_CODE) == m.HOLDS_RECORDS


def folded(start: Items, more: Items) -> Items:
    """`start`, then any number of the elements of `more`."""
    if start and repeats_one(start[-1]):
        start, more = start[:-1], (start[-1], *more)
    return (*start, repeat(elements_of(more)))


def repeats_one(item: Value) -> bool:
    return bool(item) and type(item[0]) is k.Repeat and len(item[0].items) == 1


def _bounded(atoms: Value) -> Value:
    kinds = list(map(type, atoms))
    for kind, most in _MOST_OF_A_KIND.items():
        if kinds.count(kind) > most:
            alike = v.of_kind(atoms, kind)
            atoms = tuple(atom for atom in atoms if type(atom) is not kind) + _fewer(alike, most)
    return atoms


def _fewer(alike: Value, most: int) -> Value:
    marks = v.marks_within(alike) & m.MAY
    if type(alike[0]) is k.Number:
        return (k.Number(None, marks),)
    if texts := v.of_kind(alike, k.Text):
        return fewer_texts(texts, most // 4)
    return (*alike[: most - 1], k.Unknown(marks & m.INHERITED))


def fewer_texts(texts: Sequence[k.Text], most: int) -> tuple[k.Text, ...]:
    """Keep how the texts start, since that is where a verb or a statement's keyword is."""
    for width in (24, 6, 0):
        groups: dict[str, list[k.Text]] = {}
        for atom in texts:
            groups.setdefault(atom.text.lstrip()[:width], []).append(atom)
        if len(groups) <= most:
            break
    return tuple(group[0] if len(group) == 1 else common_text(group) for group in groups.values())


def common_text(texts: list[k.Text]) -> k.Text:
    marks = texts[0].marks
    for atom in texts:
        marks = m.joined(marks, atom.marks)
    hole = CHOSEN if any(CHOSEN in atom.text for atom in texts) else TEXT
    first, last = min(atom.text for atom in texts), max(atom.text for atom in texts)
    start = first[: shared_start(first, last)]
    if query := common_query([atom.text for atom in texts], start):
        return k.Text(query, marks)
    return k.Text(start.rstrip(TEXT + CHOSEN) + hole, marks)
