"""The two small notations of a model: arguments and results. Bad text raises `ValueError`."""

import re
from collections.abc import Iterator
from functools import lru_cache

from flake8_effects.catalog.model import Argument, Shape
from flake8_effects.catalog.tables import not_one_of

UNKNOWN = Shape("unknown")

_ELLIPSIS = Shape("...")
_VALUES = ("str", "bytes", "int", "float", "bool", "None", "unknown", "data")
_SPECIAL = ("self", "result", "decorator", "never", "lifespan")
# What each container holds when the model does not say.
_CONTAINERS = {
    "list": (UNKNOWN,),
    "set": (UNKNOWN,),
    "dict": (UNKNOWN, UNKNOWN),
    "tuple": (UNKNOWN, _ELLIPSIS),
}
_MAX_DEPTH = 20
_TOKEN = re.compile(r"[\[\],]|[^\s\[\],]+")


def is_dotted_name(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))


@lru_cache(maxsize=2048)
def parse_argument(text: str) -> Argument:
    if text in ("self", "*"):
        return Argument(None, (text,))
    words = text.split("|")
    position = int(words.pop(0)) if re.fullmatch("[0-9]{1,3}", words[0]) else None
    if "self" in words or not all(word.isidentifier() for word in words):
        raise ValueError(f'{text!r} is not an argument: write "0", "key", "1|mode", "self" or "*"')
    return Argument(position, tuple(words))


@lru_cache(maxsize=2048)
def parse_shape(text: str) -> Shape:
    pending = _TOKEN.findall(text)[::-1]
    shape = _union(pending, 0)
    if pending:
        raise ValueError(f"unexpected {pending[-1]!r} in {text!r}")
    return shape


def types_in(shape: Shape) -> Iterator[str]:
    """The dotted types that `shape` mentions."""
    if "." in shape.name and shape != _ELLIPSIS:
        yield shape.name
    for part in shape.parts:
        yield from types_in(part)


def _take(pending: list[str], token: str) -> bool:
    found = bool(pending) and pending[-1] == token
    if found:
        pending.pop()
    return found


def _union(pending: list[str], depth: int) -> Shape:
    if depth > _MAX_DEPTH:
        raise ValueError("the type is nested too deeply")
    options = [_single(pending, depth)]
    while _take(pending, "or"):
        options.append(_single(pending, depth))
    return options[0] if len(options) == 1 else Shape("|", tuple(options))


def _single(pending: list[str], depth: int) -> Shape:
    if not pending:
        raise ValueError("a type is missing")
    name = pending.pop()
    if name.startswith(("arg:", "default:", "item:", "model:")):
        kind, _, argument = name.partition(":")
        return Shape(kind, argument=parse_argument(argument))
    if name in _VALUES or name in _SPECIAL:
        return Shape(name)
    if name not in _CONTAINERS and not ("." in name and is_dotted_name(name)):
        raise ValueError(not_one_of("type", name, (*_VALUES, *_SPECIAL, *_CONTAINERS)))
    if not _take(pending, "["):
        return Shape(name, _CONTAINERS.get(name, ()))
    return Shape(name, _parts(name, pending, depth + 1))


def _parts(name: str, pending: list[str], depth: int) -> tuple[Shape, ...]:
    parts = [_union(pending, depth)]
    while _take(pending, ","):
        if name == "tuple" and len(parts) == 1 and _take(pending, "..."):
            parts.append(_ELLIPSIS)
            break
        parts.append(_union(pending, depth))
    if not _take(pending, "]"):
        raise ValueError(f"expected ']' to close '{name}['")
    expected = len(_CONTAINERS.get(name, parts))
    if name != "tuple" and len(parts) != expected:
        raise ValueError(f"{name} takes {expected} in its brackets, not {len(parts)}")
    return tuple(parts)
