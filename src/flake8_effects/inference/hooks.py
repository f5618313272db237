"""Methods that no call names: those that a library or a container may run on what it is given."""

import re

from flake8_effects.inference import attributes, calls, classes, contexts
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Frame, join_envs
from flake8_effects.inference.scopes import ClassScope
from flake8_effects.inference.values import Atom, Value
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


def may_run(frame: Frame, value: Value, at: int, wanted: re.Pattern[str] = SPECIAL) -> None:
    """Whether they run is not known, so what they do is never reported, and never verified."""
    for atom in value:
        if atom.inner & v.HOLDS_OBJECTS and not contexts.wants_only_a_value(frame):
            for instance in _instances_in(atom):
                _may_run_on(frame, instance, at, wanted)


def before_a_read(frame: Frame, instance: Atom, at: int) -> None:
    if contexts.wants_only_a_value(frame):
        return
    if frame.ask(FilesMentioning("defines", _EVERY_READ.pattern)):
        _may_run_on(frame, instance, at, _EVERY_READ)


def _may_run_on(frame: Frame, instance: Atom, at: int, wanted: re.Pattern[str]) -> None:
    family = classes.family(frame, instance.tag[0], bool(instance.marks & v.INEXACT))
    for name in _defined(family, wanted):
        if name == frame.scope.name and frame.scope.parent in family:
            continue
        skipped, setting = dict(frame.env), frame.setting
        frame.setting = setting._replace(is_unsure=True)
        method = attributes.special_method(frame, instance, name, at)
        calls.call_if_given(frame, method, calls.ANY_ARGUMENTS, at)
        frame.env, frame.setting = join_envs([frame.env, skipped]), setting


@v.remembered
def _defined(family: tuple[ClassScope, ...], wanted: re.Pattern[str]) -> list[str]:
    names = dict.fromkeys(name for cls in family for name in cls.bindings)
    return [name for name in names if wanted.fullmatch(name)]


@v.remembered
def _instances_in(atom: Atom) -> Value:
    """Comparing or showing a container or a record does the same to all that it holds."""
    if not v.SEQ <= atom.kind <= v.OBJECT or not atom.inner & v.HOLDS_OBJECTS:
        return ()
    held = [each for part in atom.parts for child in part for each in _instances_in(child)]
    itself = (atom,) if atom.kind == v.OBJECT else ()
    return itself + v.marked(tuple(dict.fromkeys(held)), atom.marks & v.OWNERSHIP)
