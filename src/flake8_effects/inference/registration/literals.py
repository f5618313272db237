"""The arguments of hints and claims, as plain data for the stage that reads them."""

from types import EllipsisType
from typing import NamedTuple

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import elements_of
from flake8_effects.inference.solver.facts import Registration
from flake8_effects.inference.symbols.scopes import Scope
from flake8_effects.syntax.forms import Constant

Literal = Constant | EllipsisType  # `...` stands for what is computed at run time


class HintTable(NamedTuple):
    entries: dict[Constant, Literal]
    is_open: bool = False  # it may have more keys


class Claim(NamedTuple):
    """One of the product's own decorators."""

    subject: Scope  # a function or a class
    decorator: str
    spellings: tuple[str | None, ...]  # of its arguments; None for one that is computed
    is_computed: bool  # whether its arguments may differ from run to run
    freshness_ttl_s: float | None


def hint_tables(hints: Value) -> list[HintTable] | None:
    """One for each way of getting here. None where some way cannot be worked out."""
    mappings = v.of_kind(hints, k.Mapping)
    if mappings != v.given(hints):
        return None
    tables = [
        HintTable({key: _literal(held) for key, held in a.entries().items()}, bool(a.other_values))
        for a in mappings
    ]
    return tables + [HintTable({})] * (len(mappings) < len(hints))


def _literal(value: Value) -> Literal:
    return atom.literal if len(value) == 1 and v.is_constant(atom := value[0]) else ...


def claim_of(subject: Scope, registration: Registration) -> Claim:
    options = v.only(registration.options, k.Mapping)
    entries = options.entries() if options else {}
    given = tuple(item for each in entries.get("given", ()) for item in each.parts)
    ttl = v.only(entries.get("ttl", ()), k.Number)
    return Claim(
        subject,
        v.only_text(registration.name) or "",
        tuple(map(_spelling, elements_of(given))),
        not c.is_fixed(given) or any(len(item) > 1 for item in given),
        ttl.literal if ttl else None,
    )


def _spelling(atom: Atom) -> str | None:
    if v.is_member(atom):
        return v.only_text(atom.field("_name_")) or ""
    text = atom.dotted if type(atom) is k.LibraryName else v.only_text((atom,))
    return text and text.removesuffix(".value")
