"""The `[[programs]]` format: its entries, and reading them from parsed TOML."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.commands.words import HOLE
from flake8_effects.catalog.errors import ModelError
from flake8_effects.catalog.holes import CHOSEN

POSITIONS = {
    "all": slice(None),
    "first": slice(1),
    "second": slice(1, 2),
    "rest": slice(1, None),
    "last": slice(-1, None),
    "none": slice(0),
}


class Rule(NamedTuple):
    """What a command does when its arguments meet every condition given."""

    flags: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    operands: int = 0
    matches: re.Pattern[str] | None = None
    of: tuple[str, ...] = ()
    does: tuple[str, ...] = ()
    runs: str = ""
    target: tuple[str, ...] = ()


class Entry(NamedTuple):
    """A program or a subcommand. docs/programs.md explains the fields."""

    names: tuple[str, ...] = ()
    on: tuple[tuple[str, ...], ...] = ((),)
    like: tuple[str, ...] = ()
    does: tuple[str, ...] = ()
    instead: tuple[Rule, ...] = ()
    also: tuple[Rule, ...] = ()
    values: tuple[str, ...] = ()
    switches: tuple[str, ...] = ()
    style: str = "clusters"
    inherit: bool = False
    complete: bool = False
    target: tuple[str, ...] = ()
    host: tuple[str, ...] = ()
    runs: str = ""
    skip: int = 0
    alone: tuple[str, ...] = ("runtime",)
    remote: bool = False
    commands: tuple[str, ...] = ()


class _Invalid(Exception):
    def __init__(self, cause: str, key: str = "") -> None:
        self.cause = cause
        self.key = key


def read_entries(path: str, programs: object) -> tuple[Entry, ...]:
    """The entries in the value of a file's `programs` key."""
    try:
        return tuple(_each(programs, _entry))
    except _Invalid as error:
        raise ModelError(path, "programs" + error.key, error.cause) from None


def _under(key: str, read: Callable[[object], Any], value: object) -> Any:
    try:
        return read(value)
    except _Invalid as error:
        raise _Invalid(error.cause, key + error.key) from None


def _each(value: object, read: Callable[[object], Any]) -> tuple[Any, ...]:
    if not isinstance(value, list):
        raise _Invalid("expected a list of tables")
    return tuple(_under(f"[{index}]", read, item) for index, item in enumerate(value))


def _fields(table: object, valid: Collection[str]) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise _Invalid("expected a table")
    for key in table:
        if key not in valid:
            raise _Invalid(f"unknown key; {_suggestion(str(key), valid)}", f".{key}")
    return {key: _under(f".{key}", _READERS[key], value) for key, value in table.items()}


def _entry(table: object) -> Entry:
    fields = _fields(table, Entry._fields)
    if "names" not in fields:
        raise _Invalid("is required", ".names")
    if "like" in fields and (extra := sorted(fields.keys() - {"names", "on", "like"})):
        raise _Invalid("cannot be given with `like`", f".{extra[0]}")
    if not fields.keys() & {"does", "runs", "like"}:
        raise _Invalid("is required, unless `runs` or `like` is given", ".does")
    return Entry(**fields)


def _rule(table: object) -> Rule:
    rule = Rule(**_fields(table, Rule._fields))
    if not (rule.does or rule.runs):
        raise _Invalid("is required, unless `runs` is given", ".does")
    if not (rule.flags or rule.unless or rule.operands or rule.matches):
        raise _Invalid("needs a condition: `flags`, `unless`, `operands` or `matches`")
    if rule.of and not rule.matches:
        raise _Invalid("is required with `of`", ".matches")
    return rule


def _suggestion(word: str, valid: Collection[str]) -> str:
    from difflib import get_close_matches

    return f"did you mean `{get_close_matches(word[:100], sorted(valid), 1, 0)[0]}`?"


def _strings(value: object) -> list[str]:
    items: list[Any] = value if isinstance(value, list) else [value]
    if not items or not all(isinstance(item, str) and item.strip() for item in items):
        raise _Invalid("expected a string or a list of strings, none of them empty")
    return items


def _words(value: object) -> tuple[str, ...]:
    return tuple(word for item in _strings(value) for word in item.split())


def _one_of(word: object, valid: Collection[str]) -> str:
    if not isinstance(word, str):
        raise _Invalid("expected a string")
    if word not in valid:
        raise _Invalid(f"unknown value `{word}`; {_suggestion(word, valid)}")
    return word


def _behaviours(value: object) -> tuple[str, ...]:
    return tuple(_one_of(word, BEHAVIOURS) for word in _words(value))


def _flags(value: object) -> tuple[str, ...]:
    flags = _words(value)
    for flag in flags:
        if not flag.startswith("-") or "=" in flag:
            raise _Invalid(f"`{flag}` is not a flag: it must start with `-` and hold no `=`")
    return flags


def _selectors(value: object) -> tuple[str, ...]:
    valid = (*POSITIONS, "remote", "repeated")
    return tuple(word if word[0] == "-" else _one_of(word, valid) for word in _words(value))


def _pattern(value: object) -> re.Pattern[str]:
    if not isinstance(value, str):
        raise _Invalid("expected a regular expression")
    try:
        pattern = value.replace("<hole>", HOLE.pattern).replace("<chosen>", CHOSEN)
        return re.compile(pattern, re.DOTALL)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        raise _Invalid(f"not a regular expression: {error}") from None


def _count(value: object) -> int:
    if type(value) is not int or value < 0:
        raise _Invalid("expected a whole number, 0 or more")
    return value


def _boolean(value: object) -> bool:
    if not isinstance(value, bool):
        raise _Invalid("expected true or false")
    return value


_READERS: Mapping[str, Callable[[object], object]] = {
    **dict.fromkeys(["names", "like"], _words),
    **dict.fromkeys(["does", "alone"], _behaviours),
    **dict.fromkeys(["flags", "unless", "values", "switches", "commands"], _flags),
    **dict.fromkeys(["target", "host", "of"], _selectors),
    **dict.fromkeys(["operands", "skip"], _count),
    **dict.fromkeys(["inherit", "remote", "complete"], _boolean),
    **dict.fromkeys(["instead", "also"], lambda value: _each(value, _rule)),
    "on": lambda value: tuple(tuple(path.split()) for path in _strings(value)),
    "matches": _pattern,
    "style": lambda value: _one_of(value, ("clusters", "ordered", "reparsed", "words", "tar")),
    "runs": lambda value: _one_of(value, ("argv", "xargs", "shell", "script", "sql")),
}
