"""Which imports lead to which built-in framework, found without parsing any model.

Every run asks this, so it loads nothing else of the catalog.
"""

import os
import re
from functools import cache
from typing import NamedTuple

FOLDER = os.path.join(os.path.dirname(__file__), "data", "frameworks")

_IMPORTS = re.compile(rb"^imports\s*=\s*\[([^\]]*)\]", re.MULTILINE)
_TOOLS = re.compile(rb'^intrinsic = "(?:tool|add-tool|claim)"', re.MULTILINE)


class Listing(NamedTuple):
    path: str
    imports: tuple[str, ...]
    has_tools: bool  # otherwise it has only handlers, which are sought on request


def paths() -> list[str]:
    names = (name for name in sorted(os.listdir(FOLDER)) if name.endswith(".toml"))
    return [os.path.join(FOLDER, name) for name in names]


@cache
def listings(with_handlers: bool) -> tuple[Listing, ...]:
    return tuple(each for each in map(_scan, paths()) if each.has_tools or with_handlers)


def _scan(path: str) -> Listing:
    with open(path, "rb") as file:
        text = file.read()
    listed = _IMPORTS.search(text)
    imports = re.findall(r'"([\w.]+)"', listed[1].decode()) if listed else []
    return Listing(path, tuple(imports), bool(_TOOLS.search(text)))
