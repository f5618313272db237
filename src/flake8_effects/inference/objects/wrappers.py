"""Calling what stands for a function: wrappers, partials, and decorators that libraries return."""

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join, join_all
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.objects import (
    aliases,
    attributes,
    calls,
    function_attributes,
    implicit_calls,
    instances,
    mutation,
    unresolved,
    validation,
)
from flake8_effects.inference.objects.registering import apply_registrar
from flake8_effects.inference.solver.arguments import ANY_ARGUMENTS, Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import is_name

_FUNCTIONS = (
    *(k.Function, k.Wrapped, k.Descriptor, k.BoundMethod),
    *(k.LibraryMethod, k.Partial, k.Class),
)
_PLAIN_SETATTR: Value = (k.LibraryName("builtins.object.__setattr__"),)


def are_functions(value: Value) -> bool:
    return bool(value) and all(isinstance(atom, _FUNCTIONS) for atom in value)


def wrapped(function: Value, additions: k.Additions, hooks: Value = ()) -> Value:
    if not additions and not hooks:
        return function
    return tuple(
        k.Descriptor(atom.kind, wrapped(atom.getter, additions, hooks), atom.setter, atom.deleter)
        if type(atom) is k.Descriptor
        else k.Wrapped(v.function_in(atom), (atom, *hooks), additions)
        for atom in function
    )


def call(frame: Frame, atom: k.Routine, args: Args, at: int) -> Value:
    match atom:
        case k.Wrapped():
            return _call_wrapped(frame, atom, args, at)
        case k.Partial():
            return _call_partial(frame, atom, args, at)
        case k.Descriptor(kind="staticmethod"):
            return calls.call(frame, atom.getter, args, at)
        case k.LibraryDecorator():
            decorated = wrapped(args.get(0), atom.additions, atom.hooks)
            if are_functions(args.get(0)):
                return decorated
            return join(decorated, calls.call_if_given(frame, atom.first, args, at))
        case k.Hook(is_certain=True):
            calls.call_if_given(frame, atom.function, ANY_ARGUMENTS, at)
            return ()
        case k.Hook():
            implicit_calls.may_call(frame, atom.function, at)
            return ()
        case k.Wraps() if origin := v.first_function(atom.origin):
            made = (k.Wrapped(origin, (each,)) for each in args.get(0))
            return tuple(function_attributes.passed_on(atom.origin, each) for each in made)
        case k.Wraps():
            return args.get(0)
        case k.Accessor():
            return join_all(
                _with_accessor(each, atom.name, args.get(0)) for each in atom.descriptor
            )
        case k.AbstractMethod():
            return unresolved.call_abstract(frame, atom.scope, at)
        case k.InheritedMethod():
            return _call_inherited(frame, atom, args, at)
        case k.Registrar():
            return apply_registrar(frame, atom, args.get(0), at)
    return unresolved.call(frame, atom, args, at)


def _call_wrapped(frame: Frame, atom: k.Wrapped, args: Args, at: int) -> Value:
    for broken in v.of_kind(atom.broken, k.Broken):
        unresolved.note_broken(frame, broken, at)
    result = calls.call(frame, v.marked(atom.callee, atom.marks & m.OWNERSHIP), args, at)
    for behaviour, label in atom.additions:
        if behaviour == function_attributes.TYPED:
            continue
        if behaviour == "validated":
            for function in filter(None, [v.function_in(atom)]):
                validation.validate_arguments(frame, function, (), at)
            continue
        if behaviour == "memoised":  # on the instance, so only a shared one keeps it
            owner = v.marks_within(args.get(0)) & m.OWNED
            behaviour, result = "housekeeping" if owner else "", v.marked(result, owner)
        elif behaviour == "shared":  # one object for all callers
            behaviour, result = "", v.marked(result, m.SHARED)
        if behaviour:
            frame.note(BEHAVIOURS[behaviour], label, at)
    return result


def _call_partial(frame: Frame, atom: k.Partial, args: Args, at: int) -> Value:
    owner = atom.marks & m.OWNERSHIP
    items = v.only(v.marked(atom.arguments, owner), k.Sequence)
    keywords = v.only(v.marked(atom.keywords, owner), k.Mapping)
    if items and keywords:
        first, more = c.owned_items(items, items.items), keywords.other_values
        named = {str(key): v.part_of(keywords, held) for key, held in keywords.entries().items()}
    else:
        first, more, named = c.many("tuple", v.unknown(owner))[0].items, v.ANYTHING, {}
    whole = Args(first + args.items, named | args.keywords, join(more, args.more))
    return calls.call(frame, v.marked(atom.function, owner), whole, at)


def _with_accessor(old: Atom, name: str, function: Value) -> Value:
    if type(old) is not k.Descriptor:
        return v.ANYTHING
    accessors = {"getter": old.getter, "setter": old.setter, "deleter": old.deleter, name: function}
    return (old.with_parts(tuple(accessors.values())),)


def _call_inherited(frame: Frame, method: k.InheritedMethod, args: Args, at: int) -> Value:
    owner = method.receiver[0]
    if method.name == "__new__" and isinstance(owner, k.Class | k.Instance):
        return _new(frame, owner.scope, args.get(0))
    if method.name == "__init__" and type(owner) is k.Instance:
        made = instances.initialise(frame, owner, method.bases, args, at)
        receiver = frame.scope.parameters[:1]
        if made != (owner,) and receiver and frame.env.get(receiver[0]) == (owner,):
            aliases.replace(frame, (owner,), [made[0]], forms.Name(receiver[0]))
    if method.name == "__getattribute__":
        return _read_past_the_hook(frame, owner, args, at)
    if method.name == "__setattr__":
        receiver = [*frame.scope.parameters, "self"]
        is_bound = frame.env.get(receiver[0]) == (owner,)
        written = forms.Name(receiver[0]) if is_bound else mutation.UNNAMED
        form = forms.Call(written, [written], [], at)
        calls.call(frame, _PLAIN_SETATTR, Args(((owner,), *args.items), form=form), at)
    return v.NONE if "init" in method.name else v.ANYTHING


def _new(frame: Frame, owner: ClassScope, wanted: Value) -> Value:
    return join_all(
        v.any_instance(atom.scope, atom.marks & m.INEXACT)
        if type(atom) is k.Class
        else v.any_instance(owner, hierarchy.inexact(frame, owner))
        for atom in v.not_none(wanted) or (k.Class(owner),)
    )


def _read_past_the_hook(frame: Frame, owner: Atom, args: Args, at: int) -> Value:
    """Where a hook hands its name on, that is the read which it was run for, and is followed."""
    scope, written = frame.scope, args.form.arguments if args.form else []
    if not isinstance(scope, FunctionScope) or scope.name != "__getattribute__":
        unresolved.note(frame, "super().__getattribute__", at)
    elif name := v.only_text(args.get(0)):
        return attributes.read(frame, (owner,), name, at)
    elif not any(
        is_name(form, own) and not scope.form.locals[own]
        for form, own in zip(written, scope.parameters[1:], strict=False)
    ):
        unresolved.note(frame, "super().__getattribute__", at)
    return v.unknown(m.of_parts(owner.marks) | m.MAYBE_SHARED)
