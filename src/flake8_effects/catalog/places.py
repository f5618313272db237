"""Whether the text that names a file or a database names one on this host."""

import re
from enum import Enum, auto

from flake8_effects.catalog.holes import CHOSEN, TEXT

_URL = re.compile(r"[\w+:]+://")
# A scheme can still follow, as long as there is no slash but the first of its own.
_OPEN_START = re.compile(f"[^/]*(:/)?[{TEXT}{CHOSEN}]")
# fsspec chains its layers, as in `zip://a.csv::s3://bucket/a.zip`. The last holds the data.
_LAYER = re.compile(r"::(?=[\w+]+://)")
_LOCAL_SCHEMES = ("file:", "local:", "memory:")
_EMBEDDED_SCHEMES = ("sqlite", "duckdb")


class Place(Enum):
    HERE = auto()
    ELSEWHERE = auto()
    EITHER = auto()


def last_layer(location: str) -> str:
    return _LAYER.split(location)[-1] if _URL.match(location) else location


def of_file(location: str) -> Place:
    location = last_layer(location)
    if location.startswith(_LOCAL_SCHEMES):
        return Place.HERE
    if _URL.match(location):
        return Place.ELSEWHERE
    return Place.EITHER if _OPEN_START.match(location) else Place.HERE


def of_database(url: str) -> Place:
    if url.startswith(_EMBEDDED_SCHEMES):
        return Place.HERE
    return Place.ELSEWHERE if _URL.match(url) else Place.EITHER
