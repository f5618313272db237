"""Which of a project's top-level packages and scripts may import which."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from flake8_effects.project.questions import FilesMentioning
from flake8_effects.project.tree import Tree


class Packages:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._reaching_one = cache(lambda package: self._reaching([package]))

    def of(self, path: str) -> str:
        return self._tree.relative(path).removeprefix("src/").partition("/")[0]

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for path in self._tree.files:
            files.setdefault(self.of(path), []).append(path)
        return files

    def reaching(self, paths: Iterable[str]) -> set[str]:
        """Those that hold these files, or may import them."""
        return self._reaching(sorted(set(map(self.of, paths))))

    def are_linked(self, one: str, other: str) -> bool:
        """Whether either file's package may import the other's."""
        ours, theirs = self.of(one), self.of(other)
        return ours in self._reaching_one(theirs) or theirs in self._reaching_one(ours)

    def _reaching(self, found: list[str]) -> set[str]:
        known = set(found)
        for package in found if len(found) < len(self._files) else ():
            for name in sorted(set(self._import_names(package))):
                importers = map(self.of, self._tree.ask(FilesMentioning("imports", name)))
                new = sorted(set(importers) - known)
                known.update(new)
                found += new
        return known

    def _import_names(self, package: str) -> Iterator[str]:
        """Outside a regular package, any folder or file may be imported by its own name."""
        yield package.removesuffix(".py")
        relatives = list(map(self._tree.relative, self._files.get(package, ())))
        if not any(each.endswith(f"{package}/__init__.py") for each in relatives):
            yield from (name.removesuffix(".py") for each in relatives for name in each.split("/"))
