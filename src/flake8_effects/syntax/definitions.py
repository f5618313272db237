"""Lowers functions, lambdas and classes: whatever opens a scope."""

from collections.abc import Sequence

import libcst as cst

from flake8_effects.syntax import forms
from flake8_effects.syntax.annotations import annotation
from flake8_effects.syntax.expressions import arguments
from flake8_effects.syntax.forms import Expression, Function, Parameter, ParameterKind
from flake8_effects.syntax.repairs import STARRED_BASE
from flake8_effects.syntax.scopes import Scope
from flake8_effects.syntax.visitor import Visitor, commented


class DefinitionVisitor(Visitor):
    def visit_FunctionDef(self, node: cst.FunctionDef) -> None:
        start = self.cursor.next_statement()
        decorators = self._decorators(node.decorators)
        at = self.statement_at
        self.skip("def")
        name = self.bind(node.name)
        if self.in_outline:
            self.statement_forms = [forms.Stub(at, name, self._stub_key(node))]
            return
        skip_type_parameters(self, node.type_parameters)
        self.skip("(")
        function = _function(name, at, self._parameters(node.params))
        if node.returns:
            self.skip("->")
        function.returns = annotation(self, node.returns)
        function.is_async = node.asynchronous is not None
        function.decorators = decorators
        function.comments = self.cursor.claim_comments_since(start)
        outer = self._enter(function)
        function.body = self.block(node.body)
        self._leave(function, outer)
        self.statement_forms = [forms.Def(at, function)]

    def visit_Lambda(self, node: cst.Lambda) -> None:
        at = self.next_at()
        self.skip("lambda")
        function = _function("<lambda>", at, self._parameters(node.params))
        outer, statement_at = self._enter(function), self.statement_at
        self.statement_at = self.next_at()
        function.body = [forms.Return(self.statement_at, self.expression(node.body))]
        self.statement_at = statement_at
        self._leave(function, outer)
        self.expression_form = forms.Lambda(function)

    def visit_ClassDef(self, node: cst.ClassDef) -> None:
        start = self.cursor.next_statement()
        decorators = self._decorators(node.decorators)
        at = self.statement_at
        self.skip("class")
        name = self.bind(node.name)
        skip_type_parameters(self, node.type_parameters)
        if type(node.lpar) is cst.LeftParen:
            self.skip("(")
        bases, keywords = arguments(self, [*node.bases, *map(_as_written, node.keywords)])
        notes = self.header_notes(start)
        outer, self.scope = self.scope, Scope()
        body = self.block(node.body)
        self.scope.close_class(outer)
        self.scope = outer
        statement = forms.Class(at, name, bases, keywords, decorators, body)
        self.statement_forms = [commented(statement, notes)]

    def _stub_key(self, node: cst.FunctionDef) -> str:
        first = node.body.body[0]
        match self.expression(first.value) if isinstance(first, cst.Expr) else None:
            case forms.Const(str(key)):
                return key
        raise ValueError("a function in an outline must be a stub")

    def _decorators(self, nodes: Sequence[cst.Decorator]) -> list[Expression]:
        """Lower decorators, and move the statement's position on to its keyword."""
        decorators = [self.expression(node.decorator) for node in nodes]
        self.statement_at = self.cursor.at(self.cursor.next_statement())
        return decorators

    def _parameters(self, node: cst.Parameters) -> list[Parameter]:
        parameters = [self._parameter(each, "positional") for each in node.posonly_params]
        if parameters:
            self.skip("/")
        parameters += [self._parameter(each, "either") for each in node.params]
        if type(node.star_arg) is cst.Param:
            parameters.append(self._parameter(node.star_arg, "star"))
        parameters += [self._parameter(each, "keyword") for each in node.kwonly_params]
        if node.star_kwarg:
            parameters.append(self._parameter(node.star_kwarg, "stars"))
        return parameters

    def _parameter(self, node: cst.Param, kind: ParameterKind) -> Parameter:
        name = self.name(node.name)
        return Parameter(name, kind, annotation(self, node.annotation), self.optional(node.default))

    def _enter(self, function: Function) -> Scope:
        outer, self.scope = self.scope, Scope()
        self.scope.bound = {parameter.name: 0 for parameter in function.parameters}
        return outer

    def _leave(self, function: Function, outer: Scope) -> None:
        self.scope.close_function(function, outer)
        self.scope = outer


def skip_type_parameters(visitor: Visitor, node: cst.TypeParameters | None) -> None:
    """Pass over `[T: Bound = Default]`, which leaves no form."""
    for parameter in node.params if node else ():
        visitor.name(parameter.param.name)
        if isinstance(parameter.param, cst.TypeVar):
            visitor.optional(parameter.param.bound)
        visitor.optional(parameter.default)


def _as_written(node: cst.Arg) -> cst.Arg:
    repaired = node.keyword and node.keyword.value == STARRED_BASE
    return cst.Arg(value=node.value, star="*") if repaired else node


def _function(name: str, at: int, parameters: list[Parameter]) -> Function:
    return Function(
        name=name,
        at=at,
        is_async=False,
        is_generator=False,
        decorators=[],
        parameters=parameters,
        returns=None,
        body=[],
        locals={},
        globals=[],
        nonlocals=[],
        free=[],
        rebound=[],
        comments=[],
    )
