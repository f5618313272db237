"""Reads that change what they read: walking an iterator, or a missing key of a defaultdict."""

from flake8_effects.catalog.behaviours import doubt
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.results import Qualifier, qualified

_OUTLIVING = m.SHARED | m.ARGUMENT
_ADVANCING = doubt("it outlives the call, and may be used up")
_INSERTING = doubt("a missing key is added")


def may_walk(frame: Frame, value: Value, at: int) -> None:
    for atom in value:
        if _is_an_iterator(atom):
            _note_walk(frame, atom, "an iterator", at)


def walk_unknown(frame: Frame, value: Value, at: int) -> None:
    """What is walked, and has no known type, may be an iterator."""
    for atom in value:
        if isinstance(atom, k.Unknown | k.Foreign) and not v.of_kind(value, k.Container):
            _note_walk(frame, atom, "an iterable of unknown type", at)


def _note_walk(frame: Frame, atom: Atom, label: str, at: int) -> None:
    if atom.marks & _OUTLIVING and frame.solver.wants_effects:
        # As `+=` on a value of unknown type does, this changes the object itself. A generator or
        # a library's stream may do more.
        is_plain = type(atom) is k.Unknown or atom.marks & (m.RUNS_NO_CODE | m.UNTYPED)
        bound = Qualifier.AT_WORST_LOCAL if is_plain else Qualifier.NONE
        whose = Qualifier.NONE if atom.marks & m.SHARED else Qualifier.ARGUMENT
        frame.note(qualified(_ADVANCING, bound | whose), label, at or frame.at)


def _is_an_iterator(atom: Atom) -> bool:
    return type(atom) is k.Sequence and bool(atom.kind == "iterator" or atom.marks & m.ONE_SHOT)


def after_a_look_up(frame: Frame, mapping: k.Mapping, found: Value, at: int) -> None:
    """A counter that is being stepped is judged as that change."""
    may_insert = mapping.marks & m.FILLS and mapping.marks & m.OWNED and v.ABSENT in found
    if may_insert and frame.solver.wants_effects and not frame.is_counting:
        frame.note(_INSERTING, "a defaultdict", at)
