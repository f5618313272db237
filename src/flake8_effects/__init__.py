"""Declare what a function does; flake8-effects checks the declaration against the code."""

from flake8_effects.decorators import Declared, declared, effect, side_effect, speculatable
from flake8_effects.taxonomy import PRECEDENCE, Effect, SideEffectClass, most_restrictive

__all__ = [
    "PRECEDENCE",
    "Declared",
    "Effect",
    "SideEffectClass",
    "declared",
    "effect",
    "most_restrictive",
    "side_effect",
    "speculatable",
]
