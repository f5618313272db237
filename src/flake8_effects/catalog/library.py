"""Answers what a library's name is and does, from the user's models and the built-in ones."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from flake8_effects.catalog import builtin
from flake8_effects.catalog.frameworks import Frameworks
from flake8_effects.catalog.index import Index, prefixes
from flake8_effects.catalog.model import Attribute, Call, Origin
from flake8_effects.catalog.model_file import Entry, ModelFile

if TYPE_CHECKING:
    from flake8_effects.catalog.commands import Programs


class Catalog:
    """`user_models` are file names with their TOML text. A bad one raises `ModelError` at once."""

    def __init__(self, user_models: Sequence[tuple[str, str]] = ()) -> None:
        self._files = [ModelFile(path, text) for path, text in user_models]
        for file in self._files:
            file.name_entries()
            file.validate()
        self._aliases = {old: new for file in self._files for old, new in file.aliases.items()}
        self._packages = {_package(name) for file in self._files for name in file.subjects()}
        self._builtin_index = cache(_index_of_package)
        self.canonical = cache(self._canonical)
        self.ancestors = cache(self._ancestors)
        self.is_owner = cache(self._is_owner)
        self._member = cache(self._find_member)
        if any(file.programs is not None for file in self._files):
            _ = self.programs  # building it checks the user's tables
        self.frameworks = Frameworks(self._files)

    @cached_property
    def programs(self) -> "Programs":
        from flake8_effects.catalog.commands import Programs

        tables = [(file.path, file.programs) for file in self._files if file.programs is not None]
        return Programs(user_tables=tables)

    def covers(self, package: str) -> bool:
        """Whether any model speaks of this package, which may lie in a namespace: `google.auth`."""
        if "." not in package:
            return package in self._packages or package in builtin.paths_by_package()
        return any(index.speaks_of(package) for index in self._indexes(package))

    def calls(self, owner: str, name: str) -> tuple[Call, ...]:
        """The entries to try in order, up to the first that has no `when`."""
        return self._member(owner, name)[0]

    def attribute(self, owner: str, name: str) -> Attribute | None:
        return self._member(owner, name)[1]

    def user_entries(self) -> list[Origin]:
        """One that is the `origin` of no model in use has matched nothing."""
        return [entry.origin for file in self._files for entry in file.entries if entry.origin]

    @cached_property
    def _user(self) -> Index:
        # Users may model a type under any of its spellings.
        return Index(self._files, self.canonical)

    def _builtin(self, dotted: str) -> Index:
        return self._builtin_index(_package(dotted))

    def _indexes(self, dotted: str) -> tuple[Index, Index]:
        return self._user, self._builtin(dotted)

    def _canonical(self, dotted: str) -> str:
        """`dotted` with its aliases applied, each at most once."""
        used = set()
        while alias := self._longest_alias(dotted):
            old, new = alias
            # An alias that points beneath itself does not apply to what is already there.
            if old in used or (len(new) >= len(old) and new in prefixes(dotted)):
                break
            used.add(old)
            dotted = new + dotted[len(old) :]
        return dotted

    def _longest_alias(self, dotted: str) -> tuple[str, str] | None:
        builtin_aliases = self._builtin(dotted).aliases
        for prefix in prefixes(dotted):
            if target := self._aliases.get(prefix) or builtin_aliases.get(prefix):
                return prefix, target
        return None

    def _ancestors(self, type_name: str) -> tuple[str, ...]:
        """The type and its bases, left to right, with a shared base after all its children."""
        finished: list[str] = []
        seen = {type_name}
        stack = [(type_name, self._bases(type_name))]
        while stack:
            current, bases = stack[-1]
            if not bases:
                finished.append(current)
                stack.pop()
            elif (base := bases.pop()) not in seen:
                seen.add(base)
                stack.append((base, self._bases(base)))
        return tuple(reversed(finished))

    def descendants(self, type_name: str) -> tuple[str, ...]:
        """The type, and those below it in its own package's models and in the user's."""
        below = (name for index in self._indexes(type_name) for name in index.bases)
        return (type_name, *(name for name in below if type_name in self.ancestors(name)[1:]))

    def _bases(self, name: str) -> list[str]:
        listed = (base for index in self._indexes(name) for base in index.bases.get(name, ()))
        return [self.canonical(base) for base in listed]

    def _is_owner(self, dotted: str) -> bool:
        """Whether it is a module or a type that the models know."""
        return any(
            each.entries_on(dotted) or dotted in each.types for each in self._indexes(dotted)
        )

    def _find_member(self, owner: str, name: str) -> tuple[tuple[Call, ...], Attribute | None]:
        calls: list[Call] = []
        for entry in self._candidates(owner, name):
            model = entry.model()
            if isinstance(model, Call):
                calls.append(model)
                if not model.when:
                    break
            elif not calls:
                return (), model
        return tuple(calls), None

    def _candidates(self, owner: str, name: str) -> Iterator[Entry]:
        """The user's entries, then the built-in ones; in each, exact names before patterns."""
        owners = self.ancestors(owner)
        is_dunder = name.startswith("__") and name.endswith("__")
        for indexes in ([self._user] * len(owners), [self._builtin(each) for each in owners]):
            for index, each in zip(indexes, owners, strict=True):
                yield from index.exact(each, name)
            if not is_dunder and not self._is_submodule(owner, name):
                for index, each in zip(indexes, owners, strict=True):
                    yield from index.by_pattern(each, name)

    def _is_submodule(self, owner: str, name: str) -> bool:
        dotted = f"{owner}.{name}"
        indexes = self._indexes(owner)
        if any(owner in index.returned_types for index in indexes):
            return False
        if any(dotted in index.namespaces for index in indexes):
            return True
        is_type = any(dotted in index.returned_types for index in indexes)
        return not is_type and any(dotted in index.entries for index in indexes)


def _package(dotted: str) -> str:
    return dotted.partition(".")[0]


def _index_of_package(package: str) -> Index:
    return Index(map(builtin.load, builtin.paths_by_package().get(package, ())))
