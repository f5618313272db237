"""Abstract values. A value is a small tuple of atoms, each one thing that it may be.

Atoms are immutable and interned, so they compare and hash by identity. The empty value means
that evaluation does not get this far.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Final, TypeVar, cast

from flake8_effects.catalog import holes
from flake8_effects.catalog.holes import OPERAND, SPLAT, TEXT

# Kinds, with their tag and parts. The first six cannot be changed in place.
NONE: Final = 0
BOOL: Final = 1  # True, False, or None for either
NUMBER: Final = 2  # the number, or None for any
STR: Final = 3  # the text, holes included; parts: what was serialised into it, if anything
ABSENT: Final = 4  # a key or an argument that may be missing
REF: Final = 5  # a library's module, class or function, by dotted name
MODULE: Final = 6  # a project module's path, or a tuple of a namespace package's folders
CLASS: Final = 7  # a ClassScope
BROKEN: Final = 8  # something from a file that cannot be used: (path, cause)
UNKNOWN: Final = 9
DATA: Final = 10  # JSON-like
FOREIGN: Final = 11  # reached through an unmodelled library: the chain of names
SEQ: Final = 12  # "list", "tuple", "set" or "iterator"; parts: the items
CHOICE: Final = 13  # an item that stands for one of several runs of items; parts: SEQs
REPEAT: Final = 14  # an item that stands for its parts, any number of times
MAP: Final = 15  # the constant keys; parts: their values, then any other keys, and their values
OBJECT: Final = 16  # (ClassScope, field names); parts: the fields
LIBRARY: Final = 17  # a modelled type's name; parts: what it holds, and the text that it keeps
FUNCTION: Final = 18  # a FunctionScope; parts: captured variables, then defaults
BOUND: Final = 19  # parts: the function, and its first argument
METHOD: Final = 20  # (type name, method name) of a library or built-in; parts: the receiver
PARTIAL: Final = 21  # parts: the function, a SEQ of arguments, a MAP of keywords
WRAPPED: Final = 22  # (FunctionScope that it stands for, what calling it adds)
# A WRAPPED's parts: the callable, and perhaps what is BROKEN in it and a MAP of its labels.
DESCRIPTOR: Final = 23  # "property", "staticmethod" or "classmethod"; parts: functions
SUPER: Final = 24  # the ClassScope to look past; parts: the instance or class
NATIVE: Final = 25  # the name of a callable that an intrinsic returned; parts: its state

# Marks that hold if they may.
SHARED: Final = 1  # outlives the call: changing it is an effect
ARGUMENT: Final = 2  # passed in by the caller
INPUT: Final = 4  # the caller's input went into it
RANDOM: Final = 8
INEXACT: Final = 16  # an instance or a class, or one of its subclasses
UNTRACKED: Final = 32  # an instance whose construction was not seen
REMOTE: Final = 64  # an unmodelled object that looks like a client
BYTES: Final = 128
UNTYPED: Final = 256  # a member of an unknown value, not of a library
COMMON: Final = 512  # in the temporary folder that all programs share
SWALLOWS: Final = REMOTE  # on a generator: as a context manager, it may swallow an exception
ROUTED: Final = REMOTE  # on text: the name of the tool that a dispatcher is called for
# Marks that hold only if they must.
TEMPORARY: Final = 1 << 10
READ_ONLY: Final = 1 << 11
SCRATCH: Final = 1 << 12  # changing it is housekeeping
CACHE_NAMED: Final = 1 << 13  # SCRATCH, going by its name
OPENED: Final = 1 << 14  # a file whose opening was already counted
RECORD: Final = 1 << 15  # a MAP whose keys are read as attributes

UNSURE: Final = 1 << 16  # may be shared: it came from a caller that was not followed

MAY: Final = (1 << 10) - 1 | UNSURE
OWNED: Final = SHARED | ARGUMENT | UNSURE
OWNERSHIP: Final = OWNED | SCRATCH | CACHE_NAMED
INHERITED: Final = OWNERSHIP | INPUT | RANDOM | TEMPORARY | COMMON
DERIVED: Final = INPUT | RANDOM | COMMON

CHOSEN: Final = holes.CHOSEN
HOLES: Final = TEXT + OPERAND + SPLAT + CHOSEN

# In `Atom.inner` only: what it holds besides plain data.
HOLDS_UNKNOWN: Final = 1 << 20
HOLDS_OBJECTS: Final = 1 << 21
HOLDS_CODE: Final = 1 << 22
HOLDS_RECORDS: Final = 1 << 23  # what no command line has: dicts, instances, and text with spaces

_MAX_DEPTH: Final = 40
_MAX_NESTING: Final = 6
_MAX_SIZE: Final = 2_000
_NESTING_WHEN_LARGE: Final = 4
# By kind: what it adds to the nesting of containers. Callables start the count again.
_LEVELS: Final = {SEQ: 1, MAP: 1, OBJECT: 1, LIBRARY: 1, STR: 0, REPEAT: 0, CHOICE: -1}
_CONTENT: Final = {
    **dict.fromkeys(range(NATIVE + 1), 0),
    **dict.fromkeys((REF, MODULE, BROKEN, LIBRARY), HOLDS_OBJECTS),
    **dict.fromkeys((CLASS, *range(FUNCTION, NATIVE + 1)), HOLDS_OBJECTS | HOLDS_CODE),
    **dict.fromkeys((UNKNOWN, FOREIGN), HOLDS_UNKNOWN),
    MAP: HOLDS_RECORDS,
    OBJECT: HOLDS_OBJECTS | HOLDS_RECORDS,
}

Value = tuple["Atom", ...]
Site = tuple[str, int]  # where an object was created: the unit, and a number within it
NO_SITES: Final[frozenset[Site]] = frozenset()


class Atom:
    __slots__ = (
        "depth",
        "group",
        "inner",
        "kind",
        "marks",
        "nesting",
        "parts",
        "reach",
        "sites",
        "size",
        "tag",
    )

    kind: int
    tag: Any
    parts: tuple[Value, ...]
    marks: int
    sites: frozenset[Site]
    reach: int  # a Bloom filter of the sites at any depth
    inner: int  # the marks at any depth
    size: int
    depth: int
    nesting: int
    group: object  # atoms of one group merge when joined; set on first use

    def __repr__(self) -> str:
        return f"<{self.kind} {self.tag!r} {self.parts or ''} {self.marks:b}>"


_atoms: dict[tuple[Any, ...], Atom] = {}
_permanent: dict[tuple[Any, ...], Atom] = {}
_Function = TypeVar("_Function", bound=Callable[..., object])
_forgetters: list[Callable[[], None]] = []
generation = 0


def remembered(function: _Function, typed: bool = False) -> _Function:
    """Keep the results of a pure function of values, for as long as their atoms are kept."""
    remembering = lru_cache(maxsize=None, typed=typed)(function)
    _forgetters.append(remembering.cache_clear)
    return cast("_Function", remembering)


def remembered_by_type(function: _Function) -> _Function:
    """For a function of Python's own constants, where `1` is not `True`."""
    return remembered(function, typed=True)


def forget_atoms() -> int:
    """Free all atoms but the constants of these modules. No other value may be used afterwards."""
    global generation
    generation += 1
    if not _permanent:
        _permanent.update(_atoms)
    _atoms.clear()
    _atoms.update(_permanent)
    for forget in _forgetters:
        forget()
    return generation


def atom_count() -> int:
    return len(_atoms)


def bloom(sites: frozenset[Site]) -> int:
    bits = 0
    for site in sites:
        bits |= 1 << site[1] % 59
    return bits


def make(
    kind: int,
    tag: Any = None,
    parts: tuple[Value, ...] = (),
    marks: int = 0,
    sites: frozenset[Site] = NO_SITES,
) -> Atom:
    key = (kind, tag, parts, marks, sites)
    atom = _atoms.get(key)
    if atom is not None:
        return atom
    reach, inner = bloom(sites) if sites else 0, marks | _CONTENT[kind]
    size, depth, nesting = 1, 0, 0
    if kind == STR and (" " in tag or "\n" in tag):
        inner |= HOLDS_RECORDS
    for part in parts:
        for child in part:
            reach |= child.reach
            inner |= child.inner
            size += child.size
            if child.depth > depth:
                depth = child.depth
            if child.nesting > nesting:
                nesting = child.nesting
    level = _LEVELS.get(kind)
    nesting, size = (0, 1) if level is None or not depth else (max(nesting + level, 0), size)
    atom = Atom()
    atom.group = None
    atom.kind, atom.tag, atom.parts, atom.marks, atom.sites = key
    atom.reach, atom.inner, atom.size, atom.depth, atom.nesting = (
        reach,
        inner,
        size,
        depth + 1,
        nesting,
    )
    if depth >= _MAX_DEPTH:
        atom = with_parts(atom, tuple(tuple(map(_shallow, part)) for part in parts))
    elif nesting > _NESTING_WHEN_LARGE and (nesting > _MAX_NESTING or size > _MAX_SIZE):
        _atoms[key] = atom  # so that a cut which changes nothing ends
        atom = cut(atom, _NESTING_WHEN_LARGE)
    _atoms[key] = atom
    return atom


def _forgotten(atom: Atom) -> Atom:
    """What is left of an atom that lies too deep to keep."""
    marks = atom.marks & OWNERSHIP | atom.inner & DERIVED
    if atom.kind == OBJECT:
        return make(OBJECT, (atom.tag[0], ()), (), marks | UNTRACKED | atom.marks & INEXACT)
    if atom.kind == LIBRARY:
        return with_parts(atom, ((), ()))
    lost = make(UNKNOWN if atom.inner & (HOLDS_UNKNOWN | HOLDS_OBJECTS) else DATA, marks=marks)
    return make(REPEAT, None, ((lost,),)) if atom.kind in (CHOICE, REPEAT) else lost


def _shallow(atom: Atom) -> Atom:
    return _forgotten(atom) if atom.depth >= _MAX_DEPTH else atom


def cut(atom: Atom, nesting: int, only_data: bool = False) -> Atom:
    """`atom`, with the containers that are nested deeper than `nesting` forgotten."""
    return atom if atom.nesting <= nesting else _cut(atom, nesting, only_data)


@remembered
def _cut(atom: Atom, nesting: int, only_data: bool) -> Atom:
    level = _LEVELS[atom.kind]
    if level > nesting and not (only_data and atom.inner & HOLDS_OBJECTS):
        return _forgotten(atom)
    left = max(nesting - level, 0)
    parts = [dict.fromkeys([cut(a, left, only_data) for a in part]) for part in atom.parts]
    return with_parts(atom, tuple(map(tuple, parts)))


def with_parts(atom: Atom, parts: tuple[Value, ...]) -> Atom:
    return make(atom.kind, atom.tag, parts, atom.marks, atom.sites)


def with_marks(atom: Atom, marks: int) -> Atom:
    return make(atom.kind, atom.tag, atom.parts, marks, atom.sites)


@remembered
def one(kind: int, tag: Any = None, parts: tuple[Value, ...] = (), marks: int = 0) -> Value:
    return (make(kind, tag, parts, marks),)


@remembered_by_type
def constant(value: object) -> Value:
    if type(value) is str:
        return (make(STR, value),)
    if value is None:
        return NOTHING
    return (make(BOOL if isinstance(value, bool) else NUMBER, value),)


@remembered
def any_text(marks: int = 0) -> Value:
    return one(STR, CHOSEN if marks & INPUT else TEXT, (), marks & ~OWNERSHIP)


@remembered
def unknown(marks: int = 0) -> Value:
    return (make(UNKNOWN, None, (), marks),)


NOTHING: Final = one(NONE)  # Python's None
TRUE: Final = one(BOOL, True)
FALSE: Final = one(BOOL, False)
ANY_BOOL: Final = one(BOOL)
ANY_NUMBER: Final = one(NUMBER)
ANY_TEXT: Final = any_text()
ANYTHING: Final = unknown()
MISSING: Final = one(ABSENT)


@remembered
def marked(value: Value, marks: int) -> Value:
    """`value` with `marks` added to each atom that can carry them."""
    return tuple(dict.fromkeys([_marked_atom(atom, marks) for atom in value])) if marks else value


def _marked_atom(atom: Atom, marks: int) -> Atom:
    kind = atom.kind
    if kind == STR:
        text = atom.tag.replace(TEXT, CHOSEN) if marks & INPUT else atom.tag
        return make(STR, text, atom.parts, atom.marks | marks & ~OWNERSHIP)
    if kind == NUMBER:
        return with_marks(atom, atom.marks | marks & ~OWNERSHIP)
    if kind <= BROKEN or (kind == FUNCTION and not atom.parts):
        return atom
    whole = atom.marks | marks
    return with_marks(atom, whole & ~UNSURE if whole & SHARED else whole)


def part_of(owner: Atom, value: Value) -> Value:
    """`value` as taken out of `owner`: it belongs to whoever owns that."""
    marks = owner.marks & INHERITED
    return marked(value, marks) if marks else value


def marks_within(value: Value) -> int:
    marks = 0
    for atom in value:
        marks |= atom.inner
    return marks


@remembered
def present(value: Value) -> Value:
    return tuple([a for a in value if a.kind != ABSENT]) if MISSING[0] in value else value


def is_exact_text(text: str) -> bool:
    return text.isascii() or not any([hole in text for hole in HOLES])


@remembered
def is_constant(atom: Atom) -> bool:
    """Whether the atom's tag is its very value."""
    if atom.kind == STR:
        return is_exact_text(atom.tag)
    return atom.kind == NONE or (atom.kind < STR and atom.tag is not None)


def is_member(atom: Atom) -> bool:
    """Whether the atom is one member of a project's enum."""
    return atom.kind == OBJECT and atom.tag[1][:1] == ("_name_",)


def only_text(value: Value) -> str | None:
    """The one string that `value` must be."""
    if len(value) == 1 and value[0].kind == STR and is_exact_text(value[0].tag):
        text: str = value[0].tag
        return text
    return None
