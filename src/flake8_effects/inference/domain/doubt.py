"""Values that code which was not followed may have changed."""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import is_run, join, join_all, repeat
from flake8_effects.inference.memo import memoised


@memoised
def unsure(value: Value) -> Value:
    """Likely what it was, so it accuses no more than before; but it rules nothing out."""
    return join_all(map(_unsure, value))


def unsure_containers(value: Value) -> Value:
    """What cannot be changed in place stays as it is."""
    return join_all(map(_unsure_container, value))


def _unsure_container(atom: Atom) -> Value:
    if isinstance(atom, k.Run):
        return (atom.with_parts(tuple(map(unsure_containers, atom.parts))),)
    return _unsure(atom) if isinstance(atom, k.Container) else (atom,)


def _unsure(atom: Atom) -> Value:
    match atom:
        case k.Bool() | k.Number():
            return (type(atom)(None, atom.marks),)
        case k.Text():
            return (atom.with_marks(atom.marks & ~m.TEMPORARY | m.UNSURE),)
        case k.Null() | k.Routine() | k.Definition():
            return (atom, k.Unknown())
        case k.Mapping():
            entries = {key: join(unsure(held), v.MISSING) for key, held in atom.entries().items()}
            others = v.present(join_all([*entries.values(), unsure(atom.other_values)]))
            keys = join(atom.other_keys, v.ANY_TEXT)
            if atom.marks & m.RECORD:
                keys, others = atom.other_keys, unsure(atom.other_values)
            return (c.mapping(entries, keys, others, atom.sites, atom.marks | m.UNSURE),)
        case k.Sequence():
            items = tuple(item if is_run(item) else unsure(item) for item in atom.items)
            more = (
                (repeat(v.ANYTHING),) if atom.inner & m.HOLDS_OBJECTS and c.is_mutable(atom) else ()
            )
            return (atom.remade(items + more, atom.marks | m.UNSURE, atom.sites),)
    return (atom,)
