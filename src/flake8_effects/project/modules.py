"""From an import to a file: src, flat and namespace layouts, and loose scripts."""

import os
from collections.abc import Collection
from functools import cache

from flake8_effects.project.paths import is_within
from flake8_effects.project.settings import Settings, is_installation

# Loaded before any project folder is searched, so nothing can shadow them.
_PRELOADED = frozenset(
    [
        "abc",
        "atexit",
        "builtins",
        "codecs",
        "errno",
        "gc",
        "io",
        "itertools",
        "marshal",
        "os",
        "posix",
        "pwd",
        "site",
        "stat",
        "sys",
        "time",
    ]
)


def dotted_name(relative: str) -> str:
    return relative.removesuffix(".py").replace(os.sep, ".").removesuffix(".__init__")


class ModuleFinder:
    """Finds a module's file, or a namespace package's folder. Holds one view of the disk."""

    def __init__(self, settings: Settings, unsaved: Collection[str], files: list[str]) -> None:
        self._settings = settings
        self._unsaved = unsaved
        self._files = files
        self._listings: dict[str, frozenset[str]] = {}
        self._search_path = cache(self._find_search_path)
        self.inside = cache(self._inside)
        self._is_installation = cache(is_installation)
        self._tops: dict[str, list[str]] | None = None

    def listing(self, folder: str) -> frozenset[str]:
        if folder not in self._listings:
            try:
                names = os.listdir(folder)
            except OSError:
                names = []
            below = (path for path in self._unsaved if path.startswith(folder + os.sep))
            names += [path[len(folder) + 1 :].partition(os.sep)[0] for path in below]
            self._listings[folder] = frozenset(names)
        return self._listings[folder]

    def _is_package(self, folder: str) -> bool:
        return "__init__.py" in self.listing(folder)

    def _above_packages(self, folder: str) -> str:
        while self._is_package(folder) and os.path.dirname(folder) != folder:
            folder = os.path.dirname(folder)
        return folder

    def _inside(self, folder: str, name: str) -> str:
        """The module `name` of a folder, or "" where there is none. "" names the folder's own."""
        if not name:
            return os.path.join(folder, "__init__.py") if self._is_package(folder) else folder
        listing, path = self.listing(folder), os.path.join(folder, name)
        if name in listing and self._is_package(path):
            return os.path.join(path, "__init__.py")
        if name + ".py" in listing:
            return path + ".py"
        return path if name in listing and self.listing(path) else ""

    def _find_search_path(self, folder: str) -> tuple[list[str], list[str]]:
        """Folders that are surely on the path of a file in `folder`, and those that may be."""
        homes = (self._settings.root, *self._settings.workspace)
        root = max((each for each in homes if is_within(folder, each)), key=len, default=homes[0])
        ancestors = [folder]
        while ancestors[-1].startswith(root + os.sep):
            ancestors.append(os.path.dirname(ancestors[-1]))
        packages = [each for each in ancestors if self._is_package(each)]
        nearest = self._above_packages(packages[-1] if packages else folder)
        sure = [*self._settings.source_roots, nearest, os.path.join(root, "src"), root]
        sure += [os.path.join(member, "src") for member in self._settings.workspace]
        sure = [each for each in sure if each not in packages]
        return sure, [each for each in ancestors if each not in sure]

    def _homes(self, name: str) -> list[str]:
        """Folders anywhere in the project that hold a top-level package of this name."""
        if self._tops is None:
            self._tops = {}
            for path in self._files:
                if os.path.basename(path) == "__init__.py":
                    home, package = os.path.split(os.path.dirname(path))
                    if not self._is_package(home):
                        self._tops.setdefault(package, []).append(home)
        return self._tops.get(name, [])

    def module_name(self, path: str) -> str:
        """The dotted name of a file, from the top of the packages that it is in."""
        home = self._above_packages(os.path.dirname(path))
        return dotted_name(os.path.relpath(path, home))

    def top_level(
        self, importer: str, name: str, is_library: bool, is_installed: bool = False
    ) -> list[str]:
        """A module's file, or the folders of a namespace package, as `importer` sees them."""
        if name in _PRELOADED:
            return []
        sure, possible = self._search_path(os.path.dirname(importer))
        if not is_library:
            homes = self._homes(name)
            if is_installed:  # `import jira` in shop/jira/api.py does not mean shop.jira
                possible = [each for each in possible if not self._is_package(each)]
            sure = [*sure, *possible, *self._settings.workspace, *homes[: len(homes) == 1]]
        if is_library:  # checking what is installed does not set its models aside
            own = os.sep + name
            sure = [f for f in sure if not self._is_installation(f) or importer.startswith(f + own)]
        found = [self.inside(folder, name) for folder in dict.fromkeys(sure)]
        for path in found:
            if path.endswith(".py") and not (is_library and path == importer):
                return [path]
        # As in Python, an installed library wins over a folder that has no __init__.py.
        return [] if is_library else [path for path in found if path]
