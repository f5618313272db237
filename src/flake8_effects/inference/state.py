"""State that outlives a call: what any code in the project may have put there."""

from collections.abc import Iterator

from flake8_effects.catalog.names import is_housekeeping_name
from flake8_effects.inference import annotations, classes, expressions, imports, registries
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Frame
from flake8_effects.inference.graph import Solver
from flake8_effects.inference.joins import blur, elements_of, join, join_all, normalise, repeat
from flake8_effects.inference.nodes import Node
from flake8_effects.inference.scopes import ClassScope, FunctionScope, ModuleScope, Scope, Write
from flake8_effects.inference.values import Atom, Value
from flake8_effects.project.mentions import Way
from flake8_effects.project.questions import (
    FilesMentioning,
    IsIndexed,
    NamesMentioned,
    UnitsMentioning,
)
from flake8_effects.project.sources import OUTLINE

Family = tuple[ClassScope, ...]
_CONSTRUCTORS = ("__init__", "__post_init__")
_ASSIGNING = ("assign", "aug")
_ADDING_ONE = ("append", "appendleft", "add", "insert")
_ADDING_MANY = ("extend", "extendleft", "update")


def share(value: Value, name: str) -> Value:
    return v.marked(value, v.SHARED | (v.CACHE_NAMED if is_housekeeping_name(name) else 0))


def scopes_that(frame: Frame, way: Way, name: str, paths: list[str]) -> Iterator[Scope]:
    """The outlines and outermost functions of these files that mention a name in some way."""
    for path in paths:
        keys = frame.ask(UnitsMentioning(path, way, name))
        module = imports.load_module(frame, path) if keys else None
        if isinstance(module, ModuleScope):
            for key in keys:
                scope = module if key == OUTLINE else imports.load_function(frame, module, key)
                if isinstance(scope, Scope):
                    yield scope


def files_that(frame: Frame, way: Way, name: str, home: Scope) -> list[str]:
    """Tests do not run in production, and vendored code knows nothing of the project."""
    tree, own = frame.solver.world.tree, home.module.path
    paths: list[str] = frame.ask(FilesMentioning(way, name))
    return [path for path in paths if tree.standing(path) in ("", tree.standing(own))]


def _among(frame: Frame, way: Way, name: str, paths: list[str]) -> list[str]:
    """Those of the files that may mention a name. Each question costs memory in every node."""
    mentioning = frame.ask(FilesMentioning(way, name))
    return [path for path in paths if path in mentioning or not frame.ask(IsIndexed(path))]


def _writes(frame: Frame, way: Way, name: str, paths: list[str]) -> list[Write]:
    return [w for scope in scopes_that(frame, way, name, paths) for w in scope.writes.get(name, ())]


def _is_global(scope: Scope, name: str) -> bool:
    if isinstance(scope, FunctionScope):
        local = name in scope.form["locals"] or scope.holder(name)
        return name in scope.form["globals"] or not local
    return isinstance(scope, ModuleScope)


def _can_change(value: Value) -> bool:
    return any(atom.kind in (v.SEQ, v.MAP) and atom.tag != "tuple" for atom in value)


def _is_definition(value: Value) -> bool:
    return bool(value) and all(
        atom.kind in (v.REF, v.MODULE, v.CLASS, v.FUNCTION, v.WRAPPED, v.BROKEN) for atom in value
    )


def settled_global(frame: Frame, module: ModuleScope, name: str, value: Value) -> Value:
    """A module's variable, given what the module's own body leaves in it."""
    path = module.path
    is_rebound = f" {name} " in frame.ask(NamesMentioned(path, "globals"))
    rebinding = scopes_that(frame, "globals", name, [path] if is_rebound else [])
    writes = [
        write
        for scope in rebinding
        for write in scope.writes.get(name, ())
        if write.how in _ASSIGNING and write.owner is None and write.scope is not module
        if _is_global(write.scope, name)
    ]
    if _is_definition(value) and not writes:
        return share(value, name)
    is_imported = any(module.body[i][0] == "from" for i in module.bindings.get(name, ()))
    if value and not is_imported:
        way: Way = "writes" if _can_change(value) else "writes-from-outside"
        own = _among(frame, way, name, [path])
        paths = list(dict.fromkeys([*own, *files_that(frame, way, name, module)]))
        found = _writes(frame, way, name, paths)
        writes += [write for write in found if _writes_global(frame, write, module, name)]
    value = share(_settle(frame, name, value, writes), name)
    return annotations.narrowed(frame, value, module.annotations.get(name), module)


def _writes_global(frame: Frame, write: Write, module: ModuleScope, name: str) -> bool:
    if write.owner is None:
        home = write.scope.module
        if write.how in _ASSIGNING or write.scope is module or not _is_global(write.scope, name):
            return False
        return home is module or not any(
            home.body[index][0] == "assign" for index in home.bindings.get(name, ())
        )
    if _is_on_receiver(write):
        return False
    return any(atom.kind == v.MODULE for atom in _evaluate(frame, write, write.owner))


def settled_variable(frame: Frame, holder: FunctionScope, name: str, value: Value) -> Value:
    """A variable that closures share after its function has returned."""
    writes = [write for write in inner_writes(holder, name) if write.how not in _ASSIGNING]
    if not writes:
        return share(value, name)
    return frame.solve(
        ("closure", holder, name, value),
        holder,
        lambda solver, node: share(_settle(Frame(solver, node, holder), name, value, writes), name),
    )


def inner_writes(holder: FunctionScope, name: str) -> list[Write]:
    """What nested functions do to one of a function's variables."""
    return [
        write
        for write in holder.writes.get(name, ())
        if isinstance(write.scope, FunctionScope) and write.owner is None
        if name not in write.scope.form["locals"] and write.scope.holder(name) is holder
    ]


def rebound(frame: Frame, holder: FunctionScope, name: str) -> Value:
    """What nested functions may assign to a variable through `nonlocal`."""
    writes = [write for write in inner_writes(holder, name) if write.how in _ASSIGNING]
    return frame.solve(
        ("rebound", holder, name),
        holder,
        lambda solver, node: _settle(Frame(solver, node, holder), name, (), writes),
    )


def field(frame: Frame, owner: Atom, name: str, known: Value) -> Value:
    """An attribute of a class or an instance, given what is `known` to have been put there."""
    cls: ClassScope = owner.tag if owner.kind == v.CLASS else owner.tag[0]
    inexact = bool(owner.marks & v.INEXACT)
    built = owner.kind == v.CLASS or not owner.marks & v.UNTRACKED
    family = classes.family(frame, cls, inexact)

    def compute(solver: Solver, node: Node) -> Value:
        inner = Frame(solver, node, cls)
        paths = list(dict.fromkeys(each.module.path for each in family))
        writes = [
            write
            for write in _own_writes(inner, family, name, paths)
            if not (built and known and write.scope.name in _CONSTRUCTORS)
        ]
        value = _settle(inner, name, known, writes)
        is_open = any(atom.kind == v.UNKNOWN for atom in value)
        if not value or (not is_open and any(map(_may_be_replaced, value))):
            value = _poked(inner, family, name, value)
        return value

    solver = frame.solver if frame.solver.is_shallow else frame.solver.values
    key = ("field", family, built, name, known)
    value = frame.value_of(solver.solve(frame.node, key, cls, compute))
    if each := _annotating(family, name):
        value = v.marked(value or v.ANYTHING, owner.marks & v.OWNED)
        return annotations.narrowed(frame, value, each.annotations[name], each)
    return value


@v.remembered
def _annotating(family: Family, name: str) -> ClassScope | None:
    return next((each for each in family if name in each.annotations), None)


def _poked(frame: Frame, family: Family, name: str, value: Value) -> Value:
    """A field's value, with what code outside its class may assign to it."""
    paths = files_that(frame, "writes-from-outside", name, frame.scope)
    if frame.solver.is_shallow:
        return join(value, v.unknown(v.UNSURE)) if paths else value
    outside = Frame(frame.solver.shallow, frame.node, frame.scope)
    pokes = _writes(frame, "writes-from-outside", name, paths)
    return _settle(
        outside, name, value, [w for w in pokes if _pokes(outside, w, family, bool(value))]
    )


def _may_be_replaced(atom: Atom) -> bool:
    """Whether an assignment from outside the class could change a conclusion."""
    is_code = atom.kind >= v.FUNCTION or atom.kind in (v.REF, v.CLASS)
    return is_code or v.is_constant(atom) or atom.kind in (v.SEQ, v.MAP, v.OBJECT)


def _own_writes(frame: Frame, family: Family, name: str, paths: list[str]) -> Iterator[Write]:
    for path in _among(frame, "writes", name, paths) if len(paths) > 1 else paths:
        for key in frame.ask(UnitsMentioning(path, "writes", name)):
            cls = next((each for each in family if _holds_unit(each, path, key)), None)
            if cls is None:
                continue
            scope = cls if cls.unit else imports.load_function(frame, cls.module, key)
            if isinstance(scope, Scope):
                yield from filter(_is_on_receiver, scope.writes.get(name, ()))


def _holds_unit(cls: ClassScope, path: str, key: str) -> bool:
    if cls.module.path != path or key == OUTLINE:
        return False
    return cls.unit == key or cls.module.stubs[key][0] is cls


def _is_on_receiver(write: Write) -> bool:
    if write.owner is None or write.owner[0] != "name":
        return False
    name, scope = write.owner[1], write.scope
    if not (isinstance(scope, FunctionScope) and name in scope.form["locals"]):
        scope = scope.holder(name) or scope
    return isinstance(scope, FunctionScope) and scope.receiver == name


def _pokes(frame: Frame, write: Write, family: Family, is_declared: bool) -> bool:
    if write.owner is None or _is_on_receiver(write):
        return False
    for owner in _evaluate(frame, write, write.owner):
        atom = classes.instance_behind(owner) or owner
        if atom.kind in (v.OBJECT, v.CLASS):
            if (atom.tag if atom.kind == v.CLASS else atom.tag[0]) in family:
                return True
        elif atom.kind == v.UNKNOWN and is_declared:
            return True
    return False


def _evaluate(frame: Frame, write: Write, form: list[object]) -> Value:
    return expressions.evaluate(frame.lazy(write.scope, write.statement), form)


def _settle(frame: Frame, name: str, value: Value, writes: list[Write]) -> Value:
    for write in writes:
        if write.how == "aug":
            value = join(blur(value), blur(_evaluate(frame, write, write.operands[0])))
        elif write.how == "assign":
            assigned = _evaluate(frame, write, write.operands[0]) if write.operands else v.ANYTHING
            value = join(value, assigned)
    changes = [write for write in writes if write.how not in _ASSIGNING]
    if not changes or not _can_change(value):
        return value
    return normalise(
        _filled(frame, name, atom, changes) if _can_change((atom,)) else atom for atom in value
    )


def _filled(frame: Frame, name: str, atom: Atom, changes: list[Write]) -> Atom:
    """A container after any number of these changes, in any order."""
    hows = {write.how for write in changes}
    if "nested" in hows:
        atom = v.with_parts(atom, tuple(map(_loosened, atom.parts)))
    if atom.kind == v.MAP and "remove" in hows:
        atom = c.without_entry(atom, v.ANYTHING)
    if atom.kind == v.SEQ and atom.parts and hows - {"append", "extend", "add", "update", "nested"}:
        atom = v.with_parts(atom, (repeat(elements_of(atom.parts)),))
    for write in changes:
        for addition in registries.additions(frame, name, write) or _any_additions(
            frame, atom, write
        ):
            if atom.kind == v.SEQ == addition.kind:
                atom = v.with_parts(atom, c.bounded(atom.parts + addition.parts))
            elif atom.kind == v.MAP == addition.kind:
                atom = c.updated(atom, (c.without_entry(addition, v.ANYTHING),))
    return atom


def _any_additions(frame: Frame, container: Atom, write: Write) -> Value:
    if write.how in ("nested", "remove", "sort", "reverse"):
        return ()
    operands = [_evaluate(frame, write, form) for form in write.operands]
    if write.how in _ADDING_MANY and container.kind == v.MAP:
        added = c.updated(c.mapping({}), operands[0])
        return (v.with_parts(added, tuple(map(_loosened, added.parts))),)
    if write.how in _ADDING_MANY:
        return c.many("list", _loosened(expressions.elements(frame, operands[0], 0)))
    if container.kind == v.SEQ:
        return c.many("list", _loosened(operands[-1]))
    if write.how in _ADDING_ONE:
        return ()
    held = _loosened(operands[-1]) if len(operands) > 1 else v.NOTHING
    return (c.with_entry(c.mapping({}), operands[0], held),)


def _loosened(value: Value) -> Value:
    """A stored container can be changed through any alias, so nothing in it is certain."""
    return join_all(map(_loosened_atom, value))


def _loosened_atom(atom: Atom) -> Value:
    if atom.kind == v.MAP:
        return (
            c.with_entry(atom, v.ANY_TEXT, blur(v.present(join_all(atom.parts))) or v.ANYTHING),
        )
    if atom.kind == v.SEQ and atom.tag != "tuple":
        held = elements_of(atom.parts)
        return (v.with_parts(atom, (repeat(join(held, blur(held)) or v.ANYTHING),)),)
    return (atom,)
