"""Notices changes on disk that the editor does not report.

A stamp only says when to look again. What is found then depends on content alone.
"""

import os
from contextlib import suppress

from flake8_effects.engine import baseline
from flake8_effects.engine.workspace import ConfigurationError
from flake8_effects.frontends.lsp.session import Session

Stamp = tuple[int, int, int] | None


class DiskPoll:
    def __init__(self) -> None:
        self._stamps: dict[str, Stamp] = {}

    def has_changed(self, session: Session) -> bool:
        """True for a project's first poll too: it may have changed since it was checked."""
        paths = {
            p for root, files in session.projects().items() for p in _inputs(session, root, files)
        }
        earlier, self._stamps = self._stamps, {path: _stamp(path) for path in paths}
        return self._stamps != earlier


def _inputs(session: Session, root: str, open_files: list[str]) -> set[str]:
    paths = {os.path.join(root, "pyproject.toml")}
    workspace = session.workspace
    with suppress(ConfigurationError):  # It is reported already; watch what can mend it.
        settings = workspace.settings(open_files[0])
        paths.update((settings.file or root, os.path.join(root, ".venv")))
        paths.update(settings.models, [baseline.location(settings)])
        paths.update(workspace.files([root]))
        if analysed := next(filter(session.is_analysed, open_files), None):
            # An import can lead to a file that the walk leaves out.
            tree = workspace.project(analysed).tree
            paths.update(filter(None, map(tree.file_of, tree.asked())))
            paths.update(tree.installed.environment.sites)  # for a package that comes or goes
    return paths


def _stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size
