"""Lowers functions, lambdas and classes: whatever opens a scope."""

from __future__ import annotations

from collections.abc import Sequence

from flake8_effects.syntax.annotations import annotation
from flake8_effects.syntax.expressions import arguments
from flake8_effects.syntax.forms import Form, Function
from flake8_effects.syntax.nodes import cst
from flake8_effects.syntax.repairs import STARRED_BASE
from flake8_effects.syntax.scopes import Scope
from flake8_effects.syntax.visitor import Visitor, commented, visits


@visits(cst.FunctionDef)
def _def(visitor: Visitor, node: cst.FunctionDef) -> list[Form]:
    cursor = visitor.cursor
    start = cursor.next_statement()
    decorators = _decorators(visitor, node.decorators)
    at = visitor.statement_at
    visitor.skip("def")
    name = visitor.bind(node.name)
    if visitor.in_outline:
        return [["stub", at, name, _stub_key(visitor, node)]]
    type_parameters(visitor, node.type_parameters)
    visitor.skip("(")
    function = _function(name, at, _parameters(visitor, node.params))
    if node.returns:
        visitor.skip("->")
    function["returns"] = annotation(visitor, node.returns)
    function["is_async"] = node.asynchronous is not None
    function["decorators"] = decorators
    function["comments"] = cursor.claim_comments_since(start)
    outer = _enter(visitor, function)
    function["body"] = visitor.block(node.body)
    _leave(visitor, function, outer)
    return [["def", at, function]]


@visits(cst.Lambda)
def _lambda(visitor: Visitor, node: cst.Lambda) -> Form:
    at = visitor.next_at()
    visitor.skip("lambda")
    function = _function("<lambda>", at, _parameters(visitor, node.params))
    outer, statement_at = _enter(visitor, function), visitor.statement_at
    visitor.statement_at = visitor.next_at()
    function["body"] = [["return", visitor.statement_at, visitor.expression(node.body)]]
    visitor.statement_at = statement_at
    _leave(visitor, function, outer)
    return ["lambda", function]


@visits(cst.ClassDef)
def _class(visitor: Visitor, node: cst.ClassDef) -> list[Form]:
    start = visitor.cursor.next_statement()
    decorators = _decorators(visitor, node.decorators)
    at = visitor.statement_at
    visitor.skip("class")
    name = visitor.bind(node.name)
    type_parameters(visitor, node.type_parameters)
    if type(node.lpar) is cst.LeftParen:
        visitor.skip("(")
    bases, keywords = arguments(visitor, [*node.bases, *map(_as_written, node.keywords)])
    notes = visitor.header_notes(start)
    outer, visitor.scope = visitor.scope, Scope()
    body = visitor.block(node.body)
    visitor.scope.close_class(outer)
    visitor.scope = outer
    return [commented(["class", at, name, bases, keywords, decorators, body], notes)]


def _as_written(node: cst.Arg) -> cst.Arg:
    repaired = node.keyword and node.keyword.value == STARRED_BASE
    return cst.Arg(value=node.value, star="*") if repaired else node


def type_parameters(visitor: Visitor, node: cst.TypeParameters | None) -> None:
    """Pass over `[T: Bound = Default]`, which leaves no form."""
    for parameter in node.params if node else ():
        visitor.name(parameter.param.name)
        visitor.optional(getattr(parameter.param, "bound", None))
        visitor.optional(parameter.default)


def _stub_key(visitor: Visitor, node: cst.FunctionDef) -> str:
    match visitor.optional(getattr(node.body.body[0], "value", None)):
        case ["const", str(key)]:
            return key
    raise ValueError("a function in an outline must be a stub")


def _decorators(visitor: Visitor, nodes: Sequence[cst.Decorator]) -> list[Form]:
    """Lower decorators, and move the statement's position on to its keyword."""
    forms = [visitor.expression(node.decorator) for node in nodes]
    visitor.statement_at = visitor.cursor.at(visitor.cursor.next_statement())
    return forms


def _parameters(visitor: Visitor, node: cst.Parameters) -> list[Form]:
    forms = [_parameter(visitor, each, "positional") for each in node.posonly_params]
    if forms:
        visitor.skip("/")
    forms += [_parameter(visitor, each, "either") for each in node.params]
    if type(node.star_arg) is cst.Param:
        forms.append(_parameter(visitor, node.star_arg, "star"))
    forms += [_parameter(visitor, each, "keyword") for each in node.kwonly_params]
    if node.star_kwarg:
        forms.append(_parameter(visitor, node.star_kwarg, "stars"))
    return forms


def _parameter(visitor: Visitor, node: cst.Param, kind: str) -> Form:
    name = visitor.name(node.name)
    return [name, kind, annotation(visitor, node.annotation), visitor.optional(node.default)]


def _function(name: str, at: int, params: list[Form]) -> Function:
    return {
        "name": name,
        "at": at,
        "is_async": False,
        "is_generator": False,
        "decorators": [],
        "params": params,
        "returns": None,
        "body": [],
        "locals": {},
        "globals": [],
        "nonlocals": [],
        "free": [],
        "rebound": [],
        "comments": [],
    }


def _enter(visitor: Visitor, function: Function) -> Scope:
    outer, visitor.scope = visitor.scope, Scope()
    visitor.scope.bound = {parameter[0]: 0 for parameter in function["params"]}
    return outer


def _leave(visitor: Visitor, function: Function, outer: Scope) -> None:
    visitor.scope.close_function(function, outer)
    visitor.scope = outer
