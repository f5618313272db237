"""A file's bytes to text, by Python's rules."""

import codecs
import re

from flake8_effects.syntax.errors import SourceError
from flake8_effects.syntax.limits import FILE_SIZE

__all__ = ["SourceError", "decode", "encoding_of"]

# A cookie is on the first line, or on the second if the first holds no code.
_COOKIE = re.compile(
    rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)"
)
# Python ignores a suffix on these, as in Emacs's `utf-8-unix`.
_FAMILIES = {
    "utf-8": "utf-8",
    "latin-1": "iso8859-1",
    "iso-8859-1": "iso8859-1",
    "iso-latin-1": "iso8859-1",
}


def encoding_of(data: bytes) -> str:
    """The codec that reads these bytes and writes them back: `utf-8-sig` if they have a BOM."""
    cookie = _COOKIE.match(data.removeprefix(codecs.BOM_UTF8))
    encoding = _codec(cookie[1].decode()) if cookie else "utf-8"
    if not data.startswith(codecs.BOM_UTF8):
        return encoding
    if encoding not in ("utf-8", "utf-8-sig"):
        raise SourceError(f"it has a UTF-8 byte order mark but declares the encoding {encoding}")
    return "utf-8-sig"


def decode(data: bytes) -> str:
    """The text of a source file, with `\\n` as its only line end."""
    FILE_SIZE.check(len(data))
    if b"\0" in data:
        raise SourceError("it is not text: it holds a NUL byte", _line_at(data, data.index(0)))
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        cause = f"it cannot be decoded as {encoding}: {error.reason}"
        raise SourceError(cause, _line_at(error.object, error.start)) from None
    except (LookupError, ValueError):
        raise SourceError(f"it cannot be decoded as {encoding}") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _codec(declared: str) -> str:
    spelling = declared.lower().replace("_", "-") + "-"
    for family, codec in _FAMILIES.items():
        if spelling.startswith(family + "-"):
            return codec
    try:
        return codecs.lookup(declared).name
    except LookupError:
        raise SourceError(f"it declares an unknown encoding, {declared[:40]}") from None


def _line_at(data: bytes, offset: int) -> int:
    return len((data[:offset] + b".").splitlines())
