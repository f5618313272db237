"""Code that is followed where it is set up, but runs later, on objects that may have changed."""

from functools import partial

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.objects import aliases, calls, unresolved
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Deferred
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression
from flake8_effects.syntax.queries import describe, last_name, names_in

_VIEWS = ("keys", "values", "items")


def inputs_of(frame: Frame, form: Expression) -> Value:
    """The call's own objects that an expression is given."""
    parts: list[Expression] = [form]
    fields: list[Atom] = []
    if type(form) is forms.Call and not form.keywords:
        parts = [form.callee, *(each for each in form.arguments if not _field_in(frame, each))]
        fields = [atom for each in form.arguments for atom in _field_in(frame, each)]
    named = (atom for part in parts for name in names_in(part) for atom in frame.env.get(name, ()))
    return tuple(atom for atom in (*named, *fields) if atom.reach)


def _field_in(frame: Frame, form: Expression) -> Value:
    """What `a.b.c` holds, where every step is a known field. The rest of `a` is not handed on."""
    if type(form) is not forms.Attribute:
        return frame.env.get(form.id, ()) if type(form) is forms.Name else ()
    owner = v.only(_field_in(frame, form.owner), k.Instance)
    held = owner.field(form.name) if owner else ()
    return () if v.ABSENT in held else held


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


def run_again(frame: Frame) -> None:
    """At the end of a body: each deferred call, with its objects as they have become."""
    going_on = []
    for call, (at, seen, circumstances, outlives) in list(frame.deferred.items()):
        now = partial(aliases.caught_up, frame, seen)
        keywords = tuple([(name, now(value)) for name, value in call.keywords])
        later = Deferred(now(call.callee), tuple(map(now, call.items)), keywords, now(call.more))
        if later != call:
            frame.circumstances = circumstances
            args = Args(later.items, dict(later.keywords), later.more)
            calls.call_if_given(frame, later.callee, args, at)
        if outlives and not circumstances.assumption and not circumstances.is_implicit:
            going_on.append(later)
    frame.node.deferred = tuple(going_on)


def let_tasks_run(frame: Frame) -> None:
    """What a task does to the call's objects may undo what the call has done to them since."""
    for new in frame.postponed:
        aliases.spread(frame, new)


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
