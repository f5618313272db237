"""The project's subclasses of a library's class."""

from flake8_effects.catalog.library import Catalog
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.lookup import class_search, hierarchy
from flake8_effects.inference.lookup.search import files_that
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Node, Query
from flake8_effects.inference.symbols.scopes import ModuleScope


@memoised
def _spellings(catalog: Catalog, type_name: str) -> list[str]:
    names = catalog.descendants(type_name)
    return list(dict.fromkeys(name.rpartition(".")[2] for name in names))


def or_a_subclass(frame: Frame, value: Value) -> Value:
    """A value that is known only by its type. A library's object that may be more is marked."""
    return tuple(
        atom.with_marks(atom.marks | m.UNTRACKED)
        if type(atom) is k.LibraryObject and _may_be_extended(frame, atom.type_name)
        else atom
        for atom in value
    )


def _may_be_extended(frame: Frame, type_name: str) -> bool:
    return any(
        files_that(frame, way, name, frame.scope)
        for name in _spellings(frame.solver.catalog, type_name)
        for way in ("extends", "renames")
    )


class _Extensions(Query[Value], frozen=True):
    home: ModuleScope
    type_name: str

    def answer(self, node: Node) -> Value:
        frame = Frame(node, self.home)
        found = [
            each
            for name in _spellings(frame.solver.catalog, self.type_name)
            for each in class_search.classes_extending(frame, name, self.home)
            if type(each) is not k.Class
            or self.type_name in hierarchy.library_bases(frame, each.scope)
        ]
        return tuple(dict.fromkeys(found))


def stand_ins(frame: Frame, atom: k.LibraryObject) -> Value:
    """The project's objects that it may be; Broken for a file that may have such a class."""
    if not atom.marks & m.UNTRACKED:
        return ()
    return instances_extending(frame, atom.type_name, atom.marks & m.INHERITED)


def instances_extending(frame: Frame, type_name: str, marks: Marks = m.NONE) -> Value:
    if not frame.solver.wants_effects:
        return ()
    home = frame.scope.module
    return tuple(
        instance
        for each in frame.query(_Extensions(home, type_name), home) or ()
        for instance in (
            v.any_instance(each.scope, marks | hierarchy.inexact(frame, each.scope))
            if type(each) is k.Class
            else (each,)
        )
    )


def overrides_any(frame: Frame, instance: Atom, base: k.LibraryObject) -> bool:
    """Whether it has its own version of a named method that the library's class has."""
    family = hierarchy.family(frame, instance) if type(instance) is k.Instance else ()
    names = (name for cls in family for name in cls.bindings if not name.startswith("__"))
    return any(frame.solver.catalog.calls(base.type_name, name) for name in names)
