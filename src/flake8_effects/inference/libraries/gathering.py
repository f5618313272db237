"""`vars`, `dir` and `getmembers` in set-up code, which gathers tools from a module or an object.

Only the functions are listed, so this says what is registered, and never what a call does.
"""

from collections.abc import Callable

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.lookup import hierarchy, imports, names
from flake8_effects.inference.objects import attributes, function_attributes
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.modes import Purpose
from flake8_effects.inference.solver.nodes import Key, Node
from flake8_effects.inference.symbols.scopes import ModuleScope, Scope
from flake8_effects.project.questions import DecoratorNames
from flake8_effects.syntax import forms

Members = dict[forms.Constant, Value]


class FunctionsOf(Key, frozen=True):
    module: ModuleScope

    def compute(self, node: Node) -> Value:
        frame = Frame(node, self.module, len(self.module.body))
        found = {
            stub.name: names.global_value(frame, self.module, stub.name)
            for stub in _stubs(self.module)
        }
        return (c.mapping({name: function for name, function in found.items() if function}),)


def _stubs(scope: Scope) -> list[forms.Stub]:
    return [each for _, each in scope.statements if type(each) is forms.Stub]


def members(frame: Frame, owner: Atom | None, at: int) -> Members:
    """Empty where they are not listed."""
    if frame.solver.purpose is not Purpose.DISCOVERY or owner is None:
        return {}
    if isinstance(module := imports.scope_of(frame, owner), ModuleScope):
        table = v.only(frame.look_up(FunctionsOf(module), module), k.Mapping)
        return table.entries() if table else {}
    if not isinstance(owner, k.Instance | k.Class):
        return {}
    marked = [
        stub.name
        for cls in hierarchy.ancestors(frame, owner.scope)
        for stub in _stubs(cls)
        if frame.ask(DecoratorNames(cls.module.path, stub.unit))
        if any(map(function_attributes.has_any, hierarchy.own_member(frame, cls, stub.name)))
    ]
    return {name: attributes.read(frame, (owner,), name, at) for name in marked}


def _of_argument(call: Invocation) -> Members:
    return members(call.frame, v.only(call.args.get(0, "object"), Atom), call.at)


def variables(call: Invocation) -> Value:
    is_own = call.name == "globals"
    owner = k.Module(call.frame.scope.module.path, ()) if is_own else v.only(call.args.get(0), Atom)
    found = {} if type(owner) is k.Instance else members(call.frame, owner, call.at)
    return (c.mapping(found),) if found else ()


def _names(call: Invocation) -> Value | None:
    found = _of_argument(call)
    return c.sequence("list", map(v.constant, found)) if found else None


def _pairs(call: Invocation) -> Value | None:
    pairs = [c.sequence("tuple", (v.constant(n), held)) for n, held in _of_argument(call).items()]
    return c.sequence("list", pairs) if pairs else None


HANDLERS: dict[str, Callable[[Invocation], Value | None]] = {"dir": _names, "getmembers": _pairs}
