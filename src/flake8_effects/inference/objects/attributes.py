"""Reading attributes, and running special methods."""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Items, Value
from flake8_effects.inference.domain.lattice import join, join_all, normalise
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.domain.origins import kept_in
from flake8_effects.inference.lookup import (
    annotations,
    fields,
    hierarchy,
    imports,
    makers,
    settling,
)
from flake8_effects.inference.lookup.hierarchy import Lineage
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.objects import (
    aliases,
    cached_properties,
    calls,
    container_methods,
    enums,
    function_attributes,
    implicit_calls,
    pinned,
    records,
    unresolved,
)
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope
from flake8_effects.project.mentions import GROWERS

Owner = k.Class | k.Instance
# Their attributes depend on nothing in the project.
_SELF_CONTAINED = frozenset(
    {k.Bool, k.Number, k.Text, k.Sequence, k.Mapping, k.Data, k.Unknown, k.Foreign}
)
_TEXT_DUNDERS = frozenset({"__name__", "__qualname__", "__doc__", "__module__", "__file__"})
_OF_ANY_OBJECT = frozenset(dir(object))
_OBJECT_METHODS = frozenset(
    f"__{name}__"
    for name in ("init", "new", "setattr", "init_subclass", "post_init", "repr", "call")
) | {"__getattribute__"}


def read(frame: Frame, owner: Value, name: str, at: int) -> Value:
    if (pin := frame.solver.pin) and name == pin.name:
        return pinned.attribute(frame, pin, owner, at, lambda: _read_any(frame, owner, name, at))
    if len(owner) == 1 and type(owner[0]) is not k.Null:
        return _read(frame, owner[0], name, at)
    return _read_any(frame, owner, name, at)


def _read_any(frame: Frame, owner: Value, name: str, at: int) -> Value:
    if len(owner) == 1:
        # Only None: more likely a value that was not seen than a certain failure.
        return v.ANYTHING if type(owner[0]) is k.Null else _read(frame, owner[0], name, at)
    frame.spend_on_each(len(owner))
    able = [atom for atom in owner if _may_have(frame, atom, name)]
    return join_all([_read(frame, atom, name, at) for atom in able or owner])


def _may_have(frame: Frame, atom: Atom, name: str) -> bool:
    """What is known to lack the attribute is not what the code was given."""
    if type(atom) is k.LibraryObject and atom.type_name == "builtins.object":
        return name in _OF_ANY_OBJECT
    if type(atom) is k.LibraryObject and not atom.marks & m.UNTRACKED:
        entries = frame.solver.catalog.calls(atom.type_name, name)
        return not entries or entries[0].options.get("intrinsic") != "lacks"
    is_plain = isinstance(atom, (k.Scalar, k.Container)) and not atom.marks & m.RECORD
    return not is_plain or container_methods.has_method(atom, name)


def _read(frame: Frame, atom: Atom, name: str, at: int) -> Value:
    if "__" in name:
        if name == "__dict__":
            aliases.open_up(frame, (atom,))
        if special := _special(atom, name):
            return special
    if type(atom) in _SELF_CONTAINED:
        return _of_data(atom, name, unresolved.longest_chain(frame))
    if type(atom) is k.Instance or type(atom) is k.Class:
        return _of_project(frame, atom, name, at)
    if type(atom) is k.LibraryName:
        return frame.solver.libraries.member_of_module(frame, atom, name, at)
    if type(atom) is k.LibraryObject:
        return frame.solver.libraries.member_of_object(frame, atom.type_name, atom, name, at)
    if type(atom) is k.Module:
        return imports.member(frame, atom, name) or _from_hook(frame, atom, name, at)
    if type(atom) is k.Broken:
        unresolved.note_broken(frame, atom, at)
        return (atom,)
    return _of_routine(frame, atom, name, at) if isinstance(atom, k.Routine) else ()


def _of_routine(frame: Frame, atom: k.Routine, name: str, at: int) -> Value:
    if assigned := function_attributes.read(frame, atom, name):
        return assigned
    # An assignment to a call's own wrapper is not tracked, so its fields may be out of date.
    is_current = atom.marks & m.OWNED or frame.solver.purpose.runs_setup_code
    if is_current and (instance := v.instance_behind(atom)):
        return _of_project(frame, instance, name, at)
    if type_name := function_attributes.library_type(atom):
        return frame.solver.libraries.member_of_object(frame, type_name, atom, name, at)
    if type(atom) is k.Super:
        return join_all([_past(frame, atom.past, owner, name, at) for owner in atom.receiver])
    if type(atom) is k.Descriptor and name in ("setter", "deleter", "getter"):
        return (k.Accessor(name, (atom,)),)
    found = unresolved.member(atom, name, unresolved.longest_chain(frame))
    return v.marked(found, function_attributes.owner_of_attributes(atom))


@memoised
def _of_data(atom: Atom, name: str, longest: int) -> Value:
    if type(atom) is k.Mapping and atom.marks & m.RECORD and (key := c.record_key(atom, name)):
        return v.present(c.look_up(atom, key))
    if container_methods.has_method(atom, name):
        return (k.LibraryMethod("", name, (atom,)),)
    return unresolved.member(atom, name, longest)


def _special(atom: Atom, name: str) -> Value:
    if name == "__class__":
        return v.class_of(atom)
    if name == "__name__" and type(atom) is k.Class and not atom.marks & m.INEXACT:
        return v.constant(atom.scope.name)
    if name == "__name__" and (function := v.function_in(atom)):
        return v.constant(function.name)
    if name in _TEXT_DUNDERS:
        return v.ANY_TEXT
    if name == "__dict__":
        borrows = m.only_if(atom.inner & (m.OWNED | m.HID_OTHERS), m.MAY_BORROW)
        return v.part_of(atom, v.marked(annotations.any_container("dict"), borrows))
    is_function = isinstance(atom, k.Routine) and not isinstance(
        atom, k.LibraryMethod | k.Descriptor | k.Super
    )
    return (atom,) if is_function and name in ("__call__", "__func__", "__wrapped__") else ()


def _from_hook(frame: Frame, module: k.Module, name: str, at: int) -> Value:
    if hook := imports.member(frame, module, "__getattr__"):
        found = calls.call(frame.lazy(frame.scope, 0), hook, Args((v.constant(name),)), at)
        return v.marked(found, m.SHARED)
    return (k.Foreign(name, m.SHARED | m.UNTYPED),)


def _of_project(frame: Frame, atom: Owner, name: str, at: int) -> Value:
    """An attribute of a project class, or of one of its instances."""
    cls, held, is_class = atom.scope, v.MISSING, type(atom) is k.Class
    if type(atom) is k.Instance:
        implicit_calls.before_a_read(frame, atom, at)
        if atom.marks & m.PRESUMED:
            records.note_presumption(frame, name, at)
        held = atom.field(fields.as_stored(frame, atom, name) if name[:2] == "__" else name)
        if v.ABSENT not in held and (not atom.marks & m.OWNED or atom.is_member):
            return v.marked(held, atom.marks & m.INHERITED)
    found = _private_to(frame, name) or hierarchy.definers(frame, atom, name)
    methods, data = _members(frame, atom, found, name, at)
    if methods and not data and held == v.MISSING:
        return methods
    if is_class and data and (member := enums.member(frame, cls, name, data)):
        return member
    known = join(v.present(held), data) if v.ABSENT in held else held
    value: Value = ()
    if (
        type(atom) is k.Instance
        and atom.marks & m.UNTRACKED
        and (declared := records.declared_field(frame, cls, name))
    ):
        declared = v.marked(declared, _perhaps_others(atom))
        value, known = records.untyped_field(frame, atom, name, known), join(known, declared)
    value = value or fields.field(frame, atom, name, known)
    marks = m.SHARED if is_class else m.of_parts(atom.marks)
    if not marks & m.SHARED and enums.is_a_member(frame, atom):
        marks |= m.SHARED
    if marks & m.SHARED:
        value = kept_in(value, cls, name)
    value = join(methods, v.marked(value, marks))
    return value or _from_outside(frame, atom, hierarchy.lineage(frame, cls), name, at)


def _perhaps_others(atom: Owner) -> Marks:
    """For a field that no assignment accounts for. The others say themselves whose they are."""
    return m.only_if(atom.marks & m.HID_OTHERS and not atom.marks & m.OWNED, m.MAYBE_SHARED)


def _private_to(frame: Frame, name: str) -> Value:
    """`self.__name` is that of the class where it is written, whatever a subclass defines."""
    if name[:2] != "__" or name[-2:] == "__" or not isinstance(frame.scope, FunctionScope):
        return ()
    owner = frame.scope.owner
    return (k.Class(owner),) if owner and name in owner.assigned else ()


def _members(
    frame: Frame, owner: Owner, definers: Value, name: str, at: int
) -> tuple[Value, Value]:
    """What the classes give for `name`: what is bound to the owner, and what is plain data."""
    methods: list[Atom] = []
    data: list[Atom] = []
    abstract = None
    for definer in definers:
        if type(definer) is k.Broken:
            methods.append(definer)
        elif type(definer) is k.LibraryName:
            methods += frame.solver.libraries.member_of_object(
                frame, definer.dotted, owner, name, at
            )
        elif type(definer) is k.Class:
            for member in hierarchy.own_member(frame, definer.scope, name):
                if (function := v.function_in(member)) and function.is_abstract:
                    abstract = member, function
                elif (got := _through_descriptor(frame, member, owner, at)) is not None:
                    methods += got
                elif isinstance(member, (k.Function, k.Wrapped, k.Descriptor, k.Broken)):
                    methods += _bound(frame, member, _seen_from(frame, owner, definer.scope), at)
                else:
                    data += _class_level(frame, definer.scope, member, owner, at)
    if abstract and not methods and not data:
        methods += _unimplemented(frame, *abstract, at)
    return normalise(methods) if methods else (), normalise(data) if data else ()


def _get(frame: Frame, descriptor: Atom, owner: Owner, at: int) -> Value | None:
    given = (v.NONE, (owner,)) if type(owner) is k.Class else ((owner,), v.class_of(owner))
    return call_special(frame, v.marked((descriptor,), m.SHARED)[0], "__get__", given, at)


def _through_descriptor(frame: Frame, member: Atom, owner: Owner, at: int) -> Value | None:
    """What `__get__` gives, where a method's decorator is a class that has one."""
    descriptor = v.instance_behind(member)
    if descriptor is None:
        return None
    got = _get(frame, descriptor, owner, at)
    if got is None:
        return None
    # One that gives itself back still stands for the function.
    is_itself = [type(atom) is k.Instance and atom.scope is descriptor.scope for atom in got]
    return tuple(member if same else atom for same, atom in zip(is_itself, got, strict=True))


def _class_level(frame: Frame, cls: ClassScope, member: Atom, owner: Owner, at: int) -> Value:
    """A value in a class's body, as its instances see it."""
    if type(member) is k.Factory:
        return v.ANYTHING
    if type(member) is k.Instance:
        got = _get(frame, member, _seen_from(frame, owner, cls), at)
        if got is not None:
            return got
    if told := _told_its_owner(frame, cls, member):
        return told
    return (member,) if records.is_record(frame, cls) else v.marked((member,), m.SHARED)


def _told_its_owner(frame: Frame, cls: ClassScope, member: Atom) -> Value:
    """A library's object in a class's body, once its modelled `__set_name__` has run."""
    types = hierarchy.library_bases(frame, member.scope) if type(member) is k.Instance else ()
    for name in (member.type_name,) if type(member) is k.LibraryObject else types:
        owner = Args(((k.Class(cls),),))
        if told := frame.solver.libraries.call_model(frame, name, "__set_name__", member, owner, 0):
            return told
    return ()


def _unimplemented(frame: Frame, member: Atom, function: FunctionScope, at: int) -> Value:
    if type(member) is k.Descriptor and member.kind == "property":
        return unresolved.call_abstract(frame, function, at)
    return (k.AbstractMethod(function),)


def _seen_from(frame: Frame, owner: Owner, definer: ClassScope) -> Owner:
    """The owner as a method of `definer` knows it: a subclass's method gets that subclass."""
    if not owner.marks & m.INEXACT or definer in hierarchy.ancestors(frame, owner.scope):
        return owner
    return type(owner)(definer, owner.marks & ~m.INEXACT | hierarchy.inexact(frame, definer))


def _bound(frame: Frame, member: Atom, owner: Owner, at: int) -> Value:
    is_class = type(owner) is k.Class
    if type(member) is not k.Descriptor:
        is_unbound = is_class or type(member) is k.Broken
        return (member if is_unbound else k.BoundMethod((member,), (owner,)),)
    if member.kind == "staticmethod":
        return member.getter
    if member.kind == "classmethod":
        return (k.BoundMethod(member.getter, (owner,) if is_class else v.class_of(owner)),)
    if type(owner) is not k.Instance:
        return (member,)
    value = calls.call(frame, member.getter, Args(((owner,),)), at)
    if settling.is_a_cached_property(member):
        return cached_properties.kept(frame, owner, member, value)
    return value


def _from_outside(frame: Frame, atom: Owner, line: Lineage, name: str, at: int) -> Value:
    """An attribute that no class in the project defines."""
    catalog = frame.solver.catalog
    if name == "__new__" and type(atom) is k.Class and line == v.of_kind(line, k.Class):
        return (k.InheritedMethod(name, (atom,), ()),)
    for base in v.of_kind(line, k.LibraryName):
        if catalog.calls(base.dotted, name) or catalog.attribute(base.dotted, name):
            return frame.solver.libraries.member_of_object(frame, base.dotted, atom, name, at)
        plain = _as_builtin(frame, atom, base.dotted)
        if plain and container_methods.has_method(plain[0], name):
            _run_item_hooks(frame, atom, name, at)
            return read(frame, plain, name, at)
    if type(atom) is k.Class and (found := _of_metaclass(frame, atom, name, at)) is not None:
        return found
    if type(atom) is k.Instance and name != "__getattr__":
        if name in ("name", "value") and enums.is_enum(frame, atom.scope):
            return enums.attribute(frame, atom, name)
        hooked = call_special(frame, atom, "__getattr__", (v.constant(name),), at)
        if hooked is not None:
            return hooked
    # A method changes the object itself, and any other attribute is a part of it.
    own = atom.marks & m.INHERITED if name in GROWERS else m.of_parts(atom.marks)
    marks = m.SHARED if type(atom) is k.Class else own | _perhaps_others(atom)
    for each in line:
        if type(each) is k.Broken:
            return (each,)
        if type(each) is k.LibraryName and not catalog.is_owner(each.dotted):
            return (k.Foreign(f"{each.dotted}.{name}", marks | m.REMOTE),)
    return (k.Foreign(name, marks | m.UNTYPED),)


def _of_metaclass(frame: Frame, cls: k.Class, name: str, at: int) -> Value | None:
    """A method or a property of a class's metaclass. None where the project gives it neither."""
    found: list[Value] = []
    for member in makers.metaclass_member(frame, cls.scope, name):
        if type(member) is k.Descriptor and member.kind == "property":
            found.append(calls.call(frame, member.getter, Args(((cls,),)), at))
        elif type(member) is k.Descriptor and member.kind == "staticmethod":
            found.append(member.getter)
        elif isinstance(member, k.Function | k.Wrapped):
            found.append((k.BoundMethod((member,), (cls,)),))
    if not found and name[:2] != "__" and (hook := _of_metaclass(frame, cls, "__getattr__", at)):
        found.append(calls.call(frame, hook, Args((v.constant(name),)), at))
    return join_all(found) if found else None


def _parameterised(frame: Frame, cls: k.Class, index: Items, at: int) -> Value | None:
    """`cls[index]` by `__class_getitem__`. As a base or a type it still stands for the class."""
    name = "__class_getitem__"
    if not frame.solver.wants_effects:
        return None
    definers = hierarchy.project_classes(hierarchy.definers(frame, cls, name))
    members = join_all(hierarchy.own_member(frame, each, name) for each in definers)
    hooks = join_all(each.getter if type(each) is k.Descriptor else (each,) for each in members)
    if not v.first_function(hooks):
        return None
    made = calls.call(frame, hooks, Args(((cls,), *index)), at)
    return normalise([cls if isinstance(each, k.Vague) else each for each in made])


def inherited(frame: Frame, atom: k.Instance, base: str, name: str, at: int) -> Value:
    """A method as a library's class has it, past any override: `dict.clear(self)`."""
    return _from_outside(frame, atom, (k.LibraryName(base),), name, at)


def _as_builtin(frame: Frame, atom: Owner, base: str) -> Value:
    """An instance of a subclass of `str`, `dict` and the like, seen as that type."""
    for name in frame.solver.catalog.ancestors(base):
        short = name.removeprefix("builtins.")
        if short in annotations.CONTAINERS:
            return v.part_of(atom, annotations.any_container(short))
        if short in annotations.SCALARS and type(atom) is k.Instance:
            return v.present(atom.field("_value_")) or v.part_of(atom, annotations.SCALARS[short])
    return ()


def is_a_mutable_builtin(frame: Frame, atom: k.Instance) -> bool:
    bases = hierarchy.library_bases(frame, atom.scope)
    return any(c.is_mutable(each) for base in bases for each in _as_builtin(frame, atom, base))


def may_run_item_hooks(frame: Frame, atom: k.Instance, at: int) -> None:
    """Where a base fills or empties it, which some do through a subclass's own methods."""
    for name in ("__setitem__", "__delitem__", "add", "discard", "append", "insert", "update"):
        if name != frame.scope.name and v.of_kind(hierarchy.definers(frame, atom, name), k.Class):
            with implicit_calls.perhaps(frame):
                call_special(frame, atom, name, (v.ANYTHING, v.ANYTHING), at)


def _run_item_hooks(frame: Frame, atom: Owner, method: str, at: int) -> None:
    """A container's inherited methods work through the special methods that a subclass defines."""
    special = ["__getitem__", "__iter__", "__len__"]
    special += ["__setitem__", "__delitem__", "insert"] if method in GROWERS else []
    for hook in special if frame.scope.name not in special else ():
        call_special(frame, atom, hook, (v.ANYTHING, v.ANYTHING), at)


def _past(frame: Frame, past: ClassScope, receiver: Atom, name: str, at: int) -> Value:
    """An attribute of `super()`."""
    anyone = k.Instance(past, receiver.marks | m.INEXACT | m.UNTRACKED)
    owner = receiver if isinstance(receiver, k.Instance | k.Class) else anyone
    below = hierarchy.subclasses(frame, owner.scope) if owner.marks & m.INEXACT else ()
    classes = (owner.scope, *hierarchy.project_classes(below))
    lines = [line for cls in classes for line in hierarchy.lineages(frame, cls)]
    start = k.Class(past)
    rests = [line[line.index(start) + 1 :] for line in lines if start in line]
    rests = rests or [hierarchy.lineage(frame, past)[1:]]
    found = {hierarchy.first_definer(frame, rest, name): rest for rest in rests}
    results: list[Value] = []
    for definer, rest in found.items():
        if type(definer) is k.Class:
            members = hierarchy.own_member(frame, definer.scope, name)
            seen = _seen_from(frame, owner, definer.scope)
            results += [_seen_past(frame, definer.scope, each, seen, at) for each in members]
        elif name in _OBJECT_METHODS:
            results.append((k.InheritedMethod(name, (owner,), rest),))
        elif type(definer) is k.LibraryName or len(found) == 1 or rest:
            results.append(_from_outside(frame, owner, rest, name, at))
    return join_all(results)


def _seen_past(frame: Frame, cls: ClassScope, member: Atom, owner: Owner, at: int) -> Value:
    if (got := _through_descriptor(frame, member, owner, at)) is not None:
        return got
    if v.function_in(member):
        return _bound(frame, member, owner, at)
    return _class_level(frame, cls, member, owner, at)


def special_method(frame: Frame, atom: k.Instance, name: str, at: int) -> Value:
    """An instance's `__name__`-style method, if the project defines it."""
    found = hierarchy.definers(frame, atom, name)
    return () if found == v.MISSING else _members(frame, atom, found, name, at)[0]


def call_special(frame: Frame, atom: Atom, name: str, operands: Items, at: int) -> Value | None:
    """Run an operator's method on an object, or a project's class. None where there is none."""
    if type(atom) is k.Class:
        if method := _of_metaclass(frame, atom, name, at):
            return calls.call(frame, method, Args(operands), at)
        return _parameterised(frame, atom, operands, at) if name == "__getitem__" else None
    if type(atom) is k.LibraryObject:
        libraries = frame.solver.libraries
        return libraries.call_model(frame, atom.type_name, name, atom, Args(operands), at)
    method = special_method(frame, atom, name, at) if type(atom) is k.Instance else ()
    return calls.call(frame, method, Args(operands), at) if method else None
