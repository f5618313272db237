"""Lowers annotations, and the expressions quoted inside them."""

from __future__ import annotations

from typing import Any

from flake8_effects.syntax.cursor import QuotedCursor
from flake8_effects.syntax.errors import SourceError
from flake8_effects.syntax.forms import Form
from flake8_effects.syntax.nodes import cst
from flake8_effects.syntax.parser import parse
from flake8_effects.syntax.scanner import Scan
from flake8_effects.syntax.visitor import Visitor

_LONGEST_QUOTED = 10_000  # characters; anything longer is prose, and stays a string


def annotation(visitor: Visitor, node: cst.Annotation | None) -> Form | None:
    if node is None:
        return None
    at = visitor.next_at()
    return _unquote(visitor, visitor.expression(node.annotation), at)


def _unquote(visitor: Visitor, form: Form, at: int) -> Form:
    tag = form[0]
    if tag == "const" and isinstance(form[1], str):
        quoted = _quoted(visitor, form[1], at)
        return _unquote(visitor, quoted, at) if quoted else form
    if tag in ("tuple", "list"):
        form[1] = [_unquote(visitor, item, at) for item in form[1]]
    elif tag == "star":
        form[1] = _unquote(visitor, form[1], at)
    elif tag == "binop":
        form[1] = _unquote(visitor, form[1], at)
        form[2] = [[operator, _unquote(visitor, operand, at)] for operator, operand in form[2]]
    elif tag == "index":
        generic, index = _last_name(form[1]), form[2]
        if generic == "Annotated" and index[0] == "tuple" and index[1]:
            index[1][0] = _unquote(visitor, index[1][0], at)  # The rest is metadata.
        elif generic != "Literal":
            form[2] = _unquote(visitor, index, at)
    return form


def _last_name(form: Form) -> Any:
    return form[1] if form[0] == "name" else form[2] if form[0] == "attr" else None


def _quoted(visitor: Visitor, text: str, at: int) -> Form | None:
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
            inner = Visitor(QuotedCursor(code, at))
            form = inner.expression(value)
            visitor.scope.used |= inner.scope.used | inner.scope.captured
            return form
    return None
