"""Decorators that record a claim on a function or a class, and return that very object."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from flake8_effects.taxonomy import Effect, SideEffectClass, most_restrictive

_Function = TypeVar("_Function")
_ATTRIBUTE = "__flake8_effects__"


class Declared(NamedTuple):
    """What a function's decorators claim. It is a claim, not a proof."""

    effect: Effect | None = None
    side_effect_class: SideEffectClass = SideEffectClass.INDETERMINATE
    speculatable: bool = False
    freshness_ttl_s: float | None = None


def _underlying(function: object) -> object:
    """The function inside a property, a bound method, a classmethod or a staticmethod."""
    if isinstance(function, property):
        return function.fget
    return getattr(function, "__func__", function)


def declared(function: object) -> Declared:
    """Return the claims recorded on `function`, or the defaults where there are none."""
    if isinstance(function, type):  # a subclass is not checked against its base's claims
        claims = vars(function).get(_ATTRIBUTE)
    else:
        claims = getattr(_underlying(function), _ATTRIBUTE, None)
    return claims if isinstance(claims, Declared) else Declared()


def _record(function: _Function, claims: Declared) -> _Function:
    if isinstance(function, type):
        _hand_down(function, claims)
    setattr(_underlying(function), _ATTRIBUTE, claims)
    return function


def _hand_down(cls: type, claims: Declared) -> None:
    """Give a class's claims to what is defined in it and has none of its own."""
    before = vars(cls).get(_ATTRIBUTE)
    for member in map(_underlying, list(vars(cls).values())):
        is_inside = getattr(member, "__qualname__", "").startswith(f"{cls.__qualname__}.")
        if is_inside and hasattr(member, "__dict__"):
            own = vars(member).get(_ATTRIBUTE)
            if own is None or own is before:
                _record(member, claims)


def effect(*effects: Effect | str) -> Callable[[_Function], _Function]:
    """Claim that the function does nothing above the most restrictive of `effects`."""
    ceiling = most_restrictive(Effect(getattr(each, "value", each)) for each in effects)
    return lambda function: _record(function, declared(function)._replace(effect=ceiling))


def side_effect(
    side_effect_class: SideEffectClass | str, *, freshness_ttl_s: float | None = None
) -> Callable[[_Function], _Function]:
    """Claim a `SideEffectClass`, and for how many seconds a result holds."""
    member = SideEffectClass(side_effect_class)
    if freshness_ttl_s is not None and freshness_ttl_s < 0:
        raise ValueError(f"freshness_ttl_s must not be negative, got {freshness_ttl_s!r}")

    def decorate(function: _Function) -> _Function:
        before = declared(function)
        safe = before.speculatable or member.is_speculatable()
        return _record(function, Declared(before.effect, member, safe, freshness_ttl_s))

    return decorate


def speculatable(function: _Function) -> _Function:
    """Claim that the function changes nothing, so a planner may run it ahead of time."""
    return _record(function, declared(function)._replace(speculatable=True))
