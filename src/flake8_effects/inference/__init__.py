"""What a value may be, and so what a function reaches. Later stages use only these names."""

from flake8_effects.inference.evaluator import Evaluator, Trace
from flake8_effects.inference.findings.walk import place_in
from flake8_effects.inference.registration.dispatch import Branch, Routing
from flake8_effects.inference.registration.literals import Claim, HintTable
from flake8_effects.inference.registration.tools import Tool, find_registered
from flake8_effects.inference.roots import Entry
from flake8_effects.inference.solver.budget import STEP_LIMIT
from flake8_effects.inference.symbols.program import Program
from flake8_effects.inference.symbols.scopes import FunctionScope, Position, Scope

__all__ = [
    "STEP_LIMIT",
    "Branch",
    "Claim",
    "Entry",
    "Evaluator",
    "FunctionScope",
    "HintTable",
    "Position",
    "Program",
    "Routing",
    "Scope",
    "Tool",
    "Trace",
    "find_registered",
    "place_in",
]
