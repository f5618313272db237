"""Modules, classes and functions as written: which statement binds or writes which name."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple

from flake8_effects.inference.values import Site
from flake8_effects.inference.walking import (
    bound_names,
    filled_names,
    leaf_statements,
    pruned,
    walrus_writes,
    writes_of,
)
from flake8_effects.project.sources import OUTLINE
from flake8_effects.syntax.forms import Form, Function


class Write(NamedTuple):
    """A statement that assigns to a name or an attribute, or changes what it holds."""

    how: str  # "assign", "nested", "setitem", "remove", or the method that is called
    owner: Form | None  # for an attribute, what it is an attribute of
    operands: list[Form]
    scope: "Scope"
    statement: int  # its index in the scope's body


class Scope:
    """Compares by identity, and lives for as long as its text stays the same."""

    def __init__(self, parent: "Scope | None", name: str, body: list[Form], at: int) -> None:
        self.parent = parent
        self.name = name
        self.body = body
        self.at = at
        self.module: ModuleScope = parent.module if parent else self  # type: ignore[assignment]
        self.unit: str = parent.unit if parent else OUTLINE
        self.qualname: str = f"{parent.qualname}.{name}" if parent and parent.qualname else name
        self.is_in_a_function: bool = parent is not None and (
            parent.is_in_a_function or isinstance(parent, FunctionScope)
        )
        self.parameters: list[str] = []
        self.notes: dict[object, Any] = {}  # what has been worked out from its forms alone
        self.children: dict[int, Scope] = {}
        self._slices: dict[tuple[int, str], list[Form]] = {}
        self._sites: dict[tuple[Scope, int], frozenset[Site]] = parent._sites if parent else {}

    def __repr__(self) -> str:
        return f"{self.module.path}:{self.unit}:{self.qualname}:{self.at}"

    def site(self, at: int) -> frozenset[Site]:
        """Stands for the objects created at a position.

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

    def slice(self, index: int, name: str) -> list[Form]:
        """One statement of the body, cut down to what touches `name`."""
        if (index, name) not in self._slices:
            self._slices[index, name] = pruned([self.body[index]], name)
        return self._slices[index, name]

    @cached_property
    def statements(self) -> list[tuple[int, Form]]:
        """Each statement at any depth, with the index of the one in the body that holds it."""
        return [(i, leaf) for i, top in enumerate(self.body) for leaf in leaf_statements(top)]

    @cached_property
    def annotations(self) -> dict[str, Form]:
        found = {}
        for _, statement in self.statements:
            if statement[0] == "assign" and statement[4] and statement[2][0][0] == "name":
                found[statement[2][0][1]] = statement[4]
        return found

    @cached_property
    def writes(self) -> dict[str, list[Write]]:
        """By name, the writes in this scope and in those written inside it."""
        found: dict[str, list[Write]] = {}
        for scope in self.with_descendants():
            form = scope.form if isinstance(scope, FunctionScope) else None
            binds_outside = form and (form["globals"] or form["nonlocals"])
            for index, statement in scope.statements:
                inline = walrus_writes(statement) if binds_outside else ()
                for name, how, owner, operands in (*writes_of(statement), *inline):
                    found.setdefault(name, []).append(Write(how, owner, operands, scope, index))
        return found

    def with_descendants(self) -> Iterator["Scope"]:
        """This scope, and the functions and classes in it. An outline holds no functions."""
        yield self
        for _, statement in self.statements:
            if statement[0] == "def":
                yield from self.function(statement[2]).with_descendants()
            elif statement[0] == "class":
                yield from self.class_(statement).with_descendants()

    def function(self, form: Function) -> "FunctionScope":
        child = self.children.get(id(form))
        if not isinstance(child, FunctionScope):
            child = self.children[id(form)] = FunctionScope(self, form, self.unit)
        return child

    def class_(self, form: Form) -> "ClassScope":
        child = self.children.get(id(form))
        if not isinstance(child, ClassScope):
            child = self.children[id(form)] = ClassScope(self, form)
        return child

    def index_of(self, at: int) -> int:
        """The index of the body's statement that holds a position."""
        return max(bisect_right(self.body, at, key=itemgetter(1)) - 1, 0)

    def holder(self, name: str) -> "FunctionScope | None":
        """The enclosing function whose variable `name` is."""
        scope = self.parent
        while scope is not None:
            if isinstance(scope, FunctionScope) and name in scope.form["locals"]:
                return scope
            scope = scope.parent
        return None


class ModuleScope(Scope):
    def __init__(self, path: str, body: list[Form], digest: str) -> None:
        self.path = path
        self.digest = digest
        self.functions: dict[str, tuple[str, FunctionScope]] = {}  # by unit key, with its digest
        super().__init__(None, "", body, 0)

    @cached_property
    def stubs(self) -> dict[str, tuple[Scope, int, Form]]:
        """Where each outermost function stands: the scope, its statement's index, the stub."""
        return {
            statement[3]: (scope, index, statement)
            for scope in self.with_descendants()
            for index, statement in scope.statements
            if statement[0] == "stub"
        }

    @cached_property
    def star_imports(self) -> list[tuple[int, Form]]:
        return [(i, s) for i, s in self.statements if s[0] == "from" and s[4][0][0] == "*"]


class ClassScope(Scope):
    def __init__(self, parent: Scope, form: Form) -> None:
        super().__init__(parent, form[2], form[6], form[1])
        self.bases: list[Form] = form[3]
        self.keywords: list[Form] = form[4]
        self.decorators: list[Form] = form[5]

    @cached_property
    def assigned(self) -> set[str]:
        """The names that have a value here, and not only an annotation."""
        valued = (s for _, s in self.statements if s[0] != "assign" or s[3] is not None)
        return {name for statement in valued for name in bound_names(statement)}


class FunctionScope(Scope):
    def __init__(self, parent: Scope, form: Function, unit: str) -> None:
        super().__init__(parent, form["name"], form["body"], form["at"])
        self.form = form
        self.is_outermost = unit != parent.unit
        self.unit = unit
        if self.is_outermost:
            self._sites = {}
        self.parameters = [param[0] for param in form["params"]]
        self.keyword_names = {p[0] for p in form["params"] if p[1] in ("either", "keyword")}
        self.plain_locals = form["locals"].keys() - form["rebound"]
        self.captured = [name for name in form["free"] if self.holder(name)]
        # The names in its body that are the module's, or built in.
        self.module_names = {*form["free"]}.difference(self.captured).union(form["globals"])

    @cached_property
    def owner(self) -> ClassScope | None:
        """The class that `super()` refers to here."""
        scope = self.parent
        while scope is not None and not isinstance(scope, ClassScope):
            scope = scope.parent
        return scope

    @cached_property
    def decorator_names(self) -> list[str]:
        forms = (form[1] if form[0] == "call" else form for form in self.form["decorators"])
        return [
            form[1 if form[0] == "name" else 2] for form in forms if form[0] in ("name", "attr")
        ]

    @cached_property
    def receiver(self) -> str | None:
        """The name of `self` or `cls`, in a method."""
        params = self.form["params"]
        if not isinstance(self.parent, ClassScope) or "staticmethod" in self.decorator_names:
            return None
        return params[0][0] if params and params[0][1] in ("positional", "either") else None

    @cached_property
    def is_stub(self) -> bool:
        """Whether the body only stands in for overrides."""
        if not self.body:
            return True
        last = self.body[-1]
        return len(self.body) <= 2 and last[0] == "raise" and "NotImplemented" in repr(last[2])
