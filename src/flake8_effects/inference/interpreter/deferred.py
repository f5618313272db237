"""Code that is followed where it is set up, but runs later, on objects that may have changed."""

from functools import partial

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.objects import aliases, calls, unresolved
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Deferred
from flake8_effects.inference.symbols.loop_variables import read_late
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression
from flake8_effects.syntax.queries import bound_names, describe, last_name, names_in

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


def _is_view(form: Expression) -> bool:
    return type(form) is forms.Call and last_name(form.callee) in _VIEWS


def _is_lazy(form: Expression, value: Value) -> bool:
    return any(c.is_iterator(atom) or atom.marks & m.ONE_SHOT for atom in value) or _is_view(form)


def sees_changes(frame: Frame, form: Expression, value: Value, seen: int) -> bool:
    """Whether an iterator or a view that is being walked reads something that has since changed."""
    if len(frame.changes) == seen or type(form) is forms.Name or not _is_lazy(form, value):
        return False
    inputs = inputs_of(frame, form)
    if _is_view(form) or (type(form) is forms.Call and _is_a_library_function(frame, form.callee)):
        # These hand the elements on unread.
        return any(new.sites & atom.sites for new in frame.changes[seen:] for atom in inputs)
    return any(aliases.holds(inputs, new, set()) for new in frame.changes[seen:])


def _is_a_library_function(frame: Frame, form: Expression) -> bool:
    return type(form) is forms.Name and bool(v.only(frame.evaluate(form), k.LibraryName))


def at_any_stage(value: Value) -> Value:
    """An iterator that has a name may be walked in parts, so no element is sure to come."""
    return tuple(c.unordered(atom) if c.is_iterator(atom) else atom for atom in value)


def watch_iterator(frame: Frame, form: Expression, value: Value, at: int) -> None:
    """An iterator or a view that is kept in a variable reads its sources only when it is walked."""
    if not _is_lazy(form, value) or not frame.solver.wants_effects:
        return
    inputs, seen = inputs_of(frame, form), len(frame.changes)

    def check() -> None:
        if have_changed(frame, seen, inputs) or _reads_a_rebound_variable(frame, form, at):
            unresolved.note(frame, f"{describe(form)}, whose input changes later", at)

    frame.at_exit.append(check)


def _reads_a_rebound_variable(frame: Frame, form: Expression, at: int) -> bool:
    late = read_late(form) if type(form) is forms.Comprehension else ()
    return any(
        type(each) is forms.Assign and each.at > at and name in bound_names(each)
        for name in late
        if len(frame.scope.bindings.get(name, ())) + (name in frame.given) > 1
        for _, each in frame.scope.statements
    )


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
