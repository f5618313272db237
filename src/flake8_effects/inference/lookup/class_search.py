"""Finding classes by their text: those that name a base, register with it, or define a method."""

from collections.abc import Iterator

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom
from flake8_effects.inference.lookup.search import (
    files_that,
    load_function,
    load_module,
    scopes_that,
    spellings_of,
)
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.occurrences import occurrences
from flake8_effects.inference.symbols.scopes import ClassScope, ModuleScope, Scope
from flake8_effects.inference.symbols.spellings import renamings
from flake8_effects.project.mentions import NESTS_A_CLASS
from flake8_effects.project.questions import UnitsMentioning
from flake8_effects.project.sources import OUTLINE
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import last_name


def classes_extending(frame: Frame, name: str, home: Scope) -> list[Atom]:
    """The classes with a base of this name, or of another name for it."""
    children: list[Atom] = []
    for spelling in spellings_of(frame, name, home):
        for path in dict.fromkeys(
            [home.module.path, *files_that(frame, "extends", spelling, home)]
        ):
            children += _children_in(frame, path, spelling)
    return children


def _children_in(frame: Frame, path: str, spelling: str) -> list[Atom]:
    module = load_module(frame, path)
    if not isinstance(module, ModuleScope):
        return [module]
    return [
        k.Class(each)
        for scope in dict.fromkeys([module, *scopes_that(frame, "extends", spelling, [path])])
        for each in scope.with_descendants()
        if isinstance(each, ClassScope) and _extends(each, spelling)
    ]


def _extends(cls: ClassScope, spelling: str) -> bool:
    local = renamings(cls.parent, spelling) if cls.is_in_a_function else ()
    return any(name == spelling or name in local for name in map(last_name, cls.bases))


def virtual_subclasses(frame: Frame, base: ClassScope) -> Iterator[Atom]:
    """The classes that are given to an abstract class's `register`."""
    paths = files_that(frame, "extends", base.name, base)
    for unit in scopes_that(frame, "extends", base.name, paths):
        for each in unit.with_descendants():
            if isinstance(each, ClassScope):
                outer = frame.lazy(each.parent, each.parent.index_of(each.at))
                if any(_is_register(outer, form, base) for form in each.decorators):
                    yield k.Class(each)
        for use in occurrences(unit, "register"):
            call, inner = use.outer(), frame.lazy(use.scope, use.top)
            if type(call) is forms.Call and _is_register(inner, call.callee, base):
                for given in call.arguments:
                    yield from (k.Class(a.scope) for a in v.of_kind(inner.evaluate(given), k.Class))


def _is_register(frame: Frame, form: forms.Expression, base: ClassScope) -> bool:
    if type(form) is not forms.Attribute or form.name != "register":
        return False
    owners = frame.evaluate(form.owner) if last_name(form.owner) == base.name else ()
    return any(each.scope is base for each in v.of_kind(owners, k.Class))


def classes_defining(frame: Frame, module: ModuleScope, method: str) -> Iterator[ClassScope]:
    """With those that functions make."""
    units: list[Scope | k.Broken] = [module]
    for key in frame.ask(UnitsMentioning(module.path, "marks", NESTS_A_CLASS)):
        if key != OUTLINE and key in frame.ask(UnitsMentioning(module.path, "uses", method)):
            units.append(load_function(frame, module, key))
    for unit in units:
        for each in unit.with_descendants() if isinstance(unit, Scope) else ():
            if isinstance(each, ClassScope) and method in each.bindings:
                yield each
