"""The ways in which a call can use an object, each with the methods that it may then run."""

import re
from functools import cache
from typing import NamedTuple


class Protocol(NamedTuple):
    methods: str  # a regular expression
    is_deep: bool = True  # whether it reaches what the object holds too


_BINARY = "add|sub|mul|matmul|truediv|floordiv|mod|divmod|pow|lshift|rshift|and|or|xor"
_CHANGING = "(?:set|del)(?:attr|item)|i(?:add|sub|or|and)"
_COPYING = "copy|deepcopy|replace|reduce|reduce_ex|getstate|setstate|getnewargs|getnewargs_ex"
# These are run only by syntax of their own.
_OWN_SYNTAX = (
    r"init|new|del|\w*post_init|init_subclass|class_getitem|set_name|a?enter|a?exit|call"
    "|get|set|delete"
)
_SPECIAL = rf"__(?!(?:{_OWN_SYNTAX}|{_CHANGING}|{_COPYING})__)\w+__"
_STREAM = "read|readlines?|readinto|write|writelines|flush"
_TIME_ZONE = "utcoffset|dst|tzname|fromutc"

PROTOCOLS = {
    # For a call whose model does not say. It may also call any function that it is given.
    "any": Protocol(f"{_SPECIAL}|keys|__call__|{_STREAM}|{_TIME_ZONE}"),
    "special": Protocol(_SPECIAL),
    "iterate": Protocol("__(?:a?iter|a?next|getitem|len|length_hint|reversed)__", is_deep=False),
    "mapping": Protocol("keys|__(?:getitem|iter|next)__"),
    "show": Protocol("__(?:repr|str|format)__"),
    "hash": Protocol("__(?:hash|eq)__"),
    "compare": Protocol("__(?:eq|ne|lt|le|gt|ge)__"),
    "search": Protocol("__(?:contains|hash|eq)__"),
    "truth": Protocol("__(?:bool|len)__"),
    "number": Protocol("__(?:int|float|complex|index|abs|round|trunc|floor|ceil)__"),
    "arithmetic": Protocol(f"__r?(?:{_BINARY})__"),
    "lookup": Protocol("__getattr(?:ibute)?__", is_deep=False),
    # It may read any property too.
    "attributes": Protocol("__(?:getattr|getattribute|dir)__"),
    "path": Protocol("__(?:fspath|index)__"),
    "stream": Protocol(f"{_STREAM}|close|seek|tell|fileno", is_deep=False),
    "change": Protocol(f"__(?:{_CHANGING})__"),
    "copy": Protocol(f"__(?:{_COPYING}|hash|eq|iter|setitem|getattr)__"),
}


class Methods(NamedTuple):
    """What may be run on an object, and on the objects that it holds."""

    own: re.Pattern[str]
    held: re.Pattern[str] | None = None
    reads_properties: bool = False


@cache
def using(*names: str) -> Methods:
    own = "|".join(PROTOCOLS[name].methods for name in names)
    held = "|".join(PROTOCOLS[name].methods for name in names if PROTOCOLS[name].is_deep)
    return Methods(re.compile(own), re.compile(held) if held else None, "attributes" in names)
