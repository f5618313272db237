"""What a command may do when the caller's word is an option and not the operand that was meant.

Each flag that the entry's rules name is tried in the word's place.
"""

from collections.abc import Iterator, Sequence
from copy import copy

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.commands.arguments import Arguments, Flag, LooseWord
from flake8_effects.catalog.commands.matching import ANY_VALUE, acts, deciding_rule, further_rules
from flake8_effects.catalog.commands.outcomes import outcome
from flake8_effects.results import MUTATING, Behaviour, Qualifier, qualified

_MOST_TRIED = 4  # words; with more than one the command is unproven anyway


def injected(arguments: Arguments, name: str, found: Sequence[Behaviour]) -> Iterator[Behaviour]:
    """What the caller's words add to `found`, which the command does with them as operands."""
    entry, words = arguments.entry, arguments.loose_words
    if not words:
        return
    trials = [trial for word in words[:_MOST_TRIED] for trial in _trials(arguments, word)]
    mutations = [
        each
        for each in found
        if each.side_effect_class in MUTATING and not each.qualifiers & Qualifier.HOUSEKEEPING
    ]
    accusing = [flag for flag, does, is_sure in trials if is_sure and _writes_or_runs(does)]
    classes = {BEHAVIOURS[does].side_effect_class for _, does, _ in trials}
    can_combine = len(words) > 1 and bool(entry.instead or entry.also)
    if accusing and not mutations:
        behaviour = outcome("probably-read", name)
        yield behaviour._replace(qualifiers=Qualifier.OPTION, detail=f"{name} {accusing[0]}")
    elif entry.complete and mutations and classes <= {mutations[0].side_effect_class}:
        if trials:  # it may do more, but to the same place
            yield mutations[0]._replace(open_ended=True)
    elif trials or can_combine or not entry.complete:
        yield outcome("probably-read", name)
    elif any(selector.startswith("-") for selector in entry.host):
        yield qualified(outcome("fetch", name), Qualifier.OPEN_HOST)


def _writes_or_runs(does: str) -> bool:
    return acts(does) and does != "spawn"  # `--detach` only changes how the same thing runs


def _trials(arguments: Arguments, word: LooseWord) -> Iterator[tuple[str, str, bool]]:
    """Each flag with a behaviour that it adds, and whether the word is sure to be able to be it."""
    without = copy(arguments)
    without.operands = [w for index, w in enumerate(arguments.operands) if index != word.operand]
    usual = {"read", "pure", *_behaviours(arguments), *_behaviours(without)}
    before, after = arguments.flags[: word.flags_before], arguments.flags[word.flags_before :]
    for flag in _candidates(arguments):
        if not flag.name.startswith(word.prefix or ""):
            continue
        trial = copy(arguments if word.is_splat else without)
        trial.flags = [*before, flag, *after]
        # Where flags are words, as for `find`, a value has to be a word of its own.
        needs_two = arguments.entry.style == "words" and arguments.takes_value(flag.name)
        is_sure = word.prefix is not None and (word.is_splat or not needs_two)
        yield from ((flag.name, does, is_sure) for does in _behaviours(trial) if does not in usual)
    for name in arguments.entry.commands:
        yield name, "runtime", word.is_splat


def _candidates(arguments: Arguments) -> list[Flag]:
    """The most telling first: those that act alone, that run something, and have long names."""
    also = sorted(arguments.entry.also, key=lambda rule: "runtime" not in rule.does)
    found: list[Flag] = []
    for rule in sorted((*also, *arguments.entry.instead), key=lambda rule: bool(rule.of)):
        value = ANY_VALUE if rule.matches else None
        names = sorted(rule.flags, key=lambda name: len(name) == 2)
        found += [Flag(name, value) for name in names] + [Flag(name) for name in rule.unless]
    return list(dict.fromkeys(found))


def _behaviours(arguments: Arguments) -> list[str]:
    rules = [match.rule for match in (deciding_rule(arguments), *further_rules(arguments))]
    does = [name for rule in rules for name in rule.does]
    return does + ["runtime"] * any(rule.runs and rule.flags for rule in rules)
