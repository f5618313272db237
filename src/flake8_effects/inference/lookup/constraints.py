"""What a validating library makes sure of in a text, as far as a leading dash goes."""

from collections.abc import Iterator, Sequence

from flake8_effects.catalog.commands.patterns import refuses_a_dash
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope, Scope
from flake8_effects.project.questions import DecoratorNames
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression
from flake8_effects.syntax.queries import last_name, uncommented

_VALIDATING_PACKAGES = ("pydantic.", "fastapi.")


def under(frame: Frame, value: Value, constraints: Sequence[Expression]) -> Value:
    """`value`, given the metadata of `Annotated` or a default such as `Field(pattern=...)`."""
    calls = [each for each in constraints if type(each) is forms.Call]
    if not calls or not v.of_kind(value, k.Text):
        return value
    marks = m.NONE
    for call in calls:
        marks |= _marks_from(frame, call)
    return _texts_marked(value, marks)


def _marks_from(frame: Frame, call: forms.Call) -> Marks:
    if last_name(call.callee).endswith("Validator"):
        return m.CHECKED
    pattern = next((each.value for each in call.keywords if each.name == "pattern"), None)
    callee = v.only(frame.evaluate(call.callee), k.LibraryName) if pattern else None
    if not (pattern and callee and callee.dotted.startswith(_VALIDATING_PACKAGES)):
        return m.NONE
    text = v.only_text(frame.evaluate(pattern))
    return m.CHECKED if text is None else m.only_if(refuses_a_dash(text, False), m.NO_DASH)


def as_declared(frame: Frame, value: Value, scope: Scope, annotation: Expression) -> Value:
    """`value`, given what stands beside the annotation of a parameter or a field."""
    if not v.of_kind(value, k.Text):
        return value
    if isinstance(scope, FunctionScope):
        parameters = [each for each in scope.form.parameters if each.annotation is annotation]
        return under(frame, value, [each.default for each in parameters if each.default])
    if not isinstance(scope, ClassScope):
        return value
    statements = [uncommented(each) for each in scope.body]
    fields = [s for s in statements if type(s) is forms.Assign and s.annotation is annotation]
    is_validated = any(name.endswith("validator") for name in _decorators(frame, scope))
    value = _texts_marked(value, m.only_if(is_validated, m.CHECKED))
    return under(frame, value, [each.value for each in fields if each.value])


def _decorators(frame: Frame, cls: ClassScope) -> Iterator[str]:
    for _, statement in cls.statements:
        if type(statement) is forms.Stub:
            yield from frame.ask(DecoratorNames(cls.module.path, statement.unit))
        elif type(statement) is forms.Def:
            yield from cls.function(statement.function).decorator_names


def _texts_marked(value: Value, marks: Marks) -> Value:
    return tuple(a.with_marks(a.marks | marks) if type(a) is k.Text else a for a in value)
