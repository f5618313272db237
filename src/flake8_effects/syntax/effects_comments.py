"""The words of an `# effects:` comment."""

import re
from functools import cache
from typing import NamedTuple

from flake8_effects.taxonomy import Effect, SideEffectClass

_WORDS: dict[str, Effect | SideEffectClass] = {
    member.value.replace("_", ""): member for member in (*Effect, *SideEffectClass)
}
_TTL = re.compile(r"freshness[-_]?ttl[-_]?s\s*=\s*(\d{1,15}(?:\.\d+)?)\b", re.IGNORECASE)
_CONDITION = re.compile(
    r"\bread[-_]?only\s+when\s+(?!not\b)([^\W\d][\w.]*)(?=\s*(?:,|$))", re.IGNORECASE
)
_VOUCHED = ("idempotent", "additive")
_REMARK = re.compile(r"\s--\s|\s\(")
SPELLINGS = (*(member.value for member in _WORDS.values()), "speculatable", "assume")


class Words(NamedTuple):
    assume: bool
    effects: tuple[Effect, ...]
    classes: tuple[SideEffectClass, ...]
    speculatable: bool
    freshness_ttl_s: float | None
    unknown: tuple[str, ...]
    conditions: tuple[str, ...] = ()  # the flags after `read_only when`
    vouched: frozenset[str] = frozenset()  # "idempotent" and "additive", after `assume`

    @property
    def is_empty(self) -> bool:
        return not (
            self.effects or self.classes or self.speculatable or self.conditions or self.vouched
        )


def member_named(word: str) -> Effect | SideEffectClass | None:
    """The member that `read-only`, `ReadOnly` or `SideEffectClass.READ_ONLY` spells."""
    return _WORDS.get(re.sub("[-_]", "", word.rpartition(".")[2]).lower())


@cache
def read_words(comment: str) -> Words:
    """Read what follows `effects:`. A remark may come after ` -- ` or in brackets."""
    text = _REMARK.split(comment, maxsplit=1)[0]
    ttl = _TTL.search(text)
    assume = text.lower().replace(",", " ").split()[:1] == ["assume"]
    conditions = () if assume else tuple(_CONDITION.findall(text))
    words = _TTL.sub("", _CONDITION.sub("", text) if conditions else text).replace(",", " ").split()
    members = {word: member_named(word) for word in words[assume:]}
    plain = [word for word, member in members.items() if member is None]
    vouched = frozenset(word.lower() for word in plain if assume and word.lower() in _VOUCHED)
    return Words(
        assume,
        tuple(each for each in members.values() if isinstance(each, Effect)),
        tuple(dict.fromkeys(m for m in members.values() if isinstance(m, SideEffectClass))),
        any(word.lower() == "speculatable" for word in plain),
        float(ttl[1]) if ttl else None,
        tuple(word for word in plain if word.lower() not in {"speculatable", *vouched}),
        conditions,
        vouched,
    )
