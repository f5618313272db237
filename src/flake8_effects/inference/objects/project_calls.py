"""Calling a project's function: binding its arguments, and picking the node that evaluates it."""

from msgspec.structs import replace

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Items, Value
from flake8_effects.inference.domain.lattice import elements_of, is_run, join, repeat, repeats_one
from flake8_effects.inference.domain.refinement import refine
from flake8_effects.inference.heuristics import dependencies
from flake8_effects.inference.heuristics.simplify import simplified
from flake8_effects.inference.lookup import annotations, names
from flake8_effects.inference.objects import aliases, call_contexts, pruning, unresolved
from flake8_effects.inference.solver import allowance, child_processes
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.modes import Precision, Purpose
from flake8_effects.inference.solver.nodes import CallKey, Edge, Key, Node
from flake8_effects.inference.symbols.scopes import FunctionScope
from flake8_effects.syntax.forms import Parameter

_PRECISE_RECURSIONS = 2
_COST_OF_A_CYCLE = 500


class _NotRun(Key, frozen=True):
    scope: FunctionScope

    def compute(self, node: Node) -> Value:
        return annotations.as_result_of(Frame(node, self.scope, 0), v.ANYTHING, self.scope)


def call(frame: Frame, function: k.Function, args: Args, at: int) -> Value:
    scope = function.scope
    if result := pruning.without_running(frame, scope, args):
        return result
    if frame.solver.purpose is Purpose.ROUTING and not pruning.is_on_route(frame, function, args):
        node = frame.solver.solve(frame.node, _NotRun(scope), scope)
        frame.node.edges[Edge(node, at, frame.circumstances)] = None
        return node.value
    given = _bind(frame, function, args)
    circumstances, is_crossing = frame.circumstances, _is_crossing(frame, scope)
    if is_crossing:
        given = dependencies.lent(scope, given)
        crossing = dependencies.crossing(frame, scope, given, args)
        circumstances = replace(circumstances, crossing=crossing)
    node = _evaluate(frame, function, given)
    frame.node.edges[Edge(node, at, circumstances)] = None
    if is_crossing and isinstance(node.key, allowance.TooLong):
        unresolved.call_callbacks(frame, args, at)
    elif node.done:
        if scope.form.is_async or node.changes or node.deferred:
            _take_over(frame, function, node, args, at)
        if not node.value and scope.form.is_async and frame.awaited is None:
            return v.NONE  # it raises only where it is awaited, if it ever is
        frame.stops += not node.value
        if node.processes:
            return child_processes.take_over(frame, node.processes, node.value, at)
        return node.value
    # What a call that is too long, or inside a cycle, does to the lists it is given is not known.
    aliases.forget_contents(frame, given)
    if node is frame.node:
        return node.value
    return annotations.as_result_of(frame, v.unknown(args.derived() | m.MAYBE_SHARED), scope)


def _take_over(frame: Frame, function: k.Function, node: Node, args: Args, at: int) -> None:
    """A coroutine that is not awaited at once may run at any later point, or not at all."""
    is_async = function.scope.form.is_async
    is_awaited = args.form is not None and args.form is frame.awaited
    if is_async and not is_awaited:
        frame.defer((function,), args, at, outlives=frame.awaited is None)
        frame.postponed = tuple(dict.fromkeys(frame.postponed + node.changes))
        args = Args(args.items, args.keywords, args.more)  # so that no change is taken as certain
    if is_async or not is_awaited:  # or else it only handed a coroutine on, which has now run
        for each in node.deferred:
            frame.defer(each.callee, Args(each.items, dict(each.keywords), each.more), at, True)
    aliases.take_over(frame, node, args)


def _is_crossing(frame: Frame, callee: FunctionScope) -> bool:
    return bool(callee.module.package) and not frame.node.scope.module.package


def _evaluate(frame: Frame, function: k.Function, precise: Items) -> Node:
    scope, solver, caller = function.scope, frame.solver, frame.node
    mode = solver.precision
    given = precise if solver.purpose.runs_setup_code else tuple(map(simplified, precise))
    depth, active, own = call_contexts.depth_below(frame), 0, 0
    is_direct = caller.scope is scope and frame.statement is None and not mode.is_look_up
    running = caller.key if is_direct and isinstance(caller.key, CallKey) else None
    if running:
        function = call_contexts.recursing_closure(running.function, function)
        given = call_contexts.recursing(frame, scope, running.arguments, given)
    function, given = call_contexts.coarse(frame, function, given, mode)
    if mode is Precision.EXACT:  # in the others recursion ends anyway
        active, own = (
            caller.active | caller.own,
            solver.bit(call_contexts.identity(function, given)),
        )
        caller.called |= own
    # Recursion with ever new arguments might never settle, so it goes on with fewer of them.
    if running and mode is not Precision.NEAR:
        depth = running.depth + ((function, given) != (running.function, running.arguments))
        recurs = depth > max(running.depth, 0 if mode.is_coarse else _PRECISE_RECURSIONS)
    elif recurs := bool(own & active) and not solver.is_running(CallKey(function, given, 0)):
        # Each way round a cycle is another context, so a tangle of cycles must not get far.
        caller.was_diverted = True
        frame.spend(_COST_OF_A_CYCLE)
    if recurs and mode is Precision.TYPES:
        (function, given), depth = call_contexts.for_any_caller(frame, function, given), 0
    elif recurs or call_contexts.needs_only_types(frame, function, given):
        solver, active, own, depth = solver.coarser if recurs else solver.by_types, 0, 0, 0
        function, given = call_contexts.coarse(frame, function, given, solver.precision)
    frame.spend(1)
    key = CallKey(function, given, depth)
    if _is_crossing(frame, scope):
        node = allowance.solve(frame, solver, key, active, own)
    else:
        node = solver.solve(caller, key, scope, active, own)
    caller.changes_unseen |= node.changes_unseen
    # What is known by its type alone may come back under another name, and be changed through that.
    may_return_it = solver.precision.is_coarse and not frame.circumstances.is_implicit
    may_return_it = may_return_it and not all(map(v.is_stateless, node.value))
    if given != precise and (node.changes_unseen or may_return_it):
        lost = tuple(exact for exact, seen in zip(precise, given, strict=True) if exact != seen)
        aliases.forget_contents(frame, lost)
    return node


def _bind(frame: Frame, function: k.Function, args: Args) -> Items:
    """The value of each parameter."""
    scope, items = function.scope, args.items
    fixed = next((index for index, item in enumerate(items) if is_run(item)), len(items))
    defaults = iter(function.defaults)
    given, taken = [], 0
    for parameter in scope.form.parameters:
        kind, default = parameter.kind, parameter.default
        early = next(defaults, None) if default else None
        value: Value
        if kind == "star":
            rest = items[min(taken, fixed) :]
            value = c.sequence("tuple", [_typed_item(frame, scope, parameter, a) for a in rest])
        elif kind == "stars":
            extra = {key: a for key, a in args.keywords.items() if key not in scope.keyword_names}
            value = (c.of_keywords(extra, _typed(frame, scope, parameter, args.more)),)
        else:
            if kind != "keyword" and taken < fixed:
                value = items[taken]
            else:
                value = args.at(None if kind == "keyword" else taken, parameter.name)
                if v.ABSENT in value:
                    value = v.present(value)
                    if default:
                        held = early or annotations.default_of(frame, scope, default)
                        value = join(_typed(frame, scope, parameter, value), held)
                    value = value or v.ANYTHING
            taken += kind != "keyword"
            value = _typed(frame, scope, parameter, value)
        given.append(value)
    return tuple(given)


def _typed_item(frame: Frame, scope: FunctionScope, parameter: Parameter, item: Value) -> Value:
    if parameter.annotation is None or not repeats_one(item):
        return item
    return repeat(_typed(frame, scope, parameter, elements_of((item,))))


def _typed(frame: Frame, scope: FunctionScope, parameter: Parameter, value: Value) -> Value:
    if parameter.name == scope.receiver and k.Unknown in map(type, value):
        return refine(value, names.receiver_of(frame, scope))
    if parameter.annotation is None:
        return value
    return annotations.narrowed(frame, value, parameter.annotation, scope, header=True)
