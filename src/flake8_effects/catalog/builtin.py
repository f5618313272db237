"""Finds the built-in model files, and parses each only when one of its packages is asked for."""

import os
import re
from functools import cache

from flake8_effects.catalog import framework_index
from flake8_effects.catalog.model_file import ModelFile

FOLDER = os.path.join(os.path.dirname(__file__), "data", "libraries")

_PACKAGES = re.compile(rb"^packages\s*=\s*\[([^\]]*)\]", re.MULTILINE)


def paths() -> list[str]:
    names = (name for name in sorted(os.listdir(FOLDER)) if name.endswith(".toml"))
    return [*(os.path.join(FOLDER, name) for name in names), *framework_index.paths()]


@cache
def paths_by_package() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in paths():
        for package in scan_packages(path):
            found.setdefault(package, []).append(path)
    return found


def scan_packages(path: str) -> list[str]:
    """The file's `packages`, without the cost of parsing it."""
    with open(path, "rb") as file:
        listed = _PACKAGES.search(file.read())
    return re.findall(r'"(\w+)"', listed[1].decode()) if listed else []


@cache
def load(path: str) -> ModelFile:
    with open(path, encoding="utf-8") as file:
        return ModelFile(os.path.basename(path), file.read())
