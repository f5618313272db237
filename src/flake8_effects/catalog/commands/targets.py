"""The programs, files and hosts that a command touches."""

import re

from flake8_effects.catalog.commands.words import HOLE, named
from flake8_effects.catalog.holes import CHOSEN, TEXT
from flake8_effects.results import Access, Target

_SCHEME = re.compile(r"[^/]*://")
_HOST = re.compile(r"\[[^]]*\]|[^/:?#]*")
_FIXED_HOST_THEN_PATH = re.compile(rf"(localhost|[\w-]+(\.[\w-]+)+){HOLE.pattern}+")


def program(command: str) -> Target:
    return Target("program", named(command), "run", CHOSEN in command)


def file(path: str, access: Access) -> Target:
    return Target("file", named(path), access, CHOSEN in path)


def host(address: str, access: Access) -> Target:
    """The host in a URL, or in `user@host:path`."""
    scheme = _SCHEME.match(address)
    authority = address[scheme.end() if scheme else 0 :].partition("/")[0]
    name = _HOST.findall(authority.rpartition("@")[2])[0]
    # What follows a host, or a base that is configured, is taken to be the path.
    has_base = _FIXED_HOST_THEN_PATH.fullmatch(name) or address.startswith(TEXT + CHOSEN)
    return Target("host", named(name), access, CHOSEN in name and not has_base)
