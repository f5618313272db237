"""Dropping detail that is unlikely to decide an effect, so that more calls share one evaluation."""

import re

from flake8_effects.catalog.holes import CHOSEN, TEXT
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value, cut
from flake8_effects.inference.domain.lattice import normalise
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.domain.widening import sort_key
from flake8_effects.inference.memo import memoised, memoised_by_type
from flake8_effects.syntax.forms import Constant

# A sentence, but not a statement that happens to be written like one.
_PROSE = re.compile(
    rf"[^\w{v.HOLES}]*"
    r"(?!(?i:select|insert|update|delete|create|drop|alter|with|show|match|merge|replace|truncate"
    r"|explain|describe|pragma|where|from|order|group|limit|and|or|set|call|return"
    r"|vacuum|grant|revoke|begin|commit|attach|analyze|copy|use|unwind|optional|detach)\b)"
    r"[A-Z][a-z]+:? +\S"
)
_SMALL = 24
_KEPT_OF_PROSE = m.INPUT | m.TALLY | m.RANDOM | m.CREDENTIAL


@memoised
def is_prose(text: str) -> bool:
    return bool(_PROSE.match(text))


@memoised
def any_prose(marks: Marks) -> Value:
    return (k.Text(f"{CHOSEN if marks & m.INPUT else TEXT} {TEXT}", marks & _KEPT_OF_PROSE),)


@memoised
def simplified(value: Value) -> Value:
    """A value as it crosses into or out of a function."""
    atoms = sorted(map(_simplified_atom, value), key=sort_key)
    return value if tuple(atoms) == value else normalise(atoms)


def _simplified_atom(atom: Atom) -> Atom:
    if type(atom) is k.Text:
        return any_prose(atom.marks)[0] if is_prose(atom.text) else atom
    if type(atom) is k.Mapping or (type(atom) is k.Sequence and atom.nesting > 1):
        small = cut(atom, 2, only_data=True) if atom.size > _SMALL else atom
        is_mapping = type(small) is k.Mapping
        return small.with_parts(tuple(map(simplified, small.parts))) if is_mapping else small
    return atom


@memoised_by_type
def literal(value: Constant) -> Value:
    return simplified(v.constant(value))
