"""Shared containers that decorators, or calls at import time, fill through a function."""

from collections.abc import Iterator

from flake8_effects.inference import imports, state, statements
from flake8_effects.inference.frame import Frame
from flake8_effects.inference.graph import Solver
from flake8_effects.inference.nodes import Compute, Node, callees, nodes_under
from flake8_effects.inference.scopes import FunctionScope, ModuleScope, Scope, Write
from flake8_effects.inference.values import Atom, Value
from flake8_effects.inference.walking import calls_in_header, forms_in, last_name
from flake8_effects.project.questions import DecoratorNames, UnitsMentioning
from flake8_effects.project.sources import OUTLINE
from flake8_effects.syntax.forms import Form

Use = tuple[Scope, int, Form]  # a statement, with its scope and its index there


def additions(frame: Frame, name: str, write: Write) -> list[Atom] | None:
    """What each use of the writing function adds. None unless every use can be run on its own."""
    function = write.scope
    while isinstance(function, FunctionScope) and not function.is_outermost:
        assert function.parent is not None
        function = function.parent
    solver = frame.solver
    if not isinstance(function, FunctionScope) or solver.is_setup:
        return None
    if not _stores_a_parameter(write) or not (uses := _uses(frame, function)):
        return None
    added: list[Atom] = []
    for scope, index, statement in uses:
        node = solver.main.setup.solve(
            frame.node, ("registry use", id(statement), scope), scope, _runner(index, statement)
        )
        added += [atom for each, atom in _stores_under(node) if each == name]
    return added or None


def _stores_a_parameter(write: Write) -> bool:
    return any(isinstance(form[1], str) for form in forms_in(write.operands, "name"))


def _runner(index: int, statement: Form) -> Compute:
    def compute(solver: Solver, node: Node) -> Value:
        statements.run(Frame(solver, node, node.scope, index), [statement])
        return ()

    return compute


def _stores_under(root: Node) -> list[tuple[str, Atom]]:
    storing = nodes_under(root, lambda node: (each for each in callees(node) if each.registers))
    return [store for node in storing for store in node.stores]


def _uses(frame: Frame, function: FunctionScope) -> list[Use]:
    """Empty where some use is a call inside a function, whose arguments are not known here."""
    name = function.name
    units = [
        (path, key)
        for path in state.files_that(frame, "calls", name, function)
        for key in frame.ask(UnitsMentioning(path, "calls", name))
        if (path, key) != (function.module.path, function.unit)
    ]
    decorated = [
        (path, key) for path, key in units if key and name in _decorators(frame, path, key)
    ]
    if not decorated and all(key for _, key in units):
        return []
    uses: list[Use] = []
    for path, key in units:
        module = imports.load_module(frame, path)
        if not isinstance(module, ModuleScope):
            return []
        if key == OUTLINE or (path, key) in decorated:
            uses += _import_time_uses(module, name) if key == OUTLINE else [module.stubs[key]]
        elif _is_called_in(imports.load_function(frame, module, key), name):
            return []
    return uses


def _is_called_in(function: FunctionScope | Value, name: str) -> bool:
    if not isinstance(function, FunctionScope):
        return True
    return any(form[1] == name for form in forms_in(function.body, "name")) or any(
        form[2:3] == [name] for form in forms_in(function.body, "attr")
    )


def _decorators(frame: Frame, path: str, key: str) -> list[str]:
    return [dotted.rpartition(".")[2] for dotted in frame.ask(DecoratorNames(path, key))]


def _import_time_uses(module: ModuleScope, name: str) -> Iterator[Use]:
    for index, statement in module.statements:
        if statement[0] == "class":
            callees = [form[1] if form[0] == "call" else form for form in statement[5]]
        else:
            callees = [call[1] for call in calls_in_header(statement)]
        if name in map(last_name, callees):
            yield module, index, statement
