"""Memoised evaluation. Each node is one function for one set of arguments, or one look-up.

A node's result depends on its key alone, never on what was evaluated before it. That is what
makes answers the same for any order of files, any number of jobs and any state of the cache.
"""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, NamedTuple

from flake8_effects.inference.joins import blur, widen
from flake8_effects.inference.scopes import FunctionScope, Scope
from flake8_effects.inference.values import Atom, Value
from flake8_effects.inference.vocabulary import Words
from flake8_effects.inference.world import World
from flake8_effects.results import Behaviour

STEP_LIMIT = 300_000
TYPES_ONLY = 2
MAX_COARSENESS = 3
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
        "active",
        "changes",
        "changes_unseen",
        "cost",
        "done",
        "edges",
        "extra",
        "facts",
        "fills",
        "finals",
        "functions",
        "index",
        "is_precise",
        "key",
        "low",
        "mask",
        "own",
        "recursive",
        "registers",
        "registrations",
        "scope",
        "slot",
        "stores",
        "uses",
        "value",
        "variables",
        "was_diverted",
        "weight",
    )

    def __init__(self, key: Hashable, scope: Scope, active: int = 0, own: int = 0) -> None:
        self.key: Any = key
        self.slot = key  # where it is in the memo
        self.scope = scope
        self.index = self.low = 0
        self.active = active  # the functions above it
        self.own = self.functions = own  # itself, and with those that it calls
        self.done = self.recursive = self.registers = self.was_diverted = self.is_precise = False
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
        self.changes_unseen = False  # whether it changed an object that nothing keeps track of
        self.finals: tuple[tuple[Value, Value], ...] = ()  # arguments, before and after
        self.variables: dict[Any, Value | None] | None = None


Compute = Callable[["Solver", Node], Value]


class Solver:
    """`coarseness` 0 keeps arguments as they are, 1 types and verbs, 2 types, 3 nothing."""

    def __init__(
        self,
        world: World,
        coarseness: int = 0,
        is_discovering: bool = False,
        main: "Solver | None" = None,
        is_setup: bool = False,
    ) -> None:
        self.world = world
        self.catalog = world.catalog
        self.coarseness = coarseness
        self.is_discovering = is_discovering
        self.is_setup = is_setup
        self.is_for_values = False
        self.precise_depth = 0  # if set, calls deeper than this go by types alone
        self.is_routing = False  # follows a tool's name to its handler, and runs nothing else
        self.memo: dict[Hashable, Node] = {}
        self._stack: list[Node] = []
        self._identities: dict[Hashable, int] = {}
        # The first of a family keeps the accounts for all.
        self.main: Solver = main or self
        self.family: list[Solver] = main.family if main else []
        self.family.append(self)
        self.total_cost = 0
        self.spent = 0

    @cached_property
    def coarser(self) -> "Solver":
        if self.precise_depth:
            return self.main.coarser
        return Solver(
            self.world, self.coarseness + 1, self.is_discovering, self.main, self.is_setup
        )

    @property
    def by_types(self) -> "Solver":
        return self if self.coarseness >= TYPES_ONLY else self.coarser.by_types

    @cached_property
    def setup(self) -> "Solver":
        """Runs decorators to see what they put in registries, so it must not see the outcome."""
        return Solver(self.world, self.coarseness, True, self.main, is_setup=True)

    @cached_property
    def values(self) -> "Solver":
        """Works out what names and state hold. It runs code for its results alone, and not far."""
        if self.is_for_values:
            return self
        if self is not self.main and not self.is_setup:
            return self.main.values
        solver = Solver(self.world, 0, self.is_discovering, self.main, self.is_setup)
        solver.is_for_values = True
        return solver

    @property
    def watches_recursion(self) -> bool:
        """In the others it ends anyway: they have few values, or go only so deep."""
        return not (self.coarseness or self.is_for_values or self.precise_depth)

    def bit(self, identity: Hashable) -> int:
        """Stands for a function in `Node.active` and `Node.functions`."""
        bit = self._identities.get(identity)
        if bit is None:
            bit = self._identities[identity] = 1 << len(self._identities)
        return bit

    def is_running(self, key: Hashable) -> bool:
        node = self.memo.get(key)
        return node is not None and not node.done

    def solve(
        self,
        caller: Node,
        key: Hashable,
        scope: Scope,
        compute: Compute,
        active: int = 0,
        own: int = 0,
    ) -> Node:
        """The node for `key`. Within a cycle it is not `done`, and only itself may use its value.

        A function's node also depends on which of the functions under it are already `active`.
        """
        slot, variant = key, 0
        node = self.memo.get(slot)
        while node is not None and node.done and (node.active ^ active) & node.functions:
            variant += 1
            slot = (variant, key)
            node = self.memo.get(slot)
        if node is None:
            node = self._evaluate(slot, Node(key, scope, active, own), compute)
        if node is caller:
            node.recursive = True
            return node
        caller.uses[node] = None
        if node.done:
            caller.mask |= node.mask
        elif node.low < caller.low:
            caller.low = node.low
        return node

    def _evaluate(self, slot: Hashable, node: Node, compute: Compute) -> Node:
        self.memo[slot] = node
        node.slot, node.index = slot, len(self._stack)
        node.low, node.mask = node.index, self.world.bits_of(node.scope)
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
        mask, functions, weight, registers = 0, 0, 0, False
        for member in members:
            mask |= member.mask
            functions |= member.functions
            weight += member.cost + sum([each.weight for each in member.uses if each.done])
            registers = registers or bool(member.registrations or member.stores)
            registers = registers or any([edge.node.registers for edge in member.edges])
        depends_on_entry = any([member.was_diverted for member in members])
        for member in members:
            member.done, member.mask, member.registers = True, mask, registers
            member.functions, member.active = functions, head.active
            member.weight = min(weight, STEP_LIMIT + 1)
            if depends_on_entry and member is not head:
                del self.memo[member.slot]

    def root(self, key: Hashable, scope: Scope, compute: Compute, limit: int = STEP_LIMIT) -> Node:
        """Evaluate from outside. Raises OverBudget whether or not earlier work was reused."""
        self.main.spent = STEP_LIMIT - limit
        try:
            node = self.memo.get(key) or self._evaluate(key, Node(key, scope), compute)
        finally:
            for solver in self.family:
                solver._abandon()
        if min(self.main.total_cost, node.weight) > limit and _cost_of(node) > limit:
            raise OverBudget
        return node

    def _abandon(self) -> None:
        for node in self._stack:
            del self.memo[node.slot]
        self._stack.clear()

    def forget(self, changed: int) -> None:
        """Drop what depends on any of these questions."""
        for solver in self.family if changed else ():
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
