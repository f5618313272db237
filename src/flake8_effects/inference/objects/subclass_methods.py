"""Calling, on a string or a list, a method that only a subclass can have."""

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.heuristics import unmodelled
from flake8_effects.inference.lookup.search import files_that, load_module, scopes_that
from flake8_effects.inference.objects import (
    container_methods,
    implicit_calls,
    unresolved,
)
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import ClassScope

_MOST_FILES = 8


def call(frame: Frame, owner: Value, name: str, args: Args, at: int) -> Value:
    """Every subclass is the project's, so it runs one of its methods of that name, or raises.

    Where the project has none, a wrong annotation is likelier than code that cannot work.
    """
    if not all([_lacks(atom, name) for atom in owner]) or not v.not_none(owner):
        return ()
    if not frame.solver.wants_effects or unmodelled.says_it_mutates(name):
        return ()
    if frame.scope.module.package or not files_that(frame, "defines", name, frame.scope):
        return ()
    classes = _classes_binding(frame, name)
    if not classes or _may_be_supplied(frame, name):
        return ()
    marks = v.marks_within(owner) & m.DERIVED | m.MAYBE_SHARED | m.INEXACT
    if unmodelled.is_distinctive(name):
        return unresolved.call_on_each(frame, classes, marks, name, args, at)
    with implicit_calls.perhaps(frame):
        return unresolved.call_on_each(frame, classes, marks, name, args, at)


def _lacks(atom: Atom, name: str) -> bool:
    if type(atom) is k.Sequence:  # a library's iterator or result is only taken for one
        is_builtin = atom.kind != "iterator" and not atom.marks & m.ONE_SHOT
    else:
        is_builtin = type(atom) in (k.Text, k.Null)
    return is_builtin and not container_methods.has_method(atom, name)


def _may_be_supplied(frame: Frame, name: str) -> bool:
    """By an assignment to an attribute, or by a hook."""
    hooks = ("__getattr__", "__getattribute__")
    return bool(files_that(frame, "writes", name, frame.scope)) or any(
        files_that(frame, "defines", hook, frame.scope) for hook in hooks
    )


def _classes_binding(frame: Frame, name: str) -> list[ClassScope]:
    """All of them, wherever they are written and however they bind it. None, if one is unread."""
    paths = files_that(frame, "uses", name, frame.scope)
    if len(paths) > _MOST_FILES or any(type(load_module(frame, p)) is k.Broken for p in paths):
        return []
    found = [
        each
        for scope in scopes_that(frame, "uses", name, paths)
        for each in (*scope.module.with_descendants(), *scope.with_descendants())
        if isinstance(each, ClassScope) and name in each.assigned
    ]
    return list(dict.fromkeys(found))
