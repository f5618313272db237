"""Lowers compound statements, other than definitions."""

from __future__ import annotations

from typing import Any

from flake8_effects.syntax.forms import Form
from flake8_effects.syntax.nodes import cst
from flake8_effects.syntax.patterns import pattern
from flake8_effects.syntax.visitor import Visitor, commented, visits


@visits(cst.If)
def _if(visitor: Visitor, first: cst.If) -> list[Form]:
    result: list[Form] = []
    statement: Form = []
    node: cst.If | cst.Else | None = first
    while isinstance(node, cst.If):
        start = visitor.cursor.next_statement()
        test = visitor.optional(node.test, "if")
        notes = visitor.header_notes(start)
        # An `elif` with a comment starts a statement of its own in the `else`, so that the
        # comment does not cover the branches before it.
        if notes or not statement:
            holder = statement[3] if statement else result
            statement = ["if", visitor.cursor.at(start), [], []]
            holder.append(commented(statement, notes))
        statement[2].append([test, visitor.block(node.body)])
        node = node.orelse
    statement[3] = _clause(visitor, "else", node)
    return result


@visits(cst.While)
def _while(visitor: Visitor, node: cst.While) -> list[Form]:
    start = visitor.cursor.next_statement()
    header = ["while", visitor.statement_at, visitor.optional(node.test, "while")]
    return _loop(visitor, node, start, header)


@visits(cst.For)
def _for(visitor: Visitor, node: cst.For) -> list[Form]:
    start = visitor.cursor.next_statement()
    visitor.skip("for")
    target = visitor.target(node.target)
    header = ["for", visitor.statement_at, target, visitor.optional(node.iter, "in")]
    return _loop(visitor, node, start, header)


def _loop(visitor: Visitor, node: cst.For | cst.While, start: int, header: Form) -> list[Form]:
    notes = visitor.header_notes(start)
    body = visitor.block(node.body)
    return [commented([*header, body, _clause(visitor, "else", node.orelse)], notes)]


@visits(cst.With)
def _with(visitor: Visitor, node: cst.With) -> list[Form]:
    start = visitor.cursor.next_statement()
    visitor.skip("with")
    if type(node.lpar) is cst.LeftParen:
        visitor.skip("(")
    items = [[visitor.expression(item.item), _as(visitor, item.asname)] for item in node.items]
    notes = visitor.header_notes(start)
    return [commented(["with", visitor.statement_at, items, visitor.block(node.body)], notes)]


@visits(cst.Try, cst.TryStar)
def _try(visitor: Visitor, node: cst.Try | cst.TryStar) -> list[Form]:
    start = visitor.cursor.next_statement()
    visitor.skip("try")
    notes = visitor.header_notes(start)
    body = visitor.block(node.body)
    handlers = [_handler(visitor, handler) for handler in node.handlers]
    rest = _clause(visitor, "else", node.orelse), _clause(visitor, "finally", node.finalbody)
    return [commented(["try", visitor.statement_at, body, handlers, *rest], notes)]


def _handler(visitor: Visitor, node: Any) -> Form:
    visitor.skip("except")
    caught = visitor.optional(node.type)
    target = _as(visitor, node.name)
    return [caught, target[1] if target else None, visitor.block(node.body)]


@visits(cst.Match)
def _match(visitor: Visitor, node: cst.Match) -> list[Form]:
    start = visitor.cursor.next_statement()
    subject = visitor.optional(node.subject, "match")
    notes = visitor.header_notes(start)
    cases = [_case(visitor, case) for case in node.cases]
    return [commented(["match", visitor.statement_at, subject, cases], notes)]


def _case(visitor: Visitor, node: cst.MatchCase) -> Form:
    visitor.skip("case")
    tested = pattern(visitor, node.pattern)
    return [tested, visitor.optional(node.guard, "if"), visitor.block(node.body)]


def _clause(visitor: Visitor, keyword: str, node: cst.Else | cst.Finally | None) -> list[Form]:
    if node is None:
        return []
    visitor.skip(keyword)
    return visitor.block(node.body)


def _as(visitor: Visitor, node: cst.AsName | None) -> Form | None:
    if node is None:
        return None
    visitor.skip("as")
    return visitor.target(node.name)
