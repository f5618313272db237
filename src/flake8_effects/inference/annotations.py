"""Type annotations, which supply what flow does not."""

from flake8_effects.inference import classes, expressions, imports
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Frame
from flake8_effects.inference.graph import Solver
from flake8_effects.inference.joins import elements_of, is_run, join, join_all, normalise, repeat
from flake8_effects.inference.nodes import Node
from flake8_effects.inference.scopes import FunctionScope, ModuleScope, Scope
from flake8_effects.inference.values import Atom, Value
from flake8_effects.syntax.forms import Form

SCALARS: dict[str, Value] = {
    "str": v.ANY_TEXT,
    "bytes": v.any_text(v.BYTES),
    "int": v.ANY_NUMBER,
    "float": v.ANY_NUMBER,
    "bool": v.ANY_BOOL,
    "None": v.NOTHING,
    "data": v.one(v.DATA),
}
CONTAINERS = {"list": "list", "set": "set", "frozenset": "set", "tuple": "tuple", "dict": "dict"}
_VAGUE = (v.UNKNOWN, v.FOREIGN, v.DATA)
_IMPROVABLE = frozenset((*_VAGUE, v.SEQ, v.MAP, v.LIBRARY))
_TRANSPARENT = frozenset(
    f"typing.{name}"
    for name in ("Annotated", "Final", "ClassVar", "Required", "NotRequired", "Awaitable")
)
_ANY_ERROR = "builtins.Exception"
_MAX_ALIAS_DEPTH = 8


@v.remembered
def any_container(name: str, *held: Value) -> Value:
    if name == "dict":
        keys, values = held if len(held) == 2 else (v.ANYTHING, v.ANYTHING)
        return (c.mapping({}, keys, values),)
    return c.many(CONTAINERS.get(name, name), join_all(held) or v.ANYTHING)


def _header_frame(solver: Solver, node: Node, scope: Scope) -> Frame:
    """Where a function's annotations and defaults are evaluated."""
    parent = scope.parent
    assert parent is not None
    return Frame(solver, node, parent, len(parent.body))


def default_of(frame: Frame, scope: FunctionScope, form: Form) -> Value:
    if form[0] == "const":
        return v.constant(form[1])

    def compute(solver: Solver, node: Node) -> Value:
        value = expressions.evaluate(_header_frame(solver, node, scope), form)
        # A list or a dict that is written as a default is one object for all calls.
        return v.marked(value, v.SHARED) if form[0] in ("list", "dict", "set") else value

    return frame.solve(("default", scope, id(form)), scope, compute)


def declared(frame: Frame, form: Form, scope: Scope, header: bool = False) -> Value:
    """Any value of the type that `form` names."""

    def compute(solver: Solver, node: Node) -> Value:
        if header:
            return _instances(_header_frame(solver, node, scope), form, 0)
        return _instances(Frame(solver, node, scope, len(scope.body)), form, 0)

    return frame.solve(("annotation", scope, id(form)), scope, compute)


def narrowed(
    frame: Frame, value: Value, form: Form | None, scope: Scope, header: bool = False
) -> Value:
    """`value`, with what is unknown in it replaced by what the annotation says."""
    if form is None or not _is_improvable(value):
        return value
    return narrow(value, declared(frame, form, scope, header))


@v.remembered
def _is_improvable(value: Value) -> bool:
    return any(
        a.marks & v.SHARED or a.tag == _ANY_ERROR if a.kind == v.LIBRARY else a.kind in _IMPROVABLE
        for a in value
    )


@v.remembered
def narrow(value: Value, kinds: Value) -> Value:
    is_told = kinds and not any(atom.kind == v.UNKNOWN for atom in kinds)
    return normalise(
        [new for old in value for new in _narrow_atom(old, kinds)] if is_told else value
    )


def _narrow_atom(atom: Atom, kinds: Value) -> Value:
    kind = atom.kind
    if kind in _VAGUE or (kind == v.LIBRARY and atom.tag == _ANY_ERROR):
        if kind == v.DATA and any(each.kind > v.STR for each in kinds):
            return (atom,)
        if kind == v.FOREIGN and any(each.kind == v.FOREIGN for each in kinds):
            # `x: T = T()` says no more than the call does.
            others = tuple(each for each in kinds if not _is_made_by(atom, each))
            return (v.with_marks(atom, atom.marks | v.marks_within(others) & v.REMOTE),)
        return join_all(v.marked((each,), _passed_on(atom, each)) for each in kinds)
    alike = [each for each in kinds if each.kind == kind]
    if not alike or kind not in _IMPROVABLE:
        return (atom,)
    if kind == v.LIBRARY:
        held = alike[0].parts[0]
        typed = v.make(kind, atom.tag, (held, atom.parts[1]), atom.marks | v.INEXACT, atom.sites)
        return (typed if held and alike[0].tag == atom.tag else atom,)
    atom = c.opened(atom)
    if kind == v.MAP:
        keys, held = (join_all(each.parts[slot] for each in alike) for slot in (-2, -1))
        parts = [narrow(part, held) for part in atom.parts]
        parts[-2] = narrow(atom.parts[-2], keys)
        return (v.with_parts(atom, tuple(parts)),)
    shape = alike[0].parts
    if len(alike) == 1 and len(shape) == len(atom.parts) and c.is_fixed(shape + atom.parts):
        return (v.with_parts(atom, tuple(map(narrow, atom.parts, shape))),)
    held = join_all(elements_of(each.parts) for each in alike)
    return (v.with_parts(atom, tuple(_narrow_item(item, held) for item in atom.parts)),)


def _is_made_by(atom: Atom, kind: Atom) -> bool:
    return kind.kind == v.FOREIGN and bool(atom.tag == f"{kind.tag}()")


def _passed_on(vague: Atom, kind: Atom) -> int:
    """A request's context is handed over by the SDK, and is no input of the caller's."""
    if kind.kind == v.LIBRARY and kind.tag.endswith("Context") and vague.marks & v.INPUT:
        return v.SHARED
    return vague.marks & v.INHERITED


def _narrow_item(item: Value, kinds: Value) -> Value:
    if not is_run(item):
        return narrow(item, kinds)
    if item[0].kind == v.REPEAT:
        return repeat(*(_narrow_item(part, kinds) for part in item[0].parts))
    return item


def _instances(frame: Frame, form: Form, depth: int) -> Value:
    tag = form[0]
    if tag == "const":
        return v.NOTHING if form[1] is None else v.ANYTHING
    if tag == "binop":
        members = [form[1], *(operand for _, operand in form[2])]
        return join_all(_instances(frame, member, depth) for member in members)
    head = form[1] if tag == "index" else form
    if head[0] not in ("name", "attr") or depth > _MAX_ALIAS_DEPTH:
        return v.ANYTHING
    if alias := _alias(frame, head):
        return _instances(*alias, depth + 1)
    arguments = [] if tag != "index" else form[2][1] if form[2][0] == "tuple" else [form[2]]
    types = [atom for atom in expressions.evaluate(frame, head) if atom.kind != v.NONE]
    found = join_all(_applied(frame, atom, arguments, depth) for atom in types)
    # `Client = Any`, beside the real import, only keeps the annotation from failing at run time.
    return tuple(atom for atom in found if atom.kind != v.UNKNOWN) or v.ANYTHING


def _alias(frame: Frame, form: Form) -> tuple[Frame, Form] | None:
    """The definition of a type alias, which must be read as a type and not as a value."""
    if form[0] != "name" or frame.scope.holder(form[1]):
        return None
    module, name = frame.scope.module, form[1]
    for _ in range(_MAX_ALIAS_DEPTH):
        indexes = module.bindings.get(name, ())
        statement: Form = module.slice(indexes[0], name)[0] if len(indexes) == 1 else ["", 0]
        while statement[0] == "if" and statement[2][0][1] and not statement[3]:
            statement = statement[2][0][1][0]
        if statement[0] == "assign" and statement[3] and statement[3][0] in ("index", "binop"):
            return frame.lazy(module, len(module.body)), statement[3]
        if statement[0] != "from":
            return None
        (source,) = imports.import_module(frame.lazy(module, 0), statement[3], statement[2])
        is_file = source.kind == v.MODULE and isinstance(source.tag, str)
        loaded = imports.load_module(frame, source.tag) if is_file else None
        if not isinstance(loaded, ModuleScope):
            return None
        module, name = loaded, next(old for old, new in statement[4] if (new or old) == name)
    return None


def _applied(frame: Frame, head: Atom, arguments: list[Form], depth: int) -> Value:
    name = frame.solver.catalog.canonical(head.tag) if head.kind == v.REF else ""
    if name == "typing.Literal":
        return join_all(expressions.evaluate(frame, argument) for argument in arguments)
    if name in _TRANSPARENT:
        arguments = arguments[:1]
    held = [_instances(frame, each, depth + 1) for each in arguments if each[0] != "typed"]
    if name in _TRANSPARENT or name == "typing.Union":
        return join_all(held) or v.ANYTHING
    if name == "typing.Optional":
        return join(join_all(held) or v.ANYTHING, v.NOTHING)
    if name == "typing.Coroutine" and held:
        return held[-1]
    if name == "builtins.tuple" and held and len(held) == len(arguments):
        return c.sequence("tuple", held)
    if name == "builtins.type" and held:
        return join_all(classes.class_of(atom) for atom in held[0])
    if name == "typing.Self":
        return _self_type(frame.scope)
    return instance_of(frame, head, *held)


def _self_type(scope: Scope) -> Value:
    cls = scope.owner if isinstance(scope, FunctionScope) else scope
    if cls is None or isinstance(cls, ModuleScope):
        return v.ANYTHING
    return v.one(v.OBJECT, (cls, ()), (), v.INEXACT | v.UNTRACKED)


def instance_of(frame: Frame, cls: Atom, *held: Value) -> Value:
    """Any instance of a class, or of a subclass."""
    if cls.kind == v.CLASS:
        if "typing.TypedDict" in classes.library_bases(frame, cls.tag):
            return classes.typed_dict(frame, cls.tag)
        return v.one(v.OBJECT, (cls.tag, ()), (), classes.inexact(frame, cls.tag) | v.UNTRACKED)
    if cls.kind == v.BROKEN:
        return (cls,)
    if cls.kind != v.REF:
        return v.ANYTHING
    catalog = frame.solver.catalog
    name = catalog.canonical(cls.tag)
    package, _, short = name.rpartition(".")
    if package == "builtins" and short in SCALARS:
        return SCALARS[short]
    if name == "typing.Iterator":
        return any_container("iterator", *held[:1])
    if package == "builtins" and short in CONTAINERS:
        return any_container(short, *held)
    if catalog.is_owner(name) and name not in ("builtins.object", "builtins.type"):
        return v.one(v.LIBRARY, name, (held[-1] if held else (), ()), v.INEXACT if held else 0)
    if package in ("typing", "builtins"):
        return v.ANYTHING
    return v.one(v.FOREIGN, cls.tag, (), v.REMOTE)
