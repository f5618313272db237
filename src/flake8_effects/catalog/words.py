"""The classifiers' word lists, and the words of a name."""

import os
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\x00-\x7f]+")


@cache
def _load(file: str) -> dict[str, Any]:
    import tomllib

    with open(os.path.join(os.path.dirname(__file__), "data", f"{file}.toml"), "rb") as stream:
        return tomllib.load(stream)


@cache
def word_list(file: str, key: str) -> frozenset[str]:
    """A list is one literal string of words, which tomllib reads far faster than an array."""
    return frozenset(_load(file)[key].split())


@cache
def word_table(file: str, key: str) -> dict[str, str]:
    """For a table of lists: the name of the list that each word is in."""
    return {word: name for name, words in _load(file)[key].items() for word in words.split()}


def look_up(table: dict[str, str], word: str) -> str | None:
    """The entry for `word`, or else for its longest prefix that is listed as `prefix*`."""
    if word in table:
        return table[word]
    patterns = (f"{word[:length]}*" for length in range(min(len(word), 40), 0, -1))
    return next((table[pattern] for pattern in patterns if pattern in table), None)


def split_words(name: str) -> list[str]:
    """`getHTTPStatus`, `get_http_status` and `get-http/status` give the same three words."""
    return [word.lower() for word in _WORD.findall(name)]


def with_pairs(words: Sequence[str]) -> set[str]:
    """The words, and each two neighbours as `first_second`: lists spell phrases that way."""
    return {*words, *map("_".join, pairwise(words))}
