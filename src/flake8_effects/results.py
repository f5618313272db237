"""What the analysis finds, as plain data. Every later stage speaks in these terms."""

from enum import IntFlag, auto
from typing import NamedTuple

from flake8_effects.taxonomy import Effect, SideEffectClass


class Qualifier(IntFlag):
    """Finer distinctions on a behaviour."""

    NONE = 0
    HOUSEKEEPING = auto()
    OVERWRITES = auto()  # may replace what its target held
    APPENDS = auto()  # adds to a file each time
    RANDOM_TARGET = auto()  # writes under a fresh random name
    CHOSEN_TARGET = auto()  # the caller picks what is written
    CHOSEN_HOST = auto()  # the caller picks the host that is contacted
    # Each of these says why a behaviour's class is INDETERMINATE.
    RUNTIME = auto()  # a run-time command, statement, verb, mode or code, or an unknown program
    UNRESOLVED = auto()  # a call that cannot be resolved
    MUTATING_NAME = auto()  # unresolved, under a name that says it mutates
    PROBABLY_READS = auto()  # looks like a read: quiet, and never verified
    LIMIT = auto()  # needs a file that is broken, or passes a limit


class Behaviour(NamedTuple):
    """What one call does, on both axes."""

    effects: tuple[Effect, ...]  # those that are proven, in PRECEDENCE order
    side_effect_class: SideEffectClass
    qualifiers: Qualifier = Qualifier.NONE
    # Whether effects above the proven ones are possible.
    open_ended: bool = False
    # A few words for messages, such as "git push" or "DELETE FROM".
    detail: str = ""
