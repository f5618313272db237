"""Works out what a drafted call does from its installed source, for any arguments."""

import os

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.drafting.drafts import Draft, Member, is_class
from flake8_effects.results import MUTATING, Behaviour, Inference, Qualifier
from flake8_effects.taxonomy import Effect, SideEffectClass

_PROBES = "flake8_effects_probes.py"  # never written: it stands in as an unsaved file
_SHAPE = Qualifier.HOUSEKEEPING | Qualifier.OVERWRITES | Qualifier.APPENDS | Qualifier.ALTERS
_ARGUMENTS = "(*items, **keywords)"


def fill_in(draft: Draft, workspace: Workspace, root: str) -> None:
    calls = [each for each in draft.members.values() if each.label]
    packages = sorted({call.name.partition(".")[0] for call in calls})
    probes = (_probes(number, call) for number, call in enumerate(calls))
    path = os.path.join(root, _PROBES)
    prober = workspace.at(workspace.cwd)
    prober.refresh({path: "".join([*(f"import {each}\n" for each in packages), *probes])})
    found = {each.function.name: each.inference for each in prober.infer([path]).functions}
    for number, call in enumerate(calls):
        if plain := found.get(f"call_{number}"):
            does = _does(plain)
            call.does = () if does == ("unknown",) else does
            is_resolved = "unknown" not in does and not is_class(call.name)
            call.gives_data = is_resolved and _does(found[f"use_{number}"]) == does


def _probes(number: int, call: Member) -> str:
    """One function makes the call, and another also uses its result as JSON-like data."""
    *owners, last = call.label.split(".")
    receiver = ""
    if classes := [n for n, each in enumerate(owners) if n and is_class(each)]:
        kind = ".".join(owners[: classes[0] + 1]).removesuffix("()")
        if "(" not in kind:
            receiver, owners = f"instance: {kind}, ", ["instance", *owners[classes[0] + 1 :]]
    made = ".".join([*owners, last]).replace("()", _ARGUMENTS) + _ARGUMENTS
    header = f"({receiver}*items, **keywords):\n    result = await {made}\n"
    uses = "    result.get('key').get('key')\n    result[0].get('key')\n"
    return f"async def call_{number}{header}async def use_{number}{header}{uses}"


def _does(inference: Inference) -> tuple[str, ...]:
    findings = (*inference.findings, *(each.finding for each in inference.tolerated))
    names = {_name_of(each.behaviour) for each in findings}
    if "unknown" in names:  # whoever fills it in needs only the warning
        names &= {"unknown", "send", "delete", "delete-remote", "alter-remote", "overwrite-remote"}
    return tuple(sorted(names)) or ("pure",)


def _name_of(behaviour: Behaviour) -> str:
    """The word of a model that says as much; "unknown" where there is none."""
    kind = behaviour.side_effect_class
    if kind is SideEffectClass.INDETERMINATE or behaviour.qualifiers & Qualifier.GUESSED:
        return "unknown"
    shape = behaviour.qualifiers & _SHAPE
    if behaviour.qualifiers & Qualifier.IN_MEMORY and not shape:
        shape = Qualifier.ALTERS
    if Effect.DESTRUCTIVE in behaviour.effects and not shape & Qualifier.HOUSEKEEPING:
        return "delete-remote" if kind is SideEffectClass.MUTATES_EXTERNAL else "delete"
    for name, known in BEHAVIOURS.items():
        if (known.side_effect_class, known.housekeeping) != (kind, behaviour.housekeeping):
            continue
        if known.housekeeping or (known.effects, known.qualifiers) == (behaviour.effects, shape):
            return name
    if kind in MUTATING and max(behaviour.effects, default=Effect.READ) <= Effect.NETWORK:
        return "alter-remote" if kind is SideEffectClass.MUTATES_EXTERNAL else "alter"
    return "unknown"
