"""The forms that source is lowered to: small, typed and serialisable. They compare by identity.

`at` is a position, made by `position()`, relative to the text that was lowered. Adjacent strings
are joined, and private names (`__x`) are left unmangled. Docstrings, `pass`, `...`, `global` and
`nonlocal` leave no statement. In an annotation, a string that holds an expression is lowered as
that expression, except inside `Literal[...]`; of `Annotated[T, ...]` the whole form is kept.
"""

from __future__ import annotations

from typing import Literal, final

from msgspec import Struct

Constant = bool | int | float | str | None  # an int fits in 64 bits, and a float is finite
ParameterKind = Literal["positional", "either", "star", "keyword", "stars"]
DisplayKind = Literal["list", "tuple", "set"]
ComprehensionKind = Literal["list", "set", "dict", "generator"]

_COLUMN_BITS = 12
_LAST_COLUMN = (1 << _COLUMN_BITS) - 1


def position(line: int, column: int) -> int:
    """Pack a 1-based line and a 0-based column in code points, so that positions sort."""
    return line << _COLUMN_BITS | (column if column < _LAST_COLUMN else _LAST_COLUMN)


def line_of(at: int) -> int:
    return at >> _COLUMN_BITS


def column_of(at: int) -> int:
    return at & _LAST_COLUMN


class Form(Struct, array_like=True, tag=True, eq=False, gc=False):
    """Forms hold no cycles, so the collector need not track them."""


# Expressions. A target is a Name, an Attribute, a Subscript, a Display or a Star.


@final
class Const(Form):
    value: Constant  # a negative number too


@final
class Bytes(Form):
    text: str  # decoded as Latin-1


@final
class OtherLiteral(Form):
    kind: Literal["int", "float", "complex", "ellipsis"]


@final
class Name(Form):
    id: str


@final
class Attribute(Form):
    owner: Expression
    name: str
    at: int  # of the name


@final
class Keyword(Form):
    name: str | None  # None for `**`
    value: Expression


@final
class Call(Form):
    callee: Expression
    arguments: list[Expression]
    keywords: list[Keyword]
    at: int  # where the callee starts


@final
class Star(Form):
    """In arguments, displays and targets."""

    value: Expression


@final
class Field(Form):
    value: Expression
    is_plain: bool  # no conversion and no spec
    spec: FString | None


@final
class FString(Form):
    parts: list[str | Field]


@final
class TString(Form):
    template: FString


@final
class Operation(Form):
    operator: str  # "+", "//", "==", "is not", "not in", ...
    operand: Expression


@final
class Binary(Form):
    """A run that is nested to the left is flat."""

    first: Expression
    rest: list[Operation]
    at: int


@final
class Unary(Form):
    operator: Literal["not", "-", "+", "~"]
    operand: Expression


@final
class Boolean(Form):
    operator: Literal["and", "or"]
    operands: list[Expression]


@final
class Compare(Form):
    first: Expression
    rest: list[Operation]


@final
class Conditional(Form):
    test: Expression
    body: Expression
    orelse: Expression


@final
class Subscript(Form):
    owner: Expression
    index: Expression  # several are a tuple
    at: int


@final
class Slice(Form):
    lower: Expression | None
    upper: Expression | None
    step: Expression | None


@final
class Display(Form):
    kind: DisplayKind
    items: list[Expression]


@final
class Entry(Form):
    key: Expression | None  # None for `**`
    value: Expression


@final
class Dict(Form):
    entries: list[Entry]


@final
class Clause(Form):
    target: Expression
    iterable: Expression
    conditions: list[Expression]


@final
class Comprehension(Form):
    kind: ComprehensionKind
    element: Expression  # for a dict, a tuple of key and value
    clauses: list[Clause]
    at: int


@final
class Lambda(Form):
    function: Function  # its body is one Return


@final
class Await(Form):
    value: Expression


@final
class Yield(Form):
    value: Expression | None


@final
class YieldFrom(Form):
    value: Expression


@final
class Walrus(Form):
    id: str
    value: Expression


Expression = (
    Const | Bytes | OtherLiteral | Name | Attribute | Call | Star | FString | TString | Binary
    | Unary | Boolean | Compare | Conditional | Subscript | Slice | Display | Dict | Comprehension
    | Lambda | Await | Yield | YieldFrom | Walrus
)  # fmt: skip


# Patterns.


@final
class ValuePattern(Form):
    value: Expression


@final
class OrPattern(Form):
    options: list[Pattern]


@final
class AsPattern(Form):
    """`_` has neither."""

    pattern: Pattern | None
    id: str | None


@final
class KeywordPattern(Form):
    name: str
    pattern: Pattern


@final
class ClassPattern(Form):
    cls: Expression
    patterns: list[Pattern]
    keywords: list[KeywordPattern]


@final
class RestPattern(Form):
    id: str | None


@final
class SequencePattern(Form):
    items: list[Pattern | RestPattern]


@final
class EntryPattern(Form):
    key: Expression
    pattern: Pattern


@final
class MappingPattern(Form):
    entries: list[EntryPattern]
    id: str | None  # after `**`


Pattern = ValuePattern | OrPattern | AsPattern | ClassPattern | SequencePattern | MappingPattern


# Statements.


class _Statement(Form):
    at: int


@final
class Expr(_Statement):
    value: Expression


@final
class Assign(_Statement):
    """`type X = Y` too."""

    targets: list[Expression]
    value: Expression | None
    annotation: Expression | None


@final
class AugAssign(_Statement):
    target: Expression
    operator: str  # "+" for `+=`
    value: Expression


@final
class Return(_Statement):
    value: Expression | None


@final
class Raise(_Statement):
    error: Expression | None
    cause: Expression | None


@final
class Assert(_Statement):
    test: Expression
    message: Expression | None


@final
class Delete(_Statement):
    targets: list[Expression]  # with any tuples and lists opened


@final
class Break(_Statement):
    pass


@final
class Continue(_Statement):
    pass


@final
class Branch(Form):
    test: Expression
    body: list[Statement]


@final
class If(_Statement):
    branches: list[Branch]  # one for each `if` and `elif`
    orelse: list[Statement]


@final
class While(_Statement):
    test: Expression
    body: list[Statement]
    orelse: list[Statement]


@final
class For(_Statement):
    target: Expression
    iterable: Expression
    body: list[Statement]
    orelse: list[Statement]


@final
class WithItem(Form):
    manager: Expression
    target: Expression | None


@final
class With(_Statement):
    items: list[WithItem]
    body: list[Statement]


@final
class Handler(Form):
    caught: Expression | None
    id: str | None
    body: list[Statement]
    is_starred: bool = False  # `except*`, so the later handlers may run too


@final
class Try(_Statement):
    body: list[Statement]
    handlers: list[Handler]
    orelse: list[Statement]
    finalbody: list[Statement]


@final
class Case(Form):
    pattern: Pattern
    guard: Expression | None
    body: list[Statement]


@final
class Match(_Statement):
    subject: Expression
    cases: list[Case]


@final
class Import(_Statement):
    """One for each module."""

    dotted: str
    alias: str | None


@final
class Imported(Form):
    name: str  # may be "*"
    alias: str | None


@final
class ImportFrom(_Statement):
    level: int
    dotted: str  # may be ""
    names: list[Imported]


@final
class Def(_Statement):
    function: Function


@final
class Stub(_Statement):
    """An outermost function, in an outline."""

    name: str
    unit: str


@final
class Class(_Statement):
    name: str
    bases: list[Expression]
    keywords: list[Keyword]
    decorators: list[Expression]
    body: list[Statement]


@final
class Commented(_Statement):
    """Has an `# effects:` comment on one of its own lines, or alone on the line above it.

    Of a compound statement, only the header's lines count. `at` is the comment's.
    """

    text: str  # what follows the colon, up to any other `#`
    statement: Statement


Statement = (
    Expr | Assign | AugAssign | Return | Raise | Assert | Delete | Break | Continue | If | While
    | For | With | Try | Match | Import | ImportFrom | Def | Stub | Class | Commented
)  # fmt: skip


@final
class Parameter(Form):
    name: str
    kind: ParameterKind
    annotation: Expression | None
    default: Expression | None


@final
class Function(Form):
    name: str  # "<lambda>" for a lambda
    at: int  # the `def`, `async` or `lambda` keyword
    is_async: bool
    is_generator: bool
    decorators: list[Expression]  # outermost first
    parameters: list[Parameter]
    returns: Expression | None
    body: list[Statement]
    # Each local name, with the `at` of the last statement that binds it (0 for a bare parameter).
    # Comprehension targets are not locals; walrus targets are.
    locals: dict[str, int]
    globals: list[str]
    nonlocals: list[str]
    # Names that the body, or a scope nested in it, uses and that are neither local nor `global`.
    free: list[str]
    # Locals that a nested function rebinds through `nonlocal`.
    rebound: list[str]
    # The text of each `# effects:` comment on the lines of the signature or its decorators.
    comments: list[str]
