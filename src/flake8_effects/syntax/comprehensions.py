"""Lowers comprehensions and generator expressions."""

import libcst as cst

from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Clause, ComprehensionKind, Expression
from flake8_effects.syntax.scopes import names_in
from flake8_effects.syntax.visitor import Visitor


class ComprehensionVisitor(Visitor):
    def visit_ListComp(self, node: cst.ListComp) -> None:
        self.expression_form = self._comprehension("list", "[", node.for_in, node.elt)

    def visit_SetComp(self, node: cst.SetComp) -> None:
        self.expression_form = self._comprehension("set", "{", node.for_in, node.elt)

    def visit_GeneratorExp(self, node: cst.GeneratorExp) -> None:
        self.expression_form = self._comprehension("generator", "", node.for_in, node.elt)

    def visit_DictComp(self, node: cst.DictComp) -> None:
        self.expression_form = self._comprehension("dict", "{", node.for_in, node.value, node.key)

    def visit_StarredDictComp(self, node: cst.StarredDictComp) -> None:
        """`{**each for ...}` gets one more clause, over new names."""
        form = self._comprehension("dict", "{", node.for_in, node.value)
        items = forms.Call(forms.Attribute(form.element, "items", form.at), [], [], form.at)
        form.element = forms.Display("tuple", [forms.Name(".key"), forms.Name(".value")])
        form.clauses.append(Clause(form.element, items, []))
        self.expression_form = form

    def _comprehension(
        self,
        kind: ComprehensionKind,
        bracket: str,
        first: cst.CompFor,
        value: cst.BaseExpression,
        key: cst.BaseExpression | None = None,
    ) -> forms.Comprehension:
        at = self.next_at()
        self.skip(bracket)
        scope = self.scope
        outside = scope.used, scope.captured
        inside = scope.used = scope.captured = set()
        element = self._element(key, value)
        clauses: list[Clause] = []
        clause: cst.CompFor | None = first
        while clause:
            target = self.after("for", clause.target)
            if not clauses:  # The first iterable cannot see the targets.
                scope.used, scope.captured = outside
            iterable = self.after("in", clause.iter)
            scope.used = scope.captured = inside
            conditions = [self.after("if", condition.test) for condition in clause.ifs]
            clauses.append(Clause(target, iterable, conditions))
            clause = clause.inner_for_in
        scope.used, scope.captured = outside
        scope.captured |= inside.difference(*[names_in(each.target) for each in clauses])
        if type(element) is forms.Star:  # `[*each for ...]` gets one more clause, over a new name.
            clauses.append(Clause(forms.Name(".item"), element.value, []))
            element = forms.Name(".item")
        return forms.Comprehension(kind, element, clauses, at)

    def _element(self, key: cst.BaseExpression | None, value: cst.BaseExpression) -> Expression:
        if key is None:
            return self.expression(value)
        return forms.Display("tuple", [self.expression(key), self.expression(value)])
