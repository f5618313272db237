"""What runs when a record is built, when data is validated by its type, and when it is dumped."""

from collections.abc import Collection

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.lookup import annotations, hierarchy
from flake8_effects.inference.objects import (
    attributes,
    calls,
    enums,
    instances,
    record_hooks,
    records,
    unresolved,
)
from flake8_effects.inference.objects.type_hooks import hooks_of_type, is_modelled
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Edge, Key, Node
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope
from flake8_effects.syntax import forms

_AFTER_INIT = ("__post_init__", "__attrs_post_init__", "model_post_init")
_RAW = v.unknown(m.INPUT)
_HOOK_ARGUMENTS = Args((_RAW, v.ANYTHING, v.ANYTHING))


def validated(frame: Frame, cls: ClassScope, args: Args, at: int) -> Value:
    """A record built from data that is not known."""
    if frame.solver.wants_effects:
        init = hierarchy.first_definer(frame, hierarchy.lineage(frame, cls), "__init__")
        is_built_by_hand = type(init) is k.Class and frame.scope.name != "__init__"
        _run_node(frame, (_Validated if is_built_by_hand else _FieldsValidated)(cls), cls, at)
    # A field typed `Any` keeps what it is given, and an instance of the class is given back itself.
    given = args.everything()
    marks = args.derived() | m.on_forgetting(m.NONE, v.marks_within(given))
    may_be_one = any(type(a) in (k.Instance, k.Unknown) and a.marks & m.OWNED for a in args.get(0))
    made = run_validators(frame, k.Instance(cls, marks), at)
    return v.marked(made, m.only_if(may_be_one, m.MAYBE_SHARED))


def run_validators(frame: Frame, record: k.Instance, at: int) -> Value:
    cls = record.scope
    instance: Value = (record,)
    for hook in frame.look_up(_Validators(cls), cls):
        function = v.function_in(hook)
        if function and function.receiver == "self":
            instance = instances.run_on(frame, instance, (hook,), Args((v.ANYTHING,) * 2), at)
        elif function:
            receiver = [(k.Class(cls),)] if function.receiver else []
            method = hook.getter if type(hook) is k.Descriptor else (hook,)
            data = v.marked(v.ANY_DATA, record.inner & m.INPUT)
            calls.call(frame, method, Args((*receiver, data, v.ANYTHING)), at)
    return instance


def validate_fields(frame: Frame, cls: ClassScope, args: Args, at: int) -> None:
    """Validate a constructor's arguments by their fields' types, where its class does that."""
    if not frame.solver.wants_effects:
        return
    if not record_hooks.is_model(frame, cls):
        given = args.everything() or v.ANYTHING
        for hook in v.given(frame.look_up(_Converters(cls), cls)):
            calls.call(frame, (hook,), Args((given, v.ANYTHING, given)), at)
        return
    parameters = records.parameters(frame, cls)
    for name, parameter in parameters.items():
        home, given = parameter.home, v.present(parameter.given(args))
        # A field with an alias is given under another name.
        if not given and not set(args.keywords) <= parameters.keys():
            given = _RAW
        hooks = hooks_of_type(frame, home.annotations[name], home, is_in_header=False)
        if given:
            validate(frame, hooks if _may_be_raw(given) else v.of_kind(hooks, k.Marker), at)
        else:
            validate(frame, v.of_kind(hooks, k.Factory), at)
    validate(frame, record_hooks.factories(frame, cls, only_private=True), at)
    typed = list(record_hooks.of_type_arguments(frame, cls))
    if typed and args.form:  # it may be called as `Page[Item](...)`
        written = hooks_of_type(frame, args.form.callee, frame.scope, is_in_header=False)
        typed.append(tuple(atom for atom in written if atom is not k.Class(cls)))
    for hooks in typed:
        validate(frame, hooks if _may_be_raw(args.everything()) else v.of_kind(hooks, k.Marker), at)


def validate_assignment(frame: Frame, record: k.Instance, at: int) -> None:
    cls = record.scope
    if frame.solver.wants_effects and record_hooks.is_model(frame, cls):
        wanted = record_hooks.setting(frame, cls, "validate_assignment")
        if wanted and wanted != v.FALSE:
            _run_node(frame, _Validated(cls), cls, at)


def _may_be_raw(value: Value) -> bool:
    """Whether a model may have to be built from it."""
    return any(
        isinstance(atom, k.Vague | k.Mapping)
        or (isinstance(atom, k.Sequence | k.Run) and any(map(_may_be_raw, atom.parts)))
        for atom in value
    )


def validate_arguments(
    frame: Frame, function: FunctionScope, supplied: Collection[str], at: int
) -> None:
    for parameter in function.form.parameters:
        if parameter.annotation and parameter.name not in (*supplied, function.receiver):
            validate(frame, hooks_of_type(frame, parameter.annotation, function, True), at)
        if isinstance(parameter.default, forms.Call | forms.Name):
            default = annotations.default_of(frame, function, parameter.default)
            validate(frame, v.of_kind(default, k.Factory), at)


def validate(frame: Frame, hooks: Value, at: int) -> None:
    """Run what `hooks_of_type` found, for data that is not known."""
    for atom in hooks if frame.solver.wants_effects else ():
        match atom:
            case k.Marker(role="validator"):
                calls.call_if_given(frame, atom.function, _HOOK_ARGUMENTS, at)
            case k.Factory():
                calls.call(frame, atom.function, Args(), at)
            case k.Class():
                _run_node(frame, _Validated(atom.scope), atom.scope, at)
            case k.Broken():
                unresolved.note_broken(frame, atom, at)
            case k.Foreign(chain=name) | k.LibraryName(dotted=name):
                unresolved.note(frame, name, at)
            case k.Unknown():
                unresolved.note(frame, "its schema", at)


def _run_node(frame: Frame, key: Key, cls: ClassScope, at: int) -> None:
    """A node of its own serves every use of a class, and ends recursion through its fields."""
    frame.spend(1)
    frame.node.edges[Edge(frame.solver.solve(frame.node, key, cls), at, frame.circumstances)] = None


class _FieldsValidated(Key, frozen=True):
    cls: ClassScope

    def compute(self, node: Node) -> Value:
        frame, cls = Frame(node, self.cls, len(self.cls.body)), self.cls
        for hooks in record_hooks.of_fields(frame, cls):
            validate(frame, hooks, cls.at)
        validate(frame, record_hooks.factories(frame, cls), cls.at)
        return ()


class _Validated(Key, frozen=True):
    cls: ClassScope

    def compute(self, node: Node) -> Value:
        frame, cls = Frame(node, self.cls, len(self.cls.body)), self.cls
        line = hierarchy.lineage(frame, cls)
        if record_hooks.has_fields(frame, cls):
            _run_node(frame, _FieldsValidated(cls), cls, cls.at)
        if record_hooks.has_fields(frame, cls) or enums.is_enum(frame, cls):
            calls.call(frame, (k.Class(cls),), Args((), None, _RAW), cls.at)
        elif any(not _is_known_base(frame, base) for base in line):
            unresolved.note(frame, f"the base of {cls.name}", cls.at)
        return ()


def _is_known_base(frame: Frame, base: Atom) -> bool:
    return type(base) is k.Class or (
        type(base) is k.LibraryName and is_modelled(frame, base.dotted)
    )


def serialise(frame: Frame, value: Value, at: int) -> None:
    """Run the serialisers and computed fields of the records in a value, or that a type names."""
    for atom in value if frame.solver.wants_effects else ():
        if type(atom) is k.Marker and atom.role == "serialiser":
            calls.call(frame, atom.function, _HOOK_ARGUMENTS, at)
        elif isinstance(atom, k.Instance | k.Class):
            below = hierarchy.subclasses(frame, atom.scope) if atom.marks & m.INEXACT else ()
            for cls in (atom.scope, *hierarchy.project_classes(below)):
                _run_node(frame, _Serialised(cls, atom.marks & m.OWNERSHIP), cls, at)
        if isinstance(atom, k.Instance | k.Container | k.Run):
            for part in atom.parts:
                if v.marks_within(part) & m.HOLDS_OBJECTS:
                    serialise(frame, v.part_of(atom, part), at)


class _Serialised(Key, frozen=True):
    cls: ClassScope
    owner: Marks

    def compute(self, node: Node) -> Value:
        frame, cls = Frame(node, self.cls, len(self.cls.body)), self.cls
        if not record_hooks.has_fields(frame, cls):
            return ()
        instance = v.any_instance(cls, self.owner | m.INPUT)
        for name in record_hooks.members(
            frame, cls, lambda _, used: record_hooks.is_any(used, "serializer", "computed_field")
        ):
            # Reading a computed field runs it.
            method = attributes.read(frame, instance, name, cls.at)
            calls.call_if_given(frame, v.of_kind(method, k.Routine), _HOOK_ARGUMENTS, cls.at)
        for hooks in record_hooks.of_fields(frame, cls):
            serialise(frame, hooks, cls.at)
        encoders = record_hooks.setting(frame, cls, "json_encoders")
        calls.call_if_given(frame, encoders, _HOOK_ARGUMENTS, cls.at)
        return ()


class _Converters(Key, frozen=True):
    cls: ClassScope

    def compute(self, node: Node) -> Value:
        return record_hooks.converters(Frame(node, self.cls, len(self.cls.body)), self.cls)


class _Validators(Key, frozen=True):
    cls: ClassScope

    def compute(self, node: Node) -> Value:
        frame = Frame(node, self.cls, len(self.cls.body))
        found = record_hooks.members(
            frame,
            self.cls,
            lambda name, used: name in _AFTER_INIT or record_hooks.is_any(used, "validator"),
        )
        return tuple(
            a for name, cls in found.items() for a in hierarchy.own_member(frame, cls, name)
        )


def functions_behind(frame: Frame, callee: Atom) -> list[FunctionScope]:
    """The `def`s whose parameters a framework reads for a function, a class or an instance."""
    members: Value = (callee,)
    if isinstance(callee, k.Class | k.Instance):
        name = "__init__" if type(callee) is k.Class else "__call__"
        definers = hierarchy.project_classes(hierarchy.definers(frame, callee, name))
        members = tuple(a for cls in definers for a in hierarchy.own_member(frame, cls, name))
    return list(filter(None, map(v.function_in, members)))
