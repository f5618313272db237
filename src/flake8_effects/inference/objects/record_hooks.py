"""Which of a record's members, and which of its settings, have a library run code."""

from collections.abc import Callable, Iterator

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import join_all
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.objects import records
from flake8_effects.inference.objects.type_hooks import hooks_of_type
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import ClassScope
from flake8_effects.project.questions import DecoratorNames
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import bound_names, decorator_head, last_name


def is_model(frame: Frame, cls: ClassScope) -> bool:
    """Whether its constructor validates its fields by their types."""
    if "pydantic.BaseModel" in hierarchy.library_bases(frame, cls):
        return True
    defining = frame.lazy(cls.parent, cls.parent.index_of(cls.at))
    decorators = (a for form in cls.decorators for a in defining.evaluate(decorator_head(form)))
    return any(type(a) is k.LibraryName and a.dotted.startswith("pydantic.") for a in decorators)


def has_fields(frame: Frame, cls: ClassScope) -> bool:
    return records.is_record(frame, cls) or "typing.TypedDict" in hierarchy.library_bases(
        frame, cls
    )


def of_fields(frame: Frame, cls: ClassScope) -> Iterator[Value]:
    for name, home in records.fields(frame, cls).items():
        yield hooks_of_type(frame, home.annotations[name], home, is_in_header=False)
    yield from of_type_arguments(frame, cls)


def of_type_arguments(frame: Frame, cls: ClassScope) -> Iterator[Value]:
    """What `Page[Item]` or `RootModel[list[Item]]` among its bases gives to its fields."""
    for each in hierarchy.ancestors(frame, cls):
        for base in (form for form in each.bases if type(form) is forms.Subscript):
            yield hooks_of_type(frame, base.index, each, is_in_header=True)


def factories(frame: Frame, cls: ClassScope, only_private: bool = False) -> Value:
    return tuple(
        factory
        for each in hierarchy.ancestors(frame, cls)
        for _, statement in each.statements
        if type(statement) is forms.Assign and type(statement.value) is forms.Call
        if any(
            keyword.name in ("default_factory", "factory") for keyword in statement.value.keywords
        )
        for name in bound_names(statement)
        if name.startswith("_") or not only_private
        for factory in v.of_kind(hierarchy.own_member(frame, each, name), k.Factory)
    )


def converters(frame: Frame, cls: ClassScope) -> Value:
    """What `field(converter=..., validator=...)` names, as in attrs."""
    return join_all(
        _functions_in(frame.lazy(each, top), keyword.value)
        for each in hierarchy.ancestors(frame, cls)
        for top, statement in each.statements
        if type(statement) is forms.Assign and type(statement.value) is forms.Call
        for keyword in statement.value.keywords
        if keyword.name in ("converter", "validator")
    )


def _functions_in(frame: Frame, form: forms.Expression) -> Value:
    """A library's `optional(check)` gives nothing that is known, and runs `check`."""
    value = frame.evaluate(form)
    if type(form) is forms.Display:
        return join_all(_functions_in(frame, item) for item in form.items)
    if type(form) is forms.Call and v.only(value, k.Unknown):
        is_modelled = v.only(frame.evaluate(form.callee), k.LibraryName)
        inner = [*form.arguments, *(keyword.value for keyword in form.keywords)]
        held = join_all(_functions_in(frame, each) for each in inner)
        return v.of_kind(held, k.Routine) if is_modelled else value
    return value


def setting(frame: Frame, cls: ClassScope, name: str) -> Value:
    """All that a model's classes give for a setting, in any of the three places for one."""
    found: list[Value] = []
    for each in hierarchy.ancestors(frame, cls):
        defining = frame.lazy(each.parent, each.parent.index_of(each.at))
        found += [defining.evaluate(given.value) for given in each.keywords if given.name == name]
        for table in v.of_kind(hierarchy.own_member(frame, each, "model_config"), k.Mapping):
            found.append(c.look_up(table, v.constant(name)))
        for config in hierarchy.project_classes(hierarchy.own_member(frame, each, "Config")):
            found.append(hierarchy.own_member(frame, config, name))
    return v.given(join_all(found))


def members(
    frame: Frame, cls: ClassScope, is_wanted: Callable[[str, list[str]], bool]
) -> dict[str, ClassScope]:
    """Picked by name and decorators, with the nearest class in which each is so."""
    found = {}
    for each in reversed(hierarchy.ancestors(frame, cls)):
        for _, statement in each.statements:
            match statement:
                case forms.Stub(name=name):
                    used = frame.ask(DecoratorNames(each.module.path, statement.unit))
                case forms.Def(function=forms.Function(name=name)):
                    used = each.function(statement.function).decorator_names
                case forms.Assign(targets=[forms.Name(id=name)], value=forms.Call(callee=callee)):
                    used = [last_name(decorator_head(callee))] if type(callee) is forms.Call else []
                case _:
                    continue
            if is_wanted(name, used):
                found[name] = each
    return found


def is_any(decorators: list[str], *endings: str) -> bool:
    return any(dotted.endswith(endings) for dotted in decorators)
