"""Reading and assigning attributes."""

from fnmatch import fnmatchcase

from flake8_effects.catalog.names import is_housekeeping_name
from flake8_effects.inference import (
    annotations,
    builtin_types,
    calls,
    classes,
    hooks,
    imports,
    instances,
    labels,
    library,
    mutation,
    state,
    unresolved,
)
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Frame
from flake8_effects.inference.joins import join, join_all, normalise
from flake8_effects.inference.scopes import ClassScope, FunctionScope
from flake8_effects.inference.values import Atom, Value
from flake8_effects.project.mentions import GROWERS
from flake8_effects.syntax.forms import Form

_CALLABLE = (v.FUNCTION, v.WRAPPED, v.BOUND, v.PARTIAL, v.NATIVE)
_REQUEST_SLOTS = {"method": 0, "get_method": 0, "data": 1, "body": 1}  # see the `request` intrinsic
_PLAIN = (v.NONE, v.BOOL, v.NUMBER, v.STR, v.SEQ, v.MAP)
# Their attributes depend on nothing in the project.
_SELF_CONTAINED = frozenset({v.BOOL, v.NUMBER, v.STR, v.SEQ, v.MAP, v.DATA, v.UNKNOWN, v.FOREIGN})
_TEXT_DUNDERS = frozenset({"__name__", "__qualname__", "__doc__", "__module__", "__file__"})


def read(frame: Frame, owner: Value, name: str, at: int) -> Value:
    if len(owner) == 1:
        # Only None: more likely a value that was not seen than a certain failure.
        return v.ANYTHING if owner[0].kind == v.NONE else _read(frame, owner[0], name, at)
    return _read_each(frame, owner, name, at)


def _read_each(frame: Frame, owner: Value, name: str, at: int) -> Value:
    frame.spend_on_each(len(owner))
    # A string or a list that lacks the attribute is not what the code was given.
    able = [
        a
        for a in owner
        if a.kind not in _PLAIN or a.marks & v.RECORD or builtin_types.has_method(a, name)
    ]
    return join_all([_read(frame, atom, name, at) for atom in able or owner])


def _read(frame: Frame, atom: Atom, name: str, at: int) -> Value:
    kind = atom.kind
    if "__" in name:
        if name == "__dict__":
            mutation.forget_contents(frame, ((atom,),))
        if special := _special(atom, name):
            return special
    if kind in _SELF_CONTAINED:
        return _of_data(atom, name)
    if kind in (v.OBJECT, v.CLASS):
        return _of_project(frame, atom, name, at)
    if kind == v.REF:
        return library.member_of_module(frame, atom, name, at)
    if kind == v.LIBRARY:
        return library.member_of_object(frame, atom.tag, atom, name, at)
    if kind == v.MODULE:
        return imports.member(frame, atom, name) or _from_hook(frame, atom, name, at)
    if kind in (v.NONE, v.ABSENT):
        return ()
    if kind == v.BROKEN:
        unresolved.note_broken(frame, atom, at)
        return (atom,)
    if label := labels.label_of(frame, atom, name):
        return label
    # An assignment to a call's own wrapper is not tracked, so its fields may be out of date.
    is_current = atom.marks & v.OWNED or frame.solver.is_discovering
    if is_current and (instance := classes.instance_behind(atom)):
        return _of_project(frame, instance, name, at)
    if kind == v.SUPER:
        return _past(frame, atom, name, at)
    if kind == v.DESCRIPTOR and name in ("setter", "deleter", "getter"):
        return v.one(v.NATIVE, name, ((atom,),))
    return unresolved.member(atom, name)


@v.remembered
def _of_data(atom: Atom, name: str) -> Value:
    is_record = atom.kind == v.MAP and atom.marks & v.RECORD
    if is_record and (key := builtin_types.record_key(atom, name)):
        return v.present(c.look_up(atom, key))
    if builtin_types.has_method(atom, name):
        return v.one(v.METHOD, ("", name), ((atom,),))
    return unresolved.member(atom, name)


def _special(atom: Atom, name: str) -> Value:
    if name == "__class__":
        return classes.class_of(atom)
    if name == "__name__" and atom.kind == v.CLASS and not atom.marks & v.INEXACT:
        return v.constant(atom.tag.name)
    if name == "__name__" and (function := classes.function_in(atom)):
        return v.constant(function.name)
    if name in _TEXT_DUNDERS:
        return v.ANY_TEXT
    if name == "__dict__":
        return v.part_of(atom, annotations.any_container("dict"))
    if name in ("__call__", "__func__", "__wrapped__") and atom.kind in _CALLABLE:
        return (atom,)
    return ()


def _from_hook(frame: Frame, module: Atom, name: str, at: int) -> Value:
    hook = imports.member(frame, module, "__getattr__")
    if hook:
        return v.marked(
            calls.call(frame.lazy(frame.scope, 0), hook, Args((v.constant(name),)), at), v.SHARED
        )
    return v.one(v.FOREIGN, name, (), v.SHARED | v.UNTYPED)


def _of_project(frame: Frame, atom: Atom, name: str, at: int) -> Value:
    """An attribute of a project class, or of one of its instances."""
    is_class = atom.kind == v.CLASS
    cls: ClassScope = atom.tag if is_class else atom.tag[0]
    if not is_class:
        hooks.before_a_read(frame, atom, at)
    held = v.MISSING if is_class else instances.field_of(atom, name)
    if v.MISSING[0] not in held and (not atom.marks & v.OWNED or v.is_member(atom)):
        return v.part_of(atom, held)
    found = _private_to(frame, name) or classes.definers(
        frame, cls, bool(atom.marks & v.INEXACT), name
    )
    methods, data = _members(frame, atom, found, name, at)
    if methods and not data and held == v.MISSING:
        return methods
    if is_class and data and (member := instances.enum_member(frame, cls, name, data)):
        return member
    known = v.present(held) if v.MISSING[0] not in held else join(v.present(held), data)
    if atom.marks & v.UNTRACKED:
        known = join(known, instances.declared_field(frame, cls, name))
    value = state.field(frame, atom, name, known)
    marks = (v.SHARED if is_class else atom.marks) & v.INHERITED
    if marks & v.OWNED and is_housekeeping_name(name):
        marks |= v.CACHE_NAMED
    value = join(methods, v.marked(value, marks))
    return value or _from_outside(frame, atom, classes.lineage(frame, cls), name, at)


def _private_to(frame: Frame, name: str) -> Value:
    """`self.__name` is that of the class where it is written, whatever a subclass defines."""
    if name[:2] != "__" or name[-2:] == "__" or not isinstance(frame.scope, FunctionScope):
        return ()
    owner = frame.scope.owner
    return v.one(v.CLASS, owner) if owner and name in owner.assigned else ()


def _members(
    frame: Frame, owner: Atom, definers: tuple[Atom, ...], name: str, at: int
) -> tuple[Value, Value]:
    """What the classes give for `name`: what is bound to the owner, and what is plain data."""
    methods: list[Atom] = []
    data: list[Atom] = []
    abstract = None
    for definer in definers:
        if definer.kind == v.BROKEN:
            methods.append(definer)
        elif definer.kind == v.REF:
            methods += library.member_of_object(frame, definer.tag, owner, name, at)
        elif definer.kind == v.CLASS:
            for member in classes.own_member(frame, definer.tag, name):
                if classes.is_abstract(classes.function_in(member)):
                    abstract = member
                elif member.kind in (v.FUNCTION, v.WRAPPED, v.DESCRIPTOR, v.BROKEN):
                    methods += _bound(frame, member, _seen_from(frame, owner, definer.tag), at)
                else:
                    data += instances.class_level(frame, definer.tag, member)
    if abstract and not methods and not data:
        methods += _unimplemented(frame, abstract, at)
    return normalise(methods) if methods else (), normalise(data) if data else ()


def _unimplemented(frame: Frame, abstract: Atom, at: int) -> Value:
    function = classes.function_in(abstract)
    assert function is not None
    if abstract.kind != v.DESCRIPTOR or abstract.tag != "property":
        return v.one(v.NATIVE, "abstract", (v.constant(function.qualname), (abstract,)))
    return unresolved.call_abstract(frame, function, at)


def _seen_from(frame: Frame, owner: Atom, definer: ClassScope) -> Atom:
    """The owner as a method of `definer` knows it: a subclass's method gets that subclass."""
    cls = owner.tag if owner.kind == v.CLASS else owner.tag[0]
    if not owner.marks & v.INEXACT or definer in classes.ancestors(frame, cls):
        return owner
    tag = definer if owner.kind == v.CLASS else (definer, ())
    return v.make(owner.kind, tag, (), owner.marks & ~v.INEXACT | classes.inexact(frame, definer))


def _bound(frame: Frame, member: Atom, owner: Atom, at: int) -> Value:
    if member.kind == v.BROKEN:
        return (member,)
    if member.kind != v.DESCRIPTOR:
        return (member,) if owner.kind == v.CLASS else v.one(v.BOUND, None, ((member,), (owner,)))
    if member.tag == "staticmethod":
        return member.parts[0]
    if member.tag == "classmethod":
        cls = (owner,) if owner.kind == v.CLASS else classes.class_of(owner)
        return v.one(v.BOUND, None, (member.parts[0], cls))
    if owner.kind == v.CLASS:
        return (member,)
    return calls.call(frame, member.parts[0], Args(((owner,),)), at)


def _from_outside(frame: Frame, atom: Atom, line: tuple[Atom, ...], name: str, at: int) -> Value:
    """An attribute that no class in the project defines."""
    catalog = frame.solver.catalog
    outside = [base for base in line if base.kind != v.CLASS]
    for base in outside:
        if base.kind == v.REF and library.has_member(frame, base.tag, name):
            return library.member_of_object(frame, base.tag, atom, name, at)
        if (
            base.kind == v.REF
            and (plain := instances.as_builtin(frame, atom, base.tag))
            and builtin_types.has_method(plain[0], name)
        ):
            _run_item_hooks(frame, atom, name, at)
            return read(frame, plain, name, at)
    if atom.kind == v.OBJECT and name != "__getattr__":
        if name in ("name", "value") and "enum.Enum" in classes.library_bases(frame, atom.tag[0]):
            return instances.enum_attribute(frame, atom, name)
        hooked = call_special(frame, atom, "__getattr__", (v.constant(name),), at)
        if hooked is not None:
            return hooked
    marks = (atom.marks | (v.SHARED if atom.kind == v.CLASS else 0)) & v.INHERITED
    for base in outside:
        if base.kind == v.BROKEN:
            return (base,)
        if base.kind == v.REF and not catalog.is_owner(base.tag):
            return v.one(v.FOREIGN, f"{base.tag}.{name}", (), marks | v.REMOTE)
    return v.one(v.FOREIGN, name, (), marks | v.UNTYPED)


def _run_item_hooks(frame: Frame, atom: Atom, method: str, at: int) -> None:
    """A container's inherited methods work through the special methods that a subclass defines."""
    special = ["__getitem__", "__iter__", "__len__"]
    special += ["__setitem__", "__delitem__", "insert"] if method in GROWERS else []
    for hook in special if atom.kind == v.OBJECT and frame.scope.name not in special else ():
        call_special(frame, atom, hook, (v.ANYTHING, v.ANYTHING), at)


def run_overrides(frame: Frame, instance: Value, pattern: str, at: int) -> None:
    """Run the methods of a project subclass that its library base class calls."""
    for atom in (each for each in instance if each.kind == v.OBJECT):
        family = classes.family(frame, atom.tag[0], bool(atom.marks & v.INEXACT))
        for name in dict.fromkeys(name for cls in family for name in cls.bindings):
            if fnmatchcase(name, pattern) and name != frame.scope.name:
                methods = tuple(a for a in read(frame, (atom,), name, at) if a.kind == v.BOUND)
                calls.call_if_given(frame, methods, calls.ANY_ARGUMENTS, at)


def _past(frame: Frame, proxy: Atom, name: str, at: int) -> Value:
    """An attribute of `super()`."""
    results = []
    for owner in proxy.parts[0]:
        if owner.kind not in (v.OBJECT, v.CLASS):
            owner = v.make(v.OBJECT, (proxy.tag, ()), (), owner.marks | v.INEXACT | v.UNTRACKED)
        cls = owner.tag if owner.kind == v.CLASS else owner.tag[0]
        below = classes.subclasses(frame, cls) if owner.marks & v.INEXACT else ()
        start = v.make(v.CLASS, proxy.tag)
        lines = [
            classes.lineage(frame, a.tag)
            for a in (v.make(v.CLASS, cls), *below)
            if a.kind == v.CLASS
        ]
        rests = [line[line.index(start) + 1 :] for line in lines if start in line]
        rests = rests or [classes.lineage(frame, proxy.tag)[1:]]
        found = {classes.first_definer(frame, rest, name): rest for rest in rests}
        for definer, rest in found.items():
            if definer.kind == v.CLASS:
                members = classes.own_member(frame, definer.tag, name)
                seen = _seen_from(frame, owner, definer.tag)
                results += [
                    _bound(frame, each, seen, at) if classes.function_in(each) else (each,)
                    for each in members
                ]
            elif name in instances.OBJECT_METHODS:
                results.append(v.one(v.NATIVE, "object." + name, ((owner,), rest)))
            elif definer.kind == v.REF or len(found) == 1 or rest:
                results.append(_from_outside(frame, owner, rest, name, at))
    return join_all(results)


def special_method(frame: Frame, atom: Atom, name: str, at: int) -> Value:
    """An instance's `__name__`-style method, if the project defines it."""
    found = classes.definers(frame, atom.tag[0], bool(atom.marks & v.INEXACT), name)
    if found == v.MISSING:
        return ()
    return _members(frame, atom, found, name, at)[0]


def call_special(
    frame: Frame, atom: Atom, name: str, operands: tuple[Value, ...], at: int
) -> Value | None:
    """Run an operator's method on a project or library object. None where there is none."""
    if atom.kind == v.LIBRARY:
        return library.call_model(frame, atom.tag, name, atom, Args(operands), at)
    method = special_method(frame, atom, name, at) if atom.kind == v.OBJECT else ()
    return calls.call(frame, method, Args(operands), at) if method else None


def assign(
    frame: Frame, owner: Value, target: Form, name: str, value: Value | None, at: int, how: str = ""
) -> None:
    """`owner.name = value`, or `del owner.name`. `target` is that expression."""
    changed = [_assign(frame, atom, target, name, value, at, how) for atom in owner]
    mutation.replace(frame, owner, changed, target[1] if target[0] == "attr" else None)


def _assign(
    frame: Frame, atom: Atom, target: Form, name: str, value: Value | None, at: int, how: str
) -> Atom:
    operands = () if value is None else (value,)
    if atom.kind == v.OBJECT and _assign_by_hook(frame, atom, name, operands, at):
        return atom
    if (
        atom.kind == v.LIBRARY
        and operands
        and call_special(frame, atom, "__setattr__", (v.constant(name), *operands), at) is not None
    ):
        return atom
    return store(frame, atom, target, name, value or v.MISSING, at, how)


def store(
    frame: Frame, atom: Atom, target: Form, name: str, value: Value, at: int, how: str = ""
) -> Atom:
    """Assign an attribute directly, past any property."""
    if labels.can_take(frame, atom, name):
        return labels.with_label(atom, name, value)
    if atom.kind in (v.MODULE, v.CLASS, v.REF) or (
        atom.kind == v.FUNCTION and atom.tag.is_outermost
    ):
        mutation.note_change(frame, v.SHARED, target, at, value, how)
    elif atom.marks & v.OWNED:
        mutation.note_change(frame, mutation.marks_of(atom), target, at, value, how)
    elif atom.kind == v.OBJECT and (name in atom.tag[1] or not atom.marks & v.UNTRACKED):
        return instances.with_field(atom, name, value)
    elif atom.kind == v.OBJECT:
        frame.node.changes_unseen = True
    elif atom.kind == v.LIBRARY and name in _REQUEST_SLOTS and atom.parts[0]:
        held = [
            v.with_parts(a, _with_part(a.parts, _REQUEST_SLOTS[name], value)) for a in atom.parts[0]
        ]
        return v.with_parts(atom, (tuple(held), atom.parts[1]))
    elif atom.kind == v.MAP and atom.marks & v.RECORD:
        return c.with_entry(atom, builtin_types.record_key(atom, name) or v.constant(name), value)
    return atom


def _with_part(parts: tuple[Value, ...], index: int, value: Value) -> tuple[Value, ...]:
    return tuple(value if n == index else part for n, part in enumerate(parts))


def _assign_by_hook(
    frame: Frame, atom: Atom, name: str, operands: tuple[Value, ...], at: int
) -> bool:
    """Run a property's setter, a descriptor or `__setattr__`. Whether one of them surely ran."""
    found = classes.definers(frame, atom.tag[0], bool(atom.marks & v.INEXACT), name)
    members = [
        m for d in found if d.kind == v.CLASS for m in classes.own_member(frame, d.tag, name)
    ]
    ran = 0
    for member in members:
        if member.kind == v.DESCRIPTOR and member.tag == "property":
            if hook := member.parts[1 if operands else 2]:
                calls.call(frame, hook, Args(((atom,), *operands)), at)
                ran += 1
        elif member.kind == v.OBJECT:
            setter = "__set__" if operands else "__delete__"
            ran += call_special(frame, member, setter, ((atom,), *operands), at) is not None
    general = "__setattr__" if operands else "__delattr__"
    if frame.scope.name != general:
        call_special(frame, atom, general, (v.constant(name), *operands), at)
    return 0 < ran == len(members) and v.MISSING[0] not in found
