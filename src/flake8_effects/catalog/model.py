"""A library model, as loaded from TOML. docs/models.md gives the format."""

from typing import NamedTuple


class Argument(NamedTuple):
    """Where to find an argument: `"1|mode"`. The keywords "self" and "*" are special."""

    position: int | None
    keywords: tuple[str, ...]


class Shape(NamedTuple):
    """A parsed `returns` or `type`: `list[str]` is Shape("list", (Shape("str"),)).

    A union has the name "|". `arg:0|x` and `item:0|x` have the names "arg" and "item".
    """

    name: str
    parts: tuple["Shape", ...] = ()
    argument: Argument | None = None


class Condition(NamedTuple):
    argument: Argument
    test: str  # its key in the file, such as "given" or "matches"
    operand: object  # a bool, constants, some text, or type names


class Placeholder(NamedTuple):
    """In a `text`: `{0|path}`, a part of it such as `{folder:0|path}`, or `{}` for any text."""

    argument: Argument | None
    part: str = ""


Template = tuple[str | Placeholder, ...]


class Origin(NamedTuple):
    """An entry of a user's model file."""

    path: str
    entry: str  # its place and what it is about, for messages


class Call(NamedTuple):
    does: tuple[str, ...]  # keys of BEHAVIOURS, or one classifier's name
    returns: Shape
    when: tuple[Condition, ...]
    # By role: target, source, mode, flags, verb, url, body, statement, command, shell, keeps...
    arguments: dict[str, Argument]
    changes: tuple[Argument, ...]
    stores: tuple[Argument, ...]
    calls: tuple[Argument, ...]
    passing: tuple[Shape, ...] | None  # None: unknown arguments
    marks: tuple[str, ...]
    # The constants `method`, `program`, `intrinsic`, `waits`, `in-shell` and `server`.
    options: dict[str, str | bool]
    text: Template = ()
    uses: tuple[str, ...] = ("any",)  # keys of PROTOCOLS
    origin: Origin | None = None  # None for a built-in model


class Attribute(NamedTuple):
    type: Shape
    does: tuple[str, ...]
    marks: tuple[str, ...]
    value: object  # a constant, or None
    text: Template = ()
    origin: Origin | None = None
