"""Project-wide questions, asked of one installed package."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from flake8_effects.project.mentions import Way, mentioned, normalised
from flake8_effects.project.store import Store, digest

MOST_BYTES = 5_000_000
_SKIPPED = ("__pycache__", "tests")


class Package:
    """A folder, or a module on its own. Its files are read only for a question that is new."""

    def __init__(self, path: str, store: Store, salt: str) -> None:
        self._path = path
        self._store = store
        self._salt = salt
        self._mentions: dict[tuple[Way, str], frozenset[str]] = {}
        self._is_unsaved = False

    @cached_property
    def files(self) -> list[str]:
        return sorted(filter(os.path.isfile, self._walk()))

    def _walk(self) -> Iterator[str]:
        if self._path.endswith(".py"):
            yield self._path
        for folder, folders, names in os.walk(self._path):
            folders[:] = (each for each in folders if each not in _SKIPPED)
            yield from (os.path.join(folder, name) for name in names if name.endswith(".py"))

    @cached_property
    def is_too_large(self) -> bool:
        """Every look-up in it would take in hundreds of files."""
        size = 0
        for path in self._walk():
            with suppress(OSError):
                size += os.path.getsize(path)
            if size > MOST_BYTES:
                return True
        return False

    @cached_property
    def digest(self) -> str:
        """An installer may keep a file's time of modification, but not that of its last change."""
        stamps = []
        for path in self.files:
            with suppress(OSError):
                status = os.stat(path)
                stamps.append((path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        return digest(repr(stamps))

    @cached_property
    def _texts(self) -> dict[str, str]:
        texts = {}
        for path in self.files:
            with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
                texts[path] = normalised(file.read())
        return texts

    @property
    def _key(self) -> str:
        return digest(self._salt, "package", self.digest)

    @cached_property
    def _answers(self) -> dict[str, list[str]]:
        return self._store.get(self._key) or {}

    def files_mentioning(self, way: Way, name: str) -> list[str]:
        question = f"{way} {name}"
        if question not in self._answers:
            holders = (path for path, text in self._texts.items() if name in text)
            self._answers[question] = [path for path in holders if name in self._names(way, path)]
            self._is_unsaved = True
        return self._answers[question]

    def _names(self, way: Way, path: str) -> frozenset[str]:
        if (way, path) not in self._mentions:
            self._mentions[way, path] = frozenset(mentioned(way, self._texts[path]))
        return self._mentions[way, path]

    def save(self) -> None:
        if self._is_unsaved:
            self._is_unsaved = False
            self._store.put(self._key, self._answers)
