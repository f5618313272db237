"""Which project each file belongs to, with its settings and its baseline."""

import os
from collections.abc import Iterable, Mapping
from typing import Self

from flake8_effects.catalog.errors import ModelError
from flake8_effects.engine import baseline
from flake8_effects.engine.baseline import Baseline
from flake8_effects.engine.project import Project, read_models
from flake8_effects.project.installed import Installed
from flake8_effects.project.paths import is_within
from flake8_effects.project.settings import (
    Python,
    Settings,
    SettingsError,
    find_root,
    load_settings,
)
from flake8_effects.project.store import Store, default_folder
from flake8_effects.project.walk import python_files
from flake8_effects.rules.codes import TITLES
from flake8_effects.rules.messages import one_line


class ConfigurationError(Exception):
    """Settings, models or the baseline are wrong. The text names the file and the cause."""


class View:
    """One view of the disk, until `refresh`. Paths are absolute. Not for two threads at once."""

    def __init__(
        self,
        cwd: str,
        use_cache: bool = True,
        jobs: int | None = 1,
        untrusted: bool = False,
        python: Python = None,
    ) -> None:
        """`jobs` is the most processes to use; None stands for one for each core.

        `untrusted` ignores what the checked code says for itself. `python` replaces the setting.
        """
        self.cwd = cwd
        self.untrusted = untrusted
        self._python = python
        self._draft = ""
        self._is_root = False
        self._jobs = jobs or _core_count()
        self._store = Store(default_folder() if use_cache else None)
        self._buffers: dict[str, str] = {}
        self._given: set[str] = set()
        self._roots: dict[str, str] = {}
        self._settings: dict[str, Settings] = {}
        self._projects: dict[str, Project] = {}
        self._fresh: set[str] = set()
        self._baselines: dict[str, Baseline] = {}

    def __reduce__(self) -> tuple[object, ...]:
        """A worker that is not forked gets the same view, with nothing evaluated."""
        view = {"_store": self._store, "_buffers": self._buffers, "_given": self._given}
        view["_is_root"] = self._is_root
        return type(self), (self.cwd, False, 1, self.untrusted, self._python), view

    def at(self, cwd: str, is_root: bool = False) -> Self:
        """One with the same options, for another working folder.

        With `is_root`, that folder is no part of any project around it.
        """
        other = type(self)(cwd, bool(self._store.folder), self._jobs, self.untrusted, self._python)
        other._is_root = is_root
        return other

    def trusting(self) -> Self:
        """One that takes the project's word, to show what that would hide."""
        other = self.at(self.cwd, self._is_root)
        other.untrusted = False
        return other

    def drafting(self, draft: str) -> Self:
        """One that reads no dependency, and has this model file besides the project's."""
        workspace = type(self)(self.cwd, bool(self._store.folder), 1, self.untrusted, False)
        workspace._draft = draft
        return workspace

    @property
    def analysed(self) -> list[str]:
        """The files that were asked about since the last refresh."""
        return sorted(self._given)

    def refresh(self, buffers: Mapping[str, str] | None = None) -> None:
        """Notice changes to files and settings. `buffers` stand in for files on disk."""
        self._buffers = dict(buffers or {})
        self._roots.clear()
        self._settings.clear()
        self._fresh.clear()
        self._baselines.clear()
        self._given.clear()

    def show_path(self, path: str) -> str:
        try:
            return os.path.relpath(path, self.cwd).replace(os.sep, "/")
        except ValueError:  # on another drive
            return path

    def settings(self, path: str) -> Settings:
        """The settings for a file or a folder. Raises ConfigurationError."""
        root = self.root(path)
        if root not in self._settings:
            try:
                settings = _with_known_codes(load_settings(root, untrusted=self.untrusted))
            except SettingsError as error:
                raise self._misconfigured(error) from error
            if self._python is not None:
                settings = settings._replace(python=self._python)
            if self._draft:
                settings = settings._replace(
                    models=(*settings.models, self._draft), is_drafting=True
                )
            self._settings[root] = settings
        return self._settings[root]

    def root(self, path: str) -> str:
        """The folder of the project that a file or a folder belongs to."""
        if path not in self._roots:
            is_folder = os.path.isdir(path)
            folder = path if is_folder else os.path.dirname(path)
            self._roots[folder] = self._roots.get(folder) or self._find_root(folder)
            self._roots[path] = self._roots[folder]
        return self._roots[path]

    def _find_root(self, folder: str) -> str:
        root = find_root(folder, self.cwd)
        return self.cwd if self._is_root and is_within(self.cwd, root) else root

    def _misconfigured(self, error: SettingsError | ModelError) -> ConfigurationError:
        if isinstance(error, SettingsError):
            return ConfigurationError(one_line(f"{self.show_path(error.path)}: {error.cause}"))
        return ConfigurationError(one_line(str(error)))

    def files(self, paths: Iterable[str]) -> list[str]:
        """The Python files that files and folders stand for."""
        found: set[str] = set()
        for path in paths:
            found.update(python_files(path, self.settings(path)) if os.path.isdir(path) else [path])
        return sorted(found)

    def project(self, path: str) -> Project:
        """The project that a file belongs to. Raises ConfigurationError."""
        settings = self.settings(path)
        root = settings.root
        project = self._projects.get(root)
        if root in self._fresh and project and project.tree.holds(path):
            return project
        buffers = {
            p: text
            for p, text in self._buffers.items()
            if p.startswith(settings.top + os.sep) or self.root(p) in (root, *settings.workspace)
        }
        try:
            if (
                project is None
                or project.settings != settings
                or project.models != read_models(settings)
            ):
                project = self._projects[root] = Project(settings, self._store, buffers)
            elif root not in self._fresh:
                project.refresh(buffers)
        except (SettingsError, ModelError) as error:
            raise self._misconfigured(error) from error
        self._fresh.add(root)
        left_out = [p for p in {path, *self._given} if not project.tree.holds(p)]
        if own := [p for p in left_out if self.root(p) == root]:
            project.include(own)  # they are ignored or excluded, but were asked for
        return project

    def installed(self, root: str) -> Installed:
        """The dependencies of a project that has been checked."""
        return self._projects[root].tree.installed

    def lines(self, path: str) -> list[str]:
        """A file's lines, as they were analysed."""
        holders = [
            p for root, p in self._projects.items() if root in self._fresh and p.tree.has_read(path)
        ]
        return (holders[0] if holders else self.project(path)).tree.source(path).lines

    def expect(self, files: Iterable[str]) -> None:
        """Name all the files that will be asked for one by one, so that order cannot matter."""
        self._given.update(files)

    def _baseline(self, path: str) -> Baseline:
        settings = self.settings(path)
        return self._read_baseline(baseline.location(settings), required=bool(settings.baseline))

    def _read_baseline(self, file: str, required: bool) -> Baseline:
        if file not in self._baselines:
            try:
                self._baselines[file] = baseline.read(file, required=required)
            except SettingsError as error:
                raise self._misconfigured(error) from error
        return self._baselines[file]

    def _save(self) -> None:
        for root in self._fresh:
            self._projects[root].save()


def _core_count() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


def _with_known_codes(settings: Settings) -> Settings:
    for key, prefixes in (("extend-select", settings.extend_select), ("ignore", settings.ignore)):
        for prefix in prefixes:
            if not any(code.startswith(prefix) for code in TITLES):
                raise SettingsError(
                    settings.file or settings.root, f"`{key}`: no code starts with `{prefix}`"
                )
    return settings
