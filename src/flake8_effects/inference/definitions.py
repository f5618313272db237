"""`def`, `lambda` and `class`: closures, and decorators applied."""

from flake8_effects.inference import (
    calls,
    classes,
    expressions,
    imports,
    names,
    state,
    statements,
    unresolved,
)
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Frame
from flake8_effects.inference.joins import join, normalise
from flake8_effects.inference.scopes import FunctionScope, ModuleScope
from flake8_effects.inference.values import Atom, Value
from flake8_effects.inference.walking import forms_in
from flake8_effects.project.questions import DecoratorNames, UnitDigest, UnitsMentioning
from flake8_effects.syntax.forms import Form

_CALLABLE = (v.FUNCTION, v.WRAPPED, v.PARTIAL, v.BOUND)


def closure(frame: Frame, scope: FunctionScope) -> Value:
    """The function as it is before any decorator."""
    if scope.is_outermost:
        return v.one(v.FUNCTION, scope)
    parts = [_captured(frame, scope, name) for name in scope.captured]
    defaults = [param[3] for param in scope.form["params"] if param[3]]
    if any(default[0] != "const" for default in defaults):
        parts += [expressions.evaluate(frame, default) for default in defaults]
    return v.one(v.FUNCTION, scope, tuple(parts))


def _captured(frame: Frame, scope: FunctionScope, name: str) -> Value:
    """A variable's value now, with ABSENT where it is bound again later."""
    holder = scope.holder(name)
    assert holder is not None
    if holder is not frame.scope:
        return frame.env.get(name) or names.resolve(frame, name)
    bound_later = holder.form["locals"][name] > scope.at or name == scope.name
    now = frame.env.get(name, ())
    if not now and frame.statement is not None and name != scope.name:
        now = names.variable(frame, holder, name, frame.statement + 1, during=True) or ()
    return join(now, v.MISSING) if bound_later or not now else now


def define_function(frame: Frame, form: Form) -> bool:
    if form[0] == "def":
        scope = frame.scope.function(form[2])
    else:
        loaded = imports.load_function(frame, frame.scope.module, form[3])
        if not isinstance(loaded, FunctionScope):
            statements.bind_name(frame, form[2], loaded, form[1])
            return True
        scope = loaded
    statements.bind_name(frame, scope.name, decorated(frame, scope), form[1])
    return True


def decorated(frame: Frame, scope: FunctionScope) -> Value:
    value = closure(frame, scope)
    if not scope.form["decorators"]:
        return value
    before = frame.setting
    frame.setting = before._replace(decorating=scope)
    for form in reversed(scope.form["decorators"]):
        decorator = expressions.evaluate(frame, form)
        result = calls.call(frame, decorator, Args((value,)), scope.at) or value
        is_wraps = any(atom.kind == v.NATIVE and atom.tag == "wraps" for atom in decorator)
        value = (
            result if is_wraps else normalise(_standing_for(scope, atom, value) for atom in result)
        )
    frame.setting = before
    return value


def _standing_for(scope: FunctionScope, atom: Atom, inner: Value) -> Atom:
    """What a decorator returned, tied to the `def`. An opaque one may still call the function."""
    if atom.kind == v.DESCRIPTOR or classes.function_in(atom) is scope:
        return atom
    if atom.kind in _CALLABLE or atom.kind == v.OBJECT:
        return v.make(v.WRAPPED, (scope, ()), ((atom,),))
    if inner[0].kind == v.DESCRIPTOR:
        return inner[0]
    label = atom.tag if atom.kind == v.FOREIGN else f"the decorator of {scope.name}"
    broken = ((atom,),) if atom.kind == v.BROKEN else ()
    return v.make(v.WRAPPED, (scope, (("unknown", label),)), (inner, *broken))


def with_overloads(frame: Frame, generic: Value) -> Value:
    """A `singledispatch` function, with all that is registered on it."""
    function = classes.function_in(generic[0]) if generic else None
    if function is None or not function.is_outermost:
        return join(generic, v.ANYTHING)
    wanted, found = f"{function.name}.register", generic
    for path in state.files_that(frame, "calls", "register", function):
        for key in frame.ask(UnitsMentioning(path, "calls", "register")):
            if any(
                f".{name}".endswith(f".{wanted}") for name in frame.ask(DecoratorNames(path, key))
            ):
                module = imports.load_module(frame, path)
                loaded = (
                    imports.load_function(frame, module, key)
                    if isinstance(module, ModuleScope)
                    else module
                )
                found = join(
                    found, closure(frame, loaded) if isinstance(loaded, FunctionScope) else loaded
                )
            elif frame.ask(UnitDigest(path, key)) and wanted in frame.solver.world.tree.source(
                path
            ).searchable(key):
                found = join(found, v.one(v.NATIVE, "unknown"))
    return v.one(v.WRAPPED, (function, ()), (found,))


def define_class(frame: Frame, form: Form) -> bool:
    cls = v.one(v.CLASS, frame.scope.class_(form))
    if frame.statement is None:  # in a function, a class is made anew at each call
        _make_class(frame, cls[0], form)
    if frame.solver.is_discovering or frame.statement is None:
        for decorator in form[5]:
            calls.call(frame, expressions.evaluate(frame, decorator), Args((cls,)), form[1])
    statements.bind_name(frame, form[2], cls, form[1])
    return True


def _make_class(frame: Frame, cls: Atom, form: Form) -> None:
    _, at, name, bases, keywords, _, body = form
    plain = [each[2 if each[0] == "expr" else 3] for each in body if each[0] in ("expr", "assign")]
    for expression in (*bases, *(value for _, value in keywords), *plain):
        if expression and any(forms_in(expression, "call")):
            expressions.evaluate(frame, expression)
    line = classes.ancestors(frame, cls.tag)
    if (
        any(each[0] not in ("expr", "assign", "def") for each in body)
        or any(keyword == "metaclass" for each in line for keyword, _ in each.keywords)
        or any("__init_subclass__" in each.assigned for each in line[1:])
    ):
        unresolved.note(frame, f"class {name}", at)
