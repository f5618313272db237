"""The programs, files and hosts that a command touches."""

from flake8_effects.catalog.commands.words import EXPANDED, named
from flake8_effects.catalog.holes import CHOSEN, OPERAND, QUOTE, SPLAT, TEXT, UNQUOTE
from flake8_effects.catalog.urls import as_url
from flake8_effects.results import Access, Target

_AS_PLAIN_HOLES = str.maketrans({QUOTE: "", UNQUOTE: "", SPLAT: "", EXPANDED: TEXT})


def program(command: str) -> Target:
    return Target("program", named(command), "run", CHOSEN in command)


def file(path: str, access: Access) -> Target:
    return Target("file", named(path), access, CHOSEN in path)


def data(word: str) -> str:
    """A word that is sent, with the holes that a request's body has."""
    return word.translate(_AS_PLAIN_HOLES).replace(OPERAND + CHOSEN, TEXT).replace(CHOSEN, TEXT)


def url(address: str) -> str:
    """A word that is a URL, a host or `user@host:path`, as the URL that it amounts to."""
    text = address.translate(_AS_PLAIN_HOLES).replace(OPERAND + CHOSEN, CHOSEN) or TEXT
    return text if text.startswith(TEXT) else as_url(text)
