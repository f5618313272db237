"""Branches, loops, `try` and `with`."""

from collections.abc import Callable

from flake8_effects.inference import (
    annotations,
    attributes,
    classes,
    conditions,
    expressions,
    guards,
    mutation,
    patterns,
    processes,
    statements,
)
from flake8_effects.inference import values as v
from flake8_effects.inference.carrying import Carried, carried_by, walked_slot
from flake8_effects.inference.containers import is_fixed
from flake8_effects.inference.frame import Env, Frame, join_envs
from flake8_effects.inference.joins import blur, elements_of, is_run, join, join_all, widen
from flake8_effects.inference.scopes import FunctionScope
from flake8_effects.inference.values import Atom, Value
from flake8_effects.inference.walking import forms_in
from flake8_effects.syntax.forms import Form

_ANY_ERROR = join(v.NOTHING, v.ANYTHING)
_FEW = 4
_DEEPEST_UNROLLED = 2
_WORDS = 32
_MOST_HANDLERS = 200
_WORD_KINDS = (v.NONE, v.NUMBER, v.STR, v.UNKNOWN, v.DATA, v.LIBRARY)
_ROUNDS_BEFORE_BLURRING = 2
_MAX_ROUNDS = 5


def _continue_from(frame: Frame, envs: list[Env]) -> bool:
    if envs:
        frame.env = join_envs(envs)
    return bool(envs)


def _run_knowing(frame: Frame, block: list[Form], missing: tuple[str, ...]) -> bool:
    """Run a block where some state is known to be unset."""
    before = frame.setting
    if missing:
        frame.setting = before.lacking(missing)
    alive = statements.run(frame, block)
    frame.setting = before
    return alive


def run_if(frame: Frame, form: Form) -> bool:
    if memo := guards.memo_checked_by(frame, form):
        # A hit gives what the rest of the function would, and not what it gave for other keys.
        frame.setting = frame.setting.lacking((memo,))
        return True
    ends: list[Env] = []
    unset: tuple[str, ...] = ()
    returns_early = True
    for test, body in form[2]:
        holds, fails, _ = conditions.test(frame, test)
        if holds is not None:
            frame.env = holds
            if _run_knowing(frame, body, guards.unset_state(frame.scope, test, True)):
                ends.append(frame.env)
        if fails is None:
            return _continue_from(frame, ends)
        frame.env = fails
        unset = guards.unset_state(frame.scope, test, False)
        returns_early = returns_early and bool(body) and body[-1][0] == "return"
    if form[3] and not _run_knowing(frame, form[3], unset):
        return _continue_from(frame, ends)
    if unset and returns_early:
        frame.setting = frame.setting.lacking(unset)
    return _continue_from(frame, [frame.env, *ends])


def run_match(frame: Frame, form: Form) -> bool:
    remaining = expressions.evaluate(frame, form[2])
    ends: list[Env] = []
    for pattern, guard, body in form[3]:
        before, frame.env = frame.env, dict(frame.env)
        matched, unmatched = patterns.match(frame, pattern, remaining, form[1])
        if matched and form[2][0] == "name" and form[2][1] in frame.env:
            frame.env[form[2][1]] = matched
        holds, fails = (frame.env if matched else None), None
        if matched and guard:
            holds, fails, _ = conditions.test(frame, guard)
        if holds is not None:
            frame.env = holds
            if statements.run(frame, body):
                ends.append(frame.env)
        frame.env = before
        remaining = unmatched if fails is None else remaining
        if not remaining:
            return _continue_from(frame, ends)
    return _continue_from(frame, [frame.env, *ends])


def repeat_until_stable(frame: Frame, form: Form, one_round: Callable[[], bool]) -> None:
    """Leave in `frame.env` what holds after any number of rounds, none included."""
    carried = carried_by(frame.scope, form)
    for name in sorted(carried.stepped):  # Or a round would go on finding that out.
        value = frame.env.get(name, ())
        if len(value) == 1 and value[0].kind == v.NUMBER:
            frame.bind(name, blur(value))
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
            if old is None or name == processes.RUNNING:
                changed[name] = before[name] = join(old or (), value)
            elif old is not value and (wide := widen(old, value)) != old:
                if round_ >= _ROUNDS_BEFORE_BLURRING:
                    wide = _given_up(wide) if round_ == _MAX_ROUNDS - 2 else blur(wide)
                frame.bind(name, wide)
                changed[name] = wide
                again = again or (wide != old and _decides(carried, name, old, wide))
        if not again:
            break
    # A later round would do the same, but would leave the loop with what this one changed.
    changed.pop(processes.RUNNING, None)
    for env in frame.breaks[breaks:] + frame.exits[exits:]:
        join_envs([env, changed])


def _decides(carried: Carried, name: str, old: Value, new: Value) -> bool:
    """Whether a variable's new value can change what a round does."""
    if name in carried.read or name not in carried.filled:
        return name in carried.read
    # Filling does the same to the same list or dict, whatever that holds by now.
    known = {(atom.kind, atom.sites, atom.marks & v.OWNED) for atom in old}
    return any(
        [a.kind == v.OBJECT or (a.kind, a.sites, a.marks & v.OWNED) not in known for a in new]
    )


def _given_up(value: Value) -> Value:
    return join(blur(value, 0), v.unknown(v.marks_within(value) & v.DERIVED))


def _run_round(frame: Frame, body: list[Form]) -> bool:
    outer, frame.continues = frame.continues, []
    frame.loops += 1
    alive = statements.run(frame, body)
    frame.loops -= 1
    ends, frame.continues = frame.continues + ([frame.env] if alive else []), outer
    return _continue_from(frame, ends)


def _finish_loop(frame: Frame, ends_normally: bool, orelse: list[Form], outer: list[Env]) -> bool:
    ends, frame.breaks = frame.breaks, outer
    if ends_normally and statements.run(frame, orelse):
        ends.append(frame.env)
    return _continue_from(frame, ends)


def rounds_of(
    frame: Frame, items: tuple[Value, ...], keeps_order: bool = False
) -> list[tuple[Value, bool]]:
    """The elements to run a loop for, each with whether it comes exactly once.

    While tools are looked for, all are taken one by one, so that each tool's parts stay together.
    So are the words of a command line, where the result `keeps_order`.
    """
    is_command = (
        keeps_order
        and len(items) <= _WORDS
        and all(atom.kind in _WORD_KINDS for atom in elements_of(items))
    )
    is_few = len(items) <= 1 or (len(items) <= _FEW and is_fixed(items))
    if len(items) > 1 and frame.loops >= _DEEPEST_UNROLLED:
        return [(elements_of(items), False)]
    if frame.solver.is_discovering:
        return [each for item in items for each in _rounds_by_function(item)]
    if is_few or is_command or _may_pick_a_handler(frame, items):
        return [(elements_of((item,)), not is_run(item)) for item in items]
    return [(elements_of(items), False)]


def _may_pick_a_handler(frame: Frame, items: tuple[Value, ...]) -> bool:
    """Whether a function that was given a tool's name goes through a table of handlers."""
    if len(items) > _MOST_HANDLERS or not v.marks_within(elements_of(items)) & v.HOLDS_CODE:
        return False
    given = [atom for value in frame.given.values() for atom in value]
    return any([atom.kind in (v.STR, v.MAP) and atom.inner & v.ROUTED for atom in given])


def _rounds_by_function(item: Value) -> list[tuple[Value, bool]]:
    """A list of tools that was filtered or built in a loop is still taken one tool at a time."""
    if not is_run(item):
        return [(item, True)]
    by_function: dict[FunctionScope | None, Value] = {}
    for atom in elements_of((item,)):
        function = classes.function_in(atom)
        by_function[function] = (*by_function.get(function, ()), atom)
    return [(value, False) for value in by_function.values() or [()]]


def run_for(frame: Frame, form: Form) -> bool:
    _, at, target, iterable, body, orelse = form
    source = expressions.evaluate(frame, iterable)
    items = expressions.items(frame, source, at)
    outer, frame.breaks = frame.breaks, []
    alive, seen = True, len(frame.changes)
    for element, once in rounds_of(frame, items):

        def one_round(element: Value = element) -> bool:
            statements.assign(frame, target, element, at)
            return _run_round(frame, body)

        if not once:
            repeat_until_stable(frame, form, one_round)
        elif not (alive := one_round()):
            break
    if alive and mutation.has_changed_a_list(frame, seen, source):
        _walk_a_growing_list(frame, form, mutation.caught_up(frame, seen, source))
    return _finish_loop(frame, alive, orelse, outer)


def _walk_a_growing_list(frame: Frame, form: Form, source: Value) -> None:
    _, at, target, _, body, _ = form
    slot = walked_slot(form)
    frame.bind(slot, source)

    def one_round() -> bool:
        elements = expressions.elements(frame, frame.env[slot], at)
        statements.assign(frame, target, elements or v.ANYTHING, at)
        return _run_round(frame, body)

    repeat_until_stable(frame, form, one_round)
    del frame.env[slot]


def run_while(frame: Frame, form: Form) -> bool:
    _, _, test, body, orelse = form
    outer, frame.breaks = frame.breaks, []

    def one_round() -> bool:
        holds, _, _ = conditions.test(frame, test)
        if holds is None:
            return False
        frame.env = holds
        return _run_round(frame, body)

    repeat_until_stable(frame, form, one_round)
    # Other tasks may end a loop that waits on shared state, so only a literal never fails.
    return _finish_loop(frame, not (test[0] == "const" and test[1]), orelse, outer)


def _run_interruptibly(frame: Frame, block: list[Form]) -> tuple[bool, Env]:
    """Run a block. Also gives what may hold if it stops at any point."""
    anywhere = dict(frame.env)
    outer, frame.log = frame.log, []
    alive = statements.run(frame, block)
    for name, value in frame.log:
        anywhere[name] = join(anywhere.get(name, ()), value)
    frame.log = None if outer is None else outer + frame.log
    # An exception is no normal path, so it leaves no process unwaited.
    anywhere[processes.RUNNING] = frame.env.get(processes.RUNNING, ())
    return alive, anywhere


def run_try(frame: Frame, form: Form) -> bool:
    if not form[5]:
        return _run_handled(frame, form)
    jumps = [len(each) for each in (frame.exits, frame.breaks, frame.continues)]
    alive, anywhere = _run_interruptibly(frame, [[*form[:5], []]])
    leaving = [
        env
        for envs, count in zip((frame.exits, frame.breaks, frame.continues), jumps, strict=True)
        for env in envs[count:]
    ]
    normal, running = dict(frame.env), anywhere[processes.RUNNING]
    for env in leaving:
        running = join(running, env.get(processes.RUNNING, ()))
    frame.env = dict(anywhere, **{processes.RUNNING: running})
    seen = len(frame.changes)
    finished = statements.run(frame, form[5])
    frame.returned = mutation.caught_up(frame, seen, frame.returned)
    still_running = frame.env.get(processes.RUNNING, ())
    started = tuple(each for each in still_running if each not in running)
    for env in leaving:
        kept = tuple(each for each in env.get(processes.RUNNING, ()) if each in still_running)
        env.update(frame.env, **{processes.RUNNING: kept + started})
    if not (alive and finished):
        return False
    frame.env = normal
    return statements.run(frame, form[5])


def _run_handled(frame: Frame, form: Form) -> bool:
    _, _, body, handlers, orelse, _ = form
    if not handlers:
        return statements.run(frame, body)
    setting = frame.setting
    if guards.is_optional(frame.scope, form):
        frame.setting = setting.lacking((guards.OPTIONAL,))
    alive, anywhere = _run_interruptibly(frame, body)
    if guards.OPTIONAL in frame.setting.missing:
        frame.setting = setting
    ends = [frame.env] if alive and statements.run(frame, orelse) else []
    for kind, name, block in handlers:
        frame.env = dict(anywhere)
        if name:
            caught = conditions.classes_in(expressions.evaluate(frame, kind))
            frame.bind(name, join_all(annotations.instance_of(frame, each) for each in caught))
        is_miss = kind == ["name", "KeyError"]
        if _run_knowing(frame, block, guards.looked_up(frame.scope, body) if is_miss else ()):
            ends.append(frame.env)
    return _continue_from(frame, ends)


def enter(frame: Frame, manager: Value, at: int) -> Value:
    return join_all(_enter(frame, atom, at) for atom in manager if atom.kind != v.NONE)


def _enter(frame: Frame, atom: Atom, at: int) -> Value:
    if atom.kind == v.SEQ and atom.tag == "iterator":  # from @contextmanager
        return v.part_of(atom, elements_of(atom.parts)) or v.NOTHING
    results = [attributes.call_special(frame, atom, name, (), at) for name in _names(atom, "enter")]
    if any(result is not None for result in results):
        return join_all(result or () for result in results)
    if atom.kind in (v.UNKNOWN, v.FOREIGN, v.REF, v.BROKEN):
        expressions.call_method(frame, (atom,), "__enter__", at)
    return (atom,)


def leave(frame: Frame, manager: Value, at: int) -> bool:
    """Whether the manager may swallow an exception."""
    swallows = False
    for atom in manager:
        swallows = swallows or (atom.kind == v.SEQ and bool(atom.marks & v.SWALLOWS))
        for name in _names(atom, "exit"):
            result = attributes.call_special(frame, atom, name, (_ANY_ERROR,) * 3, at) or ()
            swallows = swallows or any(
                each.kind == v.BOOL and each.tag is not False for each in result
            )
    return swallows


def catches_at_yield(scope: FunctionScope) -> bool:
    """Whether a generator has a handler around its `yield` that need not raise again."""
    if "catches" not in scope.notes:
        guarded = (s for _, s in scope.statements if s[0] in ("try", "with"))
        scope.notes["catches"] = any(
            any(forms_in(s[2] if s[0] == "try" else s[3], "yield"))
            and (
                any(not h[2] or h[2][-1][0] != "raise" for h in s[3])
                if s[0] == "try"
                else "suppress" in repr(s[2])
            )
            for s in guarded
        )
    return bool(scope.notes["catches"])


def _names(atom: Atom, action: str) -> tuple[str, ...]:
    return (f"__{action}__", f"__a{action}__") if atom.kind == v.OBJECT else (f"__{action}__",)


def run_with(frame: Frame, form: Form) -> bool:
    _, at, managed, body = form
    slots = [f"$with {at} {index}" for index in range(len(managed))]
    postponed: list[Atom] = []
    for slot, (expression, target) in zip(slots, managed, strict=True):
        seen = len(frame.changes)
        # Kept as a variable, so that `__exit__` sees what the block does to the manager.
        frame.bind(slot, expressions.evaluate(frame, expression))
        if _of_kinds(frame.env[slot], v.SEQ):  # A generator does some of its work after the block.
            postponed += frame.changes[seen:]
        entered = enter(frame, frame.env[slot], at)
        if target:
            statements.assign(frame, target, entered or v.ANYTHING, at)
    # A library's manager does the same whatever the block does, and a wait covers every way out.
    swallows = any(
        [leave(frame, _of_kinds(frame.env[slot], v.LIBRARY, v.SEQ), at) for slot in slots]
    )
    if swallows or any(_of_kinds(frame.env[slot], v.OBJECT) for slot in slots):
        alive, anywhere = _run_interruptibly(frame, body)
        normal, frame.env = frame.env, anywhere
        swallows |= any([leave(frame, _of_kinds(anywhere[slot], v.OBJECT), at) for slot in slots])
        frame.env = frame.env if swallows else normal
    else:
        alive = statements.run(frame, body)
    for new in postponed:
        mutation.spread(frame, new)
    for slot in slots if alive or swallows else ():
        frame.env.pop(slot, None)
    return alive or swallows


def _of_kinds(value: Value, *kinds: int) -> Value:
    return tuple(atom for atom in value if atom.kind in kinds)
