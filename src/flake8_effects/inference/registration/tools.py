"""From what set-up code registered to a project's tools, handlers and claims."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from flake8_effects.catalog.holes import shown
from flake8_effects.catalog.model import Word
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import join, join_all
from flake8_effects.inference.domain.strings import plain
from flake8_effects.inference.evaluator import Evaluator
from flake8_effects.inference.registration.classes import ClassFinder, ToolClass
from flake8_effects.inference.registration.dispatch import Dispatcher, Routing
from flake8_effects.inference.registration.found import Found
from flake8_effects.inference.registration.literals import Claim, HintTable, claim_of, hint_tables
from flake8_effects.inference.registration.policies import Member, Policies
from flake8_effects.inference.registration.search import Search
from flake8_effects.inference.registration.setup_code import SetupRunner
from flake8_effects.inference.registration.templates import method_left_to
from flake8_effects.inference.registration.withheld import Withheld
from flake8_effects.inference.roots import Entry
from flake8_effects.inference.solver.modes import Pin
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope, Position, Scope

_SIBLINGS = 3


class Tool(NamedTuple):
    place: Position
    name: str
    function: FunctionScope | None
    hints: list[HintTable] | None
    model: str = ""  # its framework's file, where that is known
    words: tuple[Word, ...] = ()
    # `add_tool(method)` may only hand over what a decorator has already made a tool.
    is_registered_again: bool = False
    entries: tuple[Entry, ...] = ()
    routing: Routing | None = None  # for a low-level definition
    # For a tool whose class the project's own base serves: the handler that all such tools share.
    shared: Entry | None = None
    ways: tuple[Found, ...] = ()


class Handler(NamedTuple):
    """One that its protocol calls safe."""

    place: Position
    function: FunctionScope
    kind: str
    entry: Entry


class _Identity(NamedTuple):
    place: Position
    is_definition: bool
    function: FunctionScope | None
    name: str


class Registered:
    """All that a project's set-up code, and its classes, register."""

    def __init__(self, evaluator: Evaluator, files: list[str], wants_handlers: bool) -> None:
        self._evaluator = evaluator
        self.search = Search(evaluator, files, wants_handlers)
        runner, finder = SetupRunner(evaluator, self.search), ClassFinder(evaluator, self.search)
        runner.run()
        self._found, self._lines = runner.found, runner.lines
        self._classes = list(finder.find())
        self._policies = Policies(self._found, evaluator.program.tree, self.search.packages)
        self._withheld = cache(lambda pin: Withheld(evaluator, self.search, self._found, pin))
        self.abandoned = runner.abandoned + finder.abandoned  # code that passes the budget

    def claims(self) -> Iterator[Claim]:
        for made in (each.registration for each in self._of_kind("claim")):
            cls = v.only(made.handler, k.Class)
            subject = cls.scope if cls else made.decorating or v.first_function(made.handler)
            if subject:
                yield claim_of(subject, made)

    def is_withheld(self, tool: Tool, pin: Pin) -> bool:
        return self._withheld(pin).includes(tool.name, list(tool.ways))

    def _of_kind(self, *kinds: str) -> list[Found]:
        return [each for each in self._found if each.registration.kind in kinds]

    def handlers(self) -> Iterator[Handler]:
        views = {each.cls for each in self._classes if each.model.safe}
        found: dict[FunctionScope, list[Found]] = {}
        for each in self._of_kind("handler"):
            made = each.registration
            for function in filter(None, _by_function(made.handler, made.decorating)):
                found.setdefault(function, []).append(each)
        for function, ways in found.items():
            made = ways[0].registration
            if all(each.registration.terms.safe for each in ways):
                handler = _by_function(made.handler, made.decorating)[function]
                entry = Entry(
                    function,
                    handler,
                    None,
                    True,
                    made.hooks,
                    made.schemas,
                    function.parent in views,
                )
                yield Handler(ways[0].place, function, made.terms.safe, entry)
        inherited = {
            method: Handler(Position(method, method.at), method, each.model.safe, entry)
            for each in self._classes
            for method, entry in zip(each.methods, each.entries, strict=True)
            if each.model.safe and method not in found
        }
        yield from inherited.values()

    def tools(self) -> Iterator[Tool]:
        grouped, dispatchers = _grouped(self._of_kind("tool", "definition")), self._dispatchers()
        decorated = {
            each.function: each.name for each in grouped if each.place.scope is each.function
        }
        defined = tuple(dict.fromkeys(each.name for each in grouped if each.is_definition))
        amendments = self._of_kind("amendment")
        for identity, ways in grouped.items():
            tool = self._tool(identity, ways, amendments)
            place, function, name = tool.place, tool.function, tool.name
            if identity.is_definition:
                near = [each for each in dispatchers if each.function.module is place.scope.module]
                siblings = tuple(each for each in defined if each != name)[:_SIBLINGS]
                routing = Routing(name, tuple(near or dispatchers), siblings)
                yield tool._replace(entries=(), routing=routing if dispatchers else None)
            elif _is_on_a_class(place):
                yield from self._served_by_its_base(tool)
            else:
                is_renamed = function and name not in (function.name, decorated.get(function))
                is_lost = function is None and name == "{}" and not _is_foreign(tool.entries[0])
                was_decorated = function in decorated or (is_lost and bool(decorated))
                is_again = was_decorated and place.scope is not function and not is_renamed
                yield tool._replace(is_registered_again=is_again)
        yield from (self._class_tool(each) for each in self._classes if not each.model.safe)

    def _tool(self, identity: _Identity, ways: dict[Found, Value], amendments: list[Found]) -> Tool:
        place, _, function, name = identity
        made = [each.registration for each in ways]
        later = [
            each.options
            for each in (found.registration for found in amendments)
            if v.only_text(each.name) == name and v.first_function(each.handler) is function
        ]
        hints = join_all(later or (each.options for each in made))
        entry = Entry(
            function or place.scope,
            join_all(ways.values()) or (() if function else v.ANYTHING),
            is_served=True,
            takes_json=bool(v.of_kind(hints, k.Mapping)) and not any(each.hooks for each in made),
            hooks=join_all(each.hooks for each in made),
            schemas=join_all(each.schemas for each in made),
        )
        model, said = made[0].terms.model, [each.terms.words for each in made]
        # Approval counts where it may be asked, and another word only where it is always said.
        words = [
            w for w in Word if (any if w is Word.APPROVAL else all)(w in each for each in said)
        ]
        words += self._policies.words_for(Member(name, model, place.scope.module.path, function))
        return Tool(
            place,
            name,
            function,
            hint_tables(hints),
            model,
            tuple(words),
            entries=(entry,),
            ways=tuple(ways),
        )

    def _served_by_its_base(self, tool: Tool) -> Iterator[Tool]:
        cls, line = tool.place.scope, self._lines[tool.place.scope]
        method = tool.function and method_left_to(self._evaluator.program, tool.function, line)
        if method:
            entry = Entry(method, is_served=True)
            place = _place_of(cls, method)
            yield tool._replace(
                place=place, function=method, entries=(entry,), shared=tool.entries[0]
            )
        else:
            yield tool

    def _class_tool(self, found: ToolClass) -> Tool:
        cls, model, method = found.cls, found.framework.model, found.methods[0]
        words = self._policies.words_for(Member(found.name, model, cls.module.path, cls))
        place = _place_of(cls, method)
        return Tool(place, found.name, method, [], model, tuple(words), entries=found.entries)

    def _dispatchers(self) -> list[Dispatcher]:
        handlers: dict[tuple[FunctionScope, bool], Value] = {}
        for made in (each.registration for each in self._of_kind("dispatcher")):
            if function := v.first_function(made.handler):
                key = function, bool(made.name)
                handlers[key] = join(handlers.get(key, ()), made.handler)
        return [Dispatcher(function, each, style) for (function, style), each in handlers.items()]


def _is_foreign(entry: Entry) -> bool:
    """Whether its handler comes from a library, and so is none of the project's own tools."""
    return any(
        isinstance(atom, k.LibraryName | k.Foreign) and not atom.marks & m.UNTYPED
        for atom in entry.handler
    )


def _place_of(cls: Scope, method: FunctionScope) -> Position:
    """Classes that inherit one method are still tools of their own."""
    return Position(method, method.at) if method.parent is cls else Position(cls, cls.at)


def _grouped(found: list[Found]) -> dict[_Identity, dict[Found, Value]]:
    """All the ways in which each tool is registered, each with its handler."""
    grouped: dict[_Identity, dict[Found, Value]] = {}
    for each in found:
        made = each.registration
        for function, part in _by_function(made.handler, made.decorating).items():
            for name in _tool_names(made.name, function, each.place):
                identity = _Identity(each.place, made.kind == "definition", function, name)
                grouped.setdefault(identity, {})[each] = part
    # A decorator that only adds an option, such as approval, names no tool of its own.
    for identity, ways in list(grouped.items()):
        is_an_option = all(w.registration.terms.words and not w.registration.name for w in ways)
        if is_an_option and identity.place.scope is identity.function:
            same = [each for each in grouped if each[:3] == identity[:3] and each != identity]
            for other in same[:1]:
                grouped[other] |= grouped.pop(identity)
    return grouped


def _is_on_a_class(place: Position) -> bool:
    return isinstance(place.scope, ClassScope) and place.at == place.scope.at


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
