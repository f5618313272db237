"""`for` and `while`: unrolled where that is cheap, and else run to a fixpoint."""

from collections.abc import Callable, Sequence

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Items, Value
from flake8_effects.inference.domain.containers import is_fixed
from flake8_effects.inference.domain.lattice import elements_of, is_run, join
from flake8_effects.inference.domain.widening import generalise, widen
from flake8_effects.inference.interpreter import conversions, dash_checks, deferred, narrowing
from flake8_effects.inference.interpreter.binding import assign
from flake8_effects.inference.interpreter.control_flow import continue_from
from flake8_effects.inference.interpreter.dispatch import evaluate, run, runs
from flake8_effects.inference.objects import aliases, pruning, unresolved
from flake8_effects.inference.solver.child_processes import RUNNING, after_round
from flake8_effects.inference.solver.frame import Env, Frame, join_envs
from flake8_effects.inference.symbols.loop_variables import Carried, Loop, carried_by
from flake8_effects.inference.symbols.scopes import FunctionScope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import Block, forms_in, names_in

_FEW = 4
_DEEPEST_UNROLLED = 2
_WORDS = 32
_MOST_HANDLERS = 200
_WORD_KINDS = (k.Null, k.Number, k.Text, k.Unknown, k.Data, k.LibraryObject)
_ROUNDS_BEFORE_GENERALISING = 2
_ROUNDS_BEFORE_GIVING_UP = 6
_MAX_ROUNDS = 12


def repeat_until_stable(
    frame: Frame, form: Loop, one_round: Callable[[], bool], also_read: Sequence[str] = ()
) -> None:
    """Leave in `frame.env` what holds after any number of rounds, none included."""
    carried = carried_by(form)
    if also_read:
        carried = carried._replace(read=carried.read.union(also_read))
    for name in sorted(carried.stepped):  # Or a round would go on finding that out.
        if v.only(value := frame.env.get(name, ()), k.Number):
            frame.bind(name, generalise(value))
    for round_ in range(_MAX_ROUNDS):
        before, frame.env = frame.env, dict(frame.env)
        outer, frame.missed = frame.missed, False
        breaks, exits = len(frame.breaks), len(frame.exits)
        alive = one_round()
        after, frame.env = frame.env if alive else {}, before
        again, frame.missed = frame.missed and not round_, outer
        changed: Env = {}
        for name, value in after.items():
            old = before.get(name)
            if name == RUNNING:
                before[name] = after_round(old or (), value)
            elif old is None:
                changed[name] = before[name] = value
            elif old is not value and (wide := widen(old, value)) != old:
                wide = _coarser(wide, round_)
                frame.bind(name, wide)
                changed[name] = wide
                again = again or (wide != old and _decides(carried, name, old, wide))
        if not again:
            break
    else:
        unresolved.note(frame, "a loop that does not settle", form.at)
    # A later round would do the same, but would leave the loop with what this one changed.
    for env in frame.breaks[breaks:] + frame.exits[exits:]:
        join_envs([env, changed])


def _decides(carried: Carried, name: str, old: Value, new: Value) -> bool:
    """Whether a variable's new value can change what a round does."""
    if name in carried.read or name not in carried.filled:
        return name in carried.read
    # Filling does the same to the same list or dict, whatever that holds by now.
    known = {(type(atom), atom.sites, atom.marks & m.OWNED) for atom in old}
    return any(
        [type(a) is k.Instance or (type(a), a.sites, a.marks & m.OWNED) not in known for a in new]
    )


def _coarser(value: Value, round_: int) -> Value:
    """The longer a variable goes on changing, the less is kept of what it holds."""
    if round_ < _ROUNDS_BEFORE_GENERALISING:
        return value
    if round_ < _ROUNDS_BEFORE_GIVING_UP:
        return generalise(value, 2 if round_ == _ROUNDS_BEFORE_GENERALISING else 1)
    general = generalise(value, 0)
    kept = m.DERIVED | m.OWNED | m.MAY_BORROW
    return join(general, v.unknown(v.marks_within(general) & kept))


def _run_round(frame: Frame, body: Block) -> bool:
    outer, frame.continues = frame.continues, []
    frame.loops += 1
    alive = run(frame, body)
    frame.loops -= 1
    ends, frame.continues = frame.continues + ([frame.env] if alive else []), outer
    return continue_from(frame, ends)


def _finish(frame: Frame, ends_normally: bool, orelse: Block, outer: list[Env]) -> bool:
    ends, frame.breaks = frame.breaks, outer
    if ends_normally and run(frame, orelse):
        ends.append(frame.env)
    return continue_from(frame, ends)


def rounds_of(frame: Frame, items: Items, keeps_order: bool = False) -> list[tuple[Value, bool]]:
    """The elements to run a loop for, each with whether it comes exactly once.

    While tools are looked for, all are taken one by one, so that each tool's parts stay together.
    So are the words of a command line, where the result `keeps_order`.
    """
    if len(items) > 1 and frame.loops >= _DEEPEST_UNROLLED:
        return [(elements_of(items), False)]
    if frame.solver.purpose.runs_setup_code:
        return [each for item in items for each in _rounds_by_function(item)]
    is_few = len(items) <= 1 or (len(items) <= _FEW and is_fixed(items))
    if is_few or (keeps_order and _is_command(items)) or _may_pick_a_handler(frame, items):
        return [(elements_of((item,)), not is_run(item)) for item in items]
    return [(elements_of(items), False)]


def _is_command(items: Items) -> bool:
    return len(items) <= _WORDS and all(isinstance(a, _WORD_KINDS) for a in elements_of(items))


def _may_pick_a_handler(frame: Frame, items: Items) -> bool:
    """Whether a function that was given a tool's name goes through a table of handlers."""
    if len(items) > _MOST_HANDLERS or not v.marks_within(elements_of(items)) & m.HOLDS_CODE:
        return False
    return any(map(pruning.has_tool_name, frame.given.values()))


def _rounds_by_function(item: Value) -> list[tuple[Value, bool]]:
    """A list of tools that was filtered or built in a loop is still taken one tool at a time."""
    if not is_run(item):
        return [(item, True)]
    by_function: dict[FunctionScope | k.ToolObject | None, Value] = {}
    for atom in elements_of((item,)):
        function = atom if type(atom) is k.ToolObject else v.function_in(atom)
        by_function[function] = (*by_function.get(function, ()), atom)
    return [(value, False) for value in by_function.values() or [()]]


@runs(forms.For)
def _for(frame: Frame, form: forms.For) -> bool:
    source = evaluate(frame, form.iterable)
    items = conversions.items(frame, source, form.at)
    outer, frame.breaks = frame.breaks, []
    alive, seen = True, len(frame.changes)
    for element, once in rounds_of(frame, items):

        def one_round(element: Value = element) -> bool:
            assign(frame, form.target, aliases.caught_up(frame, seen, element), form.at)
            return _run_round(frame, form.body)

        if not once:
            repeat_until_stable(frame, form, one_round)
        elif not (alive := one_round()):
            break
    if alive and aliases.has_changed_a_list(frame, seen, source):
        slot = f"$for {form.at}"
        frame.bind(slot, aliases.caught_up(frame, seen, source))
        _walk_anew(frame, form, forms.Name(slot))
        del frame.env[slot]
    elif alive and deferred.sees_changes(frame, form.iterable, source, seen):
        _walk_anew(frame, form, form.iterable)
    dash_checks.after_statement(frame, form)
    return _finish(frame, alive, form.orelse, outer)


def _walk_anew(frame: Frame, form: forms.For, source: forms.Expression) -> None:
    """More rounds, each of which takes any element of what the source has become."""

    def one_round() -> bool:
        elements = conversions.elements(frame, evaluate(frame, source), form.at)
        assign(frame, form.target, elements or v.ANYTHING, form.at)
        return _run_round(frame, form.body)

    repeat_until_stable(frame, form, one_round, names_in(source))


@runs(forms.While)
def _while(frame: Frame, form: forms.While) -> bool:
    outer, frame.breaks = frame.breaks, []
    ends: list[Env] = []

    def one_round() -> bool:
        holds, fails, _ = narrowing.test(frame, form.test)
        if fails is not None:  # the last test may bind or change something too
            ends.append(fails)
        if holds is None:
            return False
        frame.env = holds
        return _run_round(frame, form.body)

    repeat_until_stable(frame, form, one_round)
    if any(forms_in(form.test, forms.Call)) or any(forms_in(form.test, forms.Walrus)):
        join_envs([frame.env, *ends[-1:]])
    # Other tasks may end a loop that waits on shared state, so only a literal never fails.
    is_endless = type(form.test) is forms.Const and form.test.value
    frame.stops += bool(is_endless)
    return _finish(frame, not is_endless, form.orelse, outer)
