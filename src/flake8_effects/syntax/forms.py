"""The forms that source is lowered to: JSON-ready lists whose first item is a tag.

`at` is a position, made by `position()`, relative to the text that was lowered. `?` may be None.

Expressions (a target is a name, attr, index, tuple, list or star):

    ["const", value]                  None, bool, int (within 64 bits), finite float or str
    ["bytes", latin_1_text]
    ["typed", "int" | "float" | "complex" | "ellipsis"]       any other literal
    ["name", id]
    ["attr", owner, name, at]         at: the attribute's name
    ["call", callee, [argument], [[keyword?, value]], at]     at: where the callee starts
    ["star", value]                   in arguments, displays and targets; `**` has keyword None
    ["fstr", [["const", text] | ["fmt", value, plain, spec?]]]
                                      plain: no conversion and no spec; spec: an fstr
    ["tstr", fstr]                    a template string
    ["binop", first, [[operator, operand]], at]     left-nested runs are flat; "+", "//", ...
    ["unary", "not" | "-" | "+" | "~", operand]     a negative number is a const
    ["bool", "and" | "or", [operand]]
    ["compare", first, [[operator, operand]]]       "==", "is not", "not in", ...
    ["ifexp", test, body, orelse]
    ["index", owner, index, at]       several indices are a tuple
    ["slice", lower?, upper?, step?]
    ["list" | "tuple" | "set", [item]]
    ["dict", [[key?, value]]]         `**` has key None
    ["comp", "list" | "set" | "dict" | "generator", element, [[target, iterable, [condition]]], at]
                                      a dict's element is a tuple of key and value
    ["lambda", function]              its body is one return statement
    ["await", value]    ["yield", value?]    ["yieldfrom", value]    ["walrus", id, value]

Adjacent strings are joined. Private names (`__x`) are left unmangled.

Statements (docstrings, `pass`, `...`, `global` and `nonlocal` leave none):

    ["expr", at, value]
    ["assign", at, [target], value?, annotation?]   `type X = Y` is an assign too
    ["aug", at, target, operator, value]            "+" for `+=`
    ["return", at, value?]    ["raise", at, value?, cause?]    ["assert", at, test, message?]
    ["del", at, [target]]     ["break", at]    ["continue", at]
    ["if", at, [[test, body]], orelse]              one branch for each `if` and `elif`
    ["while", at, test, body, orelse]    ["for", at, target, iterable, body, orelse]
    ["with", at, [[manager, target?]], body]
    ["try", at, body, [[type?, id?, body]], orelse, finalbody]
    ["match", at, subject, [[pattern, guard?, body]]]
    ["import", at, dotted, alias?]                  one for each module
    ["from", at, level, dotted, [[name, alias?]]]   dotted may be ""; name may be "*"
    ["def", at, function]
    ["stub", at, name, unit_key]                    an outermost function, in an outline
    ["class", at, name, [base], [[keyword?, value]], [decorator], body]
    ["comment", at, text, statement]
        A statement with an `# effects:` comment on one of its own lines (its header's, for a
        compound one), or alone on the line above it. text follows the colon, up to any other `#`.

Patterns:

    ["value", expression]    ["or", [pattern]]    ["as", pattern?, id?]    (`_` is as None None)
    ["class", expression, [pattern], [[keyword, pattern]]]
    ["sequence", [pattern | ["rest", id?]]]    ["mapping", [[key, pattern]], rest_id?]

In an annotation, a string that holds an expression is lowered as that expression, except inside
`Literal[...]`; of `Annotated[T, ...]` the whole form is kept.
"""

from typing import Any, TypedDict

Form = list[Any]

_COLUMN_BITS = 12
_LAST_COLUMN = (1 << _COLUMN_BITS) - 1


class Function(TypedDict):
    name: str  # "<lambda>" for a lambda
    at: int  # the `def`, `async` or `lambda` keyword
    is_async: bool
    is_generator: bool
    decorators: list[Form]  # outermost first
    # [id, "positional" | "either" | "star" | "keyword" | "stars", annotation?, default?]
    params: list[Form]
    returns: Form | None
    body: list[Form]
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


def position(line: int, column: int) -> int:
    """Pack a 1-based line and a 0-based column in code points, so that positions sort."""
    return line << _COLUMN_BITS | (column if column < _LAST_COLUMN else _LAST_COLUMN)


def line_of(at: int) -> int:
    return at >> _COLUMN_BITS


def column_of(at: int) -> int:
    return at & _LAST_COLUMN
