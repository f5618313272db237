"""Where a name stands in a scope's statements, and what stands around it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import astuple

from flake8_effects.inference.memo import memoised
from flake8_effects.inference.symbols.scopes import FunctionScope, Scope
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Form, Statement
from flake8_effects.syntax.queries import headers_of


class Occurrence(NamedTuple):
    form: Form
    around: "Occurrence | None"
    scope: Scope
    top: int  # the index of the statement in the scope's body

    def outer(self) -> Form | None:
        return self.around.form if self.around else None

    def owner(self) -> forms.Expression | None:
        """What it is an attribute of, by a dot or by `getattr`."""
        if type(self.form) is forms.Call:
            return self.form.arguments[0]
        return self.form.owner if type(self.form) is forms.Attribute else None


def occurrences(scope: Scope, name: str) -> list[Occurrence]:
    """Each variable or attribute of this name, in a scope and in those written inside it."""
    return _by_name(scope).get(name, [])


@memoised
def _by_name(scope: Scope) -> dict[str, list[Occurrence]]:
    found: dict[str, list[Occurrence]] = {}
    pending = [part for inner in scope.with_descendants() for part in _outermost(inner)]
    for each in pending:
        form = each.form
        if type(form) is forms.Name:
            found.setdefault(form.id, []).append(each)
            continue
        if type(form) is forms.Attribute:
            found.setdefault(form.name, []).append(each)
        elif isinstance(form, forms.Subscript | forms.Call) and (name := _quoted_name(form)):
            found.setdefault(name, []).append(each)
        pending += [Occurrence(child, each, each.scope, each.top) for child in _children(form)]
    return found


def _quoted_name(form: forms.Subscript | forms.Call) -> str:
    match form:
        case (
            forms.Subscript(
                owner=forms.Call(callee=forms.Name(id="globals")),
                index=forms.Const(value=str(name)),
            )
            | forms.Call(
                callee=forms.Name(id="getattr"), arguments=[_, forms.Const(value=str(name)), *_]
            )
        ):
            return name
    return ""


def _outermost(scope: Scope) -> Iterator[Occurrence]:
    for parameter in scope.form.parameters if isinstance(scope, FunctionScope) else ():
        if parameter.default:
            yield Occurrence(parameter.default, Occurrence(parameter, None, scope, 0), scope, 0)
    for index, statement in scope.statements:
        whole = Occurrence(statement, None, scope, index)
        yield from (Occurrence(part, whole, scope, index) for part in _parts(statement))


def _parts(statement: Statement) -> list[Form]:
    if type(statement) is forms.Assign:  # an annotation is no use of a value
        return [*statement.targets, *filter(None, [statement.value])]
    headers = list(headers_of(statement))
    return _children(statement) if headers == [statement] else headers


def _children(form: Form) -> list[Form]:
    fields: tuple[Any, ...] = astuple(form)
    parts = (part for field in fields for part in (field if type(field) is list else (field,)))
    return [part for part in parts if isinstance(part, Form) and type(part) is not forms.Const]
