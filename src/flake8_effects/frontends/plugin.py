"""The flake8 plugin."""

import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress

from flake8_effects.engine.garbage import set_aside_afterwards
from flake8_effects.engine.workspace import ConfigurationError, Workspace
from flake8_effects.frontends.errors import internal_error_text
from flake8_effects.frontends.paths import NOTEBOOK, NOTEBOOK_REFUSAL, absolute
from flake8_effects.project.paths import is_within
from flake8_effects.results import Diagnostic
from flake8_effects.rules.messages import one_line
from flake8_effects.syntax.source import SourceError, decode


class Plugin:
    """flake8 makes one for each file, and passes the arguments by name."""

    def __init__(self, tree: object, filename: str, lines: list[str], options: Namespace) -> None:
        self._filename = filename
        self._lines = lines
        self._options = options

    def run(self) -> Iterator[tuple[int, int, str, type]]:
        for line, column, text in self._findings():
            yield line, column, text, type(self)

    def _findings(self) -> list[tuple[int, int, str]]:
        if self._filename.lower().endswith(NOTEBOOK):
            return [(1, 0, one_line(f"SFX001 {self._filename} {NOTEBOOK_REFUSAL}"))]
        try:
            found = _Run.of(self._options, self._filename).check(self._filename, self._lines)
        except ConfigurationError as error:
            return [(1, 0, f"SFX002 {error}")]
        except Exception as error:  # flake8 would stop, or call it a syntax error in this file
            _Run.latest = None
            cause = one_line(f"{self._filename} cannot be checked: {internal_error_text(error)}")
            return [(1, 0, f"SFX001 {cause}")]
        return [(each.line, each.column, f"{each.code} {each.message}") for each in found]


class _Run:
    """One run of flake8 in one process. It looks at the disk once."""

    latest: "_Run | None" = None

    def __init__(self, options: Namespace, workspace: Workspace) -> None:
        self._options = options
        self._arguments = options.filenames
        self._circumstances = _circumstances(options)
        self._seen: set[str] = set()
        self._workspace = workspace
        self._selected = [*(options.select or ()), *(options.extend_select or ())]
        self._unwalked: dict[str, ConfigurationError] = {}
        self._files = self._files_asked_for()
        self._buffers: dict[str, str] | None = None

    @classmethod
    def of(cls, options: Namespace, filename: str) -> "_Run":
        run = cls.latest
        if run is None or run._is_over(options, filename):
            cwd = os.getcwd()
            workspace = run._workspace if run and run._workspace.cwd == cwd else Workspace(cwd)
            run = cls.latest = cls(options, workspace)
        run._seen.add(filename)
        return run

    def _is_over(self, options: Namespace, filename: str) -> bool:
        """flake8 does not announce a run, and its legacy API keeps one `options` for many."""
        return (
            options is not self._options
            or options.filenames is not self._arguments
            or _circumstances(options) != self._circumstances
            or filename in self._seen
        )

    def _files_asked_for(self) -> set[str]:
        """The files that `check` would take for the same arguments."""
        self._workspace.refresh()
        files = set()
        for argument in self._arguments or ["."]:
            name = self._options.stdin_display_name if argument == "-" else argument
            path = absolute(name, self._workspace)
            try:
                files.update(self._workspace.files([path]))
            except ConfigurationError as error:
                self._unwalked[path] = error
        return files

    def check(self, filename: str, lines: list[str]) -> list[Diagnostic]:
        workspace, path = self._workspace, absolute(filename, self._workspace)
        for argument, error in self._unwalked.items():
            if path not in self._files and is_within(path, argument):
                raise error
        if self._is_left_out(path):
            return []
        text = "".join(lines).replace("\r\n", "\n").replace("\r", "\n")
        buffers = {} if text == _text_on_disk(path) else {path: text}
        if buffers != self._buffers:
            workspace.refresh(buffers)
            workspace.expect(self._files)
            self._buffers = buffers
        # flake8 reports what it cannot parse. It knows only the noqa comment on a report's line.
        use_noqa = not self._options.disable_noqa
        with set_aside_afterwards():
            report = workspace.check(
                [path],
                self._selected,
                report_unusable=False,
                use_noqa=use_noqa,
                thorough=False,
                count_unasked=False,
            )
        return report.diagnostics

    def _is_left_out(self, path: str) -> bool:
        """flake8 walks into what is excluded or ignored, virtual environments included."""
        return path not in self._files and path.endswith(".py") and not os.path.islink(path)


def _circumstances(options: Namespace) -> tuple[object, ...]:
    return os.getpid(), os.getcwd(), *(options.filenames or ())


def _text_on_disk(path: str) -> str | None:
    if os.path.isfile(path):
        with suppress(OSError, SourceError), open(path, "rb") as file:
            return decode(file.read())
    return None
