"""An abstract value is a small tuple of atoms, each one thing that it may be.

The empty value means that evaluation does not get this far. Atoms are immutable and interned, so
they compare and hash by identity. The table is the process's, but nothing can tell what it holds.
"""

import weakref
from collections.abc import Hashable
from typing import ClassVar, Final, Self, TypeVar

from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.memo import clear_memos, memoised
from flake8_effects.inference.symbols.scopes import Sites

Value = tuple["Atom", ...]
Items = tuple[Value, ...]
NO_SITES: Final[Sites] = frozenset()

_MAX_DEPTH: Final = 40
_MAX_NESTING: Final = 6
_MAX_SIZE: Final = 2_000
_NESTING_WHEN_LARGE: Final = 4


class Atom:
    """Each kind in `kinds` names the pieces of its `tag` and `parts`. Only walks use them bare."""

    __slots__ = (
        "__weakref__",
        "depth",
        "group",
        "inner",
        "marks",
        "nesting",
        "parts",
        "reach",
        "sites",
        "size",
        "tag",
    )

    HOLDS: ClassVar[Marks] = m.NONE  # what a kind adds to `inner`
    LEVEL: ClassVar[int | None] = None  # what it adds to `nesting`; None starts the count again

    tag: Hashable
    parts: Items
    marks: Marks
    sites: Sites  # where it may have been created
    reach: int  # a Bloom filter of the sites at any depth
    inner: Marks  # the marks at any depth
    size: int
    depth: int
    nesting: int  # of containers
    group: object  # atoms of one group merge when joined; set on first use

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.tag!r} {self.parts or ''} {self.marks}>"

    def _name_fields(self) -> None:
        """Runs once, when the atom is first made."""

    def _forgotten(self) -> "Atom":
        """What is left of an atom that lies too deep to keep."""
        return self

    def with_parts(self, parts: Items) -> Self:
        return intern(type(self), self.tag, parts, self.marks, self.sites)

    def with_marks(self, marks: Marks) -> Self:
        return intern(type(self), self.tag, self.parts, marks, self.sites)

    def remade(self, parts: Items, marks: Marks, sites: Sites = NO_SITES) -> Self:
        return intern(type(self), self.tag, parts, marks, sites)


_Kind = TypeVar("_Kind", bound=Atom)
_table: dict[tuple[type[Atom], Hashable, Items, Marks, Sites], Atom] = {}


def bloom(sites: Sites) -> int:
    bits = 0
    for site in sites:
        if site[1] != -1:  # an origin, which no change is spread by
            bits |= 1 << site[1] % 59
    return bits


def intern(kind: type[_Kind], tag: Hashable, parts: Items, marks: Marks, sites: Sites) -> _Kind:
    key = (kind, tag, parts, marks, sites)
    known = _table.get(key)
    if known is not None:
        return known  # type: ignore[return-value]
    reach, inner = bloom(sites) if sites else 0, marks | kind.HOLDS
    size, depth, nesting = 1, 0, 0
    for part in parts:
        for child in part:
            reach |= child.reach
            inner |= child.inner
            size += child.size
            if child.depth > depth:
                depth = child.depth
            if child.nesting > nesting:
                nesting = child.nesting
    level = kind.LEVEL
    nesting, size = (0, 1) if level is None or not depth else (max(nesting + level, 0), size)
    atom = object.__new__(kind)
    atom.tag, atom.parts, atom.marks = tag, parts, marks
    atom.sites, atom.reach, atom.inner = sites, reach, inner
    atom.size, atom.depth, atom.nesting = size, depth + 1, nesting
    atom.group = None
    atom._name_fields()
    if depth >= _MAX_DEPTH:
        atom = atom.with_parts(tuple(tuple(map(_shallow, part)) for part in parts))
    elif nesting > _NESTING_WHEN_LARGE and (nesting > _MAX_NESTING or size > _MAX_SIZE):
        _table[key] = atom  # so that a cut which changes nothing ends
        atom = atom.with_parts(cut(atom, _NESTING_WHEN_LARGE).parts)
    _table[key] = atom
    return atom


def _shallow(atom: Atom) -> Atom:
    return atom._forgotten() if atom.depth >= _MAX_DEPTH else atom


def cut(atom: Atom, nesting: int, only_data: bool = False) -> Atom:
    """`atom`, with the containers that are nested deeper than `nesting` forgotten."""
    return atom if atom.nesting <= nesting else _cut(atom, nesting, only_data)


@memoised
def _cut(atom: Atom, nesting: int, only_data: bool) -> Atom:
    level = atom.LEVEL or 0
    if level > nesting and not (only_data and atom.inner & m.HOLDS_OBJECTS):
        return atom._forgotten()
    left = max(nesting - level, 0)
    parts = [dict.fromkeys([cut(a, left, only_data) for a in part]) for part in atom.parts]
    return atom.with_parts(tuple(map(tuple, parts)))


def atom_count() -> int:
    return len(_table)


def free_unused_atoms() -> None:
    """An atom that anything still holds stays the only one of its content."""
    clear_memos()
    survivors = list(map(weakref.ref, _table.values()))
    _table.clear()
    for atom in filter(None, (reference() for reference in survivors)):
        _table[type(atom), atom.tag, atom.parts, atom.marks, atom.sites] = atom
