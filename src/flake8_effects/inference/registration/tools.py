"""From what set-up code registered to a project's tools and claims."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from flake8_effects.catalog.holes import shown
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import join
from flake8_effects.inference.domain.strings import plain
from flake8_effects.inference.evaluator import Evaluator
from flake8_effects.inference.registration.dispatch import Dispatcher, Routing
from flake8_effects.inference.registration.found import Found
from flake8_effects.inference.registration.literals import Claim, HintTable, claim_of, hint_tables
from flake8_effects.inference.registration.search import Search
from flake8_effects.inference.registration.setup_code import SetupRunner
from flake8_effects.inference.roots import Entry
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope, Position, Scope
from flake8_effects.syntax import forms
from flake8_effects.syntax.source import SourceError

_SIBLINGS = 3


class Tool(NamedTuple):
    place: Position
    name: str
    function: FunctionScope | None
    hints: list[HintTable] | None
    # `add_tool(method)` may only hand over what a decorator has already made a tool.
    is_registered_again: bool
    entries: tuple[Entry, ...] = ()
    routing: Routing | None = None  # for a low-level definition
    # For a tool that is a class: the handler that all such tools share, which is not evaluated.
    unseen: FunctionScope | None = None


class Registered(NamedTuple):
    tools: list[Tool]
    claims: list[Claim]
    commented: list[Scope]  # the outlines and outermost functions with an `# effects:` comment
    abandoned: list[Scope]  # set-up code that passes the budget


class _Identity(NamedTuple):
    place: Position
    is_definition: bool
    function: FunctionScope | None
    name: str


def find_registered(evaluator: Evaluator, files: list[str]) -> Registered:
    search = Search(evaluator, files)
    runner = SetupRunner(evaluator, search)
    runner.run()
    claims = [
        claim_of(function, made)
        for made in (each.registration for each in runner.found)
        if made.kind == "claim" and (function := made.decorating or v.first_function(made.handler))
    ]
    commented = [
        scope
        for path in search.marked("comment")
        for key in search.units_marked(path, "comment")
        if (scope := search.load(path, key))
    ]
    return Registered(list(_tools(evaluator, runner.found)), claims, commented, runner.abandoned)


def _grouped(found: list[Found]) -> dict[_Identity, tuple[Value, Value]]:
    """Each tool's handler and hints, over all the ways in which it is registered."""
    grouped: dict[_Identity, tuple[Value, Value]] = {}
    for made, place, _, _ in found:
        if made.kind not in ("tool", "definition"):
            continue
        for function, part in _by_function(made.handler, made.decorating).items():
            for name in _tool_names(made.name, function, place):
                identity = _Identity(place, made.kind == "definition", function, name)
                handler, hints = grouped.get(identity, ((), ()))
                grouped[identity] = join(handler, part), join(hints, made.options)
    return grouped


def _tools(evaluator: Evaluator, found: list[Found]) -> Iterator[Tool]:
    grouped, dispatchers = _grouped(found), _dispatchers(found)
    decorated = {each.function for each in grouped if each.place.scope is each.function}
    classes = [each.place.scope for each in grouped if isinstance(each.place.scope, ClassScope)]
    defined = tuple(dict.fromkeys(each.name for each in grouped if each.is_definition))
    for (place, is_definition, function, name), (handler, hints) in grouped.items():
        was_decorated = function in decorated or (function is None and bool(decorated))
        is_again = was_decorated and not is_definition and place.scope is not function
        tool = Tool(place, name, function, hint_tables(hints), is_again)
        if is_definition:
            near = [each for each in dispatchers if each.function.module is place.scope.module]
            siblings = tuple(each for each in defined if each != name)[:_SIBLINGS]
            routing = Routing(name, tuple(near or dispatchers), siblings)
            yield tool._replace(routing=routing if dispatchers else None)
        elif _is_on_a_class(place):
            if method := _own_method(evaluator, place.scope, classes):
                place, entries = Position(method, method.at), (Entry(method),)
                yield tool._replace(place=place, function=method, entries=entries, unseen=function)
        elif function:
            yield tool._replace(entries=(Entry(function, handler),))
        else:
            yield tool._replace(entries=(Entry(place.scope, handler or v.ANYTHING),))


def _is_on_a_class(place: Position) -> bool:
    return isinstance(place.scope, ClassScope) and place.at == place.scope.at


def _own_method(evaluator: Evaluator, cls: Scope, tools: list[ClassScope]) -> FunctionScope | None:
    """What a tool that is a class does: the public method that most such classes define."""
    stubs = (each for tool in tools for each in tool.body if type(each) is forms.Stub)
    names = Counter(stub.name for stub in stubs if stub.name[0] != "_")
    wanted = [name for name, _ in names.most_common(1)]
    keys = [each.unit for each in cls.body if type(each) is forms.Stub and each.name in wanted]
    try:
        return evaluator.program.function(cls.module, keys[-1]) if keys else None
    except SourceError:
        return None


def _by_function(
    handler: Value, decorating: FunctionScope | None
) -> dict[FunctionScope | None, Value]:
    if decorating:
        return {decorating: handler}
    parts: dict[FunctionScope | None, Value] = {}
    for atom in handler:
        function = v.function_in(atom)
        parts[function] = (*parts.get(function, ()), atom)
    return parts or {None: ()}


def _tool_names(name: Value, function: FunctionScope | None, place: Position) -> list[str]:
    texts = [atom.text for atom in v.of_kind(name, k.Text)]
    if texts and all(map(v.is_exact_text, texts)):
        return texts[: 1 if function else None]
    if _is_on_a_class(place):
        return [place.scope.name]
    return [function.name if function else shown(plain(texts[0])) if texts else "{}"]


def _dispatchers(found: list[Found]) -> list[Dispatcher]:
    handlers: dict[tuple[FunctionScope, bool], Value] = {}
    for made in (each.registration for each in found):
        if made.kind == "dispatcher" and (function := v.first_function(made.handler)):
            key = function, bool(made.name)
            handlers[key] = join(handlers.get(key, ()), made.handler)
    return [Dispatcher(function, handler, style) for (function, style), handler in handlers.items()]
