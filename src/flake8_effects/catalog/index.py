"""The entries of some model files, arranged for look-up."""

from collections.abc import Callable, Iterable, Sequence

from flake8_effects.catalog.model_file import Entry, ModelFile


class Index:
    def __init__(self, files: Iterable[ModelFile], canonical: Callable[[str], str] = str) -> None:
        self.aliases: dict[str, str] = {}
        self.bases: dict[str, list[str]] = {}
        self.entries: dict[str, list[Entry]] = {}  # by owner
        self._patterns: list[tuple[str, Entry]] = []  # for owners, the longest first
        self.returned_types: set[str] = set()
        self.types: set[str] = set()
        for file in files:
            self._add(file, canonical)
        self._patterns.sort(key=lambda pair: -len(pair[0]))
        self.types |= self.returned_types
        self.namespaces = {prefix for owner in self.entries for prefix in prefixes(owner)[1:]}

    def _add(self, file: ModelFile, canonical: Callable[[str], str]) -> None:
        self.aliases.update(file.aliases)
        for child, parents in file.bases.items():
            self.bases.setdefault(canonical(child), []).extend(parents)
            self.types.update(map(canonical, (child, *parents)))
        for entry in file.entries:
            for owner in dict.fromkeys(map(canonical, entry.owners)):
                if "*" in owner:
                    self._patterns.append((owner, entry))
                else:
                    self.entries.setdefault(owner, []).append(entry)
        self.returned_types.update(map(canonical, file.returned_types))
        self.types.update(map(canonical, file.attribute_types))

    def entries_on(self, owner: str) -> list[Entry]:
        """Those that name the owner, and then those whose `on` is a pattern."""
        matching = [entry for pattern, entry in self._patterns if _matches(pattern, owner)]
        return list(dict.fromkeys([*self.entries.get(owner, ()), *matching]))

    def speaks_of(self, module: str) -> bool:
        """Whether it has entries or aliases for the module, or for anything under it."""
        is_aliased = any(module in prefixes(alias) for alias in self.aliases)
        return is_aliased or module in self.namespaces or bool(self.entries_on(module))

    def exact(self, owner: str, name: str) -> list[Entry]:
        return [entry for entry in self.entries_on(owner) if name in entry.names]

    def by_pattern(self, owner: str, name: str) -> list[Entry]:
        """The entries whose patterns match, the longest pattern first."""
        scored = [(_longest(entry.names, name), entry) for entry in self.entries_on(owner)]
        scored.sort(key=lambda pair: -pair[0])
        return [entry for length, entry in scored if length]


def prefixes(dotted: str) -> list[str]:
    """`a.b.c`, `a.b` and `a`."""
    found = []
    while dotted:
        found.append(dotted)
        dotted = dotted.rpartition(".")[0]
    return found


def _longest(patterns: Sequence[str], name: str) -> int:
    return max((len(each) for each in patterns if "*" in each and _matches(each, name)), default=0)


def _matches(pattern: str, name: str) -> bool:
    first, *middle, last = pattern.split("*")
    if not name.startswith(first):
        return False
    rest = name[len(first) :]
    for piece in filter(None, middle):
        _, found, rest = rest.partition(piece)
        if not found:
            return False
    return rest.endswith(last)
