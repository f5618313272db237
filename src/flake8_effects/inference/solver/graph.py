"""Memoised evaluation. Each node is one function for one set of arguments, or one look-up.

A node's result depends on its key alone, never on what was evaluated before it. That is what
makes answers the same for any order of files, any number of jobs and any state of the cache.
"""

from collections.abc import Hashable
from functools import cached_property

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.marks import MAYBE_SHARED
from flake8_effects.inference.domain.values import unknown
from flake8_effects.inference.domain.widening import generalise, widen
from flake8_effects.inference.solver.budget import STEP_LIMIT, Budget, OverBudget
from flake8_effects.inference.solver.facts import PLAIN, Fact
from flake8_effects.inference.solver.modes import Pin, Precision, Purpose
from flake8_effects.inference.solver.nodes import CallKey, Key, Node
from flake8_effects.inference.solver.protocols import Interpreter, Libraries
from flake8_effects.inference.solver.revalidate import can_revalidate, revalidate
from flake8_effects.inference.symbols.program import Program
from flake8_effects.inference.symbols.scopes import Scope

_ROUNDS_BEFORE_GENERALISING = 2
_MAX_ROUNDS = 8


class Solver:
    """One of a family, whose `main` keeps the accounts for all."""

    def __init__(
        self,
        program: Program,
        interpreter: Interpreter,
        libraries: Libraries,
        purpose: Purpose,
        precision: Precision = Precision.EXACT,
        main: "Solver | None" = None,
        pin: Pin | None = None,
    ) -> None:
        self.program = program
        self.catalog = program.catalog
        self.interpreter = interpreter
        self.libraries = libraries
        self.purpose = purpose
        self.precision = precision
        self.wants_effects = not (purpose.runs_setup_code or precision.is_look_up)
        self.memo: dict[Hashable, Node] = {}
        self.dirty: dict[Key, Node] = {}  # an edit changed something under them
        self._stack: list[Node] = []
        self._identities: dict[Hashable, int] = {}
        self.pin: Pin | None = main.pin if main else pin
        self.main: Solver = main or self
        self.family: list[Solver] = main.family if main else []
        self.family.append(self)
        self.budget: Budget = main.budget if main else Budget()
        self.account = self.budget.account_for(precision)

    def _relative(self, precision: Precision, purpose: Purpose | None = None) -> "Solver":
        if purpose is None:
            purpose = Purpose.EFFECTS if self.purpose is Purpose.ROUTING else self.purpose
        return Solver(self.program, self.interpreter, self.libraries, purpose, precision, self.main)

    @cached_property
    def near(self) -> "Solver":
        return self._relative(Precision.NEAR)

    @cached_property
    def coarser(self) -> "Solver":
        if self.precision is Precision.NEAR:
            return self.main.coarser
        return self._relative(Precision.TYPES if self.precision.is_coarse else Precision.VERBS)

    @property
    def by_types(self) -> "Solver":
        return self if self.precision is Precision.TYPES else self.coarser.by_types

    @cached_property
    def registries(self) -> "Solver":
        return self._relative(Precision.EXACT, Purpose.REGISTRIES)

    @cached_property
    def look_ups(self) -> "Solver":
        if self.precision.is_look_up:
            return self
        if self is self.main or self.purpose is Purpose.REGISTRIES:
            return self._relative(Precision.LOOK_UP)
        return self.main.look_ups

    @cached_property
    def shallow(self) -> "Solver":
        solver = self._relative(Precision.SHALLOW_LOOK_UP)
        solver.look_ups = self
        solver._stack = self._stack  # a cycle can pass through both
        return solver

    @property
    def shallow_or_self(self) -> "Solver":
        return self if self.precision is Precision.SHALLOW_LOOK_UP else self.shallow

    def bit(self, identity: Hashable) -> int:
        """Stands for a function in `Node.active` and `Node.functions`."""
        bit = self._identities.get(identity)
        if bit is None:
            bit = self._identities[identity] = 1 << len(self._identities)
        return bit

    def is_running(self, key: Key) -> bool:
        node = self.memo.get(key)
        return node is not None and not node.done

    def solve(self, caller: Node, key: Key, scope: Scope, active: int = 0, own: int = 0) -> Node:
        """The node for `key`. Within a cycle it is not `done`, and only itself may use its value.

        A function's node also depends on which of the functions under it are already `active`.
        """
        slot: Hashable = key
        node, variant = self.memo.get(slot), 0
        while node is not None and node.done and (node.active ^ active) & node.functions:
            variant += 1
            slot = (variant, key)
            node = self.memo.get(slot)
        if node is None:
            node = self._evaluate(slot, Node(self, key, scope, active, own))
        elif node.done and scope.module.package:
            self.budget.charge(node)
        elif node.done:
            self.budget.charge_reuse(node)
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
        dependencies, allowed = self.budget.dependencies, self.budget.dependencies.left
        if node.account is not dependencies:  # what the project calls is not a dependency's cost
            dependencies.left = STEP_LIMIT
        elif self.budget.charged is not None:
            self.budget.charged.add(node)
        earlier = self.dirty.get(node.key) if self.dirty else None
        if earlier is None or not revalidate(node, earlier):
            node.asked.update(self.program.questions_of(node.scope))
            node.value, node.variables = self._settle(node), None
        if earlier:
            self.dirty.pop(node.key, None)
        if node.account is not dependencies:
            dependencies.left = allowed
        node.account.left -= 1
        if node.low == node.index:
            self._finish(node)
        return node

    def _settle(self, node: Node) -> Value:
        """A node that uses its own value is run until that stops growing."""
        value = node.key.compute(node)
        if not node.recursive:
            return value
        for round_ in range(_MAX_ROUNDS):
            # With no way out found, the code after each recursive call has not been looked at.
            value = widen(node.value, value) or (
                unknown(MAYBE_SHARED) if type(node.key) is CallKey else ()
            )
            value = generalise(value, 1) if round_ >= _ROUNDS_BEFORE_GENERALISING else value
            if round_ and value == node.value:
                return value
            node.value = value
            node.start_round()
            value = node.key.compute(node)
        node.facts[
            Fact(BEHAVIOURS["unknown"], "recursion that does not settle", 0, PLAIN, None)
        ] = None
        return widen(widen(node.value, value), unknown(MAYBE_SHARED))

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
        self.budget.paid.update(members)
        for member in members:
            member.done, member.is_in_a_cycle, member.active = True, len(members) > 1, head.active
            member.mask, member.functions = mask, functions
            member.registers, member.has_facts = registers, has_facts
            if depends_on_entry and member is not head:
                del member.solver.memo[member.slot]

    def root(self, key: Key, scope: Scope, limit: int = STEP_LIMIT) -> Node:
        """Evaluate from outside. Raises OverBudget whether or not earlier work was reused."""
        self.budget.start(limit)
        try:
            node = self.memo.get(key) or self._evaluate(key, Node(self, key, scope))
        finally:
            self.abandon([])
        if not self.budget.covers(node):
            raise OverBudget
        return node

    def depths(self) -> list[int]:
        """How many nodes each solver of the family is in the middle of."""
        return [len(solver._stack) for solver in self.family]

    def abandon(self, depths: list[int]) -> None:
        """Drop the unfinished nodes that were started since `depths`."""
        kept = {
            id(solver._stack): depth for solver, depth in zip(self.family, depths, strict=False)
        }
        for solver in self.family:
            depth = kept.get(id(solver._stack), 0)  # two may share a stack
            for node in solver._stack[depth:]:
                del node.solver.memo[node.slot]
            del solver._stack[depth:]

    def clear(self) -> None:
        """Free the nodes now: each refers to its solver, so the collector would have to."""
        self.budget.forget(self.memo.values())
        self.memo, self.dirty = {}, {}

    def forget(self, changed: set[int]) -> None:
        """Drop what asked any of these questions. What used it is dirty."""
        bits = sum(1 << number for number in changed)
        for solver in self.family if changed else ():
            touched = [node for node in solver.memo.values() if node.mask & bits]
            for node in touched:
                del solver.memo[node.slot]
            self.budget.forget(touched)
            solver.dirty = {
                node.key: node
                for node in (*solver.dirty.values(), *touched)
                if changed.isdisjoint(node.asked) and can_revalidate(node)
            }
