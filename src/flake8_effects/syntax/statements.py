"""Lowers simple statements."""

import libcst as cst

from flake8_effects.syntax import forms
from flake8_effects.syntax.annotations import annotation
from flake8_effects.syntax.definitions import skip_type_parameters
from flake8_effects.syntax.expressions import BINARY
from flake8_effects.syntax.forms import Expression
from flake8_effects.syntax.visitor import Visitor

_AUGMENTED: dict[type[cst.BaseAugOp], str] = {
    getattr(cst, f"{kind.__name__}Assign"): sign for kind, sign in BINARY.items()
}


class StatementVisitor(Visitor):
    def visit_Expr(self, node: cst.Expr) -> None:
        match self.expression(node.value):
            case forms.Const(str()) | forms.OtherLiteral("ellipsis"):
                self.statement_forms = []
            case value:
                self.statement_forms = [forms.Expr(self.statement_at, value)]

    def visit_Assign(self, node: cst.Assign) -> None:
        targets = [self.target(each.target) for each in node.targets]
        value = self.expression(node.value)
        self.statement_forms = [forms.Assign(self.statement_at, targets, value, None)]

    def visit_AnnAssign(self, node: cst.AnnAssign) -> None:
        target = self.target(node.target)
        hint = annotation(self, node.annotation)
        value = self.optional(node.value)
        self.statement_forms = [forms.Assign(self.statement_at, [target], value, hint)]

    def visit_TypeAlias(self, node: cst.TypeAlias) -> None:
        self.skip("type")
        target = self.target(node.name)
        skip_type_parameters(self, node.type_parameters)
        value = self.expression(node.value)
        self.statement_forms = [forms.Assign(self.statement_at, [target], value, None)]

    def visit_AugAssign(self, node: cst.AugAssign) -> None:
        target = self.target(node.target)
        operator = _AUGMENTED[type(node.operator)]
        value = self.after(operator, node.value)
        self.statement_forms = [forms.AugAssign(self.statement_at, target, operator, value)]

    def visit_Return(self, node: cst.Return) -> None:
        self.skip("return")
        self.statement_forms = [forms.Return(self.statement_at, self.optional(node.value))]

    def visit_Raise(self, node: cst.Raise) -> None:
        self.skip("raise")
        error = self.optional(node.exc)
        cause = self.after("from", node.cause.item) if node.cause else None
        self.statement_forms = [forms.Raise(self.statement_at, error, cause)]

    def visit_Assert(self, node: cst.Assert) -> None:
        test = self.after("assert", node.test)
        self.statement_forms = [forms.Assert(self.statement_at, test, self.optional(node.msg))]

    def visit_Del(self, node: cst.Del) -> None:
        self.skip("del")
        targets = _flattened(self.target(node.target))
        self.statement_forms = [forms.Delete(self.statement_at, targets)]

    def visit_Pass(self, node: cst.Pass) -> None:
        self.skip("pass")
        self.statement_forms = []

    def visit_Break(self, node: cst.Break) -> None:
        self.skip("break")
        self.statement_forms = [forms.Break(self.statement_at)]

    def visit_Continue(self, node: cst.Continue) -> None:
        self.skip("continue")
        self.statement_forms = [forms.Continue(self.statement_at)]

    def visit_Global(self, node: cst.Global) -> None:
        self.skip("global")
        self.scope.globals.update([self.name(item.name) for item in node.names])
        self.statement_forms = []

    def visit_Nonlocal(self, node: cst.Nonlocal) -> None:
        self.skip("nonlocal")
        self.scope.nonlocals.update([self.name(item.name) for item in node.names])
        self.statement_forms = []

    def visit_Import(self, node: cst.Import | cst.LazyImport) -> None:
        self.skip("import")
        at = self.statement_at
        self.statement_forms = [forms.Import(at, *self._alias(each)) for each in node.names]

    visit_LazyImport = visit_Import

    def visit_ImportFrom(self, node: cst.ImportFrom | cst.LazyImportFrom) -> None:
        self.skip("from")
        module = self._dotted(node.module) if node.module else ""
        self.skip("import")
        if isinstance(node.names, cst.ImportStar):
            self.skip("*")
            names = [forms.Imported("*", None)]
        else:
            names = [forms.Imported(*self._alias(each)) for each in node.names]
        level = len(node.relative)
        self.statement_forms = [forms.ImportFrom(self.statement_at, level, module, names)]

    visit_LazyImportFrom = visit_ImportFrom

    def _alias(self, node: cst.ImportAlias) -> tuple[str, str | None]:
        dotted = self._dotted(node.name)
        if node.asname:
            self.skip("as")
            return dotted, self.bind(cst.ensure_type(node.asname.name, cst.Name))
        self.scope.bind(dotted.partition(".")[0], self.statement_at)
        return dotted, None

    def _dotted(self, node: cst.BaseExpression) -> str:
        names = []
        while type(node) is cst.Attribute:
            names.append(node.attr)
            node = node.value
        names.append(cst.ensure_type(node, cst.Name))
        return ".".join([self.name(name) for name in reversed(names)])


def _flattened(target: Expression) -> list[Expression]:
    if type(target) is forms.Display:
        return [leaf for item in target.items for leaf in _flattened(item)]
    return [target]
