"""Shared containers that decorators, or calls at import time, fill through a function."""

from collections.abc import Iterator

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.lookup.search import files_that, load_function, load_module
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.modes import Purpose
from flake8_effects.inference.solver.nodes import Key, Node, callees, nodes_under
from flake8_effects.inference.symbols.scopes import FunctionScope, Located, ModuleScope, Write
from flake8_effects.project.questions import DecoratorNames, UnitsMentioning
from flake8_effects.project.sources import OUTLINE
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import (
    calls_in_header,
    decorator_head,
    forms_in,
    last_name,
    names_in,
)


class RegistryUse(Key, frozen=True):
    use: Located

    def compute(self, node: Node) -> Value:
        scope, top, statement = self.use
        node.solver.interpreter.run(Frame(node, scope, top), [statement])
        return ()


def additions(frame: Frame, name: str, write: Write) -> list[Atom]:
    """What each use of the writing function adds. Empty unless every use can be run on its own."""
    function = write.scope
    while isinstance(function, FunctionScope) and not function.is_outermost:
        function = function.parent
    if not isinstance(function, FunctionScope) or frame.solver.purpose is Purpose.REGISTRIES:
        return []
    added: list[Atom] = []
    for use in _uses(frame, function) if names_in(write.operands) else ():
        node = frame.solver.main.registries.solve(frame.node, RegistryUse(use), use.scope)
        added += [atom for each, atom in _stores_under(node) if each == name]
    return added


def _stores_under(root: Node) -> list[tuple[str, Atom]]:
    storing = nodes_under(root, lambda node: (each for each in callees(node) if each.registers))
    return [store for node in storing for store in node.stores]


def _uses(frame: Frame, function: FunctionScope) -> list[Located]:
    """Empty where some use is a call inside a function, whose arguments are not known here."""
    name = function.name
    units = [
        (path, key)
        for path in files_that(frame, "calls", name, function)
        for key in frame.ask(UnitsMentioning(path, "calls", name))
        if (path, key) != (function.module.path, function.unit)
    ]
    decorated = [
        (path, key) for path, key in units if key and name in _decorators(frame, path, key)
    ]
    if not decorated and all(key for _, key in units):
        return []
    uses: list[Located] = []
    for path, key in units:
        module = load_module(frame, path)
        if not isinstance(module, ModuleScope):
            return []
        if key == OUTLINE or (path, key) in decorated:
            uses += _import_time_uses(module, name) if key == OUTLINE else [module.stubs[key]]
        elif _is_called_in(load_function(frame, module, key), name):
            return []
    return uses


def _is_called_in(function: FunctionScope | k.Broken, name: str) -> bool:
    if not isinstance(function, FunctionScope) or name in names_in(function.body):
        return True
    return any(form.name == name for form in forms_in(function.body, forms.Attribute))


def _decorators(frame: Frame, path: str, key: str) -> list[str]:
    return [dotted.rpartition(".")[2] for dotted in frame.ask(DecoratorNames(path, key))]


def _import_time_uses(module: ModuleScope, name: str) -> Iterator[Located]:
    for top, statement in module.statements:
        if type(statement) is forms.Class:
            called = list(map(decorator_head, statement.decorators))
        else:
            called = [call.callee for call in calls_in_header(statement)]
        if name in map(last_name, called):
            yield Located(module, top, statement)
