"""Modules, classes and functions as written: which statement binds or writes which name."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from flake8_effects.inference.symbols.writes import (
    Operand,
    changes_in,
    filled_names,
    sliced,
    walrus_changes,
)
from flake8_effects.project.sources import OUTLINE
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression, Form, Statement
from flake8_effects.syntax.queries import (
    Block,
    bound_names,
    decorator_head,
    forms_in,
    last_name,
    leaf_statements,
)

Site = tuple[str, int]  # an allocation site: the unit, and a number within it
Sites = frozenset[Site]
_LONG_BODY = 12  # statements


class Write(NamedTuple):
    """A `writes.Change`, with where it stands."""

    how: str
    owner: Expression | None
    operands: list[Operand]
    scope: "Scope"
    statement: int  # its index in the scope's body


class Position(NamedTuple):
    scope: "Scope"
    at: int


class Located(NamedTuple):
    """A statement at any depth of a scope."""

    scope: "Scope"
    top: int  # the index of the one in the scope's body that holds it
    statement: Statement


class Scope:
    """Compares by identity, and lives for as long as its text stays the same."""

    module: "ModuleScope"

    def __init__(self, parent: "Scope | None", name: str, body: Block, at: int) -> None:
        self.parent = parent
        self.name = name
        self.body = body
        self.at = at
        if parent:
            self.module = parent.module
        self.unit: str = parent.unit if parent else OUTLINE
        self.qualname: str = f"{parent.qualname}.{name}" if parent and parent.qualname else name
        self.is_in_a_function: bool = parent is not None and (
            parent.is_in_a_function or isinstance(parent, FunctionScope)
        )
        self.parameters: list[str] = []
        self._functions: dict[forms.Function, FunctionScope] = {}
        self._classes: dict[forms.Class, ClassScope] = {}
        self._slices: dict[tuple[int, str], Block] = {}
        self._sites: dict[tuple[Scope, int | Form], Sites] = parent._sites if parent else {}

    def __repr__(self) -> str:
        return f"{self.module.path}:{self.unit}:{self.qualname}:{self.at}"

    def site(self, at: int | Form) -> Sites:
        """Stands for the objects created at a position, or by a display, which has none.

        Sites are counted within their unit, so that most edits to it leave its results equal.
        """
        sites = self._sites.get((self, at))
        if sites is None:
            unit = f"{self.module.path}:{self.unit}"
            sites = self._sites[self, at] = frozenset({(unit, hash(unit) + len(self._sites))})
        return sites

    @cached_property
    def bindings(self) -> dict[str, list[int]]:
        """For each name, the statements of the body that bind it or change it in place."""
        touched: dict[str, list[int]] = {}
        bound: set[str] = set(self.parameters)
        for index, statement in self.statements:
            bound.update(own := bound_names(statement))
            for name in own + filled_names(statement):
                if index not in (indexes := touched.setdefault(name, []))[-1:]:
                    indexes.append(index)
        return {
            name: touched.get(name, []) for name in (*touched, *self.parameters) if name in bound
        }

    def slice(self, index: int, name: str) -> Block:
        """One statement of the body, cut down to what touches `name`."""
        if (index, name) not in self._slices:
            self._slices[index, name] = sliced([self.body[index]], name)
        return self._slices[index, name]

    @cached_property
    def statements(self) -> list[tuple[int, Statement]]:
        """Each statement at any depth, with the index of the one in the body that holds it."""
        return [(i, leaf) for i, top in enumerate(self.body) for leaf in leaf_statements(top)]

    @cached_property
    def annotations(self) -> dict[str, Expression]:
        return {
            target.id: statement.annotation
            for _, statement in self.statements
            if type(statement) is forms.Assign and statement.annotation
            if type(target := statement.targets[0]) is forms.Name
        }

    @cached_property
    def writes(self) -> dict[str, list[Write]]:
        """By name, the writes in this scope and in those written inside it."""
        found: dict[str, list[Write]] = {}
        for scope in self.with_descendants():
            form = scope.form if isinstance(scope, FunctionScope) else None
            binds_outside = form and (form.globals or form.nonlocals)
            for index, statement in scope.statements:
                inline = walrus_changes(statement) if binds_outside else ()
                for name, how, owner, operands in (*changes_in(statement), *inline):
                    found.setdefault(name, []).append(Write(how, owner, operands, scope, index))
        return found

    def with_descendants(self) -> Iterator["Scope"]:
        """This scope, and the functions and classes in it. An outline holds no functions."""
        yield self
        for _, statement in self.statements:
            if type(statement) is forms.Def:
                yield from self.function(statement.function).with_descendants()
            elif type(statement) is forms.Class:
                yield from self.class_(statement).with_descendants()

    def function(self, form: forms.Function) -> "FunctionScope":
        if form not in self._functions:
            self._functions[form] = FunctionScope(self, form, self.unit)
        return self._functions[form]

    def class_(self, form: forms.Class) -> "ClassScope":
        if form not in self._classes:
            self._classes[form] = ClassScope(self, form)
        return self._classes[form]

    def index_of(self, at: int) -> int:
        """The index of the body's statement that holds a position."""
        return max(bisect_right(self.body, at, key=attrgetter("at")) - 1, 0)

    def holder(self, name: str) -> "FunctionScope | None":
        """The enclosing function whose variable `name` is."""
        scope = self.parent
        while scope is not None:
            if isinstance(scope, FunctionScope) and name in scope.form.locals:
                return scope
            scope = scope.parent
        return None


class ModuleScope(Scope):
    def __init__(self, path: str, body: Block, digest: str, package: str = "") -> None:
        self.module = self
        self.package = package  # the installed package that it is in; empty for the project's own
        self.path = path
        self.digest = digest
        self.functions: dict[str, tuple[str, FunctionScope]] = {}  # by unit key, with its digest
        super().__init__(None, "", body, 0)

    @cached_property
    def stubs(self) -> dict[str, Located]:
        """Where each outermost function stands, by its unit's key."""
        return {
            statement.unit: Located(scope, index, statement)
            for scope in self.with_descendants()
            for index, statement in scope.statements
            if type(statement) is forms.Stub
        }

    @cached_property
    def star_imports(self) -> list[tuple[int, forms.ImportFrom]]:
        return [
            (index, statement)
            for index, statement in self.statements
            if type(statement) is forms.ImportFrom and statement.names[0].name == "*"
        ]


class ClassScope(Scope):
    parent: Scope

    def __init__(self, parent: Scope, form: forms.Class) -> None:
        super().__init__(parent, form.name, form.body, form.at)
        self.bases = form.bases
        self.keywords = form.keywords
        self.decorators = form.decorators

    @cached_property
    def assigned(self) -> set[str]:
        """The names that have a value here, and not only an annotation."""
        valued = (s for _, s in self.statements if type(s) is not forms.Assign or s.value)
        return {name for statement in valued for name in bound_names(statement)}

    @cached_property
    def is_protocol(self) -> bool:
        return "Protocol" in map(last_name, self.bases)


class FunctionScope(Scope):
    parent: Scope

    def __init__(self, parent: Scope, form: forms.Function, unit: str) -> None:
        super().__init__(parent, form.name, form.body, form.at)
        self.form = form
        self.is_outermost = unit != parent.unit
        self.unit = unit
        if self.is_outermost:
            self._sites = {}
        self.parameters = [each.name for each in form.parameters]
        self.keyword_names = {p.name for p in form.parameters if p.kind in ("either", "keyword")}
        self.plain_locals = form.locals.keys() - form.rebound
        self.captured = [name for name in form.free if self.holder(name)]
        # The names in its body that are the module's, or built in.
        self.module_names = {*form.free}.difference(self.captured).union(form.globals)

    @cached_property
    def owner(self) -> ClassScope | None:
        """The class that `super()` refers to here."""
        scope: Scope | None = self.parent
        while scope is not None and not isinstance(scope, ClassScope):
            scope = scope.parent
        return scope

    @cached_property
    def decorator_names(self) -> list[str]:
        heads = map(decorator_head, self.form.decorators)
        return [last_name(head) for head in heads if isinstance(head, forms.Name | forms.Attribute)]

    @cached_property
    def receiver(self) -> str | None:
        """The name of `self` or `cls`, in a method."""
        if not isinstance(self.parent, ClassScope) or "staticmethod" in self.decorator_names:
            return None
        first = self.form.parameters[:1]
        return first[0].name if first and first[0].kind in ("positional", "either") else None

    @cached_property
    def is_long(self) -> bool:
        return len(self.statements) > _LONG_BODY

    @cached_property
    def is_abstract(self) -> bool:
        """Whether it is a method whose body only stands in for overrides."""
        if not isinstance(self.parent, ClassScope):
            return False
        if not self.body:
            return "abstractmethod" in self.decorator_names or self.parent.is_protocol
        last = self.body[-1]
        is_raising = len(self.body) <= 2 and type(last) is forms.Raise
        is_idle = not any(forms_in(self.body[:-1], forms.Call))
        return is_raising and is_idle and "NotImplemented" in repr(last)

    @cached_property
    def catches_at_yield(self) -> bool:
        """Whether a generator has a handler around its `yield` that need not raise again."""
        return any(
            any(forms_in(statement.body, forms.Yield)) and _may_swallow(statement)
            for _, statement in self.statements
            if isinstance(statement, forms.Try | forms.With)
        )


def _may_swallow(statement: forms.Try | forms.With) -> bool:
    if isinstance(statement, forms.With):
        return "suppress" in repr(statement.items)
    return any(not h.body or type(h.body[-1]) is not forms.Raise for h in statement.handlers)
