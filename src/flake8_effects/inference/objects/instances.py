"""Creating instances of project classes."""

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import NO_SITES, Atom, Value
from flake8_effects.inference.domain.lattice import join, join_all
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.lookup import annotations, hierarchy, makers
from flake8_effects.inference.lookup.hierarchy import Lineage
from flake8_effects.inference.objects import (
    attributes,
    calls,
    enums,
    implicit_calls,
    named_tuples,
    pruning,
    records,
    unresolved,
    validation,
)
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import ClassScope
from flake8_effects.syntax import forms

_MOST_FIELDS = 7
_MOST_SIZE = 40
_UNDER_CONSTRUCTION = "$instance"
_CONSTRUCTING = forms.Call(
    forms.Name(_UNDER_CONSTRUCTION), [forms.Name(_UNDER_CONSTRUCTION)], [], 0
)
_SETATTR: Value = (k.LibraryName("builtins.setattr"),)


def construct(frame: Frame, atom: k.Class, args: Args, at: int) -> Value:
    cls = atom.scope
    marks = _run_makers(frame, cls, args, at)
    if not atom.marks & m.INEXACT or not hierarchy.subclasses(frame, cls):
        made = tuple(_kept_small(frame, each, args) for each in _construct(frame, cls, args, at))
        marks |= m.only_if(_may_hold_its_arguments(frame, cls, args), m.MAY_BORROW)
        return v.marked(made, marks)
    # One of many subclasses: run each distinct constructor, and keep only the type.
    for definer in (
        hierarchy.definers(frame, atom, "__init__") if frame.solver.wants_effects else ()
    ):
        _construct(frame, definer.scope if type(definer) is k.Class else cls, args, at)
    return v.marked(annotations.instance_of(frame, atom), args.derived() | marks)


def _may_hold_its_arguments(frame: Frame, cls: ClassScope, args: Args) -> bool:
    """What a subclass of a built-in container holds is not tracked."""
    catalog = frame.solver.catalog
    return bool(v.marks_within(args.everything()) & m.OWNED) and any(
        name.removeprefix("builtins.") in annotations.CONTAINERS
        for base in hierarchy.library_bases(frame, cls)
        for name in catalog.ancestors(base)
        if not records.is_record(frame, cls)
    )


def _construct(frame: Frame, cls: ClassScope, args: Args, at: int) -> Value:
    if enums.is_enum(frame, cls):
        member = enums.member_by_value(frame, cls, args.get(0))
        if not member:
            member = v.any_instance(cls, args.derived())
            implicit_calls.may_run(frame, member, at, implicit_calls.ENUM_LOOK_UP)
        return member
    if "typing.TypedDict" in hierarchy.library_bases(frame, cls):
        return calls.call(frame, (k.LibraryName("builtins.dict"),), args, at)
    line = hierarchy.lineage(frame, cls)
    new = hierarchy.first_definer(frame, line, "__new__")
    if type(new) is not k.Class:
        fresh, lines = k.Instance(cls, m.NONE, frame.site(at)), hierarchy.lineages(frame, cls)
        by_init = {hierarchy.first_definer(frame, each, "__init__"): each for each in lines}
        return join_all([_set_up(frame, fresh, each, args, at) for each in by_init.values()])
    method = hierarchy.own_member(frame, new.scope, "__new__")
    given = calls.call(frame, method, args.after((k.Class(cls),)), at)
    # A singleton's constructor runs again on the shared instance, to set it up once.
    marks, made = v.marks_within(given) & m.SHARED, []
    for each in dict.fromkeys(c for atom in given or v.ANYTHING for c in _made(frame, cls, atom)):
        if type(each) is k.Class:
            instance = k.Instance(each.scope, marks, frame.site(at))
            made.append(_set_up(frame, instance, hierarchy.lineage(frame, each.scope), args, at))
        else:
            made.append((each,))
    return join_all(made)


def _made(frame: Frame, cls: ClassScope, atom: Atom) -> Value:
    """For a result of `__new__`: the classes whose `__init__` then runs, or else the result."""
    if type(atom) is not k.Instance:
        return (atom,) if type(atom) is k.LibraryObject else (k.Class(cls),)
    if cls not in hierarchy.ancestors(frame, atom.scope):
        # A base's cache holds the instances of all its subclasses, each for its own callers.
        is_kin = set(hierarchy.ancestors(frame, cls)) & set(hierarchy.ancestors(frame, atom.scope))
        return (k.Class(cls),) if is_kin and atom.marks & (m.SHARED | m.INEXACT) else (atom,)
    is_any = atom.marks & (m.INEXACT | m.SHARED) == m.INEXACT
    return (k.Class(atom.scope), *(hierarchy.subclasses(frame, atom.scope) if is_any else ()))


def _set_up(frame: Frame, made: k.Instance, line: Lineage, args: Args, at: int) -> Value:
    cls, wants_effects = made.scope, frame.solver.wants_effects
    for each in hierarchy.project_classes(line) if wants_effects else ():
        if "__del__" in each.assigned:
            finaliser = hierarchy.own_member(frame, each, "__del__")
            calls.call(frame, finaliser, Args((v.any_instance(cls),)), at)
    init = hierarchy.first_definer(frame, line, "__init__")
    if type(init) is not k.Class:
        return initialise(frame, made, line, args, at)
    is_hidden = init.scope is not cls and records.generates_init(frame, line, init.scope)
    if is_hidden:
        return initialise(frame, made, line, args, at)
    method = hierarchy.own_member(frame, init.scope, "__init__")
    if is_hidden is None:
        with implicit_calls.perhaps(frame):
            inherited = run_on(frame, (made,), method, args, at)
        return join(inherited, initialise(frame, made, line, args, at))
    function = v.function_in(method[0]) if method and not wants_effects else None
    if function and function.is_long and not pruning.may_register(function, args):
        return v.any_instance(cls)
    return run_on(frame, (made,), method, args, at)


def _kept_small(frame: Frame, atom: Atom, args: Args) -> Atom:
    """Each state of a large object would be one more context for all that it is passed to."""
    if type(atom) is not k.Instance or (
        len(atom.names) <= _MOST_FIELDS and atom.size <= _MOST_SIZE
    ):
        return atom
    is_record = records.is_record(frame, atom.scope)
    if is_record and frame.solver.purpose.runs_setup_code:
        return atom
    passed = (*args.items, *args.keywords.values())
    fields = {
        name: value
        for name, value in atom.fields().items()
        if _is_switch(value) and (is_record or value in passed)
    }
    marks = atom.marks & m.OWNERSHIP | m.only_if(is_record, args.derived() & m.INPUT)
    marks |= m.on_forgetting(marks, atom.inner)
    return k.Instance(atom.scope, marks, atom.sites if fields else NO_SITES, fields)


def _is_switch(value: Value) -> bool:
    """Whether a field may decide what is done: a flag, a verb, a callback."""
    if len(value) != 1:
        return False
    atom = value[0]
    is_verb = type(atom) is k.Text and atom.text.isalpha() and atom.text.isascii()
    is_flag = type(atom) is k.Bool and atom.literal is not None
    is_code = type(atom) is k.LibraryName or bool(atom.inner & m.HOLDS_CODE)
    return is_verb or is_flag or is_code or v.is_member(atom)


def _run_makers(frame: Frame, cls: ClassScope, args: Args, at: int) -> Marks:
    """Run what stands between a call and the class. Gives SHARED where that keeps the instance."""
    if frame.solver.purpose.runs_setup_code:
        return m.NONE
    marks = m.NONE
    for maker in makers.of(frame, cls):
        if type(maker) is k.Wrapped and k.Class(cls) in maker.callee:  # by a library
            marks |= m.only_if(any(does == "shared" for does, _ in maker.additions), m.SHARED)
        elif v.function_in(maker) is not frame.scope:  # which is where the class itself is called
            made = calls.call(frame, (maker,), args, at)
            marks |= m.only_if(any(atom.marks & m.SHARED for atom in made), m.SHARED)
    return marks


def run_on(frame: Frame, instance: Value, method: Value, args: Args, at: int) -> Value:
    """Call a method, and give the instance as the method leaves it."""
    outer = frame.env.get(_UNDER_CONSTRUCTION)
    frame.env[_UNDER_CONSTRUCTION] = instance
    whole = Args((instance, *args.items), args.keywords, args.more, _CONSTRUCTING)
    calls.call(frame, method, whole, at)
    instance = frame.env.pop(_UNDER_CONSTRUCTION)
    if outer is not None:
        frame.env[_UNDER_CONSTRUCTION] = outer
    return instance


def initialise(frame: Frame, atom: k.Instance, line: Lineage, args: Args, at: int) -> Value:
    """What `__init__` does where no class in `line` that the project wrote has one."""
    cls = atom.scope
    intrinsic = records.base_intrinsic(frame.solver.catalog, line)
    if intrinsic == "validate":  # it is filled from elsewhere, which its model says
        for label, name in records.base_behaviours(frame.solver.catalog, line):
            frame.note(BEHAVIOURS[name], label, at)
        return validation.validated(frame, cls, args, at)
    if made := named_tuples.filled(frame, atom, line, args):
        return (made,)
    if intrinsic not in (None, "record") or not records.is_record(frame, cls):
        for base in line:
            if type(base) is not k.Class:
                _initialise_base(frame, atom, base, args, at)
        if not records.is_record(frame, cls):
            if (args.items or args.keywords) and attributes.is_a_mutable_builtin(frame, atom):
                attributes.may_run_item_hooks(frame, atom, at)
            return (atom,)
    validation.validate_fields(frame, cls, args, at)
    if records.has_assignment_hooks(frame, line):
        atom = _assign_each(frame, atom, _arguments(frame, cls, args, at), at)
    elif not atom.marks & m.UNTRACKED:
        # A library's base may have fields too, in which a tool's options stand.
        fields = atom.fields() | (args.keywords if frame.solver.purpose.runs_setup_code else {})
        atom = k.Instance(cls, atom.marks, atom.sites, fields | _arguments(frame, cls, args, at))
    return validation.run_validators(frame, atom, at)


def _assign_each(frame: Frame, atom: k.Instance, fields: dict[str, Value], at: int) -> k.Instance:
    instance: Value = (atom,)
    for name, value in fields.items():
        instance = run_on(frame, instance, _SETATTR, Args((v.constant(name), value)), at)
    return v.only(instance, k.Instance) or k.Instance(atom.scope, atom.marks | m.UNTRACKED)


def _arguments(frame: Frame, cls: ClassScope, args: Args, at: int) -> dict[str, Value]:
    parameters = records.parameters(frame, cls)
    strays = args.keywords.keys() - parameters.keys()
    if strays:
        strays -= {keyword for each in parameters.values() for keyword in each.keywords}
    fields = {}
    for name, parameter in parameters.items():
        given = parameter.given(args)
        fields[name] = _argument(frame, parameter.home, name, given, at)
        # An alias may be computed, as from `dry_run` to `dryRun`.
        for keyword in sorted(strays) if v.ABSENT in given else ():
            if _letters(keyword) == _letters(name):
                fields[name] = join(fields[name], v.present(args.keywords[keyword]))
    return fields


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _initialise_base(frame: Frame, atom: Atom, base: Atom, args: Args, at: int) -> None:
    if type(base) is not k.LibraryName:
        unresolved.call(frame, base, args, at)
    elif (
        base.dotted.partition(".")[0] not in ("typing", "builtins")
        and frame.solver.libraries.call_model(frame, base.dotted, "__init__", atom, args, at)
        is None
    ):
        calls.call(frame, (base,), args, at)


def _argument(frame: Frame, home: ClassScope, name: str, given: Value, at: int) -> Value:
    value = v.present(given)
    for default in hierarchy.own_member(frame, home, name) if v.ABSENT in given else ():
        if type(default) is k.Factory:
            value = join(value, calls.call(frame, default.function, Args(), at))
        elif records.is_a_setter(frame, default):  # which is asked for the default
            value = join(value, v.ANYTHING)
        else:
            value = join(value, (default,))
    return annotations.narrowed(frame, value or v.ANYTHING, home.annotations[name], home)
