"""Classes whose fields are declared in their body: data classes, models and named tuples."""

from sys import stdlib_module_names

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.library import Catalog
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join
from flake8_effects.inference.lookup import annotations, constructions, hierarchy
from flake8_effects.inference.lookup import fields as shared_fields
from flake8_effects.inference.lookup.hierarchy import Family, Lineage
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.objects import record_parameters
from flake8_effects.inference.objects.record_parameters import Parameter
from flake8_effects.inference.solver.facts import Presumption
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Node, Query
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope
from flake8_effects.project.mentions import GROWERS
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import bound_names, decorator_head, forms_in, is_name, last_name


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
    return {name: each.home for name, each in parameters(frame, cls).items()}


def parameters(frame: Frame, cls: ClassScope) -> dict[str, Parameter]:
    """How the constructor takes each field."""
    declaring = hierarchy.ancestors(frame, cls)
    if len(declaring) > 1:
        declaring = frame.query(_Declaring(cls), cls) or declaring
    return record_parameters.of(declaring)


class _Declaring(Query[Family], frozen=True):
    """The classes whose annotations are its fields, which those of a plain class are not."""

    cls: ClassScope

    def answer(self, node: Node) -> Family:
        frame = Frame(node, self.cls)
        line, bases = hierarchy.ancestors(frame, self.cls), hierarchy.library_bases(frame, self.cls)
        if "typing.NamedTuple" in bases:
            return tuple(each for each in line if hierarchy.library_bases(frame, each))[-1:]
        if "pydantic.BaseModel" in bases or not is_record(frame, self.cls):
            return line
        if base_intrinsic(frame.solver.catalog, hierarchy.lineage(frame, self.cls)):
            return tuple(each for each in line if each.decorators or is_record(frame, each))
        return tuple(each for each in line if is_data_class(frame, each) is not False)


def is_data_class(frame: Frame, cls: ClassScope) -> bool | None:
    """None where it has a decorator that may make it one."""
    return frame.query(_IsDataClass(cls), cls) if cls.decorators else False


class _IsDataClass(Query[bool | None], frozen=True):
    cls: ClassScope

    def answer(self, node: Node) -> bool | None:
        cls, catalog = self.cls, node.solver.catalog
        frame = Frame(node, cls.parent, cls.parent.index_of(cls.at))
        used = [atom for form in cls.decorators for atom in frame.evaluate(decorator_head(form))]
        names = [catalog.canonical(atom.dotted) for atom in v.of_kind(tuple(used), k.LibraryName)]
        if "dataclasses.dataclass" in names:
            return True
        standard = [name for name in names if name.partition(".")[0] in stdlib_module_names]
        return False if len(standard) + sum(map(_gives_its_class_back, used)) == len(used) else None


def _gives_its_class_back(decorator: Atom) -> bool:
    """As one that registers it does: the class is returned, and handed to no function."""
    if type(decorator) is not k.Function:
        return False
    inner = (each for each in decorator.scope.with_descendants() if isinstance(each, FunctionScope))
    function = [*inner][-1]
    name = next(iter(function.parameters), "")
    given = (
        argument
        for call in forms_in(function.body, forms.Call)
        if last_name(call.callee) not in GROWERS
        for argument in call.arguments
    )
    returned = [each.value for each in forms_in(function.body, forms.Return)]
    is_returned = bool(returned) and all(each and is_name(each, name) for each in returned)
    return is_returned and not any(is_name(each, name) for each in given)


def generates_init(frame: Frame, line: Lineage, definer: ClassScope) -> bool | None:
    """Whether a decorator gives some class a constructor that hides the one of `definer`."""
    classes = hierarchy.project_classes(line)
    answers = [
        is_data_class(frame, each)
        for each in classes[: classes.index(definer)]
        if each.decorators and each.annotations
        if record_parameters.flag(record_parameters.options_of(each), "init", True) is not False
    ]
    return True in answers or (None if None in answers else False)


def has_assignment_hooks(frame: Frame, line: Lineage) -> bool:
    """Whether a data class's constructor runs a `__setattr__`, a descriptor or a property."""
    classes = hierarchy.project_classes(line)
    return not base_intrinsic(frame.solver.catalog, line) and any(
        name == "__setattr__"
        or any(is_a_setter(frame, atom) for atom in hierarchy.own_member(frame, cls, name))
        for cls, name in _possible_hooks(classes)
    )


@memoised
def _possible_hooks(classes: Family) -> list[tuple[ClassScope, str]]:
    names = [name for cls in classes for name in cls.annotations]
    if not record_parameters.flag(record_parameters.options_of(classes[0]), "frozen", False):
        names.append("__setattr__")
    return [
        (cls, name)
        for cls in classes
        for _, statement in cls.statements
        if type(statement) is not forms.Assign or _may_be_a_descriptor(statement.value)
        for name in bound_names(statement)
        if name in names
    ]


def _may_be_a_descriptor(form: forms.Expression | None) -> bool:
    if type(form) is forms.Call:
        return all(each.name != "default_factory" for each in form.keywords)
    return isinstance(form, forms.Name | forms.Attribute)


def is_a_setter(frame: Frame, atom: Atom) -> bool:
    if type(atom) is k.Instance:
        return hierarchy.definers(frame, atom, "__set__") != v.MISSING
    return type(atom) is k.Descriptor and bool(atom.setter)


def declared_field(frame: Frame, cls: ClassScope, name: str) -> Value:
    """For a record whose construction was not seen: any argument that its constructor took."""
    line = hierarchy.ancestors(frame, cls) if is_record(frame, cls) else ()
    return v.ANYTHING if any(name in each.annotations for each in line) else ()


def untyped_field(frame: Frame, atom: k.Instance, name: str, default: Value) -> Value:
    """A data class's `Any` field, if the project puts nothing but objects or None there."""
    cls, declared = atom.scope, parameters(frame, atom.scope)
    if name not in declared or base_intrinsic(frame.solver.catalog, hierarchy.lineage(frame, cls)):
        return ()
    home, position, keywords, is_placed = declared[name]
    if not is_placed or keywords[1:]:
        return ()
    if not v.of_kind(annotations.declared(frame, home.annotations[name], home), k.Unknown):
        return ()
    passed = constructions.passed_for(frame, cls, name, position)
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
