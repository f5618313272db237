"""The shape of a rate limiter: a stored time whose age decides how long to sleep, and no more."""

from collections.abc import Set

from flake8_effects.inference.memo import memoised
from flake8_effects.inference.symbols.dataflow import assigned_to, sources_of
from flake8_effects.inference.symbols.scopes import Scope
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression
from flake8_effects.syntax.queries import forms_in, is_none, last_name, targets_of

_CLAMPING = ("max", "min")


def stores_a_reading(scope: Scope, target: Expression) -> bool:
    """Whether what is assigned is a call's result as it is, and no time worked out from that."""
    source = assigned_to(scope, target)
    given = sources_of(scope).get(source.id, []) if type(source) is forms.Name else [source]
    return bool(given) and all(type(each) is forms.Call and not each.arguments for each in given)


@memoised
def reads_only_the_age(scope: Scope, name: str) -> bool:
    """Whether some state is only assigned, tested for None, or part of a difference."""
    allowed = {target for _, statement in scope.statements for target in targets_of(statement)}
    for each in forms_in(scope.body, forms.Binary):
        if any(step.operator == "-" for step in each.rest):
            allowed.update([each.first, *(step.operand for step in each.rest)])
    for test in forms_in(scope.body, forms.Compare):
        allowed.update([test.first] if is_none(test.rest[0].operand) else ())
    return allowed.issuperset(_mentions(scope.body, {name}))


def only_sleeps_by(scope: Scope, names: Set[str], sleeps: Set[int], logs: Set[int]) -> bool:
    """Whether what comes of `names` reaches a sleep, and else only logs. Calls go by position."""
    ages = _made_from(scope, names)
    given = {
        call.callee.at if type(call.callee) is forms.Attribute else call.at
        for call in forms_in(scope.body, forms.Call)
        if last_name(call.callee) not in _CLAMPING
        if _mentions([*call.arguments, *(each.value for each in call.keywords)], ages)
    }
    return bool(given & sleeps) and given <= sleeps | logs and not _hands_out(scope, ages)


def _made_from(scope: Scope, names: Set[str]) -> set[str]:
    found = set(names)
    while more := {
        variable
        for variable, sources in sources_of(scope).items()
        if variable not in found and _mentions(sources, found)
    }:
        found |= more
    return found


def _hands_out(scope: Scope, names: Set[str]) -> bool:
    values = [each.value for each in forms_in(scope.body, forms.Return)]
    values += [each.value for each in forms_in(scope.body, forms.Yield)]
    values += [each.value for each in forms_in(scope.body, forms.AugAssign)]
    for each in forms_in(scope.body, forms.Assign):
        values += [each.value] if {*map(type, each.targets)} != {forms.Name} else []
    return bool(_mentions([each for each in values if each], names))


def _mentions(code: list[Expression] | list[forms.Statement], names: Set[str]) -> list[Expression]:
    found: list[Expression] = [*forms_in(code, forms.Name), *forms_in(code, forms.Attribute)]
    return [each for each in found if last_name(each) in names]
