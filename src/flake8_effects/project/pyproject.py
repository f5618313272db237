"""Reading a pyproject.toml: the product's own table, and the members of a uv workspace."""

import os
import re
from collections.abc import Mapping

from flake8_effects.project.paths import holds, upwards

TABLE = "flake8-effects"
Table = Mapping[str, object]


class SettingsError(Exception):
    def __init__(self, path: str, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


def file_in(folder: str) -> str:
    return os.path.join(folder, "pyproject.toml")


def tool_tables(folder: str) -> Table:
    """`[tool]` of a folder's pyproject.toml, if it has one. Raises SettingsError."""
    file = file_in(folder)
    if not os.path.isfile(file):
        return {}
    import tomllib

    try:
        with open(file, "rb") as stream:
            return _table(tomllib.loads(stream.read().decode("utf-8-sig")), "tool")
    except OSError as error:
        cause = f"cannot be read: {error.strerror}"
    except UnicodeDecodeError as error:
        cause = f"not UTF-8: {error.reason} at byte {error.start}"
    except ValueError as error:
        cause = f"invalid TOML: {error}"
    except RecursionError:
        cause = "invalid TOML: nested too deeply"
    raise SettingsError(file, cause)


def _table(outer: Table, key: str) -> Table:
    inner = outer.get(key)
    return inner if isinstance(inner, dict) else {}


def own_table(tools: Table) -> Table | None:
    """Raises ValueError."""
    for name in tools:
        if name != TABLE and re.fullmatch("flake8[-_]?effects?", name, re.IGNORECASE):
            raise ValueError(f"[tool.{name}] should be spelt [tool.{TABLE}]")
    table = tools.get(TABLE)
    if table is not None and not isinstance(table, dict):
        raise ValueError(f"tool.{TABLE} must be a table")
    return table


def workspace_of(root: str) -> tuple[str, ...]:
    """The root of the uv workspace that a project is in, then its members. Empty for none.

    Raises SettingsError.
    """
    for folder in upwards(root) if holds(root, "pyproject.toml") else ():
        if _may_be_workspace(folder):
            uv = _table(tool_tables(folder), "uv")
            if "workspace" in uv:
                table = _table(uv, "workspace")
                members = _folders(folder, table, "members") - _folders(folder, table, "exclude")
                is_member = root == folder or root in members
                return (folder, *sorted(members - {folder})) if is_member else ()
    return ()


def _may_be_workspace(folder: str) -> bool:
    """A fault in some other pyproject.toml above a project is none of its business."""
    try:
        if not os.path.isfile(file_in(folder)):
            return False
        with open(file_in(folder), "rb") as stream:
            text = stream.read()
    except OSError:
        return False
    return b"uv" in text and b"workspace" in text


def _folders(top: str, table: Table, key: str) -> set[str]:
    from glob import glob

    patterns = table.get(key, [])
    if not isinstance(patterns, list) or not all(isinstance(each, str) for each in patterns):
        raise SettingsError(file_in(top), f"tool.uv.workspace.{key} must be a list of strings")
    names = (name for each in patterns for name in glob(each, root_dir=top, recursive=True))
    folders = (os.path.normpath(os.path.join(top, name)) for name in names)
    return {folder for folder in folders if holds(folder, "pyproject.toml")}
