"""Checking and inferring over files of any number of projects."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from flake8_effects.engine import baseline
from flake8_effects.engine.baseline import Entry
from flake8_effects.engine.garbage import collect_rarely, rare_collections
from flake8_effects.engine.noqa import Silencer
from flake8_effects.engine.project import Project
from flake8_effects.engine.records import FileResult
from flake8_effects.engine.reporting import FileReport
from flake8_effects.engine.view import ConfigurationError as ConfigurationError
from flake8_effects.engine.view import View
from flake8_effects.results import Checked, Diagnostic, Inferred, Step
from flake8_effects.rules.codes import enabled_codes
from flake8_effects.rules.messages import one_line
from flake8_effects.syntax.limits import run_deep
from flake8_effects.syntax.source import SourceError

Progress = Callable[[int, int], None]  # files done, of how many
_T = TypeVar("_T")
# Work starts in this process. Its pace shows whether workers pay, and forks inherit its memo.
_TRIAL_S = 0.3
_LEAST_S_PER_WORKER = 0.75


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


class Workspace(View):
    """The one entry point of the front ends."""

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
