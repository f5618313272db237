"""Which shared objects are records: one of many, picked by the caller or by a loop."""

from collections.abc import Set

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.solver.nodes import CallKey, Node
from flake8_effects.inference.symbols.dataflow import parameters_behind, sources_of
from flake8_effects.inference.symbols.scopes import FunctionScope, Scope
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression
from flake8_effects.syntax.queries import bound_names, forms_in


def chosen_parameters(node: Node) -> frozenset[str]:
    """Those that hold the caller's input. A framework's context does not."""
    return frozenset(name for name, value in _given(node) if any(map(_is_input, value)))


def _given(node: Node) -> list[tuple[str, Value]]:
    arguments = node.key.arguments if isinstance(node.key, CallKey) else ()
    return list(zip(node.scope.parameters, arguments, strict=False))


def _is_input(atom: Atom) -> bool:
    return bool(atom.inner & m.INPUT) and type(atom) is not k.LibraryObject


def is_picked(node: Node, form: Expression, records: Set[str]) -> bool:
    """Whether an object is a record or a part of one. `records` are the parameters that are."""
    scope, pending = node.scope, [form]
    keys: list[Expression] = []
    seen: set[str] = set()
    for each in pending:
        match each:
            case forms.Name(id=name) if name not in seen:
                if name in records or name in _loop_variables(scope):
                    return True
                seen.add(name)
                pending += _sources(scope).get(name, ())
            case forms.Attribute():
                pending.append(each.owner)
            case forms.Await() | forms.Walrus():
                pending.append(each.value)
            case forms.Subscript():
                pending.append(each.owner)
                keys.append(each.index)
            case forms.Call():
                pending.append(each.callee)
                keys += [*each.arguments, *(keyword.value for keyword in each.keywords)]
            case forms.Boolean():
                pending += each.operands
            case forms.Conditional():
                pending += [each.body, each.orelse]
            case forms.Comprehension():
                keys.append(each)
    return bool(keys) and not chosen_parameters(node).isdisjoint(parameters_behind(scope, keys))


def handed_to(callee: Node, caller: Node, at: int, records: Set[str]) -> frozenset[str]:
    """The parameters of a callee that are given records."""
    scope = callee.scope
    shared = {name for name, value in _given(callee) if any(map(_is_shared_object, value))}
    call = call_at(caller.scope, at) if shared else None
    if call is None or not isinstance(scope, FunctionScope):
        return frozenset()
    receiver = [call.callee] if scope.receiver else []
    written = dict(zip(scope.parameters, [*receiver, *call.arguments], strict=False))
    written |= {each.name: each.value for each in call.keywords if each.name}
    return frozenset(n for n in shared & written.keys() if is_picked(caller, written[n], records))


def _is_shared_object(atom: Atom) -> bool:
    return bool(atom.marks & m.SHARED) and isinstance(atom, k.Instance | k.Container | k.Vague)


def call_at(scope: Scope, at: int) -> forms.Call | None:
    return _calls(scope).get(at)


@memoised
def _calls(scope: Scope) -> dict[int, forms.Call]:
    return {
        call.callee.at if type(call.callee) is forms.Attribute else call.at: call
        for call in forms_in(scope.body, forms.Call)
    }


@memoised
def _sources(scope: Scope) -> dict[str, list[Expression]]:
    found = dict(sources_of(scope))
    for each in forms_in(scope.body, forms.Walrus):
        found[each.id] = [*found.get(each.id, ()), each.value]
    return found


@memoised
def _loop_variables(scope: Scope) -> set[str]:
    loops = (each for _, each in scope.statements if type(each) is forms.For)
    return {name for loop in loops for name in bound_names(loop)}
