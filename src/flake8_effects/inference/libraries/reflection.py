"""`getattr`, `super`, `type`, `isinstance` and imports by name."""

import re
from collections.abc import Callable

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join, join_all
from flake8_effects.inference.domain.strings import texts_in
from flake8_effects.inference.domain.widening import generalise
from flake8_effects.inference.libraries import gathering
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.lookup import attachments, hierarchy, imports
from flake8_effects.inference.objects import (
    aliases,
    assignment,
    attributes,
    comparison,
    function_attributes,
    implicit_calls,
    mutation,
    unresolved,
)
from flake8_effects.inference.symbols.scopes import FunctionScope, ModuleScope
from flake8_effects.syntax import forms

_HOLE = re.compile(f"[{v.HOLES}]+")


def _names_like(call: Invocation, owner: Atom, template: str) -> list[str]:
    """The members that a name such as f"handle_{action}" can pick."""
    pieces = _HOLE.split(template)
    if not any(pieces):
        return []
    names: list[str] = []
    if type(owner) is k.Instance:
        names = [name for cls in hierarchy.family(call.frame, owner) for name in cls.bindings]
    elif isinstance(module := imports.scope_of(call.frame, owner), ModuleScope):
        names = list(module.bindings)
    return [n for n in dict.fromkeys(names) if n.startswith(pieces[0]) and n.endswith(pieces[-1])]


def _get_attribute(call: Invocation) -> Value:
    frame, owner, default = call.frame, call.args.get(0), call.args.get(2)
    results: list[Value] = []
    for name in texts_in(call.args.get(1)):
        frame.spend_on_each(len(owner))
        for atom in owner:
            if v.is_exact_text(name):
                results.append(_named_attribute(call, atom, name, default))
                continue
            names = _names_like(call, atom, name)
            if not names and type(atom) is k.Instance:
                implicit_calls.may_read_properties(frame, atom, call.at)
            picked = [attributes.read(frame, (atom,), each, call.at) for each in names]
            results += [*(picked or [v.unknown(atom.marks & m.INHERITED)]), default]
    return unresolved.as_value(join_all(results)) or v.ANYTHING


def _named_attribute(call: Invocation, atom: Atom, name: str, default: Value) -> Value:
    if default and function_attributes.lacks(call.frame, atom, name):
        return default
    found = attributes.read(call.frame, (atom,), name, call.at) if type(atom) is not k.Null else ()
    is_method = (
        found
        and isinstance(atom, k.Module | k.Instance)
        and not v.marks_within(found) & m.UNTYPED
        and v.of_kind(found, k.Routine) == found
    )
    is_there = is_method or function_attributes.read(call.frame, atom, name)
    return found if is_there else join(found, default)


def _assigned_attribute(call: Invocation) -> Value:
    """`__getattr__` of an object that holds only what is assigned to it."""
    owner, name = call.receiver, v.only_text(call.args.get(0))
    if owner is None or name is None:
        return v.ANYTHING
    held: Value = ()
    if type(owner) is k.LibraryObject and owner.marks & m.SHARED:
        held = attachments.assigned(call.frame, owner, name)
    return held or unresolved.member(owner, name)


def _has_attribute(call: Invocation) -> Value:
    if name := v.only_text(call.args.get(1)):  # a property runs
        owner = call.args.get(0)
        if owner and all(function_attributes.lacks(call.frame, atom, name) for atom in owner):
            return v.FALSE
        attributes.read(call.frame, v.of_kind(call.args.get(0), k.Instance), name, call.at)
    return v.ANY_BOOL


def _is_callable(atom: Atom) -> bool | None:
    return True if isinstance(atom, k.Routine) else False if isinstance(atom, k.Scalar) else None


def _is_async(atom: Atom) -> bool | None:
    match atom:
        case k.Function():
            return atom.scope.form.is_async and not atom.scope.form.is_generator
        case k.BoundMethod(function=(inner,)) | k.Wrapped(callee=(inner,), additions=()):
            return _is_async(inner)
    return None


def _set_attribute(call: Invocation) -> Value:
    frame, owner, name = call.frame, call.args.get(0), v.only_text(call.args.get(1))
    form, value = call.args.form, call.args.get(2)
    written = form.arguments[0] if form and form.arguments else mutation.UNNAMED
    target = forms.Attribute(written, name or "*", call.at)
    if name and call.name != "__setattr__":
        assignment.assign(frame, owner, target, value or None)
        return v.NONE
    for modelled in v.of_kind(owner, k.LibraryObject):
        attributes.call_special(frame, modelled, "__setattr__", (v.ANY_TEXT, value), call.at)
    after = [mutation.store(frame, atom, target, value) for atom in owner]
    if not name:
        after = [
            generalise((a,))[0] if type(a) is k.Instance and not a.marks & m.OWNED else a
            for a in owner
        ]
        if v.marks_within(value) & m.OWNED:
            aliases.open_up(frame, owner)
            after = [
                a.with_marks(a.marks | m.HID_OTHERS) if type(a) is k.Instance else a for a in after
            ]
    aliases.replace(frame, owner, after, written)
    return v.NONE


def _super(call: Invocation) -> Value:
    if call.args.items:
        found = hierarchy.project_classes(call.args.get(0))
        return (k.Super(found[0], call.args.get(1)),) if found else v.ANYTHING
    scope = call.frame.scope
    if not isinstance(scope, FunctionScope) or (owner := scope.owner) is None:
        return v.ANYTHING
    while isinstance(scope.parent, FunctionScope):
        scope = scope.parent
    receiver = call.frame.evaluate(forms.Name(scope.parameters[0])) if scope.parameters else ()
    return (k.Super(owner, receiver or v.ANYTHING),)


def _type(call: Invocation) -> Value:
    if len(call.args.items) != 1:
        return v.ANYTHING
    # As in `type(x).append(x, 1)`, a class that is not known may change what it is given.
    classes = join_all(map(v.class_of, call.args.get(0))) or v.ANYTHING
    return v.marked(classes, m.MAYBE_SHARED)


def _is_instance(call: Invocation) -> Value:
    yes, no = comparison.split_by_type(call.frame, call.args.get(0), call.args.get(1))
    return v.ANY_BOOL if yes and no else v.TRUE if yes else v.FALSE


def _is_subclass(call: Invocation) -> Value:
    wanted = comparison.classes_in(call.args.get(1))
    answers: list[bool | None] = []
    for child in call.args.get(0):
        found = {comparison.is_subclass(call.frame, child, cls) for cls in wanted}
        answers.append(True if True in found else False if found == {False} else None)
    return v.as_bool(answers)


def _truth(call: Invocation) -> Value:
    answers = [comparison.truth(call.frame, atom, call.at) for atom in call.args.get(0)]
    return v.as_bool(answers or [False])


def _import_by_name(call: Invocation) -> Value:
    names = texts_in(call.args.get(0, "name"))
    if call.name == "__import__" or not all(v.is_exact_text(n) and n.strip(".") for n in names):
        return v.unknown(m.SHARED)
    found = []
    for name in names:
        dotted = name.lstrip(".")
        found.append((imports.import_module(call.frame, dotted, len(name) - len(dotted)),))
    return join_all(found)


def _variables(call: Invocation) -> Value:
    if functions := gathering.variables(call):
        return functions
    owner = call.args.get(0)
    aliases.open_up(call.frame, owner)
    marks = v.marks_within(owner) & m.INHERITED | m.only_if(call.name == "globals", m.SHARED)
    return v.marked((c.mapping({}, v.ANY_TEXT, v.ANYTHING),), marks)


HANDLERS: dict[str, Callable[[Invocation], Value | None]] = {
    "bool": _truth,
    "callable": lambda call: v.as_bool(list(map(_is_callable, call.args.get(0)))),
    "hasattr": _has_attribute,
    "is-async": lambda call: v.as_bool(list(map(_is_async, call.args.get(0)))),
    "assigned": _assigned_attribute,
    "getattr": _get_attribute,
    "import": _import_by_name,
    "isinstance": _is_instance,
    "issubclass": _is_subclass,
    "setattr": _set_attribute,
    "super": _super,
    "type": _type,
    "vars": _variables,
}
