"""The two taxonomies. No I/O, clock or randomness: CI verifies the declarations below."""

from collections.abc import Iterable
from enum import StrEnum


class Effect(StrEnum):
    """What kind of thing a call does. Ordered by `PRECEDENCE`, not alphabetically."""

    READ = "read"
    WRITE = "write"
    NETWORK = "network"
    EXECUTE = "execute"
    SPAWN = "spawn"
    DESTRUCTIVE = "destructive"

    def __lt__(self, other: str) -> bool:  # effects: pure
        return _severity(self) < _severity(other)

    def __le__(self, other: str) -> bool:  # effects: pure
        return _severity(self) <= _severity(other)

    def __gt__(self, other: str) -> bool:  # effects: pure
        return _severity(self) > _severity(other)

    def __ge__(self, other: str) -> bool:  # effects: pure
        return _severity(self) >= _severity(other)


PRECEDENCE: tuple[Effect, ...] = (
    Effect.DESTRUCTIVE,
    Effect.SPAWN,
    Effect.EXECUTE,
    Effect.NETWORK,
    Effect.WRITE,
    Effect.READ,
)


def _severity(effect: str) -> int:  # effects: pure
    # Raising, not NotImplemented: Python would fall back on str's alphabetical order.
    if effect not in PRECEDENCE:
        raise TypeError(f"{effect!r} is not an Effect")
    return -PRECEDENCE.index(Effect(effect))


def most_restrictive(effects: Iterable[Effect]) -> Effect:  # effects: pure
    """Return the highest of `effects` by `PRECEDENCE`."""
    members = [Effect(effect) for effect in effects]
    if not members:
        raise ValueError("most_restrictive() needs a non-empty iterable of effects")
    return max(members, key=_severity)


class SideEffectClass(StrEnum):
    """Whether a planner may run a tool before the model asks for it."""

    PURE = "pure"
    READ_ONLY = "read_only"
    MUTATES_LOCAL = "mutates_local"
    MUTATES_EXTERNAL = "mutates_external"
    INDETERMINATE = "indeterminate"

    def is_speculatable(self) -> bool:  # effects: pure
        return self in (SideEffectClass.PURE, SideEffectClass.READ_ONLY)

    @classmethod
    def default(cls) -> "SideEffectClass":  # effects: pure
        """The class of whatever is undeclared."""
        return cls.INDETERMINATE
