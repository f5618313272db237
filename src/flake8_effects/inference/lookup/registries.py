"""Shared containers that decorators, or calls at import time, fill through a function."""

from collections.abc import Iterator

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.lookup.search import (
    files_that,
    load_function,
    load_module,
    scopes_that,
    spellings_of,
)
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.modes import Purpose
from flake8_effects.inference.solver.nodes import Key, Node, callees, nodes_under
from flake8_effects.inference.symbols.occurrences import Occurrence, occurrences
from flake8_effects.inference.symbols.scopes import FunctionScope, Located, ModuleScope, Write
from flake8_effects.inference.symbols.spellings import imported_as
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


def additions(frame: Frame, name: str, write: Write) -> tuple[list[Atom], bool]:
    """What the uses of the writing function add, and whether those are all of its uses."""
    function = write.scope
    while isinstance(function, FunctionScope) and not function.is_outermost:
        function = function.parent
    if not isinstance(function, FunctionScope) or frame.solver.purpose is Purpose.REGISTRIES:
        return [], False
    added: list[Atom] = []
    spellings = spellings_of(frame, function.name, function) if names_in(write.operands) else []
    for use in _uses(frame, function, spellings):
        node = frame.solver.main.registries.solve(frame.node, RegistryUse(use), use.scope)
        added += [atom for each, atom in _stores_under(node) if each == name]
    if not added or frame.solver.main.purpose is not Purpose.EFFECTS:
        return added, bool(added)
    return added, not any(_is_handed_on(frame, function, each) for each in spellings)


def _is_handed_on(frame: Frame, function: FunctionScope, name: str) -> bool:
    """Whether code may call it by a name that is not among its spellings."""
    shallow = Frame(frame.node, frame.scope, solver=frame.solver.shallow_or_self)
    for scope in scopes_that(
        frame, "hands-on", name, files_that(frame, "hands-on", name, function)
    ):
        if not isinstance(scope, ModuleScope) and imported_as(scope, name):
            return True
        for use in filter(_is_given_away, occurrences(scope, name)):
            assert isinstance(use.form, forms.Expression)
            value = shallow.lazy(use.scope, use.top).evaluate(use.form)
            if any(v.function_in(atom) is function for atom in value):
                return True
    return False


def _is_given_away(use: Occurrence) -> bool:
    match use.outer():
        case forms.Call(callee=callee):
            return callee is not use.form
        case forms.Assign(targets=[forms.Name()]) if isinstance(use.scope, ModuleScope):
            return False  # another spelling
        case forms.Attribute():
            return False
    return True


def _stores_under(root: Node) -> list[tuple[str, Atom]]:
    storing = nodes_under(root, lambda node: (each for each in callees(node) if each.registers))
    return [store for node in storing for store in node.stores]


def _uses(frame: Frame, function: FunctionScope, spellings: list[str]) -> list[Located]:
    """Empty where some use is a call inside a function, whose arguments are not known here."""
    units = [
        (name, path, key)
        for name in spellings
        for path in files_that(frame, "calls", name, function)
        for key in frame.ask(UnitsMentioning(path, "calls", name))
        if (path, key) != (function.module.path, function.unit)
    ]
    decorated = [
        (path, key) for name, path, key in units if key and name in _decorators(frame, path, key)
    ]
    if not decorated and all(key for _, _, key in units):
        return []
    uses: list[Located] = []
    for name, path, key in units:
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
