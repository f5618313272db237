"""Applying the catalog's models to calls and attributes."""

import re

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.model import Argument, Attribute, Condition
from flake8_effects.inference import (
    annotations,
    attributes,
    calls,
    classes,
    classifiers,
    conditions,
    contexts,
    expressions,
    hooks,
    intrinsics,
    mutation,
    shapes,
    unresolved,
)
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Frame
from flake8_effects.inference.invocation import Invocation
from flake8_effects.inference.joins import join, join_all, repeat
from flake8_effects.inference.texts import text_of
from flake8_effects.inference.values import Atom, Value

_BUILTIN_TYPES = frozenset(
    f"builtins.{name}" for name in ("str", "bytes", "int", "float", "list", "dict", "set", "tuple")
)
_TYPE_NAMES = {v.NONE: "None", v.BOOL: "bool", v.NUMBER: "int", v.STR: "str", v.MAP: "dict"}


def is_modelled(frame: Frame, module: str, name: str) -> bool:
    owner, _, short = frame.solver.catalog.canonical(f"{module}.{name}").rpartition(".")
    return has_member(frame, owner, short)


def has_member(frame: Frame, owner: str, name: str) -> bool:
    catalog = frame.solver.catalog
    return bool(catalog.calls(owner, name) or catalog.attribute(owner, name))


def member_of_module(frame: Frame, module: Atom, name: str, at: int) -> Value:
    dotted = f"{module.tag}.{name}"
    catalog = frame.solver.catalog
    owner, _, short = catalog.canonical(dotted).rpartition(".")
    attribute = catalog.attribute(owner, short)
    if attribute:
        return _attribute_value(frame, attribute, dotted, None, at)
    return v.one(v.REF, dotted) if dotted.count(".") < 12 else v.one(v.FOREIGN, module.tag)


def member_of_object(frame: Frame, owner: str, atom: Atom, name: str, at: int) -> Value:
    catalog = frame.solver.catalog
    if catalog.calls(owner, name):
        return v.one(v.METHOD, (owner, name), ((atom,),))
    attribute = catalog.attribute(owner, name)
    if attribute:
        return _attribute_value(frame, attribute, f"{owner}.{name}", atom, at)
    return unresolved.member(atom, name)


def _attribute_value(
    frame: Frame, attribute: Attribute, label: str, owner: Atom | None, at: int
) -> Value:
    for name in attribute.does:
        if name != "pure":
            frame.note(BEHAVIOURS[name], label, at)
    if attribute.value is not None:
        return v.marked(v.constant(attribute.value), shapes.marks_named(attribute.marks, 0))
    marks = owner.marks & (v.INHERITED | v.READ_ONLY) if owner else v.SHARED
    value = shapes.of_attribute(frame, attribute.type, owner, at)
    if owner and any(atom.tag == owner.tag for atom in value):
        marks &= ~v.TEMPORARY  # a temporary folder's parent is not temporary
    return v.marked(value, shapes.marks_named(attribute.marks, marks))


def call_function(frame: Frame, atom: Atom, args: Args, at: int) -> Value:
    catalog = frame.solver.catalog
    dotted = catalog.canonical(atom.tag)
    owner, _, name = dotted.rpartition(".")
    label = atom.tag.removeprefix("builtins.")
    result = call_model(frame, owner, name, None, args, at, label)
    if result is not None:
        return result
    if owner in _BUILTIN_TYPES and args.items:  # such as str.lower, called unbound
        kinds = annotations.instance_of(frame, v.make(v.REF, owner))
        receiver = annotations.narrow(args.get(0), kinds)
        return calls.call(frame, attributes.read(frame, receiver, name, at), args.rest(1), at)
    if not catalog.is_owner(dotted):
        return unresolved.call(frame, atom, args, at)
    if "builtins.BaseException" not in catalog.ancestors(dotted):
        unresolved.call(frame, atom, args, at)
    return annotations.instance_of(frame, atom)


def call_method(frame: Frame, owner: str, name: str, receiver: Atom, args: Args, at: int) -> Value:
    result = call_model(frame, owner, name, receiver, args, at)
    if result is None:
        return unresolved.call(frame, v.make(v.FOREIGN, owner, (), v.REMOTE), args, at)
    return result


def call_model(
    frame: Frame, owner: str, name: str, receiver: Atom | None, args: Args, at: int, label: str = ""
) -> Value | None:
    """None where the catalog has no model."""
    entries = frame.solver.catalog.calls(owner, name)
    if not entries:
        return None
    label = label or f"{owner}.{name}"
    result: Value = ()
    for entry in entries:
        invocation = Invocation(frame, entry, label, receiver, args, at)
        answers = [_holds(invocation, condition) for condition in entry.when]
        if False not in answers:
            result = join(result, _apply(invocation))
            if None not in answers:
                return result
    unresolved.note(frame, label, at)
    return join(result, v.ANYTHING)


def _holds(invocation: Invocation, condition: Condition) -> bool | None:
    answers = {
        _passes(invocation.frame, atom, condition) for atom in invocation.find(condition.argument)
    }
    return answers.pop() if len(answers) == 1 else None


def _passes(frame: Frame, atom: Atom, condition: Condition) -> bool | None:
    test, operand = condition.test, condition.operand
    is_absent = atom.kind in (v.ABSENT, v.NONE)
    if test == "given":
        # An argument that is written but not understood is taken to be there.
        return is_absent is not operand
    if test == "chosen":
        return bool(atom.inner & v.INPUT) is operand
    if test == "truthy":
        answer = False if is_absent else conditions.truth(frame, atom)
        return None if answer is None else answer is operand
    if atom.kind == v.ABSENT:
        return False
    if test == "type":
        return is_of_type(frame, atom, operand)  # type: ignore[arg-type]
    if test == "equals":
        return _equals_any(atom, operand)  # type: ignore[arg-type]
    texts = [text.tag for text in text_of((atom,))]
    found = {
        bool(re.search(str(operand), text)) or (v.is_exact_text(text) and None) for text in texts
    }
    return True if found == {True} else False if found == {None} else None


def _equals_any(atom: Atom, options: tuple[object, ...]) -> bool | None:
    answers = {conditions.equals(atom, v.constant(option)[0]) for option in options}
    return True if True in answers else None if None in answers else False


def is_of_type(frame: Frame, atom: Atom, wanted: tuple[str, ...]) -> bool | None:
    catalog = frame.solver.catalog
    if atom.kind == v.LIBRARY:
        names = list(catalog.ancestors(atom.tag))
    elif atom.kind == v.OBJECT:
        names = list(classes.library_bases(frame, atom.tag[0]))
    elif atom.kind == v.STR and atom.marks & v.BYTES:
        names = ["bytes"]
    elif atom.kind in _TYPE_NAMES or atom.kind == v.SEQ:
        names = [_TYPE_NAMES.get(atom.kind, atom.tag), *["float"] * (atom.kind == v.NUMBER)]
    else:
        return None if atom.kind in (v.UNKNOWN, v.DATA, v.FOREIGN, v.REF) else False
    return any(
        catalog.canonical(name).removeprefix("builtins.") in names
        or catalog.canonical(name) in names
        for name in wanted
    )


def _apply(invocation: Invocation) -> Value:
    entry = invocation.entry
    if entry.returns.name == "decorator":
        return intrinsics.transparent_decorator(invocation)
    if entry.does != ("pure",) and not contexts.wants_only_a_value(invocation.frame):
        classifiers.note_behaviours(invocation)
    for argument in entry.calls:
        _call_back(invocation, argument)
    for argument in entry.changes:
        _change(invocation, argument)
    intrinsic = entry.options.get("intrinsic")
    if intrinsic not in intrinsics.ONLY_HOLDING:
        _hand_over(invocation)
    result = intrinsics.run(str(intrinsic), invocation) if intrinsic else None
    return shapes.of_call(invocation) if result is None else result


def _hand_over(invocation: Invocation) -> None:
    """A library may convert, compare, iterate over, read or write any object that it is given."""
    entry, args = invocation.entry, invocation.args
    is_passed_on = entry.stores or (entry.passing and entry.passing[-1].name == "rest")
    wanted = hooks.SPECIAL if is_passed_on else hooks.STREAM
    for value in (*args.items, *args.keywords.values(), args.more):
        hooks.may_run(invocation.frame, value, invocation.at, wanted)


def _call_back(invocation: Invocation, argument: Argument) -> None:
    callee = v.present(invocation.find(argument))
    if argument.keywords == ("*",):
        callee = tuple(atom for atom in callee if atom.kind >= v.FUNCTION)
    if not callee:
        return
    passing, args = invocation.entry.passing, calls.ANY_ARGUMENTS
    if passing is not None:
        fixed = tuple(
            shapes.evaluate(invocation, s) or v.ANYTHING for s in passing if s.name != "rest"
        )
        args = Args(fixed)
        if len(fixed) < len(passing):
            rest = invocation.args.rest(0 if argument.position is None else argument.position + 1)
            keywords = {k: held for k, held in rest.keywords.items() if k not in argument.keywords}
            args = Args(fixed + rest.items, keywords, rest.more)
    result = calls.call_if_given(invocation.frame, callee, args, invocation.at)
    for cls in (atom for atom in callee if atom.kind == v.CLASS):
        if any(
            base.partition(".")[0] == invocation.label.partition(".")[0]
            for base in classes.library_bases(invocation.frame, cls.tag)
        ):
            attributes.run_overrides(invocation.frame, result, "[!_]*", invocation.at)
    invocation.called = join(invocation.called, result)


def _change(invocation: Invocation, argument: Argument) -> None:
    frame, form = invocation.frame, invocation.form_of(argument)
    before = v.present(invocation.find(argument))
    stored = join_all(v.present(invocation.find(each)) for each in invocation.entry.stores)
    how = invocation.label.rpartition(".")[2]
    hooks.may_run(frame, before, invocation.at, hooks.CHANGING)
    after = []
    for atom in before:
        if atom.marks & v.OWNED:
            marks = mutation.marks_of(atom) | classifiers.scratch_marks(frame, atom)
            mutation.note_change(
                frame,
                marks,
                form or ["name", invocation.label.rpartition(".")[0]],
                invocation.at,
                how=how,
                given=invocation.args,
            )
        elif atom.kind == v.LIBRARY and stored:
            atom = v.with_parts(atom, (join(atom.parts[0], stored), atom.parts[1]))
        elif atom.kind in (v.SEQ, v.MAP):
            atom = _refilled(invocation, atom)
        after.append(atom)
    is_whole = form and form[0] == "name" and frame.env.get(form[1]) == before
    mutation.replace(frame, before, after, form if is_whole else None)


def _refilled(invocation: Invocation, container: Atom) -> Atom:
    """A list or a dict that may have lost anything, and gained what the call was given."""
    if container.kind == v.MAP:
        return c.without_entry(c.with_entry(container, v.ANYTHING, v.ANYTHING), v.ANYTHING)
    given = invocation.args.rest(1).everything()
    lists = (container, *[atom for atom in given if atom.kind == v.SEQ])
    held = join(expressions.elements(invocation.frame, lists, invocation.at), given)
    return v.with_parts(container, (repeat(held),) if held else ())
