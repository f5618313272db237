"""The `tolerate` setting: which findings count as no effect, and the entry that would cover one."""

import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from flake8_effects.results import (
    MUTATING,
    Behaviour,
    Inference,
    Qualifier,
    Target,
    Tolerated,
)
from flake8_effects.taxonomy import Effect, SideEffectClass

_HOLE = "{}"


class _Cover(NamedTuple):
    entries: tuple[str, ...]
    rest: Behaviour | None = None  # what it does besides, such as reading what it copies


def tolerating(inference: Inference, entries: tuple[str, ...]) -> Inference:
    if not entries:
        return inference
    findings, tolerated = [], []
    for finding in inference.findings:
        cover = _cover(finding.behaviour, entries)
        if cover is None:
            findings.append(finding)
            continue
        tolerated.append(Tolerated(finding, cover.entries))
        if cover.rest:
            findings.append(finding._replace(behaviour=cover.rest))
    return inference._replace(findings=tuple(findings), tolerated=tuple(tolerated))


def entry_for(behaviour: Behaviour) -> str | None:
    """The narrowest entry that covers a behaviour, where one does that names something."""
    if _is_proven_housekeeping(behaviour):
        return behaviour.housekeeping or "housekeeping"
    if behaviour.qualifiers & Qualifier.FILE_CONTENTS:
        return "file-contents"
    targets = {(each.kind, _name(each, behaviour)) for each in _decisive(behaviour)}
    if len(targets) != 1:
        return None
    ((kind, name),) = targets
    if not re.search(r"\w", name):
        return None
    return f"{kind}:{re.sub(r'[*?[]', _bracketed, name).replace(_HOLE, '*')}"


def _bracketed(special: re.Match[str]) -> str:
    return f"[{special[0]}]"


def _is_proven_housekeeping(behaviour: Behaviour) -> bool:
    """A guess never verifies, so only its target can tolerate what is merely excused."""
    marks = behaviour.qualifiers & (Qualifier.HOUSEKEEPING | Qualifier.GUESSED)
    return marks == Qualifier.HOUSEKEEPING and not behaviour.open_ended


@lru_cache(4096)
def _cover(behaviour: Behaviour, entries: tuple[str, ...]) -> _Cover | None:
    kinds: tuple[str | None, ...] = ()
    if _is_proven_housekeeping(behaviour):
        kinds = (behaviour.housekeeping, "housekeeping")
    elif behaviour.qualifiers & Qualifier.FILE_CONTENTS:
        kinds = ("file-contents",) * (behaviour.side_effect_class is SideEffectClass.READ_ONLY)
    by_kind = tuple(each for each in entries if each in kinds)
    matching = {target: _matching(target, behaviour, entries) for target in behaviour.targets}
    decisive = _decisive(behaviour)
    if not decisive or not all(matching[target] for target in decisive):
        return _Cover(by_kind) if by_kind else None
    used = tuple(dict.fromkeys((*by_kind, *(e for each in matching.values() for e in each))))
    read = tuple(each for each, found in matching.items() if each.access == "read" and not found)
    if by_kind or not read:
        return _Cover(used)
    effect = Effect.NETWORK if any(each.kind == "host" for each in read) else Effect.READ
    hosts = behaviour.qualifiers & Qualifier.CHOSEN_HOST
    return _Cover(used, Behaviour((effect,), SideEffectClass.READ_ONLY, hosts, targets=read))


def _decisive(behaviour: Behaviour) -> list[Target]:
    """The targets that must all be tolerated. Where more is possible, none says enough."""
    if behaviour.open_ended or behaviour.qualifiers & Qualifier.OPTION:
        return []
    programs = [each for each in behaviour.targets if each.access == "run"]
    changed = [each for each in behaviour.targets if each.access != "read"]
    if programs or changed or behaviour.side_effect_class in MUTATING:
        return programs or changed
    return list(behaviour.targets)


def _name(target: Target, behaviour: Behaviour) -> str:
    """Where the caller can steer it anywhere, the known part of a name says nothing."""
    free = {"file": Qualifier.CHOSEN_FOLDER, "host": Qualifier.CHOSEN_HOST}.get(target.kind)
    if target.chosen and free and behaviour.qualifiers & free:
        return _HOLE
    return posixpath.normpath(target.name) if target.kind == "file" else target.name


def _matching(target: Target, behaviour: Behaviour, entries: Sequence[str]) -> list[str]:
    name = _name(target, behaviour)
    found = []
    for entry in entries:
        kind, _, written = entry.partition(":")
        pattern = written.replace(_HOLE, "*")
        if kind == target.kind == "file":
            found += [entry] * _matches_path(name, pattern)
        elif kind == target.kind:
            found += [entry] * fnmatchcase(name, pattern)
    return found


def _matches_path(path: str, pattern: str) -> bool:
    """`*` stays within one part of a path, and `**` stands for any number of parts."""
    parts = path.split("/")
    reached = {0}  # how many parts the pattern so far may have taken
    for piece in posixpath.normpath(pattern + "**" * pattern.endswith("/")).split("/"):
        if piece == "**":
            reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(parts) and fnmatchcase(parts[n], piece)}
    return len(parts) in reached
