"""One project's results, taken from the cache where they still hold."""

import os
import sys
from functools import cache, cached_property
from typing import TYPE_CHECKING

from flake8_effects.catalog import framework_index
from flake8_effects.engine import presenting, records
from flake8_effects.engine.records import Evidence, FileRecord, FileResult, Json
from flake8_effects.project.paths import is_within
from flake8_effects.project.questions import FilesMentioning, Importers, ModelEntry
from flake8_effects.project.settings import Settings, SettingsError, find_root
from flake8_effects.project.store import Store, digest
from flake8_effects.project.tree import Tree
from flake8_effects.results import Ground, Inferred

if TYPE_CHECKING:
    from collections.abc import Mapping

    from flake8_effects.catalog.library import Catalog
    from flake8_effects.declarations.discovery import Discovery
    from flake8_effects.engine.analysis import Analysis

_MARKERS = ("comment", "mcp")


@cache
def product_digest() -> str:
    """Covers the product's own code and models, so that no other version's results are used."""
    package = os.path.dirname(os.path.dirname(__file__))
    parts: list[bytes | str] = [sys.version]
    for folder, folders, names in os.walk(package):
        folders[:] = sorted(set(folders) - {"__pycache__", "frontends"})
        for name in sorted(names):
            with open(os.path.join(folder, name), "rb") as handle:
                parts.append(handle.read())
    return digest(*parts)


def read_models(settings: Settings) -> tuple[tuple[str, str], ...]:
    models = []
    for path in settings.models:
        try:
            with open(path, encoding="utf-8-sig") as handle:
                models.append((os.path.relpath(path, settings.root), handle.read()))
        except (OSError, UnicodeError) as error:
            raise SettingsError(path, f"cannot be read: {error}") from error
    return tuple(models)


class Project:
    """Raises SettingsError or ModelError where the configuration is wrong."""

    def __init__(self, settings: Settings, store: Store, buffers: "Mapping[str, str]") -> None:
        self.settings = settings
        self.models = read_models(settings)
        self._store = store
        self._salt = digest(product_digest(), settings.cache_key, repr(self.models))
        self.tree = Tree(settings, store, product_digest(), buffers)
        self._analysis: Analysis | None = None
        self._index: Json = None
        self._sought: tuple[str, ...] = ()
        self._records: dict[str, FileRecord | None] = {}
        if self.models:
            _ = self._catalog  # a bad model is an error even where nothing uses it

    @cached_property
    def _catalog(self) -> "Catalog":
        from flake8_effects.catalog.library import Catalog

        return Catalog(self.models)

    def refresh(self, buffers: "Mapping[str, str]") -> None:
        """Look at the disk again. What is unchanged is not evaluated again."""
        self._move_to(Tree(self.settings, self._store, product_digest(), buffers, self.tree))

    def seek(self, codes: tuple[str, ...]) -> None:
        """Claims that only an opt-in code needs are looked for only while it is among `codes`."""
        if codes != self._sought:
            self._sought, self._index, self._records = codes, None, {}

    def include(self, paths: list[str]) -> None:
        self._move_to(self.tree.including(paths))

    def save(self) -> None:
        if self._is_worth_keeping:
            self.tree.save()

    def _move_to(self, tree: Tree) -> None:
        self.tree, self._index = tree, None
        if self._analysis:
            self._analysis.move_to(self.tree)

    @property
    def analysis(self) -> "Analysis":
        if self._analysis is None or self._analysis.is_outdated:
            from flake8_effects.engine.analysis import Analysis

            self._analysis = Analysis(self.tree, self._catalog)
        return self._analysis

    def _own_files(self) -> list[str]:
        """A project inside this one has its own settings, and vendored code its own authors."""
        root = self.settings.root
        roots = cache(lambda folder: find_root(folder, root))
        inside = (path for path in self.tree.files if is_within(path, root))
        own = (path for path in inside if is_within(root, roots(os.path.dirname(path))))
        if self.settings.untrusted:  # a folder's name must not hide its tools
            return list(own)
        return [
            path
            for path in own
            if path in self.tree.given or self.tree.standing(path) != "vendored"
        ]

    @property
    def index(self) -> Json:
        """Which files declare anything. One process works it out while the others wait."""
        if self._index is None:
            if not self._may_declare():
                self._index = {"files": [], "abandoned": []}
                return self._index
            key = digest(self._salt, "index", *self._sought)
            with self._store.lock(key):
                index = self._store.get(key) if self._analysis is None else None
                if not index or not Evidence.from_json(index["evidence"]).is_current(self.tree):
                    index = self._discover()
                    if self._is_worth_keeping:
                        self._store.put(
                            key,
                            {
                                **index,
                                "evidence": Evidence.of(self.tree, self.tree.asked()).to_json(),
                            },
                        )
                        self.tree.save()
            self._index = index
        return self._index

    def _may_declare(self) -> bool:
        """Told from text alone, so that a project which declares nothing loads no analysis."""
        listings = framework_index.listings("SFX906" in self._sought)
        imports = [name for each in listings for name in each.imports]
        for framework in self._catalog.frameworks.of_user if self.models else ():
            imports += framework.imports
        return bool(
            self.settings.declare
            or self.settings.read_only_when
            or any(self.tree.ask(FilesMentioning("marks", marker)) for marker in _MARKERS)
            or any(self.tree.ask(Importers(name)) for name in imports)
        )

    def _discover(self) -> Json:
        discovery = self._discovery(self.analysis)
        return {
            "files": sorted({*discovery.subjects, *discovery.assumptions}),
            "abandoned": self.analysis.abandoned(discovery),
            "models": [(q.file, q.entry) for q in self.tree.asked() if isinstance(q, ModelEntry)],
            "token": os.urandom(8).hex(),
        }

    @property
    def _is_worth_keeping(self) -> bool:
        """What is typed but not saved is of no use to any other process."""
        return bool(self._store.folder) and not self.tree.has_unsaved

    def _record(self, path: str) -> FileRecord | None:
        if path not in self._records:
            stored = self._store.get(digest(self._salt, "file", path, *self._sought))
            self._records[path] = records.from_json(stored) if stored else None
        return self._records[path]

    def stored_result(self, path: str, thorough: bool) -> FileResult | None:
        """A file's declarations, if no evaluation is needed for them."""
        if path not in self.index["files"]:
            return FileResult([], [])
        record = self._record(path)
        is_usable = (
            record and record.token == self.index["token"] and record.is_thorough >= thorough
        )
        if record and is_usable and record.evidence.is_current(self.tree):
            return presenting.file_result(record, self.tree)
        return None

    def result(self, path: str, thorough: bool = True) -> FileResult:
        """Unless `thorough`, a tool that claims nothing may be left unevaluated."""
        stored = self.stored_result(path, thorough)
        if stored is not None:
            return stored
        analysis = self.analysis
        discovery = self._discovery(analysis)
        record = analysis.record(path, discovery, self._record(path), self.index["token"], thorough)
        self._records[path] = record
        if self._is_worth_keeping:
            self._store.put(
                digest(self._salt, "file", path, *self._sought), records.to_json(record)
            )
        return presenting.file_result(record, self.tree)

    def _discovery(self, analysis: "Analysis") -> "Discovery":
        return analysis.discovery(self._own_files, self._sought)

    def functions(self, path: str, line: int | None = None) -> list[Inferred]:
        """Every function of a file, or those around a line. Raises SourceError."""
        units = self.tree.source(path).layout["units"]
        keys = [
            key
            for key, unit in units.items()
            if line is None or unit["first"] <= line <= unit["last"]
        ]
        is_declaring = bool(keys) and path in self.index["files"]
        analysis = self.analysis
        subjects = self._discovery(analysis).subjects.get(path, []) if is_declaring else []
        return [
            Inferred(function, presenting.presented(inference, self.tree))
            for key in keys
            for function, inference in analysis.functions(path, key, subjects)
        ]

    def model_entries(self) -> list[Ground]:
        """Those of the project's own models, but for what finding its tools has used."""
        used = set(map(tuple, self.index.get("models", ())))
        origins = self._catalog.user_entries() if self.models else []
        return [presenting.model_ground(*each, self.tree) for each in origins if each not in used]
