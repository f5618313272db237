"""Code that is followed where it is set up, but runs later, on objects that may have changed."""

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.objects import aliases, unresolved
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression
from flake8_effects.syntax.queries import describe, last_name, names_in

_VIEWS = ("keys", "values", "items")


def inputs_of(frame: Frame, form: Expression) -> Value:
    """The call's own objects that an expression is given."""
    return tuple(atom for name in names_in(form) for atom in frame.env.get(name, ()) if atom.reach)


def have_changed(frame: Frame, seen: int, inputs: Value) -> bool:
    return bool(inputs) and aliases.caught_up(frame, seen, inputs) != inputs


def watch_iterator(frame: Frame, form: Expression, value: Value, at: int) -> None:
    """An iterator or a view that is kept in a variable reads its sources only when it is walked."""
    is_lazy = any(type(atom) is k.Sequence and atom.kind == "iterator" for atom in value)
    is_lazy = is_lazy or (type(form) is forms.Call and last_name(form.callee) in _VIEWS)
    if not is_lazy or not frame.solver.wants_effects or not (inputs := inputs_of(frame, form)):
        return
    seen = len(frame.changes)

    def check() -> None:
        if have_changed(frame, seen, inputs):
            unresolved.note(frame, f"{describe(form)}, whose input changes later", at)

    frame.at_exit.append(check)


def after_yielding(frame: Frame, value: Value) -> None:
    """Whoever takes an object may fill it before the generator goes on."""
    yielded, seen = frame.yielded, len(frame.changes)
    pending = list(value)
    own: dict[Atom, None] = {}
    for atom in pending:
        if atom.reach and not atom.marks & m.OWNED and atom not in own:
            own[atom] = None
            pending += (each for part in atom.parts for each in part)
    if own and frame.solver.wants_effects:
        aliases.forget_contents(frame, (tuple(own),))
        frame.yielded = yielded
        del frame.changes[seen:]
