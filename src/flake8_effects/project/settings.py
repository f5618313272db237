"""Finds a project's root, and reads `[tool.flake8-effects]` from its pyproject.toml."""

import os
import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from flake8_effects.project.ignores import parse_rule
from flake8_effects.project.paths import holds, is_within, upwards

_TABLE = "flake8-effects"
_KEYS = ("source-roots", "exclude", "models", "baseline", "extend-select", "ignore")


class Settings(NamedTuple):
    """Paths are absolute. What the user did not set is empty."""

    root: str
    file: str | None = None  # the pyproject.toml, if there is one
    source_roots: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()  # gitignore patterns, relative to `root`
    models: tuple[str, ...] = ()
    baseline: str | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()


class SettingsError(Exception):
    def __init__(self, path: str, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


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


def load_settings(root: str) -> Settings:
    root = os.path.abspath(root)
    file = os.path.join(root, "pyproject.toml")
    if not os.path.isfile(file):
        return Settings(root)
    try:
        return _settings(root, file, _own_table(_read_toml(file)))
    except ValueError as error:
        raise SettingsError(file, str(error)) from None


def _read_toml(file: str) -> dict[str, Any]:
    import tomllib

    try:
        with open(file, "rb") as stream:
            return tomllib.loads(stream.read().decode("utf-8-sig"))
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise ValueError(f"not UTF-8: {error.reason} at byte {error.start}") from None
    except ValueError as error:
        raise ValueError(f"invalid TOML: {error}") from None
    except RecursionError:
        raise ValueError("invalid TOML: nested too deeply") from None


def _own_table(document: dict[str, Any]) -> dict[str, Any]:
    tools = document.get("tool")
    if not isinstance(tools, dict):
        return {}
    for name in tools:
        if name != _TABLE and re.fullmatch("flake8[-_]?effects?", name, re.IGNORECASE):
            raise ValueError(f"[tool.{name}] should be spelt [tool.{_TABLE}]")
    table = tools.get(_TABLE, {})
    if not isinstance(table, dict):
        raise ValueError(f"tool.{_TABLE} must be a table")
    for key in table:
        if key not in _KEYS:
            nearest = _nearest(key, _KEYS)
            raise ValueError(f"unknown key {key!r} in [tool.{_TABLE}]; the nearest is {nearest!r}")
    return table


def _nearest(word: str, valid: Collection[str]) -> str:
    from difflib import get_close_matches

    return get_close_matches(word[:100], valid, n=1, cutoff=0)[0]


def _settings(root: str, file: str, table: dict[str, Any]) -> Settings:
    baseline = table.get("baseline")
    if baseline is not None and not (isinstance(baseline, str) and _could_be_path(baseline)):
        raise ValueError("baseline must be a path, as a string")
    return Settings(
        root=root,
        file=file,
        source_roots=_paths(root, table, "source-roots", os.path.isdir, "folder"),
        exclude=_patterns(root, table),
        models=_paths(root, table, "models", os.path.isfile, "file"),
        baseline=None if baseline is None else _absolute(root, baseline),
        extend_select=_codes(table, "extend-select"),
        ignore=_codes(table, "ignore"),
    )


def _could_be_path(text: str) -> bool:
    return bool(text) and "\0" not in text


def _absolute(root: str, path: str) -> str:
    return os.path.normpath(os.path.join(root, path))


def _strings(table: dict[str, Any], key: str) -> tuple[str, ...]:
    value = table.get(key, [])
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError(f"{key} must be a list of strings")
    return tuple(value)


def _paths(
    root: str, table: dict[str, Any], key: str, exists: Callable[[str], bool], kind: str
) -> tuple[str, ...]:
    paths = _strings(table, key)
    for path in paths:
        if not exists(os.path.join(root, path)):
            raise ValueError(f"{key}: there is no {kind} {path!r}")
    return tuple(dict.fromkeys(_absolute(root, path) for path in paths))


def _patterns(root: str, table: dict[str, Any]) -> tuple[str, ...]:
    # Git would match nothing to `./build`, but whoever writes it here means `/build`.
    patterns = tuple(re.sub(r"^(!?)\./", r"\1/", each) for each in _strings(table, "exclude"))
    for pattern in patterns:
        try:
            parse_rule(pattern, root)
        except ValueError as error:
            raise ValueError(f"exclude: {pattern!r} is not a gitignore pattern: {error}") from None
    return patterns


def _codes(table: dict[str, Any], key: str) -> tuple[str, ...]:
    codes = _strings(table, key)
    for code in codes:
        if not re.fullmatch("SFX[0-9]{0,3}", code):
            raise ValueError(f"{key}: {code!r} is not a code or a prefix, such as SFX201 or SFX9")
    return codes
