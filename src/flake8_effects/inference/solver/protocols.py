"""The two ways up. Evaluation is recursive, so the lower layers call the higher through these."""

from typing import TYPE_CHECKING, Protocol

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain.atom import Atom, Items, Value
from flake8_effects.inference.domain.strings import Texts
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.syntax.forms import Expression
from flake8_effects.syntax.queries import Block

if TYPE_CHECKING:
    from flake8_effects.inference.solver.frame import Frame
    from flake8_effects.inference.solver.nodes import Node


class Interpreter(Protocol):
    def evaluate(self, frame: "Frame", form: Expression) -> Value: ...

    def run(self, frame: "Frame", block: Block) -> bool: ...

    def run_function(self, node: "Node", function: k.Function, arguments: Items) -> Value: ...

    def items(self, frame: "Frame", value: Value, at: int) -> Items: ...

    def elements(self, frame: "Frame", value: Value, at: int) -> Value: ...

    def from_pairs(self, frame: "Frame", pairs: Items, at: int) -> k.Mapping: ...

    def as_text(self, frame: "Frame", value: Value, at: int = 0) -> Texts: ...


class Libraries(Protocol):
    def is_modelled(self, frame: "Frame", module: str, name: str) -> bool: ...

    def member_of_module(
        self, frame: "Frame", module: k.LibraryName, name: str, at: int
    ) -> Value: ...

    def member_of_object(
        self, frame: "Frame", owner: str, atom: Atom, name: str, at: int
    ) -> Value: ...

    def call_function(self, frame: "Frame", atom: k.LibraryName, args: Args, at: int) -> Value: ...

    def call_model(
        self,
        frame: "Frame",
        owner: str,
        name: str,
        receiver: Atom | None,
        args: Args,
        at: int,
        label: str = "",
    ) -> Value | None: ...

    def register_by_shape(self, frame: "Frame", name: str, args: Args, at: int) -> Value | None: ...
