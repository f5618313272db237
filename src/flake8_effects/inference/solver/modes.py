"""What a solver is for, and how exactly it works."""

from enum import Enum
from typing import Literal, NamedTuple

from flake8_effects.inference.symbols.scopes import Scope


class Purpose(Enum):
    EFFECTS = "what a function does"
    ROUTING = "which handler a tool's name leads to; it runs nothing else"
    DISCOVERY = "which tools and claims set-up code registers"
    REGISTRIES = "what decorators put in shared containers, which it must so not read filled"

    def __init__(self, description: str) -> None:
        self.runs_setup_code = self.name in ("DISCOVERY", "REGISTRIES")


class Precision(Enum):
    EXACT = "a function's very arguments"
    NEAR = "those for a few calls down, and then their types"
    VERBS = "types, and short words such as verbs"
    TYPES = "types"
    LOOK_UP = "what a name or a field holds: code is run for its result alone, and not far"
    # Any field may be assigned from anywhere, so each look-up would take in the whole project.
    SHALLOW_LOOK_UP = "what is assigned from outside a class, following no more such assignments"

    def __init__(self, description: str) -> None:
        self.is_coarse = self.name in ("VERBS", "TYPES")
        self.is_look_up = self.name in ("LOOK_UP", "SHALLOW_LOOK_UP")


class Pin(NamedTuple):
    """A flag that a family of solvers takes as true."""

    # A module's variable, an attribute of a class's instances, any attribute of that name, or any
    # that is only presumed to be the flag.
    kind: Literal["variable", "attribute", "any", "guess"]
    name: str
    path: str = ""
    owner: str = ""  # the class's qualified name

    def is_in(self, scope: Scope) -> bool:
        return scope.qualname == self.owner and scope.module.path == self.path

    def is_variable(self, scope: Scope, name: str) -> bool:
        return self.kind == "variable" and name == self.name and self.is_in(scope)
