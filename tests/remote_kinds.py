"""Names what a request or a message does in a word, so that tests read as tables."""

from classified import holed

from flake8_effects.catalog.holes import CHOSEN
from flake8_effects.results import Qualifier
from flake8_effects.taxonomy import Effect, SideEffectClass

_BY_QUALIFIER = {
    Qualifier.RUNTIME: "runtime",
    Qualifier.UNRESOLVED: "unknown",
    Qualifier.PROBABLY_READS: "quiet",
    Qualifier.HOUSEKEEPING: "sign-in",
    Qualifier.ALTERS: "alter",
    Qualifier.OVERWRITES: "overwrite",
}


def remote_kind(behaviour):
    """An excused request is named by its kind of housekeeping."""
    if behaviour.qualifiers & Qualifier.GUESSED:
        assert behaviour.rule
        return behaviour.housekeeping.value
    for qualifier, word in _BY_QUALIFIER.items():
        if behaviour.qualifiers & qualifier:
            return word
    if Effect.DESTRUCTIVE in behaviour.effects:
        return "delete"
    return "read" if behaviour.side_effect_class is SideEffectClass.READ_ONLY else "write"


def with_input(text):
    """As `holed`, and `<chosen>` is a hole that the caller fills."""
    return holed(text).replace("<chosen>", CHOSEN)
