"""What the calls above a change say about it, and the two ways to rule on it."""

from typing import NamedTuple

from flake8_effects.results import Behaviour, Housekeeping, Qualifier

Ruling = tuple[str, Housekeeping] | None  # the rule that applies, and the kind


class Excuses(NamedTuple):
    named: Housekeeping | None = None  # what a function on the way is named for
    filling: frozenset[str] = frozenset()  # state that was found unset, and is being set up
    forced: frozenset[str] = frozenset()  # that of it which may have been set all the same
    records: frozenset[str] = frozenset()  # the parameters that hold one shared object of many
    lacks_a_path: bool = False  # a file was found not to exist
    is_on_error: bool = False
    is_constructing: bool = False


def proven(rule: str, kind: Housekeeping, behaviour: Behaviour) -> Behaviour:
    qualifiers = behaviour.qualifiers & ~Qualifier.GUESSED | Qualifier.HOUSEKEEPING
    return behaviour._replace(qualifiers=qualifiers, housekeeping=kind, rule=rule)


def excused(rule: str, kind: Housekeeping, behaviour: Behaviour, is_listed: bool) -> Behaviour:
    """Hints keep quiet, and are not verified. The taxonomies give SFX105 if it `is_listed`."""
    qualifiers = behaviour.qualifiers | Qualifier.GUESSED
    if is_listed:
        qualifiers |= Qualifier.HOUSEKEEPING
    return behaviour._replace(qualifiers=qualifiers, housekeeping=kind, rule=rule)


def unexcused(behaviour: Behaviour) -> Behaviour:
    qualifiers = behaviour.qualifiers & ~(Qualifier.GUESSED | Qualifier.HOUSEKEEPING)
    return behaviour._replace(qualifiers=qualifiers, housekeeping=None, rule="")
