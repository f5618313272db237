"""Lowers simple statements."""

from __future__ import annotations

from typing import Any

from flake8_effects.syntax.annotations import annotation
from flake8_effects.syntax.definitions import type_parameters
from flake8_effects.syntax.expressions import BINARY
from flake8_effects.syntax.forms import Form
from flake8_effects.syntax.nodes import cst
from flake8_effects.syntax.visitor import Visitor, visits

_AUGMENTED = {getattr(cst, f"{kind.__name__}Assign"): sign for kind, sign in BINARY.items()}


@visits(cst.Expr)
def _expression(visitor: Visitor, node: cst.Expr) -> list[Form]:
    value = visitor.expression(node.value)
    if value == ["typed", "ellipsis"] or (value[0] == "const" and isinstance(value[1], str)):
        return []
    return [["expr", visitor.statement_at, value]]


@visits(cst.Assign)
def _assign(visitor: Visitor, node: cst.Assign) -> list[Form]:
    targets = [visitor.target(each.target) for each in node.targets]
    return [["assign", visitor.statement_at, targets, visitor.expression(node.value), None]]


@visits(cst.AnnAssign)
def _annotated(visitor: Visitor, node: cst.AnnAssign) -> list[Form]:
    target = visitor.target(node.target)
    hint = annotation(visitor, node.annotation)
    return [["assign", visitor.statement_at, [target], visitor.optional(node.value), hint]]


@visits(cst.TypeAlias)
def _type_alias(visitor: Visitor, node: cst.TypeAlias) -> list[Form]:
    visitor.skip("type")
    target = visitor.target(node.name)
    type_parameters(visitor, node.type_parameters)
    return [["assign", visitor.statement_at, [target], visitor.expression(node.value), None]]


@visits(cst.AugAssign)
def _augmented(visitor: Visitor, node: cst.AugAssign) -> list[Form]:
    target = visitor.target(node.target)
    operator = _AUGMENTED[type(node.operator)]
    return [["aug", visitor.statement_at, target, operator, visitor.optional(node.value, operator)]]


@visits(cst.Return)
def _return(visitor: Visitor, node: cst.Return) -> list[Form]:
    visitor.skip("return")
    return [["return", visitor.statement_at, visitor.optional(node.value)]]


@visits(cst.Raise)
def _raise(visitor: Visitor, node: cst.Raise) -> list[Form]:
    visitor.skip("raise")
    error = visitor.optional(node.exc)
    cause = visitor.optional(node.cause.item, "from") if node.cause else None
    return [["raise", visitor.statement_at, error, cause]]


@visits(cst.Assert)
def _assert(visitor: Visitor, node: cst.Assert) -> list[Form]:
    test = visitor.optional(node.test, "assert")
    return [["assert", visitor.statement_at, test, visitor.optional(node.msg)]]


@visits(cst.Del)
def _del(visitor: Visitor, node: cst.Del) -> list[Form]:
    visitor.skip("del")
    return [["del", visitor.statement_at, _flattened(visitor.target(node.target))]]


def _flattened(target: Form) -> list[Form]:
    if target[0] in ("tuple", "list"):
        return [leaf for item in target[1] for leaf in _flattened(item)]
    return [target]


@visits(cst.Pass, cst.Break, cst.Continue)
def _keyword(visitor: Visitor, node: cst.Pass | cst.Break | cst.Continue) -> list[Form]:
    keyword = type(node).__name__.lower()
    visitor.skip(keyword)
    return [] if keyword == "pass" else [[keyword, visitor.statement_at]]


@visits(cst.Global, cst.Nonlocal)
def _declaration(visitor: Visitor, node: cst.Global | cst.Nonlocal) -> list[Form]:
    visitor.skip(type(node).__name__.lower())
    names = visitor.scope.globals if type(node) is cst.Global else visitor.scope.nonlocals
    names.update([visitor.name(item.name) for item in node.names])
    return []


@visits(cst.Import, cst.LazyImport)
def _import(visitor: Visitor, node: cst.Import | cst.LazyImport) -> list[Form]:
    visitor.skip("import")
    return [["import", visitor.statement_at, *_alias(visitor, each)] for each in node.names]


@visits(cst.ImportFrom, cst.LazyImportFrom)
def _from(visitor: Visitor, node: cst.ImportFrom | cst.LazyImportFrom) -> list[Form]:
    visitor.skip("from")
    module = _dotted(visitor, node.module) if node.module else ""
    visitor.skip("import")
    if isinstance(node.names, cst.ImportStar):
        visitor.skip("*")
        names: list[Form] = [["*", None]]
    else:
        names = [_alias(visitor, each) for each in node.names]
    return [["from", visitor.statement_at, len(node.relative), module, names]]


def _alias(visitor: Visitor, node: Any) -> Form:
    dotted = _dotted(visitor, node.name)
    if node.asname:
        visitor.skip("as")
        return [dotted, visitor.bind(node.asname.name)]
    visitor.scope.bind(dotted.partition(".")[0], visitor.statement_at)
    return [dotted, None]


def _dotted(visitor: Visitor, node: Any) -> str:
    names = []
    while type(node) is cst.Attribute:
        names.append(node.attr)
        node = node.value
    return ".".join([visitor.name(name) for name in (node, *reversed(names))])
