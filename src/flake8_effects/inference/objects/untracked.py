"""Stores into the call's own containers whose contents are not tracked, such as parsed JSON."""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import merge
from flake8_effects.inference.objects import aliases
from flake8_effects.inference.solver.frame import Frame


def with_item(frame: Frame, atom: Atom, key: Value, value: Value, at: int) -> Atom:
    """The container after `value` is put under `key`."""
    after = with_contents(frame, atom, value)
    is_news = after is not atom or v.marks_within(value) & m.HOLDS_OBJECTS
    if type(atom) is not k.Data or atom.marks & m.RECORD or not is_news or not v.only_text(key):
        return after
    # It is a dict, then. An alias may replace the entry unseen, so what was there stays possible.
    marks = m.of_parts(atom.marks)
    known = c.mapping({}, v.any_text(marks), (k.Data(marks),), frame.site(at), atom.marks & m.OWNED)
    return c.with_entry(known, key, value, surely=False)


def with_contents(frame: Frame, atom: Atom, value: Value) -> Atom:
    """The container after `value`, or what that holds, is put anywhere in it."""
    held = v.marks_within(value)
    if not isinstance(atom, k.Data | k.Unknown):
        is_lent = type(atom) is k.Instance and held & (m.OWNED | m.MAY_BORROW)
        return atom.with_marks(atom.marks | m.MAY_BORROW) if is_lent else atom
    # Any other value of this kind may hold it, or be it.
    borrows = held & (m.OWNED | m.MAY_BORROW) or v.of_kind(value, k.Instance)
    if borrows:
        aliases.spread(frame, aliases.BORROWING)
    return atom.with_marks(atom.marks | held & m.DERIVED | m.only_if(borrows, m.MAY_BORROW))


def lends_to_an_argument(atom: Atom, value: Value) -> bool:
    """A tool may change its arguments, but not the shared state that it has put in them."""
    return atom.marks & m.OWNED == m.ARGUMENT and bool(v.marks_within(value) & m.SHARED)


def argument_with(atom: Atom, after: Atom) -> Atom:
    """An argument after shared state was put in it. `after` is what a fresh container would be."""
    if isinstance(atom, k.Container):
        return merge(c.opened(atom), after)
    return atom.with_marks(atom.marks | m.MAY_BORROW) if after is atom else after
