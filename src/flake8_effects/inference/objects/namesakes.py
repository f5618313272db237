"""Following a method into the project by its name, where its object does not lead to it."""

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.heuristics import unmodelled
from flake8_effects.inference.lookup.search import files_that, load_module, scopes_that
from flake8_effects.inference.objects import attributes, calls, container_methods, implicit_calls
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import ClassScope, ModuleScope
from flake8_effects.project.questions import UnitsMentioning

_MOST_CLASSES = 4
_MOST_FILES = 8


def call_on_unknown(frame: Frame, owner: Atom, name: str, args: Args, at: int) -> Value:
    """A distinctive name is probably the project's own. That may accuse, and proves nothing."""
    if not unmodelled.is_distinctive(name) or frame.solver.purpose.runs_setup_code:
        return ()
    classes = _classes_defining(frame, name)
    if not classes:
        return ()
    return join(_call(frame, classes, owner.marks & m.INHERITED, name, args, at), v.ANYTHING)


def call_on_builtin(frame: Frame, owner: Value, name: str, args: Args, at: int) -> Value:
    """Only a subclass of a string or a container can have a method that those lack.

    Every subclass is the project's, so the call runs one of its methods of that name, or raises.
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
        return _call(frame, classes, marks, name, args, at)
    with implicit_calls.perhaps(frame):
        return _call(frame, classes, marks, name, args, at)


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


def _classes_defining(frame: Frame, name: str) -> list[ClassScope]:
    """Those with an outermost method of this name, if they are few."""
    paths = files_that(frame, "defines", name, frame.scope)
    owners = []
    for path in paths if len(paths) <= _MOST_CLASSES else ():
        keys = [key for key in frame.ask(UnitsMentioning(path, "defines", name)) if "." in key]
        module = load_module(frame, path) if keys else None
        if isinstance(module, ModuleScope):
            owners += [module.stubs[key].scope for key in keys]
    found = [cls for cls in dict.fromkeys(owners) if isinstance(cls, ClassScope)]
    return found if len(found) <= _MOST_CLASSES else []


def _call(
    frame: Frame, classes: list[ClassScope], marks: Marks, name: str, args: Args, at: int
) -> Value:
    instances = tuple(k.Instance(cls, marks | m.UNTRACKED) for cls in classes)
    return calls.call(frame, attributes.read(frame, instances, name, at), args, at)
