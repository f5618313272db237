"""What a framework runs for one call, around the function itself."""

from collections.abc import Callable, Iterable

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join, join_all
from flake8_effects.inference.interpreter import exceptions
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.lookup import annotations
from flake8_effects.inference.objects import calls, function_attributes, validation, wrappers
from flake8_effects.inference.objects.type_hooks import hooks_of_type
from flake8_effects.inference.solver.arguments import ANY_ARGUMENTS, Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import FunctionScope
from flake8_effects.syntax import forms

_CALLER_INPUT = v.unknown(m.INPUT | m.ARGUMENT)


def dependencies(
    frame: Frame, function: FunctionScope, at: int, above: tuple[FunctionScope, ...] = ()
) -> dict[str, Value]:
    """Run what supplies a function's parameters, and give each one's value."""
    supplied: dict[str, Value] = {}
    for parameter in function.form.parameters if function not in above else ():
        for marker in _markers(frame, function, parameter):
            supplier = marker.function or _annotated_class(frame, function, parameter)
            value = _supply(frame, supplier, at, (*above, function))
            supplied[parameter.name] = join(supplied.get(parameter.name, ()), value)
    return supplied


def _markers(frame: Frame, function: FunctionScope, parameter: forms.Parameter) -> list[k.Marker]:
    found: Value = ()
    if isinstance(parameter.default, forms.Call | forms.Name | forms.Attribute):
        found = annotations.default_of(frame, function, parameter.default)
    if parameter.annotation:
        found += hooks_of_type(frame, parameter.annotation, function, is_in_header=True)
    return [each for each in v.of_kind(found, k.Marker) if each.role == "dependency"]


def _annotated_class(frame: Frame, function: FunctionScope, parameter: forms.Parameter) -> Value:
    """`Depends()` with no argument builds the parameter's own type."""
    if parameter.annotation is None:
        return v.ANYTHING
    declared = annotations.declared(frame, parameter.annotation, function, header=True)
    return join_all(map(v.class_of, declared))


def _supply(frame: Frame, supplier: Value, at: int, above: tuple[FunctionScope, ...]) -> Value:
    results = []
    for atom in supplier:
        keywords: dict[str, Value] = {}
        for function in validation.functions_behind(frame, atom):
            keywords |= dependencies(frame, function, at, above)
            validation.validate_arguments(frame, function, keywords.keys(), at)
        made = calls.call(frame, (atom,), Args((), keywords, _CALLER_INPUT), at)
        # A generator or a context manager is entered before the call, and left after it.
        managers = tuple(each for each in made if isinstance(each, k.Sequence | k.Instance))
        results += [exceptions.enter(frame, managers, at), _others(made, managers)]
        exceptions.leave(frame, managers, at)
    return join_all(results) or v.ANYTHING


def _others(value: Value, taken: tuple[Atom, ...]) -> Value:
    return tuple(atom for atom in value if atom not in taken)


def leaves_json_alone(frame: Frame, functions: Iterable[FunctionScope]) -> bool:
    """Whether some list or dict may hold anything, and no validator can put objects in one."""
    hooks = [
        hooks_of_type(frame, annotation, function, is_in_header=True)
        for function in functions
        for annotation in (each.annotation for each in function.form.parameters)
        if annotation
        and any(
            isinstance(atom, k.Container) and atom.inner & m.HOLDS_UNKNOWN
            for atom in annotations.declared(frame, annotation, function, header=True)
        )
    ]
    return bool(hooks) and all(isinstance(a, k.Class | k.Factory) for each in hooks for a in each)


def run_hooks(frame: Frame, hooks: Value, at: int) -> None:
    for atom in hooks:
        if type(atom) is k.Marker:
            _supply(frame, atom.function or v.ANYTHING, at, ())
        else:
            calls.call(frame, (atom,), ANY_ARGUMENTS, at)


def _typed_decorator(call: Invocation) -> Value:
    additions = ((function_attributes.TYPED, call.entry.returns.name),)
    return _wrapping(call, additions)


def _wrapping(call: Invocation, additions: k.Additions) -> Value:
    first = call.args.get(0)
    is_bare = wrappers.are_functions(first)
    return wrappers.wrapped(first, additions) if is_bare else (k.LibraryDecorator(additions),)


def _hook(role: k.MarkerRole) -> Callable[[Invocation], Value]:
    return lambda call: (k.Marker(role, call.given("target")),)


def _dump(call: Invocation) -> None:
    validation.serialise(call.frame, call.given("target"), call.at)


HANDLERS: dict[str, Callable[[Invocation], Value | None]] = {
    "decorator": _typed_decorator,
    "dependency": _hook("dependency"),
    "dump": _dump,
    "serialiser": _hook("serialiser"),
    "validate-call": lambda call: _wrapping(call, (("validated", call.label),)),
    "validator": _hook("validator"),
}
