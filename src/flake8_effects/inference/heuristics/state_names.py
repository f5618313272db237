"""State that is named like a cache, a lock or a client."""

from flake8_effects.catalog.housekeeping_names import is_housekeeping_name
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain.atom import Atom
from flake8_effects.inference.domain.marks import Marks


def marks_for(name: str) -> Marks:
    return m.only_if(is_housekeeping_name(name), m.CACHE_NAMED)


def marks_of(atom: Atom) -> Marks:
    if type(atom) is k.Mapping and atom.other_values:  # when each thing was last tried
        are_times = all(type(a) is k.Number and a.marks & m.RANDOM for a in atom.other_values)
        return m.only_if(are_times, m.CACHE_NAMED)
    return marks_for(atom.scope.name) if type(atom) is k.Instance else m.NONE
