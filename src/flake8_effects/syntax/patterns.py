"""Lowers the patterns of `match` statements."""

from __future__ import annotations

from flake8_effects.syntax.forms import Form
from flake8_effects.syntax.nodes import cst
from flake8_effects.syntax.visitor import Visitor, visits


def pattern(visitor: Visitor, node: cst.MatchPattern) -> Form:
    # These two report their value's parentheses as their own.
    if isinstance(node, cst.MatchValue | cst.MatchSingleton):
        return ["value", visitor.expression(node.value)]
    return visitor.expression(node)


@visits(cst.MatchOr)
def _alternatives(visitor: Visitor, node: cst.MatchOr) -> Form:
    return ["or", [pattern(visitor, each.pattern) for each in node.patterns]]


@visits(cst.MatchAs)
def _capture(visitor: Visitor, node: cst.MatchAs) -> Form:
    inner = None
    if node.pattern:
        inner = pattern(visitor, node.pattern)
        visitor.skip("as")
    return ["as", inner, _captured(visitor, node.name)]


@visits(cst.MatchClass)
def _class(visitor: Visitor, node: cst.MatchClass) -> Form:
    kind = visitor.expression(node.cls)
    visitor.skip("(")
    positional = [pattern(visitor, each.value) for each in node.patterns]
    keywords = [[visitor.name(each.key), pattern(visitor, each.pattern)] for each in node.kwds]
    return ["class", kind, positional, keywords]


@visits(cst.MatchList, cst.MatchTuple)
def _sequence(visitor: Visitor, node: cst.MatchList | cst.MatchTuple) -> Form:
    if getattr(node, "lbracket", None):
        visitor.skip("[")
    items = [
        ["rest", _captured(visitor, each.name)]
        if isinstance(each, cst.MatchStar)
        else pattern(visitor, each.value)
        for each in node.patterns
    ]
    return ["sequence", items]


@visits(cst.MatchMapping)
def _mapping(visitor: Visitor, node: cst.MatchMapping) -> Form:
    visitor.skip("{")
    entries = [
        [visitor.expression(each.key), pattern(visitor, each.pattern)] for each in node.elements
    ]
    return ["mapping", entries, visitor.bind(node.rest) if node.rest else None]


def _captured(visitor: Visitor, node: cst.Name | None) -> str | None:
    if node is None or node.value == "_":
        visitor.skip("_")
        return None
    return visitor.bind(node)
