"""A call into a dependency has steps of its own, so that a costly one spoils nothing around it."""

from collections.abc import Iterator

from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.solver.budget import OverAllowance
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.graph import Solver
from flake8_effects.inference.solver.nodes import CallKey, Key, Node, nodes_under
from flake8_effects.project.questions import PackageDigest
from flake8_effects.results import Behaviour, Qualifier
from flake8_effects.taxonomy import SideEffectClass

STEPS = 4_000
_TOO_LONG = Behaviour(
    (), SideEffectClass.INDETERMINATE, Qualifier.UNRESOLVED, True, "too long to follow"
)


class TooLong(Key, frozen=True):
    """Stands for a call that passed its allowance."""

    call: CallKey

    def compute(self, node: Node) -> Value:
        frame = Frame(node, node.scope)
        frame.ask(PackageDigest(node.scope.module.package))
        frame.note(_TOO_LONG, node.scope.qualname, node.scope.at)
        return ()


def solve(frame: Frame, solver: Solver, key: CallKey, active: int, own: int) -> Node:
    """The node of the call, or else a `TooLong`, whether or not earlier work was reused."""
    caller, scope, refusal = frame.node, key.function.scope, TooLong(key)
    if refusal not in solver.memo:
        accounts = solver.budget.accounts
        left, depths, low = [each.left for each in accounts], solver.depths(), caller.low
        solver.budget.dependencies.left = STEPS
        try:
            node = solver.solve(caller, key, scope, active, own)
            if _weight(node) <= STEPS:
                solver.budget.dependencies.left = left[-1]
                return node
            caller.uses.pop(node, None)
        except (OverAllowance, RecursionError):
            solver.abandon(depths)
            caller.low = low
        for account, before in zip(accounts, left, strict=True):
            account.left = before
    frame.ask(PackageDigest(scope.module.package))  # so that an upgrade has it tried again
    return solver.solve(caller, refusal, scope)


def _weight(node: Node) -> int:
    """The steps under a node, as far as the project's own code."""

    def below(each: Node) -> Iterator[Node]:
        return (used for used in each.uses if used.scope.module.package)

    weight = node.weight or sum(each.cost for each in nodes_under(node, below))
    node.weight = weight * node.done
    return weight
