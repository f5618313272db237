"""Calling a value, and evaluating a project function for one set of arguments."""

from flake8_effects.inference import (
    annotations,
    attributes,
    builtin_types,
    contexts,
    control,
    instances,
    library,
    mutation,
    names,
    natives,
    processes,
    state,
    statements,
    unresolved,
)
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Frame, join_envs, open_args
from flake8_effects.inference.graph import Solver
from flake8_effects.inference.joins import elements_of, is_run, join, join_all
from flake8_effects.inference.nodes import Edge, Node
from flake8_effects.inference.scopes import FunctionScope
from flake8_effects.inference.simplifying import simplified
from flake8_effects.inference.values import Atom, Value

_PRECISE_RECURSIONS = 2
_COST_OF_A_CYCLE = 500
ANY_ARGUMENTS = open_args(v.ANYTHING)


def call(frame: Frame, callee: Value, args: Args, at: int) -> Value:
    if len(callee) == 1 and callee[0].kind != v.NONE:
        return _call(frame, callee[0], args, at)
    return _call_any(frame, callee, args, at)


def _call_any(frame: Frame, callee: Value, args: Args, at: int) -> Value:
    targets = [atom for atom in callee if atom.kind not in (v.NONE, v.ABSENT)] or [v.ANYTHING[0]]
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
    held = [_callables_in(atom) for atom in callee]
    targets = join_all(held)
    return call(frame, targets, args, at) if targets else ()


def _callables_in(atom: Atom) -> Value:
    if atom.kind in (v.SEQ, v.MAP):
        held = (
            elements_of(atom.parts)
            if atom.kind == v.SEQ
            else join_all([*atom.parts[:-2], atom.parts[-1]])
        )
        return join_all([_callables_in(each) for each in held if each.kind != v.UNKNOWN])
    return () if atom.kind <= v.ABSENT or atom.kind in (v.DATA, v.LIBRARY) else (atom,)


def _call(frame: Frame, atom: Atom, args: Args, at: int) -> Value:
    kind = atom.kind
    if kind == v.METHOD:
        owner, name = atom.tag
        if not owner:
            return builtin_types.call_method(frame, atom.parts[0], name, args, at)
        result: Value = ()
        for each in atom.parts[0]:
            result = join(result, library.call_method(frame, owner, name, each, args, at))
        return result
    if kind == v.REF:
        return library.call_function(frame, atom, args, at)
    if kind == v.FUNCTION:
        return _call_function(frame, atom, args, at)
    if kind == v.BOUND:
        function, receiver = atom.parts
        if marks := atom.marks & v.OWNERSHIP:
            function, receiver = v.marked(function, marks), v.marked(receiver, marks)
        return call(frame, function, args.after(receiver), at)
    if kind == v.CLASS:
        return instances.construct(frame, atom, args, at)
    if kind == v.WRAPPED:
        return natives.call_wrapped(frame, atom, args, at)
    if kind == v.PARTIAL:
        return natives.call_partial(frame, atom, args, at)
    if kind == v.NATIVE:
        return natives.call(frame, atom, args, at)
    if kind == v.DESCRIPTOR and atom.tag == "staticmethod":
        return call(frame, atom.parts[0], args, at)
    if kind == v.OBJECT and (method := attributes.special_method(frame, atom, "__call__", at)):
        return call(frame, method, args, at)
    if kind == v.LIBRARY:
        return library.call_method(frame, atom.tag, "__call__", atom, args, at)
    return unresolved.call(frame, atom, args, at)


def _call_function(frame: Frame, function: Atom, args: Args, at: int) -> Value:
    scope: FunctionScope = function.tag
    if result := contexts.without_running(frame, scope, args):
        return result
    if frame.solver.is_routing and not contexts.is_on_route(frame, function, args):
        node = frame.solver.solve(frame.node, ("not run", scope), scope, _declared_result)
        frame.node.edges[Edge(node, at, frame.setting)] = None
        return node.value
    given = _bind(frame, function, args)
    node = _evaluate(frame, function, given)
    frame.node.edges[Edge(node, at, frame.setting)] = None
    if node.done:
        if node.changes:
            mutation.take_over(frame, node, args)
        if node.extra:
            processes.take_over(frame, node, at)
        return node.value
    # What a call inside a cycle does to the lists that it is given is not known yet.
    mutation.forget_contents(frame, given)
    if node is frame.node:
        return node.value
    result = v.unknown(args.derived())
    return annotations.narrowed(frame, result, scope.form["returns"], scope, header=True)


def _declared_result(solver: Solver, node: Node) -> Value:
    scope: FunctionScope = node.key[1]
    frame = Frame(solver, node, scope, 0)
    return annotations.narrowed(frame, v.ANYTHING, scope.form["returns"], scope, header=True)


def _evaluate(frame: Frame, function: Atom, precise: contexts.Given) -> Node:
    scope: FunctionScope = function.tag
    solver, caller = frame.solver, frame.node
    given = precise if solver.is_discovering else contexts.usual(scope, precise)
    depth, active, own = contexts.depth_below(frame), 0, 0
    is_direct = caller.scope is scope and frame.statement is None and not solver.is_for_values
    if is_direct:
        running, before, level = caller.key
        function = contexts.recursing_closure(running, function)
        given = contexts.recursing(frame, scope, before, given)
    function, given = contexts.coarse(frame, function, given, solver.coarseness)
    if solver.watches_recursion:
        active, own = caller.active | caller.own, solver.bit(contexts.identity(function, given))
        caller.called |= own
    # Recursion with ever new arguments might never settle, so it goes on with fewer of them.
    if is_direct and not solver.precise_depth:
        depth = level + ((function, given) != (running, before))
        recurs = depth > max(level, 0 if solver.coarseness else _PRECISE_RECURSIONS)
    elif recurs := bool(own & active) and not solver.is_running((function, given, 0)):
        # Each way round a cycle is another context, so a tangle of cycles must not get far.
        caller.was_diverted = True
        frame.spend(_COST_OF_A_CYCLE)
    if recurs or contexts.needs_only_types(frame, scope):
        solver, active, own, depth = solver.coarser if recurs else solver.by_types, 0, 0, 0
        function, given = contexts.coarse(frame, function, given, solver.coarseness)
    frame.spend(1)
    node = solver.solve(caller, (function, given, depth), scope, _run, active, own)
    caller.changes_unseen |= node.changes_unseen
    if given != precise and node.changes_unseen:
        mutation.forget_contents(
            frame, tuple(a for a, b in zip(precise, given, strict=True) if a != b)
        )
    return node


def _bind(frame: Frame, function: Atom, args: Args) -> tuple[Value, ...]:
    """The value of each parameter."""
    scope: FunctionScope = function.tag
    items, keywords = args.items, args.keywords
    fixed = next((index for index, item in enumerate(items) if is_run(item)), len(items))
    defaults = iter(function.parts[len(scope.captured) :])
    given, taken = [], 0
    for name, kind, annotation, default in scope.form["params"]:
        early = next(defaults, None) if default else None
        if kind == "star":
            value = c.sequence("tuple", items[min(taken, fixed) :])
        elif kind == "stars":
            extra = {key: held for key, held in keywords.items() if key not in scope.keyword_names}
            value = (c.mapping(extra, v.ANY_TEXT if args.more else (), args.more),)
        else:
            if kind != "keyword" and taken < fixed:
                value = items[taken]
            else:
                value = args.at(None if kind == "keyword" else taken, name)
                if v.MISSING[0] in value:
                    value = v.present(value)
                    if default:
                        held = early or annotations.default_of(frame, scope, default)
                        value = join(_typed(frame, scope, name, value, annotation), held)
                    value = value or v.ANYTHING
            taken += kind != "keyword"
            value = _typed(frame, scope, name, value, annotation)
        given.append(value)
    return tuple(given)


def _typed(
    frame: Frame, scope: FunctionScope, name: str, value: Value, annotation: list[object] | None
) -> Value:
    if name == scope.receiver and any(atom.kind == v.UNKNOWN for atom in value):
        return annotations.narrow(value, names.receiver_of(frame, scope))
    if annotation is None:
        return value
    return annotations.narrowed(frame, value, annotation, scope, header=True)


def _run(solver: Solver, node: Node) -> Value:
    function, given, _ = node.key
    scope: FunctionScope = function.tag
    frame = Frame(solver, node, scope)
    frame.closure_marks = function.marks & v.SHARED
    frame.given = dict(zip(scope.parameters, given, strict=True))
    frame.env = {**_closure(frame, function), **frame.given}
    inputs = dict(frame.env)
    processes.enter(frame)
    for name in scope.form["rebound"]:
        if name in frame.given:
            statements.bind_name(frame, name, frame.given[name], scope.at)
    statements.run_body(frame, scope)
    exit_env = join_envs(frame.exits) if frame.exits else frame.env
    mutation.hand_back(frame, inputs, exit_env)
    result = c.many("iterator", frame.yielded) if scope.form["is_generator"] else frame.returned
    if scope.form["is_generator"] and control.catches_at_yield(scope):
        result = v.marked(result, v.SWALLOWS)
    if frame.exits:
        processes.leave(frame, exit_env, result)
    if not solver.is_discovering:
        result = simplified(result)
    return annotations.narrowed(frame, result, scope.form["returns"], scope, header=True)


def _closure(frame: Frame, function: Atom) -> dict[str, Value]:
    scope: FunctionScope = function.tag
    env = {}
    for name, value in zip(scope.captured, function.parts, strict=False):
        holder = scope.holder(name)
        assert holder is not None
        if v.MISSING[0] in value:
            value = join(v.present(value), names.later_values(frame, holder, name, scope.at))
        if function.marks & v.SHARED:
            value = state.settled_variable(frame, holder, name, value)
        env[name] = value
    return env
