import pytest

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.results import Finding, Inference, Step
from flake8_effects.rules.judging import judge


def inference(*names):
    return Inference(tuple(Finding(BEHAVIOURS[n], (Step("a.py", 1, 0, n),)) for n in names))


@pytest.mark.parametrize(
    ("claim", "value", "names", "verdict", "code"),
    [
        ("readOnlyHint", True, "read fetch log", "verified", None),
        ("readOnlyHint", True, "read unknown", "unproven", None),
        ("readOnlyHint", True, "runtime", "unproven", "SFX201"),
        ("readOnlyHint", True, "runtime unknown write", "violated", "SFX111"),
        ("destructiveHint", False, "append send", "verified", None),
        ("destructiveHint", False, "delete-remote", "violated", "SFX112"),
        ("effect", "network", "read write fetch", "verified", None),
        ("effect", "read", "log", "violated", "SFX105"),
        ("effect", "read", "log write", "violated", "SFX101"),
        ("side_effect_class", "pure", "read", "violated", "SFX104"),
        ("side_effect_class", "mutates_local", "send", "violated", "SFX102"),
        ("speculatable", True, "unknown", "unproven", "SFX202"),
    ],
)
def test_a_claim_gets_its_most_certain_report(claim, value, names, verdict, code):
    judgement = judge(claim, value, inference(*names.split()))
    assert (judgement.verdict, judgement.code) == (verdict, code)
