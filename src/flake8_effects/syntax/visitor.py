"""The state of one walk over a LibCST tree, and the dispatch on node type.

Each `visit_X` method lowers the children that carry meaning itself, in source order, and leaves
its form on the visitor. LibCST's own descent is pruned: it also visits and rebuilds every piece
of whitespace, at twenty times the cost.
"""

from collections.abc import Callable
from typing import ClassVar

import libcst as cst

from flake8_effects.syntax import forms
from flake8_effects.syntax.cursor import Cursor
from flake8_effects.syntax.forms import Expression, Pattern, Statement
from flake8_effects.syntax.literals import identifier
from flake8_effects.syntax.scopes import Scope, names_in

Notes = list[tuple[int, str]]  # the position and text of each `# effects:` comment


class Visitor(cst.CSTVisitor):
    _handlers: ClassVar[dict[type[cst.CSTNode], Callable[["Visitor", cst.CSTNode], None]]]

    # What the last node of each kind was lowered to.
    expression_form: Expression
    pattern_form: Pattern
    statement_forms: list[Statement]

    def __init_subclass__(cls) -> None:
        # Without CSTVisitor's own empty handlers: a node that we do not know must be an error.
        cls._handlers = {
            getattr(cst, name.removeprefix("visit_")): getattr(cls, name)
            for base in cls.__mro__
            if issubclass(base, Visitor)
            for name in vars(base)
            if name.startswith("visit_")
        }

    def __init__(self, cursor: Cursor, in_outline: bool = False) -> None:
        super().__init__()
        self.cursor = cursor
        self.skip = cursor.skip
        self.in_outline = in_outline
        self.scope = Scope()
        self.statement_at = 0

    def on_visit(self, node: cst.CSTNode) -> bool:
        self._handlers[type(node)](self, node)
        return False

    def visit_Module(self, node: cst.Module) -> None:
        self.statement_forms = self.block(node)

    def expression(self, node: cst.BaseExpression) -> Expression:
        if node.lpar:
            for _ in node.lpar:
                self.skip("(")
        self.on_visit(node)
        return self.expression_form

    def after(self, token: str, node: cst.BaseExpression) -> Expression:
        self.skip(token)
        return self.expression(node)

    def optional(self, node: cst.BaseExpression | None) -> Expression | None:
        return None if node is None else self.expression(node)

    def pattern(self, node: cst.MatchPattern) -> Pattern:
        # These two report their value's parentheses as their own.
        if not isinstance(node, cst.MatchValue | cst.MatchSingleton):
            for _ in node.lpar:
                self.skip("(")
        self.on_visit(node)
        return self.pattern_form

    def statement(self, node: cst.BaseStatement | cst.BaseSmallStatement) -> list[Statement]:
        self.statement_at = self.cursor.at(self.cursor.next_statement())
        self.on_visit(node)
        return self.statement_forms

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

    def target(self, node: cst.BaseExpression) -> Expression:
        form = self.expression(node)
        for name in [form.id] if type(form) is forms.Name else names_in(form):
            self.scope.bind(name, self.statement_at)
        return form

    def target_name(self, node: cst.BaseExpression) -> str:
        """For where the grammar allows only a name."""
        [name] = names_in(self.target(node))
        return name

    def block(self, suite: cst.BaseSuite | cst.Module) -> list[Statement]:
        outer = self.statement_at
        body: list[Statement] = []
        small_statement = self._with_comments if self.cursor.comments else self.statement
        for node in suite.body:
            if type(node) is cst.SimpleStatementLine:
                for small in node.body:
                    body += small_statement(small)
            elif type(suite) is cst.SimpleStatementSuite:
                body += small_statement(node)
            else:
                body += self.statement(node)
        self.statement_at = outer
        return body

    def header_notes(self, start: int) -> Notes:
        """The comments on the code from `start` to the cursor."""
        comments = self.cursor.comments_since(start)
        return [(self.cursor.at(comment.offset), comment.text) for comment in comments]

    def _with_comments(self, node: cst.BaseStatement | cst.BaseSmallStatement) -> list[Statement]:
        start = self.cursor.next_statement()
        statements = self.statement(node)
        if notes := self.header_notes(start):
            # A comment on `pass` or a docstring is kept, so that a misplaced one can be reported.
            statements = statements or [forms.Expr(self.statement_at, forms.Const(None))]
            return [commented(statement, notes) for statement in statements]
        return statements


def commented(statement: Statement, notes: Notes) -> Statement:
    for at, text in reversed(notes):
        statement = forms.Commented(at, text, statement)
    return statement
