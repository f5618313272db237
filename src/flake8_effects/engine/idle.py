"""Entries of `tolerate` and of the project's models that match nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from flake8_effects.engine.workspace import Report, Workspace
from flake8_effects.project.settings import Settings
from flake8_effects.results import Ground


class Idle(NamedTuple):
    path: str  # of the settings or the model
    ground: Ground
    text: str


def idle_entries(workspace: Workspace, files: Sequence[str], report: Report) -> list[Idle]:
    """Only where all the files under those settings were checked: any other may need an entry."""
    asked = set(files)
    found = []
    for file, path in {workspace.settings(path).file: path for path in files}.items():
        settings = workspace.settings(path)
        if file is None or not (settings.tolerate or settings.models):
            continue
        own = [p for p in workspace.files([settings.base]) if workspace.root(p) in _roots(settings)]
        if not asked.issuperset(own):
            continue
        entries = [Idle(file, Ground("tolerate", each), each) for each in settings.tolerate]
        entries += [Idle(g.name, g, g.detail) for g in workspace.project(path).model_entries()]
        if _unused(entries, report):  # a tool that claims nothing has not been evaluated yet
            found += _unused(entries, workspace.check(own, use_baseline=False))
    return found


def _roots(settings: Settings) -> tuple[str, ...]:
    return (
        (settings.root, *settings.workspace) if settings.base == settings.top else (settings.root,)
    )


def _unused(entries: list[Idle], report: Report) -> list[Idle]:
    used: set[Ground] = set()
    for checked in report.declarations:
        inference = checked.declaration.inference
        used.update(inference.grounds)
        used.update(Ground("tolerate", e) for each in inference.tolerated for e in each.entries)
    return [each for each in entries if each.ground not in used]
