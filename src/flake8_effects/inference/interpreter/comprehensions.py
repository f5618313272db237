"""Comprehensions and generator expressions."""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain.atom import Items, Value
from flake8_effects.inference.domain.lattice import choice, elements_of, repeat
from flake8_effects.inference.interpreter import conversions, loops, narrowing
from flake8_effects.inference.interpreter.binding import assign
from flake8_effects.inference.interpreter.dispatch import evaluate, evaluates
from flake8_effects.inference.objects import implicit_calls
from flake8_effects.inference.solver.frame import Frame, join_envs
from flake8_effects.inference.symbols.loop_variables import own_variables
from flake8_effects.syntax.forms import Comprehension


@evaluates(Comprehension)
def _comprehension(frame: Frame, form: Comprehension) -> Value:
    shadowed = {name: frame.env.get(name) for name in own_variables(form)}
    found = _produce(frame, form, 0)
    for name, value in shadowed.items():
        if value is None:
            frame.env.pop(name, None)
        else:
            frame.env[name] = value
    if form.kind == "dict":
        return (conversions.from_pairs(frame, found, form.at),)
    sites = frame.site(form.at)
    made = c.sequence("iterator" if form.kind == "generator" else form.kind, found, sites)
    if form.kind == "set":
        implicit_calls.may_run(frame, made, form.at, implicit_calls.HASHING)
    return made


def _produce(frame: Frame, form: Comprehension, level: int) -> Items:
    """What the clauses from this one on give."""
    if level == len(form.clauses):
        return (evaluate(frame, form.element),)
    items = conversions.items(frame, evaluate(frame, form.clauses[level].iterable), form.at)
    found: list[Value] = []
    for value, once in loops.rounds_of(frame, items, keeps_order=True):
        if once:
            # A generator may be left at any element.
            before = [dict(frame.env)] if form.kind == "generator" else []
            produced, may_skip = _round(frame, form, level, value)
            frame.env = join_envs([frame.env, *before])
            found += choice(((), produced)) if may_skip else produced
        else:
            found += _any_rounds(frame, form, level, value)
    return tuple(found)


def _round(frame: Frame, form: Comprehension, level: int, value: Value) -> tuple[Items, bool]:
    """What one element gives, and whether a condition may leave that out."""
    frame.spend(1)
    clause = form.clauses[level]
    assign(frame, clause.target, value, form.at)
    holds, fails, _ = narrowing.all_or_any(frame, True, clause.conditions)
    produced: Items = ()
    if holds is not None:
        frame.env = holds
        frame.loops += 1
        produced = _produce(frame, form, level + 1)
        frame.loops -= 1
    if fails is not None:
        frame.env = fails if holds is None else join_envs([frame.env, fails])
    return produced, fails is not None


def _any_rounds(frame: Frame, form: Comprehension, level: int, value: Value) -> Items:
    runs: dict[Items, None] = {}

    def one_round() -> bool:
        runs[_round(frame, form, level, value)[0]] = None
        return True

    loops.repeat_until_stable(frame, form, one_round)
    first, *later = runs
    produced = (elements_of(sum(later, first)),) if later else first
    return (repeat(*produced),) if produced else ()
