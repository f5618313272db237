"""Class hierarchies: method resolution order, subclasses anywhere in the project, and members."""

from collections.abc import Sequence
from itertools import islice, product
from typing import NamedTuple

from flake8_effects.catalog.library import Catalog
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.lookup import annotations, class_search, names
from flake8_effects.inference.lookup.search import files_that, load_module
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Node, Query
from flake8_effects.inference.symbols.scopes import ClassScope, ModuleScope
from flake8_effects.project.questions import FilesMentioning
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import last_name

Family = tuple[ClassScope, ...]
Lineage = tuple[Atom, ...]  # bases from outside the project are LibraryName, Unknown or Broken
_MOST_CHOICES = 32
_EMPTY_BASES = frozenset({"builtins.object", "typing.Generic", "abc.ABC"})


def _defining_frame(node: Node, cls: ClassScope) -> Frame:
    return Frame(node, cls.parent, cls.parent.index_of(cls.at))


class _Orders(NamedTuple):
    whole: Lineage
    each: tuple[Lineage, ...]  # one for each choice of bases


class _Lineage(Query[_Orders], frozen=True):
    cls: ClassScope

    def answer(self, node: Node) -> _Orders:
        frame, cls = _defining_frame(node, self.cls), self.cls
        bases = [[_of_a_base(frame, atom) for atom in frame.evaluate(form)] for form in cls.bases]
        whole = _below(cls, [each.whole for choices in bases for each in choices])
        options = [[line for each in choices for line in each.each] for choices in bases if choices]
        if all(len(lines) == 1 for lines in options):
            return _Orders(whole, (whole,))
        picks = islice(product(*options), _MOST_CHOICES)
        return _Orders(whole, tuple(dict.fromkeys(_below(cls, lines) for lines in picks)))


def _below(cls: ClassScope, lines: Sequence[Lineage]) -> Lineage:
    bases = [line[0] for line in lines if line]
    return (k.Class(cls), *_linearised([*map(list, lines), bases]))


def _of_a_base(frame: Frame, atom: Atom) -> _Orders:
    base = _as_base(frame, atom)
    if type(base) is k.Class:
        return _orders(frame, base.scope)
    line = (base,) if base else ()
    return _Orders(line, (line,))


def _orders(frame: Frame, cls: ClassScope) -> _Orders:
    if found := frame.query(_Lineage(cls), cls):
        return found
    line = (k.Class(cls), *(v.ANYTHING if cls.bases else ()))
    return _Orders(line, (line,))


def lineage(frame: Frame, cls: ClassScope) -> Lineage:
    """The method resolution order. Where a base is one of several, it has them all."""
    return _orders(frame, cls).whole


def lineages(frame: Frame, cls: ClassScope) -> tuple[Lineage, ...]:
    """Each order that it may have, where `try` or `if` picks a base."""
    return _orders(frame, cls).each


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
        fitting = _implementers(frame, cls) if cls.is_protocol else _registered(frame, cls)
        found = (*_children(frame, cls), *fitting)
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
        for each in class_search.classes_extending(frame, cls.name, cls)
        if type(each) is not k.Class or cls in ancestors(frame, each.scope)[1:]
    ]


def _registered(frame: Frame, cls: ClassScope) -> Value:
    line = ancestors(frame, cls)
    is_abstract = any(each.keywords or "ABC" in map(last_name, each.bases) for each in line)
    if not is_abstract or any("register" in each.bindings for each in line):
        return ()
    return tuple(class_search.virtual_subclasses(frame, cls))


def _methods(protocol: ClassScope) -> list[str]:
    return [
        each.name if isinstance(each, forms.Stub) else each.function.name
        for each in protocol.body
        if isinstance(each, forms.Stub | forms.Def)
    ]


def is_fitted_by_functions(cls: ClassScope) -> bool:
    return cls.is_protocol and len(cls.bases) == 1 and set(_methods(cls)) == {"__call__"}


def _implementers(frame: Frame, protocol: ClassScope) -> list[Atom]:
    methods = _methods(protocol)
    if not methods:
        return []
    rarest = min(methods, key=lambda name: len(frame.ask(FilesMentioning("defines", name))))
    found: list[Atom] = []
    for path in files_that(frame, "defines", rarest, protocol):
        module = load_module(frame, path)
        if not isinstance(module, ModuleScope):
            found.append(module)
            continue
        for each in class_search.classes_defining(frame, module, rarest):
            if not each.is_protocol:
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
            definer
            for each in (k.Class(self.cls), *below)
            for definer in (
                _first_definers(frame, each.scope, self.name) if type(each) is k.Class else (each,)
            )
        ]
        return tuple(dict.fromkeys(found))


def definers(frame: Frame, owner: k.Class | k.Instance, name: str) -> Value:
    """The classes whose `name` it may get; ABSENT where the project defines none."""
    cls = owner.scope
    found = frame.query(Definers(cls, bool(owner.marks & m.INEXACT), name), cls)
    return found or (first_definer(frame, lineage(frame, cls), name),)


def _first_definers(frame: Frame, cls: ClassScope, name: str) -> Value:
    lines, catalog = lineages(frame, cls), frame.solver.catalog
    firsts = [first_definer(frame, line, name) for line in lines]
    found = v.present(tuple(firsts))
    if not found or name[:2] == "__":
        return found or v.MISSING
    # The project's class may only stand in for that of a library which is not installed.
    lacking = (line for line, first in zip(lines, firsts, strict=True) if first is v.ABSENT)
    libraries = (base for line in lacking for base in v.of_kind(line, k.LibraryName))
    return (*found, *(base for base in libraries if not catalog.is_owner(base.dotted)))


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
