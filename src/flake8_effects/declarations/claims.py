"""Reading what comments, decorators and tool hints state."""

from typing import NamedTuple

from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.joins import elements_of
from flake8_effects.inference.values import Atom, Value
from flake8_effects.inference.vocabulary import SPELLINGS, Words, member_named
from flake8_effects.taxonomy import Effect, SideEffectClass, most_restrictive

Stated = dict[str, str | bool | float | None]
HINTS = ("readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint")
_SNAKE_CASE = ("read_only_hint", "destructive_hint", "idempotent_hint", "open_world_hint")
_HINT_NAMES = {
    spelling: hint
    for hint, snake in zip(HINTS, _SNAKE_CASE, strict=True)
    for spelling in (snake.removesuffix("_hint"), snake, hint)
}


class Reading(NamedTuple):
    stated: Stated
    problems: list[str]


def _nearest(word: str, options: tuple[str, ...], cutoff: float = 0.6) -> str | None:
    from difflib import get_close_matches

    by_lower = {option.lower(): option for option in options}
    found = get_close_matches(word.lower(), by_lower, 1, cutoff)
    return by_lower[found[0]] if found else None


def _unknown_word(word: str) -> str:
    nearest = _nearest(word[:40], SPELLINGS)
    advice = f"did you mean `{nearest}`?" if nearest else f"use {', '.join(SPELLINGS[:-1])}"
    return f"`{word[:40]}` is not an effect or a class; {advice}"


def comment_problems(words: Words) -> list[str]:
    problems = [_unknown_word(word) for word in words.unknown[:1]]
    if words.is_empty and not problems:
        problems.append("the `# effects:` comment names no effect and no class")
    return problems


def from_decorator(name: str, options: Value) -> Words:
    """`options` holds a decorator's positional arguments, and its `freshness_ttl_s`."""
    if name == "speculatable":
        return Words(False, (), (), True, None, ())
    (given,), ttl = options[0].parts
    kind = Effect if name == "effect" else SideEffectClass
    spellings = [_spelling(atom) for atom in elements_of(given.parts)]
    members = [member_named(word) for word in spellings]
    wrong = [
        word
        for word, member in zip(spellings, members, strict=True)
        if not isinstance(member, kind)
    ]
    if not c.is_fixed(given.parts) or any(len(part) > 1 for part in given.parts):
        wrong.append("a value that is computed at run time")
    return Words(
        False,
        tuple(member for member in members if isinstance(member, Effect)),
        tuple(member for member in members if isinstance(member, SideEffectClass)),
        False,
        ttl[0].tag if len(ttl) == 1 and ttl[0].kind == v.NUMBER else None,
        tuple(wrong),
    )


def _spelling(atom: Atom) -> str:
    if atom.kind == v.REF or (atom.kind == v.STR and v.is_constant(atom)):
        return str(atom.tag).removesuffix(".value")
    if atom.kind == v.OBJECT and "_name_" in atom.tag[1]:
        return v.only_text(atom.parts[0]) or ""
    return "a value that is computed at run time"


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


def from_hints(hints: Value) -> Reading:
    """A hint counts only where every way of getting here gives it the same constant."""
    maps = [atom for atom in hints if atom.kind == v.MAP]
    others = [atom for atom in hints if atom.kind not in (v.MAP, v.NONE, v.ABSENT)]
    if others:
        return Reading({"hints": None}, [])
    readings = [_from_map(atom) for atom in maps] + [Reading({}, [])] * (len(maps) < len(hints))
    stated: Stated = {}
    for name in dict.fromkeys(name for reading in readings for name in reading.stated):
        found = {reading.stated.get(name) for reading in readings}
        stated[name] = found.pop() if len(found) == 1 else None
    return Reading(stated, list(dict.fromkeys(p for reading in readings for p in reading.problems)))


def ignored_by_mcp_1(hints: Value) -> list[str]:
    """Version 1 of the SDK takes snake_case hints without a word, and drops them."""
    keys = dict.fromkeys(key for atom in hints if atom.kind == v.MAP for key in atom.tag)
    return [
        f"`mcp.server.fastmcp` ignores `{key}`; write `{_HINT_NAMES[key]}`"
        for key in keys
        if key in _SNAKE_CASE and _HINT_NAMES[key] not in keys
    ][:1]


def _from_map(atom: Atom) -> Reading:
    stated: Stated = {}
    problems = []
    for key, value in c.entries_of(atom).items():
        hint = _HINT_NAMES.get(key)
        if hint is None:
            if nearest := _nearest(str(key), (*HINTS, *_SNAKE_CASE), 0.8):
                problems.append(f"`{key}` is no hint, and is ignored; did you mean `{nearest}`?")
        elif len(value) == 1 and value[0].kind in (v.STR, v.NUMBER) and v.is_constant(value[0]):
            problems.append(f"`{key}` must be True or False, not {value[0].tag!r:.40}")
        elif value != v.NOTHING:
            said = value[0].tag if len(value) == 1 and value[0].kind == v.BOOL else None
            if None not in (said, stated.get(hint)) and said != stated[hint]:
                problems.append(f"`{hint}` is given twice, as True and as False")
                said = None
            stated[hint] = said
    if atom.parts[-1] and not stated:
        stated["hints"] = None
    return Reading(stated, problems)
