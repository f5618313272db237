"""Checking and inferring over files of any number of projects."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from flake8_effects.catalog.errors import ModelError
from flake8_effects.engine.project import FileResult, Project, read_models
from flake8_effects.project.settings import Settings, SettingsError, find_root, load_settings
from flake8_effects.project.store import Store, default_folder
from flake8_effects.project.walk import python_files
from flake8_effects.results import Checked, Diagnostic, Inferred, Step
from flake8_effects.rules import checking
from flake8_effects.rules.codes import TITLES, enabled_codes
from flake8_effects.rules.messages import one_line
from flake8_effects.syntax.limits import run_deep
from flake8_effects.syntax.source import SourceError

Progress = Callable[[int, int], None]  # files done, of how many


class ConfigurationError(Exception):
    """Settings or models are wrong. The text names the file and the cause."""


class Report(NamedTuple):
    diagnostics: list[Diagnostic]  # those that are on, in order of place
    declarations: list[Checked]
    idle_assumptions: list[Step]  # `assume` comments that change nothing


class Inferences(NamedTuple):
    functions: list[Inferred]
    diagnostics: list[Diagnostic]  # SFX001, for the files that could not be used


class Workspace:
    """Holds one view of the disk until `refresh`. Paths are absolute. Not for two threads at once."""

    def __init__(self, cwd: str, use_cache: bool = True) -> None:
        self.cwd = cwd
        self._store = Store(default_folder() if use_cache else None)
        self._buffers: dict[str, str] = {}
        self._given: set[str] = set()
        self._roots: dict[str, str] = {}
        self._settings: dict[str, Settings] = {}
        self._projects: dict[str, Project] = {}
        self._fresh: set[str] = set()

    def refresh(self, buffers: Mapping[str, str] | None = None) -> None:
        """Notice changes to files and settings. `buffers` stand in for files on disk."""
        self._buffers = dict(buffers or {})
        self._roots.clear()
        self._settings.clear()
        self._fresh.clear()

    def show_path(self, path: str) -> str:
        try:
            return os.path.relpath(path, self.cwd).replace(os.sep, "/")
        except ValueError:  # on another drive
            return path

    def settings(self, path: str) -> Settings:
        """The settings for a file or a folder. Raises ConfigurationError."""
        folder = path if os.path.isdir(path) else os.path.dirname(path)
        if folder not in self._roots:
            self._roots[folder] = find_root(folder, self.cwd)
        root = self._roots[folder]
        if root not in self._settings:
            try:
                self._settings[root] = _with_known_codes(load_settings(root))
            except SettingsError as error:
                raise self._misconfigured(error) from error
        return self._settings[root]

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
            if find_root(p, self.cwd) == root or p.startswith(root + os.sep)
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
        if not project.tree.holds(path):  # it is ignored or excluded, but was asked for
            project.include([p for p in {path, *self._given} if self.settings(p).root == root])
        return project

    def lines(self, path: str) -> list[str]:
        """A file's lines, as they were analysed."""
        holders = [
            p for root, p in self._projects.items() if root in self._fresh and p.tree.has_read(path)
        ]
        return (holders[0] if holders else self.project(path)).tree.source(path).lines

    def check(
        self,
        files: Sequence[str],
        extend_select: Sequence[str] = (),
        ignore: Sequence[str] = (),
        *,
        report_unusable: bool = True,
        progress: Progress | None = None,
    ) -> Report:
        """`report_unusable` gives SFX001 for each of `files` that cannot be parsed, needed or not."""
        self._given = set(files)
        return run_deep(self._check, files, extend_select, ignore, report_unusable, progress)

    def _check(
        self,
        files: Sequence[str],
        extend_select: Sequence[str],
        ignore: Sequence[str],
        report_unusable: bool,
        progress: Progress | None,
    ) -> Report:
        report = Report([], [], [])
        projects = [self.project(path) for path in files]
        for done, (path, project) in enumerate(zip(files, projects, strict=True)):
            settings = project.settings
            enabled = enabled_codes(
                (*settings.extend_select, *extend_select), (*settings.ignore, *ignore)
            )
            diagnostics = self._file_errors(project, path, report_unusable)
            result: FileResult = project.result(path)
            for declaration in result.declarations:
                checked, found = checking.check(declaration, self.show_path)
                diagnostics += found
                if declaration.tool or declaration.function:
                    report.declarations.append(checked)
            diagnostics.sort(key=lambda each: (each.line, each.column, each.code))
            report.diagnostics.extend(each for each in diagnostics if each.code in enabled)
            report.idle_assumptions.extend(result.idle_assumptions)
            if progress:
                progress(done + 1, len(files))
        for project in dict.fromkeys(projects):
            project.save()
        return report

    def _file_errors(self, project: Project, path: str, report_unusable: bool) -> list[Diagnostic]:
        errors = [(line, cause) for each, line, cause in project.index["abandoned"] if each == path]
        if report_unusable and (error := project.tree.source(path).error):
            errors.append((error.line, error.cause))
        return [self._unusable(path, line, cause) for line, cause in errors]

    def _unusable(self, path: str, line: int, cause: str) -> Diagnostic:
        message = one_line(f"{self.show_path(path)} cannot be checked: {cause}")
        return Diagnostic("SFX001", message, path, max(line, 1), 0)

    def infer(
        self, files: Sequence[str], line: int | None = None, *, progress: Progress | None = None
    ) -> Inferences:
        """Every function of `files`. With `line`, only the outermost one there and those in it."""
        self._given = set(files)
        return run_deep(self._infer, files, line, progress)

    def _infer(
        self, files: Sequence[str], line: int | None, progress: Progress | None
    ) -> Inferences:
        found = Inferences([], [])
        projects = [self.project(path) for path in files]
        for done, (path, project) in enumerate(zip(files, projects, strict=True)):
            try:
                found.functions.extend(project.functions(path, line))
            except SourceError as error:
                found.diagnostics.append(self._unusable(path, error.line, error.cause))
            if progress:
                progress(done + 1, len(files))
        for project in dict.fromkeys(projects):
            project.save()
        return found


def _with_known_codes(settings: Settings) -> Settings:
    for key, prefixes in (("extend-select", settings.extend_select), ("ignore", settings.ignore)):
        for prefix in prefixes:
            if not any(code.startswith(prefix) for code in TITLES):
                raise SettingsError(
                    settings.file or settings.root, f"`{key}`: no code starts with `{prefix}`"
                )
    return settings
