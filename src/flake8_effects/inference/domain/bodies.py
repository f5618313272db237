"""What an abstract value may put in a request's body, its query or its headers."""

from collections.abc import Iterator

from flake8_effects.catalog.bodies import (
    MAX_DEPTH,
    NO_BODY,
    NO_FIELDS,
    UNKNOWN_BODY,
    Body,
    Fields,
    read_bodies,
)
from flake8_effects.catalog.holes import CHOSEN, OPERAND, TEXT
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import elements_of
from flake8_effects.inference.domain.strings import plain, texts_in
from flake8_effects.inference.memo import memoised

_MAX_BODIES = 12
_Options = dict[str, list[str]]


@memoised
def bodies(value: Value) -> list[Body]:
    """Each text that a field may hold is in at least one of them."""
    found = [body for atom in value for body in _bodies(atom)]
    return found[:_MAX_BODIES] + [UNKNOWN_BODY] * (len(found) > _MAX_BODIES) or [NO_BODY]


@memoised
def fields_in(value: Value) -> list[Fields]:
    """For a query or headers, of which only what is known matters."""
    found = [body.fields for atom in value for body in _bodies(atom) if body.fields]
    return found or [NO_FIELDS]


def _bodies(atom: Atom) -> list[Body]:
    match atom:
        case k.Text():
            return bodies(atom.serialised) if atom.serialised else read_bodies(plain(atom.text))
        case k.Mapping():
            return list(_of_mapping(atom))
        case k.Sequence():  # a batch, or a form as pairs
            items = elements_of(atom.items)
            is_batch = all(type(item) is k.Mapping for item in items)
            return bodies(items) if is_batch else [_of_pairs(items)]
    return [UNKNOWN_BODY]


def _of_pairs(items: Value) -> Body:
    pairs = [item.items for item in v.of_kind(items, k.Sequence) if len(item.items) == 2]
    fields = {key: _texts(value)[0] for name, value in pairs if (key := v.only_text(name))}
    return Body(fields, is_partial=True)


def _of_mapping(atom: k.Mapping) -> Iterator[Body]:
    top, nested = _options(atom), _Options()
    for inner in (each for value in atom.values for each in v.of_kind(value, k.Mapping)):
        nested = {**_options(inner), **nested}
    common = Body(
        listed=tuple(_listed(atom, MAX_DEPTH)),
        is_partial=bool(atom.other_keys),
        chosen=frozenset(str(key) for key, value in atom.entries().items() if _is_chosen(value)),
    )
    for turn in range(_turns(top, nested)):
        body = common._replace(fields=_in_turn(top, turn), nested=_in_turn(nested, turn))
        yield body
    # A field that can prove a request harmless proves nothing where it may be left out.
    for key, value in atom.entries().items():
        is_document = key == "query" and any("{" in text for text in top[key])
        if v.given(value) != value and (key == "grant_type" or is_document):
            yield body._replace(fields={n: text for n, text in body.fields.items() if n != key})


def _is_chosen(value: Value) -> bool:
    texts = tuple(atom for atom in value if isinstance(atom, k.Text | k.Vague))
    return bool(texts) and any(text.lstrip().startswith(CHOSEN) for text in texts_in(texts))


def _listed(atom: Atom, depth: int) -> Iterator[Fields]:
    if type(atom) is k.Sequence:
        for item in elements_of(atom.items):
            options = _options(item) if type(item) is k.Mapping else {}
            yield from (_in_turn(options, turn) for turn in range(_turns(options)))
    elif type(atom) is k.Mapping and depth:
        for inner in (each for value in atom.values for each in value):
            yield from _listed(inner, depth - 1)


def _options(atom: k.Mapping) -> _Options:
    return {str(key): _texts(value) for key, value in atom.entries().items()}


def _texts(value: Value) -> list[str]:
    texts = tuple(atom for atom in value if type(atom) is k.Text or v.is_member(atom))
    known = list(map(plain, texts_in(texts))) if texts else []
    return known + [TEXT] * bool(v.of_kind(value, k.Vague)) or [OPERAND]


def _turns(*some: _Options) -> int:
    return max((len(texts) for options in some for texts in options.values()), default=1)


def _in_turn(options: _Options, turn: int) -> Fields:
    return {key: texts[turn % len(texts)] for key, texts in options.items()}
