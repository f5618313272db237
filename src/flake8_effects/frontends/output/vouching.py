"""The few helpers behind most of what keeps read-only claims unproven."""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from flake8_effects.engine.workspace import Report
from flake8_effects.results import (
    MUTATING,
    Behaviour,
    Checked,
    Finding,
    Qualifier,
    Step,
    Verdict,
)
from flake8_effects.taxonomy import Effect, SideEffectClass

_MOST_HELPERS = 5
_FEWEST_DOUBTS = 2
_WHOLE = 1_000_000
_ON_THE_SIDE = Qualifier.HOUSEKEEPING | Qualifier.GUESSED
_Key = tuple[str, str, int]  # a file, and a function's name or else a line
_Doubt = tuple[int, int]  # the numbers of a declaration, and of one of its blockers


class Helper(NamedTuple):
    name: str  # empty for one statement
    inside: Step  # some call in it
    claims: int
    causes: int


def helpers_to_vouch_for(report: Report) -> list[Helper]:
    """Each is the innermost that covers the most of what the earlier ones leave."""
    doubts: dict[_Key, set[_Doubt]] = defaultdict(set)
    places: dict[_Key, tuple[int, Step]] = {}
    for number, checked in enumerate(report.declarations):
        for index, finding in enumerate(checked.blockers if _awaits_proof(checked) else ()):
            for depth, (key, step) in enumerate(_helpers(finding)):
                doubts[key].add((number, index))
                places.setdefault(key, (depth, step))
    for key in _doing_the_work(report) if doubts else ():
        doubts.pop(key, None)
    found: list[Helper] = []
    # Settling a claim's only doubt is worth more than settling one of many.
    counts = Counter(number for number, _ in set[_Doubt]().union(*doubts.values()))
    shares = {number: _WHOLE // count for number, count in counts.items()}

    def worth(key: _Key) -> tuple[int, int]:
        return sum([shares[number] for number, _ in doubts[key]]), places[key][0]

    while doubts and len(found) < _MOST_HELPERS:
        best = max(doubts, key=worth)
        covered = doubts.pop(best)
        claims = len({number for number, _ in covered})
        if len(covered) >= _FEWEST_DOUBTS:
            causes = len({report.declarations[n].blockers[i].chain[-1] for n, i in covered})
            found.append(Helper(best[1], places[best][1], claims, causes))
            for others in doubts.values():
                others -= covered
    return found


def _awaits_proof(checked: Checked) -> bool:
    stated = checked.declaration.stated
    claims = ["readOnlyHint", "speculatable"]
    claims += ["side_effect_class"] * (stated.get("side_effect_class") == SideEffectClass.READ_ONLY)
    return any(checked.verdicts.get(claim) is Verdict.UNPROVEN for claim in claims)


def _helpers(finding: Finding) -> list[tuple[_Key, Step]]:
    """The project's functions on the way, then the last line, each with a call in it."""
    last, steps = finding.chain[-1], list(pairwise(finding.through or finding.chain))
    if finding.through:
        places = {step[:3] for step in finding.chain}
        steps = [(call, step) for call, step in steps if step[:3] in places]
    functions = [
        ((step.path, call.call, 0), step) for call, step in steps if call.call != "<lambda>"
    ]
    return [*functions, ((last.path, "", last.line), last)]


def _doing_the_work(report: Report) -> set[_Key]:
    """A comment on one of these would hide what its callers really do, as `request(verb)` would."""
    # What a reader is excused for, a writer is not, though it is the same housekeeping.
    blockers = (finding for each in report.declarations for finding in each.blockers)
    excused = {finding.chain[-1] for finding in blockers if finding.has(Qualifier.GUESSED)}
    excused -= {finding.chain[-1] for each in report.diagnostics for finding in each.causes}
    mutating: set[_Key] = set()
    work: dict[_Key, dict[Behaviour, set[int]]] = defaultdict(lambda: defaultdict(set))
    for number, checked in enumerate(report.declarations):
        for finding in checked.declaration.inference.findings:
            behaviour = finding.behaviour
            if finding.has(_ON_THE_SIDE) or finding.chain[-1] in excused:
                continue
            if behaviour.side_effect_class in MUTATING or finding.has(Qualifier.MUTATING_NAME):
                mutating.update(key for key, _ in _helpers(finding))
            elif behaviour.effects not in ((), (Effect.READ,)):
                for key, _ in _helpers(finding):
                    work[key][behaviour].add(number)
    return mutating | {key for key, each in work.items() if _varies(list(each.values()))}


def _varies(users: list[set[int]]) -> bool:
    """Whether most of what a helper does, it does for only some of its callers."""
    callers = len(set[int]().union(*users))
    return 2 * sum(2 * len(each) <= callers for each in users) > len(users)
