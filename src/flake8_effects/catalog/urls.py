"""URLs with holes: their parts, the host that they touch, and whether the caller can pick it."""

import re
from enum import Enum, auto
from typing import NamedTuple

from flake8_effects.catalog.holes import CHOSEN, OPERAND, SPLAT, TEXT, shown
from flake8_effects.results import Access, Target

HOLES = TEXT + CHOSEN + OPERAND

_URL = re.compile(r"(?:([^/?#]*:|)//([^/?#]*))?([^?#]*)\??([^#]*)")
_SCHEME = re.compile(r"[A-Za-z][\w+.-]*://")
_PORT = re.compile(r":[^:\]]*\Z")
_HOLE_RUN = re.compile(f"[{HOLES}]+")
_SLASHES = re.compile("//+")
_MAX_SHOWN = 200


class Url(NamedTuple):
    scheme: str  # with its colon
    authority: str | None  # None where the URL is relative, or starts with a hole
    path: str
    query: str

    @property
    def host(self) -> str:
        return _PORT.sub("", (self.authority or "").rpartition("@")[2]).lower()


class HostChoice(Enum):
    """How much say the caller has in the host."""

    NONE = auto()
    BY_A_TRICK = auto()  # their text was meant as a path or a port, but `@other.example` will do
    OPEN = auto()


def split_url(url: str) -> Url:
    parts = _URL.match(url.strip().replace(SPLAT, TEXT))
    assert parts is not None  # every group may be empty
    return Url(parts[1] or "", parts[2], parts[3], parts[4])


def is_absolute(url: str) -> bool:
    return _SCHEME.match(url) is not None


def as_url(address: str) -> str:
    """A host's bare name or address becomes a URL with no scheme."""
    return address if "//" in address or address.startswith("/") else f"//{address}"


def resolved(base: str, reference: str) -> list[str]:
    """Where `urljoin` may lead. A reference that the caller starts can be a whole URL."""
    parts = split_url(base)
    if is_absolute(reference) or reference.startswith("//"):
        return [reference]
    if reference.startswith(CHOSEN):
        return [f"{base}/{reference}", reference]
    if not reference.startswith("/"):
        return [f"{base}/{reference}"]
    origin = base if parts.authority is None else f"{parts.scheme}//{parts.authority}"
    # One more slash makes `//other.example`, so the first no longer ends the host.
    is_escapable = reference.startswith(f"/{CHOSEN}")
    return [origin + reference, *[origin + reference[1:]] * is_escapable]


def under_base(base: str, url: str) -> list[str]:
    """Where a client that keeps `base` sends `url`. One made for a bare host stays with it."""
    is_bare = "//" not in base and base[:1] not in (TEXT, CHOSEN)
    if is_absolute(url) and not is_bare:
        return [url]
    inside = f"{as_url(base) if is_bare else base}/{url}"
    return [inside, url] if url.startswith(CHOSEN) and not is_bare else [inside]


def host_choice(url: str, *, quotes_input: bool = False) -> HostChoice:
    """`quotes_input` is whether the caller's input may be in an OPERAND hole."""
    parts = split_url(url)
    if parts.authority is None:
        start = parts.path.partition("/")[0]
        if start.startswith(CHOSEN):
            return HostChoice.OPEN
        return HostChoice.BY_A_TRICK if start[:1] == TEXT and CHOSEN in start else HostChoice.NONE
    if parts.scheme.startswith(CHOSEN) and parts.scheme != f"{CHOSEN}:":
        return HostChoice.OPEN
    named = parts.host.rstrip(CHOSEN)
    is_whole = named in ("localhost", TEXT) or ("." in named and named[-1].isalnum())
    if CHOSEN in (named if is_whole else parts.host):
        return HostChoice.OPEN
    is_quoted = quotes_input and OPERAND in parts.host
    is_near = is_quoted or CHOSEN in parts.scheme + parts.authority
    return HostChoice.BY_A_TRICK if is_near else HostChoice.NONE


def host_target(url: str, access: Access, verb: str = "") -> Target:
    """The query and any password are left out: they hold data and secrets, not places."""
    parts = split_url(url)
    host, path = parts.host or TEXT, parts.path
    named = host.rstrip(HOLES)
    if parts.authority is None:
        path = path.lstrip(HOLES)
    elif named != host and "." in named and named[-1].isalnum():
        host, path = named, TEXT + path
    path = _SLASHES.sub("/", f"/{path}") if path else ""
    detail = _shown(f"{verb} {path}".strip())
    return Target("host", _shown(host) or "{}", access, host_choice(url) is HostChoice.OPEN, detail)


def _shown(text: str) -> str:
    line = " ".join(shown(_HOLE_RUN.sub(TEXT, text)).split())
    return line if len(line) <= _MAX_SHOWN else f"{line[: _MAX_SHOWN - 3]}..."
