"""Statements that are put together from objects, as psycopg's are. Each keeps its text."""

from collections.abc import Callable

from flake8_effects.catalog.holes import OPERAND, TEXT
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import strings
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join_all, normalise
from flake8_effects.inference.domain.strings import Texts, text, text_of
from flake8_effects.inference.interpreter.conversions import items
from flake8_effects.inference.libraries import results
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.objects import string_methods
from flake8_effects.inference.solver.arguments import Args


def _pieces(call: Invocation, value: Value) -> Value:
    return normalise([each for atom in value for each in _piece(call, atom)])


def _piece(call: Invocation, atom: Atom) -> Value:
    if isinstance(atom, k.Scalar):  # it is quoted as a literal, or refused
        return text(OPERAND, atom.marks & m.DERIVED)
    is_composed = type(atom) is k.LibraryObject and atom.type_name == call.entry.returns.name
    if is_composed and call.frame.loops:  # it may grow in each round, and kept text is not widened
        return v.any_text(atom.inner & m.DERIVED)
    return (atom,) if isinstance(atom, k.Run | k.Absent) else text_of((atom,))


def _own_text(call: Invocation) -> Texts:
    return text_of((call.receiver,)) if call.receiver else text("")


def _keeping(call: Invocation, texts: Value) -> Value:
    return tuple(each.keeping(texts) for each in v.of_kind(results.of_call(call), k.LibraryObject))


def _format(call: Invocation) -> Value:
    given = call.args
    keywords = {name: _pieces(call, value) for name, value in given.keywords.items()}
    args = Args(
        tuple(_pieces(call, each) for each in given.items), keywords, _pieces(call, given.more)
    )
    filled = (string_methods.call(call.frame, t, "format", args, call.at) for t in _own_text(call))
    return _keeping(call, join_all(filled))


def _join(call: Invocation) -> Value:
    parts = items(call.frame, call.args.get(0, "seq"), call.at)
    # Twice, so that the separator between the elements of a run shows.
    shown = [
        each
        for part in parts
        for each in [_pieces(call, part)] * (1 + bool(v.only(part, k.Repeat)))
    ]
    return _keeping(call, strings.joined(_own_text(call), tuple(shown)))


def _add(call: Invocation) -> Value:
    own, added = _own_text(call), text_of(_pieces(call, call.args.get(0)))
    if not call.frame.loops:
        return _keeping(call, strings.concatenate([own, added]))
    # One hole at the end stands for all that later rounds add.
    grown = (
        (each,) if each.text.endswith(TEXT) else strings.concatenate([(each,), added, text(TEXT)])
        for each in own
    )
    return _keeping(call, join_all(grown))


HANDLERS: dict[str, Callable[[Invocation], Value | None]] = {
    "add-sql": _add,
    "format-sql": _format,
    "join-sql": _join,
}
