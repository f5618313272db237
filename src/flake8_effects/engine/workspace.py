"""Checking and inferring over files of any number of projects."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from flake8_effects.catalog.errors import ModelError
from flake8_effects.engine import baseline
from flake8_effects.engine.baseline import Baseline, Entry
from flake8_effects.engine.garbage import collect_rarely, rare_collections
from flake8_effects.engine.noqa import Silencer
from flake8_effects.engine.project import Project, read_models
from flake8_effects.engine.records import FileResult
from flake8_effects.engine.reporting import FileReport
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
from flake8_effects.results import Checked, Diagnostic, Inferred, Step
from flake8_effects.rules.codes import TITLES, enabled_codes
from flake8_effects.rules.messages import one_line
from flake8_effects.syntax.limits import run_deep
from flake8_effects.syntax.source import SourceError

Progress = Callable[[int, int], None]  # files done, of how many
_T = TypeVar("_T")
# Work starts in this process. Its pace shows whether workers pay, and forks inherit its memo.
_TRIAL_S = 0.3
_LEAST_S_PER_WORKER = 0.75


class ConfigurationError(Exception):
    """Settings, models or the baseline are wrong. The text names the file and the cause."""


class Report(NamedTuple):
    diagnostics: list[Diagnostic]  # those that are on and not hidden, in order of place
    declarations: list[Checked]
    idle_assumptions: list[Step]  # `assume` comments that change nothing
    stale_entries: list[Entry]  # of the baseline: what they accept is gone
    baselined: int = 0  # how many diagnostics the baseline hides
    # A project's root, and a package with neither model nor source that its claims need.
    sourceless: tuple[tuple[str, str], ...] = ()


class _Wishes(NamedTuple):
    extend_select: Sequence[str]
    ignore: Sequence[str]
    report_unusable: bool = True
    use_noqa: bool = True
    thorough: bool = False
    count_unasked: bool = True


class _Task(NamedTuple, Generic[_T]):
    evaluate: Callable[["Workspace", str], _T]  # it and its result may be sent to another process
    stored: Callable[[str], _T | None] = lambda path: None


class Inferences(NamedTuple):
    functions: list[Inferred]
    diagnostics: list[Diagnostic]  # SFX001, for the files that could not be used


class Workspace:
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
        return Workspace, (self.cwd, False, 1, self.untrusted, self._python), view

    def at(self, cwd: str, is_root: bool = False) -> "Workspace":
        """One with the same options, for another working folder.

        With `is_root`, that folder is no part of any project around it.
        """
        other = Workspace(cwd, bool(self._store.folder), self._jobs, self.untrusted, self._python)
        other._is_root = is_root
        return other

    def trusting(self) -> "Workspace":
        """One that takes the project's word, to show what that would hide."""
        other = self.at(self.cwd, self._is_root)
        other.untrusted = False
        return other

    def drafting(self, draft: str) -> "Workspace":
        """One that reads no dependency, and has this model file besides the project's."""
        workspace = Workspace(self.cwd, bool(self._store.folder), 1, self.untrusted, False)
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

    def check(
        self,
        files: Sequence[str],
        extend_select: Sequence[str] = (),
        ignore: Sequence[str] = (),
        *,
        report_unusable: bool = True,
        use_noqa: bool = True,
        use_baseline: bool = True,
        thorough: bool = True,
        count_unasked: bool = True,
        progress: Progress | None = None,
    ) -> Report:
        """`report_unusable` gives SFX001 for each file that cannot be parsed, needed or not.

        Unless `thorough`, a tool's code is evaluated only where a diagnostic could depend on it.
        """
        use_baseline = use_baseline and not self.untrusted
        baselines = {path: self._baseline(path) for path in files if use_baseline}
        wishes = _Wishes(extend_select, ignore, report_unusable, use_noqa, thorough, count_unasked)
        report, hidden = Report([], [], [], []), 0
        sourceless: set[tuple[str, str]] = set()
        for path, file in self._file_reports(files, wishes, progress):
            accepted = baselines[path].of_file(path) if use_baseline else None
            has_entries = bool(accepted)
            diagnostics = file.diagnostics(accepted)
            report.diagnostics.extend(diagnostics)
            report.declarations.extend(file.declarations)
            report.idle_assumptions.extend(file.idle_assumptions)
            sourceless.update((self.root(path), name) for name in file.sourceless)
            hidden += len(file.diagnostics()) - len(diagnostics) if has_entries else 0
            if accepted and file.is_usable:
                report.stale_entries.extend(accepted.elements())
        for each in dict.fromkeys(baselines.values()):
            report.stale_entries.extend(each.of_missing_files)
        return report._replace(baselined=hidden, sourceless=tuple(sorted(sourceless)))

    def baselines_accepting(
        self,
        files: Sequence[str],
        extend_select: Sequence[str] = (),
        ignore: Sequence[str] = (),
        *,
        target: str | None = None,
        progress: Progress | None = None,
    ) -> dict[str, list[Entry]]:
        """What to write to each project's baseline, or to `target`, for `files` to be clean."""
        places = {path: target or baseline.location(self.settings(path)) for path in files}
        old = {place: self._read_baseline(place, required=False) for place in places.values()}
        new: dict[str, dict[str, list[Entry]]] = {place: {} for place in old}
        wishes = _Wishes(extend_select, ignore)
        for path, file in self._file_reports(files, wishes, progress):
            new[places[path]][path] = file.entries(old[places[path]].of_file(path))
        return {place: old[place].replacing(new[place]) for place in old}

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

    def _each(
        self, files: Sequence[str], task: _Task[_T], progress: Progress | None
    ) -> list[tuple[str, _T]]:
        """All analysis goes through here."""
        results: dict[str, _T] = {}
        distinct = list(dict.fromkeys(files))

        def keep(path: str, result: _T) -> None:
            results[path] = result
            if progress:
                progress(len(results), len(distinct))

        self.expect(files)
        with rare_collections():
            left, count = run_deep(self._work_alone, distinct, task, keep, self._jobs)
            if left:  # the deep thread has ended, so it is safe to fork
                from flake8_effects.engine.parallel import share

                work = partial(_in_worker, task.evaluate, self)
                for path, result in share(left, work, self._save, count, self.show_path):
                    keep(path, result)
                run_deep(self._work_alone, [p for p in left if p not in results], task, keep, 1)
        return [(path, results[path]) for path in files]

    def _work_alone(
        self, files: list[str], task: _Task[_T], keep: Callable[[str, _T], None], jobs: int
    ) -> tuple[list[str], int]:
        """Stops once workers would pay. Gives the files that are left, and how many to start."""
        for path in files:  # taking in a file changes its project, so that comes first
            self.project(path)
        pending = []
        for path in files:
            if (stored := task.stored(path)) is None:
                pending.append(path)
            else:
                keep(path, stored)
        start, done, count = time.process_time(), 0, 0
        while done < len(pending) and count < 2:
            keep(pending[done], task.evaluate(self, pending[done]))
            done += 1
            spent, left = time.process_time() - start, len(pending) - done
            if spent >= _TRIAL_S:
                count = min(jobs, left, int(spent / done * left / _LEAST_S_PER_WORKER))
        self._save()
        return pending[done:], count

    def _save(self) -> None:
        for root in self._fresh:
            self._projects[root].save()

    def _file_reports(
        self, files: Sequence[str], wishes: _Wishes, progress: Progress | None
    ) -> list[tuple[str, FileReport]]:
        def stored(path: str) -> FileResult | None:
            return self._seeking(path, wishes).stored_result(path, self._is_thorough(path, wishes))

        def judge() -> list[tuple[str, FileReport]]:
            reports = [(path, self._file_report(wishes, path, result)) for path, result in results]
            self._save()
            return reports

        with rare_collections():
            results = self._each(files, _Task(partial(_result, wishes), stored), progress)
            return run_deep(judge)

    def _enabled(self, path: str, wishes: _Wishes) -> frozenset[str]:
        settings = self.settings(path)
        return enabled_codes(
            (*settings.extend_select, *wishes.extend_select), (*settings.ignore, *wishes.ignore)
        )

    def _seeking(self, path: str, wishes: _Wishes) -> Project:
        wanted = self._enabled(path, wishes) | ({"SFX905"} if wishes.count_unasked else set())
        project = self.project(path)
        project.seek(tuple(code for code in ("SFX905", "SFX906") if code in wanted))
        return project

    def _is_thorough(self, path: str, wishes: _Wishes) -> bool:
        return wishes.thorough or "SFX903" in self._enabled(path, wishes)

    def _file_report(self, wishes: _Wishes, path: str, result: FileResult) -> FileReport:
        project = self.project(path)
        if self._jobs > 1:  # `lines` must find what only a worker has read
            findings = (f for each in result.declarations for f in each.inference.findings)
            for reached in {step.path for finding in findings for step in finding.chain}:
                project.tree.source(reached)
        errors = self._file_errors(project, path, wishes.report_unusable)
        tree = project.tree if wishes.use_noqa and not self.untrusted else None
        silencer = Silencer(tree, result.declarations)
        return FileReport(result, errors, self._enabled(path, wishes), silencer, self.show_path)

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
        found = Inferences([], [])
        for _, part in self._each(files, _Task(partial(_functions, line)), progress):
            found.functions.extend(part.functions)
            found.diagnostics.extend(part.diagnostics)
        return found


def _result(wishes: _Wishes, workspace: Workspace, path: str) -> FileResult:
    return workspace._seeking(path, wishes).result(path, workspace._is_thorough(path, wishes))


def _functions(line: int | None, workspace: Workspace, path: str) -> Inferences:
    try:
        return Inferences(workspace.project(path).functions(path, line), [])
    except SourceError as error:
        return Inferences([], [workspace._unusable(path, error.line, error.cause)])


def _in_worker(evaluate: Callable[[Workspace, str], _T], workspace: Workspace, path: str) -> _T:
    collect_rarely()
    return evaluate(workspace, path)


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
