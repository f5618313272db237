"""Picking the code that may register a tool or make a claim, so that no other is parsed."""

import re
from collections.abc import Iterable, Iterator
from itertools import starmap

from flake8_effects.catalog.frameworks import HANDLER_INTRINSICS, TOOL_INTRINSICS, Cue
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.evaluator import Evaluator
from flake8_effects.inference.heuristics.registration_sites import (
    KNOWN_BY_SHAPE,
    PLAIN_DECORATORS,
    calls_by_name,
)
from flake8_effects.inference.registration.keys import OPTIONAL_STEPS, DecoratorTrial, DottedName
from flake8_effects.inference.registration.packages import Packages
from flake8_effects.inference.symbols.scopes import (
    ClassScope,
    FunctionScope,
    Located,
    ModuleScope,
    Scope,
)
from flake8_effects.inference.symbols.spellings import renamings
from flake8_effects.project.mentions import Way
from flake8_effects.project.questions import (
    DecoratorNames,
    FilesMentioning,
    Importers,
    UnitDigest,
    UnitsMentioning,
)
from flake8_effects.project.sources import OUTLINE
from flake8_effects.syntax.queries import last_name
from flake8_effects.syntax.source import SourceError

UnitName = tuple[str, str]  # a path, and a key within that file
_DECORATOR = re.compile(r"^[ \t]*@((?:\w+\.)*\w*)", re.MULTILINE)


def _spelling(cue: Cue) -> str:
    """A method with a common name counts only after a dot."""
    return f".{cue.name}" if cue.is_method and "tool" not in cue.name.lower() else cue.name


class Search:
    def __init__(self, evaluator: Evaluator, files: list[str], wants_handlers: bool) -> None:
        self._evaluator = evaluator
        self._program = evaluator.program
        self._tree = evaluator.program.tree
        self.files, self._files = files, set(files)
        self.wants_handlers = wants_handlers
        self.packages = Packages(self._tree)
        self.frameworks = self._program.catalog.frameworks.in_use(self._importers, wants_handlers)
        self._users = {
            each.model: {path for name in each.imports for path in self._importers(name)}
            for each in self.frameworks
        }
        self._near_an_sdk = set(self.marked("mcp")).union(*self._users.values())
        self._cues = [
            (framework.model, cue)
            for framework in self.frameworks
            for cue in framework.cues
            if wants_handlers or not cue.is_for_handlers
            if self._tree.settings.read_only_when or not cue.only_withdraws
        ]
        self._cues += list(self._renamed_cues())
        self.cues = KNOWN_BY_SHAPE | {_spelling(cue) for _, cue in self._cues}
        self._declaring = TOOL_INTRINSICS | (HANDLER_INTRINSICS if wants_handlers else frozenset())
        self._tried: dict[Value, bool] = {}

    def _renamed_cues(self) -> Iterator[tuple[str, Cue]]:
        """`from framework import tool as other`"""
        for model, cue in self._cues:
            for path in () if cue.is_method else sorted(self._users[model]):
                if f"{cue.name} as " in (text := self._tree.source(path).searchable_text):
                    for name in re.findall(rf"\b{cue.name} as (\w+)", text):
                        yield model, cue._replace(name=name)

    def is_own(self, path: str) -> bool:
        return path in self._files

    def _importers(self, dotted: str) -> list[str]:
        return list(filter(self.is_own, self._tree.ask(Importers(dotted))))

    def _mentioning(self, way: Way, name: str) -> list[str]:
        return list(filter(self.is_own, self._tree.ask(FilesMentioning(way, name))))

    def marked(self, marker: str) -> list[str]:
        return self._mentioning("marks", marker)

    def load(self, path: str, key: str) -> Scope | None:
        """None for what cannot be parsed, which `check` reports for itself."""
        self._tree.ask(UnitDigest(path, key))
        try:
            module = self._program.module(path)
            return module if key == OUTLINE else self._program.function(module, key)
        except SourceError:
            return None

    def _units(self, way: Way, name: str, paths: list[str] | None = None) -> list[UnitName]:
        paths = self._mentioning(way, name) if paths is None else paths
        return [(p, key) for p in paths for key in self._tree.ask(UnitsMentioning(p, way, name))]

    def units_calling(self, name: str) -> list[UnitName]:
        return self._units("calls", name)

    def units_marked(self, path: str, marker: str) -> list[str]:
        return self._tree.ask(UnitsMentioning(path, "marks", marker))

    def _scopes_in(self, units: Iterable[UnitName]) -> Iterator[Scope]:
        for outer in filter(None, starmap(self.load, units)):
            yield from outer.with_descendants()

    def callers_of(self, callee: FunctionScope) -> Iterator[Located]:
        """The statements that call anything of its name, tests aside."""
        name = callee.parent.name if callee.name == "__init__" else callee.name
        standings = ("", self._tree.standing(callee.module.path))
        units = (
            each for each in self.units_calling(name) if self._tree.standing(each[0]) in standings
        )
        for scope in self._scopes_in(units):
            yield from calls_by_name(scope).get(name, ())

    def scopes_mentioning(self, word: str) -> Iterator[Scope]:
        """Outside tests."""
        for path in (each for each in self.files if self._tree.standing(each) != "test"):
            source = self._tree.source(path)
            if word in source.searchable_text and not source.error:
                found = re.finditer(rf"\b{re.escape(word)}\b", source.searchable_text)
                keys = source.units_at(match.start() for match in found)
                yield from self._scopes_in((path, key) for key in keys)

    def calls_with_keyword(self, cls: ClassScope, keyword: str) -> Iterator[Located]:
        """The statements that may pass a keyword to a constructor, or from it to its base's."""
        written = re.compile(rf"[(,]\s*{keyword}\s*=")
        own = [
            (cls.module.path, key) for key, stub in cls.module.stubs.items() if stub.scope is cls
        ]
        for name, units in ((cls.name, self.units_calling(cls.name)), ("__init__", own)):
            for path, key in units:
                is_its_own = self._tree.standing(path) in ("", self._tree.standing(cls.module.path))
                if is_its_own and written.search(self._tree.source(path).searchable(key)):
                    for scope in self._scopes_in([(path, key)]):
                        yield from calls_by_name(scope).get(name, ())

    def classes_extending(self, names: set[str]) -> Iterator[ClassScope]:
        """The classes with a base that is spelt so, or as one of these is renamed."""
        spellings = sorted(names)
        for name in sorted(names):
            for module in self._scopes_in((p, OUTLINE) for p in self._mentioning("renames", name)):
                spellings += renamings(module.module, name)
        for name in dict.fromkeys(spellings):
            for scope in self._scopes_in(self._units("extends", name)):
                if isinstance(scope, ClassScope) and name in map(last_name, scope.bases):
                    yield scope

    def candidates(self) -> list[UnitName]:
        near = self._near_an_sdk
        if not near:
            return []
        units = {each for name in KNOWN_BY_SHAPE for each in self.units_calling(name)}
        for model, cue in self._cues:
            units.update(self._units_for(cue, self._users[model]))
        for path in near.intersection(self.marked("registers")):
            units.update((path, key) for key in self.units_marked(path, "registers"))
        # A word such as "mcp" also turns up in lists of keywords, and in prose.
        users = near.intersection(path for path, _ in units).union(*self._users.values())
        packages = self.packages.reaching(users)
        for path in self.marked("decorated"):
            if self.packages.of(path) in packages:
                unsettled = (
                    k for k in self.units_marked(path, "decorated") if (path, k) not in units
                )
                units.update([(path, key) for key in unsettled if self._may_declare(path, key)])
        return sorted(units)

    def _units_for(self, cue: Cue, users: set[str]) -> list[UnitName]:
        """A common name means something only near its framework."""
        paths = self._mentioning("calls", cue.name)
        if paths and "tool" not in cue.name.lower():
            packages = self.packages.reaching(users) if cue.is_method else set()
            paths = [p for p in paths if p in users or self.packages.of(p) in packages]
        return self._units("calls", cue.name, paths)

    def _may_declare(self, path: str, key: str) -> bool:
        """Whether a decorator on a function or in it may, going by what its name refers to."""
        if key == OUTLINE:  # there, it is on a class
            return self._declares_a_class(path)
        own = self._tree.ask(DecoratorNames(path, key))
        nested = _DECORATOR.findall(self._tree.source(path).unit_text(key))[len(own) :]
        own, nested = _unusual(own), _unusual(nested)
        if not own and not nested:
            return False
        module = self.load(path, OUTLINE)
        if not isinstance(module, ModuleScope):
            return False
        if "" in (*own, *nested):  # some other expression
            return True
        scope, index, _ = module.stubs[key]
        if path in self._near_an_sdk or key in self.units_marked(path, "registers"):
            values = (self._value(scope, index, dotted) for dotted in own)
            return bool(nested) or not all(
                each and all(map(self._is_inert, each)) for each in values
            )
        # With no SDK in sight, the decorator's own code must lead to one.
        return any(self._registers(scope, index, dotted) for dotted in own) or any(
            self._may_register_inside(module, dotted) for dotted in nested
        )

    def _declares_a_class(self, path: str) -> bool:
        """Only the product's own decorators do, and a file that renames one imports it."""
        is_a_user = path in self._importers("flake8_effects")
        return is_a_user and bool(
            _unusual(_DECORATOR.findall(self._tree.source(path).unit_text(OUTLINE)))
        )

    def _may_register_inside(self, module: ModuleScope, dotted: str) -> bool:
        """What a function's own variable holds shows only by running it."""
        is_global = dotted.partition(".")[0] in module.bindings
        return not is_global or self._registers(module, len(module.body), dotted)

    def _value(self, scope: Scope, index: int, dotted: str) -> Value:
        """Empty where it cannot be worked out."""
        node = self._evaluator.discover(DottedName(scope, index, dotted), scope)
        return node.value if node else ()

    def _is_inert(self, atom: Atom) -> bool:
        catalog = self._program.catalog
        if type(atom) is k.LibraryName:
            owner, _, name = catalog.canonical(atom.dotted).rpartition(".")
        elif type(atom) is k.LibraryMethod:
            owner, name = atom.owner, atom.name
        else:
            return False
        intrinsics = {model.options.get("intrinsic") for model in catalog.calls(owner, name)}
        return name not in KNOWN_BY_SHAPE and self._declaring.isdisjoint(intrinsics)

    def _registers(self, scope: Scope, index: int, dotted: str) -> bool:
        """A decorator is tried once for all its uses."""
        decorator = self._value(scope, index, dotted)
        if decorator and decorator not in self._tried:
            key = DecoratorTrial(scope, index, decorator)
            node = self._evaluator.discover(key, scope, OPTIONAL_STEPS)
            self._tried[decorator] = node is None or node.registers
        return self._tried.get(decorator, True)


def _unusual(decorators: list[str]) -> list[str]:
    return [each for each in decorators if each.rpartition(".")[2] not in PLAIN_DECORATORS]
