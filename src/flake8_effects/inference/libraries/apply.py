"""Applying the catalog's models to calls and attributes."""

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.model import Argument, Attribute, Origin
from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join, join_all, repeat
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.domain.refinement import refine
from flake8_effects.inference.interpreter.conversions import elements
from flake8_effects.inference.libraries import (
    callbacks,
    conditions,
    decorators,
    effects,
    files,
    intrinsics,
    results,
)
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.lookup import annotations
from flake8_effects.inference.objects import (
    aliases,
    attributes,
    calls,
    implicit_calls,
    mutation,
    unresolved,
)
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.project.questions import ModelEntry
from flake8_effects.syntax import forms

_BUILTIN_TYPES = frozenset(
    f"builtins.{name}" for name in ("str", "bytes", "int", "float", "list", "dict", "set", "tuple")
)
_LONGEST_NAME = 12  # parts


def is_modelled(frame: Frame, module: str, name: str) -> bool:
    catalog = frame.solver.catalog
    owner, _, short = catalog.canonical(f"{module}.{name}").rpartition(".")
    return bool(catalog.calls(owner, short) or catalog.attribute(owner, short))


def member_of_module(frame: Frame, module: k.LibraryName, name: str, at: int) -> Value:
    dotted = f"{module.dotted}.{name}"
    catalog = frame.solver.catalog
    owner, _, short = catalog.canonical(dotted).rpartition(".")
    if attribute := catalog.attribute(owner, short):
        return _attribute_value(frame, attribute, dotted, None, at)
    return (
        k.LibraryName(dotted) if dotted.count(".") < _LONGEST_NAME else k.Foreign(module.dotted),
    )


def member_of_object(frame: Frame, owner: str, atom: Atom, name: str, at: int) -> Value:
    catalog = frame.solver.catalog
    if catalog.calls(owner, name):
        return (k.LibraryMethod(owner, name, (atom,)),)
    if attribute := catalog.attribute(owner, name):
        overridden = implicit_calls.as_a_subclass(frame, atom, name, None, at)
        return join(overridden, _attribute_value(frame, attribute, f"{owner}.{name}", atom, at))
    hooked = call_model(frame, owner, "__getattr__", atom, Args((v.constant(name),)), at)
    return hooked or unresolved.member(atom, name, unresolved.longest_chain(frame))


def _attribute_value(
    frame: Frame, attribute: Attribute, label: str, owner: Atom | None, at: int
) -> Value:
    _note_origin(frame, attribute.origin)
    for name in attribute.does:
        if name != "pure":
            frame.note(BEHAVIOURS[name], label, at)
    if isinstance(attribute.value, str | int | float):
        return v.marked(v.constant(attribute.value), results.marks_named(attribute.marks, m.NONE))
    marks = m.of_parts(owner.marks) | owner.marks & m.READ_ONLY if owner else m.SHARED
    if type(owner) is k.LibraryObject and attribute.type.name == owner.type_name:
        marks &= ~m.TEMPORARY  # a temporary folder's parent is not temporary
    return results.of_attribute(frame, attribute, owner, marks, at)


def call_function(frame: Frame, atom: k.LibraryName, args: Args, at: int) -> Value:
    catalog = frame.solver.catalog
    dotted = catalog.canonical(atom.dotted)
    owner, _, name = dotted.rpartition(".")
    result = call_model(frame, owner, name, None, args, at, atom.dotted.removeprefix("builtins."))
    if result is not None:
        return result
    if args.items and not _BUILTIN_TYPES.isdisjoint((owner, *catalog.ancestors(owner))):
        return _call_unbound(frame, owner, name, args, at)
    if name == "__new__" and (classes := v.of_kind(args.get(0), k.Class)) == args.get(0) != ():
        package, _, short = owner.rpartition(".")
        if call_model(frame, package, short, None, args.rest(1), at) is not None:
            borrows = m.only_if(v.marks_within(args.rest(1).everything()) & m.OWNED, m.MAY_BORROW)
            return join_all(v.any_instance(a.scope, a.marks & m.INEXACT | borrows) for a in classes)
    if not catalog.is_owner(dotted):
        return unresolved.call(frame, atom, args, at)
    if "builtins.BaseException" not in catalog.ancestors(dotted):
        unresolved.call(frame, atom, args, at)
    return annotations.instance_of(frame, atom)


def _call_unbound(frame: Frame, owner: str, name: str, args: Args, at: int) -> Value:
    """As `str.lower(text)` is, or `dict.clear(self)` in an override."""
    receiver = refine(args.get(0), annotations.instance_of(frame, k.LibraryName(owner)))
    methods = join_all(
        attributes.inherited(frame, atom, owner, name, at)
        if type(atom) is k.Instance
        else attributes.read(frame, (atom,), name, at)
        for atom in receiver
    )
    rest = args.rest(1)
    if args.form and args.form.arguments:
        first, *others = args.form.arguments
        rest.form = forms.Call(forms.Attribute(first, name, at), others, args.form.keywords, at)
    return calls.call(frame, methods, rest, at)


def call_model(
    frame: Frame, owner: str, name: str, receiver: Atom | None, args: Args, at: int, label: str = ""
) -> Value | None:
    """None where the catalog has no model."""
    entries = frame.solver.catalog.calls(owner, name)
    overridden = implicit_calls.as_a_subclass(frame, receiver, name, args, at)
    if not entries:
        return None
    label = label or f"{owner}.{name}"
    result = overridden
    is_likely_settled = False
    for entry in entries:
        call = Invocation(frame, entry, label, receiver, args, at)
        answers = [conditions.holds(call, condition) for condition in entry.when]
        if False in answers:
            continue
        # As in `time.gmtime(untyped)`, which reads the clock only if it is given None.
        may_only_read = is_likely_settled and entry.does == ("read",)
        if may_only_read or (entry.does == ("append",) and conditions.rests_on_a_splat(call)):
            with implicit_calls.perhaps(frame):
                result = join(result, _apply(call))
        else:
            result = join(result, _apply(call))
        if None not in answers:
            return result
        is_likely_settled = all(conditions.is_presumed(call, each) for each in entry.when)
    unresolved.note(frame, label, at)
    return join(result, v.ANYTHING)


def _note_origin(frame: Frame, origin: Origin | None) -> None:
    if origin:
        frame.ask(ModelEntry(*origin))


def _apply(call: Invocation) -> Value:
    entry = call.entry
    _note_origin(call.frame, entry.origin)
    if entry.returns.name == "decorator":
        return decorators.transparent(call)
    if entry.does != ("pure",) and call.frame.solver.wants_effects:
        effects.note_behaviours(call)
    for argument in entry.calls:
        callbacks.call_back(call, argument)
    for argument in entry.changes:
        _change(call, argument)
    intrinsic = entry.options.get("intrinsic")
    if intrinsic not in intrinsics.ONLY_HOLDING:
        callbacks.hand_over(call)
    result = intrinsics.run(str(intrinsic), call) if intrinsic else None
    result = results.of_call(call) if result is None else result
    callbacks.use_results(call, result)
    return result


def _change(call: Invocation, argument: Argument) -> None:
    frame, form = call.frame, call.form_of(argument)
    before = v.present(call.find(argument))
    stored = join_all(v.present(call.find(each)) for each in call.entry.stores)
    implicit_calls.may_run(frame, before, call.at, implicit_calls.CHANGING)
    after, named = [], files.variables(call, "write")
    for atom in before:
        if atom.marks & m.OWNED:
            marks = mutation.marks_of(atom) | _scratch_marks(frame, atom)
            target = form or forms.Name(call.label.rpartition(".")[0])
            is_an_option = argument.position is None and argument.keywords != ("self",)
            how = "write" if is_an_option else call.name
            mutation.note_change(frame, marks, target, call.at, None, how, call.args, atom, named)
        elif type(atom) is k.LibraryObject and stored:
            atom = atom.holding(join(atom.held, stored))
        elif isinstance(atom, k.Container):
            atom = _refilled(call, atom)
        after.append(atom)
    is_whole = type(form) is forms.Name and frame.env.get(form.id) == before
    aliases.replace(frame, before, after, form if is_whole else None)


def _scratch_marks(frame: Frame, atom: Atom) -> Marks:
    """SCRATCH for a type, such as a lock, whose constructor marks it so."""
    if type(atom) is not k.LibraryObject:
        return m.NONE
    owner, _, name = atom.type_name.rpartition(".")
    constructors = frame.solver.catalog.calls(owner, name)
    return m.only_if(any("scratch" in each.marks for each in constructors), m.SCRATCH)


def _refilled(call: Invocation, container: k.Container) -> Atom:
    """A list or a dict that may have lost anything, and gained what the call was given."""
    if isinstance(container, k.Mapping):
        return c.without_entry(c.with_entry(container, v.ANYTHING, v.ANYTHING), v.ANYTHING)
    given = call.args.rest(1).everything()
    held = join(elements(call.frame, (container, *v.of_kind(given, k.Sequence)), call.at), given)
    return container.with_parts((repeat(held),) if held else ())
