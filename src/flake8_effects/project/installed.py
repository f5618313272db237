"""What an environment holds: where an import leads, and whose each file is."""

import os
import re
from functools import cached_property
from typing import NamedTuple

from flake8_effects.project.environments import Environment, read_small
from flake8_effects.project.modules import ModuleFinder, dotted_name
from flake8_effects.project.packages import MOST_BYTES, Package
from flake8_effects.project.paths import holds, is_within
from flake8_effects.project.settings import Settings
from flake8_effects.project.store import Store

# How the import hooks of setuptools and of `editables` list where a package really is.
_HOOK = re.compile(r"__editable___\w+_finder\.py|_editable_impl_\w+\.py")
_MAPPED = re.compile(r"""['"](\w+)['"]\s*[:,]\s*['"]([^'"\n]+)['"]""")
_MAPPING_LINE = re.compile(r"^MAPPING\b.*|map_module\(.*", re.MULTILINE)


class Distribution(NamedTuple):
    name: str
    version: str  # empty where nothing records it


class _Home(NamedTuple):
    """A folder that imports start from."""

    folder: str
    site: str
    listed_in: str = ""  # the file in `site` that leads here
    only: str = ""  # the one name that is imported from here, if a hook maps it


class Installed:
    """One view of an environment. It is looked at only as far as imports lead."""

    def __init__(
        self,
        environment: Environment,
        settings: Settings,
        finder: ModuleFinder,
        store: Store,
        salt: str,
    ) -> None:
        self.environment = environment
        self._own_folders = (settings.root, *settings.workspace)
        self._finder = finder
        self._store = store
        self._salt = salt
        self._packages: dict[str, Package] = {}
        self._distributions: dict[str, Distribution] = {}

    @cached_property
    def _homes(self) -> list[_Home]:
        homes = []
        for site in self.environment.sites:
            homes.append(_Home(site, site))
            for name in sorted(self._finder.listing(site)):
                if name.endswith(".pth"):
                    homes += _in_path_file(site, name)
                elif name.startswith("_") and _HOOK.fullmatch(name):
                    homes += _in_hook(site, name)
        return homes

    def top_level(self, name: str) -> list[str]:
        """A module's file, or the folders of a namespace package."""
        folders = [home.folder for home in self._homes if home.only in ("", name)]
        return [path for path in self._found(folders, name) if self.is_readable(path)]

    def is_readable(self, path: str) -> bool:
        package = self.package_of(path) if path.endswith(".py") else ""
        return not package or not self.package(package).is_too_large

    def _found(self, folders: list[str], name: str) -> list[str]:
        found = [path for folder in folders if (path := self._finder.inside(folder, name))]
        files = [path for path in found if path.endswith(".py")]
        return files[:1] or list(filter(self._is_namespace, dict.fromkeys(found)))

    def _is_namespace(self, folder: str) -> bool:
        """As opposed to a package of which only stubs or compiled files are there."""
        return not any(name.startswith("__init__.") for name in self._finder.listing(folder))

    def package_towards(self, dotted: str) -> list[str]:
        """The name and the file of the first module on the way that is no mere namespace."""
        parts = dotted.split(".")
        found = self.top_level(parts[0])
        for length in range(1, len(parts) + 1):
            if found and found[0].endswith(".py"):
                return [".".join(parts[:length]), found[0]] * self.is_readable(found[0])
            found = self._found(found, parts[length]) if length < len(parts) else []
        return []

    def _home_of(self, path: str) -> _Home | None:
        """The deepest folder decides: an environment may lie in the project, or the reverse."""
        homes = [home for home in self._homes if is_within(path, home.folder)]
        home = max(homes, key=lambda each: len(each.folder), default=None)
        # An editable install of the project itself leads back into it, so only sites count here.
        sites = (len(site) for site in self.environment.sites if is_within(path, site))
        depth = max(sites, default=0)
        is_own = any(len(own) >= depth and is_within(path, own) for own in self._own_folders)
        return None if is_own else home

    def package_of(self, path: str) -> str:
        """The outermost regular package that holds a file, or "" if it is not installed."""
        home = self._home_of(path)
        if home is None:
            return ""
        package, *below = os.path.relpath(path, home.folder).split(os.sep)
        outermost = package = os.path.join(home.folder, package)
        for name in below:
            if holds(package, "__init__.py"):
                return package
            package = os.path.join(package, name)
        return package if holds(package, "__init__.py") else outermost

    def module_name(self, path: str) -> str:
        home = self._home_of(path)
        return dotted_name(os.path.relpath(path, home.folder)) if home else ""

    def package(self, path: str) -> Package:
        if path not in self._packages:
            self._packages[path] = Package(path, self._store, self._salt)
        return self._packages[path]

    def distribution(self, package: str) -> Distribution:
        """What installed a package."""
        if package not in self._distributions:
            self._distributions[package] = self._find_distribution(package)
        return self._distributions[package]

    def _find_distribution(self, package: str) -> Distribution:
        name, home = self.module_name(package), self._home_of(package)
        if home is None:
            return Distribution(name, "")
        recorded = home.listed_in or os.path.relpath(package, home.folder).replace(os.sep, "/")
        line = re.compile(rf"^{re.escape(recorded)}[/,]", re.MULTILINE)
        records = [each for each in self._finder.listing(home.site) if each.endswith(".dist-info")]
        prefix = name.lower().replace(".", "_")
        for each in sorted(records, key=lambda each: (not each.lower().startswith(prefix), each)):
            owner, _, version = each.removesuffix(".dist-info").rpartition("-")
            text = read_small(os.path.join(home.site, each, "RECORD"))
            if line.search(text) or (not text and owner.lower().replace("-", "_") == prefix):
                return Distribution(owner.lower().replace("_", "-"), version)
        return Distribution(name, "")

    def lack_of_source(self, name: str) -> str:
        """Why a top-level import leads to no source, in a few words."""
        if self._found([home.folder for home in self._homes if home.only in ("", name)], name):
            return f"too long to read (over {MOST_BYTES // 1_000_000} MB of source)"
        names: list[str] = []
        for home in self._homes:
            listed = self._finder.listing(home.folder)
            names += (each for each in listed if each.startswith((f"{name}.", f"{name}-stubs")))
            names += self._finder.listing(os.path.join(home.folder, name))
        if any(each.endswith((".so", ".pyd", ".pyc")) for each in names):
            return "compiled"
        is_stub = any(each.endswith((".pyi", "-stubs")) for each in names)
        return "only its stubs are installed" if is_stub else "not installed"

    def save(self) -> None:
        for package in self._packages.values():
            package.save()


def _in_path_file(site: str, name: str) -> list[_Home]:
    lines = (line.rstrip() for line in read_small(os.path.join(site, name)).splitlines())
    paths = (line for line in lines if line and not line.startswith(("#", "import ", "import\t")))
    folders = (os.path.normpath(os.path.join(site, path)) for path in paths)
    return [_Home(folder, site, name) for folder in folders if os.path.isdir(folder)]


def _in_hook(site: str, name: str) -> list[_Home]:
    homes = []
    for line in _MAPPING_LINE.findall(read_small(os.path.join(site, name))):
        for module, written in _MAPPED.findall(line):
            path = os.path.normpath(written).removesuffix(os.sep + "__init__.py")

            if os.path.isabs(path) and os.path.basename(path).removesuffix(".py") == module:
                homes.append(_Home(os.path.dirname(path), site, name, module))
    return homes
