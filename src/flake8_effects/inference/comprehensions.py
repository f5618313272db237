"""Comprehensions and generator expressions."""

from flake8_effects.inference import conditions, control, expressions, hooks, operators, statements
from flake8_effects.inference import containers as c
from flake8_effects.inference.carrying import own_variables
from flake8_effects.inference.frame import Frame, join_envs
from flake8_effects.inference.joins import choice, elements_of, repeat
from flake8_effects.inference.values import Value
from flake8_effects.syntax.forms import Form


def evaluate(frame: Frame, form: Form) -> Value:
    _, kind, _, _, at = form
    shadowed = {name: frame.env.get(name) for name in own_variables(form)}
    found = _produce(frame, form, 0)
    for name, value in shadowed.items():
        if value is None:
            frame.env.pop(name, None)
        else:
            frame.env[name] = value
    if kind == "dict":
        return (operators.from_pairs(frame, found, at),)
    made = c.sequence("iterator" if kind == "generator" else kind, found, frame.site(at))
    if kind == "set":
        hooks.may_run(frame, made, at)
    return made


def _produce(frame: Frame, form: Form, level: int) -> c.Items:
    """What the clauses from this one on give."""
    _, _, element, clauses, at = form
    if level == len(clauses):
        return (expressions.evaluate(frame, element),)
    items = expressions.items(frame, expressions.evaluate(frame, clauses[level][1]), at)
    found: list[Value] = []
    for value, once in control.rounds_of(frame, items, keeps_order=True):
        if once:
            produced, may_skip = _round(frame, form, level, value)
            found += choice(((), produced)) if may_skip else produced
        else:
            found += _any_rounds(frame, form, level, value)
    return tuple(found)


def _round(frame: Frame, form: Form, level: int, value: Value) -> tuple[c.Items, bool]:
    """What one element gives, and whether a condition may leave that out."""
    frame.spend(1)
    target, _, tests = form[3][level]
    statements.assign(frame, target, value, form[4])
    holds, fails, _ = (
        conditions.test(frame, ["bool", "and", tests]) if tests else (frame.env, None, ())
    )
    produced: c.Items = ()
    if holds is not None:
        frame.env = holds
        frame.loops += 1
        produced = _produce(frame, form, level + 1)
        frame.loops -= 1
    if fails is not None:
        frame.env = fails if holds is None else join_envs([frame.env, fails])
    return produced, fails is not None


def _any_rounds(frame: Frame, form: Form, level: int, value: Value) -> c.Items:
    runs: dict[c.Items, None] = {}

    def one_round() -> bool:
        runs[_round(frame, form, level, value)[0]] = None
        return True

    control.repeat_until_stable(frame, form, one_round)
    first, *later = runs
    produced = (elements_of(sum(later, first)),) if later else first
    return (repeat(*produced),) if produced else ()
