"""Following a shared container through aliases, arguments and results, to all that changes it."""

from collections.abc import Iterable

from flake8_effects.catalog.model import Argument
from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import elements_of, join_all
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.lookup.search import files_that, scopes_that
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.occurrences import Occurrence, occurrences
from flake8_effects.inference.symbols.scopes import (
    ClassScope,
    FunctionScope,
    ModuleScope,
    Scope,
    Write,
)
from flake8_effects.inference.symbols.spellings import (
    binder,
    imported_as,
    imports_of,
    may_be_global,
)
from flake8_effects.inference.symbols.writes import Operand, changes_in, is_a_loaded_module
from flake8_effects.project.mentions import GROWERS, Way
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression, Form
from flake8_effects.syntax.queries import bound_names, targets_of

_MOST_SCOPES = 60
_CHANGING = GROWERS | {"move_to_end", "rotate"}
_KEEPING = frozenset({"append", "appendleft", "add", "insert", "setdefault"})
_READING_PARTS = frozenset({"get", "pop", "setdefault", "values", "items", "copy", "popitem"})
_OPENING = ("setattr", "vars", "partial")
_PASSING_ON = (forms.Boolean, forms.Await, forms.Conditional, forms.Walrus)
_HIDING = (forms.Display, forms.Entry, forms.Yield, forms.Comprehension, forms.Lambda, forms.Match)


def is_worth_following(value: Value) -> bool:
    """Whether a container in it holds anything that could rule a branch out."""
    return any(_can_change(atom) and _holds_a_certainty(atom) for atom in value)


def _can_change(atom: Atom) -> bool:
    if c.is_mutable(atom):
        return not c.is_iterator(atom)
    return isinstance(atom, k.Container | k.Run) and _has_changeable_parts(atom)


def _has_changeable_parts(atom: Atom) -> bool:
    return atom.nesting > 1 and any(_can_change(each) for part in atom.parts for each in part)


def _holds_a_certainty(atom: Atom) -> bool:
    if isinstance(atom, k.Container | k.Run):
        return any(_holds_a_certainty(each) for part in atom.parts for each in part)
    if type(atom) is k.Instance:  # one that was seen to be built rules other classes out
        return not atom.marks & m.UNTRACKED
    return v.is_constant(atom) or isinstance(atom, k.Routine | k.Definition)


def way_to_find(value: Value) -> Way:
    """A flat container can be reached only by handing it on whole."""
    is_deep = any(atom.marks & m.RECORD or _has_changeable_parts(atom) for atom in value)
    return "uses" if is_deep else "hands-on"


class Escapes:
    """`writes` has those that are not spelt with the container's own name."""

    def __init__(self, frame: Frame, container: Value) -> None:
        self.writes: list[Write] = []
        self.is_lost = False  # it went where it could not be followed
        self.has_lost_parts = False  # a container within it did
        self._frame = frame
        self._whole = tuple(filter(_can_change, container))
        self._seen: set[tuple[Form, Value]] = set()
        self._searched: set[Scope] = set()

    def from_uses(self, uses: Iterable[Occurrence]) -> None:
        for use in uses:
            self._follow(use, self._whole, is_own_name=_is_spelt_as_a_write(use))

    def from_global(self, module: ModuleScope, name: str) -> None:
        self.from_uses(self._uses_of_global(module, name, way_to_find(self._whole)))
        for statement in (module.body[index] for index in module.bindings.get(name, ())):
            for twin in statement.targets if type(statement) is forms.Assign else ():
                if type(twin) is forms.Name and twin.id != name and name in bound_names(statement):
                    self._each(self._uses_of_global(module, twin.id, "uses"), self._whole)

    def from_variable(self, scope: Scope, name: str) -> None:
        self.from_uses(use for use in occurrences(scope, name) if type(use.form) is forms.Name)

    def uses_in(self, way: Way, name: str, paths: list[str]) -> Iterable[Occurrence]:
        for scope in scopes_that(self._frame, way, name, paths):
            self._searched.add(scope)
            if len(self._searched) > _MOST_SCOPES:
                self.is_lost = True
                return
            yield from occurrences(scope, name)
            for inner in scope.with_descendants():
                for alias in imported_as(inner, name):
                    self._follow_name(inner, alias, self._whole)

    def _uses_of_global(self, module: ModuleScope, name: str, way: Way) -> Iterable[Occurrence]:
        paths = dict.fromkeys([module.path, *files_that(self._frame, way, name, module)])
        return (
            use
            for use in self.uses_in(way, name, list(paths))
            if self._is_global(use, module, name)
        )

    def _is_global(self, use: Occurrence, module: ModuleScope, name: str) -> bool:
        if owner := use.owner():
            return is_a_loaded_module(owner) or bool(
                v.of_kind(self._evaluate(use, owner), k.Module)
            )
        if type(use.form) is forms.Subscript:  # of `globals()`
            return use.scope.module is module
        return may_be_global(use.scope, name, module)

    def _evaluate(self, use: Occurrence, form: Expression) -> Value:
        return self._frame.lazy(use.scope, use.top).evaluate(form)

    def _each(self, uses: Iterable[Occurrence], value: Value) -> None:
        for use in uses:
            self._follow(use, value)

    def _follow(self, use: Occurrence, value: Value, is_own_name: bool = False) -> None:
        """`use` gives `value`: the container, a part of it, or something that holds its parts."""
        around, value = use.around, tuple(filter(_can_change, value))
        if around is None or not value or (use.form, value) in self._seen:
            return
        self._seen.add((use.form, value))
        self._frame.spend(1)
        match outer := around.form:
            case forms.Subscript() if outer.owner is use.form:
                if not self._is_a_target(around):
                    self._follow(around, _part(value, outer.index))
                elif not is_own_name:
                    self._note_store(around, value, outer.index)
            case forms.Attribute():
                self._follow_attribute(around, outer.name, value, is_own_name)
            case forms.Call() if type(use.form) is forms.Star or type(use.form) is forms.Keyword:
                self._lose(value)  # its parts are spread over the parameters
            case forms.Call() if outer.callee is use.form:  # its getter, under another name
                self._follow(around, value)
            case forms.Call() | forms.Keyword(name=str()):
                self._follow_argument(use, value)
            case forms.Assign() if outer.value is use.form:
                for target in outer.targets:
                    self._follow_target(use, target, value)
            case forms.AugAssign() if outer.target is use.form and not is_own_name:
                if outer.operator in ("+", "|", "^"):
                    self._note(use, value, "update", [outer.value])
                if outer.operator not in ("+", "|"):
                    self._note(use, value, "remove", [])
            case forms.For() | forms.Clause() if outer.iterable is use.form:
                self._follow_target(use, outer.target, _part(value, None))
            case forms.Return() if around.around is None:
                self._follow_result(use.scope, value)
            case forms.Parameter():
                self._follow_target(use, forms.Name(outer.name), value)
            case (
                forms.Binary()
                | forms.Operation()
                | forms.Star()
                | forms.Keyword()
                | forms.Entry(key=None)
            ):
                holder = (
                    around.around if isinstance(outer, forms.Operation | forms.Entry) else around
                )
                self._follow(holder or around, _holding_parts(value))
                if isinstance(outer, forms.Keyword) and bool(_part(value, None)):
                    self._lose(value)
            case _ if isinstance(outer, _PASSING_ON):
                if type(outer) is forms.Walrus:
                    self._follow_target(use, forms.Name(outer.id), value)
                self._follow(around, value)
            case _:
                if isinstance(outer, (*_HIDING, forms.Return)):
                    self._lose(value)

    def _lose(self, value: Value) -> None:
        self.has_lost_parts = True
        self.is_lost |= any(atom in self._whole for atom in value)

    def _is_a_target(self, use: Occurrence) -> bool:
        statement = _statement_of(use)
        return statement is not None and use.form in targets_of(statement)

    def _note_store(self, target: Occurrence, value: Value, key: Expression) -> None:
        statement = _statement_of(target)
        stored: Operand = forms.OtherLiteral("ellipsis")
        if type(statement) is forms.Assign and statement.value and target.form in statement.targets:
            stored = statement.value
        is_deletion = type(statement) is forms.Delete
        self._note(target, value, "remove" if is_deletion else "setitem", [key, stored])

    def _note(self, use: Occurrence, value: Value, how: str, operands: list[Operand]) -> None:
        if value == self._whole:
            self.writes.append(Write(how, None, operands, use.scope, use.top))
        elif not any(atom.marks & m.UNSURE for atom in value):  # a copy is the call's own
            self.writes.append(Write("nested", None, [], use.scope, use.top))

    def _follow_attribute(
        self, use: Occurrence, name: str, value: Value, is_own_name: bool
    ) -> None:
        call = use.outer()
        if self._is_a_target(use):
            self._note_store(use, value, forms.Const(name))
        elif use.around is None or type(call) is not forms.Call or call.callee is not use.form:
            if name in _CHANGING or name == "__dict__":
                self._lose(value)
            self._follow(use, _part(value, forms.Const(name)))
        else:
            if name in GROWERS and not is_own_name:
                named = forms.Call(
                    forms.Attribute(forms.Name("_"), name, 0), call.arguments, call.keywords, 0
                )
                change = next(changes_in(forms.Expr(0, named)))
                self._note(use, value, change.how, change.operands)
            if name in _CHANGING and name not in GROWERS:
                self._lose(value)
            if name in ("get", "pop", "setdefault") and call.arguments:
                self._follow(use.around, _part(value, call.arguments[0]))
            elif name in _READING_PARTS:
                self._follow(use.around, _holding_parts(value))

    def _follow_target(self, use: Occurrence, target: Expression, value: Value) -> None:
        scope = use.scope
        if not any(map(_can_change, value)):
            return
        if type(target) is forms.Display:
            for item in target.items:
                self._follow_target(use, item, value + _part(value, None))
        elif type(target) is forms.Attribute:
            self._follow_member(scope, target.name, value)
        elif type(target) is forms.Name:
            self._follow_name(scope, target.id, value)
        else:
            self._lose(value)

    def _follow_name(self, scope: Scope, name: str, value: Value) -> None:
        """`scope` binds the name."""
        if isinstance(scope, ClassScope):
            self._follow_member(scope, name, value)
        elif isinstance(scope, FunctionScope) and name not in scope.form.globals:
            home = scope.holder(name) if name in scope.form.nonlocals else scope
            self._follow_variable(home or scope, name, value)
        else:
            self._each(self._uses_of_global(scope.module, name, "uses"), value)

    def _follow_variable(self, scope: Scope, name: str, value: Value) -> None:
        self._each((use for use in occurrences(scope, name) if type(use.form) is forms.Name), value)

    def _follow_member(self, scope: Scope, name: str, value: Value) -> None:
        uses = self.uses_in("uses", name, files_that(self._frame, "uses", name, scope))
        self._each(filter(Occurrence.owner, uses), value)

    def _follow_result(self, scope: Scope, value: Value) -> None:
        assert isinstance(scope, FunctionScope)
        if any(name.endswith("property") for name in scope.decorator_names):
            self._follow_member(scope, scope.name, value)
            return
        if scope.name.startswith("__"):
            self._lose(value)
        paths = files_that(self._frame, "uses", scope.name, scope)
        for use in self.uses_in("uses", scope.name, paths):
            call = use.outer()
            if use.around and type(call) is forms.Call and call.callee is use.form:
                self._follow(use.around, value)
            elif type(use.form) is forms.Name and not _is_a_local(use.scope, scope):
                self._lose(value)

    def _follow_argument(self, use: Occurrence, value: Value) -> None:
        keyword = use.outer()
        call = use.around.around if use.around and type(keyword) is forms.Keyword else use.around
        if call is None or type(call.form) is not forms.Call:
            return
        written = call.form.arguments
        place = (
            keyword.name
            if type(keyword) is forms.Keyword
            else [each is use.form for each in written].index(True)
        )
        assert place is not None
        for callee in v.not_none(self._evaluate(use, call.form.callee)):
            if not self._follow_into(call, callee, place, value):
                self._lose(value)

    def _follow_into(self, call: Occurrence, callee: Atom, place: int | str, value: Value) -> bool:
        """Whether what the callee does with it is known."""
        if isinstance(callee, k.LibraryName | k.LibraryMethod):
            return self._follow_through_a_model(call, callee, place, value)
        function, skipped = v.function_in(callee), type(callee) is k.BoundMethod
        if type(callee) is k.Class:
            line = hierarchy.ancestors(self._frame, callee.scope)
            inits = (
                hierarchy.own_member(self._frame, cls, "__init__")
                for cls in line
                if "__init__" in cls.assigned
            )
            function, skipped = v.first_function(next(inits, ())), True
        if function is None or type(callee) is k.Partial:
            return False
        parameters = function.form.parameters[skipped:]
        named = (
            p
            for n, p in enumerate(parameters)
            if place in (n, p.name) and p.kind not in ("star", "stars")
        )
        parameter = next(named, None)
        if parameter:
            self._frame.lazy(function, 0)  # its text is now depended on
            self._follow_variable(function, parameter.name, value)
        return parameter is not None

    def _follow_through_a_model(
        self,
        call: Occurrence,
        callee: k.LibraryName | k.LibraryMethod,
        place: int | str,
        value: Value,
    ) -> bool:
        catalog = self._frame.solver.catalog
        if isinstance(callee, k.LibraryName):
            owner, _, name = catalog.canonical(callee.dotted).rpartition(".")
        else:
            owner, name = callee.owner, callee.name
        if not owner:  # a method of a string or a container
            self._follow(call, value if name in ("get", "pop") else ())
            return name not in _KEEPING
        entries = catalog.calls(owner, name)
        for entry in entries:
            passes_on = entry.passing and entry.passing[-1].name == "rest"
            if (
                any(_may_concern(each, place) for each in entry.changes)
                or entry.stores
                or passes_on
                or entry.options.get("intrinsic") in _OPENING
            ):
                return False
            is_a_cast = entry.options.get("intrinsic") == "cast"
            if entry.returns.name == "arg" or "view" in entry.marks or is_a_cast:
                self._follow(call, value)
            elif "intrinsic" in entry.options and name != "deepcopy":
                self._follow(call, _holding_parts(value))
        return bool(entries)


def _is_spelt_as_a_write(use: Occurrence) -> bool:
    """Whether a change through it is among the writes that are found by the container's name."""
    form = use.form
    if type(form) is forms.Name and type(use.outer()) is forms.AugAssign:
        return not imports_of(binder(use.scope, form.id), form.id)
    return isinstance(form, forms.Name | forms.Attribute)


def _may_concern(changed: Argument, place: int | str) -> bool:
    """What is changed may be given the other arguments, unless it is only an option."""
    return changed.position is not None or not {"self", "*", place}.isdisjoint(changed.keywords)


def _part(value: Value, key: Expression | None) -> Value:
    wanted = v.constant(key.value) if type(key) is forms.Const else v.ANYTHING
    parts = join_all(
        c.look_up(atom, wanted) if type(atom) is k.Mapping else elements_of(atom.parts)
        for atom in value
        if isinstance(atom, k.Container)
    )
    return tuple(atom.with_marks(atom.marks & ~m.UNSURE) for atom in parts if _can_change(atom))


def _holding_parts(value: Value) -> Value:
    """A new container with the same parts. The mark tells it from the original."""
    parts = _part(value, None)
    return v.marked(c.many("list", parts), m.UNSURE) if parts else ()


def _statement_of(use: Occurrence) -> forms.Statement | None:
    while use.around:
        use = use.around
    return use.form if isinstance(use.form, forms.Statement) else None


def _is_a_local(scope: Scope, function: FunctionScope) -> bool:
    """Whether the function's name stands for something else in a scope."""
    is_bound = isinstance(scope, FunctionScope) and function.name in scope.form.locals
    return (is_bound and function.parent is not scope) or isinstance(function.parent, ClassScope)
