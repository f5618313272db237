"""`try` and `with`."""

from msgspec.structs import replace

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import elements_of, join, join_all
from flake8_effects.inference.heuristics import lazy_init
from flake8_effects.inference.interpreter import deferred
from flake8_effects.inference.interpreter.binding import assign
from flake8_effects.inference.interpreter.control_flow import continue_from, run_knowing
from flake8_effects.inference.interpreter.dispatch import evaluate, run, runs
from flake8_effects.inference.lookup import annotations
from flake8_effects.inference.objects import aliases, attributes, calls
from flake8_effects.inference.objects.comparison import classes_in, truth
from flake8_effects.inference.solver import child_processes
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.child_processes import RUNNING
from flake8_effects.inference.solver.frame import Env, Frame, join_envs
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import Block, forms_in

_ANY_ERROR = join(v.NONE, v.ANYTHING)


def _run_interruptibly(frame: Frame, block: Block) -> tuple[bool, Env]:
    """Run a block. Also gives what may hold if it stops at any point."""
    anywhere, started = dict(frame.env), frame.env.get(RUNNING, ())
    outer, frame.log = frame.log, []
    alive = run(frame, block)
    for name, value in frame.log:
        anywhere[name] = join(anywhere.get(name, ()), value)
    frame.log = None if outer is None else outer + frame.log
    # An exception is no normal path, so it leaves no process unwaited.
    anywhere[RUNNING] = child_processes.interrupted(
        started, frame.env.get(RUNNING, ()), anywhere.get(RUNNING, ())
    )
    return alive, anywhere


def _jumps(frame: Frame) -> list[int]:
    return [len(each) for each in (frame.exits, frame.breaks, frame.continues)]


def _jumps_since(frame: Frame, counts: list[int]) -> list[Env]:
    kinds = zip((frame.exits, frame.breaks, frame.continues), counts, strict=True)
    return [env for envs, count in kinds for env in envs[count:]]


@runs(forms.Try)
def _try(frame: Frame, form: forms.Try) -> bool:
    if not form.finalbody:
        return _run_handled(frame, form)
    jumps = _jumps(frame)
    handled = forms.Try(form.at, form.body, form.handlers, form.orelse, [])
    alive, anywhere = _run_interruptibly(frame, [handled])
    leaving = _jumps_since(frame, jumps)
    normal = dict(frame.env)
    running = join_all([env.get(RUNNING, ()) for env in (anywhere, *leaving)])
    frame.env = anywhere | {RUNNING: running}
    seen = len(frame.changes)
    finished = run(frame, form.finalbody)
    frame.returned = aliases.caught_up(frame, seen, frame.returned)
    still_running = frame.env.get(RUNNING, ())
    started = tuple(each for each in still_running if each not in running)
    for env in leaving:
        kept = tuple(each for each in env.get(RUNNING, ()) if each in still_running)
        env.update(frame.env, **{RUNNING: kept + started})
    if not (alive and finished):
        return False
    frame.env = normal
    return run(frame, form.finalbody)


def _run_handled(frame: Frame, form: forms.Try) -> bool:
    if not form.handlers:
        return run(frame, form.body)
    started = frame.env.get(RUNNING, ())
    alive, anywhere = _run_interruptibly(frame, form.body)
    ends = [frame.env] if alive and run(frame, form.orelse) else []
    may_time_out = bool(anywhere[RUNNING])
    for handler in form.handlers:
        frame.env = dict(anywhere)
        if handler.caught and any(forms_in(handler.caught, forms.Call)):
            evaluate(frame, handler.caught)
        if may_time_out:
            caught = classes_in(evaluate(frame, handler.caught)) if handler.caught else v.ANYTHING
            may_time_out = not child_processes.enter_handler(frame, started, caught)
        if handler.id and handler.caught:
            caught = classes_in(evaluate(frame, handler.caught))
            error = join_all(annotations.instance_of(frame, cls) for cls in caught)
            frame.bind(handler.id, v.marked(error, m.MAY_BORROW))  # whatever it was raised with
        before = frame.circumstances
        frame.circumstances = replace(before, is_on_error=True)
        if run_knowing(frame, handler.body, lazy_init.looked_up(form, handler)):
            ends.append(frame.env)
        frame.circumstances = before
        if handler.is_starred:
            join_envs([anywhere, frame.env])
    return continue_from(frame, ends)


def enter(frame: Frame, manager: Value, at: int) -> Value:
    return join_all(_enter(frame, atom, at) for atom in v.not_none(manager))


def _enter(frame: Frame, atom: Atom, at: int) -> Value:
    if c.is_iterator(atom):  # from @contextmanager
        return v.part_of(atom, elements_of(atom.items)) or v.NONE
    results = [attributes.call_special(frame, atom, name, (), at) for name in _names(atom, "enter")]
    if any(result is not None for result in results):
        return join_all(result or () for result in results)
    if isinstance(atom, k.Unknown | k.Foreign | k.LibraryName | k.Broken):
        calls.call(frame, attributes.read(frame, (atom,), "__enter__", at), Args(), at)
    return (atom,)


def leave(frame: Frame, manager: Value, at: int) -> bool:
    """Whether the manager may swallow an exception."""
    swallows = False
    for atom in manager:
        swallows = swallows or bool(atom.marks & m.SWALLOWS)
        for name in _names(atom, "exit"):
            result = attributes.call_special(frame, atom, name, (_ANY_ERROR,) * 3, at) or ()
            answers = result if type(atom) is k.Instance else v.of_kind(result, k.Bool)
            swallows = swallows or any(truth(frame, each) is not False for each in answers)
    return swallows


def _names(atom: Atom, action: str) -> tuple[str, ...]:
    return (f"__{action}__", f"__a{action}__") if type(atom) is k.Instance else (f"__{action}__",)


@runs(forms.With)
def _with(frame: Frame, form: forms.With) -> bool:
    at = form.at
    slots = [f"$with {at} {index}" for index in range(len(form.items))]
    postponed: list[Atom] = []
    generators: list[tuple[forms.Expression, int, Value]] = []
    for slot, item in zip(slots, form.items, strict=True):
        seen = len(frame.changes)
        # Kept as a variable, so that `__exit__` sees what the block does to the manager.
        frame.bind(slot, evaluate(frame, item.manager))
        if v.of_kind(frame.env[slot], k.Sequence):  # A generator does some work after the block.
            postponed += frame.changes[seen:]
            generators.append(
                (item.manager, len(frame.changes), deferred.inputs_of(frame, item.manager))
            )
        entered = enter(frame, frame.env[slot], at)
        if item.target:
            assign(frame, item.target, entered or v.ANYTHING, at)
    # A library's manager does the same whatever the block does, and a wait covers every way out.
    swallows = any([leave(frame, _from_libraries(frame.env[slot]), at) for slot in slots])
    if swallows or any(v.of_kind(frame.env[slot], k.Instance) for slot in slots):
        started, jumps = frame.env.get(RUNNING, ()), _jumps(frame)
        alive, anywhere = _run_interruptibly(frame, form.body)
        normal, frame.env, seen = frame.env, anywhere, len(frame.changes)
        swallows |= any([leave(frame, v.of_kind(anywhere[slot], k.Instance), at) for slot in slots])
        aliases.catch_up(frame, seen, [normal, *_jumps_since(frame, jumps)])
        frame.returned = aliases.caught_up(frame, seen, frame.returned)
        if swallows:
            child_processes.enter_handler(frame, started, v.ANYTHING)
            frame.env[RUNNING] = join(frame.env[RUNNING], normal.get(RUNNING, ()))
        frame.env = frame.env if swallows else normal
    else:
        alive = run(frame, form.body)
    for manager, seen, inputs in generators:
        if deferred.have_changed(frame, seen, inputs):
            evaluate(frame, manager)
    for new in postponed:
        aliases.spread(frame, new)
    aliases.catch_up_with_postponed(frame)
    for slot in slots if alive or swallows else ():
        frame.env.pop(slot, None)
    return alive or swallows


def _from_libraries(managers: Value) -> Value:
    return tuple(atom for atom in managers if isinstance(atom, k.LibraryObject | k.Sequence))
