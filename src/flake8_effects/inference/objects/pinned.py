"""Attributes that are taken as true, while a conditional claim is evaluated."""

from collections.abc import Callable

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.modes import Pin


def attribute(frame: Frame, pin: Pin, owner: Value, at: int, read: Callable[[], Value]) -> Value:
    """An attribute with the flag's name. `read` gives what it holds where it is not the flag."""
    atoms = v.not_none(owner)
    if pin.kind == "variable" or not atoms:
        return read()
    known = [atom for atom in atoms if isinstance(atom, k.Instance | k.Class)]
    lines = (hierarchy.ancestors(frame, atom.scope) for atom in known)
    if pin.kind == "attribute" and not all(any(map(pin.is_in, line)) for line in lines):
        return read()
    is_guessed = pin.kind == "guess" or len(known) < len(atoms)
    if pin.kind == "any" and pin.owner and not all(_may_be_self(frame, pin, a) for a in known):
        if len(held := read()) == 1 and v.is_constant(held[0]):
            return held
        is_guessed = True
    if is_guessed:
        # Only its name says that this is the flag, which keeps quiet and proves nothing.
        frame.note(BEHAVIOURS["probably-read"], f"{pin.name}, taken for the flag", at)
    return v.TRUE


def _may_be_self(frame: Frame, pin: Pin, atom: k.Instance | k.Class) -> bool:
    """`self.flag` says nothing of other classes, nor of an instance that was seen to be built."""
    is_built = type(atom) is k.Instance and bool(atom.sites) and not atom.marks & m.UNTRACKED
    return not is_built and any(map(pin.is_in, hierarchy.family(frame, atom)))
