"""Methods that no call names: those that a library or a container may run on what it is given."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase

from msgspec.structs import replace

from flake8_effects.catalog.protocols import Methods, using
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join
from flake8_effects.inference.lookup import extensions, hierarchy
from flake8_effects.inference.lookup.hierarchy import Family
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.objects import attributes, calls
from flake8_effects.inference.solver.arguments import ANY_ARGUMENTS, Args
from flake8_effects.inference.solver.frame import Frame, join_envs
from flake8_effects.project.questions import FilesMentioning

SPECIAL = using("special")
SHOWING = using("show")
MAPPING = using("mapping")
CHANGING = using("change")
HASHING = using("hash")
INDEXING = using("hash", "number")
COMPARING = using("compare")
SEARCHING = using("search", "iterate")
ENUM_LOOK_UP = Methods(re.compile("_missing_"))
_NOT_SPECIAL = re.compile(r"(?!__)\w+")
_EVERY_READ = re.compile("__getattribute__")
_DEFINING_EVERY_READ = FilesMentioning("defines", _EVERY_READ.pattern)


@contextmanager
def perhaps(frame: Frame) -> Iterator[None]:
    """For code that may or may not run: what it does is never reported, and never verified."""
    skipped, before = dict(frame.env), frame.circumstances
    frame.circumstances = replace(before, is_implicit=True)
    yield
    frame.env, frame.circumstances = join_envs([frame.env, skipped]), before


def may_run(frame: Frame, value: Value, at: int, wanted: Methods = SPECIAL) -> None:
    for atom in value:
        if atom.inner & m.HOLDS_OBJECTS and frame.solver.wants_effects:
            given = _spread(atom)
            for instance in _instances_in(atom):
                if methods := wanted.own if instance in given else wanted.held:
                    _may_run_on(frame, instance, at, methods)
                if wanted.reads_properties:
                    may_read_properties(frame, instance, at)


def _spread(atom: Atom) -> Value:
    """The arguments that an atom stands for: itself, or what a `*` spreads out."""
    if type(atom) is k.Repeat:
        items = list(atom.items)
    elif type(atom) is k.Choice:
        items = [item for option in atom.options for item in option]
    else:
        return (atom,)
    return tuple(each for item in items for part in item for each in _spread(part))


def may_call(frame: Frame, functions: Value, at: int) -> None:
    if functions and frame.solver.wants_effects:
        with perhaps(frame):
            calls.call_if_given(frame, functions, ANY_ARGUMENTS, at)


def as_a_subclass(frame: Frame, atom: Atom | None, name: str, args: Args | None, at: int) -> Value:
    """Read a member, or call it, as each project subclass of a library's object has it."""
    if type(atom) is not k.LibraryObject:
        return ()
    result: Value = ()
    is_named_call = args is not None and not name.startswith("__")
    for other in extensions.stand_ins(frame, atom):
        is_overridden = type(other) is not k.Instance or bool(
            v.of_kind(hierarchy.definers(frame, other, name), k.Class)
        )
        # An inherited method may call one that is overridden, but gives what its model says.
        if is_overridden or (is_named_call and extensions.overrides_any(frame, other, atom)):
            with perhaps(frame):
                found = attributes.read(frame, (other,), name, at)
                found = found if args is None else calls.call(frame, found, args, at)
            result = join(result, found) if is_overridden else result
    return result


def before_a_read(frame: Frame, instance: k.Instance, at: int) -> None:
    if frame.solver.wants_effects and (
        frame.ask(_DEFINING_EVERY_READ) or instance.scope.module.package
    ):
        _may_run_on(frame, instance, at, _EVERY_READ)


def _may_run_on(frame: Frame, instance: k.Instance, at: int, wanted: re.Pattern[str]) -> None:
    family = hierarchy.family(frame, instance)
    for name in _defined(family, wanted):
        if name != frame.scope.name or frame.scope.parent not in family:
            with perhaps(frame):
                method = attributes.special_method(frame, instance, name, at)
                calls.call_if_given(frame, method, ANY_ARGUMENTS, at)


def may_read_properties(frame: Frame, instance: k.Instance, at: int) -> None:
    if not frame.solver.wants_effects:
        return
    for name in _defined(hierarchy.family(frame, instance), _NOT_SPECIAL):
        with perhaps(frame):
            attributes.read(frame, (instance,), name, at)


@memoised
def _defined(family: Family, wanted: re.Pattern[str]) -> list[str]:
    names = dict.fromkeys(name for cls in family for name in cls.bindings)
    return [name for name in names if wanted.fullmatch(name)]


@memoised
def _instances_in(atom: Atom) -> tuple[k.Instance, ...]:
    """Comparing or showing a container or a record does the same to all that it holds."""
    if not atom.inner & m.HOLDS_OBJECTS or not isinstance(atom, k.Container | k.Run | k.Instance):
        return ()
    held = [each for part in atom.parts for child in part for each in _instances_in(child)]
    inner = v.marked(tuple(dict.fromkeys(held)), atom.marks & m.OWNERSHIP)
    return v.of_kind((atom, *inner), k.Instance)


def run_overrides(frame: Frame, instance: Value, pattern: str, at: int) -> None:
    """Run the methods of a project subclass that its library base class calls."""
    for atom in v.of_kind(instance, k.Instance):
        family = hierarchy.family(frame, atom)
        for name in dict.fromkeys(name for cls in family for name in cls.bindings):
            if fnmatchcase(name, pattern) and name != frame.scope.name:
                methods = v.of_kind(attributes.read(frame, (atom,), name, at), k.BoundMethod)
                calls.call_if_given(frame, methods, ANY_ARGUMENTS, at)
