"""A call into a dependency has steps of its own, so that a costly one spoils nothing around it."""

from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.solver.budget import OverAllowance, inside
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.graph import Solver
from flake8_effects.inference.solver.nodes import CallKey, Key, Node, nodes_under
from flake8_effects.project.questions import PackageDigest
from flake8_effects.results import Behaviour, Qualifier
from flake8_effects.taxonomy import SideEffectClass

STEPS = 8_000
TOO_LONG = Behaviour(
    (), SideEffectClass.INDETERMINATE, Qualifier.UNRESOLVED, True, "too long to follow"
)


class TooLong(Key, frozen=True):
    """Stands for a call that passed its allowance."""

    call: CallKey

    def compute(self, node: Node) -> Value:
        frame = Frame(node, node.scope)
        frame.ask(PackageDigest(node.scope.module.package))
        frame.note(TOO_LONG, node.scope.qualname, node.scope.at)
        return ()


def solve(frame: Frame, solver: Solver, key: CallKey, active: int, own: int) -> Node:
    """The node of the call, or else a `TooLong`, whether or not earlier work was reused."""
    scope, refusal = key.function.scope, TooLong(key)
    node = None if refusal in solver.memo else _attempt(frame.node, solver, key, active, own)
    if node is None:
        frame.ask(PackageDigest(scope.module.package))  # so that an upgrade has it tried again
    return node or solver.solve(frame.node, refusal, scope)


def _attempt(caller: Node, solver: Solver, key: CallKey, active: int, own: int) -> Node | None:
    budget, depths, low = solver.budget, solver.depths(), caller.low
    left, charged = {each: each.left for each in budget.accounts}, budget.charged
    budget.dependencies.left, budget.charged = STEPS, None if key in solver.memo else set()
    try:
        node = solver.solve(caller, key, key.function.scope, active, own)
        if _weight(node) <= STEPS:
            return node
        caller.uses.pop(node, None)
    except (OverAllowance, RecursionError):
        solver.abandon(depths)
        caller.low = low
    finally:
        budget.dependencies.left, budget.charged = left[budget.dependencies], charged
    for account, before in left.items():
        account.left = before
    return None


def _weight(node: Node) -> int:
    weight = node.weight or sum(each.cost for each in nodes_under(node, inside))
    node.weight = weight * node.done
    return weight
