"""Tying a low-level tool to its own branch of a dispatcher, by calling that with its name."""

from typing import NamedTuple

from flake8_effects.declarations.discovery import Dispatcher, Subject
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.nodes import Node, callees, nodes_under
from flake8_effects.inference.roots import Entry, Evaluator
from flake8_effects.inference.scopes import FunctionScope, Scope

_NO_SUCH_TOOL = "\0"


def entry_for(dispatcher: Dispatcher, tool: str) -> Entry:
    arguments = v.marked((c.mapping({}, v.ANY_TEXT, v.one(v.DATA)),), v.INPUT | v.ARGUMENT)
    given = (v.marked(v.constant(tool), v.ROUTED), arguments)
    if dispatcher.takes_params:
        params = c.mapping(dict(zip(("name", "arguments"), given, strict=True)), marks=v.RECORD)
        given = (
            v.one(v.LIBRARY, "mcp.shared.context.RequestContext", ((), ()), v.SHARED),
            (params,),
        )
    return Entry(dispatcher.function, dispatcher.handler, given)


def _calls_under(root: Node) -> list[Node]:
    return nodes_under(root, callees)


def _trace(root: Node) -> set[object]:
    """What a call did, in a form that does not depend on its arguments."""
    return {
        (node.scope, mark)
        for node in _calls_under(root)
        for mark in (
            *(f.at for f in node.facts),
            *((e.at, e.node.scope) for e in node.edges),
            node.cost,
        )
    }


class Branch(NamedTuple):
    entries: list[Entry]  # the calls that handle the tool
    function: FunctionScope | None  # the one handler that they call, or else the dispatcher
    evidence: list[Node]


def branch_of(evaluator: Evaluator, subject: Subject) -> Branch:
    assert subject.tool is not None
    entries, evidence, function = [], [], None
    for dispatcher in subject.dispatchers:
        names = (subject.tool, _NO_SUCH_TOOL, *subject.siblings)
        own, idle, *siblings = (evaluator.route(entry_for(dispatcher, name)) for name in names)
        evidence += [own, idle, *siblings]
        if siblings and _trace(own) == _trace(idle):
            continue
        entries.append(entry_for(dispatcher, subject.tool))
        handlers = _first_new_calls(own, {node.scope for node in _calls_under(idle)})
        if len(handlers) > 1 and siblings:
            reached = [{node.scope for node in _calls_under(each)} for each in siblings]
            handlers = [scope for scope in handlers if not all(scope in each for each in reached)]
        only = handlers[0] if len(handlers) == 1 else None
        function = function or (only if isinstance(only, FunctionScope) else dispatcher.function)
    return Branch(entries, function, evidence)


def _first_new_calls(root: Node, common: set[Scope]) -> list[Scope]:
    def is_passed(node: Node) -> bool:
        return node is root or node.scope in common or _is_wrapper(node)

    reached = nodes_under(root, lambda node: callees(node) if is_passed(node) else ())
    return list(dict.fromkeys(node.scope for node in reached if not is_passed(node)))


def _is_wrapper(node: Node) -> bool:
    scope = node.scope
    return isinstance(scope, FunctionScope) and (
        scope.name == "<lambda>" or "wraps" in scope.decorator_names
    )
