"""One project's results, taken from the cache where they still hold."""

import os
import sys
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from flake8_effects.engine import records
from flake8_effects.engine.records import Json
from flake8_effects.project.settings import Settings, SettingsError, find_root
from flake8_effects.project.store import Store, digest
from flake8_effects.project.tree import Question, Tree
from flake8_effects.results import Declaration, Inferred, Step

if TYPE_CHECKING:
    from collections.abc import Mapping

    from flake8_effects.catalog.library import Catalog
    from flake8_effects.engine.analysis import Analysis, Outcome

_MARKERS = ("comment", "own", "sdk")


class FileResult(NamedTuple):
    declarations: list[Declaration]
    idle_assumptions: list[Step]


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
        self._salt = digest(product_digest(), repr(settings[:4]), repr(self.models))
        self.tree = Tree(settings, store, product_digest(), buffers)
        self._analysis: Analysis | None = None
        self._index: Json = None
        self._entries: dict[str, Json] = {}
        if self.models:
            _ = self._catalog  # a bad model is an error even where nothing uses it

    @cached_property
    def _catalog(self) -> "Catalog":
        from flake8_effects.catalog.library import Catalog

        return Catalog(self.models)

    def refresh(self, buffers: "Mapping[str, str]") -> None:
        """Look at the disk again. What is unchanged is not evaluated again."""
        self._move_to(Tree(self.settings, self._store, product_digest(), buffers, self.tree))

    def include(self, paths: list[str]) -> None:
        self._move_to(self.tree.including(paths))

    def save(self) -> None:
        if not self.tree.has_unsaved:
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
        own = (path for path in self.tree.files if roots(os.path.dirname(path)) == root)
        return [path for path in own if path in self.tree.given or not self.tree.is_vendored(path)]

    @property
    def index(self) -> Json:
        """Which files declare anything. One process works it out while the others wait."""
        if self._index is None:
            if not any(self.tree.ask(("files", "marks", marker)) for marker in _MARKERS):
                self._index = {"files": [], "abandoned": []}
                return self._index
            key = digest(self._salt, "index")
            with self._store.lock(key):
                index = self._store.get(key) if self._analysis is None else None
                if not index or not records.is_current(self.tree, index["evidence"]):
                    index = self._discover()
                    self._keep(key, index)
            self._index = index
        return self._index

    def _discover(self) -> Json:
        files = self._own_files()
        discovery = self.analysis.discovery(files)
        evidence = records.evidence(self.tree, self.tree.asked())
        return {
            "evidence": evidence,
            "files": sorted({*discovery.subjects, *discovery.assumptions}),
            "abandoned": self.analysis.abandoned(files),
            "token": os.urandom(8).hex(),
        }

    def _keep(self, key: str, value: Json) -> None:
        # What is typed but not saved is of no use to any other process.
        if not self.tree.has_unsaved:
            self._store.put(key, value)
            self.tree.save()

    def stored_result(self, path: str) -> FileResult | None:
        """A file's declarations, if no evaluation is needed for them."""
        if path not in self.index["files"]:
            return FileResult([], [])
        entry = self._entry(path)
        if (
            entry
            and entry["token"] == self.index["token"]
            and records.is_current(self.tree, entry["evidence"])
        ):
            declarations = list(map(records.declaration_from, entry["declarations"]))
            return FileResult(declarations, [Step(*step) for step in entry["idle"]])
        return None

    def _entry(self, path: str) -> Json:
        return self._entries.get(path) or self._store.get(digest(self._salt, "file", path))

    def result(self, path: str) -> FileResult:
        stored = self.stored_result(path)
        if stored is not None:
            return stored
        # Workers take turns, so that each finds the forms that the last one has parsed.
        with self._store.lock(digest(self._salt, "evaluating", str(self.lane))):
            return self._evaluate(path)

    lane = 0

    def _evaluate(self, path: str) -> FileResult:
        analysis = self.analysis
        discovery = analysis.discovery(self._own_files() if analysis.needs_discovery else [])
        known = self._outcomes(self._entry(path))
        outcomes: dict[str, Outcome] = {}
        declarations = []
        for subject in discovery.subjects.get(path, ()):
            key = analysis.fingerprint(subject)
            outcomes[key] = outcomes.get(key) or known.get(key) or analysis.outcome(subject)
            declarations.append(analysis.declaration(subject, outcomes[key]))
        declarations.sort(key=lambda each: (each.line, each.column, each.tool or "", each.name))
        useful = {tuple(place) for each in outcomes.values() for place in each.useful_assumptions}
        positions = discovery.assumptions.get(path, [])
        result = FileResult(declarations, list(analysis.idle_assumptions(positions, useful)))  # type: ignore[arg-type]
        self._entries[path] = entry = self._entry_for(outcomes, result)
        self._keep(digest(self._salt, "file", path), entry)
        return result

    def _outcomes(self, entry: Json) -> "dict[str, Outcome]":
        """The outcomes in a cache entry that no change to the project touches."""
        from flake8_effects.engine.analysis import Outcome

        if not entry:
            return {}
        stale = records.stale_answers(self.tree, entry["evidence"])
        questions = [tuple(question) for question, _ in entry["evidence"]["answers"]]
        return {
            key: Outcome(findings, function, useful, [questions[index] for index in indexes])
            for key, (findings, function, useful, indexes) in entry["outcomes"].items()
            if stale.isdisjoint(indexes)
        }

    def _entry_for(self, outcomes: "dict[str, Outcome]", result: FileResult) -> Json:
        indexes: dict[Question, int] = {}
        packed = {
            key: [*outcome[:3], [indexes.setdefault(q, len(indexes)) for q in outcome.questions]]
            for key, outcome in outcomes.items()
        }
        return {
            "token": self.index["token"],
            "evidence": records.evidence(self.tree, indexes),
            "outcomes": packed,
            "declarations": result.declarations,
            "idle": result.idle_assumptions,
        }

    def functions(self, path: str, line: int | None = None) -> list[Inferred]:
        """Every function of a file, or those around a line. Raises SourceError."""
        units = self.tree.source(path).layout["units"]
        keys = [
            key
            for key, unit in units.items()
            if line is None or unit["first"] <= line <= unit["last"]
        ]
        return [each for key in keys for each in self.analysis.functions(path, key)]
