"""`def`, `lambda` and `class`: closures, and decorators applied."""

from msgspec.structs import replace

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Items, Value
from flake8_effects.inference.domain.lattice import join, normalise
from flake8_effects.inference.interpreter.binding import bind_name
from flake8_effects.inference.interpreter.dispatch import evaluate, evaluates, runs
from flake8_effects.inference.lookup import hierarchy, names
from flake8_effects.inference.lookup.search import files_that, load_function, load_module
from flake8_effects.inference.objects import calls, unresolved
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope, ModuleScope
from flake8_effects.project.questions import DecoratorNames, UnitDigest, UnitsMentioning
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import forms_in


def closure(frame: Frame, scope: FunctionScope) -> Value:
    """The function as it is before any decorator."""
    if scope.is_outermost:
        return (k.Function(scope),)
    captured = tuple([_captured(frame, scope, name) for name in scope.captured])
    written = [each.default for each in scope.form.parameters if each.default]
    defaults: Items = ()
    if any(type(default) is not forms.Const for default in written):
        defaults = tuple([evaluate(frame, default) for default in written])
    return (k.Function(scope, captured, defaults),)


def defining_frame(frame: Frame, scope: FunctionScope) -> Frame:
    """A frame at the function's `def`, whose own facts are not the function's."""
    if scope.is_outermost:
        return frame.lazy(scope.parent, scope.module.stubs[scope.unit].top)
    return frame.lazy(scope.parent, scope.parent.index_of(scope.at))


def _captured(frame: Frame, scope: FunctionScope, name: str) -> Value:
    """A variable's value now, with ABSENT where it is bound again later."""
    holder = scope.holder(name)
    assert holder is not None
    if holder is not frame.scope:
        return frame.env.get(name) or names.resolve(frame, name)
    bound_later = holder.form.locals[name] > scope.at or name == scope.name
    now = frame.env.get(name, ())
    if frame.loops and frame.solver.wants_effects and holder.form.locals[name]:
        # It sees what a later round binds. Only a constant could rule that out.
        bound_later = bound_later or any(
            v.is_constant(a) or isinstance(a, k.Routine | k.Definition) for a in now
        )
    if not now and frame.statement is not None and name != scope.name:
        now = names.variable(frame, holder, name, frame.statement + 1, during=True) or ()
    return join(now, v.MISSING) if bound_later or not now else now


@evaluates(forms.Lambda)
def _lambda(frame: Frame, form: forms.Lambda) -> Value:
    return closure(frame, frame.scope.function(form.function))


@runs(forms.Def)
def _def(frame: Frame, form: forms.Def) -> bool:
    scope = frame.scope.function(form.function)
    bind_name(frame, scope.name, decorated(frame, scope), form.at)
    return True


@runs(forms.Stub)
def _stub(frame: Frame, form: forms.Stub) -> bool:
    loaded = load_function(frame, frame.scope.module, form.unit)
    value = decorated(frame, loaded) if isinstance(loaded, FunctionScope) else (loaded,)
    bind_name(frame, form.name, value, form.at)
    return True


def decorated(frame: Frame, scope: FunctionScope) -> Value:
    value = closure(frame, scope)
    if not scope.form.decorators:
        return value
    before = frame.circumstances
    frame.circumstances = replace(before, decorating=scope)
    for form in reversed(scope.form.decorators):
        value = decorated_by(frame, scope, form, value)
    frame.circumstances = before
    return value


def decorated_by(frame: Frame, scope: FunctionScope, form: forms.Expression, inner: Value) -> Value:
    decorator = evaluate(frame, form)
    result = calls.call(frame, decorator, Args((inner,)), scope.at) or inner
    if v.of_kind(decorator, k.Wraps):
        return result
    return normalise([_standing_for(scope, atom, inner) for atom in result])


def _standing_for(scope: FunctionScope, atom: Atom, inner: Value) -> Atom:
    """What a decorator returned, tied to the `def`. An opaque one may still call the function."""
    if type(atom) is k.Descriptor or v.function_in(atom) is scope:
        return atom
    if isinstance(atom, k.Function | k.Wrapped | k.Partial | k.BoundMethod | k.Instance):
        return k.Wrapped(scope, (atom,))
    if type(inner[0]) is k.Descriptor:
        return inner[0]
    label = atom.chain if type(atom) is k.Foreign else f"the decorator of {scope.name}"
    return k.Wrapped(scope, inner, (("unknown", label),), v.of_kind((atom,), k.Broken))


def with_overloads(frame: Frame, generic: Value) -> Value:
    """A `singledispatch` function, with all that is registered on it."""
    function = v.function_in(generic[0]) if generic else None
    if function is None or not function.is_outermost:
        return join(generic, v.ANYTHING)
    found = generic
    for path in files_that(frame, "calls", "register", function):
        for key in frame.ask(UnitsMentioning(path, "calls", "register")):
            found = join(found, _overload(frame, path, key, f"{function.name}.register"))
    return (k.Wrapped(function, found),)


def _overload(frame: Frame, path: str, key: str, registering: str) -> Value:
    decorators = frame.ask(DecoratorNames(path, key))
    if any(f".{name}".endswith(f".{registering}") for name in decorators):
        module = load_module(frame, path)
        loaded = load_function(frame, module, key) if isinstance(module, ModuleScope) else module
        return closure(frame, loaded) if isinstance(loaded, FunctionScope) else (loaded,)
    source = frame.solver.program.tree.source(path)
    is_called = frame.ask(UnitDigest(path, key)) and registering in source.searchable(key)
    return (k.UnknownRoutine(),) if is_called else ()


@runs(forms.Class)
def _class(frame: Frame, form: forms.Class) -> bool:
    scope = frame.scope.class_(form)
    cls = (k.Class(scope),)
    if frame.statement is None:  # in a function, a class is made anew at each call
        _make_class(frame, scope)
    if frame.solver.purpose.runs_setup_code or frame.statement is None:
        for decorator in form.decorators:
            calls.call(frame, evaluate(frame, decorator), Args((cls,)), form.at)
    bind_name(frame, form.name, cls, form.at)
    return True


def _make_class(frame: Frame, cls: ClassScope) -> None:
    plain = [each.value for each in cls.body if isinstance(each, forms.Expr | forms.Assign)]
    for expression in (*cls.bases, *(keyword.value for keyword in cls.keywords), *plain):
        if expression and any(forms_in(expression, forms.Call)):
            evaluate(frame, expression)
    line = hierarchy.ancestors(frame, cls)
    if (
        any(not isinstance(each, forms.Expr | forms.Assign | forms.Def) for each in cls.body)
        or any(keyword.name == "metaclass" for each in line for keyword in each.keywords)
        or any("__init_subclass__" in each.assigned for each in line[1:])
    ):
        unresolved.note(frame, f"class {cls.name}", cls.at)
