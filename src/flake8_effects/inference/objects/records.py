"""Classes whose fields are declared in their body: data classes, models and named tuples."""

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.library import Catalog
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import join
from flake8_effects.inference.lookup import annotations, constructions, hierarchy
from flake8_effects.inference.lookup import fields as shared_fields
from flake8_effects.inference.lookup.hierarchy import Family, Lineage
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.solver.facts import Presumption
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import ClassScope
from flake8_effects.syntax.queries import last_name


@memoised
def base_intrinsic(catalog: Catalog, line: Lineage) -> str | bool | None:
    bases = v.of_kind(line, k.LibraryName)
    models = [model for base in bases for model in catalog.calls(base.dotted, "__init__")]
    return models[0].options.get("intrinsic") if models else None


def base_behaviours(catalog: Catalog, line: Lineage) -> list[tuple[str, str]]:
    """What the constructors of its library bases do, each with its label."""
    return [
        (base.dotted, name)
        for base in v.of_kind(line, k.LibraryName)
        for model in catalog.calls(base.dotted, "__init__")
        for name in model.does
        if name != "pure" and name in BEHAVIOURS
    ]


def is_record(frame: Frame, cls: ClassScope) -> bool:
    """Whether the annotations in the class's body are its constructor's parameters."""
    return _makes_a_record(frame.solver.catalog, hierarchy.lineage(frame, cls))


@memoised
def _makes_a_record(catalog: Catalog, line: Lineage) -> bool:
    if base_intrinsic(catalog, line) in ("record", "validate"):
        return True
    return any(cls.decorators and cls.annotations for cls in hierarchy.project_classes(line))


def fields(frame: Frame, cls: ClassScope) -> dict[str, ClassScope]:
    """Each with the class that declares it."""
    return _fields(hierarchy.ancestors(frame, cls))


@memoised
def _fields(ancestors: Family) -> dict[str, ClassScope]:
    return {
        name: each
        for each in reversed(ancestors)
        for name, form in each.annotations.items()
        if last_name(form) not in ("ClassVar", "KW_ONLY")
    }


def declared_field(frame: Frame, cls: ClassScope, name: str) -> Value:
    """For a record whose construction was not seen: any argument that its constructor took."""
    line = hierarchy.ancestors(frame, cls) if is_record(frame, cls) else ()
    return v.ANYTHING if any(name in each.annotations for each in line) else ()


def untyped_field(frame: Frame, atom: k.Instance, name: str, default: Value) -> Value:
    """A data class's `Any` field, if the project puts nothing but objects or None there."""
    cls, declared = atom.scope, fields(frame, atom.scope)
    if name not in declared or base_intrinsic(frame.solver.catalog, hierarchy.lineage(frame, cls)):
        return ()
    home = declared[name]
    if not v.of_kind(annotations.declared(frame, home.annotations[name], home), k.Unknown):
        return ()
    passed = constructions.passed_for(frame, cls, name, list(declared).index(name))
    value = () if passed is None else shared_fields.field(frame, atom, name, join(default, passed))
    if not v.not_none(value) or not all(isinstance(a, k.Null | k.Instance) for a in value):
        return ()
    note_presumption(frame, name, 0)
    return v.marked(value, m.PRESUMED)


def note_presumption(frame: Frame, name: str, at: int) -> None:
    if frame.solver.wants_effects:
        frame.note(
            BEHAVIOURS["unknown"], f"{name}, of an object typed Any", at or frame.at, Presumption()
        )
