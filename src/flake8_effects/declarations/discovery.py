"""Every declared function and every tool of a project."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from flake8_effects.declarations import claims, comments, subjects
from flake8_effects.declarations.functions import Declared, Functions
from flake8_effects.declarations.subjects import Subject
from flake8_effects.inference import (
    Evaluator,
    Flag,
    FunctionScope,
    Position,
    Registered,
    Scope,
    pin_named,
)
from flake8_effects.project.sources import OUTLINE


class Discovery(NamedTuple):
    subjects: dict[str, list[Subject]]  # by file
    assumptions: dict[str, list[Position]]
    abandoned: list[Scope]


def discover(evaluator: Evaluator, files: list[str], sought: Collection[str] = ()) -> Discovery:
    """`sought` holds those of SFX905 and SFX906 whose claims are wanted."""
    registered = Registered(evaluator, files, "SFX906" in sought)
    declared: Declared = {}
    places: dict[Scope, Position] = {}
    misplaced: list[Subject] = []
    assumptions: dict[str, list[Position]] = {}
    for place, words, subject in _comments(evaluator, registered):
        if subject:
            declared.setdefault(subject, []).append(words)
            places.setdefault(subject, place)
        elif problems := comments.problems_on_a_statement(words):
            misplaced.append(Subject(place, None, None, {}, problems))
        if words.assume and not claims.comment_problems(words):
            assumptions.setdefault(place.scope.module.path, []).append(place)
    for claim in registered.claims():
        before = declared.get(claim.subject, ())
        declared[claim.subject] = list(dict.fromkeys([*before, claims.from_decorator(claim)]))
    for scope, said in declared.items():
        if not isinstance(scope, FunctionScope) and (faults := claims.combined(said).problems):
            place = places.get(scope, Position(scope, scope.at))
            misplaced.append(Subject(place, None, None, {}, tuple(faults)))
    found = _merged(
        _tools(evaluator, registered, "SFX905" in sought),
        [
            *map(subjects.of_handler, registered.handlers()),
            *Functions(evaluator, registered.search, declared).subjects(),
        ],
    )
    by_file: dict[str, list[Subject]] = {}
    for each in misplaced + found:
        by_file.setdefault(each.place.scope.module.path, []).append(each)
    return Discovery(by_file, assumptions, registered.abandoned)


def _comments(evaluator: Evaluator, registered: Registered) -> Iterator[comments.Comment]:
    search = registered.search
    for path in search.marked("comment"):
        module = search.load(path, OUTLINE)
        text = evaluator.program.tree.source(path).text
        above = comments.above_the_module(module, text) if module else []
        yield from above
        taken = {each.place for each in above}
        for key in search.units_marked(path, "comment"):
            unit = search.load(path, key)
            inside = comments.in_unit(unit) if unit else ()
            yield from (each for each in inside if each.place not in taken)


def _tools(
    evaluator: Evaluator, registered: Registered, counts_approval: bool
) -> Iterator[Subject]:
    tree, frameworks = evaluator.program.tree, evaluator.program.catalog.frameworks
    modes = (name for name in tree.settings.read_only_when if "." in name)
    pins = {name: pin_named(evaluator, registered.search.files, name) for name in modes}
    for tool in registered.tools():
        subject = subjects.of_tool(tool, frameworks, counts_approval)
        if subject is None:
            continue
        is_in_a_test = tree.standing(tool.place.scope.module.path) == "test"
        for name, pin in () if is_in_a_test else pins.items():
            extra = Subject(tool.place, None, None, {})
            if pin is None:
                problem = f"`read-only-when` names `{name}`, which the project does not have"
                extra = extra._replace(problems=(problem,))
            elif not registered.is_withheld(tool, pin):
                extra = extra._replace(stated={"read_only_when": name}, flags=(Flag(pin=pin),))
            subject = subject.joined(extra)
        yield subject


def _merged(tools: Iterable[Subject], others: list[Subject]) -> list[Subject]:
    """All that is claimed on one `def` is one subject, with the last tool declared there."""
    found = list(tools)
    # A class that two servers offer is one tool, with the claims of the one that makes any.
    claiming = {(each.place, each.tool) for each in found if each.stated}
    found = [s for s in found if s.stated or not s.shared or (s.place, s.tool) not in claiming]
    on_def = {each.place: n for n, each in enumerate(found) if each.place.scope is each.function}
    for each in others:
        if not each.stated and not each.problems:
            continue
        if each.place in on_def:
            found[on_def[each.place]] = found[on_def[each.place]].joined(each)
        else:
            on_def |= {each.place: len(found)} if each.place.scope is each.function else {}
            found.append(each)
    return found
