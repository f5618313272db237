"""What flows into a function's variables, going by its text and in any order."""

from collections.abc import Iterator, Sequence

from flake8_effects.inference.memo import memoised
from flake8_effects.inference.symbols.scopes import Scope
from flake8_effects.inference.symbols.writes import filled_names
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression, Form
from flake8_effects.syntax.queries import bound_names, forms_in, headers_of, names_in, targets_of


@memoised
def sources_of(scope: Scope) -> dict[str, list[Expression]]:
    """For each variable, what it is assigned, or takes its elements from."""
    found: dict[str, list[Expression]] = {}
    for target, source in _assignments(scope):
        if type(target) is forms.Name:
            found.setdefault(target.id, []).append(source)
    return found


def _assignments(scope: Scope) -> Iterator[tuple[Expression, Expression]]:
    for _, statement in scope.statements:
        if type(statement) is forms.Assign and statement.value:
            yield from ((target, statement.value) for target in targets_of(statement))
        elif type(statement) is forms.For:
            yield from ((target, statement.iterable) for target in targets_of(statement))
        elif type(statement) is forms.With:
            yield from ((item.target, item.manager) for item in statement.items if item.target)


@memoised
def assigned_to(scope: Scope, target: Expression) -> Expression | None:
    return next((source for each, source in _assignments(scope) if each is target), None)


@memoised
def _feeders(scope: Scope) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for _, statement in scope.statements:
        for name in bound_names(statement) + filled_names(statement):
            is_definition = type(statement) is forms.Def
            mentioned = names_in(statement if is_definition else list(headers_of(statement)))
            found.setdefault(name, set()).update(mentioned)
    return found


def parameters_behind(scope: Scope, form: Form | Sequence[Form], without: str = "") -> set[str]:
    """The parameters that may have gone into a value, other than by way of `without`."""
    feeders, pending = _feeders(scope), names_in(form)
    seen = {without, *pending}
    for name in pending:
        fresh = feeders.get(name, set()) - seen if name != without else set()
        seen |= fresh
        pending += fresh
    return seen.intersection(scope.parameters) - {without}


@memoised
def variables_in(scope: Scope, form: Expression) -> tuple[str, ...]:
    """The variables and fields that a value is made from, through local ones too."""
    found: dict[str, None] = {}
    pending = [form]
    for each in pending:
        called = {call.callee for call in forms_in(each, forms.Call)}
        fields = [a.name for a in forms_in(each, forms.Attribute) if a not in called]
        for name in (*(n.id for n in forms_in(each, forms.Name) if n not in called), *fields):
            if name not in found:
                found[name] = None
                pending += sources_of(scope).get(name, ())
    return tuple(found)
