"""From a form to the function that runs it. Each module registers its own."""

from collections.abc import Callable
from typing import Any, TypeVar

from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.objects import aliases
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.syntax.forms import Expression, Form
from flake8_effects.syntax.queries import Block

_Form = TypeVar("_Form", bound=Form)
Evaluate = Callable[[Frame, _Form], Value]
Run = Callable[[Frame, _Form], bool]  # gives whether control can reach the next statement
_EVALUATORS: dict[type[Form], Evaluate[Any]] = {}
_RUNNERS: dict[type[Form], Run[Any]] = {}


def evaluates(kind: type[_Form]) -> Callable[[Evaluate[_Form]], Evaluate[_Form]]:
    return lambda handler: _EVALUATORS.setdefault(kind, handler)


def runs(kind: type[_Form]) -> Callable[[Run[_Form]], Run[_Form]]:
    return lambda handler: _RUNNERS.setdefault(kind, handler)


def evaluate(frame: Frame, form: Expression) -> Value:
    return _EVALUATORS[type(form)](frame, form)


def evaluate_after(frame: Frame, earlier: Value, form: Expression) -> tuple[Value, Value]:
    """An earlier operand as the next one leaves it, and that next one."""
    seen = len(frame.changes)
    value = _EVALUATORS[type(form)](frame, form)
    return aliases.caught_up(frame, seen, earlier) if frame.changes else earlier, value


def run(frame: Frame, block: Block) -> bool:
    frame.spend(len(block))
    for statement in block:
        frame.at = statement.at
        if not _RUNNERS[type(statement)](frame, statement):
            return False
    return True
