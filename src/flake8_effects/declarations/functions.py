"""What each function is declared to be: by itself, or by its class, its module or the settings."""

from collections.abc import Iterator

from flake8_effects.declarations import claims
from flake8_effects.declarations.subjects import Subject
from flake8_effects.inference import (
    ClassScope,
    Entry,
    Evaluator,
    Flag,
    FunctionScope,
    Pin,
    Position,
    Scope,
    Search,
    pin_in,
    pin_named,
)
from flake8_effects.project.sources import OUTLINE
from flake8_effects.results import Provenance
from flake8_effects.syntax.effects_comments import Words, read_words

Declared = dict[Scope, list[Words]]


class Functions:
    def __init__(self, evaluator: Evaluator, search: Search, declared: Declared) -> None:
        self._evaluator = evaluator
        self._search = search
        self._tree = evaluator.program.tree
        self._declared = declared

    def subjects(self) -> Iterator[Subject]:
        for scope, words in self._declared.items():
            if isinstance(scope, FunctionScope):
                yield self._subject(scope, words)
        for function in dict.fromkeys(self._covered()):
            words, source = self._inherited(function)
            if words and not claims.combined(words).problems:
                yield self._subject(function, words, source)
        yield from self._with_a_flag()

    def _subject(self, function: FunctionScope, words: list[Words], source: str = "") -> Subject:
        stated, problems = claims.combined(words)
        flags = []
        for name in claims.conditions_in(words):
            if flag := self._flag(function, name):
                flags.append((name, flag))
            elif not source:
                problems.append(f"`{name[:40]}` is no parameter, variable or attribute")
        if flags:
            stated["read_only_when"] = " or ".join(name for name, _ in flags)
        place, working = Position(function, function.at), self._implementation(function)
        return Subject(
            place,
            None,
            working or function,
            stated,
            tuple(problems),
            (Entry(working) if working else Entry.unresolved(function),) if stated else (),
            flags=tuple(flag for _, flag in flags),
            origin=Provenance(inherited_from=source),
        )

    def _flag(self, function: FunctionScope, name: str) -> Flag | None:
        owner, _, last = name.rpartition(".")
        if name in function.parameters:
            return Flag(name)
        pin: Pin | None
        if owner and owner == function.receiver:
            pin = Pin("any", last, function.module.path, function.parent.qualname)
        elif owner.partition(".")[0] in function.parameters:
            pin = Pin("guess", last)
        else:
            pin = pin_in(self._evaluator, function, name)
        if pin is None and owner:
            pin = pin_named(self._evaluator, self._search.files, name)
        return Flag(pin=pin) if pin else None

    def _implementation(self, function: FunctionScope) -> FunctionScope | None:
        """An overload or a stub stands for the function that does the work. None if it is lost."""
        path = function.module.path
        if path.endswith(".pyi"):
            path = path.removesuffix("i")
        elif "overload" not in function.decorator_names:
            return function
        if function.is_outermost:
            scopes = list(self._functions_in(path, function.name))
        else:
            scopes = [s for s in function.parent.with_descendants() if isinstance(s, FunctionScope)]
        namesakes = [each for each in scopes if each.qualname == function.qualname]
        accessors = [each for each in namesakes if each.decorator_names == function.decorator_names]
        working = [each for each in accessors + namesakes if "overload" not in each.decorator_names]
        return next(iter(working), None)

    def _functions_in(self, path: str, name: str | None = None) -> Iterator[FunctionScope]:
        """A file's functions and methods, without those that are nested in them."""
        module = self._search.load(path, OUTLINE)
        for key in module.module.stubs if module else ():
            if name is None or key.partition("#")[0].rpartition(".")[2] == name:
                function = self._search.load(path, key)
                if isinstance(function, FunctionScope):
                    yield function

    def _covered(self) -> Iterator[FunctionScope]:
        """The functions that something around them may declare."""
        settings = self._tree.settings
        paths = [path for path in self._search.files if settings.declared_for(path)]
        for scope in self._declared:
            if isinstance(scope, ClassScope) and scope.is_in_a_function:
                inside = scope.with_descendants()
                yield from (each for each in inside if isinstance(each, FunctionScope))
            elif not isinstance(scope, FunctionScope):
                paths.append(scope.module.path)
        for path in dict.fromkeys(paths):
            yield from self._functions_in(path)

    def _inherited(self, function: FunctionScope) -> tuple[list[Words], str]:
        """The nearest declaration around a function that has none, and where that is."""
        own = self._declared.get(function, ())
        if any(map(claims.is_a_ceiling, own)) or _has_no_body(function):
            return [], ""
        scope: Scope | None = function.parent
        while scope is not None and not isinstance(scope, FunctionScope):
            if scope in self._declared:
                return self._declared[scope], "its class" if scope.parent else "its module"
            scope = scope.parent
        words = self._tree.settings.declared_for(function.module.path) if scope is None else ""
        return [read_words(words)] if words else [], "the settings"

    def _with_a_flag(self) -> Iterator[Subject]:
        """Every function, but for tests, that has a parameter which the settings name."""
        for name in (each for each in self._tree.settings.read_only_when if "." not in each):
            for scope in self._search.scopes_mentioning(name):
                is_a_def = isinstance(scope, FunctionScope) and not _has_no_body(scope)
                if is_a_def and name in scope.parameters and scope.name != "__init__":
                    assert isinstance(scope, FunctionScope)
                    yield self._subject(scope, [read_words(f"read_only when {name}")])


def _has_no_body(function: FunctionScope) -> bool:
    return function.is_abstract or "overload" in function.decorator_names
