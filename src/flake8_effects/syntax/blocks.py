"""Lowers compound statements, other than definitions."""

import libcst as cst

from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Statement
from flake8_effects.syntax.visitor import Visitor, commented


class BlockVisitor(Visitor):
    def visit_If(self, node: cst.If) -> None:
        result: list[Statement] = []
        statement: forms.If | None = None
        clause: cst.If | cst.Else | None = node
        orelse = result
        while isinstance(clause, cst.If):
            start = self.cursor.next_statement()
            test = self.after("if", clause.test)
            notes = self.header_notes(start)
            # An `elif` with a comment starts a statement of its own in the `else`, so that the
            # comment does not cover the branches before it.
            if notes or statement is None:
                statement = forms.If(self.cursor.at(start), [], [])
                orelse.append(commented(statement, notes))
                orelse = statement.orelse
            statement.branches.append(forms.Branch(test, self.block(clause.body)))
            clause = clause.orelse
        orelse += self._clause("else", clause)
        self.statement_forms = result

    def visit_While(self, node: cst.While) -> None:
        start = self.cursor.next_statement()
        test = self.after("while", node.test)
        notes = self.header_notes(start)
        body, orelse = self.block(node.body), self._clause("else", node.orelse)
        loop = forms.While(self.statement_at, test, body, orelse)
        self.statement_forms = [commented(loop, notes)]

    def visit_For(self, node: cst.For) -> None:
        start = self.cursor.next_statement()
        self.skip("for")
        target, iterable = self.target(node.target), self.after("in", node.iter)
        notes = self.header_notes(start)
        body, orelse = self.block(node.body), self._clause("else", node.orelse)
        loop = forms.For(self.statement_at, target, iterable, body, orelse)
        self.statement_forms = [commented(loop, notes)]

    def visit_With(self, node: cst.With) -> None:
        start = self.cursor.next_statement()
        self.skip("with")
        if type(node.lpar) is cst.LeftParen:
            self.skip("(")
        items = [self._with_item(item) for item in node.items]
        notes = self.header_notes(start)
        statement = forms.With(self.statement_at, items, self.block(node.body))
        self.statement_forms = [commented(statement, notes)]

    def _with_item(self, node: cst.WithItem) -> forms.WithItem:
        manager = self.expression(node.item)
        if node.asname is None:
            return forms.WithItem(manager, None)
        self.skip("as")
        return forms.WithItem(manager, self.target(node.asname.name))

    def visit_Try(self, node: cst.Try | cst.TryStar) -> None:
        start = self.cursor.next_statement()
        self.skip("try")
        notes = self.header_notes(start)
        statement = forms.Try(
            self.statement_at,
            body=self.block(node.body),
            handlers=[self._handler(handler) for handler in node.handlers],
            orelse=self._clause("else", node.orelse),
            finalbody=self._clause("finally", node.finalbody),
        )
        self.statement_forms = [commented(statement, notes)]

    visit_TryStar = visit_Try

    def _handler(self, node: cst.ExceptHandler | cst.ExceptStarHandler) -> forms.Handler:
        self.skip("except")
        caught, name = self.optional(node.type), None
        if node.name:
            self.skip("as")
            name = self.target_name(node.name.name)
        return forms.Handler(
            caught, name, self.block(node.body), type(node) is cst.ExceptStarHandler
        )

    def visit_Match(self, node: cst.Match) -> None:
        start = self.cursor.next_statement()
        subject = self.after("match", node.subject)
        notes = self.header_notes(start)
        cases = [self._case(case) for case in node.cases]
        self.statement_forms = [commented(forms.Match(self.statement_at, subject, cases), notes)]

    def _case(self, node: cst.MatchCase) -> forms.Case:
        self.skip("case")
        pattern = self.pattern(node.pattern)
        guard = self.after("if", node.guard) if node.guard else None
        return forms.Case(pattern, guard, self.block(node.body))

    def _clause(self, keyword: str, node: cst.Else | cst.Finally | None) -> list[Statement]:
        if node is None:
            return []
        self.skip(keyword)
        return self.block(node.body)
