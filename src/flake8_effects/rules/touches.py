"""What a function touches: one row for each target and kind of access."""

from typing import NamedTuple

from flake8_effects.results import (
    Access,
    Behaviour,
    Finding,
    Housekeeping,
    Inference,
    Qualifier,
    TargetKind,
)

_KINDS: tuple[TargetKind, ...] = ("program", "host", "table", "file", "variable", "memory")
_GRAVEST_FIRST: tuple[Access, ...] = ("delete", "run", "write", "read")


class Touch(NamedTuple):
    kind: TargetKind
    name: str
    access: Access
    chosen: bool  # whether the caller picks it, on any way there
    housekeeping: Housekeeping | None  # only if it is housekeeping on every way there
    is_excused: bool  # whether that is a guess
    findings: tuple[Finding, ...]  # each way there, the shortest first

    def to_json(self) -> dict[str, str | bool | None]:
        return {
            "kind": self.kind,
            "name": self.name,
            "access": self.access,
            "chosen": self.chosen,
            "housekeeping": self.housekeeping,
        }


def touches(inference: Inference) -> list[Touch]:
    """In a stable order. What is tolerated is touched all the same."""
    ways: dict[tuple[TargetKind, str, Access], dict[Finding, None]] = {}
    chosen = set()
    for finding in (*inference.findings, *(each.finding for each in inference.tolerated)):
        for target in finding.behaviour.targets:
            key = (target.kind, target.name, target.access)
            ways.setdefault(key, {})[finding] = None
            if target.chosen:
                chosen.add(key)
    rows = []
    for key, findings in ways.items():
        kinds = [_housekeeping(each.behaviour) for each in findings]
        kind = min(filter(None, kinds)) if all(kinds) else None
        is_excused = bool(kind) and any(each.has(Qualifier.GUESSED) for each in findings)
        nearest = tuple(sorted(findings, key=lambda each: len(each.chain)))
        rows.append(Touch(*key, key in chosen, kind, is_excused, nearest))
    return sorted(rows, key=_order)


def _housekeeping(behaviour: Behaviour) -> Housekeeping | None:
    is_marked = behaviour.qualifiers & (Qualifier.HOUSEKEEPING | Qualifier.GUESSED)
    return behaviour.housekeeping if is_marked else None


def _order(touch: Touch) -> tuple[int, str, int]:
    return _KINDS.index(touch.kind), touch.name, _GRAVEST_FIRST.index(touch.access)
