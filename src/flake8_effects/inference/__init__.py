"""What a value may be, and so what a function reaches. Later stages use only these names."""

from flake8_effects.inference.evaluator import Evaluator, Trace
from flake8_effects.inference.findings.walk import Summary, place_in
from flake8_effects.inference.registration.dispatch import Branch, Routing
from flake8_effects.inference.registration.flags import pin_in, pin_named
from flake8_effects.inference.registration.literals import Claim, HintTable
from flake8_effects.inference.registration.search import Search
from flake8_effects.inference.registration.tools import Handler, Registered, Tool
from flake8_effects.inference.roots import Entry, Flag
from flake8_effects.inference.solver.budget import STEP_LIMIT
from flake8_effects.inference.solver.modes import Pin
from flake8_effects.inference.symbols.program import Program
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope, Position, Scope

__all__ = [
    "STEP_LIMIT",
    "Branch",
    "Claim",
    "ClassScope",
    "Entry",
    "Evaluator",
    "Flag",
    "FunctionScope",
    "Handler",
    "HintTable",
    "Pin",
    "Position",
    "Program",
    "Registered",
    "Routing",
    "Scope",
    "Search",
    "Summary",
    "Tool",
    "Trace",
    "pin_in",
    "pin_named",
    "place_in",
]
