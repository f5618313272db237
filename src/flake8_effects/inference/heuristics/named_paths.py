"""A path remembers the name that it was kept under, through helpers too. That only excuses."""

from flake8_effects.catalog import housekeeping_names
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.memo import memoised
from flake8_effects.results import Housekeeping

_MARKS = {Housekeeping.CACHES: m.CACHE_PATH, Housekeeping.CREDENTIALS: m.TOKEN_PATH}


@memoised
def mark_for(name: str) -> Marks:
    kind = housekeeping_names.kind_of_path(name)
    return _MARKS.get(kind, m.NONE) if kind else m.NONE


def marked(value: Value, mark: Marks) -> Value:
    return tuple(_marked(atom, mark) for atom in value)


def _marked(atom: Atom, mark: Marks) -> Atom:
    is_path = isinstance(atom, k.Text | k.LibraryObject | k.Unknown)
    return atom.with_marks(atom.marks | mark) if is_path else atom


def kind_of(path: Atom) -> Housekeeping | None:
    return next((kind for kind, mark in _MARKS.items() if path.inner & mark), None)
