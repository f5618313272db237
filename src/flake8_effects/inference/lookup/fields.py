"""Attributes of classes and of shared instances: what any code may have assigned to them."""

from collections.abc import Iterator

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.doubt import unsure
from flake8_effects.inference.domain.lattice import join, join_all
from flake8_effects.inference.domain.origins import State
from flake8_effects.inference.lookup import annotations, hierarchy, reflective, settling
from flake8_effects.inference.lookup.changing_state import Changing, changed_by, note_read
from flake8_effects.inference.lookup.escapes import Escapes, is_worth_following, way_to_find
from flake8_effects.inference.lookup.hierarchy import Family
from flake8_effects.inference.lookup.search import among, files_that, load_function
from flake8_effects.inference.lookup.shared_state import after_escapes, is_on_receiver, writes_in
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.modes import Precision, Purpose
from flake8_effects.inference.solver.nodes import Key, Node
from flake8_effects.inference.symbols.occurrences import Occurrence
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope, Scope, Write
from flake8_effects.inference.symbols.writes import Annotated
from flake8_effects.project.questions import UnitsMentioning
from flake8_effects.project.sources import OUTLINE
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import forms_in

_MOST_FILES_READ = 2


class _Field(Key, frozen=True):
    family: Family
    is_built: bool  # whether `known` is what the constructor left
    name: str
    known: Value

    def compute(self, node: Node) -> Value:
        frame = Frame(node, node.scope)
        own = list(_own_writes(frame, self.family, self.name))
        writes, known = own.copy(), self.known
        if self.is_built and known and not reflective.is_built_again(frame, self.family):
            writes = [write for write in own if write.scope.name not in reflective.CONSTRUCTORS]
        elif self.is_built and not own and (cls := _annotating(self.family, self.name)):
            known = unsure(known) if cls.decorators else known  # a generated constructor
        value = settling.settle(frame, self.name, known, writes)
        node.value = node.value or value  # where the fixpoint starts, if other writes read it
        state = State.of(node.scope, self.name)
        if not value or (not v.of_kind(value, k.Unknown) and any(map(_may_be_replaced, value))):
            value = _with_outside_writes(frame, self.family, self.name, value, writes)
        elif _may_be_assigned_outside(frame, self.name):
            node.answer = Changing(state, frozenset(), is_certain=False)
            if v.of_kind(value, k.LibraryObject):
                value = _with_replacements(frame, self.family, self.name, value)
        if (
            frame.solver.main.purpose is Purpose.EFFECTS
            and frame.solver.precision is Precision.LOOK_UP
        ):
            value = _with_indirect_writes(frame, self.family, self.name, value, writes)
        node.answer = changed_by(state, writes) or node.answer
        return _as_annotated(frame, value, own)


def _as_annotated(frame: Frame, value: Value, writes: list[Write]) -> Value:
    """`self.name: Type = ...` speaks for every assignment, in that class and its subclasses."""
    typed = [
        (write.scope, each)
        for write in writes
        for each in write.operands
        if type(each) is Annotated and write.how == "assign"
    ]
    # Where another assignment says otherwise, by its annotation or its value, both stand.
    if len(typed) != 1 or any(type(a) is k.Foreign and not a.marks & m.UNTYPED for a in value):
        return value
    ((scope, assigned),), cls = typed, frame.scope
    assert isinstance(cls, ClassScope)
    if isinstance(scope, FunctionScope) and scope.owner in hierarchy.ancestors(frame, cls):
        return annotations.narrowed(frame, value, assigned.annotation, scope)
    return value


def field(frame: Frame, owner: k.Class | k.Instance, name: str, known: Value) -> Value:
    """An attribute of a class or an instance, given what is `known` to have been put there."""
    family = hierarchy.family(frame, owner)
    is_built = type(owner) is k.Class or not owner.marks & m.UNTRACKED
    solver = frame.solver if frame.solver.precision.is_look_up else frame.solver.look_ups
    node = solver.solve(frame.node, _Field(family, is_built, name, known), owner.scope)
    value = frame.value_of(node)
    if not value and node is frame.node:
        value = _literals_assigned(frame, family, name)
    if type(node.answer) is Changing and (type(owner) is k.Class or owner.marks & m.SHARED):
        note_read(frame, node.answer)
    if each := _annotating(family, name):
        value = v.marked(value or v.ANYTHING, owner.marks & m.OWNED)
        return annotations.narrowed(frame, value, each.annotations[name], each)
    return value


def as_stored(frame: Frame, instance: k.Instance, name: str) -> str:
    """A base's `self.__name` is another field than that of the instance's own class."""
    if name[:2] != "__" or name[-2:] == "__" or not isinstance(frame.scope, FunctionScope):
        return name
    owner = frame.scope.owner
    return name if owner is None or owner is instance.scope else f"_{owner.name}{name}"


def _literals_assigned(frame: Frame, family: Family, name: str) -> Value:
    """Where the fixpoint starts for a field that is filled from itself, in place of an unknown."""
    return join_all(
        settling.evaluate(frame, write, form)
        for write in _own_writes(frame, family, name)
        for form in (write.operands if write.how == "assign" else ())
        if isinstance(form, forms.Display | forms.Dict) and not any(forms_in(form, forms.Name))
    )


@memoised
def _annotating(family: Family, name: str) -> ClassScope | None:
    return next((each for each in family if name in each.annotations), None)


def _may_be_assigned_outside(frame: Frame, name: str) -> bool:
    """A search of the text also finds variables of this name."""
    paths = files_that(frame, "writes-from-outside", name, frame.scope)
    return len(paths) > _MOST_FILES_READ or any(
        write.owner is not None and not is_on_receiver(write)
        for write in writes_in(frame, "writes-from-outside", name, paths)
    )


def _with_replacements(frame: Frame, family: Family, name: str, value: Value) -> Value:
    """Of a library's object. Most fields hold one, so no file is parsed just for this."""
    paths = files_that(frame, "writes-from-outside", name, frame.scope)
    if len(paths) > _MOST_FILES_READ or frame.solver.precision is Precision.SHALLOW_LOOK_UP:
        return value
    outside = Frame(frame.node, frame.scope, solver=frame.solver.shallow_or_self)
    found = writes_in(frame, "writes-from-outside", name, paths)
    writes = [w for w in found if w.how == "assign" and _is_on(outside, w, family, False)]
    return settling.settle(outside, name, value, writes)


def _with_outside_writes(
    frame: Frame, family: Family, name: str, value: Value, seen: list[Write]
) -> Value:
    """Adds the writes that it finds to `seen`."""
    paths = files_that(frame, "writes-from-outside", name, frame.scope)
    is_shallow = frame.solver.precision is Precision.SHALLOW_LOOK_UP
    if is_shallow and not _are_in_its_methods(frame, family, name, paths):
        return join(value, v.unknown(m.MAYBE_SHARED))
    outside = Frame(frame.node, frame.scope, solver=frame.solver.shallow_or_self)
    found = writes_in(frame, "writes-from-outside", name, paths)
    writes = [write for write in found if _is_on(outside, write, family, bool(value))]
    seen += [write for write in writes if not _is_on_a_new_object(outside, write)]
    return settling.settle(outside, name, value, writes)


def _are_in_its_methods(frame: Frame, family: Family, name: str, paths: list[str]) -> bool:
    """As where a method fills a copy. Following those cannot lead through the whole project."""
    return {each.module.path for each in family}.issuperset(paths) and all(
        any(_holds_unit(cls, path, key) for cls in family)
        for path in paths
        for key in frame.ask(UnitsMentioning(path, "writes-from-outside", name))
    )


def _is_on_a_new_object(frame: Frame, write: Write) -> bool:
    """Filling an object that the same function has made is building it, not changing it."""
    scope, owner = write.scope, write.owner
    if not isinstance(scope, FunctionScope) or owner is None:
        return False
    if type(owner) is forms.Name:
        is_local = owner.id in scope.form.locals and owner.id not in scope.parameters
        held = settling.evaluate(frame, write, owner) if is_local else ()
    elif type(owner) is forms.Attribute and scope.name in reflective.CONSTRUCTORS:
        if not is_on_receiver(write._replace(owner=owner.owner)):
            return False
        sources = [each for each in scope.writes.get(owner.name, ()) if each.how == "assign"]
        if not all(each.operands for each in sources) or not any(
            type(scope.body[each.statement]) is forms.Assign and each.statement < write.statement
            for each in filter(is_on_receiver, sources)
        ):
            return False
        held = join_all(settling.evaluate(frame, each, each.operands[0]) for each in sources)
    else:
        return False
    objects = v.not_none(held)
    return bool(objects) and all(type(a) is k.Instance and not a.marks & m.OWNED for a in objects)


def _with_indirect_writes(
    frame: Frame, family: Family, name: str, value: Value, seen: list[Write]
) -> Value:
    """Through an alias, or by a run-time name."""
    if is_worth_following(value):
        escapes, way = Escapes(frame, value), way_to_find(value)
        uses = escapes.uses_in(way, name, files_that(frame, way, name, frame.scope))
        escapes.from_uses(use for use in uses if _reads_field(frame, use, family))
        value = after_escapes(frame, name, value, escapes, seen)
    is_data = value and not all(isinstance(atom, k.Vague) for atom in value)
    return reflective.of_field(frame, family, value, seen) if is_data else value


def _reads_field(frame: Frame, use: Occurrence, family: Family) -> bool:
    read = Write("", use.owner(), [], use.scope, use.top)
    if is_on_receiver(read):
        return isinstance(use.scope, FunctionScope) and use.scope.owner in family
    return _is_on(Frame(frame.node, frame.scope, solver=frame.solver.shallow), read, family, False)


def _may_be_replaced(atom: Atom) -> bool:
    """Whether an assignment from outside the class could change a conclusion."""
    is_code = isinstance(atom, k.Routine | k.LibraryName | k.Class)
    is_telling = atom.marks & (m.TEMPORARY | m.READ_ONLY) or (
        type(atom) is k.Text and atom.text.strip(v.HOLES)
    )
    return (
        is_code
        or bool(is_telling)
        or v.is_constant(atom)
        or isinstance(atom, k.Container | k.Instance)
    )


def _own_writes(frame: Frame, family: Family, name: str) -> Iterator[Write]:
    paths = list(dict.fromkeys(each.module.path for each in family))
    for path in among(frame, "writes", name, paths) if len(paths) > 1 else paths:
        for key in frame.ask(UnitsMentioning(path, "writes", name)):
            cls = next((each for each in family if _holds_unit(each, path, key)), None)
            if cls is None:
                continue
            scope = cls if cls.unit else load_function(frame, cls.module, key)
            if isinstance(scope, Scope):
                yield from filter(is_on_receiver, scope.writes.get(name, ()))


def _holds_unit(cls: ClassScope, path: str, key: str) -> bool:
    if cls.module.path != path or key == OUTLINE:
        return False
    return cls.unit == key or cls.module.stubs[key].scope is cls


def _is_on(frame: Frame, write: Write, family: Family, is_declared: bool) -> bool:
    """Whether a write that is not through `self` may be to one of these classes."""
    if write.owner is None or is_on_receiver(write):
        return False
    for owner in settling.evaluate(frame, write, write.owner):
        atom = v.instance_behind(owner) or owner
        if isinstance(atom, k.Instance | k.Class):
            if atom.scope in family:
                return True
        elif type(atom) is k.Unknown and is_declared:
            return True
    return False
