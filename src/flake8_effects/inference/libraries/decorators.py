"""Decorators that libraries provide."""

from collections.abc import Callable

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join_all
from flake8_effects.inference.interpreter import definitions
from flake8_effects.inference.libraries import callbacks
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.objects import calls, function_attributes, unresolved, wrappers
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.symbols.scopes import FunctionScope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import decorator_head, forms_in, is_name, last_name, names_in

_PROXY = "wrapt.FunctionWrapper"
_DISPATCHES = ((function_attributes.TYPED, "functools.SingleDispatch"),)


def transparent(call: Invocation) -> Value:
    """For `returns = "decorator"`."""
    additions = tuple((name, call.label) for name in call.entry.does if name != "pure")
    if call.entry.options.get("intrinsic") == "own-memo" and _ends_with_the_call(call):
        additions = ()
    if _shares_its_result(call):
        additions += (("shared", call.label),)
    first = call.args.get(0)
    is_used = call.frame.circumstances.decorating and call.args.form
    if is_used or len(call.args.items) != 1:
        return (k.LibraryDecorator(additions, hooks=_hooks(call)),)
    if wrappers.are_functions(first):
        return wrappers.wrapped(first, additions, _hooks(call, but_for=first))
    # In `cache(os.remove)` and `retry(OSError)`, only the next call shows which it was.
    return (k.LibraryDecorator(additions, first, _hooks(call)),)


def _ends_with_the_call(call: Invocation) -> bool:
    """Whether it decorates a nested function that only itself and the one around it can call."""
    inner = call.frame.circumstances.decorating
    if not isinstance(inner, FunctionScope) or not isinstance(outer := inner.parent, FunctionScope):
        return False
    heads = [last_name(decorator_head(each)) for each in inner.form.decorators]
    if heads != [call.name] or inner.name not in outer.form.locals:
        return False
    for other in forms_in(outer.body, forms.Function):
        defaults = [each.default for each in other.parameters if each.default]
        if inner.name in names_in(defaults) + (
            names_in(other.body) if other is not inner.form else []
        ):
            return False
    called = sum(is_name(each.callee, inner.name) for each in forms_in(outer.body, forms.Call))
    return names_in(outer.body).count(inner.name) == called


def _shares_its_result(call: Invocation) -> bool:
    """A cache is taken to hand every caller the same object, unless its model says otherwise."""
    entry = call.entry
    is_a_cache = "housekeeping" in entry.does and "cache" in call.label
    return "shared" in entry.marks or (is_a_cache and "fresh" not in entry.marks)


def _hooks(call: Invocation, but_for: Value = ()) -> Value:
    """The functions among its options, which run when the decorated one does."""
    named = join_all(v.present(call.find(argument)) for argument in call.entry.calls)
    certain = tuple(each for atom in named for each in _functions_held(atom))
    others = callbacks.other_functions(call) if "any" in call.entry.uses else ()
    certain, others = (tuple(a for a in each if a not in but_for) for each in (certain, others))
    hooks = (k.Hook(certain, is_certain=True), k.Hook(others, is_certain=False))
    return tuple(hook for hook in hooks if hook.function)


def _functions_held(atom: Atom) -> Value:
    """A library's own policy object runs only the functions that it was made with."""
    if type(atom) is k.LibraryObject:
        return tuple(each for held in atom.held for each in _functions_held(held))
    return () if isinstance(atom, k.Scalar) else (atom,)


def _proxy_decorator(call: Invocation) -> Value:
    wrapper = call.args.get(0, "wrapper")
    keywords = c.mapping({"wrapper": wrapper})
    return (k.Partial((k.LibraryName(_PROXY),), c.sequence("tuple", ()), (keywords,)),)


def _proxy(call: Invocation) -> Value:
    wrapped, wrapper = call.args.get(0, "wrapped"), call.args.get(1, "wrapper")
    proxy = k.LibraryObject(_PROXY, c.sequence("tuple", (wrapped, wrapper)))
    return (k.Wrapped(v.first_function(wrapped), (k.LibraryMethod(_PROXY, "__call__", (proxy,)),)),)


def _call_proxy(call: Invocation) -> Value:
    """The wrapper gets the function, its instance if it is a method, and the arguments."""
    held = (
        v.only(call.receiver.held, k.Sequence) if type(call.receiver) is k.LibraryObject else None
    )
    wrapped, wrapper = held.items if held and len(held.items) == 2 else (v.ANYTHING, v.ANYTHING)
    args, instance, function = call.args, v.NONE, v.first_function(wrapped)
    if function and function.owner and all(type(atom) is k.Function for atom in wrapped):
        instance, args = args.get(0), args.rest(1)
        wrapped = (k.BoundMethod(wrapped, instance),)
    elif not function or function.owner:
        wrapper = v.ANYTHING  # how it binds is not known
    packed = (c.sequence("tuple", args.items), (c.of_keywords(args.keywords, args.more),))
    return calls.call(call.frame, wrapper, Args((wrapped, instance, *packed)), call.at)


def _single_dispatch(call: Invocation) -> Value:
    return tuple(
        k.Wrapped(atom.origin, (atom,), _DISPATCHES) if type(atom) is k.Wrapped else atom
        for atom in definitions.with_overloads(call.frame, call.args.get(0))
    )


def _register_overload(call: Invocation) -> Value:
    """It gives its function back. Only at import time is the registering nobody's effect."""
    function = call.frame.circumstances.decorating
    if isinstance(function, FunctionScope) and function.is_outermost:
        return (k.LibraryDecorator(()),) if call.args.form else call.args.get(0)
    unresolved.note(call.frame, call.label, call.at)
    return v.ANYTHING


HANDLERS: dict[str, Callable[[Invocation], Value | None]] = {
    "call-proxy": _call_proxy,
    "proxy": _proxy,
    "proxy-decorator": _proxy_decorator,
    "register-overload": _register_overload,
    "single-dispatch": _single_dispatch,
}
