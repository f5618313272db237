"""Expressions that a library turns into SQL, such as SQLAlchemy's.

One holds its tables, and as text each piece that may do more than read. Those are judged where the
expression is run, which may be far from where it was built.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.holes import TEXT
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join, normalise
from flake8_effects.inference.domain.strings import texts_in
from flake8_effects.inference.libraries import results, statements
from flake8_effects.inference.libraries.conditions import is_of_type
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.objects import implicit_calls
from flake8_effects.results import Behaviour, Qualifier
from flake8_effects.taxonomy import Effect, SideEffectClass

_RAW_TEXT = ("sqlalchemy.TextClause",)
_ANNOTATED = "sqlalchemy.orm.Mapped"
_COLUMN = "sqlalchemy.ColumnElement"
_MAY_BE_RUN = Behaviour((), SideEffectClass.INDETERMINATE, Qualifier.PROBABLY_READS, True)


def _build(call: Invocation) -> Value:
    if column := _annotated_column(call.receiver):
        with implicit_calls.perhaps(call.frame):  # on a row, it is the value itself
            implicit_calls.run_overrides(
                call.frame, v.part_of(column, column.held), call.name, call.at
            )
        call.receiver = k.LibraryObject(_COLUMN, marks=column.marks & ~m.INEXACT)
    operands = (*call.args.everything(), *([call.receiver] if call.receiver else []))
    own = statements.texts_of(call) if "template" in call.entry.options else []
    pieces = [each for each in (*own, *_pieces_in(call, operands)) if _judged(each, server=True)]
    if any(_judged(each, server=True) for each in own) and call.frame.solver.wants_effects:
        # It may get to the database by a way that is not followed.
        call.frame.note(_MAY_BE_RUN, call.label, call.at)
    held = normalise([*map(k.Text, pieces), *_tables_in(call.given("table"))])
    if type(call.receiver) is k.LibraryObject:
        held = join(held, call.receiver.held)
    return tuple(
        atom.holding(held) if type(atom) is k.LibraryObject else atom
        for atom in results.of_call(call)
    )


def _annotated_column(atom: Atom | None) -> k.LibraryObject | None:
    """One that has only an annotation holds the type of its values, and no SQL."""
    return atom if type(atom) is k.LibraryObject and atom.type_name == _ANNOTATED else None


def _pieces_in(call: Invocation, value: Value) -> Iterator[str]:
    for atom in value:
        if type(atom) is k.LibraryObject and not _annotated_column(atom):
            yield from (each.text for each in v.of_kind(atom.held, k.Text))
            if is_of_type(call.frame, atom, _RAW_TEXT):
                yield from (f"SELECT ({text})" for text in texts_in((atom,)))
        elif type(atom) is k.Foreign and atom.chain.endswith(")"):  # built by an unknown call
            yield f"SELECT ({TEXT})"
        elif isinstance(atom, k.Container | k.Run) and atom.inner & m.HOLDS_OBJECTS:
            for part in atom.parts:
                yield from _pieces_in(call, part)


def _tables_in(value: Value) -> Iterator[Atom]:
    for atom in value:
        if type(atom) is k.Class:
            yield atom
        elif _annotated_column(atom):
            yield from v.ANYTHING
        elif type(atom) is k.LibraryObject and atom.held:
            yield from (each for each in atom.held if type(each) is not k.Text)
        elif type(atom) is k.LibraryObject and atom.kept:
            yield atom.with_marks(m.NONE)
        elif isinstance(atom, k.Vague):
            yield from v.ANYTHING


def _run(call: Invocation) -> None:
    if not call.frame.solver.wants_effects:
        return
    server = any(Effect.NETWORK in BEHAVIOURS[name].effects for name in call.entry.does)
    for piece in _pieces_in(call, call.given("table")):
        for behaviour in _judged(piece, server=server):
            call.frame.note(behaviour, call.label, call.at)


@lru_cache(maxsize=1024)
def _judged(piece: str, *, server: bool) -> tuple[Behaviour, ...]:
    """What a piece does besides reading."""
    from flake8_effects.catalog.sql import classify_sql

    found = classify_sql(piece, server=server, read_only=False)
    return tuple(each for each in found if each.side_effect_class is not SideEffectClass.READ_ONLY)


HANDLERS: dict[str, Callable[[Invocation], Value | None]] = {
    "sql-expression": _build,
    "sql-run": _run,
}
