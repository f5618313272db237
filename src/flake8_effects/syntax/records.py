"""Plain records with the names and fields of LibCST's nodes, for its native parser to fill in.

The real classes validate themselves, and so reject a little that the grammar lets through. Records
only notice where that could happen, and leave the verdict and its wording to the real classes.
"""

import re
from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any

from flake8_effects.syntax.scanner import Scan

# The visitor never reads these, so each is an empty string.
_DROPPED = """
    Colon Comment Dot EmptyLine LeftCurlyBrace LeftSquareBracket Newline ParenthesizedWhitespace
    RightCurlyBrace RightParen RightSquareBracket Semicolon SimpleWhitespace TrailingWhitespace
"""
_FLAGS = "AssignEqual Asynchronous ParamSlash ParamStar"  # It asks only whether they are there.
_OPERATORS = """
    Add BitAnd BitOr BitXor Divide FloorDivide LeftShift MatrixMultiply Modulo Multiply Power
    RightShift Subtract
"""
# Each with the fields that the parser may leave out and the visitor reads.
_KEPT = """
    And AnnAssign:value Annotation Arg:keyword AsName Assert:msg Assign AssignTarget Attribute
    AugAssign Await BinaryOperation BitInvert BooleanOperation Break Call
    ClassDef:lpar,type_parameters Comma CompFor:inner_for_in CompIf Comparison ComparisonTarget
    ConcatenatedString Continue Decorator Del Dict DictComp DictElement Element Ellipsis Else Equal
    ExceptHandler:type,name ExceptStarHandler:name Expr Finally Float For:orelse FormattedString
    FormattedStringExpression:conversion,format_spec,equal FormattedStringText From
    FunctionDef:returns,asynchronous,type_parameters GeneratorExp Global GreaterThan
    GreaterThanEqual If:orelse IfExp Imaginary Import ImportAlias:asname ImportFrom:module
    ImportStar In IndentedBlock Index:star Integer Is IsNot Lambda LazyImport LazyImportFrom:module
    LeftParen LessThan LessThanEqual List ListComp Match MatchAs:pattern,name MatchCase:guard
    MatchClass MatchKeywordElement MatchList:lbracket MatchMapping:rest MatchMappingElement MatchOr
    MatchOrElement MatchSequenceElement MatchSingleton MatchStar:name MatchTuple MatchValue Minus
    Module Name NameItem NamedExpr Nonlocal Not NotEqual NotIn Or Param:annotation,default ParamSpec
    Parameters:star_arg,star_kwarg Pass Plus Raise:exc,cause Return:value Set SetComp
    SimpleStatementLine SimpleStatementSuite SimpleString Slice:lower,upper,step StarredDictComp
    StarredDictElement StarredElement Subscript SubscriptElement:comma TemplatedString
    TemplatedStringExpression:conversion,format_spec,equal TemplatedStringText Try:orelse,finalbody
    TryStar:orelse,finalbody Tuple TypeAlias:type_parameters TypeParam:default TypeParameters
    TypeVar:bound TypeVarTuple UnaryOperation While:orelse With:lpar WithItem:asname Yield:value
"""
_LONE_BACKSLASH = re.compile(r"\n[ \t]*\\\n")


class ParserSyntaxError(Exception):
    def __init__(self, message: str, *, raw_line: int, **_: object) -> None:
        super().__init__(message)
        self.message = message
        self.raw_line = raw_line


def record_module(doubt: Callable[[], None]) -> ModuleType:
    """A stand-in for `libcst`. Making a node that the real class might reject calls `doubt`."""
    classes: dict[str, Any] = dict.fromkeys(_DROPPED.split(), "".format)
    classes.update(dict.fromkeys(_FLAGS.split(), "-".format))
    operators = [name + suffix for name in _OPERATORS.split() for suffix in ("", "Assign")]
    for entry in (*operators, *_KEPT.split()):
        name, *optional = entry.replace(":", ",").split(",")
        members: dict[str, Any] = {"__slots__": (), **dict.fromkeys(optional)}
        if name in _DOUBTFUL:
            members["__init__"] = _watching(_DOUBTFUL[name], doubt)
        classes[name] = type(name, (SimpleNamespace,), members)
    module = ModuleType("libcst")
    vars(module).update(classes, ParserSyntaxError=ParserSyntaxError)
    return module


def doubtful_text(code: str) -> bool:
    """Whether a name or an indentation, too common to watch one by one, might be rejected."""
    if "\f" in code or "\r" in code or ("\\\n" in code and _LONE_BACKSLASH.search("\n" + code)):
        return True
    return not code.isascii() and not Scan(code).skeleton.isascii()


def _watching(doubtful: Callable[[Any], bool], doubt: Callable[[], None]) -> Callable[..., None]:
    def initialise(self: Any, /, **fields: object) -> None:
        vars(self).update(fields)
        if doubtful(self):
            doubt()

    return initialise


_DOUBTFUL: dict[str, Callable[[Any], bool]] = {
    "Try": lambda node: any(handler.type is None for handler in node.handlers[:-1]),
}
