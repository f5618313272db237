"""Abstract strings: constant text with holes."""

import re
from collections.abc import Sequence

from flake8_effects.catalog.holes import OPERAND, TEXT
from flake8_effects.inference import values as v
from flake8_effects.inference.joins import fewer_texts, normalise
from flake8_effects.inference.values import Atom, Value, make

MAX_LENGTH = 50_000
_MAX_COMBINATIONS = 32
_HOLE_RUN = re.compile(f"([{TEXT}{OPERAND}{v.CHOSEN}])\\1+")
_KEPT_MARKS = v.DERIVED | v.TEMPORARY


@v.remembered
def text_of(value: Value) -> Value:
    """What `str()` may give. The caller runs any `__str__`."""
    if len(value) == 1 and value[0].kind == v.STR:
        return value
    return normalise([text for atom in value for text in _texts(atom)]) or v.ANY_TEXT


def _texts(atom: Atom) -> Value:
    if atom.kind == v.STR:
        return (atom,)
    if atom.kind == v.ABSENT:
        return ()
    marks = atom.marks & _KEPT_MARKS | atom.inner & v.DERIVED
    if v.is_constant(atom):
        return v.one(v.STR, str(atom.tag), (), marks)
    if atom.kind in (v.NUMBER, v.BOOL):
        return v.one(v.STR, OPERAND, (), marks)
    if atom.kind == v.LIBRARY and atom.parts[1]:
        return tuple(v.with_marks(text, text.marks | marks) for text in text_of(atom.parts[1]))
    if atom.kind == v.OBJECT and "_value_" in atom.tag[1]:
        return text_of(atom.parts[atom.tag[1].index("_value_")])
    return v.any_text(marks)


def text_atom(text: str, marks: int, parts: tuple[Value, ...] = ()) -> Atom:
    if not text.isascii():
        text = _HOLE_RUN.sub(r"\1", text)
    if len(text) > MAX_LENGTH:
        text = text[: MAX_LENGTH - 1] + TEXT
    return make(v.STR, text, parts, marks)


def concatenate(pieces: Sequence[Value]) -> Value:
    """Join values of STR atoms end to end."""
    results = pieces[0] if pieces else v.constant("")
    for piece in pieces[1:]:
        if len(results) * len(piece) > _MAX_COMBINATIONS:
            if len(piece) > _MAX_COMBINATIONS:
                piece = fewer_texts(list(piece), _MAX_COMBINATIONS)
            results = fewer_texts(list(results), _MAX_COMBINATIONS // len(piece))
        results = tuple([_pair(left, right) for left in results for right in piece])
    return results if len(results) == 1 else normalise(results)


@v.remembered
def _pair(left: Atom, right: Atom) -> Atom:
    # Only how a path starts decides whether it is temporary.
    marks = (left if left.tag else right).marks | (left.marks | right.marks) & v.MAY
    return text_atom(left.tag + right.tag, marks, left.parts or right.parts)


def plain(text: str) -> str:
    """`text` with the holes that the catalog knows."""
    return text.replace(v.CHOSEN, TEXT)


def only_chosen_holes(text: str) -> str:
    """`text` with a hole only where the caller's input goes."""
    if text.startswith(TEXT):
        text = "https://host/" + text[1:]
    return text.replace(TEXT, "x").replace(v.CHOSEN, TEXT)


def texts_in(value: Value) -> list[str]:
    return [atom.tag for atom in text_of(value)]
