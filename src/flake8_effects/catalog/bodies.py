"""The body of a request or a message, as far as it shows what is asked for."""

import re
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from flake8_effects.catalog.holes import OPERAND, TEXT

Fields = Mapping[str, str]  # a value that is no text is an OPERAND hole

NO_FIELDS: Fields = MappingProxyType({})
MAX_DEPTH = 3  # of the objects that are looked at

_FORM_FIELD = re.compile(r"(?:^|&)([\w.-]++)=([^&]*+)")
_JSON_FIELD = re.compile(r'"(\w++)"\s*+:\s*+"([^"\\]*+)"')


class Body(NamedTuple):
    fields: Fields = NO_FIELDS  # those at the top
    nested: Fields = NO_FIELDS  # those of the objects that are values of these
    listed: tuple[Fields, ...] = ()  # the objects in its lists, such as the calls of a batch
    text: str = ""  # where it was given as text
    is_partial: bool = False  # whether it may have more fields at the top
    chosen: frozenset[str] = frozenset()  # the fields at the top that the caller's text starts

    @property
    def all_fields(self) -> Fields:
        return {**self.nested, **self.fields}


NO_BODY = Body()
UNKNOWN_BODY = Body(text=TEXT, is_partial=True)


def form_fields(text: str) -> dict[str, str]:
    return dict(_FORM_FIELD.findall(text))


def read_bodies(text: str) -> list[Body]:
    """A form, a JSON object or other text is one body. A JSON list has one for each object."""
    if not text.lstrip().startswith(("{", "[")):
        return [Body(form_fields(text), text=text, is_partial=TEXT in text)]
    import json

    try:
        parsed = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        # A hole outside quotes spoils the JSON, but not the fields beside it.
        return [Body(dict(_JSON_FIELD.findall(text)[::-1]), text=text, is_partial=True)]
    items = parsed if isinstance(parsed, list) else [parsed]
    return [_of_json(item, text) for item in items] or [NO_BODY]


def _of_json(item: object, text: str) -> Body:
    if not isinstance(item, dict):
        return Body(text=text)
    nested: dict[str, str] = {}
    for value in item.values():
        nested = {**_fields(value), **nested}
    return Body(_fields(item), nested, tuple(_listed(item, MAX_DEPTH)), text, TEXT in text)


def _fields(item: object) -> dict[str, str]:
    pairs = item.items() if isinstance(item, dict) else ()
    return {key: value if isinstance(value, str) else OPERAND for key, value in pairs}


def _listed(item: object, depth: int) -> Iterator[Fields]:
    if isinstance(item, list):
        yield from map(_fields, item)
    elif isinstance(item, dict) and depth:
        for value in item.values():
            yield from _listed(value, depth - 1)
