"""What `--untrusted` ignores: all the ways in which a project can vouch for itself."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from flake8_effects.engine import baseline
from flake8_effects.engine.workspace import ConfigurationError, Workspace
from flake8_effects.project.settings import Settings

_COMMENTS: dict["Kind", re.Pattern[str]] = {
    "assume": re.compile(r"#\s*effects\s*:\s*assume\b.*", re.IGNORECASE),
    "noqa": re.compile(
        r"# (?:flake8[:=]\s*)?noqa\b(?:.*SFX|(?!:)|:\s?(?:S|SF)\b).*", re.IGNORECASE
    ),
}
Kind = Literal["assume", "noqa", "setting", "model", "baseline", "environment", "file"]


class Ignored(NamedTuple):
    kind: Kind
    path: str
    line: int  # 0 for a whole file or folder
    text: str


def ignored(workspace: Workspace, files: Sequence[str]) -> list[Ignored]:
    """For an untrusted workspace, and the files that it was asked about."""
    trusting = workspace.trusting()
    by_root: dict[str, list[str]] = {}
    for path in files:
        by_root.setdefault(workspace.root(path), []).append(path)
    found: list[Ignored] = []
    for root, own in by_root.items():
        try:
            found += _of_settings(trusting.settings(root))
        except ConfigurationError as error:
            found.append(Ignored("setting", root, 0, f"settings that are wrong: {error}"))
        with suppress(ConfigurationError):
            left_out = sorted(set(own) - set(trusting.files([root])))
            found += (Ignored("file", path, 0, "would not be checked") for path in left_out)
        tree = workspace.project(own[0]).tree
        for path in tree.files:  # a helper's comment counts for the files that call it
            if tree.standing(path) != "test" or path in own:
                found += _comments(path, tree.source(path).text)
    return list(dict.fromkeys(found))


def _of_settings(settings: Settings) -> Iterator[Ignored]:
    file = settings.file or settings.root
    lists = {
        "source-roots": [os.path.relpath(each, settings.base) for each in settings.source_roots],
        "exclude": settings.exclude,
        "extend-select": settings.extend_select,
        "ignore": settings.ignore,
        "tolerate": settings.tolerate,
        "declare": [pattern for pattern, _ in settings.declare],
        "read-only-when": settings.read_only_when,
    }
    for key, values in lists.items():
        if values:
            yield Ignored("setting", file, 0, f"{key}: {', '.join(values)}")
    if settings.python is not None:
        yield Ignored("setting", file, 0, "python")
    for path in settings.models:
        yield Ignored("model", path, 0, "a model")
    if os.path.lexists(place := baseline.location(settings)):
        yield Ignored("baseline", place, 0, "a baseline")
    for folder in (settings.root, settings.top):
        if os.path.isdir(place := os.path.join(folder, ".venv")):
            yield Ignored("environment", place, 0, "an environment")


def _comments(path: str, text: str) -> list[Ignored]:
    found = [
        Ignored(kind, path, text.count("\n", 0, comment.start()) + 1, comment[0].strip())
        for kind, pattern in _COMMENTS.items()
        for comment in pattern.finditer(text)
    ]
    return sorted(found, key=lambda each: each.line)
