"""Whether a child process is waited for on every normal path."""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import join
from flake8_effects.inference.solver.frame import Env, Frame
from flake8_effects.inference.solver.nodes import Processes
from flake8_effects.inference.symbols.scopes import Sites
from flake8_effects.results import Behaviour
from flake8_effects.taxonomy import Effect, SideEffectClass

# A variable that no code can name. Paths join it like any other, so a process stays in it
# unless all of them wait.
RUNNING = "$running"
_SPAWNS = Behaviour((Effect.SPAWN,), SideEffectClass.READ_ONLY, detail="not waited for")


def _running(env: Env) -> tuple[k.ChildProcess, ...]:
    return v.of_kind(env[RUNNING], k.ChildProcess) if RUNNING in env else ()


def start(frame: Frame, label: str, at: int, handle: Sites) -> None:
    frame.env[RUNNING] = join(frame.env.get(RUNNING, ()), (k.ChildProcess(label, at, handle),))


def wait(frame: Frame, handle: Sites) -> None:
    if RUNNING in frame.env:
        frame.env[RUNNING] = tuple(each for each in _running(frame.env) if not each.handle & handle)


def _handles(value: Value) -> list[Sites]:
    found = [atom.sites for atom in value if type(atom) is k.LibraryObject and atom.sites]
    inner = [part for atom in value if c.is_tuple(atom) for part in atom.parts]
    return found + [sites for part in inner for sites in _handles(part)]


def enter(frame: Frame) -> tuple[Sites, ...]:
    """Gives the processes that a function may have been handed."""
    atoms = (atom for value in frame.env.values() for atom in value if atom.sites)
    given = tuple([atom.sites for atom in atoms if type(atom) is k.LibraryObject])
    if given:
        frame.env[RUNNING] = tuple(k.ChildProcess("", 0, handle) for handle in given)
        frame.node.processes = Processes((), given)
    return given


def leave(frame: Frame, at_exit: Env, result: Value, given: tuple[Sites, ...] = ()) -> None:
    """A process that is returned becomes the caller's to wait for; any other is left running."""
    running = _running(at_exit)
    if not running and not given:
        return
    returned, passed_on = _handles(result), []
    for process in running:
        if process.label and any(process.handle & each for each in returned):
            passed_on.append(process)
        elif process.label:
            frame.note(_SPAWNS, process.label, process.at)
    waited = [handle for handle in given if not any(handle == each.handle for each in running)]
    frame.node.processes = Processes(tuple(passed_on), tuple(waited))


def take_over(frame: Frame, processes: Processes, at: int) -> None:
    for handle in processes.waited_for:
        wait(frame, handle)
    for process in processes.started:
        start(frame, process.label, at, process.handle)
