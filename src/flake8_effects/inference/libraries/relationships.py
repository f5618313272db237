"""Which mapped classes an ORM's relationship leads to."""

from collections.abc import Iterable, Iterator

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join_all, normalise
from flake8_effects.inference.lookup import annotations, hierarchy
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import ClassScope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import bound_names, last_name

_ROW, _RELATED, _QUERY = (f"sqlalchemy.orm.{name}" for name in ("Entity", "Related", "Query"))
_OF_COLLECTIONS = frozenset({*dir(list), *dir(set), *dir(dict), "add_all", "select"})
_WALKING = ("__iter__", "__getitem__")


def of_any_class(row: k.LibraryObject) -> Atom:
    return k.LibraryObject(
        _ROW if row.type_name == _RELATED else row.type_name, (), row.kept, row.marks
    )


def may_be_the_collections(frame: Frame, row: k.LibraryObject, name: str) -> bool:
    """A relationship may give a row, a container or a query, and they are not told apart."""
    return row.type_name == _RELATED and (
        name in _OF_COLLECTIONS or bool(frame.solver.catalog.calls(_QUERY, name))
    )


def related(frame: Frame, row: k.LibraryObject, classes: Iterable[k.Class], name: str) -> Value:
    """Empty unless `name` is a relationship of each class, and all that it leads to is known."""
    targets = join_all(
        _targets(frame, definer.scope, name) if type(definer) is k.Class else v.ANYTHING
        for cls in classes
        for definer in hierarchy.definers(frame, cls, name)
    )
    if not targets or not all(_is_a_plain_row(frame, each) for each in targets):
        return ()
    return (k.LibraryObject(_RELATED, targets, row.kept, row.marks),)


def _is_a_plain_row(frame: Frame, cls: Atom) -> bool:
    """Walking one that has its own way would not give rows."""
    return type(cls) is k.Class and not any(
        name in each.bindings for each in hierarchy.family(frame, cls) for name in _WALKING
    )


def _targets(frame: Frame, cls: ClassScope, name: str) -> Value:
    written = [each for _, each in cls.statements if name in bound_names(each)]
    made = written[0].value if len(written) == 1 and type(written[0]) is forms.Assign else None
    if type(made) is not forms.Call or last_name(made.callee).lower() != "relationship":
        return v.ANYTHING
    form = cls.annotations.get(name) or next(iter(made.arguments), None)
    if form is None or any(each.name == "collection_class" for each in made.keywords):
        return v.ANYTHING
    return normalise(_classes_named(annotations.declared(frame, form, cls))) or v.ANYTHING


def _classes_named(declared: Value) -> Iterator[Atom]:
    for atom in v.not_none(declared):
        if type(atom) is k.Instance:
            yield from v.class_of(atom)
        elif isinstance(atom, k.Sequence | k.Repeat | k.LibraryObject) and any(atom.parts):
            yield from _classes_named(join_all(atom.parts))
        else:
            yield from v.ANYTHING
