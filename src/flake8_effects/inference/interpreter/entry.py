"""This module is the `Interpreter` of `solver.protocols`."""

# Importing these registers their handlers.
from flake8_effects.inference.interpreter import (  # noqa: F401
    comprehensions,
    control_flow,
    definitions,
    exceptions,
    expressions,
    loops,
    operators,
    statements,
)
from flake8_effects.inference.interpreter.conversions import as_text, elements, from_pairs, items
from flake8_effects.inference.interpreter.dispatch import evaluate, run
from flake8_effects.inference.interpreter.functions import run_function

__all__ = ["as_text", "elements", "evaluate", "from_pairs", "items", "run", "run_function"]
