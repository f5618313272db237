"""Type annotations, which supply what flow does not."""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import NO_SITES, Atom, Value
from flake8_effects.inference.domain.doubt import unsure
from flake8_effects.inference.domain.lattice import join, join_all
from flake8_effects.inference.domain.refinement import is_refinable, refine
from flake8_effects.inference.lookup import constraints, extensions, hierarchy, imports, names
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Key, Node
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope, ModuleScope, Scope
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression
from flake8_effects.syntax.queries import last_name, names_in

SCALARS: dict[str, Value] = {
    "str": v.ANY_TEXT,
    "bytes": v.any_text(m.BYTES),
    "int": v.ANY_NUMBER,
    "float": v.ANY_NUMBER,
    "bool": v.ANY_BOOL,
    "None": v.NONE,
    "data": v.ANY_DATA,
}
_SEQUENCES: dict[str, k.SequenceKind] = {
    "list": "list",
    "set": "set",
    "frozenset": "set",
    "tuple": "tuple",
}
CONTAINERS = frozenset({*_SEQUENCES, "dict"})
_TRANSPARENT = frozenset(
    f"typing.{name}"
    for name in ("Annotated", "Final", "ClassVar", "Required", "NotRequired", "Awaitable")
)
_MAX_ALIAS_DEPTH = 8


@memoised
def any_container(name: str, *held: Value) -> Value:
    if name == "dict":
        keys, values = held if len(held) == 2 else (v.ANYTHING, v.ANYTHING)
        return (c.mapping({}, keys, values),)
    return c.many(_SEQUENCES.get(name, "iterator"), join_all(held) or v.ANYTHING, NO_SITES)


def _frame_at_the_end(node: Node, scope: Scope | None) -> Frame:
    assert scope is not None
    return Frame(node, scope, len(scope.body))


class _Default(Key, frozen=True):
    scope: FunctionScope
    form: Expression

    def compute(self, node: Node) -> Value:
        form = self.form
        frame = _frame_at_the_end(node, self.scope.parent)
        if self.scope.is_outermost:
            home, top, _ = self.scope.module.stubs[self.scope.unit]
            for name in names_in(form):
                if earlier := names.before_rebinding(frame, home, name, top):
                    frame.env[name] = earlier
        value = frame.evaluate(form)
        if isinstance(form, forms.Name | forms.Attribute):
            return value
        return join_all(map(_made_once, value))


def _made_once(default: Atom) -> Value:
    """An object that is made as a default is one for all calls, any of which may change it."""
    if c.is_mutable(default):
        return v.marked(unsure((default,)), m.SHARED)
    return v.marked((default,), m.only_if(type(default) is k.Instance, m.SHARED))


def default_of(frame: Frame, scope: FunctionScope, form: Expression) -> Value:
    if type(form) is forms.Const:
        return v.constant(form.value)
    return frame.look_up(_Default(scope, form), scope)


class _Declared(Key, frozen=True):
    scope: Scope
    form: Expression
    is_in_header: bool  # of a function, and so evaluated outside it

    def compute(self, node: Node) -> Value:
        home = self.scope.parent if self.is_in_header else self.scope
        frame = _frame_at_the_end(node, home)
        return constraints.as_declared(
            frame, _instances(frame, self.form, 0), self.scope, self.form
        )


def declared(frame: Frame, form: Expression, scope: Scope, header: bool = False) -> Value:
    """Any value of the type that `form` names."""
    return frame.look_up(_Declared(scope, form, header), scope)


def narrowed(
    frame: Frame, value: Value, form: Expression | None, scope: Scope, header: bool = False
) -> Value:
    """`value`, with what is unknown in it replaced by what the annotation says."""
    if form is None or not is_refinable(value):
        return value
    return refine(value, declared(frame, form, scope, header))


def as_result_of(frame: Frame, value: Value, function: FunctionScope) -> Value:
    return narrowed(frame, value, function.form.returns, function, header=True)


def _instances(frame: Frame, form: Expression, depth: int) -> Value:
    if type(form) is forms.Const:
        if isinstance(form.value, str) and form.value.isidentifier():  # as in a recursive alias
            return _instances(frame, forms.Name(form.value), depth + 1)
        return v.NONE if form.value is None else v.ANYTHING
    if type(form) is forms.Binary:
        members = [form.first, *(each.operand for each in form.rest)]
        return join_all(_instances(frame, member, depth) for member in members)
    head = form.owner if type(form) is forms.Subscript else form
    if not isinstance(head, forms.Name | forms.Attribute) or depth > _MAX_ALIAS_DEPTH:
        return v.ANYTHING
    alias = alias_of(frame, head, made_by_a_call=True)
    if alias and (meant := _type_behind(alias[1])):
        return _instances(alias[0], meant, depth + 1)
    types, arguments = v.not_none(frame.evaluate(head)), type_arguments(form)
    # `Client = Any`, beside the real import, only keeps the annotation from failing at run time.
    named = [atom for atom in types if atom is not k.LibraryName("typing.Any")]
    return join_all(_applied(frame, atom, arguments, depth) for atom in named) or v.ANYTHING


def _type_behind(definition: Expression) -> Expression | None:
    """What an alias stands for, a `NewType`'s base, or a `TypeVar`'s bound."""
    match definition:
        case forms.Call(arguments=[_, base]) if last_name(definition.callee) == "NewType":
            return base
        case forms.Call() if last_name(definition.callee) == "TypeVar":
            return next((each.value for each in definition.keywords if each.name == "bound"), None)
    return None if type(definition) is forms.Call else definition


def type_arguments(form: Expression) -> list[Expression]:
    match form:
        case forms.Subscript(index=forms.Display(kind="tuple", items=items)):
            return items
        case forms.Subscript():
            return [form.index]
    return []


def alias_of(
    frame: Frame, form: Expression, made_by_a_call: bool = False
) -> tuple[Frame, Expression] | None:
    """The definition of a type alias, which must be read as a type and not as a value."""
    module: Scope | k.Broken | None
    if type(form) is forms.Attribute:
        owner = v.only(frame.evaluate(form.owner), k.Module)
        module, name = imports.scope_of(frame, owner) if owner else None, form.name
    elif type(form) is forms.Name:
        is_own = isinstance(frame.scope, FunctionScope) and form.id in frame.scope.bindings
        holder = frame.scope if is_own else frame.scope.holder(form.id)
        module, name = holder or frame.scope.module, form.id
    else:
        return None
    if not isinstance(module, Scope):
        return None
    for _ in range(_MAX_ALIAS_DEPTH):
        indexes = module.bindings.get(name, ())
        statement = module.slice(indexes[0], name)[0] if len(indexes) == 1 else None
        while type(statement) is forms.If and statement.branches[0].body and not statement.orelse:
            statement = statement.branches[0].body[0]
        value = statement.value if type(statement) is forms.Assign else None
        is_made = made_by_a_call and type(value) is forms.Call  # by NewType, TypeVar and the like
        if value and (is_made or isinstance(value, forms.Subscript | forms.Binary)):
            return frame.lazy(module, len(module.body)), value
        if type(statement) is not forms.ImportFrom:
            return None
        source = imports.import_module(frame.lazy(module, 0), statement.dotted, statement.level)
        loaded = imports.scope_of(frame, source)
        if not isinstance(loaded, ModuleScope):
            return None
        module = loaded
        name = next(each.name for each in statement.names if (each.alias or each.name) == name)
    return None


def _applied(frame: Frame, head: Atom, arguments: list[Expression], depth: int) -> Value:
    name = frame.solver.catalog.canonical(head.dotted) if type(head) is k.LibraryName else ""
    if name == "typing.Literal":
        return join_all(map(frame.evaluate, arguments))
    if name in _TRANSPARENT and arguments:
        return constraints.under(frame, _instances(frame, arguments[0], depth + 1), arguments[1:])
    typed = [each for each in arguments if type(each) is not forms.OtherLiteral]
    held = [_instances(frame, each, depth + 1) for each in typed]
    if name in _TRANSPARENT or name == "typing.Union":
        return join_all(held) or v.ANYTHING
    if name == "typing.Optional":
        return join(join_all(held) or v.ANYTHING, v.NONE)
    if name == "typing.Coroutine" and held:
        return held[-1]
    if name == "builtins.tuple" and held and len(held) == len(arguments):
        return c.sequence("tuple", held)
    if name == "builtins.type" and held:
        return join_all(map(v.class_of, held[0]))
    if name == "typing.Self":
        scope = frame.scope
        cls = scope.owner if isinstance(scope, FunctionScope) else scope
        return v.any_instance(cls, m.INEXACT) if isinstance(cls, ClassScope) else v.ANYTHING
    return extensions.or_a_subclass(frame, instance_of(frame, head, *held))


def instance_of(frame: Frame, cls: Atom, *held: Value) -> Value:
    """Any instance of a class, or of a subclass."""
    if type(cls) is k.Class:
        if "typing.TypedDict" in hierarchy.library_bases(frame, cls.scope):
            return frame.look_up(_TypedDict(cls.scope), cls.scope)
        instance = v.any_instance(cls.scope, hierarchy.inexact(frame, cls.scope))
        is_open = hierarchy.is_fitted_by_functions(cls.scope)
        return join(instance, v.ANYTHING) if is_open else instance
    if type(cls) is not k.LibraryName:
        return (cls,) if type(cls) is k.Broken else v.ANYTHING
    catalog = frame.solver.catalog
    name = catalog.canonical(cls.dotted)
    package, _, short = name.rpartition(".")
    if package == "builtins" and short in SCALARS:
        return SCALARS[short]
    if name == "typing.Iterator":
        return any_container("iterator", *held[:1])
    if package == "builtins" and short in CONTAINERS:
        return any_container(short, *held)
    if name == "collections.defaultdict":
        return v.marked(any_container("dict", *held), m.FILLS)
    if name == "collections.Counter":
        return any_container("dict", held[0] if held else v.ANYTHING, v.ANY_NUMBER)
    if catalog.is_owner(name) and name not in ("builtins.object", "builtins.type"):
        return (k.LibraryObject(name, held[-1] if held else (), (), m.only_if(held, m.INEXACT)),)
    return v.ANYTHING if package in ("typing", "builtins") else (k.Foreign(cls.dotted, m.REMOTE),)


class _TypedDict(Key, frozen=True):
    cls: ClassScope

    def compute(self, node: Node) -> Value:
        frame = _frame_at_the_end(node, self.cls)
        entries: dict[forms.Constant, Value] = {
            name: join(declared(frame, form, each), v.MISSING)
            for each in reversed(hierarchy.ancestors(frame, self.cls))
            for name, form in each.annotations.items()
        }
        return (c.mapping(entries, v.ANY_TEXT, v.ANY_DATA),)
