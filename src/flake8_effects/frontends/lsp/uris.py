"""Between the editor's URIs and the engine's paths."""

import os
import re
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

_SLASH_BEFORE_DRIVE = re.compile(r"^/(?=[A-Za-z]:)")


def path_of(uri: str) -> str | None:
    """The absolute path that a `file:` URI names."""
    if not uri.lower().startswith("file:"):
        return None
    _, host, quoted, _, _ = urlsplit(uri)
    # Through bytes, since a file's name need not be UTF-8.
    path = os.fsdecode(unquote_to_bytes(quoted))
    if not path or "\0" in path:
        return None
    if host not in ("", "localhost"):
        path = f"//{host}{path}"
    elif os.name == "nt":
        path = _SLASH_BEFORE_DRIVE.sub("", path)
    return os.path.abspath(path)


def uri_of(path: str) -> str:
    return Path(path).as_uri()


def is_unnamed(uri: str) -> bool:
    """Whether this is a new buffer with no file yet. Neovim calls that `file://`."""
    return uri.startswith("untitled:") or uri == "file://"
