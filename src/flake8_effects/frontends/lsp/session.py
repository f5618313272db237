"""The engine's view of what the editor has open. All of it runs on the one worker thread."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from lsprotocol import types

from flake8_effects.engine.workspace import ConfigurationError, Report, Workspace
from flake8_effects.frontends import fixing
from flake8_effects.frontends.lsp.documents import Buffer, Document, buffer_for
from flake8_effects.frontends.lsp.positions import Positions
from flake8_effects.frontends.lsp.uris import uri_of
from flake8_effects.project.paths import is_within
from flake8_effects.project.walk import is_excluded
from flake8_effects.results import Inferred, Step


class Snapshot(NamedTuple):
    """All that the editor has said, at one moment."""

    documents: Mapping[str, Document]  # by path
    disk_changes: int


class Session:
    def __init__(self, new_workspace: Callable[[], Workspace], encoding: str) -> None:
        self._new_workspace = new_workspace
        self._encoding = encoding
        self._snapshot = Snapshot({}, 0)
        self._changed: set[str] = set()
        self._closed_positions: dict[str, tuple[list[str], Positions]] = {}
        self._functions: dict[tuple[str, int], list[Inferred]] = {}
        self._fixes: dict[tuple[str, bool], list[fixing.Fix]] = {}
        self._reports: dict[str, Report] = {}
        self.workspace = new_workspace()
        self.buffers: dict[str, Buffer] = {}
        self.excluded: set[str] = set()

    def move_to(self, snapshot: Snapshot) -> None:
        if snapshot == self._snapshot:
            return
        old, new = self._snapshot.documents, snapshot.documents
        changed = {path for path in {*old, *new} if old.get(path) != new.get(path)}
        self.buffers = {
            path: buffer_for(document, self.buffers.get(path), self._encoding)
            if path in changed
            else self.buffers[path]
            for path, document in new.items()
        }
        self._changed |= changed
        if snapshot.disk_changes != self._snapshot.disk_changes:
            self._changed.update(new)
        self._snapshot = snapshot
        self._refresh()

    def start_again(self) -> None:
        """After an internal error, nothing that the engine holds can be trusted."""
        self.workspace = self._new_workspace()
        self._changed.update(self.buffers)
        self._refresh()

    def _refresh(self) -> None:
        self._functions.clear()
        self._fixes.clear()
        self._reports.clear()
        self.workspace.refresh()  # so that `exclude` is read anew
        self.excluded = set(filter(self._is_excluded, self.buffers))
        self.workspace.refresh(
            {
                path: each.analysed
                for path, each in self.buffers.items()
                if path not in self.excluded
            }
        )

    def _is_excluded(self, path: str) -> bool:
        try:
            return is_excluded(path, self.workspace.settings(path))
        except ConfigurationError:
            return False  # Checking it reports the error.

    def projects(self) -> dict[str, list[str]]:
        """The open files, by their project's root."""
        found: dict[str, list[str]] = {}
        for path in sorted(self.buffers):
            found.setdefault(self.workspace.root(path), []).append(path)
        return found

    def take_changed_projects(self) -> list[list[str]]:
        """The open files of each project that has changed since this was last asked."""
        changed, self._changed = self._changed, set()
        projects = self.projects().items()
        return [paths for root, paths in projects if any(is_within(p, root) for p in changed)]

    def is_analysed(self, path: str) -> bool:
        return path in self.buffers and path not in self.excluded

    def functions(self, path: str, line: int) -> list[Inferred]:
        """The outermost function around a line, and those inside it."""
        if (path, line) not in self._functions:
            found = self._functions[path, line] = self.workspace.infer([path], line).functions
            self._functions.update({(path, each.function.line): found for each in found})
        return self._functions[path, line]

    def fixes(self, path: str, add: bool) -> list[fixing.Fix]:
        """Kept, because some editors ask with every move of the cursor."""
        if (path, add) not in self._fixes:
            self._fixes[path, add], _ = fixing.plan(self.workspace, path, add)
        return self._fixes[path, add]

    def report(self, path: str) -> Report:
        if path not in self._reports:
            self._reports[path] = self.workspace.check([path], thorough=False)
        return self._reports[path]

    def positions(self, path: str) -> Positions:
        if self.is_analysed(path):
            return self.buffers[path].positions
        lines, known = self.workspace.lines(path), self._closed_positions.get(path)
        if known is None or known[0] is not lines:  # The engine keeps an unchanged file's list.
            text = "\n".join(lines)
            known = self._closed_positions[path] = lines, Positions(text, text, self._encoding)
        return known[1]

    def location(self, step: Step) -> types.Location:
        buffer = self.buffers.get(step.path)
        uri = buffer.document.uri if buffer else uri_of(step.path)
        return types.Location(uri, self.positions(step.path).subject(step.line, step.column))
