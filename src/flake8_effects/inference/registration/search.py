"""Picking the code that may register a tool or make a claim, so that no other is parsed."""

import re
from collections.abc import Iterator

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.evaluator import Evaluator
from flake8_effects.inference.heuristics.registration_sites import (
    COMMON_NAMES,
    PLAIN_DECORATORS,
    REGISTERING_CALLS,
)
from flake8_effects.inference.registration.keys import OPTIONAL_STEPS, DecoratorTrial, DottedName
from flake8_effects.inference.symbols.scopes import ModuleScope, Scope
from flake8_effects.project.mentions import SDK_PACKAGES
from flake8_effects.project.questions import (
    DecoratorNames,
    FilesMentioning,
    UnitDigest,
    UnitsMentioning,
)
from flake8_effects.project.sources import OUTLINE
from flake8_effects.syntax.source import SourceError

UnitName = tuple[str, str]  # a path, and a key within that file
_DECORATOR = re.compile(r"^[ \t]*@((?:\w+\.)*\w*)", re.MULTILINE)


class Search:
    def __init__(self, evaluator: Evaluator, files: list[str]) -> None:
        self._evaluator = evaluator
        self._program = evaluator.program
        self._tree = evaluator.program.tree
        self._files = set(files)
        self._near_an_sdk = {*self.marked("sdk"), *self.marked("own")}
        self._tried: dict[Value, bool] = {}

    def marked(self, marker: str) -> list[str]:
        return [
            path for path in self._tree.ask(FilesMentioning("marks", marker)) if path in self._files
        ]

    def load(self, path: str, key: str) -> Scope | None:
        """None for what cannot be parsed, which `check` reports for itself."""
        self._tree.ask(UnitDigest(path, key))
        try:
            module = self._program.module(path)
            return module if key == OUTLINE else self._program.function(module, key)
        except SourceError:
            return None

    def units_calling(self, name: str) -> list[UnitName]:
        paths = [
            path for path in self._tree.ask(FilesMentioning("calls", name)) if path in self._files
        ]
        return [
            (p, key) for p in paths for key in self._tree.ask(UnitsMentioning(p, "calls", name))
        ]

    def units_marked(self, path: str, marker: str) -> list[str]:
        return self._tree.ask(UnitsMentioning(path, "marks", marker))

    def candidates(self) -> list[UnitName]:
        near = self._near_an_sdk
        if not near:
            return []
        units = {
            (path, key)
            for name in REGISTERING_CALLS
            for path, key in self.units_calling(name)
            if path in near or name not in COMMON_NAMES
        }
        for path in near.intersection(self.marked("registers")):
            units.update((path, key) for key in self.units_marked(path, "registers"))
        packages = self._packages_that_reach(self._sdk_users({path for path, _ in units}))
        for path in self.marked("decorated"):
            if self._package(path) in packages:
                keys = self.units_marked(path, "decorated")
                unsettled = [key for key in keys if key != OUTLINE and (path, key) not in units]
                units.update((path, key) for key in unsettled if self._may_declare(path, key))
        return sorted(units)

    def _sdk_users(self, registering: set[str]) -> set[str]:
        """A word such as "mcp" also turns up in lists of keywords, and in prose."""
        users = self._near_an_sdk & registering
        if set(map(self._package, users)) != set(map(self._package, self._near_an_sdk)):
            for name in SDK_PACKAGES:
                users.update(
                    self._files.intersection(self._tree.ask(FilesMentioning("imports", name)))
                )
        return users

    def _package(self, path: str) -> str:
        return self._tree.relative(path).removeprefix("src/").partition("/")[0]

    def _packages_that_reach(self, paths: set[str]) -> set[str]:
        """The top-level packages and scripts that hold these files, or may import them."""
        files: dict[str, list[str]] = {}
        for path in self._tree.files:
            files.setdefault(self._package(path), []).append(path)
        found = sorted(set(map(self._package, paths)))
        known = set(found)
        for package in found if len(found) < len(files) else ():
            for name in sorted(set(self._import_names(package, files[package]))):
                importers = map(self._package, self._tree.ask(FilesMentioning("imports", name)))
                new = sorted(set(importers) - known)
                known.update(new)
                found += new
        return known

    def _import_names(self, package: str, paths: list[str]) -> Iterator[str]:
        """Outside a regular package, any folder or file may be imported by its own name."""
        yield package.removesuffix(".py")
        relatives = list(map(self._tree.relative, paths))
        if not any(each.endswith(f"{package}/__init__.py") for each in relatives):
            yield from (name.removesuffix(".py") for each in relatives for name in each.split("/"))

    def _may_declare(self, path: str, key: str) -> bool:
        """Whether a decorator on a function or in it may, going by what its name refers to."""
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
        return name not in REGISTERING_CALLS and not any(
            "intrinsic" in model.options for model in catalog.calls(owner, name)
        )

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
