"""Reads one version of the code, from a folder or an archive."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.errors import UsageError
from flake8_effects.frontends.manifests import collecting
from flake8_effects.frontends.paths import absolute
from flake8_effects.frontends.report import archives
from flake8_effects.frontends.report.rows import Row, rows_of
from flake8_effects.project.paths import holds, is_within, upwards
from flake8_effects.rules.messages import ShowPath


class Version(NamedTuple):
    workspace: Workspace
    files: list[str]
    show: ShowPath

    def without(self, folder: str) -> "Version":
        return self._replace(files=[each for each in self.files if not is_within(each, folder)])

    def found(self, is_flat: bool = False) -> collecting.Found:
        return collecting.collect(self.workspace, self.files, is_flat)

    def rows(self) -> list[Row]:
        return rows_of(self.found(), self.show)

    def unusable(self) -> list[str]:
        troubles = collecting.unusable(self.workspace, self.files)
        return [f"{self.show(path)}:{line}: {cause}" for path, line, cause in troubles]


@contextmanager
def opened(paths: list[str], workspace: Workspace, other: str | None) -> Iterator[Version]:
    """`other` is the code that it will be compared with, if any."""
    packed = [each for each in paths if archives.is_archive(absolute(each, workspace))]
    if packed and len(paths) > 1:
        raise UsageError(f"{packed[0]}: an archive must be the only PATH")
    place = absolute(paths[0], workspace)
    if packed:
        with archives.unpacked(place, paths[0]) as root:
            inner = workspace.at(root, is_root=True)
            yield Version(inner, collecting.files_of([], inner), inner.show_path)
    elif other is not None and len(paths) == 1 and os.path.isdir(place):
        # Modules must not be named after their version's folder, nor import from the other's.
        top = next((each for each in upwards(place) if not holds(each, "__init__.py")), place)
        twin = absolute(other, workspace)
        is_shared = os.path.isdir(twin) and workspace.root(twin) == workspace.root(place)
        inner = workspace.at(top, is_root=is_shared)
        yield Version(inner, collecting.files_of([place], inner), workspace.show_path)
    else:
        # Not `workspace` itself: the report has its own list of what `--untrusted` ignores.
        inner = workspace.at(workspace.cwd)
        yield Version(inner, collecting.files_of(paths, inner), workspace.show_path)
