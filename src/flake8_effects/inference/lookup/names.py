"""What a name refers to, by Python's rules, worked out only when it is read."""

import builtins
from bisect import bisect_left

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.doubt import unsure_containers
from flake8_effects.inference.domain.lattice import join, join_all
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.lookup import annotations, hierarchy, imports, shared_state
from flake8_effects.inference.lookup.changing_state import Changing, note_read
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.modes import Pin
from flake8_effects.inference.solver.nodes import Key, Node
from flake8_effects.inference.symbols.scopes import (
    ClassScope,
    FunctionScope,
    ModuleScope,
    Scope,
    Write,
)
from flake8_effects.inference.symbols.writes import Annotated
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import blocks_of, bound_names, uncommented

BUILTINS = frozenset(dir(builtins))
_MODULE_TEXTS = frozenset({"__name__", "__file__", "__package__", "__doc__", "__qualname__"})


def resolve(frame: Frame, name: str) -> Value:
    """A name that is not in the frame's own environment."""
    scope = frame.scope
    if isinstance(scope, FunctionScope) and name in scope.module_names:
        return _global_or_builtin(frame, scope.module, name)
    if frame.statement is None:
        if isinstance(scope, FunctionScope) and name in scope.form.locals:
            frame.missed = True
            return ()
    elif name in scope.bindings:
        value = _as_of_statement(frame, name, frame.statement)
        if value is not None:
            return value
        if isinstance(scope, FunctionScope):
            return any_variable(frame, scope, name) or v.ANYTHING
        if isinstance(scope, ModuleScope) and name in BUILTINS:
            return _unbound(name)
    if scope.is_in_a_function and (holder := scope.holder(name)):
        marks = m.only_if(frame.is_closure_shared, m.SHARED)
        return v.marked(any_variable(frame, holder, name), marks)
    if type(scope) is ClassScope and scope.parent is scope.module:
        top = scope.parent.index_of(scope.at)
        if earlier := before_rebinding(frame, scope.parent, name, top):
            return earlier
    return _global_or_builtin(frame, scope.module, name)


def before_rebinding(frame: Frame, scope: Scope, name: str, index: int) -> Value:
    """What a name held at one statement of a module or a class. Empty unless it is bound again."""
    touching = scope.bindings.get(name, ())
    if not touching or not touching[0] < index < touching[-1]:
        return ()
    if not any(top > index and name in bound_names(each) for top, each in scope.statements):
        return ()
    # Whatever keeps it from then on may change it.
    return v.marked(unsure_containers(variable(frame, scope, name, index) or ()), m.SHARED)


def _as_of_statement(frame: Frame, name: str, index: int) -> Value | None:
    scope = frame.scope
    touching, pin = scope.bindings[name], frame.solver.pin
    is_settled = touching and (touching[-1] < index or (pin and pin.is_variable(scope, name)))
    if isinstance(scope, ModuleScope) and name != frame.subject and is_settled:
        return global_value(frame, scope, name)
    if name != frame.subject and index in touching and _is_compound(scope, index):
        return variable(frame, scope, name, index + 1, during=True)
    return variable(frame, scope, name, index)


def _is_compound(scope: Scope, index: int) -> bool:
    return bool(blocks_of(uncommented(scope.body[index])))


def _global_or_builtin(frame: Frame, module: ModuleScope, name: str) -> Value:
    if name in module.bindings or module.star_imports or name not in BUILTINS:
        value = global_value(frame, module, name)
        if value:
            return value
    return _unbound(name)


@memoised
def _unbound(name: str) -> Value:
    if name in _MODULE_TEXTS:
        return v.ANY_TEXT
    return (k.LibraryName("builtins." + name),) if name in BUILTINS else v.unknown(m.SHARED)


class _Global(Key, frozen=True):
    module: ModuleScope
    name: str

    def compute(self, node: Node) -> Value:
        module, name, pin = self.module, self.name, node.solver.pin
        if pin and pin.is_variable(module, name):
            return v.TRUE
        frame = Frame(node, module, len(module.body))
        last = module.bindings[name][-1] if name in module.bindings else -1
        value = imports.from_stars(frame, module, name, last) if module.star_imports else ()
        if name in module.bindings:
            own = _Variable(module, name, tuple(module.bindings[name]), False)
            value = join(own.replay(frame), value)
        if not v.marks_within(value) & m.SHARED:  # a copy, made once
            node.answer = None
        return shared_state.settled_global(frame, module, name, value)


def global_value(frame: Frame, module: ModuleScope, name: str) -> Value:
    """A module's variable, as any function may find it. Empty where there is none."""
    node = frame.looked_up(_Global(module, name), module)
    value = frame.value_of(node)
    if type(node.answer) is Changing:
        if frame.statement is None:
            note_read(frame, node.answer)
        elif type(frame.node.key) is _Global and v.of_kind(value, k.Scalar) != value:
            frame.node.answer = node.answer  # imported, or given a second name
    return value


def any_variable(frame: Frame, scope: FunctionScope, name: str) -> Value:
    """Whatever a function's variable may hold, at any time and for any arguments."""
    ends = [0, *(index + 1 for index in scope.bindings.get(name, ()))]
    held = join_all(variable(frame, scope, name, end, during=True) or () for end in ends)
    return held or v.ANYTHING


def later_values(frame: Frame, scope: FunctionScope, name: str, at: int) -> Value:
    """What a variable may be bound to after a closure over it is made at `at`."""
    return frame.look_up(_LaterValues(scope, name, scope.index_of(at)), scope)


class _LaterValues(Key, frozen=True):
    """A look-up, since what those statements do is no work of the closure's."""

    scope: FunctionScope
    name: str
    first: int

    def compute(self, node: Node) -> Value:
        frame, scope, name = Frame(node, self.scope, self.first), self.scope, self.name
        # A flag is any of its constants, and the tests that lead to them may be all the program.
        if name not in scope.parameters and (constants := _constants_bound_to(scope, name)):
            return constants
        ends = [index + 1 for index in scope.bindings.get(name, ()) if index >= self.first]
        return join_all(variable(frame, scope, name, end, during=True) or () for end in ends)


def _constants_bound_to(scope: Scope, name: str) -> Value:
    """Empty unless the name is bound to nothing else."""
    found = []
    for statement in (each for _, each in scope.statements if name in bound_names(each)):
        match statement:
            case forms.Assign(targets=[forms.Name()], value=forms.Const(value=literal)):
                found.append(v.constant(literal))
            case _:
                return ()
    return join_all(found)


def variable(frame: Frame, scope: Scope, name: str, end: int, during: bool = False) -> Value | None:
    """What a variable holds after `end` statements, or `during` the last of them."""
    touching = scope.bindings.get(name, ())
    indexes = tuple(touching[: bisect_left(touching, end)])
    if not indexes and name not in scope.parameters:
        return None
    key = _Variable(scope, name, indexes, during)
    if not isinstance(scope, FunctionScope):
        return frame.look_up(key, scope)
    # A function's variables get no node, so that state which is read, tested and assigned again
    # through one of them is plain recursion.
    known = frame.node.variables = frame.node.variables or {}
    if key not in known:
        known[key] = v.ANYTHING
        known[key] = key.replay(frame)
    return known[key]


class _Variable(Key, frozen=True):
    scope: Scope
    name: str
    indexes: tuple[int, ...]  # of the statements that touch it
    during: bool

    def compute(self, node: Node) -> Value:
        return self.replay(Frame(node, self.scope))

    def replay(self, frame: Frame) -> Value:
        """Run the statements, from the last that binds the name for certain."""
        scope, name, indexes = self.scope, self.name, self.indexes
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
            frame.solver.interpreter.run(inner, scope.slice(index, name))
            value = inner.env.get(name, value)
            if self.during and index == indexes[-1] and _is_compound(scope, index):
                between = (held for each, held in inner.log if each == name)
                value = join_all([before, value, *between])
        return value


def is_surely_bound(scope: Scope, name: str) -> bool:
    return any(_surely_binds(scope, index, name) for index in scope.bindings.get(name, ()))


def _surely_binds(scope: Scope, index: int, name: str) -> bool:
    statement = uncommented(scope.body[index])
    if isinstance(statement, forms.AugAssign):
        return False
    if type(statement) is forms.Assign and statement.value is None:
        return False
    return not blocks_of(statement) and name in bound_names(statement)


def receiver_of(frame: Frame, scope: FunctionScope, owner: Marks = m.SHARED) -> Value:
    """Any `self` or `cls` that a method may be called on."""
    assert isinstance(scope.parent, ClassScope)
    inexact = hierarchy.inexact(frame, scope.parent)
    if "classmethod" in scope.decorator_names or scope.name in ("__new__", "__init_subclass__"):
        return (k.Class(scope.parent, inexact),)
    return v.any_instance(scope.parent, inexact | owner)


def _becomes_the_flag(pin: Pin, scope: FunctionScope, name: str) -> bool:
    """Whether all that the claim's class does to the flag, when built, is `self.flag = name`."""
    if pin.kind != "any" or scope.name != "__init__" or not pin.is_in(scope.parent):
        return False
    match scope.writes.get(pin.name):
        case [Write(how="assign", operands=[stored], statement=index) as write]:
            given = stored.value if type(stored) is Annotated else stored
            is_sure = shared_state.is_on_receiver(write) and not _is_compound(scope, index)
            is_it = type(given) is forms.Name and given.id == name
            return is_sure and is_it and not scope.form.locals[name]
    return False


def any_argument(frame: Frame, scope: FunctionScope, name: str) -> Value:
    """Whatever any caller may pass for a parameter."""
    if name == scope.receiver:
        return receiver_of(frame, scope, m.MAYBE_SHARED)
    if (pin := frame.solver.pin) and _becomes_the_flag(pin, scope, name):
        return v.TRUE
    parameter = scope.form.parameters[scope.parameters.index(name)]
    if parameter.kind in ("star", "stars"):
        return annotations.any_container("tuple" if parameter.kind == "star" else "dict")
    anything = v.unknown(m.MAYBE_SHARED)
    value = annotations.narrowed(frame, anything, parameter.annotation, scope, header=True)
    if parameter.default is None:
        return value
    return join(value, annotations.default_of(frame, scope, parameter.default))
