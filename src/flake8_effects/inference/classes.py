"""Class hierarchies: method resolution order, subclasses anywhere in the project, and members."""

from collections.abc import Callable
from typing import Any

from flake8_effects.catalog.library import Catalog
from flake8_effects.inference import annotations, expressions, imports, names, state
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Frame
from flake8_effects.inference.graph import Solver
from flake8_effects.inference.joins import join_all
from flake8_effects.inference.nodes import Node
from flake8_effects.inference.scopes import ClassScope, FunctionScope, ModuleScope
from flake8_effects.inference.values import Atom, Value
from flake8_effects.inference.walking import last_name
from flake8_effects.project.mentions import Way
from flake8_effects.project.questions import FilesMentioning

_EMPTY_BASES = frozenset({"builtins.object", "typing.Generic", "abc.ABC"})


def _cached(
    frame: Frame, key: tuple[Any, ...], cls: ClassScope, make: Callable[[Frame], Any]
) -> Any:
    """The result of `make`, or None while it is being worked out."""
    if known := frame.known(key):
        return known.extra

    def compute(solver: Solver, node: Node) -> Value:
        assert cls.parent is not None
        statement = cls.parent.index_of(cls.at)
        node.extra = make(Frame(solver, node, cls.parent, statement))
        return ()

    node = frame.solver.values.solve(frame.node, key, cls, compute)
    return node.extra if node.done else None


def lineage(frame: Frame, cls: ClassScope) -> tuple[Atom, ...]:
    """The method resolution order. Bases from outside the project are REF, UNKNOWN or BROKEN."""
    if known := frame.known(("lineage", cls)):
        return known.extra  # type: ignore[no-any-return]
    itself = v.make(v.CLASS, cls)

    def make(inner: Frame) -> tuple[Atom, ...]:
        bases = [atom for form in cls.bases for atom in expressions.evaluate(inner, form)]
        bases = [each for atom in bases if (each := _as_base(inner, atom))]
        lines = [list(lineage(inner, b.tag)) if b.kind == v.CLASS else [b] for b in bases]
        return (itself, *_linearised([*lines, bases]))

    found: tuple[Atom, ...] | None = _cached(frame, ("lineage", cls), cls, make)
    return found or (itself, *(v.ANYTHING if cls.bases else ()))


def _as_base(frame: Frame, atom: Atom) -> Atom | None:
    if atom.kind == v.REF:
        name = frame.solver.catalog.canonical(atom.tag)
        return None if name in _EMPTY_BASES else v.make(v.REF, name)
    if atom.kind == v.LIBRARY:  # made by a factory, such as declarative_base()
        return v.make(v.REF, atom.tag)
    if atom.kind in (v.CLASS, v.BROKEN):
        return v.make(atom.kind, atom.tag)
    return None if atom.kind == v.NONE else v.ANYTHING[0]


def _linearised(lines: list[list[Atom]]) -> list[Atom]:
    order: list[Atom] = []
    while lines := [line for line in lines if line]:
        heads = (line[0] for line in lines if not any(line[0] in other[1:] for other in lines))
        order.append(next(heads, lines[0][0]))
        lines = [[atom for atom in line if atom is not order[-1]] for line in lines]
    return order


def ancestors(frame: Frame, cls: ClassScope) -> tuple[ClassScope, ...]:
    return _project_classes(lineage(frame, cls))


@v.remembered
def _project_classes(line: tuple[Atom, ...]) -> tuple[ClassScope, ...]:
    return tuple(atom.tag for atom in line if atom.kind == v.CLASS)


def library_bases(frame: Frame, cls: ClassScope) -> tuple[str, ...]:
    return _library_classes(frame.solver.catalog, lineage(frame, cls))


@v.remembered
def _library_classes(catalog: Catalog, line: tuple[Atom, ...]) -> tuple[str, ...]:
    return tuple(name for a in line if a.kind == v.REF for name in catalog.ancestors(a.tag))


def is_protocol(cls: ClassScope) -> bool:
    return "Protocol" in map(last_name, cls.bases)


def subclasses(frame: Frame, cls: ClassScope) -> tuple[Atom, ...]:
    """Each class below this one, or that fits its protocol; BROKEN for a file that may have one."""

    def make(inner: Frame) -> tuple[Atom, ...]:
        found = _children(inner, cls) + (_implementers(inner, cls) if is_protocol(cls) else [])
        below = [each for a in found if a.kind == v.CLASS for each in subclasses(inner, a.tag)]
        return tuple(dict.fromkeys(found + below))

    return _cached(frame, ("subclasses", cls), cls, make) or ()


def inexact(frame: Frame, cls: ClassScope) -> int:
    """The mark for "this class or a subclass", which a class with none can do without."""
    return v.INEXACT if subclasses(frame, cls) else 0


def _classes_in(frame: Frame, path: str, way: Way, name: str) -> list[ClassScope] | Value:
    module = imports.load_module(frame, path)
    if not isinstance(module, ModuleScope):
        return module
    scopes = dict.fromkeys([module, *state.scopes_that(frame, way, name, [path])])
    return [s for scope in scopes for s in scope.with_descendants() if isinstance(s, ClassScope)]


def _children(frame: Frame, cls: ClassScope) -> list[Atom]:
    spellings = [cls.name]
    for spelling in spellings:
        for path in state.files_that(frame, "renames", spelling, cls):
            module = imports.load_module(frame, path)
            if isinstance(module, ModuleScope):
                spellings += [new for new in _renamings(module, spelling) if new not in spellings]
    children: list[Atom] = []
    for spelling in spellings:
        for path in dict.fromkeys(
            [cls.module.path, *state.files_that(frame, "extends", spelling, cls)]
        ):
            for each in _classes_in(frame, path, "extends", spelling):
                if isinstance(each, Atom):
                    children.append(each)
                elif spelling in map(last_name, each.bases) and cls in ancestors(frame, each)[1:]:
                    children.append(v.make(v.CLASS, each))
    return children


def _renamings(module: ModuleScope, name: str) -> list[str]:
    found = []
    for _, statement in module.statements:
        if statement[0] == "from":
            found += [alias for old, alias in statement[4] if old == name and alias]
        elif statement[0] == "assign" and statement[3] and last_name(statement[3]) == name:
            found += [target[1] for target in statement[2] if target[0] == "name"]
    return found


def _implementers(frame: Frame, protocol: ClassScope) -> list[Atom]:
    methods = [
        s[2] if s[0] == "stub" else s[2]["name"] for s in protocol.body if s[0] in ("stub", "def")
    ]
    if not methods:
        return []
    rarest = min(methods, key=lambda name: len(frame.ask(FilesMentioning("defines", name))))
    found: list[Atom] = []
    for path in state.files_that(frame, "defines", rarest, protocol):
        module = imports.load_module(frame, path)
        if not isinstance(module, ModuleScope):
            found += module
            continue
        for each in module.with_descendants():
            if isinstance(each, ClassScope) and rarest in each.bindings and not is_protocol(each):
                kin = [v.make(v.CLASS, each), *subclasses(frame, each)]
                fitting = [a for a in kin if a.kind == v.CLASS and _has_all(frame, a.tag, methods)]
                found += (
                    fitting if len(methods) > 1 or _is_alike(frame, protocol, each, rarest) else []
                )
    return found


def _is_alike(frame: Frame, protocol: ClassScope, cls: ClassScope, name: str) -> bool:
    """Whether a method's annotations let it be the protocol's only method of that name."""
    ours, theirs = (first_function(own_member(frame, each, name)) for each in (protocol, cls))
    if ours is None or theirs is None:
        return True
    for wanted, given in zip(ours.form["params"][1:], theirs.form["params"][1:], strict=False):
        if wanted[2] and given[2]:
            kinds = [
                annotations.declared(frame, p[2], f, header=True)
                for p, f in ((wanted, ours), (given, theirs))
            ]
            if all(atom.kind == v.OBJECT for each in kinds for atom in each) and not any(
                b.tag[0] in ancestors(frame, a.tag[0]) or is_protocol(b.tag[0])
                for a in kinds[0]
                for b in kinds[1]
            ):
                return False
    return True


def _has_all(frame: Frame, cls: ClassScope, methods: list[str]) -> bool:
    line = ancestors(frame, cls)
    return all(any(name in each.bindings for each in line) for name in methods)


def family(frame: Frame, cls: ClassScope, inexact: bool) -> tuple[ClassScope, ...]:
    """The classes whose methods an instance may run."""

    def make(inner: Frame) -> tuple[ClassScope, ...]:
        below = [a.tag for a in subclasses(inner, cls) if a.kind == v.CLASS] if inexact else []
        return tuple(dict.fromkeys(a for each in (cls, *below) for a in ancestors(inner, each)))

    found: tuple[ClassScope, ...] | None = _cached(frame, ("family", cls, inexact), cls, make)
    return found or (cls,)


def definers(frame: Frame, cls: ClassScope, inexact: bool, name: str) -> tuple[Atom, ...]:
    """The classes whose `name` an instance may get; ABSENT where the project defines none."""

    def make(inner: Frame) -> tuple[Atom, ...]:
        below = subclasses(inner, cls) if inexact else ()
        found = [first_definer(inner, lineage(inner, cls), name)]
        for each in below:
            line = lineage(inner, each.tag) if each.kind == v.CLASS else ()
            found.append(first_definer(inner, line, name) if line else each)
        return tuple(dict.fromkeys(found))

    found: tuple[Atom, ...] | None = _cached(frame, ("definers", cls, inexact, name), cls, make)
    return found or (first_definer(frame, lineage(frame, cls), name),)


def first_definer(frame: Frame, line: tuple[Atom, ...], name: str) -> Atom:
    catalog = frame.solver.catalog
    for atom in line:
        if atom.kind == v.CLASS and name in atom.tag.assigned:
            return atom
        if atom.kind == v.REF and name != "__init__" and catalog.calls(atom.tag, name):
            return atom
    return v.MISSING[0]


def own_member(frame: Frame, cls: ClassScope, name: str) -> Value:
    return names.variable(frame, cls, name, len(cls.body)) or ()


def function_in(atom: Atom) -> FunctionScope | None:
    """The `def` that a callable stands for."""
    if atom.kind == v.FUNCTION or (atom.kind == v.WRAPPED and atom.tag[0]):
        scope: FunctionScope = atom.tag if atom.kind == v.FUNCTION else atom.tag[0]
        return scope
    if atom.kind in (v.WRAPPED, v.BOUND, v.PARTIAL, v.DESCRIPTOR) and atom.parts[0]:
        return function_in(atom.parts[0][0])
    return None


def instance_behind(atom: Atom) -> Atom | None:
    """The instance that a decorator gave in place of a function."""
    if atom.kind != v.WRAPPED or atom.tag[1] or len(atom.parts[0]) != 1:
        return None
    (inner,) = v.marked(atom.parts[0], atom.marks & v.OWNERSHIP)
    return inner if inner.kind == v.OBJECT else None


def first_function(value: Value) -> FunctionScope | None:
    return next(filter(None, map(function_in, value)), None)


def is_abstract(function: FunctionScope | None) -> bool:
    if function is None or not isinstance(function.parent, ClassScope) or not function.is_stub:
        return False
    declared = "abstractmethod" in function.decorator_names or is_protocol(function.parent)
    return declared or bool(function.body)


def class_of(atom: Atom) -> Value:
    if atom.kind == v.OBJECT:
        return v.one(v.CLASS, atom.tag[0], (), atom.marks & v.INEXACT)
    return v.one(v.REF, atom.tag) if atom.kind == v.LIBRARY else v.ANYTHING


def typed_dict(frame: Frame, cls: ClassScope) -> Value:
    def compute(solver: Solver, node: Node) -> Value:
        inner = Frame(solver, node, cls, len(cls.body))
        entries = {
            name: join_all([annotations.declared(inner, form, each), v.MISSING])
            for each in reversed(ancestors(inner, cls))
            for name, form in each.annotations.items()
        }
        return (c.mapping(entries, v.ANY_TEXT, v.one(v.DATA)),)

    return frame.solve(("typed dict", cls), cls, compute)
