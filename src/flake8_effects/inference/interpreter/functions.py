"""Running a function's body, for one calling context."""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Items, Value
from flake8_effects.inference.domain.lattice import join
from flake8_effects.inference.heuristics import rewriting
from flake8_effects.inference.heuristics.simplify import simplified
from flake8_effects.inference.interpreter import deferred
from flake8_effects.inference.interpreter.binding import bind_name
from flake8_effects.inference.interpreter.dispatch import run
from flake8_effects.inference.interpreter.statements import assume, return_from
from flake8_effects.inference.lookup import annotations, names, shared_state
from flake8_effects.inference.objects import aliases, unresolved
from flake8_effects.inference.solver import child_processes
from flake8_effects.inference.solver.frame import Env, Frame, join_envs
from flake8_effects.inference.solver.nodes import Node
from flake8_effects.syntax import forms
from flake8_effects.syntax.effects_comments import read_words

_FALLING_OFF_THE_END = forms.Return(0, None)


def run_function(node: Node, function: k.Function, arguments: Items) -> Value:
    scope = function.scope
    form, frame = scope.form, Frame(node, scope)
    frame.is_closure_shared = bool(function.marks & m.SHARED)
    frame.given = dict(zip(scope.parameters, arguments, strict=True))
    frame.env = _closure(frame, function) | frame.given
    inputs, handles = dict(frame.env), child_processes.enter(frame)
    for name in form.rebound:
        if name in frame.given:
            bind_name(frame, name, frame.given[name], scope.at)
    for comment in form.comments:
        assume(frame, read_words(comment), scope.at)
    if run(frame, scope.body):
        return_from(frame, _FALLING_OFF_THE_END)
    at_exit = join_envs(frame.exits) if frame.exits else frame.env
    if frame.at_exit or frame.deferred:
        frame.env = dict(at_exit)
        deferred.run_again(frame)
        for check in list(frame.at_exit):
            check()
    aliases.hand_back(frame, scope, inputs, at_exit)
    result = frame.returned
    if form.is_generator:
        swallows = m.only_if(scope.catches_at_yield, m.SWALLOWS)
        result = v.marked(c.many("iterator", frame.yielded), swallows)
    elif not result and not frame.stops and not node.recursive:
        unresolved.note(frame, f"no way through {scope.name}", scope.at)
        result = v.unknown(m.MAYBE_SHARED)
    if frame.exits:
        child_processes.leave(frame, at_exit, result, handles)
    if not frame.solver.purpose.runs_setup_code:
        result = simplified(rewriting.result(arguments, result))
    return annotations.as_result_of(frame, result, scope)


def _closure(frame: Frame, function: k.Function) -> Env:
    scope, env = function.scope, {}
    for name, value in zip(scope.captured, function.captured, strict=False):
        holder = scope.holder(name)
        assert holder is not None
        if v.ABSENT in value:
            value = join(v.present(value), names.later_values(frame, holder, name, scope.at))
        if frame.is_closure_shared:
            value = shared_state.settled_variable(frame, holder, name, value)
        env[name] = value
    return env
