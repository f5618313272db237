"""A helper that is given a statement, and gives back text that is not known, has reworded it."""

import re

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Items, Value
from flake8_effects.inference.domain.doubt import unsure

_STATEMENT = re.compile(
    r"\s*(select\s.*\sfrom|with\s.*\sas|insert\s+into|update\s.*\sset|delete\s+from)\s",
    re.IGNORECASE | re.DOTALL,
)


def result(given: Items, returned: Value) -> Value:
    """The statement stands in for the result. It may accuse, and can prove nothing."""
    pairs = [atom for atom in returned if c.is_tuple(atom) and c.is_fixed(atom.parts)]
    if not _is_lost(returned) and not any(_is_lost(a.parts[0]) for a in pairs if a.parts):
        return returned
    statements = [value for value in given if value and all(map(_is_a_statement, value))]
    if len(statements) != 1:
        return returned
    statement = unsure(statements[0])
    if _is_lost(returned):
        return statement
    # A statement is often returned with its parameters.
    return tuple(_starting_with(statement, atom) if atom in pairs else atom for atom in returned)


def _is_a_statement(atom: Atom) -> bool:
    return type(atom) is k.Text and bool(_STATEMENT.match(atom.text))


def _is_lost(value: Value) -> bool:
    """Neither the caller's own text nor a digest is a rewording."""
    texts = v.of_kind(value, k.Text)
    if texts != value or v.marks_within(value) & (m.INPUT | m.NO_DASH):
        return False
    return not any(map(_is_a_statement, texts)) and any(_is_blank(each.text) for each in texts)


def _is_blank(text: str) -> bool:
    return bool(text) and not text.strip(v.HOLES)


def _starting_with(statement: Value, pair: Atom) -> Atom:
    is_lost = pair.parts and _is_lost(pair.parts[0])
    return pair.with_parts((statement, *pair.parts[1:])) if is_lost else pair
