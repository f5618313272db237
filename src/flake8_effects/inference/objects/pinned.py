"""Attributes that are taken as true, while a conditional claim is evaluated."""

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.modes import Pin


def attribute(frame: Frame, pin: Pin, owner: Value, name: str, at: int) -> Value:
    """Empty unless the attribute is the pinned one."""
    atoms = v.not_none(owner)
    if name != pin.name or pin.kind == "variable" or not atoms:
        return ()
    known = [atom for atom in atoms if isinstance(atom, k.Instance | k.Class)]
    lines = (hierarchy.ancestors(frame, atom.scope) for atom in known)
    if pin.kind == "attribute" and not all(any(map(pin.is_in, line)) for line in lines):
        return ()
    if pin.kind == "guess" or len(known) < len(atoms):
        # Only its name says that this is the flag, which keeps quiet and proves nothing.
        frame.note(BEHAVIOURS["probably-read"], f"{name}, taken for the flag", at)
    return v.TRUE
