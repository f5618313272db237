"""Lowers expressions, other than strings, comprehensions and lambdas."""

from collections.abc import Sequence
from typing import Literal

import libcst as cst

from flake8_effects.syntax import forms, literals
from flake8_effects.syntax.forms import DisplayKind, Expression, Keyword
from flake8_effects.syntax.repairs import JOIN
from flake8_effects.syntax.visitor import Visitor

BINARY: dict[type[cst.BaseBinaryOp], str] = {
    cst.Add: "+",
    cst.Subtract: "-",
    cst.Multiply: "*",
    cst.Divide: "/",
    cst.FloorDivide: "//",
    cst.Modulo: "%",
    cst.Power: "**",
    cst.MatrixMultiply: "@",
    cst.LeftShift: "<<",
    cst.RightShift: ">>",
    cst.BitOr: "|",
    cst.BitAnd: "&",
    cst.BitXor: "^",
}
_UNARY: dict[type[cst.BaseUnaryOp], Literal["not", "-", "+", "~"]] = {
    cst.Not: "not",
    cst.Minus: "-",
    cst.Plus: "+",
    cst.BitInvert: "~",
}
_COMPARISONS: dict[type[cst.BaseCompOp], str] = {
    cst.Equal: "==",
    cst.NotEqual: "!=",
    cst.LessThan: "<",
    cst.LessThanEqual: "<=",
    cst.GreaterThan: ">",
    cst.GreaterThanEqual: ">=",
    cst.In: "in",
    cst.NotIn: "not in",
    cst.Is: "is",
    cst.IsNot: "is not",
}
_CONSTANTS = {"None": None, "True": True, "False": False}


class ExpressionVisitor(Visitor):
    def visit_Name(self, node: cst.Name) -> None:
        # The commonest node of all, so `self.name` is written out.
        cursor, name = self.cursor, node.value
        cursor.offset = cursor.code.index(name, cursor.offset) + len(name)
        if name in _CONSTANTS:
            self.expression_form = forms.Const(_CONSTANTS[name])
            return
        if not name.isascii():
            name = literals.identifier(name)
        self.scope.used.add(name)
        self.expression_form = forms.Name(name)

    def visit_Integer(self, node: cst.Integer) -> None:
        self.skip(node.value)
        self.expression_form = literals.integer(node.value)

    def visit_Float(self, node: cst.Float) -> None:
        self.skip(node.value)
        self.expression_form = literals.floating(node.value)

    def visit_Imaginary(self, node: cst.Imaginary) -> None:
        self.skip(node.value)
        self.expression_form = forms.OtherLiteral("complex")

    def visit_Ellipsis(self, node: cst.Ellipsis) -> None:
        self.skip("...")
        self.expression_form = forms.OtherLiteral("ellipsis")

    def visit_Attribute(self, node: cst.Attribute) -> None:
        owner = self.expression(node.value)
        name = self.name(node.attr)
        at = self.cursor.at(self.cursor.offset - len(node.attr.value))
        self.expression_form = forms.Attribute(owner, name, at)

    def visit_Call(self, node: cst.Call) -> None:
        cursor, func = self.cursor, node.func
        start = cursor.next_expression()
        if type(func) is cst.Name and func.value == JOIN and cursor.code[start] not in "_(":
            strings = [self.expression(string.value) for string in node.args]
            self.expression_form = literals.joined(strings)
            return
        callee = self.expression(func)
        self.skip("(")
        positional, keywords = arguments(self, node.args)
        self.expression_form = forms.Call(callee, positional, keywords, cursor.at(start))

    def visit_StarredElement(self, node: cst.StarredElement) -> None:
        self.expression_form = forms.Star(self.expression(node.value))

    def visit_BinaryOperation(self, node: cst.BinaryOperation) -> None:
        at = self.next_at()
        run = [node]
        while type(left := run[-1].left) is cst.BinaryOperation and not left.lpar:
            run.append(left)
        first = self.expression(left)
        rest = []
        for link in reversed(run):
            operator = BINARY[type(link.operator)]
            rest.append(forms.Operation(operator, self.after(operator, link.right)))
        self.expression_form = forms.Binary(first, rest, at)

    def visit_BooleanOperation(self, node: cst.BooleanOperation) -> None:
        kind = type(node.operator)
        operator: Literal["and", "or"] = "and" if kind is cst.And else "or"
        run = [node]
        while (
            type(left := run[-1].left) is cst.BooleanOperation
            and type(left.operator) is kind
            and not left.lpar
        ):
            run.append(left)
        operands = [self.expression(left)]
        operands += [self.after(operator, link.right) for link in reversed(run)]
        self.expression_form = forms.Boolean(operator, operands)

    def visit_UnaryOperation(self, node: cst.UnaryOperation) -> None:
        operator = _UNARY[type(node.operator)]
        match self.after(operator, node.expression):
            case forms.Const(int(value) | float(value)) if (
                operator == "-" and type(value) is not bool
            ):
                self.expression_form = forms.Const(-value)
            case operand:
                self.expression_form = forms.Unary(operator, operand)

    def visit_Comparison(self, node: cst.Comparison) -> None:
        first = self.expression(node.left)
        rest = []
        for link in node.comparisons:
            operator = _COMPARISONS[type(link.operator)]
            for word in operator.split():
                self.skip(word)
            rest.append(forms.Operation(operator, self.expression(link.comparator)))
        self.expression_form = forms.Compare(first, rest)

    def visit_IfExp(self, node: cst.IfExp) -> None:
        self.expression_form = forms.Conditional(
            body=self.expression(node.body),
            test=self.after("if", node.test),
            orelse=self.after("else", node.orelse),
        )

    def visit_Subscript(self, node: cst.Subscript) -> None:
        at = self.next_at()
        owner = self.expression(node.value)
        self.skip("[")
        items = [self._index(element.slice) for element in node.slice]
        index = items[0]
        if len(items) > 1 or type(node.slice[0].comma) is cst.Comma or type(index) is forms.Star:
            index = forms.Display("tuple", items)
        self.expression_form = forms.Subscript(owner, index, at)

    def _index(self, node: cst.BaseSlice) -> Expression:
        self.on_visit(node)
        return self.expression_form

    def visit_Index(self, node: cst.Index) -> None:
        value = self.expression(node.value)
        self.expression_form = forms.Star(value) if node.star else value

    def visit_Slice(self, node: cst.Slice) -> None:
        lower, upper = self.optional(node.lower), self.optional(node.upper)
        self.expression_form = forms.Slice(lower, upper, self.optional(node.step))

    def visit_List(self, node: cst.List) -> None:
        self.skip("[")
        self.expression_form = self._display("list", node.elements)

    def visit_Set(self, node: cst.Set) -> None:
        self.skip("{")
        self.expression_form = self._display("set", node.elements)

    def visit_Tuple(self, node: cst.Tuple) -> None:
        self.expression_form = self._display("tuple", node.elements)

    def _display(self, kind: DisplayKind, elements: Sequence[cst.BaseElement]) -> forms.Display:
        items = [each if type(each) is cst.StarredElement else each.value for each in elements]
        return forms.Display(kind, [self.expression(item) for item in items])

    def visit_Dict(self, node: cst.Dict) -> None:
        self.skip("{")
        entries = []
        for element in node.elements:
            key = self.expression(element.key) if type(element) is cst.DictElement else None
            entries.append(forms.Entry(key, self.expression(element.value)))
        self.expression_form = forms.Dict(entries)

    def visit_Await(self, node: cst.Await) -> None:
        self.expression_form = forms.Await(self.after("await", node.expression))

    def visit_Yield(self, node: cst.Yield) -> None:
        self.skip("yield")
        self.scope.yields = True
        if isinstance(node.value, cst.From):
            self.expression_form = forms.YieldFrom(self.after("from", node.value.item))
        else:
            self.expression_form = forms.Yield(self.optional(node.value))

    def visit_NamedExpr(self, node: cst.NamedExpr) -> None:
        name = self.target_name(node.target)
        self.expression_form = forms.Walrus(name, self.expression(node.value))


def arguments(visitor: Visitor, nodes: Sequence[cst.Arg]) -> tuple[list[Expression], list[Keyword]]:
    positional: list[Expression] = []
    keywords: list[Keyword] = []
    for node in nodes:
        if node.keyword:
            keywords.append(Keyword(visitor.name(node.keyword), visitor.expression(node.value)))
        elif node.star == "**":
            keywords.append(Keyword(None, visitor.expression(node.value)))
        elif node.star:
            positional.append(forms.Star(visitor.expression(node.value)))
        else:
            positional.append(visitor.expression(node.value))
    return positional, keywords
