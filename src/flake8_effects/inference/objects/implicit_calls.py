"""Methods that no call names: those that a library or a container may run on what it is given."""

import re
from fnmatch import fnmatchcase

from msgspec.structs import replace

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.lookup.hierarchy import Family
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.objects import attributes, calls
from flake8_effects.inference.solver.arguments import ANY_ARGUMENTS
from flake8_effects.inference.solver.frame import Frame, join_envs
from flake8_effects.project.questions import FilesMentioning

_CHANGING = "(?:set|del)(?:attr|item)|i(?:add|sub|or|and)"
# The rest are run only by syntax of their own, or by a call whose model says so.
_SPECIAL = (
    r"__(?!(?:init|new|del|\w*post_init|init_subclass|class_getitem|set_name|a?enter|a?exit|call"
    rf"|get|set|delete|{_CHANGING})__)\w+__"
)
SPECIAL = re.compile(_SPECIAL)
SHOWING = re.compile("__(repr|str)__")
MAPPING = re.compile(r"keys|__(getitem|iter|next)__")
STREAM = re.compile(rf"{_SPECIAL}|keys|read|readlines?|readinto|write|writelines|flush")
CHANGING = re.compile(f"__({_CHANGING})__")
ENUM_LOOK_UP = re.compile("_missing_")
_EVERY_READ = re.compile("__getattribute__")
_DEFINING_EVERY_READ = FilesMentioning("defines", _EVERY_READ.pattern)


def may_run(frame: Frame, value: Value, at: int, wanted: re.Pattern[str] = SPECIAL) -> None:
    """Whether they run is not known, so what they do is never reported, and never verified."""
    for atom in value:
        if atom.inner & m.HOLDS_OBJECTS and frame.solver.wants_effects:
            for instance in _instances_in(atom):
                _may_run_on(frame, instance, at, wanted)


def before_a_read(frame: Frame, instance: k.Instance, at: int) -> None:
    if frame.solver.wants_effects and frame.ask(_DEFINING_EVERY_READ):
        _may_run_on(frame, instance, at, _EVERY_READ)


def _may_run_on(frame: Frame, instance: k.Instance, at: int, wanted: re.Pattern[str]) -> None:
    family = hierarchy.family(frame, instance)
    for name in _defined(family, wanted):
        if name == frame.scope.name and frame.scope.parent in family:
            continue
        skipped, before = dict(frame.env), frame.circumstances
        frame.circumstances = replace(before, is_implicit=True)
        method = attributes.special_method(frame, instance, name, at)
        calls.call_if_given(frame, method, ANY_ARGUMENTS, at)
        frame.env, frame.circumstances = join_envs([frame.env, skipped]), before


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
