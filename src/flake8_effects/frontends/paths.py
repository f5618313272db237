"""From PATH arguments to files."""

import os
from collections.abc import Sequence
from glob import glob

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.errors import UsageError

NOTEBOOK = ".ipynb"
NOTEBOOK_REFUSAL = (
    "cannot be checked: it is a notebook; export its code with `jupyter nbconvert --to script`"
)


def absolute(path: str, workspace: Workspace) -> str:
    return os.path.normpath(os.path.join(workspace.cwd, path))


def absolute_paths(paths: Sequence[str], workspace: Workspace) -> list[str]:
    """The sorted Python files that `paths`, or else the working folder, stand for."""
    places = [_existing(path, workspace) for path in paths or ["."]]
    files = workspace.files(places)
    for place in places:
        if notebook := _notebook(place, has_files=bool(files)):
            raise UsageError(f"{workspace.show_path(notebook)} {NOTEBOOK_REFUSAL}")
    return files


def _notebook(place: str, has_files: bool) -> str:
    """One that is named, or that a folder holds where there is nothing else to check."""
    if not os.path.isdir(place):
        return place if place.lower().endswith(NOTEBOOK) else ""
    names = [] if has_files else glob(f"**/*{NOTEBOOK}", root_dir=place, recursive=True)
    return os.path.join(place, min(names)) if names else ""


def _existing(path: str, workspace: Workspace) -> str:
    place = absolute(path, workspace)
    try:
        os.stat(place if path else path)
        if os.path.isdir(place):
            os.scandir(place).close()  # a folder that cannot be listed would seem clean
    except OSError as error:
        raise UsageError(f"{path or repr(path)}: {error.strerror}") from None
    return place
