"""Tests: which way they can go, and what each way tells about a variable."""

from typing import NamedTuple

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import join
from flake8_effects.inference.heuristics.simplify import literal
from flake8_effects.inference.interpreter import dash_checks
from flake8_effects.inference.interpreter.dispatch import evaluate, evaluate_after
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.objects import consuming, implicit_calls
from flake8_effects.inference.objects.comparison import (
    built_by_comparing,
    split_by_type,
    split_by_value,
    truth,
)
from flake8_effects.inference.solver.frame import Env, Frame, join_envs
from flake8_effects.inference.symbols.scopes import FunctionScope
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Constant, Expression
from flake8_effects.syntax.queries import is_name

_SAME_CLASS = ("is", "==", "is not", "!=")
_NEGATED = {"!=": "==", "is not": "is", "not in": "in"}


class Outcome(NamedTuple):
    """The two environments are separate objects. None stands for a way that it cannot go."""

    holds: Env | None
    fails: Env | None
    value: Value


def test(frame: Frame, form: Expression) -> Outcome:
    if type(form) is forms.Unary and form.operator == "not":
        holds, fails, _ = test(frame, form.operand)
        value = v.TRUE if holds is None else v.FALSE if fails is None else v.ANY_BOOL
        return Outcome(fails, holds, value)
    if type(form) is forms.Boolean:
        return all_or_any(frame, form.operator == "and", form.operands)
    if type(form) is forms.Compare and len(form.rest) == 1:
        outcome = _comparison(frame, form.first, form.rest[0])
        dash_checks.after_test(frame, form, outcome.holds, outcome.fails)
        return outcome
    if type(form) is forms.Call and _is_type_test(form):
        subject, kinds = (evaluate(frame, each) for each in form.arguments)
        return _split(frame, _variable(form.arguments[0]), *split_by_type(frame, subject, kinds))
    value = evaluate(frame, form) or v.ANYTHING
    yes: Value = ()
    no: Value = ()
    for atom in value:
        answer = truth(frame, atom)
        if answer is not False:
            yes += (atom,)
        if answer is not True:
            no += (atom,)
    holds, fails, _ = _split(frame, _variable(form), yes, no)
    dash_checks.after_test(frame, form, holds, fails)
    return Outcome(holds, fails, value)


def not_ruled_out(env: Env, form: forms.If) -> list[forms.Branch]:
    """Without the first branches, where they are for other words than the one in a variable.

    A dispatcher is run once for each tool, so trying each of its tests in turn is quadratic.
    """
    variable, places, count = _words_tested(form)
    value = env.get(variable, ())
    if len(value) == 1 and type(word := value[0]) is k.Text and v.is_constant(word):
        return form.branches[places.get(word.literal, count) :]
    return form.branches


@memoised
def _words_tested(form: forms.If) -> tuple[str, dict[Constant, int], int]:
    """Of the first tests that read `variable == "word"`: each word's place, and their number."""
    variable, places, count = "", dict[Constant, int](), 0
    for branch in form.branches:
        match branch.test:
            case forms.Compare(
                first=forms.Name(id=name),
                rest=[forms.Operation(operator="==", operand=forms.Const(value=str(word)))],
            ) if variable in ("", name) and v.only_text(literal(word)) == word:
                places.setdefault(word, count)
                variable, count = name, count + 1
            case _:
                break
    return variable, places, count


def _is_type_test(call: forms.Call) -> bool:
    is_named = is_name(call.callee, "isinstance") and len(call.arguments) == 2
    return is_named and forms.Star not in map(type, call.arguments)


def _variable(form: Expression) -> str:
    return form.id if type(form) is forms.Name or type(form) is forms.Walrus else ""


def _may_be_rebound(frame: Frame, variable: str) -> bool:
    """Whether any call may assign it, through `nonlocal`."""
    scope = frame.scope
    if not isinstance(scope, FunctionScope) or variable in scope.plain_locals:
        return False
    holder = scope if variable in scope.form.locals else scope.holder(variable)
    return holder is not None and variable in holder.form.rebound


def _split(frame: Frame, variable: str, yes: Value, no: Value) -> Outcome:
    env = frame.env
    if not no or not yes:
        holds, fails = (env, None) if yes else (None, env)
    else:
        holds, fails = dict(env), env
    if variable in env and not _may_be_rebound(frame, variable):
        for branch, value in ((holds, yes), (fails, no)):
            if branch is not None and value and value != branch[variable]:
                branch[variable] = value
    return Outcome(holds, fails, v.ANY_BOOL if yes and no else v.TRUE if yes else v.FALSE)


def all_or_any(frame: Frame, is_and: bool, operands: list[Expression]) -> Outcome:
    stopped: list[Env] = []
    result: Value = ()
    going: Env | None = frame.env
    for operand in operands:
        if going is None:
            break
        frame.env = going
        holds, fails, value = test(frame, operand)
        going, stop = (holds, fails) if is_and else (fails, holds)
        if operand is not operands[-1]:
            value = tuple(atom for atom in value if truth(frame, atom) is not is_and)
        result = join(result, value)
        if stop is not None:
            stopped.append(stop)
    short = join_envs(stopped) if stopped else None
    return Outcome(going, short, result) if is_and else Outcome(short, going, result)


def value_of(frame: Frame, form: Expression) -> Value:
    """The value of a condition that is used as an expression."""
    holds, fails, value = test(frame, form)
    frame.env = join_envs([env for env in (holds, fails) if env is not None])
    return value


def _comparison(frame: Frame, subject: Expression, operation: forms.Operation) -> Outcome:
    operator, variable = operation.operator, _variable(subject)
    left, right = evaluate_after(frame, evaluate(frame, subject) or v.ANYTHING, operation.operand)
    if not operator.startswith("is"):
        used = implicit_calls.SEARCHING if operator.endswith("in") else implicit_calls.COMPARING
        implicit_calls.may_run(frame, left + right, 0, used)
    if operator.endswith("in"):
        consuming.may_walk(frame, right, 0)
    if built := built_by_comparing(frame, left, operator, right):
        return Outcome(dict(frame.env), frame.env, join(built, v.ANY_BOOL))
    yes, no = split_by_value(frame, left, _NEGATED.get(operator, operator), right or v.ANYTHING)
    if operator in _SAME_CLASS and (typed := _typed_variable(frame, subject)):
        return _by_exact_type(frame, typed, right, operator in _NEGATED)
    if frame.env.get(variable) != left:  # as in `old != (old := new)`
        variable = ""
    return _split(frame, variable, *((no, yes) if operator in _NEGATED else (yes, no)))


def _typed_variable(frame: Frame, form: Expression) -> str:
    """The variable in `type(variable)`."""
    match form:
        case forms.Call(callee=forms.Name(id="type"), arguments=[forms.Name(id=name)]):
            is_builtin = evaluate(frame, form.callee) == (k.LibraryName("builtins.type"),)
            return name if is_builtin and frame.env.get(name) else ""
    return ""


def _by_exact_type(frame: Frame, variable: str, kinds: Value, is_negated: bool) -> Outcome:
    """A subclass's instance fails the test, so failing it rules nothing out."""
    subject = frame.env[variable]
    yes = split_by_type(frame, subject, kinds)[0] or subject
    return _split(frame, variable, *((subject, yes) if is_negated else (yes, subject)))
