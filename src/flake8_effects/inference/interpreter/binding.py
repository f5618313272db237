"""Assigning a value to a target."""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import elements_of, join, join_all
from flake8_effects.inference.domain.origins import State
from flake8_effects.inference.heuristics import lazy_init
from flake8_effects.inference.interpreter import subscripts
from flake8_effects.inference.interpreter.conversions import items_of_each
from flake8_effects.inference.interpreter.dispatch import evaluate
from flake8_effects.inference.lookup import changing_state, names, shared_state
from flake8_effects.inference.lookup.changing_state import Changing
from flake8_effects.inference.objects import assignment, mutation
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import FunctionScope
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression


def bind_name(frame: Frame, name: str, value: Value, at: int, how: str = "") -> None:
    scope = frame.scope
    if isinstance(scope, FunctionScope) and name not in scope.plain_locals:
        if name in scope.form.globals:
            value = shared_state.share(_rebound(frame, name, value, at, how), scope.module, name)
            if frame.solver.wants_effects and not how and all(map(v.is_constant, value)):
                value = join(value, names.resolve(frame, name))  # any call may set a flag back
        elif name in scope.form.nonlocals and frame.is_closure_shared:
            value = _rebound(frame, name, value, at, how)
        elif name in scope.form.nonlocals and (holder := scope.holder(name)):
            if frame.statement is None:
                value = join(value, shared_state.rebound(frame, holder, name))
        elif name in scope.form.rebound and frame.statement is None:
            value = join(value, shared_state.rebound(frame, scope, name))
    frame.bind(name, value)


def _rebound(frame: Frame, name: str, value: Value, at: int, how: str) -> Value:
    """Assign a variable that outlives the call."""
    scope = frame.scope
    mutation.note_change(frame, m.SHARED, forms.Name(name), at, value, how)
    if how and lazy_init.shows(scope, name):
        state = State.of(scope.holder(name) or scope.module, name)
        changing_state.note_read(frame, Changing(state, frozenset({scope})))
    return v.marked(value, m.only_if(how, m.TALLY))


def assign(frame: Frame, target: Expression, value: Value, at: int, how: str = "") -> None:
    if type(target) is forms.Name:
        bind_name(frame, target.id, value, at, how)
    elif type(target) is forms.Attribute:
        assignment.assign(frame, evaluate(frame, target.owner), target, value, how)
    elif type(target) is forms.Subscript:
        subscripts.set_item(frame, target, value, how)
    elif type(target) is forms.Star:
        assign(frame, target.value, value, at)
    elif type(target) is forms.Display:
        _unpack(frame, target.items, value, at)


def _unpack(frame: Frame, targets: list[Expression], value: Value, at: int) -> None:
    runs = items_of_each(frame, value, at)
    star = next((n for n, each in enumerate(targets) if type(each) is forms.Star), len(targets))
    options = [
        option
        for run in runs
        for option in c.alternatives(run)
        if star < len(targets) or not c.is_fixed(option) or len(option) == len(targets)
    ]
    for index, target in enumerate(targets):
        picked = join_all(
            option[index]
            if index < min(star, len(option)) and c.is_fixed(option[: index + 1])
            else elements_of(option)
            for option in options
        )
        if index != star:
            assign(frame, target, picked or v.ANYTHING, at)
        elif len(runs) == 1 and target is targets[-1]:
            rest = c.sliced(runs[0], slice(index, None))
            assign(frame, target, c.sequence("list", rest, frame.site(at)), at)
        else:
            assign(frame, target, c.many("list", picked, frame.site(at)), at)
