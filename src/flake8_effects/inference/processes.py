"""Whether a child process is waited for on every normal path."""

from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Env, Frame
from flake8_effects.inference.joins import join
from flake8_effects.inference.nodes import Node
from flake8_effects.inference.values import Atom, Site, Value
from flake8_effects.results import Behaviour
from flake8_effects.taxonomy import Effect, SideEffectClass

# A variable that no code can name. Paths join it like any other, so a process stays in it
# unless all of them wait. Each atom's tag is (label, position, sites); the caller's have no label.
RUNNING = "$running"
_SPAWNS = Behaviour((Effect.SPAWN,), SideEffectClass.READ_ONLY, detail="not waited for")


def _process(label: str, at: int, sites: frozenset[Site]) -> Value:
    return v.one(v.NATIVE, (label, at, sites))


def start(frame: Frame, label: str, at: int) -> frozenset[Site]:
    sites = frame.site(at)
    frame.env[RUNNING] = join(frame.env.get(RUNNING, ()), _process(label, at, sites))
    return sites


def wait(frame: Frame, sites: frozenset[Site]) -> None:
    if RUNNING in frame.env:
        frame.env[RUNNING] = tuple(a for a in frame.env[RUNNING] if not a.tag[2] & sites)


def _handles(value: Value) -> list[Atom]:
    found = [atom for atom in value if atom.kind == v.LIBRARY and atom.sites]
    inner = [part for a in value if a.kind == v.SEQ and a.tag == "tuple" for part in a.parts]
    return found + [atom for part in inner for atom in _handles(part)]


def enter(frame: Frame) -> None:
    given = [a for value in frame.env.values() for a in value if a.sites and a.kind == v.LIBRARY]
    if given:
        frame.env[RUNNING] = tuple(_process("", 0, atom.sites)[0] for atom in given)
        frame.node.extra = ((), tuple(atom.sites for atom in given))


def leave(frame: Frame, at_exit: Env, result: Value) -> None:
    """A process that is returned becomes the caller's to wait for; any other is left running."""
    running = at_exit.get(RUNNING, ())
    node = frame.node
    if not running and not node.extra:
        return
    returned = [atom.sites for atom in _handles(result)]
    passed_on = []
    for process in running:
        label, at, sites = process.tag
        if label and any(sites & each for each in returned):
            passed_on.append(process)
        elif label:
            frame.note(_SPAWNS, label, at)
    given = node.extra[1] if node.extra else ()
    waited = [sites for sites in given if not any(sites == each.tag[2] for each in running)]
    node.extra = (tuple(passed_on), tuple(waited))


def take_over(frame: Frame, callee: Node, at: int) -> None:
    started, waited = callee.extra
    for sites in waited:
        wait(frame, sites)
    for process in started:
        label, _, sites = process.tag
        frame.env[RUNNING] = join(frame.env.get(RUNNING, ()), _process(label, at, sites))
