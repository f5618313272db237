"""One view of a project's files, with the answers that it has given."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from typing import Any, TypeVar

from flake8_effects.project.environments import find_environment
from flake8_effects.project.installed import Installed
from flake8_effects.project.mentions import Way, has_mark, mentioned
from flake8_effects.project.modules import ModuleFinder
from flake8_effects.project.questions import AnyQuestion, FileQuestion, Question
from flake8_effects.project.settings import Settings, is_installation
from flake8_effects.project.sources import OUTLINE, SourceFile
from flake8_effects.project.store import Store, digest
from flake8_effects.project.walk import project_files
from flake8_effects.syntax import limits

_Answer = TypeVar("_Answer")
_WORD_CHARACTER = re.compile(r"\w")
_TEST_PATH = re.compile(r"(^|/)(tests?/|test_[^/]*$|[^/]*_test\.py$|conftest\.py$)")
VENDOR_FOLDERS = frozenset({"_vendor", "vendor", "vendored", "_vendored", "third_party"})


@cache
def _standing(relative: str) -> str:
    if not VENDOR_FOLDERS.isdisjoint(relative.split("/")):
        return "vendored"
    return "test" if _TEST_PATH.search(relative) else ""


@lru_cache(16)
def _inverted(rows: tuple[tuple[str, str], ...]) -> dict[str, list[str]]:
    """From each file's names to each name's files. Most edits change none of them."""
    index: dict[str, list[str]] = {}
    for path, names in rows:
        for name in names.split():
            index.setdefault(name, []).append(path)
    return index


def _word_offsets(text: str, word: str) -> Iterator[int]:
    offset = text.find(word)
    while offset >= 0:
        end = offset + len(word)
        if not _WORD_CHARACTER.search(text[offset - 1 : offset] + text[end : end + 1]):
            yield offset
        offset = text.find(word, end)


def _read(path: str) -> bytes | OSError:
    try:
        if not os.path.isfile(path):
            os.stat(path)
            return OSError("not a regular file")
        with open(path, "rb") as handle:
            return handle.read(limits.FILE_SIZE[0] + 1)
    except OSError as error:
        return error


class Tree:
    """One view of a project: `buffers` stand in for the files on disk."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        salt: str,
        buffers: Mapping[str, str],
        earlier: "Tree | None" = None,
        given: Iterable[str] = (),
    ) -> None:
        self.settings = settings
        self._is_installation = is_installation(settings.root)
        self._store = store
        self._salt = salt
        self._buffers = dict(buffers)
        self._earlier_sources = earlier._sources if earlier else {}
        self._mentions: dict[str, dict[str, str]] = earlier._mentions if earlier else {}
        self._unsaved_ways: set[Way] = set()
        self._sources: dict[str, SourceFile] = {}
        self._indexes: dict[str, dict[str, list[str]]] = {}
        self._packages: dict[str, str] = {}
        self._answers: dict[AnyQuestion, Any] = {}
        self.given = frozenset(given)
        self._held = {*project_files(settings), *self._buffers, *self.given}
        self.files = sorted(self._held)
        self.finder = ModuleFinder(settings, self._buffers, self.files)

    def including(self, paths: Iterable[str]) -> "Tree":
        """This view, with files that walking the project leaves out."""
        given = self.given | {path for path in paths if not self.holds(path)}
        return Tree(self.settings, self._store, self._salt, self._buffers, self, given)

    @cached_property
    def installed(self) -> Installed:
        environment = find_environment(self.settings)
        return Installed(environment, self.settings, self.finder, self._store, self._salt)

    def package_of(self, path: str) -> str:
        """The folder or the one file of the dependency that a file is in; "" for the project's."""
        if path not in self._packages:
            is_own = path in self._held and path not in self._buffers
            self._packages[path] = "" if is_own else self.installed.package_of(path)
        return self._packages[path]

    def module_name(self, path: str) -> str:
        namer = self.installed if self.package_of(path) else self.finder
        return namer.module_name(path)

    def top_level(
        self, importer: str, name: str, is_library: bool, reads_installed: bool
    ) -> list[str]:
        """Where an import leads. The source of a library that has a model is not looked for."""
        installed = [] if is_library else self.installed.top_level(name)
        if self.package_of(importer):
            return installed
        own = self.finder.top_level(importer, name, is_library, bool(installed))
        if not reads_installed:  # a folder with no __init__.py still yields to what is installed
            is_shadowed = installed[:1] and installed[0].endswith(".py")
            return [path for path in own if path.endswith(".py") or not is_shadowed]
        files = [path for path in (*own, *installed) if path.endswith(".py")]
        return files[:1] or list(dict.fromkeys(own + installed))

    def holds(self, path: str) -> bool:
        return path in self._held

    def has_read(self, path: str) -> bool:
        return path in self._sources

    @cached_property
    def has_unsaved(self) -> bool:
        return any(
            _read(path) != text.encode(errors="replace") for path, text in self._buffers.items()
        )

    def source(self, path: str) -> SourceFile:
        if path not in self._sources:
            content = self._buffers[path] if path in self._buffers else _read(path)
            source = self._earlier_sources.get(path)
            if source is None or source.content != content:
                earlier, source = source, SourceFile(path, content, self._store, self._salt)
                if earlier:
                    source.inherit(earlier)
            self._sources[path] = source
        return self._sources[path]

    @cached_property
    def digest(self) -> str:
        """Covers every file of the project, but not those that are only imported."""
        return digest(*(part for path in self.files for part in (path, self.source(path).digest)))

    def digest_of(self, path: str) -> str:
        """Of a file, or of an installed package's folder."""
        is_package = self.package_of(path) == path and not path.endswith(".py")
        return self.installed.package(path).digest if is_package else self.source(path).digest

    def relative(self, path: str) -> str:
        """From the project's root, or for another member's file from that of the workspace."""
        root = self.settings.root + os.sep
        start = root if path.startswith(root) else self.settings.top + os.sep
        return path.removeprefix(start).replace(os.sep, "/")

    def standing(self, path: str) -> str:
        """Whose code a file is: "" for the project's own, "test", "vendored", or an installed one.

        Packages that are merely installed side by side are each a project to themselves.
        """
        if package := self.package_of(path):
            return package + "/"
        relative = self.relative(path)
        return _standing(relative) or (relative.partition("/")[0] + "/") * self._is_installation

    def ask(self, question: Question[_Answer]) -> _Answer:
        answer: _Answer | None = self._answers.get(question)
        if answer is None:
            answer = self._answers[question] = question.answer(self)
        return answer

    def carries_over(self, question: AnyQuestion, earlier: "Tree") -> bool:
        """Whether an earlier view's answer still holds."""
        answer, path = earlier.ask(question), self.file_of(question)
        if path and self.digest_of(path) == earlier.digest_of(path):
            self._answers[question] = answer
        return self.ask(question) == answer

    def remember(self, question: AnyQuestion, answer: object) -> None:
        self._answers.setdefault(question, answer)

    def asked(self) -> Iterable[AnyQuestion]:
        return self._answers

    @staticmethod
    def file_of(question: AnyQuestion) -> str | None:
        """The one file whose content settles the answer, if there is one."""
        return question.path if isinstance(question, FileQuestion) else None

    def units_mentioning(self, source: SourceFile, way: Way, name: str) -> list[str]:
        if way != "marks" and f" {name} " not in self.mentioned(way, source):
            return []
        if source.error:
            return []
        units = source.layout["units"]
        if way == "defines":
            return [key for key in units if key.partition("#")[0].rpartition(".")[2] == name]
        if way == "marks":
            return [key for key in (OUTLINE, *units) if has_mark(source.searchable(key), name)]
        keys = source.units_at(_word_offsets(source.searchable_text, name))
        return [key for key in keys if name in source.mentions(way, key)]

    def mentioned(self, way: Way, source: SourceFile) -> str:
        """The names that a file mentions in one way, with a space on each side of each."""
        if way not in self._mentions:
            self._mentions[way] = self._store.get(self._mentions_key(way)) or {}
        known = self._mentions[way]
        if source.digest not in known:
            known[source.digest] = " ".join(["", *mentioned(way, source.searchable_text), ""])
            self._unsaved_ways.add(way)
        return known[source.digest]

    def index(self, way: Way) -> dict[str, list[str]]:
        if way not in self._indexes:
            rows = tuple((path, self.mentioned(way, self.source(path))) for path in self.files)
            self._indexes[way] = _inverted(rows)
            self._drop_old_mentions(way)
        return self._indexes[way]

    def _drop_old_mentions(self, way: Way) -> None:
        known, digests = self._mentions.get(way, {}), (s.digest for s in self._sources.values())
        self._mentions[way] = {each: known[each] for each in digests if each in known}

    def _mentions_key(self, way: Way) -> str:
        return digest(self._salt, "mentions", way, self.settings.root)

    def save(self) -> None:
        for source in self._sources.values():
            source.save()
        if "installed" in vars(self):
            self.installed.save()
        while self._unsaved_ways:
            way = self._unsaved_ways.pop()
            self._drop_old_mentions(way)
            self._store.put(self._mentions_key(way), self._mentions[way])
