"""The name under which a shared object is kept, so that a change through an alias can name it."""

from typing import NamedTuple

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.symbols.scopes import Scope, Sites

_NO_POSITION = -1  # an origin rides among an atom's sites


class State(NamedTuple):
    """A variable of a module, a class or a function."""

    path: str
    name: str  # within its module

    @classmethod
    def of(cls, scope: Scope, name: str) -> "State":
        return cls(scope.module.path, f"{scope.qualname}.{name}".lstrip("."))


@memoised
def kept_in(value: Value, scope: Scope, name: str) -> Value:
    """An object keeps the first origin that it is given."""
    origin = frozenset({("\0".join(State.of(scope, name)), _NO_POSITION)})
    return tuple(
        atom.remade(atom.parts, atom.marks, atom.sites | origin) if _needs_one(atom) else atom
        for atom in value
    )


def _needs_one(atom: Atom) -> bool:
    is_tuple = type(atom) is k.Sequence and atom.kind == "tuple"
    return isinstance(atom, k.Container) and not is_tuple and not origin_of(atom)


def origin_of(atom: Atom) -> State | None:
    found = min((unit for unit, at in atom.sites if at == _NO_POSITION), default="")
    return State(*found.split("\0")) if found else None


def without_origins(sites: Sites) -> Sites:
    return frozenset(site for site in sites if site[1] != _NO_POSITION)
