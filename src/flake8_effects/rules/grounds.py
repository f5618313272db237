"""What a verdict rests on, besides the project's code and the built-in models."""

from flake8_effects.results import Checked, Declaration, Ground, Inference, Verdict
from flake8_effects.rules.checking import claims_of
from flake8_effects.rules.judging import judge


def rests_on(declaration: Declaration) -> list[Ground]:
    """For all of its claims together, in a stable order."""
    return sorted({each for claim in claims_of(declaration) for each in _of(declaration, claim)})


def on_own_word(checked: Checked) -> int:
    """How many of its verified claims need a comment, a model or a setting of the project's."""
    return sum(
        any(each.kind != "dependency" for each in _of(checked.declaration, claim))
        for claim in claims_of(checked.declaration)
        if checked.verdicts.get(claim) is Verdict.VERIFIED
    )


def _of(declaration: Declaration, claim: str) -> list[Ground]:
    inference, value = declaration.inference, claims_of(declaration)[claim]
    needed = (
        Ground("tolerate", entry)
        for finding, entries in inference.tolerated
        if judge(claim, value, Inference((finding,))).verdict is not Verdict.VERIFIED
        for entry in entries
    )
    return [*inference.grounds, *needed]
