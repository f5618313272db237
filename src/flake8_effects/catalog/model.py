"""A library model, as loaded from TOML. docs/models.md gives the format."""

from enum import StrEnum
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


class Word(StrEnum):
    """What a framework's option says of a tool."""

    CACHED = "cached"
    RUN_AHEAD = "run-ahead"
    NO_SIDE_EFFECTS = "no-side-effects"
    APPROVAL = "approval"
    WITHDRAWN = "withdrawn"


class Spelling(NamedTuple):
    """One spelling of a word, in a call's arguments."""

    says: Word
    when: tuple[Condition, ...]
    unless: tuple[Condition, ...]
    within: Argument | None  # a dict whose entries stand in for the arguments
    only: Argument | None  # the names of the tools that it is said of
    among: Argument | None  # the same, but none stands for all
    sparing: Argument | None  # the names of those that it is not said of
    unless_set: str  # an attribute by which a tool opts out


class Registering(NamedTuple):
    """What an entry says of the tools or handlers that its call is about."""

    model: str = ""  # the path of its file, which stands for its framework
    functions: tuple[Argument, ...] = ()  # besides `target`
    hooks: tuple[Argument, ...] = ()
    schemas: tuple[Argument, ...] = ()  # types that validate the tool's arguments, or its result
    claims: tuple[Spelling, ...] = ()
    inherited: tuple[str, ...] = ()  # keywords that are the defaults of the tools made on it
    safe: str = ""  # what a handler is, where no verb says that it is safe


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
    # The constants `method`, `program`, `intrinsic`, `waits`, `in-shell`, `server` and so on.
    options: dict[str, str | bool]
    text: Template = ()
    uses: tuple[str, ...] = ("any",)  # keys of PROTOCOLS
    origin: Origin | None = None  # None for a built-in model
    registrar: Registering = Registering()


class Attribute(NamedTuple):
    type: Shape
    does: tuple[str, ...]
    marks: tuple[str, ...]
    value: object  # a constant, or None
    text: Template = ()
    origin: Origin | None = None
