"""Variables that outlive a call: what any code in the project may have put there."""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.doubt import unsure_containers
from flake8_effects.inference.domain.lattice import normalise
from flake8_effects.inference.domain.origins import State, kept_in
from flake8_effects.inference.lookup import annotations, callers, imports, reflective, settling
from flake8_effects.inference.lookup.changing_state import changed_by, note_read
from flake8_effects.inference.lookup.escapes import Escapes, is_worth_following
from flake8_effects.inference.lookup.search import among, files_that, scopes_that
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.modes import Purpose
from flake8_effects.inference.solver.nodes import Key, Node
from flake8_effects.inference.symbols.scopes import FunctionScope, ModuleScope, Scope, Write
from flake8_effects.inference.symbols.spellings import (
    assigns,
    binder,
    imports_of,
    may_be_global,
    renamings,
)
from flake8_effects.inference.symbols.writes import is_a_loaded_module, is_imported_by_a_call
from flake8_effects.project.mentions import Way
from flake8_effects.project.questions import NamesMentioned
from flake8_effects.syntax import forms


def share(value: Value, scope: Scope, name: str) -> Value:
    return kept_in(v.marked(value, m.SHARED), scope, name)


def writes_in(frame: Frame, way: Way, name: str, paths: list[str]) -> list[Write]:
    return [w for scope in scopes_that(frame, way, name, paths) for w in scope.writes.get(name, ())]


def is_on_receiver(write: Write) -> bool:
    if type(write.owner) is not forms.Name:
        return False
    name, scope = write.owner.id, write.scope
    if not (isinstance(scope, FunctionScope) and name in scope.form.locals):
        scope = scope.holder(name) or scope
    return isinstance(scope, FunctionScope) and scope.receiver == name


def _is_global(scope: Scope, name: str) -> bool:
    if isinstance(scope, FunctionScope):
        local = name in scope.form.locals or scope.holder(name)
        return name in scope.form.globals or not local
    return isinstance(scope, ModuleScope)


def _is_definition(value: Value) -> bool:
    return bool(value) and all(isinstance(a, k.Definition | k.Function | k.Wrapped) for a in value)


def settled_global(frame: Frame, module: ModuleScope, name: str, value: Value) -> Value:
    """A module's variable, given what the module's own body leaves in it."""
    path = module.path
    is_rebound = f" {name} " in frame.ask(NamesMentioned(path, "globals"))
    writes = [
        write
        for write in writes_in(frame, "globals", name, [path] if is_rebound else [])
        if write.how in settling.ASSIGNING and write.owner is None and write.scope is not module
        if _is_global(write.scope, name)
    ]
    is_assigned = _is_bound_by(module, name, forms.Assign)
    if _is_definition(value) and not writes and not is_assigned:
        return share(value, module, name)
    is_own = bool(value) and not _is_bound_by(module, name, forms.ImportFrom)
    if is_own:
        way: Way = "writes" if any(map(c.is_mutable, value)) else "writes-from-outside"
        paths = [*among(frame, way, name, [path]), *files_that(frame, way, name, module)]
        found = writes_in(frame, way, name, list(dict.fromkeys(paths)))
        writes += [write for write in found if _writes_global(frame, write, module, name)]
    value = settling.settle(frame, name, value, writes)
    if is_own and frame.solver.main.purpose is Purpose.EFFECTS and name != "__all__":
        if is_worth_following(value):
            escapes = Escapes(frame, value)
            escapes.from_global(module, name)
            value = after_escapes(frame, name, value, escapes, writes)
        if not _is_definition(value):
            value = reflective.of_global(frame, module, value, writes)
    if changing := changed_by(State.of(module, name), writes):
        frame.node.answer = changing
    value = share(value, module, name)
    return annotations.narrowed(frame, value, module.annotations.get(name), module)


def after_escapes(
    frame: Frame, name: str, value: Value, escapes: Escapes, seen: list[Write]
) -> Value:
    seen += escapes.writes
    value = settling.settle(frame, name, value, escapes.writes)
    if escapes.is_lost:
        return unsure_containers(value)
    if not escapes.has_lost_parts:
        return value
    return normalise(
        atom.with_parts(tuple(map(unsure_containers, atom.parts)))
        if isinstance(atom, k.Container)
        else atom
        for atom in value
    )


def _is_bound_by(module: ModuleScope, name: str, kind: type[forms.Statement]) -> bool:
    return any(type(module.body[index]) is kind for index in module.bindings.get(name, ()))


def _writes_global(frame: Frame, write: Write, module: ModuleScope, name: str) -> bool:
    if write.owner is None:
        if write.how in settling.ASSIGNING or write.scope is module:
            return False
        scope = write.scope
        return may_be_global(scope, name, module) and not _is_a_namesake(frame, scope, name, module)
    if is_on_receiver(write):
        return False
    if is_a_loaded_module(write.owner):
        return True
    owners = settling.evaluate(frame, write, write.owner)
    if v.of_kind(owners, k.Module):
        return True
    if not v.of_kind(owners, k.Vague):
        return False
    given = v.of_kind(callers.modules_given(frame, write), k.Module)
    return is_imported_by_a_call(write.owner) or any(each.path == module.path for each in given)


def _is_a_namesake(frame: Frame, scope: Scope, name: str, module: ModuleScope) -> bool:
    """Whether the name is imported only from other modules, which have their own."""
    home = binder(scope, name)
    sources = [
        imports.scope_of(frame, imports.import_module(frame.lazy(home, 0), each.dotted, each.level))
        for each in imports_of(home, name)
    ]
    return bool(sources) and all(
        isinstance(each, ModuleScope) and each is not module and _is_new_in(each, name)
        for each in sources
    )


def _is_new_in(module: ModuleScope, name: str) -> bool:
    """`NAME = other.NAME` is the other's object."""
    return assigns(module, name) and name not in renamings(module, name)


def _inner_writes(holder: FunctionScope, name: str, assigning: bool) -> list[Write]:
    """What nested functions do to one of a function's variables."""
    return [
        write
        for write in holder.writes.get(name, ())
        if isinstance(write.scope, FunctionScope) and write.owner is None
        if name not in write.scope.form.locals and write.scope.holder(name) is holder
        if (write.how in settling.ASSIGNING) is assigning
    ]


class _Captured(Key, frozen=True):
    holder: FunctionScope
    name: str
    value: Value

    def compute(self, node: Node) -> Value:
        writes = _inner_writes(self.holder, self.name, assigning=False)
        frame = Frame(node, self.holder)
        value = settling.settle(frame, self.name, self.value, writes)
        if frame.solver.main.purpose is Purpose.EFFECTS and is_worth_following(value):
            escapes = Escapes(frame, value)
            escapes.from_variable(self.holder, self.name)
            value = after_escapes(frame, self.name, value, escapes, writes)
        return share(value, self.holder, self.name)


def settled_variable(frame: Frame, holder: FunctionScope, name: str, value: Value) -> Value:
    """A variable that closures share after its function has returned."""
    writes = _inner_writes(holder, name, assigning=False)
    every = writes + _inner_writes(holder, name, assigning=True)
    if (
        changing := changed_by(State.of(holder, name), every)
    ) and frame.scope not in changing.fillers:
        note_read(frame, changing)
    if not writes and not is_worth_following(value):
        return share(value, holder, name)
    return frame.look_up(_Captured(holder, name, value), holder)


class _Rebound(Key, frozen=True):
    holder: FunctionScope
    name: str

    def compute(self, node: Node) -> Value:
        writes = _inner_writes(self.holder, self.name, assigning=True)
        return settling.settle(Frame(node, self.holder), self.name, (), writes)


def rebound(frame: Frame, holder: FunctionScope, name: str) -> Value:
    """What nested functions may assign to a variable through `nonlocal`."""
    return frame.look_up(_Rebound(holder, name), holder)
