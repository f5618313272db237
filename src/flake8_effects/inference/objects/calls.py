"""Calling a value."""

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import elements_of, join, join_all
from flake8_effects.inference.domain.widening import widen
from flake8_effects.inference.objects import (
    aliases,
    attributes,
    container_methods,
    instances,
    project_calls,
    unresolved,
    wrappers,
)
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame, join_envs

_MOST_CALLS = 8


def call(frame: Frame, callee: Value, args: Args, at: int) -> Value:
    if len(callee) == 1 and type(callee[0]) is not k.Null:
        return _call(frame, callee[0], args, at)
    targets = v.given(callee) or v.ANYTHING
    if len(targets) == 1:
        return _call(frame, targets[0], args, at)
    frame.spend_on_each(len(targets))
    # Only one of them runs, so each starts from the same state.
    before, results, envs = frame.env, [], []
    for atom in targets:
        frame.env = dict(before)
        results.append(_call(frame, atom, args, at))
        envs.append(frame.env)
    frame.env = join_envs(envs)
    return join_all(results)


def call_if_given(frame: Frame, callee: Value, args: Args, at: int) -> Value:
    """Call an argument that may be absent, plain data, or a collection of functions."""
    targets = join_all([_callables_in(atom) for atom in callee])
    return call(frame, targets, args, at) if targets else ()


def call_repeatedly(frame: Frame, callee: Value, args: Args, at: int) -> Value:
    """The same, any number of times. Each call finds its objects as the ones before left them."""
    result: Value = ()
    for _ in range(_MOST_CALLS):
        seen = len(frame.changes)
        result = join(result, call_if_given(frame, callee, args, at))
        if len(frame.changes) == seen:
            return result
        before, callee = callee, widen(callee, aliases.caught_up(frame, seen, callee))
        if callee == before:
            return result
    unresolved.note(frame, "a callback that does not settle", at)
    return result


def _callables_in(atom: Atom) -> Value:
    match atom:
        case k.Sequence():
            held = elements_of(atom.items)
        case k.Mapping():
            held = join_all([*atom.values, atom.other_values])
        case k.Scalar() | k.Absent() | k.Data() | k.LibraryObject():
            return ()
        case _:
            return (atom,)
    return join_all([_callables_in(each) for each in held if type(each) is not k.Unknown])


def _call(frame: Frame, atom: Atom, args: Args, at: int) -> Value:
    if type(atom) is k.LibraryMethod:
        if not atom.owner:
            return container_methods.call(frame, atom.receiver, atom.name, args, at)
        each = [_call_method(frame, atom.owner, atom.name, a, args, at) for a in atom.receiver]
        return join_all(each)
    if type(atom) is k.LibraryName:
        return frame.solver.libraries.call_function(frame, atom, args, at)
    if type(atom) is k.Function:
        return project_calls.call(frame, atom, args, at)
    if type(atom) is k.BoundMethod:
        function, receiver = atom.function, atom.receiver
        if marks := atom.marks & m.OWNERSHIP:
            function, receiver = v.marked(function, marks), v.marked(receiver, marks)
        return call(frame, function, args.after(receiver), at)
    if type(atom) is k.Class:
        return instances.construct(frame, atom, args, at)
    if type(atom) is k.LibraryObject:
        return _call_method(frame, atom.type_name, "__call__", atom, args, at)
    if isinstance(atom, k.Routine):
        return wrappers.call(frame, atom, args, at)
    if type(atom) is k.Instance and (
        method := attributes.special_method(frame, atom, "__call__", at)
    ):
        return call(frame, method, args, at)
    return unresolved.call(frame, atom, args, at)


def _call_method(frame: Frame, owner: str, name: str, receiver: Atom, args: Args, at: int) -> Value:
    result = frame.solver.libraries.call_model(frame, owner, name, receiver, args, at)
    if result is None:
        return unresolved.call(frame, k.Foreign(owner, m.REMOTE), args, at)
    return result
