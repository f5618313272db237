"""Memoised evaluation. Each node is one function for one set of arguments, or one look-up.

A node's result depends on its key alone, never on what was evaluated before it. That is what
makes answers the same for any order of files, any number of jobs and any state of the cache.
"""

from collections.abc import Hashable
from functools import cached_property

from flake8_effects.inference.budget import STEP_LIMIT, Budget, OverBudget
from flake8_effects.inference.joins import blur, widen
from flake8_effects.inference.nodes import Compute, Node
from flake8_effects.inference.retracing import can_retrace, retrace
from flake8_effects.inference.scopes import Scope
from flake8_effects.inference.values import Value
from flake8_effects.inference.world import World

TYPES_ONLY = 2
MAX_COARSENESS = 3
_ROUNDS_BEFORE_BLURRING = 2
_MAX_ROUNDS = 6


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
        self.is_for_values = self.is_shallow = False
        self.precise_depth = 0  # if set, calls deeper than this go by types alone
        self.is_routing = False  # follows a tool's name to its handler, and runs nothing else
        self.memo: dict[Hashable, Node] = {}
        self.doubted: dict[Hashable, Node] = {}  # by key: an edit changed something under them
        self._stack: list[Node] = []
        self._identities: dict[Hashable, int] = {}
        # The first of a family keeps the accounts for all.
        self.main: Solver = main or self
        self.family: list[Solver] = main.family if main else []
        self.family.append(self)
        self.budget: Budget = main.budget if main else Budget()
        self.account = self.budget.running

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
        return self._for_values()

    def _for_values(self) -> "Solver":
        solver = Solver(self.world, 0, self.is_discovering, self.main, self.is_setup)
        solver.is_for_values, solver.account = True, self.budget.looking_up
        return solver

    @cached_property
    def shallow(self) -> "Solver":
        """Like `values`, for assignments from outside a class: it does not follow further ones.

        Any field may be assigned from anywhere, so each look-up would take in the whole project.
        """
        solver = self._for_values()
        solver.is_shallow, solver.values = True, self
        solver._stack = self._stack  # a cycle can pass through both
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
            node = self._evaluate(slot, Node(self, key, scope, compute, active, own))
        if node is caller:
            node.recursive = True
            return node
        caller.uses[node] = None
        if not node.done and node.low < caller.low:
            caller.low = node.low
        return node

    def _evaluate(self, slot: Hashable, node: Node) -> Node:
        self.memo[slot] = node
        node.slot = slot
        node.index = node.low = len(self._stack)
        self._stack.append(node)
        earlier = self.doubted.get(node.key) if self.doubted else None
        if earlier is None or not retrace(node, earlier):
            node.asked.update(self.world.questions_of(node.scope))
            node.value, node.variables = self._settle(node), None
        if earlier:
            self.doubted.pop(node.key, None)
        self.account.left -= 1
        if node.low == node.index:
            self._finish(node)
        return node

    def _settle(self, node: Node) -> Value:
        """A node that uses its own value is run until that stops growing."""
        value = node.compute(self, node)
        for round_ in range(_MAX_ROUNDS if node.recursive else 0):
            value = widen(node.value, value)
            value = blur(value, 1) if round_ >= _ROUNDS_BEFORE_BLURRING else value
            if round_ and value == node.value:
                break
            node.value = value
            node.start_round()
            value = node.compute(self, node)
        return value

    def _finish(self, head: Node) -> None:
        members = self._stack[head.index :]
        del self._stack[head.index :]
        mask = functions = 0
        registers = has_facts = depends_on_entry = False
        for member in members:
            for number in member.asked:
                mask |= 1 << number
            functions |= member.called
            for each in member.uses:
                mask |= each.mask
                if each.own and each.solver is self:
                    functions |= each.functions
            for edge in member.edges:
                registers |= edge.node.registers
                has_facts |= edge.node.has_facts
            registers |= bool(member.registrations or member.stores)
            has_facts |= bool(member.facts)
            depends_on_entry |= member.was_diverted
        for member in members:
            member.done, member.is_tangled, member.active = True, len(members) > 1, head.active
            member.mask, member.functions = mask, functions
            member.registers, member.has_facts = registers, has_facts
            if depends_on_entry and member is not head:
                del member.solver.memo[member.slot]

    def root(self, key: Hashable, scope: Scope, compute: Compute, limit: int = STEP_LIMIT) -> Node:
        """Evaluate from outside. Raises OverBudget whether or not earlier work was reused."""
        self.budget.start(limit)
        try:
            node = self.memo.get(key) or self._evaluate(key, Node(self, key, scope, compute))
        finally:
            for solver in self.family:
                solver._abandon()
        if not self.budget.covers(node):
            raise OverBudget
        return node

    def _abandon(self) -> None:
        for node in self._stack:
            del node.solver.memo[node.slot]
        self._stack.clear()

    def clear(self) -> None:
        """Free the nodes now: each refers to its solver, so the collector would have to."""
        self.budget.forget(self.memo.values())
        self.memo, self.doubted = {}, {}

    def forget(self, changed: set[int]) -> None:
        """Drop what asked any of these questions, and doubt what used it."""
        bits = sum(1 << number for number in changed)
        for solver in self.family if changed else ():
            touched = [node for node in solver.memo.values() if node.mask & bits]
            for node in touched:
                del solver.memo[node.slot]
            self.budget.forget(touched)
            solver.doubted = {
                node.key: node
                for node in (*solver.doubted.values(), *touched)
                if changed.isdisjoint(node.asked) and can_retrace(node)
            }
