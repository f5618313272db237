"""Open buffers, and the text that stands in for one while it does not parse."""

import os
import re
from typing import NamedTuple

from flake8_effects.frontends.lsp.positions import Positions, plain
from flake8_effects.syntax.layout import split
from flake8_effects.syntax.limits import FILE_SIZE
from flake8_effects.syntax.source import SourceError, decode

# Going to a definition opens these. Taking one for a project would analyse all that is installed.
_INSTALLED = re.compile(r"/(site-packages|dist-packages|lib(64)?/python3\.\d+t?|Python3\d+/Lib)/")


class Document(NamedTuple):
    uri: str  # as the editor spells it
    path: str
    version: int
    text: str
    opening: int  # A document that is closed and opened again needs its diagnostics again.


class Buffer(NamedTuple):
    document: Document
    analysed: str  # the last text that parsed, if any did
    error: SourceError | None  # why that is not the document's own text
    parses: bool
    positions: Positions


def is_own_source(path: str, language: str) -> bool:
    is_python = path.endswith(".py") or (language == "python" and not path.endswith(".pyi"))
    return is_python and not _INSTALLED.search(path.replace(os.sep, "/"))


def buffer_for(document: Document, earlier: Buffer | None, encoding: str) -> Buffer:
    error = _error_in(document.text)
    stand_in = None
    if error:
        stand_in = earlier.analysed if earlier and earlier.parses else _saved_text(document.path)
    if stand_in is None:  # If it is broken, the engine says so, as it does in CI.
        positions = Positions(document.text, document.text, encoding)
        return Buffer(document, document.text, None, error is None, positions)
    return Buffer(document, stand_in, error, True, Positions(document.text, stand_in, encoding))


def _error_in(text: str) -> SourceError | None:
    try:
        split(plain(text))
    except SourceError as error:
        return error
    return None


def _saved_text(path: str) -> str | None:
    """The file on disk, if it parses."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as handle:
            text = decode(handle.read(FILE_SIZE.value + 1))
    except (OSError, SourceError):
        return None
    return None if _error_in(text) else text
