"""What to write: the tightest declaration that is true, whatever its spelling."""

from collections.abc import Collection

from flake8_effects.results import Declaration, Inference
from flake8_effects.rules.checking import tightest
from flake8_effects.rules.judging import HINT_CLAIMS, inferred_hints, judge
from flake8_effects.taxonomy import Effect, SideEffectClass

# New values by claim. None takes a claim away.
Claims = dict[str, Effect | SideEffectClass | None]
Hints = dict[str, bool]


def true_class(inference: Inference) -> SideEffectClass:
    if inference.side_effect_class is SideEffectClass.INDETERMINATE:
        return SideEffectClass.INDETERMINATE
    return SideEffectClass(tightest("side_effect_class", inference) or SideEffectClass.default())


def true_effect(inference: Inference) -> Effect:
    return Effect(tightest("effect", inference) or Effect.DESTRUCTIVE)


def corrected_claims(declaration: Declaration, violated: Collection[str]) -> Claims:
    stated, inference = declaration.stated, declaration.inference
    claims: Claims = {"effect": true_effect(inference)} if "effect" in violated else {}
    loses_its_only_class = "speculatable" in violated and "side_effect_class" not in stated
    if "side_effect_class" in violated or loses_its_only_class:
        claims["side_effect_class"] = found = true_class(inference)
        if not found.is_speculatable():  # these two would contradict it
            claims |= {"speculatable": None} if stated.get("speculatable") is True else {}
            claims |= {"freshness_ttl_s": None} if "freshness_ttl_s" in stated else {}
    if "speculatable" in violated:
        claims["speculatable"] = None
    return claims


def told_claims(inference: Inference) -> Claims:
    """Each axis on which the code is known. Pure computation has no effect to declare."""
    claims: Claims = {}
    if inference.effect is true_effect(inference):
        claims["effect"] = inference.effect
    if (found := true_class(inference)) is not SideEffectClass.INDETERMINATE:
        claims["side_effect_class"] = found
    return claims


def corrected_hints(declaration: Declaration, violated: Collection[str]) -> Hints:
    hints = {hint: not value for hint, (value, _) in HINT_CLAIMS.items() if hint in violated}
    if "readOnlyHint" in hints:
        for hint in ("destructiveHint", "idempotentHint"):  # they apply from now on
            value = HINT_CLAIMS[hint][0]
            code = judge(hint, value, declaration.inference).code
            if declaration.stated.get(hint) is value and code and not code.startswith("SFX9"):
                hints[hint] = not value
    return hints


def missing_hints(declaration: Declaration, corrected: Hints) -> Hints:
    """The omitted hints that are verified, or whose opposite is proven wrong."""
    stated, inference = declaration.stated | corrected, declaration.inference
    found = inferred_hints(inference)
    if found["readOnlyHint"] is False and judge("readOnlyHint", True, inference).code != "SFX111":
        found["readOnlyHint"] = None
    if found["readOnlyHint"] and stated.get("destructiveHint") is True:
        found["readOnlyHint"] = None  # it would switch the author's warning off
    if stated.get("readOnlyHint", found["readOnlyHint"]) is True:
        found["destructiveHint"] = None
    return {hint: v for hint, v in found.items() if v is not None and hint not in stated}
