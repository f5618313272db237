"""Creating instances of project classes: constructors, records and enums."""

from flake8_effects.catalog.library import Catalog
from flake8_effects.inference import (
    annotations,
    attributes,
    calls,
    classes,
    contexts,
    expressions,
    hooks,
    library,
    names,
    unresolved,
)
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Frame
from flake8_effects.inference.graph import Solver
from flake8_effects.inference.joins import blur, join, join_all
from flake8_effects.inference.nodes import Node
from flake8_effects.inference.scopes import ClassScope
from flake8_effects.inference.seeds import seeds_in
from flake8_effects.inference.values import Atom, Value
from flake8_effects.inference.walking import last_name
from flake8_effects.project.questions import DecoratorNames

OBJECT_METHODS = frozenset(
    {
        "__init__",
        "__new__",
        "__setattr__",
        "__init_subclass__",
        "__post_init__",
        "__repr__",
        "__call__",
    }
)
_MOST_FIELDS = 7
_MOST_SIZE = 40
_UNDER_CONSTRUCTION = "$instance"
_AFTER_INIT = ("__post_init__", "__attrs_post_init__", "model_post_init")


def field_of(atom: Atom, name: str) -> Value:
    fields = atom.tag[1]
    return atom.parts[fields.index(name)] if name in fields else v.MISSING


def with_field(atom: Atom, name: str, value: Value) -> Atom:
    fields = dict(zip(atom.tag[1], atom.parts, strict=True))
    fields[name] = value
    tag = (atom.tag[0], tuple(fields))
    return v.make(v.OBJECT, tag, tuple(fields.values()), atom.marks, atom.sites)


def enum_member(frame: Frame, cls: ClassScope, name: str, value: Value) -> Value:
    if name.startswith("_") or "enum.Enum" not in classes.library_bases(frame, cls):
        return ()
    parts = (v.constant(name), value, v.constant(name), value)
    return v.one(v.OBJECT, (cls, ("_name_", "_value_", "name", "value")), parts)


def _member_by_value(frame: Frame, cls: ClassScope, wanted: Value) -> Value:
    text = v.only_text(wanted)
    for name in cls.bindings if text is not None else ():
        held = classes.own_member(frame, cls, name)
        if v.only_text(held) == text:
            return enum_member(frame, cls, name, held)
    return ()


def enum_attribute(frame: Frame, atom: Atom, name: str) -> Value:
    cls = atom.tag[0]
    listed = [each for each in cls.bindings if each in cls.assigned and not each.startswith("_")]
    held = join_all(classes.own_member(frame, cls, each) for each in listed if name == "value")
    held = tuple(each for each in held if not classes.function_in(each))
    return v.part_of(atom, held or v.ANY_TEXT)


def as_builtin(frame: Frame, atom: Atom, base: str) -> Value:
    """An instance of a subclass of `str`, `dict` and the like, seen as that type."""
    for name in frame.solver.catalog.ancestors(base):
        short = name.removeprefix("builtins.")
        if short in annotations.CONTAINERS:
            return v.part_of(atom, annotations.any_container(short))
        if short in annotations.SCALARS and atom.kind == v.OBJECT:
            return v.present(field_of(atom, "_value_")) or v.part_of(
                atom, annotations.SCALARS[short]
            )
    return ()


def class_level(frame: Frame, cls: ClassScope, member: Atom) -> Value:
    """A value in a class's body, as its instances see it."""
    if member.kind == v.NATIVE and member.tag == "factory":
        return v.ANYTHING
    if member.kind == v.OBJECT:
        got = attributes.call_special(frame, member, "__get__", (v.unknown(v.SHARED),) * 2, 0)
        if got is not None:
            return got
    return (member,) if _is_record(frame, cls) else v.marked((member,), v.SHARED)


@v.remembered
def _base_intrinsic(catalog: Catalog, line: tuple[Atom, ...]) -> object:
    models = [m for base in line if base.kind == v.REF for m in catalog.calls(base.tag, "__init__")]
    return models[0].options.get("intrinsic") if models else None


def _is_record(frame: Frame, cls: ClassScope) -> bool:
    """Whether the annotations in the class's body are its constructor's parameters."""
    return _makes_a_record(frame.solver.catalog, classes.lineage(frame, cls))


@v.remembered
def _makes_a_record(catalog: Catalog, line: tuple[Atom, ...]) -> bool:
    if _base_intrinsic(catalog, line) in ("record", "validate"):
        return True
    return any(a.kind == v.CLASS and a.tag.decorators and a.tag.annotations for a in line)


def _record_fields(frame: Frame, cls: ClassScope) -> dict[str, ClassScope]:
    return {
        name: each
        for each in reversed(classes.ancestors(frame, cls))
        for name, form in each.annotations.items()
        if last_name(form) not in ("ClassVar", "KW_ONLY")
    }


def declared_field(frame: Frame, cls: ClassScope, name: str) -> Value:
    """For a record whose construction was not seen: any argument that its constructor took."""
    for each in classes.ancestors(frame, cls) if _is_record(frame, cls) else ():
        if name in each.annotations:
            return v.ANYTHING
    return ()


def construct(frame: Frame, atom: Atom, args: Args, at: int) -> Value:
    if not atom.marks & v.INEXACT or not classes.subclasses(frame, atom.tag):
        return tuple(
            _kept_small(frame, each, args) for each in _construct(frame, atom.tag, args, at)
        )
    # One of many subclasses: run each distinct constructor, and keep only the type.
    is_run = not contexts.wants_only_a_value(frame)
    for definer in classes.definers(frame, atom.tag, True, "__init__") if is_run else ():
        _construct(frame, definer.tag if definer.kind == v.CLASS else atom.tag, args, at)
    return v.marked(annotations.instance_of(frame, atom), args.derived())


def _construct(frame: Frame, cls: ClassScope, args: Args, at: int) -> Value:
    bases = classes.library_bases(frame, cls)
    if "enum.Enum" in bases:
        member = _member_by_value(frame, cls, args.get(0))
        if not member:
            member = v.one(v.OBJECT, (cls, ()), (), v.UNTRACKED | args.derived())
            hooks.may_run(frame, member, at, hooks.ENUM_LOOK_UP)
        return member
    if "typing.TypedDict" in bases:
        return calls.call(frame, v.one(v.REF, "builtins.dict"), args, at)
    line = classes.lineage(frame, cls)
    made: Value = (v.make(v.OBJECT, (cls, ()), (), 0, frame.site(at)),)
    only_value = contexts.wants_only_a_value(frame)
    for hook, receiver in () if only_value else _also_run(frame, cls):
        calls.call(frame, hook, args.after(receiver), at)
    new = classes.first_definer(frame, line, "__new__")
    if new.kind == v.CLASS:
        method = classes.own_member(frame, new.tag, "__new__")
        returned = calls.call(frame, method, args.after(v.one(v.CLASS, cls)), at)
        # A singleton's constructor runs again on the shared instance, to set it up once.
        made = (
            v.marked(made, v.CACHE_NAMED | v.SHARED)
            if v.marks_within(returned) & v.SHARED
            else made
        )
    init = classes.first_definer(frame, line, "__init__")
    if init.kind != v.CLASS or (init.tag is not cls and cls.decorators and cls.annotations):
        return initialise(frame, made[0], line, args, at)
    method = classes.own_member(frame, init.tag, "__init__")
    function = classes.function_in(method[0]) if method else None
    if (
        only_value
        and function
        and contexts.is_long(function)
        and not seeds_in(function)
        and not contexts.gets_a_server(args)
    ):
        return v.one(v.OBJECT, (cls, ()), (), v.UNTRACKED)
    return _run_on(frame, made, method, args, at)


def _kept_small(frame: Frame, atom: Atom, args: Args) -> Atom:
    """Each state of a large object would be one more context for all that it is passed to."""
    if atom.kind != v.OBJECT or (len(atom.parts) <= _MOST_FIELDS and atom.size <= _MOST_SIZE):
        return atom
    is_record = _is_record(frame, atom.tag[0])
    if is_record and frame.solver.is_discovering:
        return atom
    passed = (*args.items, *args.keywords.values())
    fields = {
        name: value
        for name, value in zip(atom.tag[1], atom.parts, strict=True)
        if _is_switch(value) and (is_record or value in passed)
    }
    marks = v.UNTRACKED | atom.marks & v.OWNERSHIP | (args.derived() & v.INPUT if is_record else 0)
    sites = atom.sites if fields else v.NO_SITES
    return v.make(v.OBJECT, (atom.tag[0], tuple(fields)), tuple(fields.values()), marks, sites)


def _is_switch(value: Value) -> bool:
    """Whether a field may decide what is done: a flag, a verb, a callback."""
    if len(value) != 1:
        return False
    atom = value[0]
    is_verb = atom.kind == v.STR and atom.tag.isalpha() and atom.tag.isascii()
    is_code = atom.kind == v.REF or atom.inner & v.HOLDS_CODE
    return bool(
        is_verb or is_code or v.is_member(atom) or (atom.kind == v.BOOL and atom.tag is not None)
    )


def _also_run(frame: Frame, cls: ClassScope) -> list[tuple[Value, Value]]:
    """What else runs for each instance: a metaclass's `__call__`, and `__del__`."""
    found = []
    for each in classes.ancestors(frame, cls):
        if "__del__" in each.assigned:
            instance = v.one(v.OBJECT, (cls, ()), (), v.UNTRACKED)
            found.append((classes.own_member(frame, each, "__del__"), instance))
        for form in (form for keyword, form in each.keywords if keyword == "metaclass"):
            assert each.parent is not None
            for meta in expressions.evaluate(
                frame.lazy(each.parent, each.parent.index_of(each.at)), form
            ):
                if meta.kind == v.CLASS and "__call__" in meta.tag.assigned:
                    receiver = v.one(v.OBJECT, (meta.tag, ()), (), v.UNTRACKED | v.SHARED)
                    found.append((classes.own_member(frame, meta.tag, "__call__"), receiver))
    return found


def _run_on(frame: Frame, instance: Value, method: Value, args: Args, at: int) -> Value:
    """Call a method, and give the instance as the method leaves it."""
    outer = frame.env.get(_UNDER_CONSTRUCTION)
    frame.env[_UNDER_CONSTRUCTION] = instance
    form = ["call", ["name", _UNDER_CONSTRUCTION], [], [], at]
    calls.call(frame, method, Args((instance, *args.items), args.keywords, args.more, form), at)
    instance = frame.env.pop(_UNDER_CONSTRUCTION)
    if outer is not None:
        frame.env[_UNDER_CONSTRUCTION] = outer
    return instance


def initialise(frame: Frame, atom: Atom, line: tuple[Atom, ...], args: Args, at: int) -> Value:
    """What `__init__` does where no class in `line` that the project wrote has one."""
    cls = atom.tag[0]
    intrinsic = _base_intrinsic(frame.solver.catalog, line)
    if intrinsic == "validate":
        return validated(frame, cls, args, at)
    if intrinsic not in (None, "record") or not _is_record(frame, cls):
        for base in line:
            if base.kind != v.CLASS:
                _initialise_base(frame, atom, base, args, at)
        if not _is_record(frame, cls):
            return (atom,)
    if not atom.marks & v.UNTRACKED:
        fields = dict(zip(atom.tag[1], atom.parts, strict=True))
        for position, (name, home) in enumerate(_record_fields(frame, cls).items()):
            fields[name] = _argument(frame, home, name, args.at(position, name), at)
        atom = v.make(
            v.OBJECT, (cls, tuple(fields)), tuple(fields.values()), atom.marks, atom.sites
        )
    return run_validators(frame, (atom,), at)


def _initialise_base(frame: Frame, atom: Atom, base: Atom, args: Args, at: int) -> None:
    if base.kind != v.REF:
        unresolved.call(frame, base, args, at)
    elif (
        base.tag.partition(".")[0] not in ("typing", "builtins")
        and library.call_model(frame, base.tag, "__init__", atom, args, at) is None
    ):
        calls.call(frame, (base,), args, at)


def _argument(frame: Frame, home: ClassScope, name: str, given: Value, at: int) -> Value:
    value = v.present(given)
    if v.MISSING[0] in given:
        for default in classes.own_member(frame, home, name):
            is_factory = default.kind == v.NATIVE and default.tag == "factory"
            made = calls.call(frame, default.parts[0], Args(), at) if is_factory else (default,)
            value = join(value, made)
    return annotations.narrowed(frame, value or v.ANYTHING, home.annotations[name], home)


def validated(frame: Frame, cls: ClassScope, args: Args, at: int) -> Value:
    """A record built from data that is not known."""
    marks = v.UNTRACKED | args.derived()
    return run_validators(frame, v.one(v.OBJECT, (cls, ()), (), marks), at)


def run_validators(frame: Frame, instance: Value, at: int) -> Value:
    """Run what a record runs on itself once its fields are set."""
    cls = instance[0].tag[0]
    for hook in _validators(frame, cls):
        function = classes.function_in(hook)
        if function and function.receiver == "self":
            instance = _run_on(frame, instance, (hook,), Args((v.ANYTHING,) * 2), at)
        elif function:
            receiver = (v.one(v.CLASS, cls),) if function.receiver else ()
            method = hook.parts[0] if hook.kind == v.DESCRIPTOR else (hook,)
            calls.call(frame, method, Args((*receiver, v.one(v.DATA), v.ANYTHING)), at)
    return instance


def _validators(frame: Frame, cls: ClassScope) -> Value:
    def compute(solver: Solver, node: Node) -> Value:
        inner = Frame(solver, node, cls, len(cls.body))
        found: dict[str, Value] = {}
        for each in reversed(classes.ancestors(inner, cls)):
            for _, statement in each.statements:
                if statement[0] == "stub":
                    name = statement[2]
                    used = inner.ask(DecoratorNames(each.module.path, statement[3]))
                elif statement[0] == "def":
                    name, used = statement[2]["name"], each.function(statement[2]).decorator_names
                else:
                    continue
                if name in _AFTER_INIT or any(dotted.endswith("validator") for dotted in used):
                    found[name] = names.variable(inner, each, name, len(each.body)) or ()
        return tuple(atom for hook in found.values() for atom in hook)

    return frame.solve(("validators", cls), cls, compute)


def record_items(frame: Frame, atom: Atom, at: int) -> c.Items | None:
    """The fields of a named tuple, in order."""
    if "typing.NamedTuple" not in classes.library_bases(frame, atom.tag[0]):
        return None
    fields = _record_fields(frame, atom.tag[0])
    return tuple(attributes.read(frame, (atom,), name, at) for name in fields)


def as_it_is_now(frame: Frame, atom: Atom, at: int) -> Atom:
    """A shared instance as a call's own, with each field as any code may have left it."""
    atom = classes.instance_behind(atom) or atom
    if atom.kind != v.OBJECT or not atom.marks & v.OWNED or atom.marks & v.UNTRACKED:
        return atom
    fields = tuple(attributes.read(frame, (atom,), name, at) for name in atom.tag[1])
    return v.make(v.OBJECT, atom.tag, fields, atom.marks & ~v.OWNERSHIP)


def copied(value: Value, sites: frozenset[v.Site], deep: bool) -> Value:
    """A copy belongs to the call; a shallow one's contents still belong to their owner."""
    return tuple(dict.fromkeys(_copied(atom, sites, deep) for atom in value))


def _copied(atom: Atom, sites: frozenset[v.Site], deep: bool) -> Atom:
    if not v.UNKNOWN <= atom.kind <= v.LIBRARY:
        return atom
    atom = c.opened(atom) if atom.kind in (v.SEQ, v.MAP) else atom
    if atom.kind == v.OBJECT and atom.marks & v.OWNED and not v.is_member(atom):
        atom = blur((atom,))[0]
    if deep:
        parts = tuple(copied(part, v.NO_SITES, deep) for part in atom.parts)
    elif atom.kind == v.SEQ:
        parts = c.owned_items(atom, atom.parts)
    else:
        parts = tuple(v.part_of(atom, part) for part in atom.parts)
    is_tracked = atom.kind in (v.SEQ, v.MAP) or (atom.kind == v.OBJECT and atom.parts)
    own = (sites or atom.sites) if is_tracked else v.NO_SITES
    return v.make(atom.kind, atom.tag, parts, atom.marks & ~v.OWNERSHIP, own)
