"""A helper that is given a statement, and gives back text that is not known, has reworded it."""

import re

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Items, Value
from flake8_effects.inference.domain.doubt import unsure
from flake8_effects.inference.domain.lattice import is_run, join_all

_STATEMENT = re.compile(
    r"\s*(select\s.*\sfrom|with\s.*\sas|insert\s+into|update\s.*\sset|delete\s+from)\s",
    re.IGNORECASE | re.DOTALL,
)


def result(given: Items, returned: Value) -> Value:
    """The statement stands in for the result. It may accuse, and can prove nothing."""
    if not any(map(_is_or_holds_a_blank, returned)):
        return returned
    statements = [value for value in given if value and all(map(_is_a_statement, value))]
    return _filled(returned, unsure(statements[0])) if len(statements) == 1 else returned


def _is_a_statement(atom: Atom) -> bool:
    return type(atom) is k.Text and bool(_STATEMENT.match(atom.text))


def _is_blank(atom: Atom) -> bool:
    """The caller's own text is never taken for a rewording."""
    is_hole = type(atom) is k.Text and bool(atom.text) and not atom.text.strip(v.HOLES)
    return is_hole and not atom.marks & m.INPUT


def _is_or_holds_a_blank(atom: Atom) -> bool:
    """A statement is often returned with its parameters."""
    if c.is_tuple(atom) and atom.parts and not is_run(atom.parts[0]):
        return any(map(_is_blank, atom.parts[0]))
    return _is_blank(atom)


def _filled(returned: Value, statement: Value) -> Value:
    return join_all(_filled_atom(atom, statement) for atom in returned)


def _filled_atom(atom: Atom, statement: Value) -> Value:
    if _is_blank(atom):
        return statement
    if not _is_or_holds_a_blank(atom):
        return (atom,)
    first, *others = atom.parts
    return (atom.with_parts((_filled(first, statement), *others)),)
