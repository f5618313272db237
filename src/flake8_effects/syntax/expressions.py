"""Lowers expressions, other than strings and lambdas."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from flake8_effects.syntax import literals
from flake8_effects.syntax.forms import Form
from flake8_effects.syntax.nodes import cst
from flake8_effects.syntax.repairs import JOIN
from flake8_effects.syntax.scopes import names_in
from flake8_effects.syntax.visitor import Visitor, visits

BINARY: dict[type, str] = {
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
_UNARY: dict[type, str] = {cst.Not: "not", cst.Minus: "-", cst.Plus: "+", cst.BitInvert: "~"}
_COMPARISONS: dict[type, str] = {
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
# Each with its tag and its opening bracket, if that is not one of its parentheses.
_DISPLAYS = {cst.List: ("list", "["), cst.Set: ("set", "{"), cst.Tuple: ("tuple", "")}
_COMPREHENSIONS: dict[type, tuple[str, str]] = {
    cst.ListComp: ("list", "["),
    cst.SetComp: ("set", "{"),
    cst.DictComp: ("dict", "{"),
    cst.StarredDictComp: ("dict", "{"),
    cst.GeneratorExp: ("generator", ""),
}


@visits(cst.Name)
def _name(visitor: Visitor, node: cst.Name) -> Form:
    # The commonest node of all, so `visitor.name` is written out.
    cursor, name = visitor.cursor, node.value
    cursor.offset = cursor.code.index(name, cursor.offset) + len(name)
    if name in _CONSTANTS:
        return ["const", _CONSTANTS[name]]
    if not name.isascii():
        name = literals.identifier(name)
    visitor.scope.used.add(name)
    return ["name", name]


@visits(cst.Integer, cst.Float, cst.Imaginary)
def _number(visitor: Visitor, node: cst.Integer | cst.Float | cst.Imaginary) -> Form:
    visitor.skip(node.value)
    if type(node) is cst.Integer:
        return literals.integer(node.value)
    return literals.floating(node.value) if type(node) is cst.Float else ["typed", "complex"]


@visits(cst.Ellipsis)
def _ellipsis(visitor: Visitor, node: cst.Ellipsis) -> Form:
    visitor.skip("...")
    return ["typed", "ellipsis"]


@visits(cst.Attribute)
def _attribute(visitor: Visitor, node: cst.Attribute) -> Form:
    owner = visitor.expression(node.value)
    name = visitor.name(node.attr)
    return ["attr", owner, name, visitor.cursor.at(visitor.cursor.offset - len(node.attr.value))]


@visits(cst.Call)
def _call(visitor: Visitor, node: cst.Call) -> Form:
    cursor, callee = visitor.cursor, node.func
    start = cursor.next_expression()
    if type(callee) is cst.Name and callee.value == JOIN and cursor.code[start] not in "_(":
        return literals.joined([visitor.expression(string.value) for string in node.args])
    form = visitor.expression(callee)
    visitor.skip("(")
    return ["call", form, *arguments(visitor, node.args), cursor.at(start)]


def arguments(visitor: Visitor, nodes: Sequence[cst.Arg]) -> tuple[list[Form], list[Form]]:
    positional: list[Form] = []
    keywords: list[Form] = []
    for node in nodes:
        if node.keyword:
            keywords.append([visitor.name(node.keyword), visitor.expression(node.value)])
        elif node.star == "**":
            keywords.append([None, visitor.expression(node.value)])
        elif node.star:
            positional.append(["star", visitor.expression(node.value)])
        else:
            positional.append(visitor.expression(node.value))
    return positional, keywords


@visits(cst.StarredElement)
def _starred(visitor: Visitor, node: cst.StarredElement) -> Form:
    return ["star", visitor.expression(node.value)]


@visits(cst.BinaryOperation)
def _binary(visitor: Visitor, node: cst.BinaryOperation) -> Form:
    at = visitor.next_at()
    run = [node]
    while type(left := run[-1].left) is cst.BinaryOperation and not left.lpar:
        run.append(left)
    first = visitor.expression(left)
    rest = []
    for link in reversed(run):
        operator = BINARY[type(link.operator)]
        visitor.skip(operator)
        rest.append([operator, visitor.expression(link.right)])
    return ["binop", first, rest, at]


@visits(cst.BooleanOperation)
def _boolean(visitor: Visitor, node: cst.BooleanOperation) -> Form:
    kind = type(node.operator)
    operator = "and" if kind is cst.And else "or"
    run = [node]
    while (
        type(left := run[-1].left) is cst.BooleanOperation
        and type(left.operator) is kind
        and not left.lpar
    ):
        run.append(left)
    first = visitor.expression(left)
    return ["bool", operator, [first, *[visitor.optional(n.right, operator) for n in run[::-1]]]]


@visits(cst.UnaryOperation)
def _unary(visitor: Visitor, node: cst.UnaryOperation) -> Form:
    operator = _UNARY[type(node.operator)]
    visitor.skip(operator)
    operand = visitor.expression(node.expression)
    if operator == "-" and operand[0] == "const" and type(operand[1]) in (int, float):
        return ["const", -operand[1]]
    return ["unary", operator, operand]


@visits(cst.Comparison)
def _comparison(visitor: Visitor, node: cst.Comparison) -> Form:
    first = visitor.expression(node.left)
    rest = []
    for link in node.comparisons:
        operator = _COMPARISONS[type(link.operator)]
        for word in operator.split():
            visitor.skip(word)
        rest.append([operator, visitor.expression(link.comparator)])
    return ["compare", first, rest]


@visits(cst.IfExp)
def _conditional(visitor: Visitor, node: cst.IfExp) -> Form:
    body = visitor.expression(node.body)
    return ["ifexp", visitor.optional(node.test, "if"), body, visitor.optional(node.orelse, "else")]


@visits(cst.Subscript)
def _subscript(visitor: Visitor, node: cst.Subscript) -> Form:
    at = visitor.next_at()
    owner = visitor.expression(node.value)
    visitor.skip("[")
    items = [_index(visitor, element.slice) for element in node.slice]
    single = len(items) == 1 and type(node.slice[0].comma) is not cst.Comma
    return ["index", owner, items[0] if single and items[0][0] != "star" else ["tuple", items], at]


def _index(visitor: Visitor, node: Any) -> Form:
    if type(node) is cst.Slice:
        return ["slice", *[visitor.optional(part) for part in (node.lower, node.upper, node.step)]]
    value = visitor.expression(node.value)
    return ["star", value] if node.star else value


@visits(*_DISPLAYS)
def _display(visitor: Visitor, node: cst.List | cst.Set | cst.Tuple) -> Form:
    tag, bracket = _DISPLAYS[type(node)]
    visitor.skip(bracket)
    items = [item.value if type(item) is cst.Element else item for item in node.elements]
    return [tag, [visitor.expression(item) for item in items]]


@visits(cst.Dict)
def _dict(visitor: Visitor, node: cst.Dict) -> Form:
    visitor.skip("{")
    entries = [
        [visitor.optional(getattr(entry, "key", None)), visitor.expression(entry.value)]
        for entry in node.elements
    ]
    return ["dict", entries]


@visits(*_COMPREHENSIONS)
def _comprehension(visitor: Visitor, node: Any) -> Form:
    kind, bracket = _COMPREHENSIONS[type(node)]
    at = visitor.next_at()
    visitor.skip(bracket)
    scope = visitor.scope
    outside = scope.used, scope.captured
    inside = scope.used = scope.captured = set()
    element = _element(visitor, node)
    clauses: list[Form] = []
    clause = node.for_in
    while clause:
        visitor.skip("for")
        target = visitor.expression(clause.target)
        if not clauses:  # The first iterable cannot see the targets.
            scope.used, scope.captured = outside
        iterable = visitor.optional(clause.iter, "in")
        scope.used = scope.captured = inside
        clauses.append([target, iterable, [visitor.optional(c.test, "if") for c in clause.ifs]])
        clause = clause.inner_for_in
    scope.used, scope.captured = outside
    scope.captured |= inside.difference(*[names_in(target) for target, _, _ in clauses])
    if type(node) is cst.StarredDictComp or element[0] == "star":
        element = _spread(kind, element, clauses, at)
    return ["comp", kind, element, clauses, at]


def _element(visitor: Visitor, node: Any) -> Form:
    if type(node) is cst.DictComp:
        return ["tuple", [visitor.expression(node.key), visitor.expression(node.value)]]
    return visitor.expression(node.value if type(node) is cst.StarredDictComp else node.elt)


def _spread(kind: str, element: Form, clauses: list[Form], at: int) -> Form:
    """Turn `[*each for ...]` and `{**each for ...}` into one more clause, over new names."""
    if kind == "dict":
        item: Form = ["tuple", [["name", ".key"], ["name", ".value"]]]
        clauses.append([item, ["call", ["attr", element, "items", at], [], [], at], []])
    else:
        item = ["name", ".item"]
        clauses.append([item, element[1], []])
    return item


@visits(cst.Await)
def _await(visitor: Visitor, node: cst.Await) -> Form:
    return ["await", visitor.optional(node.expression, "await")]


@visits(cst.Yield)
def _yield(visitor: Visitor, node: cst.Yield) -> Form:
    visitor.skip("yield")
    visitor.scope.yields = True
    if isinstance(node.value, cst.From):
        return ["yieldfrom", visitor.optional(node.value.item, "from")]
    return ["yield", visitor.optional(node.value)]


@visits(cst.NamedExpr)
def _walrus(visitor: Visitor, node: cst.NamedExpr) -> Form:
    return ["walrus", visitor.target(node.target)[1], visitor.expression(node.value)]
