"""Calls that wait for a child process or stop it, and those that leave the wait to another."""

from collections.abc import Callable

from flake8_effects.inference.domain.kinds import ProcessState
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.solver import child_processes
from flake8_effects.inference.symbols.scopes import FunctionScope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import forms_in, leaf_statements


def _wait(call: Invocation) -> None:
    scope = call.frame.scope
    if call.given("timeout"):
        _end(call, ProcessState.WAITED_A_WHILE)
    elif isinstance(scope, FunctionScope) and scope.form.is_async:
        _end(call, ProcessState.AWAITED)
    else:
        _end(call, ProcessState.WAITED)


def _end(call: Invocation, state: ProcessState) -> None:
    if call.receiver:
        child_processes.end(call.frame, call.receiver.sites, state, call.at)


def hand_off(call: Invocation) -> None:
    """For a call that starts a thread or a task, with a wait among its callbacks or arguments."""
    if child_processes.RUNNING in call.frame.env and (form := call.args.form):
        positions = {call.at, *(each.at for each in forms_in(form, forms.Call))}
        positions.update(each.at for each in forms_in(form, forms.Attribute))
        child_processes.hand_off(call.frame, positions, lambda: _is_dropped(call, form))


def _is_dropped(call: Invocation, form: forms.Call) -> bool:
    """Whether nothing is left to join it by. A pool or a loop that it is given to may do that."""
    scope = call.frame.scope
    body = scope.body if isinstance(scope, FunctionScope) else []
    values = [s.value for each in body for s in leaf_statements(each) if type(s) is forms.Expr]
    callees = [each.callee for each in values if type(each) is forms.Call]
    owners = [
        each.owner for each in callees if type(each) is forms.Attribute and each.name == "start"
    ]
    return not call.receiver and any(each is form for each in (*values, *owners))


HANDLERS: dict[str, Callable[[Invocation], None]] = {
    "end": lambda call: _end(call, ProcessState.ENDED),
    "signal": lambda call: _end(call, ProcessState.UNSURE),
    "wait": _wait,
}
