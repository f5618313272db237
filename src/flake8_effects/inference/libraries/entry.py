"""This module is the `Libraries` of `solver.protocols`."""

from flake8_effects.inference.libraries.apply import (
    call_function,
    call_model,
    is_modelled,
    member_of_module,
    member_of_object,
)
from flake8_effects.inference.libraries.tool_sdks import register_by_shape

__all__ = [
    "call_function",
    "call_model",
    "is_modelled",
    "member_of_module",
    "member_of_object",
    "register_by_shape",
]
