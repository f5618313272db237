"""Whether a child process has ended on every path by which a function returns."""

from collections.abc import Callable, Iterable

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.kinds import ProcessState as State
from flake8_effects.inference.solver.frame import Env, Frame
from flake8_effects.inference.solver.nodes import Processes
from flake8_effects.inference.symbols.scopes import Sites
from flake8_effects.results import Behaviour
from flake8_effects.taxonomy import Effect, SideEffectClass

# A variable that no code can name. Paths join it like any other, so it holds each state that a
# process is in on some path.
RUNNING = "$running"
_LEFT_RUNNING = (State.RUNNING, State.SEVERAL)
_WAITED = (State.WAITED, State.WAITED_A_WHILE, State.AWAITED)
_ABOVE_TIMEOUTS = frozenset(["BaseException", "Exception", "SubprocessError"])
_SPAWNS = Behaviour((Effect.SPAWN,), SideEffectClass.READ_ONLY, detail="not waited for")
_MAY_SPAWN = Behaviour(
    (Effect.EXECUTE,), SideEffectClass.READ_ONLY, open_ended=True, detail="perhaps not waited for"
)
_Children = tuple[k.ChildProcess, ...]


def _children(value: Value) -> _Children:
    return v.of_kind(value, k.ChildProcess)


def _update(frame: Frame, change: Callable[[k.ChildProcess], Iterable[k.ChildProcess]]) -> None:
    if RUNNING in frame.env:
        changed = (new for child in _children(frame.env[RUNNING]) for new in change(child))
        frame.bind(RUNNING, tuple(dict.fromkeys(changed)))


def start(frame: Frame, label: str, at: int, handle: Sites) -> None:
    _add(frame, [k.ChildProcess(label, at, handle, State.RUNNING)])


def _add(frame: Frame, started: list[k.ChildProcess]) -> None:
    before = _children(frame.env.get(RUNNING, ()))
    running = {each.handle for each in before if each.state in _LEFT_RUNNING}
    again = [each.being(State.SEVERAL) for each in started if each.handle in running]
    frame.bind(RUNNING, tuple(dict.fromkeys([*before, *started, *again])))


def end(frame: Frame, handle: Sites, state: State, at: int) -> None:
    """The process behind `handle` is waited for or stopped, by the call at `at`."""
    _end_as(frame, handle, [state], at)


def _end_as(frame: Frame, handle: Sites, states: list[State], at: int) -> None:
    children = _children(frame.env.get(RUNNING, ()))
    if len({each.handle for each in children if each.handle & handle}) > 1:
        # It is one of these, and the others may or may not have been started on this path.
        states = [each if each is State.RUNNING else State.UNSURE for each in states]
    _update(frame, lambda child: _ended(frame, child, handle, states, at))


def _ended(
    frame: Frame, child: k.ChildProcess, handle: Sites, states: list[State], at: int
) -> list[k.ChildProcess]:
    if not child.handle & handle or child.state is State.ENDED:
        return [child]
    if child.state is State.SEVERAL:  # one call ends one of them; a loop may end them all
        return [child.being(State.UNSURE) if frame.loops and State.RUNNING not in states else child]
    if child.state is State.UNSURE and child.since is None:
        return [child]
    is_over = child.state is State.WAITED
    return [child if is_over or s is State.RUNNING else child.being(s, at) for s in states]


def hand_off(frame: Frame, positions: set[int], is_dropped: Callable[[], bool]) -> None:
    """The waits at `positions` are done by a thread or a task, which may never be joined."""

    def change(child: k.ChildProcess) -> list[k.ChildProcess]:
        if child.state not in _WAITED or child.since not in positions:
            return [child]
        return [child.being(State.RUNNING if is_dropped() else State.UNSURE, child.since)]

    _update(frame, change)


def after_round(before: Value, after: Value) -> Value:
    """What holds after any number of rounds of a loop, given what one round does."""
    old, new = _children(before), _children(after)
    # A loop over no processes is one for which none were started.
    kept = [each for each in old if each.state is not State.SEVERAL or each in new or not new]
    known = {each.handle for each in old}
    more = [
        each.being(State.SEVERAL)
        if each.state is State.RUNNING and each.handle not in known
        else each
        for each in new
    ]
    return tuple(dict.fromkeys([*kept, *more]))


def interrupted(before: Value, at_end: Value, on_the_way: Value) -> Value:
    """What holds where an exception leaves a block, before it is known which exception that is."""
    old = _children(before)
    known = {each.handle for each in old}
    waits = [each for each in _children(on_the_way) if each.state in _WAITED and each not in old]
    # It may be the start itself that failed.
    last = [
        each.being(State.UNSURE, each.at)
        if each.state is State.RUNNING and each.handle not in known
        else each
        for each in _children(at_end)
    ]
    return tuple(dict.fromkeys([*last, *waits]))


def enter_handler(frame: Frame, before: Value, caught: Value) -> bool:
    """Undo the waits since `before` that may time out into a handler. Whether it catches that."""
    names = [each.dotted.rpartition(".")[2] for each in v.of_kind(caught, k.LibraryName)]
    is_for_timeouts = any("Timeout" in name for name in names)
    if not (is_for_timeouts or _ABOVE_TIMEOUTS.intersection(names) or v.of_kind(caught, k.Vague)):
        return False
    undone = {
        State.WAITED_A_WHILE: State.RUNNING,
        State.AWAITED: State.RUNNING if is_for_timeouts else State.UNSURE,
    }
    _update(
        frame,
        lambda child: [
            child.being(undone[child.state], child.since)
            if child.state in undone and child not in before
            else child
        ],
    )
    return True


def _handles(value: Value) -> list[Sites]:
    found = [atom.sites for atom in value if type(atom) is k.LibraryObject and atom.sites]
    inner = [part for atom in value if c.is_tuple(atom) for part in atom.parts]
    return found + [sites for part in inner for sites in _handles(part)]


def enter(frame: Frame) -> tuple[Sites, ...]:
    """Gives the processes that a function may have been handed."""
    atoms = (atom for value in frame.env.values() for atom in value if atom.sites)
    given = tuple([atom.sites for atom in atoms if type(atom) is k.LibraryObject])
    if given:
        frame.env[RUNNING] = tuple(k.ChildProcess("", 0, each, State.RUNNING) for each in given)
    return given


def leave(frame: Frame, at_exit: Env, result: Value, given: tuple[Sites, ...] = ()) -> None:
    """A process that is returned becomes the caller's to wait for; any other is left running."""
    children = _children(at_exit.get(RUNNING, ()))
    if not children and not given:
        return
    returned, passed_on = _handles(result), []
    for child in (each for each in children if each.label):
        # A wait that can time out concerns the handlers of every caller.
        may_time_out = child.state in (State.WAITED_A_WHILE, State.AWAITED)
        if may_time_out or any(child.handle & each for each in returned):
            passed_on.append(child)
        elif child.state in _LEFT_RUNNING:
            frame.note(_SPAWNS, child.label, child.at)
        elif child.state is State.UNSURE:
            frame.note(_MAY_SPAWN, child.label, child.at)
    handed = tuple(each for each in children if not each.label)
    frame.node.processes = Processes(tuple(passed_on), handed) if passed_on or handed else None


def take_over(frame: Frame, processes: Processes, result: Value, at: int) -> Value:
    """Gives `result`, with its process told apart from those of the function's other calls."""
    for handle in dict.fromkeys(each.handle for each in processes.handed):
        states = [each.state for each in processes.handed if each.handle == handle]
        _end_as(frame, handle, states, at)
    returned = _handles(result)
    own = {each.handle for each in processes.started if any(each.handle & r for r in returned)}
    moved = {handle: frame.site(at) if len(own) == 1 else handle for handle in own}
    started = [
        k.ChildProcess(each.label, at, moved.get(each.handle, each.handle), each.state).being(
            each.state, None if each.since is None else at
        )
        for each in processes.started
    ]
    if started:
        _add(frame, started)
    return tuple(_moved(atom, moved) for atom in result) if len(own) == 1 else result


def _moved(atom: Atom, moved: dict[Sites, Sites]) -> Atom:
    if type(atom) is k.LibraryObject and atom.sites in moved:
        return atom.remade(atom.parts, atom.marks, moved[atom.sites])
    if c.is_tuple(atom):
        return atom.with_parts(tuple(tuple(_moved(a, moved) for a in part) for part in atom.parts))
    return atom
