"""The codes, and which of them are on."""

from collections.abc import Iterable
from functools import lru_cache

TITLES = {
    "SFX001": "a file that is needed cannot be used",
    "SFX002": "the configuration is wrong",
    "SFX101": "the declared Effect is below the inferred one",
    "SFX102": "the declared SideEffectClass is below a proven mutation",
    "SFX103": "declared speculatable, but mutates",
    "SFX104": "declared PURE, but the result can vary",
    "SFX105": "a declaration is broken by housekeeping alone",
    "SFX106": "mutates under the condition for which it is declared read-only",
    "SFX111": "readOnlyHint=True, but mutates",
    "SFX112": "destructiveHint=False, but is DESTRUCTIVE",
    "SFX113": "openWorldHint=False, but the caller picks the host",
    "SFX114": "idempotentHint=True, but each call adds something",
    "SFX201": "the claim depends on what is known only at run time",
    "SFX202": "the claim rests on a call that cannot be resolved",
    "SFX203": "the claim reaches an unmodelled call whose name says that it mutates",
    "SFX204": "the caller's word can be an option that writes or runs something",
    "SFX301": "a declaration is malformed, misspelt or contradicts itself",
    "SFX901": "a declaration is unproven",
    "SFX902": "a tool declares nothing",
    "SFX903": "a declaration is stricter than the verified code needs",
    "SFX904": "destructiveHint=False, but may overwrite what the caller picks",
    "SFX905": "a tool that destroys, or runs the caller's code, needs no approval",
    "SFX906": "a handler that its protocol calls safe mutates",
    "SFX907": "a claim of no mutation is unproven",
}
_OPT_IN = "SFX9"


def enabled_codes(extend_select: Iterable[str], ignore: Iterable[str]) -> frozenset[str]:
    """As in flake8, the longer prefix wins. SFX9xx need `SFX9` or longer."""
    return _enabled(tuple(extend_select), tuple(ignore))


@lru_cache(16)
def _enabled(selected: tuple[str, ...], ignored: tuple[str, ...]) -> frozenset[str]:
    def is_on(code: str) -> bool:
        asked = max((len(each) for each in selected if code.startswith(each)), default=0)
        refused = max((len(each) for each in ignored if code.startswith(each)), default=0)
        if code.startswith(_OPT_IN) and asked < len(_OPT_IN):
            return False
        return not refused or asked > refused

    codes = frozenset(filter(is_on, TITLES))
    return codes - {"SFX907"} if "SFX901" in codes else codes  # SFX901 says the same, and more
