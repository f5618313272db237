"""Lowers the patterns of `match` statements."""

import libcst as cst

from flake8_effects.syntax import forms
from flake8_effects.syntax.visitor import Visitor


class PatternVisitor(Visitor):
    def visit_MatchValue(self, node: cst.MatchValue | cst.MatchSingleton) -> None:
        self.pattern_form = forms.ValuePattern(self.expression(node.value))

    visit_MatchSingleton = visit_MatchValue

    def visit_MatchOr(self, node: cst.MatchOr) -> None:
        self.pattern_form = forms.OrPattern([self.pattern(each.pattern) for each in node.patterns])

    def visit_MatchAs(self, node: cst.MatchAs) -> None:
        inner = None
        if node.pattern:
            inner = self.pattern(node.pattern)
            self.skip("as")
        self.pattern_form = forms.AsPattern(inner, self._captured(node.name))

    def visit_MatchClass(self, node: cst.MatchClass) -> None:
        cls = self.expression(node.cls)
        self.skip("(")
        positional = [self.pattern(each.value) for each in node.patterns]
        keywords = [
            forms.KeywordPattern(self.name(each.key), self.pattern(each.pattern))
            for each in node.kwds
        ]
        self.pattern_form = forms.ClassPattern(cls, positional, keywords)

    def visit_MatchList(self, node: cst.MatchList | cst.MatchTuple) -> None:
        if isinstance(node, cst.MatchList) and node.lbracket:
            self.skip("[")
        items = [
            forms.RestPattern(self._captured(each.name))
            if isinstance(each, cst.MatchStar)
            else self.pattern(each.value)
            for each in node.patterns
        ]
        self.pattern_form = forms.SequencePattern(items)

    visit_MatchTuple = visit_MatchList

    def visit_MatchMapping(self, node: cst.MatchMapping) -> None:
        self.skip("{")
        entries = [
            forms.EntryPattern(self.expression(each.key), self.pattern(each.pattern))
            for each in node.elements
        ]
        rest = self.bind(node.rest) if node.rest else None
        self.pattern_form = forms.MappingPattern(entries, rest)

    def _captured(self, node: cst.Name | None) -> str | None:
        if node is None or node.value == "_":
            self.skip("_")
            return None
        return self.bind(node)
