"""What a name refers to, by Python's rules, worked out only when it is read."""

import builtins
from bisect import bisect_left

from flake8_effects.inference import annotations, classes, imports, state, statements
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Frame
from flake8_effects.inference.graph import Solver
from flake8_effects.inference.joins import join, join_all
from flake8_effects.inference.nodes import Node
from flake8_effects.inference.scopes import ClassScope, FunctionScope, ModuleScope, Scope
from flake8_effects.inference.values import Value
from flake8_effects.inference.walking import blocks_of, bound_names

BUILTINS = frozenset(dir(builtins))
_MODULE_TEXTS = frozenset({"__name__", "__file__", "__package__", "__doc__", "__qualname__"})


def resolve(frame: Frame, name: str) -> Value:
    """A name that is not in the frame's own environment."""
    scope = frame.scope
    if isinstance(scope, FunctionScope) and name in scope.module_names:
        return _global_or_builtin(frame, scope.module, name)
    if frame.statement is None:
        if name in scope.form["locals"]:  # type: ignore[attr-defined]
            frame.missed = True
            return ()
    elif name in scope.bindings:
        value = _as_of_statement(frame, name, frame.statement)
        if value is not None:
            return value
        if isinstance(scope, FunctionScope):
            return any_variable(frame, scope, name) or v.ANYTHING
        if isinstance(scope, ModuleScope) and name in BUILTINS:
            return v.one(v.REF, "builtins." + name)
    if scope.is_in_a_function and (holder := scope.holder(name)):
        return v.marked(any_variable(frame, holder, name), frame.closure_marks)
    return _global_or_builtin(frame, scope.module, name)


def _as_of_statement(frame: Frame, name: str, index: int) -> Value | None:
    scope = frame.scope
    touching = scope.bindings[name]
    if isinstance(scope, ModuleScope) and name != frame.subject and touching[-1] < index:
        return global_value(frame, scope, name)
    if name != frame.subject and index in touching and blocks_of(_bare(scope, index)):
        return variable(frame, scope, name, index + 1, during=True)
    return variable(frame, scope, name, index)


def _bare(scope: Scope, index: int) -> list[object]:
    statement = scope.body[index]
    return statement[3] if statement[0] == "comment" else statement


def _global_or_builtin(frame: Frame, module: ModuleScope, name: str) -> Value:
    if name in module.bindings or module.star_imports or name not in BUILTINS:
        value = global_value(frame, module, name)
        if value:
            return value
    return _unbound(name)


@v.remembered
def _unbound(name: str) -> Value:
    if name in _MODULE_TEXTS:
        return v.ANY_TEXT
    return v.one(v.REF, "builtins." + name) if name in BUILTINS else v.unknown(v.SHARED)


def global_value(frame: Frame, module: ModuleScope, name: str) -> Value:
    """A module's variable, as any function may find it. Empty where there is none."""
    known = frame.known(("global", module, name))
    return known.value if known else _first_global_value(frame, module, name)


def _first_global_value(frame: Frame, module: ModuleScope, name: str) -> Value:
    def compute(solver: Solver, node: Node) -> Value:
        inner = Frame(solver, node, module, len(module.body))
        last = module.bindings[name][-1] if name in module.bindings else -1
        value = imports.from_stars(inner, module, name, last) if module.star_imports else ()
        if name in module.bindings:
            value = join(_replay(inner, module, name, tuple(module.bindings[name]), False), value)
        return state.settled_global(inner, module, name, value)

    return frame.solve(("global", module, name), module, compute)


def any_variable(frame: Frame, scope: FunctionScope, name: str) -> Value:
    """Whatever a function's variable may hold, at any time and for any arguments."""
    ends = [0, *(index + 1 for index in scope.bindings.get(name, ()))]
    held = join_all(variable(frame, scope, name, end, during=True) or () for end in ends)
    return held or v.ANYTHING


def later_values(frame: Frame, scope: FunctionScope, name: str, at: int) -> Value:
    """What a variable may be bound to after a closure over it is made at `at`."""
    first = scope.index_of(at)
    ends = [index + 1 for index in scope.bindings.get(name, ()) if index >= first]
    return join_all(variable(frame, scope, name, end, during=True) or () for end in ends)


def variable(frame: Frame, scope: Scope, name: str, end: int, during: bool = False) -> Value | None:
    """What a variable holds after `end` statements, or `during` the last of them."""
    touching = scope.bindings.get(name, ())
    indexes = tuple(touching[: bisect_left(touching, end)])
    if not indexes and name not in scope.parameters:
        return None
    key = ("variable", scope, name, indexes, during)
    if not isinstance(scope, FunctionScope):
        return frame.solve(
            key,
            scope,
            lambda solver, node: _replay(Frame(solver, node, scope), scope, name, indexes, during),
        )
    # A function's variables get no node, so that state which is read, tested and assigned again
    # through one of them is plain recursion.
    known = frame.node.variables = frame.node.variables or {}
    if key not in known:
        known[key] = v.ANYTHING
        known[key] = _replay(frame, scope, name, indexes, during)
    return known[key]


def _replay(frame: Frame, scope: Scope, name: str, indexes: tuple[int, ...], during: bool) -> Value:
    """Run the statements that touch a name, from the last that binds it for certain."""
    sure = [n for n, index in enumerate(indexes) if _surely_binds(scope, index, name)]
    value: Value = ()
    if not sure and isinstance(scope, FunctionScope) and name in scope.parameters:
        value = any_argument(frame, scope, name)
    for index in indexes[sure[-1] if sure else 0 :]:
        inner = frame.lazy(scope, index)
        inner.subject, inner.log = name, []
        if value:
            inner.env[name] = value
        before = value
        statements.run(inner, scope.slice(index, name))
        value = inner.env.get(name, value)
        if during and index == indexes[-1] and blocks_of(_bare(scope, index)):
            value = join_all([before, value, *(held for each, held in inner.log if each == name)])
    return value


def _surely_binds(scope: Scope, index: int, name: str) -> bool:
    statement = _bare(scope, index)
    if statement[0] == "aug" or (statement[0] == "assign" and statement[3] is None):
        return False
    return not blocks_of(statement) and name in bound_names(statement)


def receiver_of(frame: Frame, scope: FunctionScope, owner: int = v.SHARED) -> Value:
    """Any `self` or `cls` that a method may be called on."""
    assert isinstance(scope.parent, ClassScope)
    inexact = classes.inexact(frame, scope.parent)
    if "classmethod" in scope.decorator_names or scope.name in ("__new__", "__init_subclass__"):
        return v.one(v.CLASS, scope.parent, (), inexact)
    return v.one(v.OBJECT, (scope.parent, ()), (), inexact | v.UNTRACKED | owner)


def any_argument(frame: Frame, scope: FunctionScope, name: str) -> Value:
    """Whatever any caller may pass for a parameter."""
    if name == scope.receiver:
        return receiver_of(frame, scope, v.UNSURE)
    _, kind, annotation, default = scope.form["params"][scope.parameters.index(name)]
    if kind in ("star", "stars"):
        return annotations.any_container("tuple" if kind == "star" else "dict")
    value = annotations.narrowed(frame, v.unknown(v.UNSURE), annotation, scope, header=True)
    return join(value, annotations.default_of(frame, scope, default)) if default else value
