"""Lowers annotations, and the expressions quoted inside them."""

import libcst as cst

from flake8_effects.syntax import forms
from flake8_effects.syntax.cursor import QuotedCursor
from flake8_effects.syntax.errors import SourceError
from flake8_effects.syntax.forms import Expression
from flake8_effects.syntax.parser import parse
from flake8_effects.syntax.scanner import Scan
from flake8_effects.syntax.visitor import Visitor

_LONGEST_QUOTED = 10_000  # characters; anything longer is prose, and stays a string


def annotation(visitor: Visitor, node: cst.Annotation | None) -> Expression | None:
    if node is None:
        return None
    at = visitor.next_at()
    return _unquote(visitor, visitor.expression(node.annotation), at)


def _unquote(visitor: Visitor, form: Expression, at: int) -> Expression:
    match form:
        case forms.Const(str(text)):
            if quoted := _quoted(visitor, text, at):
                return _unquote(visitor, quoted, at)
        case forms.Display("tuple" | "list"):
            form.items = [_unquote(visitor, item, at) for item in form.items]
        case forms.Star():
            form.value = _unquote(visitor, form.value, at)
        case forms.Binary():
            form.first = _unquote(visitor, form.first, at)
            for operation in form.rest:
                operation.operand = _unquote(visitor, operation.operand, at)
        case forms.Subscript():
            match _last_name(form.owner), form.index:
                case "Annotated", forms.Display("tuple", items) if items:
                    items[0] = _unquote(visitor, items[0], at)  # The rest is metadata.
                case generic, index if generic != "Literal":
                    form.index = _unquote(visitor, index, at)
    return form


def _last_name(form: Expression) -> str | None:
    match form:
        case forms.Name(name) | forms.Attribute(_, name):
            return name
    return None


def _quoted(visitor: Visitor, text: str, at: int) -> Expression | None:
    if not text.strip() or len(text) > _LONGEST_QUOTED:
        return None
    scan = Scan(f"({text}\n)\n")
    code = scan.code()
    try:
        module = parse(scan, code)
    except SourceError:
        return None
    match module.body:
        case [cst.SimpleStatementLine(body=[cst.Expr(value=value)])] if value.lpar:
            inner = type(visitor)(QuotedCursor(code, at))
            form = inner.expression(value)
            visitor.scope.used |= inner.scope.used | inner.scope.captured
            return form
    return None
