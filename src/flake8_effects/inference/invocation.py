"""One call of a library, under one entry of its model."""

from flake8_effects.catalog.model import Argument, Call
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Frame
from flake8_effects.inference.values import Atom, Value
from flake8_effects.syntax.forms import Form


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
        if name not in self.entry.arguments:
            return ()
        return tuple([atom for atom in self.role(name) if atom.kind not in (v.ABSENT, v.NONE)])

    def form_of(self, argument: Argument) -> Form | None:
        form = self.args.form
        if argument.keywords == ("self",) or not form:
            return self.args.receiver_form()
        if argument.position is not None and argument.position < len(form[2]):
            written: Form = form[2][argument.position]
            return written
        return next((value for name, value in form[3] if name in argument.keywords), None)
