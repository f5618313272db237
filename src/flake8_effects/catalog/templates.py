"""The notation of a model's `text`, such as "~/.cache/{0|name}". Bad text raises `ValueError`."""

import re

from flake8_effects.catalog.holes import CWD, HOME, TEMP
from flake8_effects.catalog.model import Placeholder, Template
from flake8_effects.catalog.shapes import parse_argument
from flake8_effects.catalog.tables import choice

PARTS = ("joined", "folder", "name", "root", "normal", "absolute", "expanded")

_FOLDERS = {"~": HOME, "$TMPDIR": TEMP, ".": CWD}
_part = choice("part of a path", PARTS)


def parse_template(text: str) -> Template:
    first, slash, rest = text.partition("/")
    pieces = re.split(r"\{([^{}]*)\}", _FOLDERS.get(first, first) + slash + rest)
    if not text or any("{" in piece or "}" in piece for piece in pieces):
        raise ValueError(f'{text!r} is not a template: write "~/notes/{{0|name}}"')
    parsed = (_placeholder(piece) if n % 2 else piece for n, piece in enumerate(pieces))
    return tuple(piece for piece in parsed if piece)


def _placeholder(text: str) -> Placeholder:
    if not text:
        return Placeholder(None)
    part, colon, argument = text.rpartition(":")
    return Placeholder(parse_argument(argument), _part(part) if colon else "")
