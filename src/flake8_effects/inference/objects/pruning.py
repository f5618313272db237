"""Calls that a solver which wants no effects need not run."""

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.heuristics.registration_sites import registration_sites
from flake8_effects.inference.lookup import annotations
from flake8_effects.inference.objects.call_contexts import depth_below
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import CallKey
from flake8_effects.inference.symbols.scopes import FunctionScope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import names_in

_DEEPEST_LOOK_UP = 4


def can_skip(frame: Frame, call: forms.Expression) -> bool:
    """Whether a call whose result is dropped can change nothing that a look-up is after."""
    if frame.statement is not None or not isinstance(call, forms.Call | forms.Await):
        return False
    names = names_in(call)
    if "setattr" in names and frame.solver.purpose.runs_setup_code:  # perhaps on a function
        return False
    return not any([atom.reach for name in names for atom in frame.env.get(name, ())])


def may_register(scope: FunctionScope, args: Args) -> bool:
    return bool(registration_sites(scope)) or any(
        atom.inner & m.HOLDS_CODE
        or (type(atom) is k.LibraryObject and not atom.type_name.startswith("pathlib"))
        for atom in args.everything()
    )


def without_running(frame: Frame, scope: FunctionScope, args: Args) -> Value:
    """A call's result by its annotation, where running it would be long and teach nothing."""
    solver, node = frame.solver, frame.node
    if solver.wants_effects or (node.scope is scope and not isinstance(node.key, CallKey)):
        return ()
    is_async, returns = scope.form.is_async, scope.form.returns
    kinds = annotations.declared(frame, returns, scope, header=True) if returns else v.ANYTHING
    is_setup = solver.purpose.runs_setup_code
    if solver.precision.is_look_up and depth_below(frame) > _DEEPEST_LOOK_UP:
        return v.marked(kinds, m.MAYBE_SHARED)
    if is_setup and (may_register(scope, args) or scope.name == "__init__"):
        return ()
    is_instance = kinds != v.NONE and all(isinstance(a, k.Null | k.Instance) for a in kinds)
    has_arguments = len(args.items) + len(args.keywords) > bool(scope.receiver)
    if is_instance and (is_async or scope.is_long or not (has_arguments or is_setup)):
        return kinds
    if is_setup:
        gives_data = any(isinstance(a, k.Container | k.Unknown | k.LibraryObject) for a in kinds)
        is_idle = kinds == v.NONE and not has_arguments
        return kinds if is_async or is_idle or (scope.is_long and not gives_data) else ()
    is_known = not v.marks_within(kinds) & m.HOLDS_UNKNOWN
    return kinds if scope.is_long and is_known and _is_bulk(kinds) else ()


def _is_bulk(kinds: Value) -> bool:
    return all(
        isinstance(a, k.Null | k.Bool | k.Number) or a.inner & m.HOLDS_RECORDS for a in kinds
    )


def has_tool_name(value: Value) -> bool:
    return any([atom.inner & m.ROUTED and isinstance(atom, k.Text | k.Mapping) for atom in value])


def is_on_route(frame: Frame, function: k.Function, args: Args) -> bool:
    """Whether a call may take part in picking a tool's handler."""
    if not frame.node.own or function.parts:
        return True
    given, scope = args.everything(), function.scope
    is_getter = not scope.form.is_async and len(args.items) <= bool(scope.receiver)
    return (
        has_tool_name(given)
        or bool(v.of_kind(given, k.Routine))
        or (is_getter and not scope.is_long)
    )
