"""Reading what comments, decorators and tool hints state."""

from typing import NamedTuple

from flake8_effects.inference import Claim, HintTable
from flake8_effects.syntax.effects_comments import SPELLINGS, Words, member_named
from flake8_effects.taxonomy import Effect, SideEffectClass, most_restrictive

Stated = dict[str, str | bool | float | None]
HINTS = ("readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint")
_SNAKE_CASE = ("read_only_hint", "destructive_hint", "idempotent_hint", "open_world_hint")
_HINT_NAMES = {
    spelling: hint
    for hint, snake in zip(HINTS, _SNAKE_CASE, strict=True)
    for spelling in (snake.removesuffix("_hint"), snake, hint)
}
_COMPUTED = "a value that is computed at run time"


class Reading(NamedTuple):
    stated: Stated
    problems: list[str]


def _nearest(word: str, options: tuple[str, ...], cutoff: float = 0.6) -> str | None:
    from difflib import get_close_matches

    by_lower = {option.lower(): option for option in options}
    found = get_close_matches(word.lower(), by_lower, 1, cutoff)
    return by_lower[found[0]] if found else None


def _unknown_word(word: str) -> str:
    if word.lower() == "when":
        return "a condition is written `read_only when NAME`, and cannot be assumed"
    if word.lower() in ("idempotent", "additive"):
        return f"`{word}` can only be assumed; write `# effects: assume {word}`"
    nearest = _nearest(word[:40], SPELLINGS)
    advice = f"did you mean `{nearest}`?" if nearest else f"use {', '.join(SPELLINGS[:-1])}"
    return f"`{word[:40]}` is not an effect or a class; {advice}"


def comment_problems(words: Words) -> list[str]:
    problems = [_unknown_word(word) for word in words.unknown[:1]]
    if words.is_empty and not problems:
        problems.append("the `# effects:` comment names no effect and no class")
    return problems


def from_decorator(claim: Claim) -> Words:
    if claim.decorator == "speculatable":
        return Words(False, (), (), True, None, ())
    kind = Effect if claim.decorator == "effect" else SideEffectClass
    spellings = [_COMPUTED if each is None else each for each in claim.spellings]
    members = [member_named(word) for word in spellings]
    wrong = [word for word in spellings if not isinstance(member_named(word), kind)]
    return Words(
        False,
        tuple(member for member in members if isinstance(member, Effect)),
        tuple(member for member in members if isinstance(member, SideEffectClass)),
        False,
        claim.freshness_ttl_s,
        (*wrong, *[_COMPUTED] * claim.is_computed),
    )


def is_a_ceiling(words: Words) -> bool:
    """Whether it declares a function on either axis, well or badly."""
    return not words.assume and bool(words.unknown or not words._replace(conditions=()).is_empty)


def conditions_in(all_words: list[Words]) -> list[str]:
    sound = (words for words in all_words if not words.unknown)
    return list(dict.fromkeys(name for words in sound for name in words.conditions))


def combined(all_words: list[Words]) -> Reading:
    """One function's comments and decorators, read together."""
    problems = [problem for words in all_words for problem in comment_problems(words)]
    claims = [words for words in all_words if not words.assume and not words.unknown]
    effects = [effect for words in claims for effect in words.effects]
    classes = list(dict.fromkeys(each for words in claims for each in words.classes))
    speculatable = any(words.speculatable for words in claims)
    ttls = [words.freshness_ttl_s for words in claims if words.freshness_ttl_s is not None]
    contradiction = _contradiction(classes, speculatable, ttls)
    if contradiction:
        return Reading({}, [*problems, contradiction])
    stated: Stated = {"effect": most_restrictive(effects).value} if effects else {}
    stated |= {"side_effect_class": classes[0].value} if classes else {}
    stated |= {"speculatable": True} if speculatable else {}
    stated |= {"freshness_ttl_s": ttls[0]} if ttls else {}
    return Reading(stated, problems)


def _contradiction(classes: list[SideEffectClass], speculatable: bool, ttls: list[float]) -> str:
    if len(classes) > 1:
        return f"it is declared both {classes[0].name} and {classes[1].name}"
    if speculatable and classes and not classes[0].is_speculatable():
        return f"it is declared speculatable and {classes[0].name}, which is not"
    if ttls and min(ttls) < 0:
        return "`freshness_ttl_s` is negative"
    if ttls and classes and not classes[0].is_speculatable():
        return f"`freshness_ttl_s` is for results that can be reused, and it is {classes[0].name}"
    return ""


def from_hints(tables: list[HintTable] | None) -> Reading:
    """A hint counts only where every way of getting here gives it the same constant."""
    if tables is None:
        return Reading({"hints": None}, [])
    readings = list(map(_from_table, tables))
    stated: Stated = {}
    for name in dict.fromkeys(name for reading in readings for name in reading.stated):
        found = {reading.stated.get(name) for reading in readings}
        stated[name] = found.pop() if len(found) == 1 else None
    return Reading(stated, list(dict.fromkeys(p for reading in readings for p in reading.problems)))


def ignored_by_mcp_1(tables: list[HintTable]) -> list[str]:
    """Version 1 of the SDK takes snake_case hints without a word, and drops them."""
    keys = dict.fromkeys(str(key) for table in tables for key in table.entries)
    return [
        f"`mcp.server.fastmcp` ignores `{key}`; write `{_HINT_NAMES[key]}`"
        for key in keys
        if key in _SNAKE_CASE and _HINT_NAMES[key] not in keys
    ][:1]


def _from_table(table: HintTable) -> Reading:
    stated: Stated = {}
    problems = []
    for key, value in table.entries.items():
        hint = _HINT_NAMES.get(str(key))
        if hint is None:
            if nearest := _nearest(str(key), (*HINTS, *_SNAKE_CASE), 0.8):
                problems.append(f"`{key}` is no hint, and is ignored; did you mean `{nearest}`?")
        elif type(value) in (str, int, float):
            problems.append(f"`{key}` must be True or False, not {value!r:.40}")
        elif value is not None:
            said = value if isinstance(value, bool) else None
            if None not in (said, stated.get(hint)) and said != stated[hint]:
                problems.append(f"`{hint}` is given twice, as True and as False")
                said = None
            stated[hint] = said
    if table.is_open and not stated:
        stated["hints"] = None
    return Reading(stated, problems)
