"""Replacing what is unknown in a value by what its type says."""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import elements_of, is_run, join_all, normalise, repeat
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.memo import memoised

_ANY_ERROR = "builtins.Exception"


@memoised
def is_refinable(value: Value) -> bool:
    return any(
        atom.marks & m.SHARED or atom.type_name == _ANY_ERROR
        if type(atom) is k.LibraryObject
        else isinstance(atom, k.Vague | k.Container)
        for atom in value
    )


@memoised
def refine(value: Value, kinds: Value) -> Value:
    is_told = kinds and not v.of_kind(kinds, k.Unknown)
    return normalise([new for old in value for new in _refined(old, kinds)] if is_told else value)


def _refined(atom: Atom, kinds: Value) -> Value:
    match atom:
        case k.Data() if not all(isinstance(each, k.Scalar) for each in kinds):
            return (atom,)
        case k.Foreign() if v.of_kind(kinds, k.Foreign):
            # `x: T = T()` says no more than the call does.
            others = tuple(each for each in kinds if not _is_made_by(atom, each))
            return (atom.with_marks(atom.marks | v.marks_within(others) & m.REMOTE),)
        case k.Vague() | k.LibraryObject(type_name="builtins.Exception"):
            kinds = _holding_data(kinds) if atom.marks & m.FROM_JSON else kinds
            return join_all(v.marked((each,), _passed_on(atom, each)) for each in kinds)
        case k.LibraryObject() if objects := v.of_kind(kinds, k.LibraryObject):
            is_a_server = v.of_kind(atom.held, k.ToolObject)  # which must keep its options
            if objects[0].held and objects[0].type_name == atom.type_name and not is_a_server:
                return (atom.holding(objects[0].held).with_marks(atom.marks | m.INEXACT),)
        case k.Mapping() if mappings := v.of_kind(kinds, k.Mapping):
            return (_refined_mapping(c.opened(atom), mappings),)
        case k.Sequence() if sequences := v.of_kind(kinds, k.Sequence):
            return (_refined_sequence(c.opened(atom), sequences),)
    return (atom,)


def _holding_data(kinds: Value) -> Value:
    """What the annotation leaves open stays as it was parsed."""
    return normalise(map(_atom_holding_data, kinds))


def _atom_holding_data(atom: Atom) -> Atom:
    if type(atom) is k.Unknown:
        return k.Data(atom.marks)
    is_plain = isinstance(atom, k.Container | k.Run)
    return atom.with_parts(tuple(map(_holding_data, atom.parts))) if is_plain else atom


def _refined_mapping(atom: k.Mapping, kinds: tuple[k.Mapping, ...]) -> Atom:
    keys = join_all(each.other_keys for each in kinds)
    held = join_all(each.other_values for each in kinds)
    entries = {key: refine(value, held) for key, value in atom.entries().items()}
    others = refine(atom.other_keys, keys), refine(atom.other_values, held)
    return k.Mapping(entries, *others, atom.marks, atom.sites)


def _refined_sequence(atom: k.Sequence, kinds: tuple[k.Sequence, ...]) -> Atom:
    shape = kinds[0].items
    if len(kinds) == 1 and len(shape) == len(atom.items) and c.is_fixed(shape + atom.items):
        return atom.with_parts(tuple(map(refine, atom.items, shape)))
    held = join_all(elements_of(each.items) for each in kinds)
    return atom.with_parts(tuple(_refined_item(item, held) for item in atom.items))


def _is_made_by(atom: k.Foreign, kind: Atom) -> bool:
    return type(kind) is k.Foreign and atom.chain == f"{kind.chain}()"


def _passed_on(vague: Atom, kind: Atom) -> Marks:
    """A request's context is handed over by the SDK, and is no input of the caller's."""
    is_context = type(kind) is k.LibraryObject and kind.type_name.endswith("Context")
    return (
        m.SHARED
        if is_context and vague.marks & m.INPUT
        else vague.marks & (m.INHERITED | m.NO_DASH)
    )


def _refined_item(item: Value, kinds: Value) -> Value:
    if repeated := v.only(item, k.Repeat):
        return repeat(*(_refined_item(part, kinds) for part in repeated.items))
    return item if is_run(item) else refine(item, kinds)
