"""Which tools should not run unasked (SFX905)."""

from flake8_effects.catalog.behaviours import ASKS_FOR_APPROVAL
from flake8_effects.results import Declaration, Finding, Qualifier
from flake8_effects.taxonomy import Effect

CLAIM = "unasked"
_NOT_ITS_WORK = Qualifier.HOUSEKEEPING | Qualifier.GUESSED | Qualifier.ARGUMENT


def needing_approval(declaration: Declaration) -> list[Finding]:
    """What a tool does that it should ask for, where it could ask and does not."""
    if not declaration.origin.runs_unasked:
        return []
    findings = declaration.inference.findings
    if any(each.behaviour.detail == ASKS_FOR_APPROVAL for each in findings):
        return []
    work = [each for each in findings if not each.has(_NOT_ITS_WORK)]
    return sorted(filter(_is_dangerous, work), key=lambda each: not _destroys(each))


def _destroys(finding: Finding) -> bool:
    return Effect.DESTRUCTIVE in finding.behaviour.effects


def _is_dangerous(finding: Finding) -> bool:
    if _destroys(finding):
        return True
    if not finding.has(Qualifier.RUNTIME) or not finding.behaviour.open_ended:
        return False
    targets = finding.behaviour.targets
    if programs := [each for each in targets if each.kind == "program"]:
        return any(each.chosen for each in programs)
    return not any(each.kind == "host" and each.detail for each in targets)  # a run-time HTTP verb


def truth_text(finding: Finding) -> str:
    return "is DESTRUCTIVE" if _destroys(finding) else "runs what its caller gives"
