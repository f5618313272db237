"""Which rules of an entry apply to a command's arguments.

A rule that takes a mutation away, such as one for `--dry-run`, applies only if it must. Any other
applies if it may.
"""

from typing import NamedTuple

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.commands.arguments import Arguments, Flag
from flake8_effects.catalog.commands.entries import Rule
from flake8_effects.catalog.commands.words import has_hole, is_splat
from flake8_effects.results import MUTATING, Qualifier

ANY_VALUE = "\ufdee"  # of a flag that is being tried: whichever value does the most
_FALSE = frozenset(["false", "f", "0", "no", "off"])


class Match(NamedTuple):
    rule: Rule
    words: tuple[str, ...] = ()  # those that make it apply


def acts(does: str) -> bool:
    """Whether the behaviour changes more than housekeeping, or runs what is not known."""
    behaviour = BEHAVIOURS[does]
    if behaviour.side_effect_class in MUTATING:
        return not behaviour.qualifiers & Qualifier.HOUSEKEEPING
    return bool(behaviour.qualifiers & Qualifier.RUNTIME)


def deciding_rule(arguments: Arguments) -> Match:
    """The first of `instead` that applies, or else what the entry itself says."""
    for rule in arguments.entry.instead:
        relieves = not rule.runs and not any(map(acts, rule.does))
        if match := _match(arguments, rule, must=relieves):
            return match
    return Match(Rule(does=arguments.entry.does, runs=arguments.entry.runs))


def further_rules(arguments: Arguments) -> list[Match]:
    found = (_match(arguments, rule, must=False) for rule in arguments.entry.also)
    return [match for match in found if match]


def may_hide_more(arguments: Arguments) -> bool:
    """Whether a splat, or a flag that is abbreviated or not spelt out, might change the result."""
    entry = arguments.entry
    rules = (*entry.instead, *entry.also)
    if arguments.hidden_flags:
        return bool(rules or entry.commands) or not entry.complete
    if any(map(is_splat, arguments.operands)) and any(not rule.flags for rule in rules):
        return True
    long_flags = {flag.name for flag in arguments.flags if flag.name[:2] == "--" != flag.name}
    named = {flag for rule in rules for flag in (*rule.flags, *rule.unless)}
    named |= {f"--no{flag[1:]}" for flag in named}
    unknown = tuple(long_flags - arguments.known_flags - named)
    return any(flag.startswith(unknown) for flag in named)


def _match(arguments: Arguments, rule: Rule, must: bool) -> Match | None:
    tests_its_flags = rule.matches is not None and not rule.of
    given = _in_force(arguments, rule.flags, must, whatever_value=tests_its_flags)
    if rule.flags and not given:
        return None
    if _in_force(arguments, rule.unless, not must):
        return None
    # A flag that needs operands was meant to get them from a splat.
    counts_splats = bool(rule.flags) and not must
    if sum(counts_splats or not is_splat(word) for word in arguments.operands) < rule.operands:
        return None
    if rule.matches is None:
        return Match(rule, tuple(flag.value for flag in given if flag.value))
    if rule.flags and tests_its_flags:
        # Of a flag that is given twice, programs take the last.
        candidates = [flag.value or "" for flag in (given[-1:] if must else given)]
    else:
        candidates = arguments.select(rule.of or ["all"])
    pattern = rule.matches
    words = [w for w in candidates if (not must if w == ANY_VALUE else pattern.search(w))]
    return Match(rule, tuple(words)) if words else None


def _in_force(
    arguments: Arguments, names: tuple[str, ...], must: bool, whatever_value: bool = False
) -> list[Flag]:
    """The flags among `names` that no later `--no-flag` or `--flag=false` turns off."""
    found: list[Flag] = []
    for flag in arguments.flags:
        if flag.name in names:
            if whatever_value or arguments.takes_value(flag.name) or _is_on(flag.value, must):
                found.append(flag)
                continue
            turned_off = flag.name
        else:
            turned_off = flag.name.replace("-no-", "-", 1)
        if turned_off in names:  # the others may be its synonyms, as `-n` is of `--dry-run`
            found = [] if must else [each for each in found if each.name != turned_off]
    return found


def _is_on(value: str | None, must: bool) -> bool:
    if value is None:
        return True
    return not must if value == ANY_VALUE or has_hole(value) else value.lower() not in _FALSE
