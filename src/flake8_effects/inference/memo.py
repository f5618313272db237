"""Caches of pure functions. Emptying them costs only time."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., object])
_clearers: list[Callable[[], None]] = []


def memoised(function: _Function, typed: bool = False) -> _Function:
    cached = lru_cache(maxsize=None, typed=typed)(function)
    _clearers.append(cached.cache_clear)
    return cast("_Function", cached)


def memoised_by_type(function: _Function) -> _Function:
    """For a function of Python's own constants, where `1` is not `True`."""
    return memoised(function, typed=True)


def clear_memos() -> None:
    for clear in _clearers:
        clear()
