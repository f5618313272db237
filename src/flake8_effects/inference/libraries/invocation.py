"""One call of a library, under one entry of its model."""

from flake8_effects.catalog.model import Argument, Call
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import Sites
from flake8_effects.syntax.forms import Expr, Expression
from flake8_effects.syntax.queries import last_name


class Invocation:
    __slots__ = ("args", "at", "called", "entry", "frame", "label", "receiver")

    def __init__(
        self, frame: Frame, entry: Call, label: str, receiver: Atom | None, args: Args, at: int
    ) -> None:
        self.frame = frame
        self.entry = entry
        self.label = label
        self.receiver = receiver
        self.args = args
        self.at = at
        self.called: Value = ()  # what its callbacks returned

    @property
    def site(self) -> Sites:
        return self.frame.site(self.at)

    @property
    def name(self) -> str:
        return self.label.rpartition(".")[2]

    @property
    def is_dropped(self) -> bool:
        """Whether the call is a statement of its own, so that nothing gets its result."""
        form, scope = self.args.form, self.frame.scope
        if form is None or last_name(form.callee) != self.name:  # it may be a wrapper's form
            return False
        return any(type(each) is Expr and each.value is form for _, each in scope.statements)

    def find(self, argument: Argument) -> Value:
        """An argument, with ABSENT where it may not be given."""
        if argument.keywords == ("self",):
            return (self.receiver,) if self.receiver else self.args.at(0)
        return self.args.find(argument)

    def role(self, name: str) -> Value:
        argument = self.entry.arguments.get(name)
        return self.find(argument) if argument else v.MISSING

    def given(self, name: str) -> Value:
        """The argument in a role, but for where it is absent or None."""
        return v.given(self.role(name)) if name in self.entry.arguments else ()

    def form_of(self, argument: Argument) -> Expression | None:
        form = self.args.form
        if argument.keywords == ("self",) or not form:
            return self.args.receiver_form()
        if argument.position is not None and argument.position < len(form.arguments):
            return form.arguments[argument.position]
        return next((each.value for each in form.keywords if each.name in argument.keywords), None)
