"""How the tests write commands and their results.

`<>` is run-time text, `<c>` the caller's, `<#>` a number, `<*>` a splat, and `«...»` was quoted.
"""

from flake8_effects.catalog.holes import CHOSEN, OPERAND, QUOTE, SPLAT, TEXT, UNQUOTE
from flake8_effects.results import Qualifier
from flake8_effects.taxonomy import PRECEDENCE, Effect, SideEffectClass

HOLES = {"<>": TEXT, "<c>": CHOSEN, "<#>": OPERAND, "<*>": SPLAT, "«": QUOTE, "»": UNQUOTE}
CLASSES = {SideEffectClass.MUTATES_LOCAL: "local", SideEffectClass.MUTATES_EXTERNAL: "external"}
UNTOLD = Qualifier.RUNTIME | Qualifier.PROBABLY_READS | Qualifier.OPTION


def with_holes(text):
    for written, hole in HOLES.items():
        text = text.replace(written, hole)
    return text


def commands(lines):
    return [command for line in lines.strip().splitlines() for command in line.strip().split(" ; ")]


def summary(behaviours):
    """All that is found beyond "a process ran and changed nothing"."""
    assert behaviours
    found = set()
    for effects, side_effect_class, qualifiers, open_ended, detail, *_ in behaviours:
        assert {Effect.EXECUTE, Effect.SPAWN} & set(effects)
        assert list(effects) == sorted(effects, key=PRECEDENCE.index)
        assert detail.isascii()
        assert open_ended or Qualifier.RUNTIME not in qualifiers
        assert bool(qualifiers & UNTOLD) == (side_effect_class is SideEffectClass.INDETERMINATE)
        found |= {*map(str, effects), *(qualifier.name.lower() for qualifier in qualifiers)}
        found.add(CLASSES.get(side_effect_class))
    return found - {"execute", None}
