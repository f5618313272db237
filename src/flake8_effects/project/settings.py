"""Finds a project's root, and reads `[tool.flake8-effects]` from its pyproject.toml."""

import os
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Literal, NamedTuple, get_args

from flake8_effects.project import pyproject
from flake8_effects.project.ignores import parse_rule, parse_rules
from flake8_effects.project.paths import holds, is_within, upwards
from flake8_effects.project.pyproject import TABLE, Table
from flake8_effects.project.pyproject import SettingsError as SettingsError
from flake8_effects.results import Housekeeping, TargetKind
from flake8_effects.syntax.effects_comments import SPELLINGS, read_words

_KEYS = (
    *("source-roots", "exclude", "models", "baseline", "extend-select", "ignore"),
    *("python", "tolerate", "declare", "read-only-when"),
)
_TOLERABLE = (*(each.value for each in Housekeeping), "housekeeping", "file-contents")
Python = str | Literal[False] | None  # an environment or an interpreter, none, or the usual one


class Settings(NamedTuple):
    """Paths are absolute. What the user did not set is empty."""

    root: str
    file: str | None = None  # the pyproject.toml that they come from, if there is one
    source_roots: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()  # gitignore patterns, relative to `base`
    models: tuple[str, ...] = ()
    baseline: str | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    python: Python = None
    tolerate: tuple[str, ...] = ()
    declare: tuple[tuple[str, str], ...] = ()  # gitignore patterns, with the words of a comment
    read_only_when: tuple[str, ...] = ()
    workspace: tuple[str, ...] = ()  # the root of a uv workspace, then its members
    untrusted: bool = False  # whether the project's own word is ignored
    is_drafting: bool = False  # whether unresolved calls keep their whole names, for a model

    @property
    def base(self) -> str:
        """The folder that patterns are relative to."""
        return os.path.dirname(self.file) if self.file else self.root

    @property
    def top(self) -> str:
        """The folder of the workspace, or else of the project."""
        return self.workspace[0] if self.workspace else self.root

    @property
    def cache_key(self) -> str:
        """Covers all that evaluation can depend on. The rest only picks from its results."""
        return repr(self._replace(baseline=None, extend_select=(), ignore=(), tolerate=()))

    def declared_for(self, path: str) -> str:
        """The words that `declare` gives a file. As in gitignore, the last match decides."""
        for pattern, words in reversed(self.declare):
            for rule in parse_rules([pattern], self.base):
                if any(rule.matches(p, os.path.basename(p), p != path) for p in upwards(path)):
                    return words
        return ""


def is_stdlib(folder: str) -> bool:
    return all(holds(folder, name) for name in ("os.py", "abc.py", "site.py", "codecs.py"))


def is_installation(folder: str) -> bool:
    return os.path.basename(folder) in ("site-packages", "dist-packages") or is_stdlib(folder)


def find_root(start: str, cwd: str) -> str:
    """The root of the project that holds `start`, a file or a folder that need not exist."""
    cwd = os.path.abspath(cwd)
    start = os.path.normpath(os.path.join(cwd, start))
    folders = upwards(start if os.path.isdir(start) else os.path.dirname(start))
    # An installation is no part of the repository that it may lie in.
    installation = next((n for n, each in enumerate(folders) if is_installation(each)), None)
    if installation is not None:
        own = (each for each in folders[:installation] if holds(each, "pyproject.toml"))
        return next(own, folders[installation])
    for marks in (("pyproject.toml",), ("setup.py", "setup.cfg", ".git")):
        for folder in folders:
            if holds(folder, *marks):
                return folder
    outwards = upwards(cwd) if is_within(start, cwd) else folders
    return next((each for each in outwards if not holds(each, "__init__.py")), outwards[-1])


def load_settings(root: str, *, untrusted: bool = False) -> Settings:
    """A member of a workspace that has no table of its own takes the root's."""
    root = os.path.abspath(root)
    if untrusted:
        with suppress(SettingsError):  # a broken file must not keep its project from review
            return Settings(root, workspace=pyproject.workspace_of(root), untrusted=True)
        return Settings(root, untrusted=True)
    workspace = pyproject.workspace_of(root)
    for folder in dict.fromkeys((root, *workspace[:1])):
        file = pyproject.file_in(folder)
        try:
            if (table := pyproject.own_table(pyproject.tool_tables(folder))) is not None:
                return _settings(root, file, table)._replace(workspace=workspace)
        except ValueError as error:
            raise SettingsError(file, str(error)) from None
    file = pyproject.file_in(root)
    return Settings(root, file if os.path.isfile(file) else None, workspace=workspace)


def _nearest(word: str, valid: Collection[str]) -> str:
    from difflib import get_close_matches

    return get_close_matches(word[:100], valid, n=1, cutoff=0)[0]


def _settings(root: str, file: str, table: Table) -> Settings:
    for key in table:
        if key not in _KEYS:
            nearest = _nearest(key, _KEYS)
            raise ValueError(f"unknown key {key!r} in [tool.{TABLE}]; the nearest is {nearest!r}")
    base = os.path.dirname(file)
    return Settings(
        root=root,
        file=file,
        source_roots=_paths(base, table, "source-roots", os.path.isdir, "folder"),
        exclude=tuple(_pattern(base, "exclude", each) for each in _strings(table, "exclude")),
        models=_paths(base, table, "models", os.path.isfile, "file"),
        baseline=_baseline(base, table.get("baseline")),
        extend_select=_codes(table, "extend-select"),
        ignore=_codes(table, "ignore"),
        python=_python(base, table.get("python")),
        tolerate=tuple(dict.fromkeys(map(_tolerable, _strings(table, "tolerate")))),
        declare=_declarations(base, table.get("declare", {})),
        read_only_when=tuple(map(_condition, _strings(table, "read-only-when"))),
    )


def _baseline(base: str, value: object) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str) or not _could_be_path(value):
        raise ValueError("baseline must be a path, as a string")
    return _absolute(base, value)


def _python(base: str, value: object) -> Python:
    if value is None or value is False:
        return value
    if not isinstance(value, str):
        raise ValueError("python must be the path of an environment or an interpreter, or false")
    try:
        return named_python(base, value)
    except ValueError as error:
        raise ValueError(f"python: {error}") from None


def named_python(base: str, name: str) -> str:
    """A path from `base`, or else a command's name. Raises ValueError."""
    from shutil import which

    if _could_be_path(name):
        path = _absolute(base, os.path.expanduser(name))
        if os.path.lexists(path):  # an interpreter is not run, so its link may be broken
            return path
        if not os.path.dirname(name) and (command := which(name)):
            return os.path.abspath(command)
    raise ValueError(f"there is no environment or interpreter {name!r}")


def _tolerable(entry: str) -> str:
    kind, colon, pattern = entry.partition(":")
    kinds = get_args(TargetKind)
    if not colon and entry not in _TOLERABLE:
        nearest = _nearest(entry, _TOLERABLE)
        fault = f"is neither a kind (the nearest is {nearest!r}) nor a target, as in 'file:PATTERN'"
    elif colon and kind not in kinds:
        fault = f"must start with one of {', '.join(kinds)}"
    elif colon and (not pattern or pattern != pattern.strip()):
        fault = "needs a pattern straight after the colon, with no space around it"
    else:
        return entry
    raise ValueError(f"tolerate: {entry!r} {fault}")


def _declarations(base: str, table: object) -> tuple[tuple[str, str], ...]:
    if not isinstance(table, dict):
        raise ValueError('declare must be a table, such as { "src/core/**" = "pure" }')
    rows = []
    for pattern, value in table.items():
        words = value if isinstance(value, list) else [value]
        if not words or not all(isinstance(each, str) for each in words):
            hint = "; put a pattern with a dot in quotes" if isinstance(value, dict) else ""
            raise ValueError(f'declare: {pattern!r} must be given words, such as "pure"{hint}')
        if pattern.startswith(("!", "#")) or not pattern.strip():
            raise ValueError(f"declare: {pattern!r} names no files; a later pattern overrides")
        said = read_words(", ".join(words))
        if said.assume or said.unknown or said.is_empty:
            wrong = said.unknown[0] if said.unknown else ", ".join(words)
            known = ", ".join(each for each in SPELLINGS if each != "assume")
            raise ValueError(f"declare: {wrong!r}, for {pattern!r}, is none of {known}")
        rows.append((_pattern(base, "declare", pattern), ", ".join(words)))
    return tuple(rows)


def _condition(name: str) -> str:
    if not all(part.isidentifier() for part in name.split(".")):
        raise ValueError(f"read-only-when: {name!r} is neither a parameter nor a dotted name")
    return name


def _could_be_path(text: str) -> bool:
    return bool(text) and "\0" not in text


def _absolute(base: str, path: str) -> str:
    return os.path.normpath(os.path.join(base, path))


def _strings(table: Table, key: str) -> tuple[str, ...]:
    value = table.get(key, [])
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError(f"{key} must be a list of strings")
    return tuple(value)


def _paths(
    base: str, table: Table, key: str, exists: Callable[[str], bool], kind: str
) -> tuple[str, ...]:
    paths = _strings(table, key)
    for path in paths:
        if not exists(os.path.join(base, path)):
            raise ValueError(f"{key}: there is no {kind} {path!r}")
    return tuple(dict.fromkeys(_absolute(base, path) for path in paths))


def _pattern(base: str, key: str, written: str) -> str:
    # Git would match nothing to `./build`, but whoever writes it here means `/build`.
    pattern = re.sub(r"^(!?)\./", r"\1/", written)
    try:
        parse_rule(pattern, base)
    except ValueError as error:
        raise ValueError(f"{key}: {pattern!r} is not a gitignore pattern: {error}") from None
    return pattern


def _codes(table: Table, key: str) -> tuple[str, ...]:
    codes = _strings(table, key)
    for code in codes:
        if not re.fullmatch("SFX[0-9]{0,3}", code):
            raise ValueError(f"{key}: {code!r} is not a code or a prefix, such as SFX201 or SFX9")
    return codes
