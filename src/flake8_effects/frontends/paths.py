"""From PATH arguments to files."""

import os
from collections.abc import Sequence

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.errors import UsageError


def absolute(path: str, workspace: Workspace) -> str:
    return os.path.normpath(os.path.join(workspace.cwd, path))


def absolute_paths(paths: Sequence[str], workspace: Workspace) -> list[str]:
    """The sorted Python files that `paths`, or else the working folder, stand for."""
    places = [_existing(path, workspace) for path in paths or ["."]]
    return workspace.files(places)


def _existing(path: str, workspace: Workspace) -> str:
    place = absolute(path, workspace)
    try:
        os.stat(place if path else path)
        if os.path.isdir(place):
            os.scandir(place).close()  # a folder that cannot be listed would seem clean
    except OSError as error:
        raise UsageError(f"{path or repr(path)}: {error.strerror}") from None
    return place
