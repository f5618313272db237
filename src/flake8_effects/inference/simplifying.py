"""Dropping detail that cannot decide an effect, so that more calls share one evaluation."""

import re

from flake8_effects.catalog.holes import TEXT
from flake8_effects.inference import values as v
from flake8_effects.inference.joins import normalise
from flake8_effects.inference.values import Atom, Value

# A sentence, but not a statement that happens to be written like one.
_PROSE = re.compile(
    rf"[^\w{v.HOLES}]*"
    r"(?!(?i:select|insert|update|delete|create|drop|alter|with|show|match|merge|replace|truncate"
    r"|explain|describe|pragma|where|from|order|group|limit|and|or|set|call|return"
    r"|vacuum|grant|revoke|begin|commit|attach|analyze|copy|use|unwind|optional|detach)\b)"
    r"[A-Z][a-z]+:? +\S"
)
_SMALL = 24


@v.remembered
def is_prose(text: str) -> bool:
    return bool(_PROSE.match(text))


def any_prose(marks: int) -> Value:
    return v.one(v.STR, f"{v.CHOSEN if marks & v.INPUT else TEXT} {TEXT}", (), marks & v.INPUT)


@v.remembered
def simplified(value: Value) -> Value:
    """A value as it crosses into or out of a function."""
    atoms = sorted(map(_simplified_atom, value), key=order_of)
    return value if tuple(atoms) == value else normalise(atoms)


def order_of(atom: Atom) -> tuple[int, str]:
    """The same possibilities in another order are the same context."""
    if atom.kind == v.OBJECT:
        return atom.kind, atom.tag[0].qualname
    return atom.kind, atom.tag if atom.kind == v.STR else ""


def _simplified_atom(atom: Atom) -> Atom:
    if atom.kind == v.STR:
        return any_prose(atom.marks)[0] if is_prose(atom.tag) else atom
    if atom.kind == v.MAP or (atom.kind == v.SEQ and atom.nesting > 1):
        if atom.size > _SMALL:
            atom = v.cut(atom, 2, only_data=True)
        if atom.kind == v.MAP:
            return v.with_parts(atom, tuple(map(simplified, atom.parts)))
    return atom


@v.remembered_by_type
def literal(value: object) -> Value:
    return simplified(v.constant(value))
