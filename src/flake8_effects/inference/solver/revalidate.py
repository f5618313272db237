"""Keeping a node after an edit, where all that it used still comes out the same.

An evaluation is settled by its key, the answers to its own questions, and what the nodes that it
uses give back. Asking for those nodes again, in the same order, shows whether it would repeat.
"""

from flake8_effects.inference.solver.modes import Purpose
from flake8_effects.inference.solver.nodes import Node


def can_revalidate(node: Node) -> bool:
    """What a cycle gives depends on more than its uses: on which of them had finished."""
    return not (node.is_in_a_cycle or node.was_diverted)


def revalidate(node: Node, earlier: Node) -> bool:
    """Fill a running node from one whose own questions still hold. False if it must be run."""
    if (earlier.active ^ node.active) & earlier.called:
        return False
    above, renewed = node.active | node.own, {}
    for old in earlier.uses:
        new = old.solver.solve(node, old.key, old.scope, old.own and above, old.own)
        if new is not old:
            if not _gives_the_same(old, new):
                return False
            renewed[old] = new
    renewed[earlier] = node
    node.edges = {
        edge._replace(node=renewed[edge.node]) if edge.node in renewed else edge: None
        for edge in earlier.edges
    }
    node.facts, node.stores = earlier.facts, earlier.stores
    node.registrations, node.processes = earlier.registrations, earlier.processes
    node.value, node.answer, node.finals = earlier.value, earlier.answer, earlier.finals
    node.changes, node.changes_unseen = earlier.changes, earlier.changes_unseen
    node.deferred = earlier.deferred
    node.asked, node.called, node.cost = earlier.asked, earlier.called, earlier.cost
    return True


def _gives_the_same(old: Node, new: Node) -> bool:
    """A registry is read from all the nodes under a use, so no change to those can be ruled out."""
    is_registry = new.solver.purpose is Purpose.REGISTRIES and (old.registers or new.registers)
    return new.done and not is_registry and _outcome(old) == _outcome(new)


def _outcome(node: Node) -> tuple[object, ...]:
    changes = node.changes, node.finals, node.changes_unseen
    return node.value, node.answer, changes, node.processes, node.deferred
