"""Tying a low-level tool to its own branch of a dispatcher, by calling that with its name."""

from typing import NamedTuple

from msgspec.structs import replace

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Items, Value
from flake8_effects.inference.evaluator import Evaluator, Trace
from flake8_effects.inference.roots import Entry
from flake8_effects.inference.solver.nodes import Node, callees, nodes_under
from flake8_effects.inference.symbols.scopes import FunctionScope, Scope
from flake8_effects.project.store import digest

_NO_SUCH_TOOL = "\0"


class Dispatcher(NamedTuple):
    function: FunctionScope
    handler: Value
    takes_params: bool  # (context, params) as in mcp 2, not (name, arguments)

    def entry_for(self, tool: str) -> Entry:
        name = v.marked(v.constant(tool), m.ROUTED)
        arguments = v.marked((c.mapping({}, v.ANY_TEXT, v.ANY_DATA),), m.INPUT | m.ARGUMENT)
        given: Items = (name, arguments)
        if self.takes_params:
            context = k.LibraryObject("mcp.shared.context.RequestContext", marks=m.SHARED)
            given = (
                (context,),
                (c.mapping({"name": name, "arguments": arguments}, marks=m.RECORD),),
            )
        return Entry(self.function, self.handler, given, is_served=True)


class Branch(NamedTuple):
    entries: list[Entry]  # the calls that handle the tool
    function: FunctionScope | None  # the one handler that they call, or else the dispatcher
    trace: Trace


class Routing(NamedTuple):
    """Who may handle a tool that is only defined, and some other names that they handle."""

    tool: str
    dispatchers: tuple[Dispatcher, ...]
    siblings: tuple[str, ...]

    @property
    def fingerprint(self) -> str:
        entries = (each.entry_for(self.tool) for each in self.dispatchers)
        return digest(*self.siblings, *(entry.fingerprint for entry in entries))

    def branch(self, evaluator: Evaluator) -> Branch:
        entries, evidence, function = [], [], None
        for dispatcher in self.dispatchers:
            names = (self.tool, _NO_SUCH_TOOL, *self.siblings)
            own, idle, *siblings = (evaluator.route(dispatcher.entry_for(name)) for name in names)
            evidence += [own, idle, *siblings]
            if siblings and _path(own) == _path(idle):
                continue
            peers = tuple(map(dispatcher.entry_for, names[1:])) if self.siblings else ()
            entries.append(replace(dispatcher.entry_for(self.tool), peers=peers))
            function = (
                function or _only_handler(self.tool, own, idle, siblings) or dispatcher.function
            )
        return Branch(entries, function, Trace.of(evidence))


def _only_handler(tool: str, own: Node, idle: Node, siblings: list[Node]) -> FunctionScope | None:
    handlers = _first_new_calls(own, _scopes_under(idle))
    if len(handlers) > 1 and siblings:
        common = set.intersection(*map(_scopes_under, siblings))
        handlers = [scope for scope in handlers if scope not in common]
    if len(handlers) > 1:  # the others only keep its books, going by their names
        handlers = [scope for scope in handlers if f"_{tool}_" in f"_{scope.name}_"]
    return only if len(handlers) == 1 and isinstance(only := handlers[0], FunctionScope) else None


def _scopes_under(root: Node) -> set[Scope]:
    return {node.scope for node in nodes_under(root, callees)}


def _path(root: Node) -> set[object]:
    """What a call did, in a form that does not depend on its arguments."""
    return {
        (node.scope, mark)
        for node in nodes_under(root, callees)
        for mark in (
            *(fact.at for fact in node.facts),
            *((edge.at, edge.node.scope) for edge in node.edges),
            node.cost,
        )
    }


def _first_new_calls(root: Node, common: set[Scope]) -> list[Scope]:
    def is_passed(node: Node) -> bool:
        return node is root or node.scope in common or _is_wrapper(node.scope)

    reached = nodes_under(root, lambda node: callees(node) if is_passed(node) else ())
    return list(dict.fromkeys(node.scope for node in reached if not is_passed(node)))


def _is_wrapper(scope: Scope) -> bool:
    return isinstance(scope, FunctionScope) and (
        scope.name == "<lambda>" or "wraps" in scope.decorator_names
    )
