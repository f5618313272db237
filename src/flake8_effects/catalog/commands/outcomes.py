"""Builds the behaviours of commands from those that the tables name."""

from collections.abc import Iterable, Iterator, Sequence

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.commands.words import has_hole, hides_host
from flake8_effects.results import Behaviour, Qualifier
from flake8_effects.taxonomy import PRECEDENCE, Effect, SideEffectClass

_NOT_FILES = frozenset(
    ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2", "NUL", "nul"]
)
_MUTATIONS = (SideEffectClass.MUTATES_LOCAL, SideEffectClass.MUTATES_EXTERNAL)


def _ordered(effects: Iterable[Effect]) -> tuple[Effect, ...]:
    present = set(effects)
    return tuple(effect for effect in PRECEDENCE if effect in present)


def outcome(name: str, detail: str) -> Behaviour:
    """The behaviour called `name`, done by a process."""
    effects, side_effect_class, qualifiers, open_ended, _, *_ = BEHAVIOURS[name]
    process = Effect.SPAWN if Effect.SPAWN in effects else Effect.EXECUTE
    if side_effect_class is SideEffectClass.PURE:
        side_effect_class = SideEffectClass.READ_ONLY
    effects = _ordered({process, *effects} - {Effect.READ})
    return Behaviour(effects, side_effect_class, qualifiers, open_ended, detail)


def outcomes(
    names: Iterable[str], detail: str, targets: Sequence[str] = (), hosts: Sequence[str] = ()
) -> Iterator[Behaviour]:
    """The behaviours called `names`, qualified by what is written and who is contacted."""
    for name in names:
        found = outcome(name, detail)
        if name in ("overwrite", "append") and targets and _NOT_FILES.issuperset(targets):
            continue
        qualifiers = found.qualifiers
        if found.side_effect_class in _MUTATIONS and any(map(has_hole, targets)):
            qualifiers |= Qualifier.CHOSEN_TARGET
        if Effect.NETWORK in found.effects and any(map(hides_host, hosts)):
            qualifiers |= Qualifier.CHOSEN_HOST
        yield found._replace(qualifiers=qualifiers)


def elsewhere(behaviour: Behaviour) -> Behaviour:
    """`behaviour` as seen from here when it happens on another host or in a container."""
    if behaviour.side_effect_class is not SideEffectClass.MUTATES_LOCAL:
        return behaviour
    return behaviour._replace(side_effect_class=SideEffectClass.MUTATES_EXTERNAL)


def only_reads(behaviour: Behaviour) -> bool:
    return behaviour.side_effect_class is SideEffectClass.READ_ONLY or bool(
        behaviour.qualifiers & Qualifier.PROBABLY_READS
    )


def is_plain(behaviour: Behaviour) -> bool:
    """Whether `behaviour` says no more than that a process ran."""
    return behaviour[:2] == ((Effect.EXECUTE,), SideEffectClass.READ_ONLY)


def summarised(behaviours: Iterable[Behaviour]) -> list[Behaviour]:
    """The first behaviour of each kind, without those that the others imply."""
    kinds: dict[object, Behaviour] = {}
    for behaviour in behaviours:
        kinds.setdefault(behaviour._replace(detail=""), behaviour)
    if outcome("runtime", "") in kinds:
        kinds.pop(outcome("probably-read", ""), None)
    telling = [behaviour for behaviour in kinds.values() if not is_plain(behaviour)]
    return telling or list(kinds.values()) or [outcome("read", "sh")]
