"""What one evaluation leaves behind: a function for one set of arguments, or one look-up."""

from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from msgspec import Struct

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain.atom import Atom, Items, Value
from flake8_effects.inference.solver.facts import Circumstances, Fact, Registration
from flake8_effects.inference.symbols.scopes import Scope

if TYPE_CHECKING:
    from flake8_effects.inference.solver.graph import Solver

Answer = TypeVar("Answer")


class Key(Struct, frozen=True):
    """Says what a node evaluates. Equal keys give equal results."""

    def compute(self, node: "Node") -> Value:
        raise NotImplementedError


class Query(Key, Generic[Answer], frozen=True):
    """A look-up whose answer is not a value."""

    def answer(self, node: "Node") -> Answer:
        raise NotImplementedError

    def compute(self, node: "Node") -> Value:
        node.answer = self.answer(node)
        return ()


class CallKey(Key, frozen=True, cache_hash=True):
    """A project's function, in one calling context."""

    function: k.Function
    arguments: Items  # one for each parameter
    depth: int

    def compute(self, node: "Node") -> Value:
        return node.solver.interpreter.run_function(node, self.function, self.arguments)


class Edge(NamedTuple):
    node: "Node"
    at: int
    circumstances: Circumstances


class Deferred(NamedTuple):
    """A call that was followed where it was set up, but may run later."""

    callee: Value
    items: Items
    keywords: tuple[tuple[str, Value], ...]
    more: Value


class Processes(NamedTuple):
    """What a call does about child processes, for its caller to take over."""

    started: tuple[k.ChildProcess, ...]
    handed: tuple[k.ChildProcess, ...]  # what becomes of the caller's own


class Node:
    __slots__ = (
        "account",
        "active",
        "answer",
        "asked",
        "called",
        "changes",
        "changes_unseen",
        "cost",
        "deferred",
        "done",
        "edges",
        "facts",
        "finals",
        "functions",
        "has_facts",
        "index",
        "is_in_a_cycle",
        "key",
        "low",
        "mask",
        "own",
        "processes",
        "recursive",
        "registers",
        "registrations",
        "scope",
        "slot",
        "solver",
        "stores",
        "uses",
        "value",
        "variables",
        "was_diverted",
        "weight",
    )

    def __init__(
        self, solver: "Solver", key: Key, scope: Scope, active: int = 0, own: int = 0
    ) -> None:
        self.solver = solver
        self.key = key
        self.slot: Hashable = key  # where it is in the memo
        self.scope = scope
        self.index = self.low = 0  # as in Tarjan's search for cycles
        self.active = active  # the functions above it, a bit for each
        self.own = self.called = own  # itself, and with those that it calls directly
        self.asked: set[int] = set()  # the numbers of the questions that it asked itself
        self.uses: dict[Node, None] = {}  # in the order of asking
        self.done = self.recursive = False
        self.was_diverted = False  # whether it sent a recursive call to a coarser solver
        self.value: Value = ()
        self.answer: object = None  # of a Query; read it through `Frame.query`
        self.processes: Processes | None = None
        self.cost = 1
        self.account = solver.budget.dependencies if scope.module.package else solver.account
        self.weight = 0  # the steps under it, once they have been counted
        self.start_round()
        # Once it is done, these cover all that is under it.
        self.functions = self.mask = 0
        self.registers = self.has_facts = self.is_in_a_cycle = False

    def start_round(self) -> None:
        self.facts: dict[Fact, None] = {}
        self.edges: dict[Edge, None] = {}
        self.registrations: tuple[Registration, ...] = ()
        self.stores: tuple[tuple[str, Atom], ...] = ()  # what was added to which shared container
        self.changes: tuple[Atom, ...] = ()  # the caller's objects, as changed
        self.changes_unseen = False  # whether it changed an object that nothing keeps track of
        self.finals: tuple[tuple[Value, Value], ...] = ()  # arguments, before and after
        self.deferred: tuple[Deferred, ...] = ()  # what may still be running once it has returned
        self.variables: dict[Key, Value] | None = None  # of functions, while it runs


def nodes_under(root: Node, below: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """`root`, and each node that `below` leads to, nearest first."""
    found, seen = [root], {root}
    for node in found:
        for each in below(node):
            if each not in seen:
                seen.add(each)
                found.append(each)
    return found


def reachable(root: Node) -> list[Node]:
    """Every node that went into `root`."""
    return nodes_under(root, lambda node: node.uses)


def callees(node: Node) -> list[Node]:
    return [edge.node for edge in node.edges]
