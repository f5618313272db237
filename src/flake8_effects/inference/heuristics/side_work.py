"""Proofs of housekeeping that hold only in the light of what else the call does."""

import re
from collections.abc import Collection

from flake8_effects.catalog.holes import TEMP, shown
from flake8_effects.results import Behaviour, Housekeeping, Qualifier

_IF_ON_THE_SIDE = ("cache-entry", "setting", "made-once", "chosen-sign-in", "fixed-temporary-file")
_KEEPING = frozenset({"token-kept", "lazy-singleton"})
# With its ending cut off and replaced, a path loses its text and stays in its folder.
_IN_TEMP = re.compile(re.escape(shown(TEMP)) + r".*|\{\}[^/]+")
_PAIRS = {"lock-taken": "lock-released", "lock-released": "lock-taken"}


def doubt(
    behaviour: Behaviour, others: Collection[Behaviour], made: set[bool], says_only_done: bool
) -> str:
    """The rule that only excuses a proven change, if any. `made` is as in `WholeCall`."""
    rule = behaviour.rule
    if rule in _IF_ON_THE_SIDE and says_only_done:
        return "may-be-the-work"
    if rule == "chosen-sign-in" and any(each.rule in _KEEPING for each in others):
        return "signed-in-as-chosen"
    if rule in _PAIRS and not any(each.rule == _PAIRS[rule] for each in others):
        return "lock-held"
    if rule == "temporary-file" and not _is_in_what_was_made(behaviour, made):
        return "lasting-temporary-file"
    if behaviour.housekeeping is Housekeeping.FOLDERS and behaviour.targets:
        is_chosen = bool(behaviour.qualifiers & Qualifier.CHOSEN_TARGET)
        if is_chosen and (says_only_done or _is_alone(behaviour, others)):
            return "may-be-the-work"
    return ""


def _is_in_what_was_made(behaviour: Behaviour, made: set[bool]) -> bool:
    """A path that no longer shows the temporary folder may have been turned into another."""
    changed = (t.name for t in behaviour.targets if t.kind == "file" and t.access != "read")
    return False in made or (bool(made) and all(map(_IN_TEMP.fullmatch, changed)))


def _is_alone(folder: Behaviour, others: Collection[Behaviour]) -> bool:
    """Whether the call touches nothing outside memory but the folder, and those above it."""
    path = folder.targets[0].name
    return all(
        target.kind in ("memory", "variable") or path.startswith(target.name)
        for each in others
        for target in each.targets
    )
