"""The state of one walk over a LibCST tree, and the dispatch on node type.

The walk is driven by hand, in source order, over the children that carry meaning: LibCST's own
traversal also visits and rebuilds every piece of whitespace, at twenty times the cost.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from flake8_effects.syntax.cursor import Cursor
from flake8_effects.syntax.forms import Form
from flake8_effects.syntax.literals import identifier
from flake8_effects.syntax.nodes import cst
from flake8_effects.syntax.scopes import Scope, names_in

_Handler = TypeVar("_Handler", bound=Callable[..., object])
_HANDLERS: dict[type, Callable[[Visitor, Any], Any]] = {}


def visits(*node_types: type) -> Callable[[_Handler], _Handler]:
    """Register the function that lowers nodes of these types."""

    def register(handler: _Handler) -> _Handler:
        _HANDLERS.update(dict.fromkeys(node_types, handler))
        return handler

    return register


class Visitor:
    __slots__ = ("cursor", "in_outline", "scope", "skip", "statement_at")

    def __init__(self, cursor: Cursor, in_outline: bool = False) -> None:
        self.cursor = cursor
        self.skip = cursor.skip
        self.in_outline = in_outline
        self.scope = Scope()
        self.statement_at = 0

    def expression(self, node: Any) -> Form:
        """Lower anything that may stand in parentheses: an expression or a pattern."""
        if node.lpar:
            for _ in node.lpar:
                self.skip("(")
        form: Form = _HANDLERS[type(node)](self, node)
        return form

    def optional(self, node: cst.BaseExpression | None, keyword: str = "") -> Form | None:
        if node is None:
            return None
        if keyword:
            self.skip(keyword)
        return self.expression(node)

    def statement(self, node: cst.CSTNode) -> list[Form]:
        self.statement_at = self.cursor.at(self.cursor.next_statement())
        forms: list[Form] = _HANDLERS[type(node)](self, node)
        return forms

    def next_at(self) -> int:
        """The position of the expression that comes next."""
        return self.cursor.at(self.cursor.next_expression())

    def name(self, node: cst.Name) -> str:
        spelling = node.value
        self.skip(spelling)
        return spelling if spelling.isascii() else identifier(spelling)

    def bind(self, node: cst.Name) -> str:
        name = self.name(node)
        self.scope.bind(name, self.statement_at)
        return name

    def target(self, node: cst.BaseExpression) -> Form:
        form = self.expression(node)
        for name in names_in(form):
            self.scope.bind(name, self.statement_at)
        return form

    def block(self, suite: cst.BaseSuite | cst.Module) -> list[Form]:
        outer = self.statement_at
        forms: list[Form] = []
        small_statement = self._with_comments if self.cursor.comments else self.statement
        for node in suite.body:
            if type(node) is cst.SimpleStatementLine:
                for small in node.body:
                    forms += small_statement(small)
            elif type(suite) is cst.SimpleStatementSuite:
                forms += small_statement(node)
            else:
                forms += self.statement(node)
        self.statement_at = outer
        return forms

    def header_notes(self, start: int) -> list[tuple[int, str]]:
        """The position and text of each comment on the code from `start` to the cursor."""
        comments = self.cursor.comments_since(start)
        return [(self.cursor.at(comment.offset), comment.text) for comment in comments]

    def _with_comments(self, node: cst.CSTNode) -> list[Form]:
        start = self.cursor.next_statement()
        forms = self.statement(node)
        if notes := self.header_notes(start):
            # A comment on `pass` or a docstring is kept, so that a misplaced one can be reported.
            forms = forms or [["expr", self.statement_at, ["const", None]]]
            return [commented(form, notes) for form in forms]
        return forms


def commented(statement: Form, notes: list[tuple[int, str]]) -> Form:
    for at, text in reversed(notes):
        statement = ["comment", at, text, statement]
    return statement
