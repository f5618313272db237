"""Finds the entry for a program or a subcommand, loading built-in files as they are needed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from flake8_effects.catalog.commands.entries import Entry, read_entries
from flake8_effects.catalog.commands.words import has_hole
from flake8_effects.catalog.errors import ModelError

DATA = Path(__file__).parent.parent / "data" / "programs"

# In built-in files a program's entry starts with `names` and a subcommand's with `on`, so the
# programs can be listed without the cost of parsing. A test holds the files to that.
_PROGRAM_NAMES = re.compile(r'^\[\[programs\]\]\nnames = "+([^"]+)"', re.MULTILINE)
_UNDESCRIBED = Entry(does=("runtime",))
_LONGEST_ALIAS_CHAIN = 16


class Node:
    """One word of a command's name, in one table."""

    __slots__ = ("children", "entry")

    def __init__(self) -> None:
        self.entry: Entry | None = None
        self.children: dict[str, Node] = {}

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            for path in entry.on:
                parent = self
                for word in path:
                    parent = parent.children.setdefault(word, Node())
                for name in entry.names:
                    parent.children.setdefault(name, Node()).entry = entry

    def matching(self, word: str) -> list["Node"]:
        """The children that `word` names: the exact one, then the longest pattern."""
        names = [word] if word in self.children else []
        if not word.startswith("-"):
            patterns = (name for name in self.children if "*" in name and fnmatchcase(word, name))
            names += sorted(patterns, key=len, reverse=True)
        return [self.children[name] for name in names]


class Command:
    """All the nodes that describe one program or subcommand, the one that wins first."""

    __slots__ = ("entry", "has_subcommands", "nodes")

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        entries = (node.entry for node in nodes if node.entry and not node.entry.like)
        self.entry = next(entries, _UNDESCRIBED)
        self.has_subcommands = any(node.children for node in nodes)


@cache
def built_in_files() -> dict[str, Path]:
    """The file that describes each built-in program."""
    return {
        name: path
        for path in sorted(DATA.glob("*.toml"))
        for names in _PROGRAM_NAMES.findall(path.read_text(encoding="utf-8"))
        for name in names.split()
    }


@cache
def load(path: Path) -> Node:
    import tomllib

    root = Node()
    root.add(read_entries(path.name, tomllib.loads(path.read_text(encoding="utf-8"))["programs"]))
    return root


class Registry:
    def __init__(self, user_tables: Sequence[tuple[str, object]]) -> None:
        self._user = Node()
        tables = [(path, read_entries(path, programs)) for path, programs in user_tables]
        for _, entries in tables:
            self._user.add(entries)
        self._following: list[Entry] = []
        self._followed: dict[tuple[str, ...], Command | None] = {}
        for path, entries in tables:
            for index, entry in enumerate(entries):
                if entry.like and self._follow(entry) is None:
                    cause = f"`{' '.join(entry.like)}` is not a known command"
                    raise ModelError(path, f"programs[{index}].like", cause)

    def is_users(self, name: str) -> bool:
        return bool(self._user.matching(name))

    def program(self, name: str) -> Command | None:
        return None if has_hole(name) else self._command(self._programs(name))

    def subcommand(self, parent: Command, word: str) -> Command | None:
        if has_hole(word):
            return None
        return self._command(child for node in parent.nodes for child in node.matching(word))

    def _programs(self, name: str) -> Iterator[Node]:
        yield from self._user.matching(name)
        if path := built_in_files().get(name):
            yield load(path).children[name]

    def _command(self, candidates: Iterable[Node]) -> Command | None:
        nodes: list[Node] = []
        for node in candidates:
            if node.entry and node.entry.like:
                if original := self._follow(node.entry):
                    nodes += [node, *original.nodes]
                break
            nodes.append(node)
            if not node.children:  # it describes the whole command, whatever follows
                break
        return Command(list(dict.fromkeys(nodes))) if nodes else None

    def _follow(self, entry: Entry) -> Command | None:
        """The command that `entry` is like; none where that leads round in a circle."""
        if entry.like not in self._followed:
            if entry in self._following or len(self._following) > _LONGEST_ALIAS_CHAIN:
                return None
            self._following.append(entry)
            command = self.program(entry.like[0])
            for word in entry.like[1:]:
                command = command and self.subcommand(command, word)
            self._following.pop()
            self._followed[entry.like] = command
        return self._followed[entry.like]
