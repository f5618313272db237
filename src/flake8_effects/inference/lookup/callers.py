"""The modules that a function is given as an argument, and so may fill."""

from collections.abc import Iterator

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.lookup.search import files_that, scopes_that
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Node, Query
from flake8_effects.inference.symbols.occurrences import occurrences
from flake8_effects.inference.symbols.scopes import FunctionScope, Scope, Write
from flake8_effects.inference.symbols.spellings import binder
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import root_name

_MOST_FILES = 8  # more than that call a name so common that parsing them all is not worth it


def modules_given(frame: Frame, write: Write) -> Value:
    """Where the write is to an attribute of a parameter, the modules that callers name for it."""
    scope, owner = write.scope, write.owner
    if not isinstance(scope, FunctionScope) or type(owner) is not forms.Name:
        return ()
    if owner.id not in scope.parameters or owner.id == scope.receiver or scope.module.package:
        return ()
    return frame.query(_Given(scope, owner.id), scope) or ()


class _Given(Query[Value], frozen=True):
    function: FunctionScope
    parameter: str

    def answer(self, node: Node) -> Value:
        function = self.function
        frame = Frame(node, function, solver=node.solver.shallow_or_self)
        name = function.owner.name if function.owner and function.name == "__init__" else ""
        name = name or function.name
        paths = files_that(frame, "calls", name, function)
        found = [
            module
            for scope in scopes_that(frame, "calls", name, paths[:_MOST_FILES])
            for use in occurrences(scope, name)
            if type(call := use.outer()) is forms.Call and call.callee is use.form
            for given in self._arguments(call)
            if _is_imported(use.scope, given)
            for module in v.of_kind(frame.lazy(use.scope, use.top).evaluate(given), k.Module)
        ]
        return tuple(dict.fromkeys(found))

    def _arguments(self, call: forms.Call) -> Iterator[forms.Expression]:
        place = self.function.parameters.index(self.parameter) - bool(self.function.receiver)
        yield from call.arguments[place : place + 1]
        yield from (each.value for each in call.keywords if each.name == self.parameter)


def _is_imported(scope: Scope, form: forms.Expression) -> bool:
    name = root_name(form) if isinstance(form, forms.Name | forms.Attribute) else None
    if name is None:
        return False
    home = binder(scope, name)
    touching = (home.body[index] for index in home.bindings.get(name, ()))
    return any(isinstance(each, forms.Import | forms.ImportFrom | forms.Try) for each in touching)
