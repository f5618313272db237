"""What a type annotation brings with it, for a library that validates or serialises by it."""

from collections.abc import Generator, Iterator
from sys import stdlib_module_names

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.lookup import annotations, hierarchy
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Node, Query
from flake8_effects.inference.symbols.scopes import Scope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import last_name

_MAX_DEPTH = 24
_NOT_VALIDATED = frozenset(
    {"typing.Literal", "typing.Callable", "builtins.type", "typing.ClassVar"}
)
# Alone, these are what is left of an alias that could not be read.
_NEED_ARGUMENTS = frozenset({"typing.Annotated", "typing.Optional", "typing.Union"})
_OWN_SCHEMA = ("__get_pydantic_core_schema__", "__get_validators__")


def hooks_of_type(frame: Frame, form: forms.Expression, scope: Scope, is_in_header: bool) -> Value:
    """The Markers and Factories in it, its classes, and Foreign for what cannot be read."""
    return v.present(frame.query(_TypeHooks(scope, form, is_in_header), scope) or ())


def hooks_if_spelt_out(frame: Frame, form: forms.Expression, scope: Scope) -> Value:
    """The same for an expression, with Unknown where a part of the type is left to run time."""
    found = frame.query(_TypeHooks(scope, form, False), scope)
    if found is None:
        return v.ANYTHING
    return v.present(found) + v.ANYTHING if v.ABSENT in found else found


class _TypeHooks(Query[Value], frozen=True):
    """ABSENT stands for a part that is not the name of a type."""

    scope: Scope
    form: forms.Expression
    is_in_header: bool

    def answer(self, node: Node) -> Value:
        home = self.scope.parent if self.is_in_header and self.scope.parent else self.scope
        return tuple(dict.fromkeys(_walk(Frame(node, home, len(home.body)), self.form, ())))


def _walk(
    frame: Frame, form: forms.Expression, aliases: tuple[forms.Expression, ...]
) -> Iterator[Atom]:
    inner: list[forms.Expression] = []
    match form:
        case forms.Binary():
            inner = [form.first, *(each.operand for each in form.rest)]
        case forms.Display():
            inner = form.items
        case forms.Call():  # such as conlist(Item), NewType("Name", Item) or create_model(...)
            inner = [*form.arguments, *(each.value for each in form.keywords)]
            yield v.ABSENT
        case forms.Dict() | forms.Comprehension():
            yield k.Foreign("a type that is built at run time")
        case forms.Name() | forms.Attribute() | forms.Subscript():
            inner = yield from _walk_name(frame, form, aliases)
        case forms.Const(value=None) | forms.OtherLiteral():
            pass
        case _:
            yield v.ABSENT
    for each in inner:
        yield from _walk(frame, each, aliases)


def _walk_name(
    frame: Frame, form: forms.Expression, aliases: tuple[forms.Expression, ...]
) -> Generator[Atom, None, list[forms.Expression]]:
    """Gives the type's arguments that are left to walk."""
    head = form.owner if type(form) is forms.Subscript else form
    arguments = annotations.type_arguments(form)
    if alias := annotations.alias_of(frame, head):
        if len(aliases) > _MAX_DEPTH:
            yield k.Foreign("a type alias that is nested too deeply")
        elif alias[1] not in aliases:
            yield from _walk(*alias, (*aliases, alias[1]))
        return arguments
    named = frame.evaluate(head)
    if not named or not all(_is_called(atom, last_name(head)) for atom in named):
        yield v.ABSENT
    may_be_made = any(isinstance(atom, k.Unknown | k.LibraryObject) for atom in named)
    if may_be_made and (made := annotations.alias_of(frame, head, True)):
        yield from _walk(*made, (*aliases, made[1])) if made[1] not in aliases else ()
    for atom in named:
        name = frame.solver.catalog.canonical(atom.dotted) if type(atom) is k.LibraryName else ""
        if name in _NOT_VALIDATED or _is_opaque(frame, name):
            return []
        if name in _NEED_ARGUMENTS and not arguments:
            yield k.Foreign(name)
        elif name == "typing.Annotated":
            metadata = (atom for each in arguments[1:] for atom in frame.evaluate(each))
            yield from (hook for each in metadata for hook in _as_hook(frame, each))
            return arguments[:1]
        else:
            yield from (atom,) if type(atom) is k.Class else ()
            yield from _as_hook(frame, atom)
    return arguments


def _is_called(atom: Atom, name: str) -> bool:
    """Under another name it is a variable's value, which has lost any arguments of the type."""
    if type(atom) is k.LibraryName:
        return atom.dotted.rpartition(".")[2] == name
    return type(atom) is k.Class and atom.scope.name == name


def _is_opaque(frame: Frame, name: str) -> bool:
    """A framework hands over its own context, and validates nothing in `RunContext[Deps]`."""
    package = name.partition(".")[0]
    holds_data = package in stdlib_module_names or package == "pydantic"
    return bool(name) and not holds_data and is_modelled(frame, name)


def _as_hook(frame: Frame, atom: Atom) -> Value:
    match atom:
        case k.Marker() | k.Factory() | k.Broken():
            return (atom,)
        case k.Class() | k.Instance():
            line = hierarchy.ancestors(frame, atom.scope)
            has_own = any(name in cls.assigned for cls in line for name in _OWN_SCHEMA)
            return (k.Foreign(f"the schema of {atom.scope.name}"),) if has_own else ()
        case k.LibraryName(dotted=name) | k.Foreign(chain=name):
            return () if is_modelled(frame, name) else (k.Foreign(name),)
    return ()


def is_modelled(frame: Frame, dotted: str) -> bool:
    """Whether a name's library is one whose types are known to run no code of the project's."""
    catalog, package = frame.solver.catalog, dotted.partition(".")[0]
    module = catalog.canonical(dotted).rpartition(".")[0]
    is_described = catalog.is_owner(package) or catalog.covers(module or package)
    return package in stdlib_module_names or is_described
