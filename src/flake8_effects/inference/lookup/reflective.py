"""What is set by a run-time name: `setattr`, `__dict__`, `vars`, `globals`."""

from typing import NamedTuple

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.doubt import unsure
from flake8_effects.inference.domain.lattice import join, join_all
from flake8_effects.inference.domain.widening import generalise
from flake8_effects.inference.lookup import callers, settling
from flake8_effects.inference.lookup.search import files_that, scopes_that
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Node, Query
from flake8_effects.inference.symbols.scopes import ClassScope, ModuleScope, Scope, Write
from flake8_effects.inference.symbols.writes import ANY_NAME, IN_ITS_SCOPE, is_a_loaded_module
from flake8_effects.project.mentions import REBUILDS, REFLECTS
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import calls_in_header, is_name

CONSTRUCTORS = ("__init__", "__post_init__")
_TAKING_ANY = (*CONSTRUCTORS, "__setitem__", "__call__")
_BUILDERS = (*CONSTRUCTORS, "__new__", "__setstate__")


class Reflection(NamedTuple):
    write: Write
    owner: Value


class _InFile(Query[tuple[Reflection, ...]], frozen=True):
    path: str

    def answer(self, node: Node) -> tuple[Reflection, ...]:
        frame = Frame(node, node.scope, solver=node.solver.shallow_or_self)
        scopes = scopes_that(frame, "marks", REFLECTS, [self.path])
        writes = [write for scope in scopes for write in scope.writes.get(ANY_NAME, ())]
        return tuple(
            Reflection(write, _owner(frame, write))
            for write in writes
            if write.how != IN_ITS_SCOPE or write.scope is write.scope.module
        )


def _owner(frame: Frame, write: Write) -> Value:
    if write.owner is None or is_a_loaded_module(write.owner):
        return (k.Module(write.scope.module.path, ()),)
    owner = settling.evaluate(frame, write, write.owner)
    return owner + callers.modules_given(frame, write) if v.of_kind(owner, k.Vague) else owner


def _all(frame: Frame, home: Scope) -> list[Reflection]:
    paths = files_that(frame, "marks", REFLECTS, home)
    return [each for path in paths for each in frame.query(_InFile(path), home.module) or ()]


def of_global(frame: Frame, module: ModuleScope, value: Value, seen: list[Write]) -> Value:
    writes = [
        write
        for write, owner in _all(frame, module)
        if any(each.path == module.path for each in v.of_kind(owner, k.Module))
    ]
    seen += writes[:1]
    return _after(writes, value) if writes else value


def of_field(
    frame: Frame, family: tuple[ClassScope, ...], value: Value, seen: list[Write]
) -> Value:
    is_in_doubt, writes = False, []
    for write, owner in _all(frame, family[0]):
        if any(isinstance(a, k.Instance | k.Class) and a.scope in family for a in owner):
            writes.append(write)
        is_in_doubt |= bool(v.of_kind(owner, k.Unknown))
    if writes:
        seen.append(writes[0])
        return _after(writes, value)
    return unsure(value) if is_in_doubt and all(map(v.is_constant, value)) else value


class _Rebuilt(Query[Value], frozen=True):
    path: str

    def answer(self, node: Node) -> Value:
        frame, found = Frame(node, node.scope, solver=node.solver.shallow_or_self), []
        for unit in scopes_that(frame, "marks", REBUILDS, [self.path]):
            for scope in (s for s in unit.with_descendants() if s.name not in _BUILDERS):
                for index, statement in scope.statements:
                    calls = calls_in_header(statement)
                    owners = filter(None, (_rebuilt_by(scope, call) for call in calls))
                    found += [frame.lazy(scope, index).evaluate(owner) for owner in owners]
        return join_all(found)


def _rebuilt_by(scope: Scope, call: forms.Call) -> forms.Expression | None:
    method = call.callee
    if type(method) is not forms.Attribute or method.name not in CONSTRUCTORS:
        return None
    is_super = type(method.owner) is forms.Call and is_name(method.owner.callee, "super")
    return forms.Name(scope.parameters[0]) if is_super and scope.parameters else method.owner


def is_built_again(frame: Frame, family: tuple[ClassScope, ...]) -> bool:
    """Whether some code calls the constructor on an instance that exists, as `reset` may."""
    home = family[0]
    return any(
        isinstance(atom, k.Instance | k.Class) and atom.scope in family
        for path in files_that(frame, "marks", REBUILDS, home)
        for atom in frame.query(_Rebuilt(path), home.module) or ()
    )


def owners(frame: Frame, home: Scope) -> Value:
    """All that it may be done to."""
    return tuple(atom for each in _all(frame, home) for atom in each.owner)


def _after(writes: list[Write], value: Value) -> Value:
    """Run-time names come with run-time data. An object that is set so is only in doubt."""
    scalars = v.of_kind(value, k.Scalar)
    if scalars == value:
        return v.marked(join(generalise(value), v.ANYTHING), m.UNSURE)
    if all(_is_special(write.scope.name) for write in writes):
        return value if all(isinstance(a, k.Routine | k.Vague) for a in value) else unsure(value)
    return join(unsure(value), v.ANYTHING) if v.of_kind(value, k.Instance) else unsure(value)


def _is_special(method: str) -> bool:
    """These restore or copy the object's own, or pass on an assignment that is seen by its name."""
    return method.startswith("__") and method.endswith("__") and method not in _TAKING_ANY
