"""How many steps one root may take. Every node under it counts, whether reused or not."""

from collections.abc import Iterable
from itertools import filterfalse

from flake8_effects.inference.solver.modes import Precision
from flake8_effects.inference.solver.nodes import Node, nodes_under

STEP_LIMIT = 300_000


class OverBudget(Exception):
    """One function needs more steps than it may take at this precision."""


class OverAllowance(OverBudget):
    """A call into a dependency needs more steps than it may take."""


class Account:
    __slots__ = ("counted", "left", "limit", "overdraft")

    def __init__(self, overdraft: type[OverBudget] = OverBudget) -> None:
        self.overdraft = overdraft
        self.limit = self.left = STEP_LIMIT
        self.counted = 0


def inside(node: Node) -> Iterable[Node]:
    """What a dependency's node used, as far as the project's own code."""
    return (each for each in node.uses if each.scope.module.package)


class Budget:
    """Only `running` gets cheaper with less precision, so the others have accounts of their own."""

    def __init__(self) -> None:
        self.running = Account()
        self.by_types = Account()
        self.looking_up = Account()
        self.dependencies = Account(OverAllowance)  # see `allowance`
        self.accounts = (self.running, self.by_types, self.looking_up, self.dependencies)
        self.charged: set[Node] | None = None  # to the allowance of the call that is under way
        self.paid: set[Node] = set()  # by the current root
        self._counted: set[Node] = set()

    def account_for(self, precision: Precision) -> Account:
        if precision.is_coarse:
            return self.by_types
        return self.looking_up if precision.is_look_up else self.running

    def start(self, limit: int) -> None:
        self.running.limit = self.running.left = limit
        self.by_types.left = self.looking_up.left = self.dependencies.left = STEP_LIMIT
        self.paid.clear()

    def charge(self, node: Node) -> None:
        """A dependency's node that is reused costs the same, or each call would get further."""
        charged = self.charged
        if charged is not None and node not in charged:
            for each in nodes_under(node, lambda n: filterfalse(charged.__contains__, inside(n))):
                charged.add(each)
                self.dependencies.left -= each.cost

    def charge_reuse(self, node: Node) -> None:
        """`covers` would count a reused node in the end. A root that is too long can stop now."""
        running, paid = self.running, self.paid
        if running.limit == STEP_LIMIT or node.account is not running or node in paid:
            return

        def unpaid(each: Node) -> list[Node]:
            return [used for used in each.uses if used.account is running and used not in paid]

        owed = nodes_under(node, unpaid)
        paid.update(owed)
        running.left -= sum([each.cost for each in owed])

    def covers(self, root: Node) -> bool:
        """Roots share most of their nodes, so they are counted together while that is enough."""
        if self._covers_too(root):
            return True
        self.forget(list(self._counted))
        return self._covers_too(root)

    def _covers_too(self, root: Node) -> bool:
        counted = self._counted
        if root not in counted:
            for node in nodes_under(root, lambda n: filterfalse(counted.__contains__, n.uses)):
                counted.add(node)
                node.account.counted += node.cost
        return all(
            each.counted <= each.limit for each in self.accounts if each is not self.dependencies
        )

    def forget(self, nodes: Iterable[Node]) -> None:
        for node in self._counted.intersection(nodes):
            self._counted.remove(node)
            node.account.counted -= node.cost
