"""Which names a function binds, and which it takes from outside."""

from collections.abc import Iterator

from flake8_effects.syntax.forms import Display, Expression, Function, Name, Star


class Scope:
    """The names seen so far in one module, class or function."""

    __slots__ = ("bound", "captured", "globals", "nonlocals", "rebound", "used", "yields")

    def __init__(self) -> None:
        self.bound: dict[str, int] = {}
        self.used: set[str] = set()
        self.captured: set[str] = set()  # free in a nested scope
        self.rebound: set[str] = set()  # bound through `nonlocal` in a nested scope
        self.globals: set[str] = set()
        self.nonlocals: set[str] = set()
        self.yields = False

    def bind(self, name: str, at: int) -> None:
        if at >= self.bound.get(name, 0):
            self.bound[name] = at

    def close_function(self, function: Function, parent: "Scope") -> None:
        """Fill in a function's names, and pass the rest outwards."""
        declared = self.globals | self.nonlocals
        local = {name: at for name, at in self.bound.items() if name not in declared}
        free = (self.used | self.captured | self.nonlocals).difference(local, self.globals)
        function.is_generator = self.yields
        function.locals = local
        function.globals = sorted(self.globals)
        function.nonlocals = sorted(self.nonlocals)
        function.free = sorted(free)
        function.rebound = sorted(self.rebound.intersection(local))
        parent.captured |= free
        parent.rebound |= self.rebound.difference(local) | self.nonlocals.intersection(self.bound)

    def close_class(self, parent: "Scope") -> None:
        # A class's own names are hidden from the scopes inside it.
        own = self.used.difference(self.bound, self.globals)
        parent.captured |= own | self.captured | self.nonlocals
        parent.rebound |= self.rebound | self.nonlocals.intersection(self.bound)


def names_in(target: Expression) -> Iterator[str]:
    """The names that assigning to a target binds."""
    if type(target) is Name:
        yield target.id
    elif type(target) is Star:
        yield from names_in(target.value)
    elif type(target) is Display:
        for item in target.items:
            yield from names_in(item)
