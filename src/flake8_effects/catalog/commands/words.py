"""Questions about single words of a command."""

import re

from flake8_effects.catalog.holes import OPERAND, SPLAT, TEXT, shown

# An OPERAND that has been through one shell. If it was quoted text, the quotes are gone, and a
# second shell (`ssh host ...`) may run it; if it was a number, it is still safe.
UNQUOTED = "\ufdd3"
HOLE = re.compile(f"[{TEXT}{OPERAND}{SPLAT}{UNQUOTED}]")
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")

_SCHEME = re.compile(r"[^/]*://")
_HOST = re.compile(r"[^/:?#]*")
_FIXED_HOST_THEN_PATH = re.compile(rf"(localhost|[\w-]+(\.[\w-]+)+){HOLE.pattern}+")
_LONGEST_SHOWN = 40


def has_hole(word: str) -> bool:
    return HOLE.search(word) is not None


def hides_host(address: str) -> bool:
    """Whether the host in a URL, or in `user@host:path`, is known only at run time."""
    scheme = _SCHEME.match(address)
    authority = address[scheme.end() if scheme else 0 :].partition("/")[0]
    host = _HOST.findall(authority.rpartition("@")[2])[0]
    return has_hole(host) and not _FIXED_HOST_THEN_PATH.fullmatch(host)


def brief(word: str) -> str:
    """`word` on one short line, for a message."""
    text = " ".join(shown(word.replace(UNQUOTED, OPERAND)).split())
    return text if len(text) <= _LONGEST_SHOWN else text[: _LONGEST_SHOWN - 3] + "..."
