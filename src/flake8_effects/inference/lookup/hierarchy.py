"""Class hierarchies: method resolution order, subclasses anywhere in the project, and members."""

from flake8_effects.catalog.library import Catalog
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.lookup import annotations, names
from flake8_effects.inference.lookup.search import files_that, load_module, scopes_that
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Node, Query
from flake8_effects.inference.symbols.scopes import ClassScope, ModuleScope, Scope
from flake8_effects.project.questions import FilesMentioning
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import last_name

Family = tuple[ClassScope, ...]
Lineage = tuple[Atom, ...]  # bases from outside the project are LibraryName, Unknown or Broken
_EMPTY_BASES = frozenset({"builtins.object", "typing.Generic", "abc.ABC"})


def _defining_frame(node: Node, cls: ClassScope) -> Frame:
    return Frame(node, cls.parent, cls.parent.index_of(cls.at))


class _Lineage(Query[Lineage], frozen=True):
    cls: ClassScope

    def answer(self, node: Node) -> Lineage:
        frame = _defining_frame(node, self.cls)
        written = [atom for form in self.cls.bases for atom in frame.evaluate(form)]
        bases = [each for atom in written if (each := _as_base(frame, atom))]
        lines = [list(lineage(frame, b.scope)) if type(b) is k.Class else [b] for b in bases]
        return (k.Class(self.cls), *_linearised([*lines, bases]))


def lineage(frame: Frame, cls: ClassScope) -> Lineage:
    """The method resolution order."""
    return frame.query(_Lineage(cls), cls) or (k.Class(cls), *(v.ANYTHING if cls.bases else ()))


def _as_base(frame: Frame, atom: Atom) -> Atom | None:
    match atom:
        case k.LibraryName():
            name = frame.solver.catalog.canonical(atom.dotted)
            return None if name in _EMPTY_BASES else k.LibraryName(name)
        case k.LibraryObject():  # made by a factory, such as declarative_base()
            return k.LibraryName(atom.type_name)
        case k.Class() | k.Broken():
            return atom.with_marks(m.NONE)
        case k.Null():
            return None
    return k.Unknown()


def _linearised(lines: list[list[Atom]]) -> list[Atom]:
    order: list[Atom] = []
    while lines := [line for line in lines if line]:
        heads = (line[0] for line in lines if not any(line[0] in other[1:] for other in lines))
        order.append(next(heads, lines[0][0]))
        lines = [[atom for atom in line if atom is not order[-1]] for line in lines]
    return order


def ancestors(frame: Frame, cls: ClassScope) -> Family:
    return project_classes(lineage(frame, cls))


@memoised
def project_classes(line: Lineage) -> Family:
    return tuple(atom.scope for atom in line if type(atom) is k.Class)


def library_bases(frame: Frame, cls: ClassScope) -> tuple[str, ...]:
    return _library_classes(frame.solver.catalog, lineage(frame, cls))


@memoised
def _library_classes(catalog: Catalog, line: Lineage) -> tuple[str, ...]:
    bases = v.of_kind(line, k.LibraryName)
    return tuple(name for base in bases for name in catalog.ancestors(base.dotted))


class _Subclasses(Query[Value], frozen=True):
    cls: ClassScope

    def answer(self, node: Node) -> Value:
        frame, cls = _defining_frame(node, self.cls), self.cls
        found = (*_children(frame, cls), *(_implementers(frame, cls) if cls.is_protocol else ()))
        below = [each for child in project_classes(found) for each in subclasses(frame, child)]
        return tuple(dict.fromkeys((*found, *below)))


def subclasses(frame: Frame, cls: ClassScope) -> Value:
    """Each class below this one, or that fits its protocol; Broken for a file that may have one."""
    return frame.query(_Subclasses(cls), cls) or ()


def inexact(frame: Frame, cls: ClassScope) -> Marks:
    """The mark for "this class or a subclass", which a class with none can do without."""
    return m.INEXACT if subclasses(frame, cls) else m.NONE


def _children(frame: Frame, cls: ClassScope) -> list[Atom]:
    return [
        each
        for each in classes_extending(frame, cls.name, cls)
        if type(each) is not k.Class or cls in ancestors(frame, each.scope)[1:]
    ]


def classes_extending(frame: Frame, name: str, home: Scope) -> list[Atom]:
    """The classes with a base of this name, or of another name for it."""
    spellings = [name]
    for spelling in spellings:
        for path in files_that(frame, "renames", spelling, home):
            module = load_module(frame, path)
            if isinstance(module, ModuleScope):
                spellings += [new for new in renamings(module, spelling) if new not in spellings]
    children: list[Atom] = []
    for spelling in spellings:
        for path in dict.fromkeys(
            [home.module.path, *files_that(frame, "extends", spelling, home)]
        ):
            children += _children_in(frame, path, spelling)
    return children


def _children_in(frame: Frame, path: str, spelling: str) -> list[Atom]:
    module = load_module(frame, path)
    if not isinstance(module, ModuleScope):
        return [module]
    return [
        k.Class(each)
        for scope in dict.fromkeys([module, *scopes_that(frame, "extends", spelling, [path])])
        for each in scope.with_descendants()
        if isinstance(each, ClassScope) and spelling in map(last_name, each.bases)
    ]


def renamings(module: ModuleScope, name: str) -> list[str]:
    found = []
    for _, each in module.statements:
        if type(each) is forms.ImportFrom:
            found += [one.alias for one in each.names if one.name == name and one.alias]
        elif type(each) is forms.Assign and each.value and last_name(each.value) == name:
            found += [target.id for target in each.targets if type(target) is forms.Name]
    return found


def _implementers(frame: Frame, protocol: ClassScope) -> list[Atom]:
    methods = [
        each.name if isinstance(each, forms.Stub) else each.function.name
        for each in protocol.body
        if isinstance(each, forms.Stub | forms.Def)
    ]
    if not methods:
        return []
    rarest = min(methods, key=lambda name: len(frame.ask(FilesMentioning("defines", name))))
    found: list[Atom] = []
    for path in files_that(frame, "defines", rarest, protocol):
        module = load_module(frame, path)
        if not isinstance(module, ModuleScope):
            found.append(module)
            continue
        for each in module.with_descendants():
            if isinstance(each, ClassScope) and rarest in each.bindings and not each.is_protocol:
                kin = [each, *project_classes(subclasses(frame, each))]
                fitting = [k.Class(cls) for cls in kin if _has_all(frame, cls, methods)]
                if len(methods) > 1 or _is_alike(frame, protocol, each, rarest):
                    found += fitting
    return found


def _is_alike(frame: Frame, protocol: ClassScope, cls: ClassScope, name: str) -> bool:
    """Whether a method's annotations let it be the protocol's only method of that name."""
    ours, theirs = (v.first_function(own_member(frame, each, name)) for each in (protocol, cls))
    if ours is None or theirs is None:
        return True
    for wanted, given in zip(ours.form.parameters[1:], theirs.form.parameters[1:], strict=False):
        if not (wanted.annotation and given.annotation):
            continue
        passed = annotations.declared(frame, wanted.annotation, ours, header=True)
        taken = annotations.declared(frame, given.annotation, theirs, header=True)
        if all(type(atom) is k.Instance for atom in passed + taken) and not any(
            b.scope in ancestors(frame, a.scope) or b.scope.is_protocol
            for a in v.of_kind(passed, k.Instance)
            for b in v.of_kind(taken, k.Instance)
        ):
            return False
    return True


def _has_all(frame: Frame, cls: ClassScope, methods: list[str]) -> bool:
    line = ancestors(frame, cls)
    return all(any(name in each.bindings for each in line) for name in methods)


class _Family(Query[Family], frozen=True):
    cls: ClassScope
    is_inexact: bool

    def answer(self, node: Node) -> Family:
        frame = _defining_frame(node, self.cls)
        below = project_classes(subclasses(frame, self.cls)) if self.is_inexact else ()
        return tuple(dict.fromkeys(a for cls in (self.cls, *below) for a in ancestors(frame, cls)))


def family(frame: Frame, owner: k.Class | k.Instance) -> Family:
    """The classes whose methods it may run."""
    cls = owner.scope
    return frame.query(_Family(cls, bool(owner.marks & m.INEXACT)), cls) or (cls,)


class Definers(Query[Value], frozen=True):
    cls: ClassScope
    is_inexact: bool
    name: str

    def answer(self, node: Node) -> Value:
        frame = _defining_frame(node, self.cls)
        below = subclasses(frame, self.cls) if self.is_inexact else ()
        found = [
            first_definer(frame, lineage(frame, each.scope), self.name)
            if type(each) is k.Class
            else each
            for each in (k.Class(self.cls), *below)
        ]
        return tuple(dict.fromkeys(found))


def definers(frame: Frame, owner: k.Class | k.Instance, name: str) -> Value:
    """The classes whose `name` it may get; ABSENT where the project defines none."""
    cls = owner.scope
    found = frame.query(Definers(cls, bool(owner.marks & m.INEXACT), name), cls)
    return found or (first_definer(frame, lineage(frame, cls), name),)


def first_definer(frame: Frame, line: Lineage, name: str) -> Atom:
    catalog = frame.solver.catalog
    for atom in line:
        if type(atom) is k.Class and name in atom.scope.assigned:
            return atom
        if type(atom) is k.LibraryName and name != "__init__" and catalog.calls(atom.dotted, name):
            return atom
    return v.ABSENT


def own_member(frame: Frame, cls: ClassScope, name: str) -> Value:
    return names.variable(frame, cls, name, len(cls.body)) or ()
