"""Entry points: evaluating a function, or a piece of set-up code, from outside."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from flake8_effects.inference import (
    attributes,
    calls,
    classes,
    definitions,
    names,
    processes,
    statements,
)
from flake8_effects.inference import values as v
from flake8_effects.inference.budget import STEP_LIMIT, OverBudget
from flake8_effects.inference.frame import Args, Frame, open_args
from flake8_effects.inference.graph import Solver
from flake8_effects.inference.joins import join_all
from flake8_effects.inference.nodes import Node
from flake8_effects.inference.scopes import ClassScope, FunctionScope, Scope
from flake8_effects.inference.values import Atom, Value
from flake8_effects.inference.world import World
from flake8_effects.results import Behaviour, Qualifier
from flake8_effects.syntax.forms import Form
from flake8_effects.taxonomy import SideEffectClass

_MOST_NODES = 100_000
_USUAL_QUESTIONS = 14_000
_ROOMY = 4
_MOST_BITS = _MOST_NODES * _USUAL_QUESTIONS * 3 // 2  # a node may have one for each question
_PRECISE_DEPTH = 5
_LIMITS = (40_000, STEP_LIMIT, STEP_LIMIT)  # for each solver in turn
OPTIONAL_STEPS = 20_000
CALLER_INPUT = v.unknown(v.INPUT | v.ARGUMENT)
_UNTOLD = SideEffectClass.INDETERMINATE
_WIDENED = Behaviour((), _UNTOLD, Qualifier.PROBABLY_READS, True, "too many calling contexts")
_TOO_BIG = Behaviour(
    (), _UNTOLD, Qualifier.LIMIT, True, f"passes the limit of {STEP_LIMIT:,} steps for one function"
)


class Entry(NamedTuple):
    """A call to evaluate. With no `handler`, that is the function as its `def` binds it."""

    scope: Scope
    handler: Value = ()
    arguments: tuple[Value, ...] | None = None  # None: whatever a caller may pass


class Evaluator:
    """Keeps solvers of falling precision, one that finds registrations, and one that routes."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._room = _USUAL_QUESTIONS
        self._start_afresh()

    def _start_afresh(self) -> None:
        world = self.world
        world.forget_questions()
        self._questions_before = 0
        precise = Solver(world)
        near = Solver(world, main=precise)
        near.precise_depth = _PRECISE_DEPTH
        self.solvers = [precise, near, precise.by_types]
        self.discovery = Solver(world, is_discovering=True)
        self._router = Solver(world)
        self._router.is_routing = True

    def forget(self, changed: set[int]) -> None:
        for solver in self._mains:
            solver.forget(changed)

    def tidy(self) -> None:
        """Drop what was evaluated once there is much of it, which costs only time."""
        solvers = [each for main in self._mains for each in main.family]
        nodes = sum(len(each.memo) + len(each.doubted) for each in solvers)
        questions = self.world.question_count
        # There must be room for the greediest root, or each like it would start from nothing.
        self._room = max(self._room, _ROOMY * (questions - self._questions_before))
        self._questions_before = questions
        if nodes > _MOST_NODES or questions > self._room or nodes * questions > _MOST_BITS:
            for solver in solvers:
                solver.clear()
            self._start_afresh()

    @property
    def _mains(self) -> tuple[Solver, ...]:
        return self.solvers[0], self.discovery, self._router

    def call(self, entry: Entry) -> Node:
        """Evaluate as precisely as the budget allows."""
        for solver, limit in zip(self.solvers, _LIMITS, strict=True):
            try:
                node = solver.root(entry, entry.scope, _enter, limit)
            except (OverBudget, RecursionError):
                continue
            node.is_precise = solver is self.solvers[0]
            return node
        node = Node(self.solvers[-1], entry, entry.scope, _enter)
        Frame(self.solvers[-1], node, entry.scope).note(
            _TOO_BIG, entry.scope.module.path, entry.scope.at
        )
        return node

    def route(self, entry: Entry) -> Node:
        """Evaluate a dispatcher only as far as the functions that it hands a call to."""
        try:
            node = self._router.root(entry, entry.scope, _enter)
        except (OverBudget, RecursionError):
            return self.call(entry)
        node.is_precise = True
        return node

    def discover(
        self,
        key: Hashable,
        scope: Scope,
        index: int,
        work: Callable[[Frame], Value],
        limit: int = STEP_LIMIT,
    ) -> Node | None:
        """Run `work` as of one of a scope's statements. None where it passes the budget."""
        self.tidy()
        try:
            return self.discovery.root(
                key, scope, lambda solver, node: work(Frame(solver, node, scope, index)), limit
            )
        except (OverBudget, RecursionError):
            return None

    def run_statement(self, scope: Scope, index: int, statement: Form) -> Node | None:
        def work(frame: Frame) -> Value:
            statements.run(frame, [statement])
            return ()

        return self.discover(("statement", scope, id(statement)), scope, index, work)

    def run_function(
        self,
        scope: FunctionScope,
        given: tuple[tuple[str, Value], ...] = (),
        limit: int = STEP_LIMIT,
    ) -> Node | None:
        """Run set-up code, undecorated, for any arguments but those that are `given`."""

        def work(frame: Frame) -> Value:
            args = open_args(v.unknown(v.SHARED))
            args.keywords = dict(given)
            function = definitions.closure(_defining_frame(frame, scope), scope)
            return calls.call(frame, function, args, scope.at)

        return self.discover(("function", scope, given), scope, 0, work, limit)


def _defining_frame(frame: Frame, scope: FunctionScope) -> Frame:
    """A frame at the function's `def`, whose own facts are not the function's."""
    assert scope.parent is not None
    if scope.is_outermost:
        index = scope.module.stubs[scope.unit][1]
    else:
        index = scope.parent.index_of(scope.at)
    return frame.lazy(scope.parent, index)


def _as_defined(frame: Frame, scope: FunctionScope) -> Value:
    if classes.is_abstract(scope):  # its claims are about what implements it
        return attributes.read(frame, names.receiver_of(frame, scope), scope.name, scope.at)

    def compute(solver: Solver, node: Node) -> Value:
        return definitions.decorated(_defining_frame(Frame(solver, node, scope), scope), scope)

    return join_all(
        _callable(atom, scope) for atom in frame.solve(("defined", scope), scope, compute)
    )


def _callable(atom: Atom, scope: Scope) -> Value:
    if atom.kind != v.DESCRIPTOR:
        return (atom,)
    accessors = [each for part in atom.parts for each in part]
    return tuple(each for each in accessors if classes.function_in(each) is scope) or atom.parts[0]


def _enter(solver: Solver, node: Node) -> Value:
    entry: Entry = node.key
    scope = entry.scope
    frame = Frame(solver, node, scope, 0)
    if entry.handler:
        handler = join_all(_callable(atom, scope) for atom in entry.handler)
    else:
        assert isinstance(scope, FunctionScope)
        handler = _as_defined(frame, scope)
        if classes.is_abstract(scope) and "property" in scope.decorator_names:
            return handler
    args = open_args(CALLER_INPUT) if entry.arguments is None else Args(entry.arguments)
    for atom in v.marked(handler, v.SHARED):
        calls.call(frame, (atom,), _with_receiver(frame, atom, args), scope.at)
    processes.leave(frame, frame.env, ())
    if solver.coarseness or solver.precise_depth:
        frame.note(_WIDENED, "too many calling contexts", scope.at)
    return ()


def _with_receiver(frame: Frame, atom: Atom, args: Args) -> Args:
    function = classes.function_in(atom)
    if function is None or function.receiver is None or _is_bound(atom):
        return args
    assert isinstance(function.parent, ClassScope)
    if function.name == "__init__":  # the instance is the call's own
        return args.after(v.one(v.OBJECT, (function.parent, ()), (), v.UNTRACKED | v.INEXACT))
    return args.after(names.receiver_of(frame, function))


def _is_bound(atom: Atom) -> bool:
    if atom.kind in (v.BOUND, v.PARTIAL):
        return True
    return atom.kind in (v.WRAPPED, v.FUNCTION) and any(
        _is_bound(a)
        for part in atom.parts
        for a in part
        if a.kind in (v.BOUND, v.WRAPPED, v.FUNCTION) and classes.function_in(a) is not None
    )
