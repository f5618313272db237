"""Names a behaviour in a word, so that the classifiers' tests read as tables."""

import random

from flake8_effects.catalog.holes import OPERAND, SPLAT, TEXT
from flake8_effects.results import Qualifier
from flake8_effects.taxonomy import Effect, SideEffectClass

_BY_QUALIFIER = {
    Qualifier.RUNTIME: "runtime",
    Qualifier.PROBABLY_READS: "quiet",
    Qualifier.HOUSEKEEPING: "housekeeping",
    Qualifier.OVERWRITES: "overwrite",
    Qualifier.APPENDS: "append",
    Qualifier.FILE_CONTENTS: "read",
}


def kind(behaviour):
    if behaviour.qualifiers:
        return _BY_QUALIFIER[behaviour.qualifiers]
    if Effect.DESTRUCTIVE in behaviour.effects:
        return "delete"
    return "read" if behaviour.side_effect_class is SideEffectClass.READ_ONLY else "write"


def kinds(behaviours):
    return " ".join(sorted(map(kind, behaviours)))


def holed(text):
    """`<text>` and `<operand>` become holes."""
    return text.replace("<text>", TEXT).replace("<operand>", OPERAND)


def soup(pieces, count=3000):
    """Seeded texts, each a run of `pieces`, holes and awkward characters."""
    rng = random.Random(7)
    pieces = [*pieces, TEXT, OPERAND, SPLAT, *"\n\0\\'\"`;(){}.,é\ud800"]
    for _ in range(count):
        yield rng.choice(["", " "]).join(rng.choices(pieces, k=rng.randrange(14)))
