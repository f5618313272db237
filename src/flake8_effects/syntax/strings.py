"""Lowers strings, f-strings and t-strings."""

from collections.abc import Sequence

import libcst as cst

from flake8_effects.syntax import literals
from flake8_effects.syntax.forms import Field, FString, TString
from flake8_effects.syntax.visitor import Visitor

_Content = cst.BaseFormattedStringContent | cst.BaseTemplatedStringContent
_Text = cst.FormattedStringText | cst.TemplatedStringText
_Field = cst.FormattedStringExpression | cst.TemplatedStringExpression


class StringVisitor(Visitor):
    def visit_SimpleString(self, node: cst.SimpleString) -> None:
        self.skip(node.value)
        self.expression_form = literals.string(node.value)

    def visit_ConcatenatedString(self, node: cst.ConcatenatedString) -> None:
        strings = []
        rest: cst.BaseString = node
        while type(rest) is cst.ConcatenatedString:
            strings.append(self.expression(rest.left))
            rest = rest.right
        self.expression_form = literals.joined([*strings, self.expression(rest)])

    def visit_FormattedString(self, node: cst.FormattedString) -> None:
        self.expression_form = self._template(node)

    def visit_TemplatedString(self, node: cst.TemplatedString) -> None:
        self.expression_form = TString(self._template(node))

    def _template(self, node: cst.FormattedString | cst.TemplatedString) -> FString:
        self.skip(node.start)
        form = self._parts(node.parts, raw="r" in node.start.lower())
        self.skip(node.end)
        return form

    def _parts(self, nodes: Sequence[_Content], raw: bool) -> FString:
        parts: list[str | Field] = []
        for node in nodes:
            if isinstance(node, _Text):
                self.skip(node.value)
                parts.append(literals.template_text(node.value, raw))
            elif isinstance(node, _Field):
                parts += self._field(node, raw)
            else:
                raise TypeError(type(node).__name__)
        return literals.formatted(parts)

    def _field(self, node: _Field, raw: bool) -> list[str | Field]:
        cursor = self.cursor
        self.skip("{")
        start = cursor.offset
        value = self.expression(node.expression)
        echo = ""
        if node.equal:  # f"{x = }" shows its own source first.
            self.skip("=")
            while cursor.code[cursor.offset].isspace():
                cursor.offset += 1
            echo = cursor.code[start : cursor.offset]
        self.skip(node.conversion or "")
        spec = self._parts(node.format_spec, raw) if node.format_spec else None
        return [echo, Field(value, not (node.equal or node.conversion or spec), spec)]
