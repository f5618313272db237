"""Reads values out of a TOML table, so that each mistake names its file and key."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar

from flake8_effects.catalog.errors import ModelError

T = TypeVar("T")

_KINDS: dict[type, str] = {
    str: "a string",
    bool: "true or false",
    int: "a number",
    float: "a number",
    list: "a list",
    dict: "a table",
}


def not_one_of(what: str, word: str, valid: Collection[str]) -> str:
    from difflib import get_close_matches

    nearest = get_close_matches(word[:100], valid, n=1, cutoff=0)[0]
    return f"unknown {what} {word!r}; the nearest is {nearest!r}"


def choice(what: str, valid: Collection[str]) -> Callable[[str], str]:
    """A parser that accepts only the words in `valid`."""

    def parse(word: str) -> str:
        if word not in valid:
            raise ValueError(not_one_of(what, word, valid))
        return word

    return parse


class Table:
    __slots__ = ("path", "place", "values")

    def __init__(self, path: str, place: str, values: dict[str, Any]) -> None:
        self.path = path
        self.place = place
        self.values = values

    def error(self, key: str, cause: str) -> ModelError:
        return ModelError(self.path, self._place_of(key), cause)

    def allow_only(self, valid: Collection[str]) -> None:
        for key in self.values:
            if key not in valid:
                raise self.error(key, not_one_of("key", key, valid))

    def require(self, key: str) -> None:
        if key not in self.values:
            raise self.error(key, "is required")
        if self.values[key] == []:
            raise self.error(key, "must not be empty")

    def typed(self, key: str, kind: type[T]) -> T:
        self.require(key)
        return self._checked(key, self.values[key], kind)

    def one(self, key: str, parse: Callable[[str], T]) -> T:
        return self.parsed(key, self.typed(key, str), parse)

    def many(self, key: str, parse: Callable[[str], T]) -> tuple[T, ...]:
        """A list of strings; a lone string is a list of one, and an absent key an empty one."""
        value = self.values.get(key, [])
        items = [value] if isinstance(value, str) else self._checked(key, value, list)
        return tuple([self.parsed(key, self._checked(key, item, str), parse) for item in items])

    def table(self, key: str) -> "Table":
        values = self._checked(key, self.values.get(key, {}), dict)
        return Table(self.path, self._place_of(key), values)

    def tables(self, key: str) -> list["Table"]:
        """A list of tables, which messages count from 1."""
        found = []
        for number, item in enumerate(self._checked(key, self.values.get(key, []), list), 1):
            place = f"{key}[{number}]"
            found.append(Table(self.path, self._place_of(place), self._checked(place, item, dict)))
        return found

    def parsed(self, key: str, text: str, parse: Callable[[str], T]) -> T:
        try:
            return parse(text)
        except ValueError as error:
            raise self.error(key, str(error)) from None

    def _checked(self, key: str, value: object, kind: type[T]) -> T:
        if not isinstance(value, kind):
            found = _KINDS.get(type(value), "a date or time")
            raise self.error(key, f"expected {_KINDS[kind]}, found {found}")
        return value

    def _place_of(self, key: str) -> str:
        return f"{self.place}.{key}" if self.place and key else self.place or key
