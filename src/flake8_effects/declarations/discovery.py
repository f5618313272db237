"""Every declared function and every tool of a project."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from flake8_effects.catalog.holes import shown
from flake8_effects.declarations import claims
from flake8_effects.declarations.searching import Search
from flake8_effects.declarations.setup_code import Found, SetupRunner
from flake8_effects.inference import classes
from flake8_effects.inference import values as v
from flake8_effects.inference.joins import join
from flake8_effects.inference.roots import Entry, Evaluator
from flake8_effects.inference.scopes import ClassScope, FunctionScope, Scope
from flake8_effects.inference.texts import plain
from flake8_effects.inference.values import Value
from flake8_effects.inference.vocabulary import Words, read_words
from flake8_effects.inference.walking import forms_in
from flake8_effects.project.questions import UnitsMentioning
from flake8_effects.syntax.source import SourceError

Position = tuple[Scope, int]


class Dispatcher(NamedTuple):
    function: FunctionScope
    handler: Value
    takes_params: bool  # (context, params) as in mcp 2, not (name, arguments)


class Subject(NamedTuple):
    """Something that makes claims, or a tool that could."""

    place: Position
    tool: str | None
    function: FunctionScope | None
    stated: claims.Stated
    problems: tuple[str, ...]
    entries: tuple[Entry, ...] = ()
    # For a low-level definition: who may handle it, and the other names that they handle.
    dispatchers: tuple[Dispatcher, ...] = ()
    siblings: tuple[str, ...] = ()
    # For a tool that is a class: the handler that all such tools share, which is not evaluated.
    unseen: FunctionScope | None = None


class Discovery(NamedTuple):
    subjects: dict[str, list[Subject]]  # by file
    assumptions: dict[str, list[Position]]
    abandoned: list[Scope]


def discover(evaluator: Evaluator, files: list[str]) -> Discovery:
    search = Search(evaluator, files)
    runner = SetupRunner(evaluator, search)
    runner.run()
    words: dict[FunctionScope, list[Words]] = {}
    subjects: list[Subject] = []
    assumptions: dict[str, list[Position]] = {}
    for scope, at, said, is_signature in _comments(search, evaluator):
        if is_signature and isinstance(scope, FunctionScope):
            words.setdefault(scope, []).append(said)
        elif problems := _statement_problems(said):
            subjects.append(Subject((scope, at), None, None, {}, problems))
        if said.assume and not claims.comment_problems(said):
            assumptions.setdefault(scope.module.path, []).append((scope, at))
    for found in runner.found:
        kind, handler, name, options, _, setting = found.registration
        if kind == "claim" and (function := setting.decorating or classes.first_function(handler)):
            said = claims.from_decorator(name[0].tag, options)
            words[function] = list(dict.fromkeys([*words.get(function, ()), said]))
    subjects += _merged(list(_tools(evaluator, runner.found)), words)
    by_file: dict[str, list[Subject]] = {}
    for subject in subjects:
        by_file.setdefault(subject.place[0].module.path, []).append(subject)
    return Discovery(by_file, assumptions, runner.abandoned)


def _comments(search: Search, evaluator: Evaluator) -> Iterator[tuple[Scope, int, Words, bool]]:
    for path in search.marked("comment"):
        for key in evaluator.world.tree.ask(UnitsMentioning(path, "marks", "comment")):
            outer = search.load(path, key)
            seen: set[int] = set()
            for scope in reversed(list(outer.with_descendants())) if outer else ():
                for comment in scope.form["comments"] if isinstance(scope, FunctionScope) else ():
                    yield scope, scope.at, read_words(comment), True
                for form in forms_in(scope.body, "comment"):
                    if len(form) == 4 and form[1] not in seen:
                        seen.add(form[1])
                        yield scope, form[1], read_words(form[2]), False


def _statement_problems(words: Words) -> tuple[str, ...]:
    if words.assume:
        return tuple(claims.comment_problems(words))
    if words.unknown:  # prose that happens to start with the word
        is_near = words.unknown[0].lower().startswith("as") and not words.is_empty
        return tuple(claims.comment_problems(words)) if is_near else ()
    if words.is_empty:
        return ()
    return ("a declaration belongs on a signature; on a statement, write `# effects: assume ...`",)


def _merged(tools: list[Subject], words: dict[FunctionScope, list[Words]]) -> list[Subject]:
    """A tool that is declared on its own `def` is one subject with the function's other claims."""
    on_def = {
        s.function: n
        for n, s in enumerate(tools)
        if s.function and s.place == (s.function, s.function.at)
    }
    for function, said in words.items():
        stated, problems = claims.combined(said)
        if not stated and not problems:
            continue
        entries = (Entry(function),) if stated else ()
        if function in on_def:
            tool = tools[on_def[function]]
            tools[on_def[function]] = tool._replace(
                stated=stated | tool.stated,
                problems=(*problems, *tool.problems),
                entries=entries + tool.entries,
            )
        else:
            tools.append(
                Subject((function, function.at), None, function, stated, tuple(problems), entries)
            )
    return tools


def _tools(evaluator: Evaluator, found: list[Found]) -> Iterator[Subject]:
    grouped: dict[tuple[Position, str, FunctionScope | None, str], tuple[Value, Value]] = {}
    for each in found:
        kind, handler, name, hints, _, setting = each.registration
        if kind not in ("tool", "definition"):
            continue
        for function, part in _by_function(handler, setting.decorating).items():
            for tool in _tool_names(name, function, each.place):
                before = grouped.get((each.place, kind, function, tool), ((), ()))
                grouped[each.place, kind, function, tool] = (
                    join(before[0], part),
                    join(before[1], hints),
                )
    decorated = {function for (scope, _), _, function, _ in grouped if scope is function}
    dispatchers = _dispatchers(found)
    tool_classes = [scope for (scope, _), *_ in grouped if isinstance(scope, ClassScope)]
    defined = tuple(dict.fromkeys(tool for _, kind, _, tool in grouped if kind == "definition"))
    for (place, kind, function, tool), (handler, hints) in grouped.items():
        stated, problems = claims.from_hints(hints)
        if (
            place[0] is not function
            and not stated
            and _is_registered_again(function, decorated, kind)
        ):
            continue
        if _uses_mcp_1(place[0].module):
            problems += claims.ignored_by_mcp_1(hints)
        subject = Subject(place, tool, function, stated, tuple(problems))
        if kind == "definition":
            near = [each for each in dispatchers if each.function.module is place[0].module]
            siblings = tuple(name for name in defined if name != tool)[:3]
            yield subject._replace(dispatchers=tuple(near or dispatchers), siblings=siblings)
        elif isinstance(place[0], ClassScope) and place[1] == place[0].at:
            method = _own_method(evaluator, place[0], tool_classes)
            if method:
                entries = (Entry(method),)
                yield subject._replace(
                    place=(method, method.at), function=method, entries=entries, unseen=function
                )
        elif function:
            yield subject._replace(entries=(Entry(function, handler),))
        else:
            yield subject._replace(entries=(Entry(place[0], handler or v.ANYTHING),))


def _uses_mcp_1(module: Scope) -> bool:
    """An import that is tried among others says nothing of the version."""
    return any(each[0] == "from" and each[3] == "mcp.server.fastmcp" for each in module.body)


def _own_method(
    evaluator: Evaluator, cls: ClassScope, tools: list[ClassScope]
) -> FunctionScope | None:
    """What a tool that is a class does: the public method that most such classes define."""
    names = Counter(s[2] for each in tools for s in each.body if s[0] == "stub" and s[2][0] != "_")
    wanted = [name for name, _ in names.most_common(1)]
    keys = [s[3] for s in cls.body if s[0] == "stub" and s[2] in wanted]
    try:
        return evaluator.world.function(cls.module, keys[-1]) if keys else None
    except SourceError:
        return None


def _is_registered_again(
    function: FunctionScope | None, decorated: Collection[object], kind: str
) -> bool:
    """`add_tool(method)` only hands over what a decorator has already made a tool."""
    return kind == "tool" and (function in decorated or (function is None and bool(decorated)))


def _by_function(
    handler: Value, decorating: FunctionScope | None
) -> dict[FunctionScope | None, Value]:
    if decorating:
        return {decorating: handler}
    parts: dict[FunctionScope | None, Value] = {}
    for atom in handler:
        function = classes.function_in(atom)
        parts[function] = (*parts.get(function, ()), atom)
    return parts or {None: ()}


def _tool_names(name: Value, function: FunctionScope | None, place: Position) -> list[str]:
    texts = [atom for atom in name if atom.kind == v.STR]
    if texts and all(map(v.is_constant, texts)):
        return [atom.tag for atom in texts[: 1 if function else None]]
    if isinstance(place[0], ClassScope) and place[1] == place[0].at:
        return [place[0].name]
    return [function.name if function else shown(plain(texts[0].tag)) if texts else "{}"]


def _dispatchers(found: list[Found]) -> list[Dispatcher]:
    handlers: dict[tuple[FunctionScope, bool], Value] = {}
    for each in found:
        kind, handler, name, _, _, _ = each.registration
        if kind == "dispatcher" and (function := classes.first_function(handler)):
            key = function, bool(name)
            handlers[key] = join(handlers.get(key, ()), handler)
    return [Dispatcher(function, handler, style) for (function, style), handler in handlers.items()]
