"""Finds the Python environment that holds a project's dependencies. Nothing in it is run."""

import os
import re
import sys
from glob import glob
from typing import NamedTuple

from flake8_effects.project.paths import holds, is_within
from flake8_effects.project.settings import Settings

_SITES = (
    "local/lib/python{}/dist-packages",
    "lib/python{}/site-packages",
    "lib64/python{}/site-packages",
    "lib/pypy{}/site-packages",
    "lib/python3/dist-packages",
    "Lib/site-packages",
)
_VERSION = re.compile(r"3\.\d+")
_MOST_BYTES = 1_000_000


class Environment(NamedTuple):
    path: str  # empty for none
    origin: str  # why this one: "python", ".venv", "VIRTUAL_ENV" or "own"
    sites: tuple[str, ...]  # its site-packages folders


def find_environment(settings: Settings) -> Environment:
    if settings.python is not None:
        named = settings.python or ""
        return Environment(named, "python", _sites(named) if named else ())
    for folder in () if settings.untrusted else (settings.root, settings.top):
        if os.path.isdir(path := os.path.join(folder, ".venv")):
            return Environment(path, ".venv", _sites(path))
    active = os.environ.get("VIRTUAL_ENV")
    if active and _is_allowed(path := os.path.abspath(active), settings):
        return Environment(path, "VIRTUAL_ENV", _sites(path))
    if not _is_allowed(sys.prefix, settings):
        return Environment("", "own", ())
    import site

    return Environment(sys.prefix, "own", tuple(filter(os.path.isdir, site.getsitepackages())))


def _is_allowed(path: str, settings: Settings) -> bool:
    """An untrusted project's own environment is no more trusted for being active."""
    return not settings.untrusted or not is_within(
        os.path.realpath(path), os.path.realpath(settings.top)
    )


def read_small(path: str) -> str:
    """The text of one of an environment's own files, or "" where it cannot be had."""
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            return file.read(_MOST_BYTES)
    except OSError:
        return ""


def _sites(path: str) -> tuple[str, ...]:
    if os.path.basename(path) in ("site-packages", "dist-packages"):
        return (path,)
    prefix, name = path, ""
    if not os.path.isdir(path):
        prefix = _prefix_of(os.path.dirname(path))
        if not holds(prefix, "pyvenv.cfg"):
            path = os.path.realpath(path)
            prefix = _prefix_of(os.path.dirname(path))
        name = os.path.basename(path)
    lines = read_small(os.path.join(prefix, "pyvenv.cfg")).splitlines()
    config = {k.strip(): v.strip() for k, _, v in (line.partition("=") for line in lines)}
    version = _VERSION.search(config.get("version") or config.get("version_info") or name)
    prefixes = [prefix]
    if config.get("include-system-site-packages", "").lower() == "true" and config.get("home"):
        prefixes.append(_prefix_of(config["home"]))
    wanted = version[0] if version else "*"
    found = [site for each in prefixes for site in _under(each, wanted) or _under(each, "*")]
    first_names = {os.path.realpath(site): site for site in reversed(found)}
    return tuple(site for site in dict.fromkeys(found) if site in first_names.values())


def _prefix_of(folder: str) -> str:
    """From the folder that holds an interpreter."""
    return os.path.dirname(folder) if os.path.basename(folder) in ("bin", "Scripts") else folder


def _under(prefix: str, version: str) -> list[str]:
    """Where an environment was made again by another Python, the newest comes first."""
    patterns = (each.format(version + suffix) for each in _SITES for suffix in ("", "t"))
    names = (
        name
        for pattern in patterns
        for name in sorted(glob(pattern, root_dir=prefix), key=lambda n: (len(n), n), reverse=True)
    )
    return [os.path.normpath(os.path.join(prefix, name)) for name in names]
