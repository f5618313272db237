"""Naming the memory that a change touches, as in `shop.cart.ITEMS`."""

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom
from flake8_effects.inference.domain.origins import State, origin_of
from flake8_effects.inference.lookup.changing_state import dotted
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.dataflow import sources_of
from flake8_effects.inference.symbols.scopes import FunctionScope
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression

_MOST_ALIASES = 3


def of_attribute(frame: Frame, owner: Atom, target: forms.Attribute) -> str:
    match owner:
        case k.Instance() | k.Class() | k.Function():
            return dotted(frame, State.of(owner.scope, target.name))
        case k.Module(path=str() as path):
            return dotted(frame, State(path, target.name))
        case k.LibraryName():
            return f"{owner.dotted}.{target.name}"
    whole = of_object(frame, owner, target.owner)
    return f"{whole}.{target.name}"


def of_object(frame: Frame, atom: Atom | None, written: Expression) -> str:
    if type(atom) is k.LibraryName:
        return atom.dotted
    if type(written) is forms.Attribute and type(written.owner) is forms.Name:
        is_global = (
            isinstance(frame.scope, FunctionScope) and written.owner.id in frame.scope.module_names
        )
        if is_global and (library := v.only(frame.evaluate(written.owner), k.LibraryName)):
            return f"{library.dotted}.{written.name}"
    state = (atom and origin_of(atom)) or _as_written(frame, written, _MOST_ALIASES)
    return dotted(frame, state) if state else "{}"


def _as_written(frame: Frame, form: Expression, aliases: int) -> State | None:
    """A part of a container goes by the container's name."""
    match form:
        case forms.Subscript(owner=inner) | forms.Call(callee=forms.Attribute(owner=inner)):
            return _as_written(frame, inner, aliases)
        case forms.Await():
            return _as_written(frame, form.value, aliases)
        case forms.Attribute():
            held = frame.env.get(form.owner.id, ()) if type(form.owner) is forms.Name else ()
            for owner in v.of_kind(held, k.Instance):
                return State.of(owner.scope, form.name)
            outer = _as_written(frame, form.owner, aliases)
            return outer and outer._replace(name=f"{outer.name}.{form.name}")
        case forms.Name() if form.id.isidentifier():
            return _of_variable(frame, form.id, aliases)
    return None


def _of_variable(frame: Frame, name: str, aliases: int) -> State | None:
    scope = frame.scope
    if not isinstance(scope, FunctionScope) or name in scope.module_names:
        return State.of(scope.module, name)
    if name not in scope.form.locals:
        return State.of(scope.holder(name) or scope, name)
    for source in sources_of(scope).get(name, ()) if aliases else ():
        if state := _as_written(frame, source, aliases - 1):
            return state
    return State.of(scope, name)
