"""The text that a result carries, from its model's `text`."""

from collections.abc import Callable

from flake8_effects.catalog import paths
from flake8_effects.catalog.holes import CHOSEN, CWD, ROUGHLY, TEMP
from flake8_effects.catalog.model import Placeholder, Template
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import strings
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join_all
from flake8_effects.inference.domain.strings import Texts, any_of, concatenate, text, text_of
from flake8_effects.inference.libraries.invocation import Invocation

_IN_TEMP = m.TEMPORARY | m.COMMON


def with_text(call: Invocation, value: Value, template: Template, marks: tuple[str, ...]) -> Value:
    texts = _filled(call, template)
    first = template[0]
    # A path that is made from another is temporary only as far as its text still says so.
    is_derived = isinstance(first, Placeholder) and "temporary" not in marks
    return join_all(_carrying(atom, texts, is_derived) for atom in value)


def _carrying(atom: Atom, texts: Texts, is_derived: bool) -> Value:
    marks = atom.marks & ~m.TEMPORARY if is_derived else atom.marks
    if isinstance(atom, k.Sequence | k.Run):
        parts = [join_all(_carrying(a, texts, is_derived) for a in part) for part in atom.parts]
        return (atom.remade(tuple(parts), marks, atom.sites),)
    if type(atom) is k.Text:
        return tuple(each.with_marks(each.marks | marks) for each in texts)
    if type(atom) is not k.LibraryObject:
        return (atom,)
    marks |= m.only_if(all(each.marks & m.TEMPORARY for each in texts), m.TEMPORARY)
    return (atom.keeping(texts).with_marks(marks | v.marks_within(texts) & m.DERIVED),)


def _filled(call: Invocation, template: Template) -> Texts:
    result = text("")
    for piece in template:
        if isinstance(piece, str):
            result = concatenate([result, text(piece)])
        elif piece.argument is None:
            result = concatenate([result, v.any_text(_sources(call))])
        elif piece.part == "joined":
            result = concatenate([result, any_of(map(_TIDY, _joined(call)))])
        else:
            result = _followed_by(result, call.find(piece.argument), piece.part)
    return result


def _sources(call: Invocation) -> m.Marks:
    """What is computed comes from the object and the arguments. What is read does not."""
    if call.entry.does not in ((), ("pure",)):
        return m.NONE
    return call.args.derived() | (call.receiver.inner & m.DERIVED if call.receiver else m.NONE)


def _followed_by(start: Texts, argument: Value, part: str) -> Texts:
    """An argument that is left out takes the slash before it along."""
    given = v.given(argument)
    found = [k.Text(each.text.removesuffix("/"), each.marks) for each in start]
    if len(given) == len(argument):
        found = []
    if given:
        texts = text_of(given)
        found += concatenate([start, any_of(map(_PARTS[part], texts)) if part else texts])
    return any_of(found)


def _joined(call: Invocation) -> Texts:
    """The object and all the arguments, as `os.path.join` puts them together."""
    parts = ((call.receiver,), *call.args.items) if call.receiver else call.args.items
    return strings.joined_path(parts) if parts else text(CWD)


def _folder(path: k.Text) -> k.Text:
    found, marks = paths.folder(path.text), path.marks & ~m.TEMPORARY
    if found is None:
        return v.any_text(marks)[0].with_marks(marks)
    if path.marks & m.TEMPORARY and CHOSEN not in path.text:
        if found.removesuffix(ROUGHLY) == TEMP:
            marks |= _IN_TEMP
        elif found.startswith(f"{TEMP}/"):
            marks |= m.TEMPORARY
    return k.Text(found, marks)


def _changing(change: Callable[[str], str | None], lost: m.Marks) -> Callable[[k.Text], k.Text]:
    def changed(path: k.Text) -> k.Text:
        found, marks = change(path.text), path.marks & ~lost
        return v.any_text(marks)[0] if found is None else k.Text(found, marks)

    return changed


_TIDY = _changing(paths.tidy, m.NONE)
_PARTS: dict[str, Callable[[k.Text], k.Text]] = {
    "folder": _folder,
    "name": _changing(paths.name, _IN_TEMP | m.NO_DASH),
    "root": _changing(paths.root, m.NONE),
    "normal": _changing(paths.normal, m.NONE),
    "absolute": _changing(paths.absolute, m.NONE),
    "expanded": _changing(paths.expanded, m.NONE),
}
