"""Names what a SQL or Cypher statement does, so that their tests read as tables."""

from flake8_effects.catalog.holes import CHOSEN, OPERAND, TEXT
from flake8_effects.results import Qualifier
from flake8_effects.taxonomy import Effect, SideEffectClass

_BY_QUALIFIER = {
    Qualifier.RUNTIME: "runtime",
    Qualifier.PROBABLY_READS: "quiet",
    Qualifier.HOUSEKEEPING: "housekeeping",
    Qualifier.OVERWRITES: "overwrite",
    Qualifier.ALTERS: "alter",
}


def _kind(behaviour):
    if behaviour.rule:
        return behaviour.rule
    if Effect.DESTRUCTIVE in behaviour.effects:
        return "take" if behaviour.qualifiers & Qualifier.ALTERS else "delete"
    plain = "read" if behaviour.side_effect_class is SideEffectClass.READ_ONLY else "write"
    return next(
        (word for flag, word in _BY_QUALIFIER.items() if behaviour.qualifiers & flag), plain
    )


def kinds(behaviours):
    """A read goes without saying beside anything else."""
    found = {_kind(each) for each in behaviours}
    return " ".join(sorted(found - {"read"})) or "read"


def touched(behaviours):
    """Such as `read orders, write file:out.csv`, with `!` after what the caller picks."""
    targets = sorted({target for each in behaviours for target in each.targets})
    return ", ".join(
        f"{t.access} {'file:' * (t.kind == 'file')}{t.name}{'!' * t.chosen}" for t in targets
    )


def holed(text):
    return text.replace("<text>", TEXT).replace("<operand>", OPERAND).replace("<chosen>", CHOSEN)
