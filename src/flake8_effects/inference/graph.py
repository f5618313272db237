"""Memoised evaluation. Each node is one function for one set of arguments, or one look-up.

A node's result depends on its key alone, never on what was evaluated before it. That is what
makes answers the same for any order of files, any number of jobs and any state of the cache.
"""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from flake8_effects.inference.joins import blur, widen
from flake8_effects.inference.scopes import FunctionScope, Scope
from flake8_effects.inference.values import Atom, Value
from flake8_effects.inference.vocabulary import Words
from flake8_effects.inference.world import World
from flake8_effects.results import Behaviour

STEP_LIMIT = 250_000
_ROUNDS_BEFORE_BLURRING = 2
_MAX_ROUNDS = 6


class OverBudget(Exception):
    """One function needs more than STEP_LIMIT steps at this precision."""


class Assumption(NamedTuple):
    scope: Scope
    at: int
    words: Words


class Setting(NamedTuple):
    """What holds where a call or a fact stands."""

    assumption: Assumption | None = None
    missing: tuple[str, ...] = ()  # state that was just found to be unset
    decorating: FunctionScope | None = None


PLAIN = Setting()


class Fact(NamedTuple):
    behaviour: Behaviour
    label: str
    at: int
    setting: Setting
    state: str = ""  # the name of the state that is assigned


class Edge(NamedTuple):
    node: "Node"
    at: int
    setting: Setting


class Registration(NamedTuple):
    kind: str  # "tool", "definition", "dispatcher" or "claim"
    handler: Value
    name: Value
    hints: Value
    at: int
    setting: Setting


class Node:
    __slots__ = (
        "changes",
        "cost",
        "done",
        "edges",
        "extra",
        "facts",
        "fills",
        "finals",
        "index",
        "key",
        "low",
        "mask",
        "recursive",
        "registers",
        "registrations",
        "scope",
        "stores",
        "uses",
        "value",
        "variables",
        "weight",
    )

    def __init__(self, key: Hashable, scope: Scope, index: int) -> None:
        self.key = key
        self.scope = scope
        self.index = self.low = index
        self.done = self.recursive = self.registers = False
        self.value: Value = ()
        self.extra: Any = None
        self.fills: frozenset[str] | None = None  # the state that it and its callees set up
        self.uses: dict[Node, None] = {}
        self.mask = 0  # the questions that it depends on
        self.cost = self.weight = 1
        self.start_round()

    def start_round(self) -> None:
        self.facts: dict[Fact, None] = {}
        self.edges: dict[Edge, None] = {}
        self.registrations: tuple[Registration, ...] = ()
        self.stores: tuple[tuple[str, Atom], ...] = ()  # what was added to which shared container
        self.changes: tuple[Atom, ...] = ()  # the caller's objects, as changed
        self.finals: tuple[tuple[Value, Value], ...] = ()  # arguments, before and after
        self.variables: dict[Any, Value | None] | None = None


Compute = Callable[["Solver", Node], Value]


class Solver:
    """`coarseness` 0 keeps arguments as they are; 1 and 2 forget more and more of them."""

    def __init__(
        self,
        world: World,
        coarseness: int = 0,
        is_discovering: bool = False,
        parent: "Solver | None" = None,
    ) -> None:
        self.world = world
        self.catalog = world.catalog
        self.coarseness = coarseness
        self.is_discovering = is_discovering
        self.memo: dict[Hashable, Node] = {}
        self.total_cost = 0
        self.spent = 0
        self._stack: list[Node] = []
        self.main: Solver = parent or self
        # Runs decorators to see what they put in registries, so it must not see the outcome.
        self.setup: Solver = self if parent else Solver(world, coarseness, True, self)

    def solve(self, caller: Node, key: Hashable, scope: Scope, compute: Compute) -> Node:
        """The node for `key`. Within a cycle it is not `done`, and only itself may use its value."""
        node = self.memo.get(key)
        if node is None:
            node = self._evaluate(key, scope, compute)
        if node is caller:
            node.recursive = True
            return node
        caller.uses[node] = None
        if node.done:
            caller.mask |= node.mask
        elif node.low < caller.low:
            caller.low = node.low
        return node

    def _evaluate(self, key: Hashable, scope: Scope, compute: Compute) -> Node:
        node = self.memo[key] = Node(key, scope, len(self._stack))
        node.mask = self.world.bits_of(scope)
        self._stack.append(node)
        value = compute(self, node)
        for round_ in range(_MAX_ROUNDS if node.recursive else 0):
            value = widen(node.value, value)
            value = blur(value, 1) if round_ >= _ROUNDS_BEFORE_BLURRING else value
            if round_ and value == node.value:
                break
            node.value = value
            node.start_round()
            value = compute(self, node)
        node.value, node.variables = value, None
        self.main.total_cost += node.cost
        self.main.spent += 1
        if node.low == node.index:
            self._finish(node)
        return node

    def _finish(self, head: Node) -> None:
        members = self._stack[head.index :]
        del self._stack[head.index :]
        mask, weight, registers = 0, 0, False
        for member in members:
            mask |= member.mask
            weight += member.cost + sum([each.weight for each in member.uses if each.done])
            registers = registers or bool(member.registrations or member.stores)
            registers = registers or any([edge.node.registers for edge in member.edges])
        for member in members:
            member.done, member.mask, member.registers = True, mask, registers
            member.weight = min(weight, STEP_LIMIT + 1)

    def root(self, key: Hashable, scope: Scope, compute: Compute) -> Node:
        """Evaluate from outside. Raises OverBudget whether or not earlier work was reused."""
        self.spent = 0
        try:
            node = self.memo.get(key) or self._evaluate(key, scope, compute)
        finally:
            self._abandon()
            self.setup._abandon()
        if min(self.total_cost, node.weight) > STEP_LIMIT and _cost_of(node) > STEP_LIMIT:
            raise OverBudget
        return node

    def _abandon(self) -> None:
        for node in self._stack:
            del self.memo[node.key]
        self._stack.clear()

    def forget(self, changed: int) -> None:
        """Drop what depends on any of these questions."""
        for solver in (self, self.setup):
            solver.memo = {key: n for key, n in solver.memo.items() if not n.mask & changed}


def reachable(root: Node) -> list[Node]:
    """Every node that went into `root`."""
    found, seen = [root], {root}
    for node in found:
        new = [each for each in node.uses if each not in seen]
        seen.update(new)
        found += new
    return found


def _cost_of(root: Node) -> int:
    return sum(node.cost for node in reachable(root))
