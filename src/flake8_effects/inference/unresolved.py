"""Values of unknown type, and libraries with no model. A name may accuse; nothing acquits."""

import re

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.names import OPERATION_KEYS, is_dispatching, name_says
from flake8_effects.inference import (
    annotations,
    attributes,
    builtin_types,
    calls,
    contexts,
    imports,
    network,
    registering,
    state,
)
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Frame
from flake8_effects.inference.joins import join, normalise
from flake8_effects.inference.scopes import ClassScope, FunctionScope, ModuleScope
from flake8_effects.inference.texts import concatenate, plain
from flake8_effects.inference.values import Atom, Value
from flake8_effects.inference.walking import describe
from flake8_effects.project.questions import UnitsMentioning
from flake8_effects.results import Behaviour, Qualifier
from flake8_effects.taxonomy import SideEffectClass

_UNKNOWN = BEHAVIOURS["unknown"]
_CALLBACKS = (v.FUNCTION, v.BOUND, v.PARTIAL, v.WRAPPED, v.METHOD)
_CLIENT = re.compile(
    r"client|session|connect|api|service|sdk|database|\bdb|engine|store|manager|auth|remote"
    r"|url|host|token|key|credential|user|password|endpoint|server",
    re.IGNORECASE,
)
# What is also done to objects in memory. Other mutating verbs accuse on any object.
_IN_MEMORY_VERB = re.compile(
    r"_*(add|append|insert|set|update|remove|pop|clear|merge|put|assign|rename|move|reset|apply"
    r"|replace|extend|create|drop|attach|register|enable|disable|edit|modify|resize|mark|link)",
    re.IGNORECASE,
)
_CHANGES_A_CONTAINER = frozenset({"append", "extend", "setdefault", "sort", "popitem", "discard"})
_MAY_CHANGE_A_CONTAINER = frozenset(
    {"pop", "update", "add", "remove", "clear", "insert", "reverse", "set"}
)
_MAX_LOOKALIKES = 4


def note(frame: Frame, label: str, at: int, behaviour: Behaviour = _UNKNOWN) -> None:
    frame.note(behaviour, label, at)


def note_broken(frame: Frame, atom: Atom, at: int) -> None:
    path, cause = atom.tag
    broken = Behaviour((), SideEffectClass.INDETERMINATE, Qualifier.LIMIT, True, cause)
    frame.note(broken, path, at or frame.scope.at)


def _chain(head: str, name: str) -> str:
    """A chain of names, kept short so that it cannot grow in a loop."""
    parts = f"{head}.{name}".split(".")
    return ".".join(parts if len(parts) <= 4 else [parts[0], "*", *parts[-2:]])


@v.remembered
def member(owner: Atom, name: str) -> Value:
    marks = owner.marks & (v.INHERITED | v.REMOTE | v.UNTYPED)
    if owner.kind == v.DATA and owner.marks & v.RECORD:
        return (owner,)
    if owner.kind in (v.FOREIGN, v.LIBRARY) and not owner.marks & v.UNTYPED:
        is_library = owner.kind == v.LIBRARY
        return v.one(v.FOREIGN, _chain(owner.tag, name), (), marks | v.REMOTE * is_library)
    return v.one(v.FOREIGN, name, (), marks | v.UNTYPED)


def as_value(value: Value) -> Value:
    """An attribute that is not called at once keeps its name only if it may be a method."""
    for atom in value:
        if atom.marks & v.UNTYPED:
            return normalise([_as_value(each) for each in value])
    return value


def _as_value(atom: Atom) -> Atom:
    if not atom.marks & v.UNTYPED or name_says(atom.tag) in ("mutates", "destroys"):
        return atom
    return v.make(v.UNKNOWN, marks=atom.marks & v.INHERITED)


@v.remembered
def part(atom: Atom) -> Value:
    """An element of a value that is not understood."""
    marks = atom.marks & v.INHERITED
    if atom.kind in (v.DATA, v.BROKEN):
        return (atom,)
    if atom.kind == v.FOREIGN and not atom.marks & v.UNTYPED:
        return v.one(v.FOREIGN, atom.tag, (), marks)
    return v.unknown(marks | (v.SHARED if atom.kind == v.REF else 0))


def call(frame: Frame, atom: Atom, args: Args, at: int) -> Value:
    if atom.kind == v.BROKEN:
        note_broken(frame, atom, at)
        return (atom,)
    is_named = atom.kind in (v.FOREIGN, v.REF) and not atom.tag.endswith(")")
    name = atom.tag.rpartition(".")[2] if is_named else ""
    is_typed = is_named and not atom.marks & v.UNTYPED
    written = describe(args.form[1]) if args.form else name or "a callback"
    label = atom.tag if is_typed else written
    if (registered := registering.by_shape(frame, name, args, at)) is not None:
        return registered
    is_method = atom.kind == v.FOREIGN or (atom.kind == v.REF and atom.tag.count(".") > 1)
    if is_method and (result := _as_plain_method(frame, atom, name, args, at)):
        return result
    guessed = _call_lookalikes(frame, atom, name, args, at) if is_named and not is_typed else None
    suspicion = _UNKNOWN if guessed is not None else _suspicion(atom, name, args)
    if guessed is None and suspicion is _UNKNOWN and (asked := _mutation_asked_for(name, args)):
        says = "destroys" if name_says(asked.removeprefix("mutation ")) == "destroys" else "mutates"
        label, suspicion = f"{label} [{asked}]", _accusing(atom, says)
    note(frame, label, at, suspicion)
    if guessed is not None:
        return guessed
    call_callbacks(frame, args, at)
    if not is_typed:
        return v.unknown(args.derived() | atom.marks & v.DERIVED)
    texts = tuple(each for each in args.get(0) if each.kind == v.STR)
    if texts and name.endswith("_url"):  # how a path ends is what says whether a POST reads
        return concatenate([v.ANY_TEXT, v.constant("/"), texts])
    is_remote = atom.marks & v.REMOTE or _CLIENT.search(" ".join([name, *args.keywords]))
    if name in ("get", "json", "dict") or name.startswith(("to_", "as_", "model_")):
        is_remote = False
    return v.one(v.FOREIGN, atom.tag + "()", (), v.REMOTE if is_remote else 0)


def call_callbacks(frame: Frame, args: Args, at: int) -> None:
    """What is handed to unknown code may well be called."""
    callbacks = tuple(atom for atom in args.everything() if atom.kind in _CALLBACKS)
    if callbacks and not contexts.wants_only_a_value(frame):
        calls.call(frame, callbacks, calls.ANY_ARGUMENTS, at)


def _as_plain_method(frame: Frame, atom: Atom, name: str, args: Args, at: int) -> Value:
    """The result of a method that only `str`, `list` or `dict` plausibly has."""
    receiver = v.one(v.DATA, None, (), atom.marks & v.INHERITED)
    if name in builtin_types.ONLY_ON_TEXT:
        text = v.any_text(atom.marks & v.DERIVED)
        return builtin_types.call_method(frame, text, name, args, at)
    if name in ("items", "keys", "values"):
        held = v.part_of(atom, annotations.any_container("dict"))
        return builtin_types.call_method(frame, held, name, args, at)
    if name in _CHANGES_A_CONTAINER and atom.marks & v.UNTYPED:
        builtin_types.call_method(frame, receiver, name, args, at)
        return v.unknown(atom.marks & v.INHERITED)
    if name in _MAY_CHANGE_A_CONTAINER and atom.marks & v.UNTYPED:
        builtin_types.call_method(frame, receiver, name, args, at)
    return ()


def _suspicion(atom: Atom, name: str, args: Args) -> Behaviour:
    says = name_says(name)
    if network.looks_like_a_read(name, args):
        return _UNKNOWN
    if says not in ("mutates", "destroys"):
        return _UNKNOWN
    is_own = atom.kind == v.FOREIGN and not atom.marks & (v.OWNED | v.REMOTE)
    is_container = name in _MAY_CHANGE_A_CONTAINER and (atom.marks & v.UNTYPED or not args.keywords)
    if (is_own and _IN_MEMORY_VERB.match(name)) or (is_container and not atom.marks & v.REMOTE):
        return _UNKNOWN
    if atom.kind == v.REF and name[:1].isupper():
        return _UNKNOWN  # a class, such as CreateRequest
    return _accusing(atom, says)


def _accusing(callee: Atom, says: str) -> Behaviour:
    doubt = Qualifier.UNRESOLVED if callee.marks & v.UNTYPED else Qualifier.NONE
    return _UNKNOWN._replace(qualifiers=Qualifier.MUTATING_NAME | doubt, detail=says)


def _mutation_asked_for(name: str, args: Args) -> str:
    """For `call("DeleteRule")` or `execute("DELETE FROM ...")`."""
    if not is_dispatching(name):
        return ""
    from flake8_effects.catalog.operations import mutation_in

    given = args.get(0, "query", "sql", "statement", *OPERATION_KEYS)
    return next(filter(None, (mutation_in(plain(a.tag)) for a in given if a.kind == v.STR)), "")


def _call_lookalikes(frame: Frame, atom: Atom, name: str, args: Args, at: int) -> Value | None:
    """Follow a distinctive method name into the few project classes that define it."""
    if "_" not in name.strip("_") or frame.solver.is_discovering:
        return None
    paths = state.files_that(frame, "defines", name, frame.scope)
    if len(paths) > _MAX_LOOKALIKES:
        return None
    owners = []
    for path in paths:
        keys = [key for key in frame.ask(UnitsMentioning(path, "defines", name)) if "." in key]
        module = imports.load_module(frame, path) if keys else None
        if isinstance(module, ModuleScope):
            owners += [module.stubs[key][0] for key in keys]
    found = [cls for cls in dict.fromkeys(owners) if isinstance(cls, ClassScope)]
    if not found or len(found) > _MAX_LOOKALIKES:
        return None
    marks = atom.marks & v.INHERITED | v.UNTRACKED
    instances = tuple(v.make(v.OBJECT, (cls, ()), (), marks) for cls in found)
    return join(
        calls.call(frame, attributes.read(frame, instances, name, at), args, at), v.ANYTHING
    )


def call_abstract(frame: Frame, function: FunctionScope, at: int) -> Value:
    """A method that nothing in the project implements."""
    says = name_says(function.name)
    accused = Qualifier.MUTATING_NAME if says in ("mutates", "destroys") else Qualifier.NONE
    note(frame, function.qualname, at, _UNKNOWN._replace(qualifiers=Qualifier.UNRESOLVED | accused))
    return annotations.narrowed(frame, v.ANYTHING, function.form["returns"], function, header=True)
