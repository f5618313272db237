"""Which library a name comes from, through the project's imports, assignments and classes."""

import os
import re
from functools import cached_property

from flake8_effects.frontends.fixing.code import DOTTED, Code
from flake8_effects.frontends.fixing.imports import Imports
from flake8_effects.project.tree import Tree

_MOST_HOPS = 12
_PACKAGE_IMPORT = re.compile(r"^[ \t]*(?:from|import)[ \t]+(\w[\w.]*)", re.MULTILINE)


class Origins:
    """Good enough to choose a spelling. What code does is the engine's to say."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._files: dict[str, Imports] = {}
        self._found: dict[tuple[str, str], str | None] = {}
        self._definitions: dict[str, list[list[str]]] = {}

    def file(self, path: str) -> Imports:
        if path not in self._files:
            self._files[path] = Imports(Code(path, self._tree.source(path).text))
        return self._files[path]

    def of(self, path: str, dotted: str) -> str | None:
        """`fastmcp.FastMCP.tool` for `server.tool`; None where it leads to no library."""
        if (path, dotted) not in self._found:
            self._found[path, dotted] = self._follow(path, dotted)
        return self._found[path, dotted]

    def _follow(self, path: str, dotted: str) -> str | None:
        for _ in range(_MOST_HOPS):
            imports = self.file(path)
            if origin := imports.origin(dotted):
                if not (inside := self._in_project(path, origin)):
                    return None if origin.startswith(".") else origin
                path, dotted = inside
            elif bound := _bound_to(imports.code, dotted):
                dotted = bound
            else:
                break
        return None

    def _in_project(self, importer: str, origin: str) -> tuple[str, str] | None:
        """The project's file that a full name is in, and the rest of the name."""
        parts = origin.lstrip(".").split(".")
        level = len(origin) - len(origin.lstrip("."))
        folders = [os.path.dirname(importer)]
        while len(folders) < level or (
            not level and folders[-1].startswith(self._tree.settings.root + os.sep)
        ):
            folders.append(os.path.dirname(folders[-1]))
        roots = folders[-1:] if level else self._import_roots(folders)
        for root in roots:
            for count in range(len(parts) - 1, -1 if level else 0, -1):
                stem = os.path.join(root, *parts[:count])
                for path in (os.path.join(stem, "__init__.py"), f"{stem}.py"):
                    if path != importer and self._tree.holds(path):
                        return path, ".".join(parts[count:])
        return None

    def _import_roots(self, folders: list[str]) -> list[str]:
        roots = [*folders, os.path.join(self._tree.settings.root, "src")]
        return [each for each in roots if not self._tree.holds(os.path.join(each, "__init__.py"))]

    @cached_property
    def _product_files(self) -> list[str]:
        return [path for path in self._tree.files if self._tree.standing(path) != "test"]

    def modules(self, path: str) -> set[str]:
        return set(_PACKAGE_IMPORT.findall(self._tree.source(path).text))

    @cached_property
    def project_modules(self) -> set[str]:
        """Every module that the project imports, its tests aside."""
        return {module for path in self._product_files for module in self.modules(path)}

    def definitions(self, name: str) -> list[list[str]]:
        """The parameters of each of the project's own functions of that name."""
        if name not in self._definitions:
            pattern = re.compile(rf"def[ \t]+{re.escape(name)}[ \t]*[(\[]")
            paths = [p for p in self._product_files if pattern.search(self._tree.source(p).text)]
            self._definitions[name] = [
                code.parameters(code.statement_at(match.start()))
                for code in (self.file(p).code for p in paths if not self._tree.source(p).error)
                for match in pattern.finditer(code.skeleton)
            ]
        return self._definitions[name]


def _bound_to(code: Code, dotted: str) -> str | None:
    """`dotted`, with its head replaced by the one class or name that the file binds that to."""
    parts = dotted.split(".")
    count = 2 if parts[0] == "self" else 1
    head = re.escape(".".join(parts[:count]))
    patterns = (
        rf"^[ \t]*{head}[ \t]*(?::[^=\n]*)?=[ \t]*({DOTTED})",
        rf"^[ \t]*class[ \t]+{head}\(\s*({DOTTED})",
        rf"(?<![\w.]){head}:[ \t]*({DOTTED})",
    )
    for pattern in patterns:
        found = set(re.findall(pattern, code.skeleton, re.MULTILINE)) - {"None", parts[0]}
        if found:
            return ".".join([found.pop(), *parts[count:]]) if len(found) == 1 else None
    return None
