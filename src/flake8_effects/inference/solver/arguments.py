"""The arguments of a call."""

from flake8_effects.catalog.model import Argument
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Items, Value
from flake8_effects.inference.domain.containers import alternatives
from flake8_effects.inference.domain.lattice import elements_of, is_run, join_all, repeat
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.syntax import forms


class Args:
    """`items` may hold runs, a keyword may be ABSENT, and `more` is for keywords not known."""

    __slots__ = ("form", "items", "keywords", "more")

    def __init__(
        self,
        items: Items = (),
        keywords: dict[str, Value] | None = None,
        more: Value = (),
        form: forms.Call | None = None,
    ) -> None:
        self.items = items
        self.keywords = keywords or {}
        self.more = more
        self.form = form  # the call as written

    def after(self, *first: Value) -> "Args":
        return Args(first + self.items, self.keywords, self.more, self.form)

    def receiver_form(self) -> forms.Expression | None:
        callee = self.form.callee if self.form else None
        return callee.owner if type(callee) is forms.Attribute else None

    def rest(self, skipped: int) -> "Args":
        fixed = next((i for i, item in enumerate(self.items) if is_run(item)), skipped)
        return Args(self.items[min(skipped, fixed) :], self.keywords, self.more)

    def at(self, position: int | None, *names: str) -> Value:
        """An argument, with ABSENT where it may not be given."""
        found: Value = ()
        if position is not None and self.items:
            for index, item in enumerate(self.items[: position + 1]):
                if is_run(item):
                    if len(options := alternatives(self.items)) > 1:
                        each = (Args(items, self.keywords, self.more) for items in options)
                        return join_all([args.at(position, *names) for args in each])
                    found = elements_of(self.items[index:])
                    break
                if index == position:
                    return item
        if not found and not self.keywords and not self.more:
            return v.MISSING
        named = [self.keywords[name] for name in names if name in self.keywords]
        if any([v.ABSENT not in value for value in named]):
            return v.present(join_all(named))
        if not found and not named and not self.more:
            return v.MISSING
        return join_all([found, *named, self.more if names else (), v.MISSING])

    def get(self, position: int | None, *names: str) -> Value:
        items = self.items
        if position == 0 and items and not is_run(items[0]):  # by far the commonest
            return v.present(items[0])
        return v.present(self.at(position, *names))

    def find(self, argument: Argument) -> Value:
        if argument.keywords == ("*",):
            return self.everything() or v.MISSING
        return self.at(argument.position, *argument.keywords)

    def everything(self) -> Value:
        return v.present(join_all([elements_of(self.items), *self.keywords.values(), self.more]))

    def derived(self) -> Marks:
        """The marks that anything computed from these arguments has."""
        marks = m.NONE
        for value in (*self.items, *self.keywords.values(), self.more):
            for atom in value:
                marks |= atom.inner
        return marks & m.DERIVED


def open_args(value: Value) -> Args:
    """Any number of arguments and keywords, each of them `value`."""
    return Args((repeat(value),), None, value)


ANY_ARGUMENTS = open_args(v.ANYTHING)
