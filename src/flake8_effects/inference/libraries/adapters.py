"""Validating and dumping data by a type that is given as a value, as `TypeAdapter` does."""

from collections.abc import Callable

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.libraries import callbacks
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.lookup import annotations
from flake8_effects.inference.objects import implicit_calls, validation
from flake8_effects.inference.objects.type_hooks import hooks_if_spelt_out
from flake8_effects.syntax.queries import last_name

_FOLLOWED = (k.Class, k.Marker, k.Factory, k.Broken, k.Null)


def _adapt(call: Invocation) -> Value:
    """Only the type as it is written shows its arguments: as a value, `list[Item]` is `list`."""
    frame, form = call.frame, call.args.form
    parts = (v.ANYTHING, v.ANYTHING)
    if form and form.arguments and last_name(form.callee) == call.name:  # not a wrapper's form
        hooks = hooks_if_spelt_out(frame, form.arguments[0], frame.scope)
        parts = (hooks or v.NONE, annotations.declared(frame, form.arguments[0], frame.scope))
    return (k.LibraryObject(call.entry.returns.name, c.sequence("tuple", parts)),)


def _adapted(call: Invocation) -> tuple[Value, Value]:
    """The type's hooks, and any value of it. Notes a doubt where the hooks may not be all."""
    adapter = call.receiver
    held = v.only(adapter.held, k.Sequence) if type(adapter) is k.LibraryObject else None
    hooks, values = held.items if held and len(held.items) == 2 else (v.ANYTHING, v.ANYTHING)
    followed = tuple(atom for atom in hooks if isinstance(atom, _FOLLOWED))
    if followed != hooks and call.frame.solver.wants_effects:
        call.frame.note(BEHAVIOURS["probably-read"], call.label, call.at)
    implicit_calls.may_call(call.frame, callbacks.other_functions(call), call.at)
    return followed, values if followed == hooks else v.ANYTHING


def _validate(call: Invocation) -> Value:
    hooks, values = _adapted(call)
    validation.validate(call.frame, hooks, call.at)
    if v.of_kind(hooks, k.Marker):  # a validator may give anything
        return v.unknown(call.args.derived() | m.MAYBE_SHARED)
    # What needs no conversion is given back itself.
    is_others = v.marks_within(call.args.everything()) & (m.OWNED | m.MAY_BORROW | m.HID_OTHERS)
    marks = call.args.derived() | m.only_if(is_others, m.MAYBE_SHARED)
    return v.marked(c.copied(values, call.site, deep=False), marks)


def _dump(call: Invocation) -> None:
    hooks, _ = _adapted(call)
    validation.serialise(call.frame, hooks + call.args.everything(), call.at)


HANDLERS: dict[str, Callable[[Invocation], Value | None]] = {
    "adapt-type": _adapt,
    "dump-adapted": _dump,
    "validate-adapted": _validate,
}
