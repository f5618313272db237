"""`getattr`, `super`, `type`, `isinstance` and imports by name."""

import re
from collections.abc import Callable

from flake8_effects.inference import (
    attributes,
    classes,
    conditions,
    expressions,
    imports,
    labels,
    mutation,
    unresolved,
)
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.invocation import Invocation
from flake8_effects.inference.joins import blur, join, join_all
from flake8_effects.inference.scopes import FunctionScope, ModuleScope
from flake8_effects.inference.texts import text_of
from flake8_effects.inference.values import Atom, Value

_HOLE = re.compile(f"[{v.HOLES}]+")


def _names_like(call: Invocation, owner: Atom, template: str) -> list[str]:
    """The members that a name such as f"handle_{action}" can pick."""
    pieces = _HOLE.split(template)
    if not any(pieces):
        return []
    if owner.kind == v.MODULE and isinstance(owner.tag, str):
        module = imports.load_module(call.frame, owner.tag)
        names = list(module.bindings) if isinstance(module, ModuleScope) else []
    elif owner.kind == v.OBJECT:
        family = classes.family(call.frame, owner.tag[0], bool(owner.marks & v.INEXACT))
        names = [name for cls in family for name in cls.bindings]
    else:
        return []
    return [
        name
        for name in dict.fromkeys(names)
        if name.startswith(pieces[0]) and name.endswith(pieces[-1])
    ]


def _get_attribute(call: Invocation) -> Value:
    frame, owner, default = call.frame, call.args.get(0), call.args.get(2)
    results = []
    for name in text_of(call.args.get(1)):
        frame.spend_on_each(len(owner))
        for atom in owner:
            if v.is_constant(name):
                found = (
                    attributes.read(frame, (atom,), name.tag, call.at)
                    if atom.kind != v.NONE
                    else ()
                )
                is_there = (
                    found
                    and atom.kind in (v.MODULE, v.OBJECT)
                    and not v.marks_within(found) & v.UNTYPED
                )
                is_there = is_there and all(each.kind >= v.FUNCTION for each in found)
                is_there = is_there or labels.label_of(frame, atom, name.tag)
                results.append(found if is_there else join(found, default))
                continue
            picked = [
                attributes.read(frame, (atom,), n, call.at)
                for n in _names_like(call, atom, name.tag)
            ]
            results += (
                [*picked, default] if picked else [v.unknown(atom.marks & v.INHERITED), default]
            )
    return unresolved.as_value(join_all(results)) or v.ANYTHING


def _has_attribute(call: Invocation) -> Value:
    if name := v.only_text(call.args.get(1)):  # a property runs
        instances = tuple(atom for atom in call.args.get(0) if atom.kind == v.OBJECT)
        attributes.read(call.frame, instances, name, call.at)
    return v.ANY_BOOL


def _is_callable(call: Invocation) -> Value:
    kinds = [atom.kind for atom in call.args.get(0)]
    return conditions.as_bool(
        [True if k >= v.FUNCTION else False if k <= v.STR else None for k in kinds]
    )


def _is_coroutine_function(call: Invocation) -> Value:
    return conditions.as_bool([_is_async(atom) for atom in call.args.get(0)])


def _is_async(atom: Atom) -> bool | None:
    if atom.kind == v.FUNCTION:
        return bool(atom.tag.form["is_async"] and not atom.tag.form["is_generator"])
    is_plain = atom.kind == v.BOUND or (atom.kind == v.WRAPPED and not atom.tag[1])
    return _is_async(atom.parts[0][0]) if is_plain and len(atom.parts[0]) == 1 else None


def _set_attribute(call: Invocation) -> Value:
    owner, name = call.args.get(0), v.only_text(call.args.get(1))
    written = call.args.form[2][0] if call.args.form and call.args.form[2] else ["name", "(...)"]
    target = ["attr", written, name or "*", call.at]
    value = call.args.get(2) or None
    if name and call.label.endswith("__setattr__"):
        stored = [
            attributes.store(call.frame, a, target, name, value or (), call.at) for a in owner
        ]
        mutation.replace(call.frame, owner, stored, written)
    elif name:
        attributes.assign(call.frame, owner, target, name, value, call.at)
    else:
        for atom in owner:
            attributes.store(call.frame, atom, target, "*", value or (), call.at)
        after = [
            blur((a,))[0] if a.kind == v.OBJECT and not a.marks & v.OWNED else a for a in owner
        ]
        mutation.replace(call.frame, owner, after, written)
    return v.NOTHING


def _super(call: Invocation) -> Value:
    frame = call.frame
    if call.args.items:
        found = [atom.tag for atom in call.args.get(0) if atom.kind == v.CLASS]
        return v.one(v.SUPER, found[0], (call.args.get(1),)) if found else v.ANYTHING
    scope = frame.scope
    if not isinstance(scope, FunctionScope) or scope.owner is None:
        return v.ANYTHING
    while isinstance(scope.parent, FunctionScope):
        scope = scope.parent
    receiver = (
        expressions.evaluate(frame, ["name", scope.parameters[0]]) if scope.parameters else ()
    )
    return v.one(v.SUPER, scope.owner, (receiver or v.ANYTHING,))


def _type(call: Invocation) -> Value:
    if len(call.args.items) != 1:
        return v.ANYTHING
    return join_all(classes.class_of(atom) for atom in call.args.get(0)) or v.ANYTHING


def _is_instance(call: Invocation) -> Value:
    yes, no = conditions.split_by_type(call.frame, call.args.get(0), call.args.get(1))
    return v.ANY_BOOL if yes and no else v.TRUE if yes else v.FALSE


def _is_subclass(call: Invocation) -> Value:
    wanted = conditions.classes_in(call.args.get(1))
    answers: list[bool | None] = []
    for child in call.args.get(0):
        found = {conditions.is_subclass(call.frame, child, cls) for cls in wanted}
        answers.append(True if True in found else False if found == {False} else None)
    return conditions.as_bool(answers)


def _truth(call: Invocation) -> Value:
    answers = [conditions.truth(call.frame, atom, call.at) for atom in call.args.get(0)]
    return conditions.as_bool(answers or [False])


def _import_by_name(call: Invocation) -> Value:
    names = text_of(call.args.get(0, "name"))
    is_known = all(v.is_constant(name) and name.tag.strip(".") for name in names)
    if not is_known or call.label.endswith("__import__"):
        return v.unknown(v.SHARED)
    found = []
    for name in names:
        dotted = name.tag.lstrip(".")
        found.append(imports.import_module(call.frame, dotted, len(name.tag) - len(dotted)))
    return join_all(found)


def _variables(call: Invocation) -> Value:
    owner = call.args.get(0)
    mutation.forget_contents(call.frame, (owner,))
    marks = (
        v.marks_within(owner) & v.INHERITED if owner else v.SHARED * call.label.endswith("globals")
    )
    return v.marked((c.mapping({}, v.ANY_TEXT, v.ANYTHING),), marks)


HANDLERS: dict[str, Callable[[Invocation], Value | None]] = {
    "bool": _truth,
    "callable": _is_callable,
    "hasattr": _has_attribute,
    "is-async": _is_coroutine_function,
    "getattr": _get_attribute,
    "import": _import_by_name,
    "isinstance": _is_instance,
    "issubclass": _is_subclass,
    "setattr": _set_attribute,
    "super": _super,
    "type": _type,
    "vars": _variables,
}
