"""Every declared function and every tool of a project."""

from collections.abc import Iterator
from typing import NamedTuple

from flake8_effects.declarations import claims
from flake8_effects.inference import (
    Entry,
    Evaluator,
    FunctionScope,
    Position,
    Routing,
    Scope,
    Tool,
    find_registered,
)
from flake8_effects.syntax import forms
from flake8_effects.syntax.effects_comments import Words, read_words
from flake8_effects.syntax.queries import forms_in


class Subject(NamedTuple):
    """Something that makes claims, or a tool that could."""

    place: Position
    tool: str | None
    function: FunctionScope | None
    stated: claims.Stated
    problems: tuple[str, ...]
    entries: tuple[Entry, ...] = ()
    routing: Routing | None = None
    unseen: FunctionScope | None = None  # as in `Tool`


class Discovery(NamedTuple):
    subjects: dict[str, list[Subject]]  # by file
    assumptions: dict[str, list[Position]]
    abandoned: list[Scope]


def discover(evaluator: Evaluator, files: list[str]) -> Discovery:
    registered = find_registered(evaluator, files)
    words: dict[FunctionScope, list[Words]] = {}
    subjects: list[Subject] = []
    assumptions: dict[str, list[Position]] = {}
    for place, said, signed in (each for unit in registered.commented for each in _comments(unit)):
        if signed:
            words.setdefault(signed, []).append(said)
        elif problems := _statement_problems(said):
            subjects.append(Subject(place, None, None, {}, problems))
        if said.assume and not claims.comment_problems(said):
            assumptions.setdefault(place.scope.module.path, []).append(place)
    for claim in registered.claims:
        before = words.get(claim.function, ())
        words[claim.function] = list(dict.fromkeys([*before, claims.from_decorator(claim)]))
    subjects += _merged(list(filter(None, map(_subject_of, registered.tools))), words)
    by_file: dict[str, list[Subject]] = {}
    for subject in subjects:
        by_file.setdefault(subject.place.scope.module.path, []).append(subject)
    return Discovery(by_file, assumptions, registered.abandoned)


def _comments(unit: Scope) -> Iterator[tuple[Position, Words, FunctionScope | None]]:
    """Each with the function on whose signature it stands, if it does."""
    seen: set[int] = set()
    for scope in reversed(list(unit.with_descendants())):
        if isinstance(scope, FunctionScope):
            for comment in scope.form.comments:
                yield Position(scope, scope.at), read_words(comment), scope
        for form in forms_in(scope.body, forms.Commented):
            if form.at not in seen:
                seen.add(form.at)
                yield Position(scope, form.at), read_words(form.text), None


def _statement_problems(words: Words) -> tuple[str, ...]:
    if words.assume:
        return tuple(claims.comment_problems(words))
    if words.unknown:  # prose that happens to start with the word
        is_near = words.unknown[0].lower().startswith("as") and not words.is_empty
        return tuple(claims.comment_problems(words)) if is_near else ()
    if words.is_empty:
        return ()
    return ("a declaration belongs on a signature; on a statement, write `# effects: assume ...`",)


def _subject_of(tool: Tool) -> Subject | None:
    stated, problems = claims.from_hints(tool.hints)
    if tool.is_registered_again and not stated:
        return None
    if tool.hints and _uses_mcp_1(tool.place.scope.module):
        problems += claims.ignored_by_mcp_1(tool.hints)
    return Subject(
        tool.place,
        tool.name,
        tool.function,
        stated,
        tuple(problems),
        tool.entries,
        tool.routing,
        tool.unseen,
    )


def _uses_mcp_1(module: Scope) -> bool:
    """An import that is tried among others says nothing of the version."""
    imports = (each for each in module.body if type(each) is forms.ImportFrom)
    return any(each.dotted == "mcp.server.fastmcp" for each in imports)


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
            place = Position(function, function.at)
            tools.append(Subject(place, None, function, stated, tuple(problems), entries))
    return tools
