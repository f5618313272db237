"""Lowers strings, f-strings and t-strings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from flake8_effects.syntax import literals
from flake8_effects.syntax.forms import Form
from flake8_effects.syntax.nodes import cst
from flake8_effects.syntax.visitor import Visitor, visits

_TEXTS = (cst.FormattedStringText, cst.TemplatedStringText)


@visits(cst.SimpleString)
def _string(visitor: Visitor, node: cst.SimpleString) -> Form:
    visitor.skip(node.value)
    return literals.string(node.value)


@visits(cst.ConcatenatedString)
def _adjacent(visitor: Visitor, node: cst.BaseString) -> Form:
    strings = []
    while type(node) is cst.ConcatenatedString:
        strings.append(visitor.expression(node.left))
        node = node.right
    return literals.joined([*strings, visitor.expression(node)])


@visits(cst.FormattedString, cst.TemplatedString)
def _template(visitor: Visitor, node: cst.FormattedString | cst.TemplatedString) -> Form:
    visitor.skip(node.start)
    form = _parts(visitor, node.parts, raw="r" in node.start.lower())
    visitor.skip(node.end)
    return form if type(node) is cst.FormattedString else ["tstr", form]


def _parts(visitor: Visitor, nodes: Sequence[Any], raw: bool) -> Form:
    parts: list[Form] = []
    for node in nodes:
        if type(node) in _TEXTS:
            visitor.skip(node.value)
            parts.append(["const", literals.template_text(node.value, raw)])
        else:
            parts += _field(visitor, node, raw)
    return literals.formatted(parts)


def _field(visitor: Visitor, node: cst.FormattedStringExpression, raw: bool) -> list[Form]:
    cursor = visitor.cursor
    visitor.skip("{")
    start = cursor.offset
    value = visitor.expression(node.expression)
    echo: list[Form] = []
    if node.equal:  # f"{x = }" shows its own source first.
        visitor.skip("=")
        while cursor.code[cursor.offset].isspace():
            cursor.offset += 1
        echo.append(["const", cursor.code[start : cursor.offset]])
    visitor.skip(node.conversion or "")
    spec = _parts(visitor, node.format_spec, raw) if node.format_spec else None
    return [*echo, ["fmt", value, not (node.equal or node.conversion or spec), spec]]
