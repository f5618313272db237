"""Abstract strings: constant text with holes."""

import re
from collections.abc import Iterable, Sequence

from flake8_effects.catalog.holes import CHOSEN, OPERAND, TEXT
from flake8_effects.catalog.paths import is_rooted
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Items, Value
from flake8_effects.inference.domain.lattice import (
    elements_of,
    fewer_texts,
    is_run,
    normalise,
    repeat,
)
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.memo import memoised

Texts = tuple[k.Text, ...]
MAX_LENGTH = 50_000
_MAX_COMBINATIONS = 32
_ANOTHER_STATEMENT = re.compile(r"[;&|>\n].*\w", re.DOTALL)
_MAX_JOINED = 80
_HOLE_RUN = re.compile(f"([{TEXT}{OPERAND}{CHOSEN}])\\1+")
_KEPT_MARKS = m.DERIVED | m.TEMPORARY | m.NO_DASH


def text(content: str, marks: Marks = m.NONE) -> Texts:
    return (k.Text(content, marks),)


def any_of(texts: Iterable[k.Text]) -> Texts:
    return v.of_kind(normalise(texts), k.Text)


@memoised
def text_of(value: Value) -> Texts:
    """What `str()` may give. The caller runs any `__str__`."""
    return any_of([each for atom in value for each in _texts(atom)]) or v.any_text()


def _texts(atom: Atom) -> Texts:
    if type(atom) is k.Text:
        return (atom,)
    if atom is v.ABSENT:
        return ()
    marks = atom.marks & _KEPT_MARKS | atom.inner & m.DERIVED
    if isinstance(atom, k.Scalar):
        return text(str(atom.literal) if v.is_constant(atom) else OPERAND, marks)
    if type(atom) is k.LibraryObject and atom.kept:
        return tuple(each.with_marks(each.marks | marks) for each in text_of(atom.kept))
    if type(atom) is k.Instance and "_value_" in atom.names:
        return text_of(atom.field("_value_"))
    return text(v.any_text(marks)[0].text, marks)


def bounded_text(content: str, marks: Marks, serialised: Value = ()) -> k.Text:
    if not content.isascii():
        content = _HOLE_RUN.sub(r"\1", content)
    if len(content) > MAX_LENGTH:
        content = content[: MAX_LENGTH - 1] + TEXT
    return k.Text(content, marks, serialised)


def concatenate(pieces: Sequence[Texts]) -> Texts:
    results = pieces[0] if pieces else text("")
    for piece in pieces[1:]:
        if len(results) * len(piece) > _MAX_COMBINATIONS:
            if len(piece) > _MAX_COMBINATIONS:
                piece = fewer_texts(piece, _MAX_COMBINATIONS)
            results = fewer_texts(results, _MAX_COMBINATIONS // len(piece))
        results = tuple([_pair(left, right) for left in results for right in piece])
    return results if len(results) == 1 else any_of(results)


@memoised
def _pair(left: k.Text, right: k.Text) -> k.Text:
    # Only how a path starts decides whether it is temporary.
    marks = (left if left.text else right).marks | (left.marks | right.marks) & m.MAY
    if left.text in (TEXT, CHOSEN) and right.text.startswith(CHOSEN):  # the left may be empty
        marks &= right.marks | ~m.NO_DASH
    return bounded_text(left.text + right.text, marks, left.serialised or right.serialised)


def joined(separator: Texts, items: Items, marks: Marks = m.NONE) -> Texts:
    """What `separator.join(items)` may give."""
    if len(items) > _MAX_JOINED and not all(len(item) == 1 and not is_run(item) for item in items):
        items = (*items[:_MAX_JOINED], v.any_text(v.marks_within(elements_of(items)) & m.DERIVED))
    pieces = [text("", marks)]
    for index, item in enumerate(items):
        if not is_run(item):
            pieces += [separator, text_of(item)] if index else [text_of(item)]
            continue
        run = item[0]
        options = run.options if type(run) is k.Choice else [run.parts]
        each = [joined(separator, option) for option in options if option]
        if type(run) is k.Repeat and any(map(_may_say_more, separator)):
            each += [concatenate([some, separator, some]) for some in each]
        texts = [t for some in each for t in (concatenate([separator, some]) if index else some)]
        may_be_empty = index > 0 and (type(run) is k.Repeat or () in options)
        if type(run) is k.Repeat or (() in options and not may_be_empty):
            pieces.append(text("", m.REPEATED))
        pieces.append(any_of([*texts, *(text("") if may_be_empty or not texts else ())]))
    return concatenate(pieces)


def _may_say_more(separator: k.Text) -> bool:
    return not v.is_exact_text(separator.text) or bool(_ANOTHER_STATEMENT.search(separator.text))


def joined_path(parts: Items) -> Texts:
    """What `os.path.join(*parts)` may give: an absolute part replaces those before it."""
    result = text("")
    for part in parts:
        options = joined(text("/"), (part,)) if is_run(part) else text_of(part)
        rooted = [each for each in options if is_rooted(each.text)]
        relative = tuple(each for each in options if each not in rooted)
        starts = any_of(map(_with_a_slash, result))
        skipped = result if is_run(part) else ()  # a `*` may spread out nothing
        result = any_of([*rooted, *skipped, *(concatenate([starts, relative]) if relative else ())])
    return result


def _with_a_slash(folder: k.Text) -> k.Text:
    return folder if folder.text[-1:] in ("", "/") else k.Text(folder.text + "/", folder.marks)


def words(pieces: Iterable[str], marks: Marks) -> Items:
    """The pieces of a split text: one with a hole in it may have split further."""
    found: list[Value] = []
    for piece in pieces:
        if piece not in (TEXT, CHOSEN):
            found.append(text(piece, marks & ~m.NO_DASH))
        if TEXT in piece or CHOSEN in piece:
            found.append(repeat(v.any_text(marks)))
    return tuple(found)


def plain(content: str) -> str:
    """`content`, with no telling which holes the caller fills."""
    return content.replace(CHOSEN, TEXT)


def texts_in(value: Value) -> list[str]:
    return [atom.text for atom in text_of(value)]
