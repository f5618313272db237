"""What one evaluation leaves behind: a function for one set of arguments, or one look-up."""

from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from flake8_effects.inference.scopes import FunctionScope, Scope
from flake8_effects.inference.values import Atom, Value
from flake8_effects.inference.vocabulary import Words
from flake8_effects.results import Behaviour

if TYPE_CHECKING:
    from flake8_effects.inference.graph import Solver

Compute = Callable[["Solver", "Node"], Value]


class Assumption(NamedTuple):
    scope: Scope
    at: int
    words: Words


class Setting(NamedTuple):
    """What holds where a call or a fact stands."""

    assumption: Assumption | None = None
    missing: tuple[str, ...] = ()  # state that was just found to be unset
    decorating: FunctionScope | None = None
    is_unsure: bool = False  # in a special method that may or may not be run

    def lacking(self, state: tuple[str, ...]) -> "Setting":
        missing = tuple(dict.fromkeys(self.missing + state)) if self.missing else state
        return Setting(self.assumption, missing, self.decorating, self.is_unsure)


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
        "asked",
        "called",
        "changes",
        "changes_unseen",
        "compute",
        "cost",
        "done",
        "edges",
        "extra",
        "facts",
        "fills",
        "finals",
        "functions",
        "has_facts",
        "index",
        "is_precise",
        "is_tangled",
        "key",
        "low",
        "mask",
        "own",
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
        "views",
        "was_diverted",
    )

    def __init__(
        self,
        solver: "Solver",
        key: Hashable,
        scope: Scope,
        compute: Compute,
        active: int = 0,
        own: int = 0,
    ) -> None:
        self.solver = solver
        self.key: Any = key
        self.slot = key  # where it is in the memo
        self.scope = scope
        self.compute = compute
        self.index = self.low = 0
        self.active = active  # the functions above it
        self.own = self.called = own  # itself, and with those that it calls directly
        self.asked: set[int] = set()  # the numbers of the questions that it asked itself
        self.uses: dict[Node, None] = {}  # in the order of asking
        self.done = self.recursive = self.was_diverted = self.is_precise = False
        self.value: Value = ()
        self.extra: Any = None
        self.fills: frozenset[str] | None = None  # the state that it and its callees set up
        self.views: dict[Any, Any] | None = None  # for summaries, by what the calls above say
        self.cost = 1
        self.start_round()
        # Once it is done, these cover all that is under it.
        self.functions = self.mask = 0
        self.registers = self.has_facts = False
        self.is_tangled = False  # whether it is in a cycle with others

    def start_round(self) -> None:
        self.facts: dict[Fact, None] = {}
        self.edges: dict[Edge, None] = {}
        self.registrations: tuple[Registration, ...] = ()
        self.stores: tuple[tuple[str, Atom], ...] = ()  # what was added to which shared container
        self.changes: tuple[Atom, ...] = ()  # the caller's objects, as changed
        self.changes_unseen = False  # whether it changed an object that nothing keeps track of
        self.finals: tuple[tuple[Value, Value], ...] = ()  # arguments, before and after
        self.variables: dict[Any, Value | None] | None = None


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
