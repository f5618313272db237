"""Whether a stored value would come back if it were dropped, as what a cache holds does."""

from flake8_effects.catalog import housekeeping_names
from flake8_effects.catalog.holes import CHOSEN
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.solver.nodes import Node, callees, nodes_under


def is_a_time(value: Value) -> bool:
    return all(
        (type(atom) is k.Number or (type(atom) is k.LibraryObject and "date" in atom.type_name))
        and atom.marks & m.RANDOM
        for atom in value
    )


def holds_a_result(value: Value) -> bool:
    """Whether any of it was read or worked out, and is no constant, time or word as given."""
    return any(_is_a_result(leaf) for atom in value for leaf in _leaves(atom))


def is_made_up(node: Node, value: Value) -> bool:
    """Whether it holds a serial number or a random name, or a time that dates no result."""
    marks = v.marks_within(value)
    if not marks & (m.RANDOM | m.TALLY):
        return False
    if not holds_a_result(value):
        return True
    leaves = [leaf for atom in value for leaf in _leaves(atom) if not is_a_time((leaf,))]
    if any(isinstance(leaf, k.Scalar) and leaf.marks & m.TALLY for leaf in leaves):
        return True
    # A time that was turned into text looks as random as a name does.
    labels = (fact.label for each in nodes_under(node, callees) for fact in each.facts)
    return any(leaf.marks & m.RANDOM and not isinstance(leaf, k.Vague) for leaf in leaves) and any(
        housekeeping_names.is_among(label, "minting") for label in labels
    )


@memoised
def _leaves(atom: Atom) -> frozenset[Atom]:
    is_tracked = type(atom) is k.Instance and not atom.marks & m.UNTRACKED
    if not is_tracked and not isinstance(atom, k.Container | k.Run):
        return frozenset({atom})
    return frozenset().union(*(_leaves(each) for part in atom.parts for each in part))


def _is_a_result(leaf: Atom) -> bool:
    if not isinstance(leaf, k.Scalar | k.LibraryObject):
        return leaf is not v.ABSENT and not leaf.marks & m.ARGUMENT
    is_given = type(leaf) is k.Text and leaf.text == CHOSEN
    return not (is_given or v.is_constant(leaf) or leaf.marks & (m.RANDOM | m.TALLY))
