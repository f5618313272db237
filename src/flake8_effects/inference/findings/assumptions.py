"""What `# effects: assume` comments make of the behaviours under them."""

from flake8_effects.inference.solver.facts import Assumption, vouched_by
from flake8_effects.results import Behaviour, Qualifier, qualified
from flake8_effects.syntax.effects_comments import Words
from flake8_effects.taxonomy import SideEffectClass, most_restrictive

_WHY_UNKNOWN = (
    Qualifier.RUNTIME
    | Qualifier.MUTATING_NAME
    | Qualifier.UNRESOLVED
    | Qualifier.PROBABLY_READS
    | Qualifier.LIMIT
)


def _settles_effects(words: Words) -> bool:
    return bool(words.effects) or SideEffectClass.PURE in words.classes


def outermost(assumptions: tuple[Assumption, ...]) -> tuple[Assumption, ...]:
    """On each axis, only the first assumption counts."""
    on_effect = [each for each in assumptions if _settles_effects(each.words)]
    on_class = [each for each in assumptions if each.words.classes or each.words.speculatable]
    on_hints = {each.words.vouched: each for each in reversed(assumptions) if each.words.vouched}
    return tuple(dict.fromkeys([*on_effect[:1], *on_class[:1], *on_hints.values()]))


def goes_beyond(behaviour: Behaviour, assumption: Assumption) -> bool:
    words = assumption.words
    if _settles_effects(words) and (
        behaviour.open_ended
        or any(not words.effects or e > most_restrictive(words.effects) for e in behaviour.effects)
    ):
        return True
    if words.vouched and not behaviour.side_effect_class.is_speculatable():
        return True
    if not words.classes and not words.speculatable:
        return False
    order = list(SideEffectClass)
    ceiling = words.classes[0] if words.classes else SideEffectClass.READ_ONLY
    return order.index(behaviour.side_effect_class) > order.index(ceiling)


def assumed_away(behaviour: Behaviour, assumption: Assumption) -> Behaviour:
    words = assumption.words
    if _settles_effects(words):
        behaviour = behaviour._replace(effects=(), open_ended=False)
    if words.classes or words.speculatable:
        kept = Qualifier.HOUSEKEEPING | Qualifier.CHOSEN_HOST
        behaviour = behaviour._replace(
            side_effect_class=SideEffectClass.PURE,
            qualifiers=behaviour.qualifiers
            & (kept | _WHY_UNKNOWN if behaviour.open_ended else kept),
        )
    return qualified(behaviour, vouched_by(words))
