"""Finds the Python files in a folder."""

import os
from collections import deque
from contextlib import suppress
from typing import NamedTuple

from flake8_effects.project.ignores import Rule, is_ignored, parse_rules
from flake8_effects.project.paths import holds, is_within, upwards
from flake8_effects.project.settings import Settings

_SKIPPED_FOLDERS = ("node_modules", "__pycache__", "site-packages")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


class _Folder(NamedTuple):
    path: str
    real: str
    rules: list[Rule]  # those of the .gitignore files above it


def python_files(folder: str, settings: Settings) -> list[str]:
    """Sorted absolute paths. `folder` is walked even if it is itself ignored or excluded."""
    folder = os.path.abspath(folder)
    inherited = [] if settings.untrusted else _sparing(folder, _rules_above(folder, settings.top))
    excluded = _sparing(folder, parse_rules(settings.exclude, settings.base))
    top = _Folder(folder, os.path.realpath(folder), inherited)
    return _Walk(top, excluded, is_trusting=not settings.untrusted).run()


def project_files(settings: Settings) -> set[str]:
    """Those of a project, and of the other members of its workspace."""
    apart = (each for each in settings.workspace if not is_within(each, settings.top))
    folders = {settings.top, settings.root, *apart}
    return {path for folder in folders for path in python_files(folder, settings)}


def is_excluded(path: str, settings: Settings) -> bool:
    """Whether the `exclude` setting covers `path` or a folder above it."""
    rules = parse_rules(settings.exclude, settings.base)
    path, *folders = upwards(os.path.abspath(path))
    if any(is_ignored(rules, folder, is_folder=True) for folder in folders):
        return True
    return is_ignored(rules, path, is_folder=os.path.isdir(path))


class _Walk:
    def __init__(self, top: _Folder, excluded: list[Rule], is_trusting: bool) -> None:
        self._is_trusting = is_trusting
        self._top = top
        self._excluded = excluded
        self._pending = deque([top])
        self._seen: set[str] = set()
        self._files: dict[str, str] = {}  # by real path
        self._linked_files: dict[str, str] = {}

    def run(self) -> list[str]:
        while self._pending:
            folder = self._pending.popleft()
            if folder.real not in self._seen:
                self._seen.add(folder.real)
                self._visit(folder)
        # A file's own name wins over that of a link to it.
        return sorted({**self._linked_files, **self._files}.values())

    def _visit(self, folder: _Folder) -> None:
        entries = _entries(folder.path)
        # Any folder can be given an environment's mark, and its code can still be imported.
        is_environment = self._is_trusting and any(mark in entries for mark in _ENVIRONMENT_MARKS)
        if folder is not self._top and is_environment:
            return
        if self._is_trusting and ".gitignore" in entries:
            folder = folder._replace(rules=folder.rules + _gitignore(folder.path))
        for name in sorted(entries):
            with suppress(OSError):  # a link that loops, or that leads where we may not look
                self._consider(entries[name], folder)

    def _consider(self, entry: os.DirEntry[str], parent: _Folder) -> None:
        is_folder = entry.is_dir()
        if is_folder and (entry.name.startswith(".") or entry.name in _SKIPPED_FOLDERS):
            return
        if not is_folder and not (entry.name.endswith(".py") and entry.is_file()):
            return
        if any(is_ignored(each, entry.path, is_folder) for each in (self._excluded, parent.rules)):
            return
        is_link = entry.is_symlink()
        real = os.path.realpath(entry.path) if is_link else os.path.join(parent.real, entry.name)
        if not is_folder:
            (self._linked_files if is_link else self._files).setdefault(real, entry.path)
        elif not is_link or self._lies_apart(real):
            self._pending.append(_Folder(entry.path, real, parent.rules))

    def _lies_apart(self, real: str) -> bool:
        """A link into the tree adds nothing, and one above it would add all its neighbours."""
        return not is_within(real, self._top.real) and not is_within(self._top.real, real)


def _entries(folder: str) -> dict[str, os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry for entry in entries}
    except OSError:
        return {}


def _gitignore(folder: str) -> list[Rule]:
    path = os.path.join(folder, ".gitignore")
    if not os.path.isfile(path):
        return []
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            return parse_rules(file.read().split("\n"), folder)
    except OSError:
        return []


def _rules_above(folder: str, root: str) -> list[Rule]:
    """From the top of the repository down; outside a repository, from the project's root."""
    folders = upwards(folder)
    top = next((each for each in folders if holds(each, ".git")), root)
    above = folders[1 : folders.index(top) + 1] if top in folders else []
    return [rule for each in reversed(above) for rule in _gitignore(each)]


def _sparing(folder: str, rules: list[Rule]) -> list[Rule]:
    """Without the rules that ignore `folder`: one such as `*` would ignore its content too."""
    ignored = [each for each in upwards(folder) if is_ignored(rules, each, is_folder=True)]
    return [
        rule
        for rule in rules
        if not any(rule.matches(each, os.path.basename(each), True) for each in ignored)
    ]
