"""From a model's `returns` to a value."""

from flake8_effects.catalog.holes import OPERAND
from flake8_effects.catalog.model import Attribute, Call, Shape
from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join, join_all
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.domain.strings import Texts, text, text_of
from flake8_effects.inference.interpreter.conversions import elements
from flake8_effects.inference.libraries import hosts, http, rows, waiting
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.libraries.kept_text import with_text
from flake8_effects.inference.libraries.lifespans import lifespan_state
from flake8_effects.inference.lookup import annotations
from flake8_effects.inference.objects import unresolved
from flake8_effects.inference.solver import child_processes
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame

_MARKS = {
    "random": m.RANDOM,
    "temporary": m.TEMPORARY,
    "common": m.COMMON,
    "read-only": m.READ_ONLY,
    "shared": m.SHARED,
    "scratch": m.SCRATCH,
    "no-dash": m.NO_DASH,
    "opened": m.OPENED,
}
_READING = Call((), Shape("unknown"), (), {}, (), (), (), None, (), {})
_PASSED_THROUGH = frozenset({"self", "arg", "default", "item", "model", "result", "lifespan"})
_OPENERS = ("open", "os-open")


def marks_named(names: tuple[str, ...], inherited: Marks) -> Marks:
    marks = inherited & ~m.OWNERSHIP if "fresh" in names else inherited
    if "temporary" in names:  # made by this call, wherever it lies
        marks &= ~m.COMMON
    for name in names:
        marks |= _MARKS.get(name, m.NONE)
    return marks


def of_attribute(
    frame: Frame, attribute: Attribute, owner: Atom | None, inherited: Marks, at: int
) -> Value:
    call = Invocation(frame, _READING, "", owner, Args(), at)
    value = v.marked(evaluate(call, attribute.type), marks_named(attribute.marks, inherited))
    return with_text(call, value, attribute.text, attribute.marks) if attribute.text else value


def of_call(call: Invocation) -> Value:
    entry = call.entry
    if entry.returns.name in ("None", "bool"):
        return annotations.SCALARS[entry.returns.name]
    value = evaluate(call, entry.returns, marks_named(entry.marks, _inherited(call)))
    if entry.returns.name in ("self", "arg") and entry.marks:
        value = tuple(
            atom if v.is_stateless(atom) else atom.with_marks(marks_named(entry.marks, atom.marks))
            for atom in value
        )
    if "lazy" in entry.marks:
        value = v.marked(value, m.ONE_SHOT | m.only_if(_is_of_scalars(call), m.RUNS_NO_CODE))
    if "borrows" in entry.marks and v.marks_within(call.args.everything()) & m.OWNED:
        value = v.marked(value, m.MAY_BORROW)
    if entry.text:
        value = with_text(call, value, entry.text, entry.marks)
    elif kept := call.given("keeps"):
        kept = hosts.addresses(kept) if kept == call.given("url") else kept
        value = join_all(_keeping(atom, text_of(kept), entry) for atom in value)
    elif "quoted" in entry.marks:
        value = join_all(_keeping(atom, (), entry) for atom in value)
    if entry.options.get("waits") is False and entry.does != ("command",):
        waiting.hand_off(call)
    elif entry.options.get("waits") is False:
        child_processes.start(call.frame, call.label, call.at, call.site)
        value = tuple(atom.remade(atom.parts, atom.marks, call.site) for atom in value)
    return value


def _is_of_scalars(call: Invocation) -> bool:
    """Whether a function computes its result from numbers and text alone."""
    is_computed = call.entry.does == ("pure",) and call.receiver is None
    return is_computed and all(isinstance(atom, k.Scalar) for atom in call.args.everything())


def _inherited(call: Invocation) -> Marks:
    """The marks that a result takes from its object and its arguments."""
    entry, receiver = call.entry, call.receiver
    first = (
        call.given("keeps")
        or call.given("target")
        or ((receiver,) if receiver else call.args.get(0))
    )
    # A writer is to its stream what the stream is to the program.
    wraps_a_stream = "opened" in entry.marks
    marks = m.only_if(first, m.TEMPORARY | m.READ_ONLY | m.only_if(wraps_a_stream, m.SCRATCH))
    for atom in first:
        marks &= atom.marks
    marks |= v.marks_within(first) & m.COMMON | m.only_if(http.signs_in(call), m.CREDENTIAL)
    if entry.does == ("pure",) or entry.does[0] in _OPENERS or entry.returns.name == "self":
        marks |= call.args.derived() | (receiver.inner & m.DERIVED if receiver else m.NONE)
    for stream in v.of_kind(call.given("target"), k.LibraryObject):
        if "io.Buffer" in call.frame.solver.catalog.ancestors(stream.type_name):
            marks |= stream.inner & m.DERIVED  # it gives back what it was filled with
    if receiver:
        marks |= receiver.marks & m.READ_ONLY
        # What is fetched or read is the caller's own; a part of an object is its owner's.
        if entry.does == ("pure",) and _gives_a_part(entry.returns, receiver):
            marks |= receiver.marks & m.OWNERSHIP
        if entry.does in (("pure",), ("read",)):
            marks |= receiver.marks & m.CREDENTIAL
    if "view" in entry.marks:
        marks |= _owners_of((*call.args.everything(), *filter(None, [receiver])))
    return marks | m.only_if(entry.does[0] in _OPENERS, m.OPENED)


def _owners_of(value: Value) -> Marks:
    marks = m.NONE
    for atom in value:
        marks |= atom.marks & m.OWNED
    return marks


def _may_be_a_part(call: Invocation) -> bool:
    """A result of which nothing is said may be a part of what was given, as `getitem` gives."""
    is_computed = call.entry.does in (("pure",), ()) and "fresh" not in call.entry.marks
    held = call.receiver.inner if call.receiver and not call.receiver.marks & m.OWNED else m.NONE
    owners = v.marks_within(call.args.everything()) & m.OWNED | held & (m.OWNED | m.MAY_BORROW)
    return is_computed and bool(owners)


def _gives_a_part(shape: Shape, receiver: Atom) -> bool:
    """Plain data that a method returns is built anew."""
    if shape.name == "|":
        return any(_gives_a_part(part, receiver) for part in shape.parts)
    return "." in shape.name or (shape.name == "unknown" and type(receiver) is k.LibraryObject)


def _keeping(atom: Atom, texts: Texts, entry: Call) -> Value:
    if type(atom) is k.LibraryObject:
        return (atom.keeping(text(OPERAND) if "quoted" in entry.marks else texts),)
    if type(atom) is not k.Text:
        return (atom,)
    if "quoted" in entry.marks:
        return text(OPERAND, atom.marks)
    return tuple(each.with_marks(each.marks | atom.marks) for each in texts)


def evaluate(call: Invocation, shape: Shape, marks: Marks = m.NONE) -> Value:
    name, entry = shape.name, call.entry
    if (name in annotations.SCALARS or name == "unknown") and _may_name_anything(call, name):
        marks &= ~m.TEMPORARY
    if name in annotations.SCALARS:
        return v.marked(annotations.SCALARS[name], marks & ~m.OWNERSHIP)
    if name in _PASSED_THROUGH:
        return _passed_through(call, shape)
    if name == "never":
        call.frame.stops += 1
        return ()
    if name in ("unknown", "decorator"):
        marks |= m.only_if(not marks & m.OWNED and _may_be_a_part(call), m.MAYBE_SHARED)
        return v.unknown(marks & m.INHERITED & ~m.TEMPORARY)
    if name == "|":
        return join_all(evaluate(call, part, marks) for part in shape.parts) or v.ANYTHING
    inner = marks
    if name in annotations.CONTAINERS and call.receiver and entry.does == ("pure",):
        inner |= call.receiver.marks & m.OWNERSHIP
    held = [evaluate(call, part, inner) or v.ANYTHING for part in shape.parts if part.name != "..."]
    if name == "tuple" and len(held) == len(shape.parts):
        return c.sequence("tuple", held)
    if name in annotations.CONTAINERS:
        (made,) = annotations.any_container(name, *held)
        own = m.only_if("view" in entry.marks, m.OWNED) | marks_named(entry.marks, m.NONE)
        return (made.remade(made.parts, marks & own & m.OWNERSHIP, call.site),)
    type_name = call.frame.solver.catalog.canonical(name)
    short = type_name.removeprefix("builtins.")
    if short in annotations.SCALARS or short in annotations.CONTAINERS:
        return evaluate(call, shape._replace(name=short), marks)
    made_object = k.LibraryObject(type_name, join_all(held), (), marks)
    is_mapped = any(part.name == "model" for part in shape.parts)
    return rows.as_instances(call.frame, made_object) if is_mapped else (made_object,)


def _may_name_anything(call: Invocation, shape: str) -> bool:
    """What is read out of a temporary file or database is not temporary itself."""
    entry = call.entry
    is_content = entry.does not in ((), ("pure",)) or shape == "data"
    is_same_path = shape == "str" and entry.does == ("read",) and call.given("keeps")
    is_made = "temporary" in entry.marks or any(name in entry.does for name in _OPENERS)
    return is_content and not is_same_path and not is_made


def _passed_through(call: Invocation, shape: Shape) -> Value:
    if shape.name == "result":
        return call.called or v.unknown(m.only_if(_may_be_a_part(call), m.MAYBE_SHARED))
    if shape.name == "lifespan":
        return lifespan_state(call.frame)
    if shape.name == "self":
        return (call.receiver,) if call.receiver else call.args.get(0)
    assert shape.argument is not None
    value = v.present(call.find(shape.argument))
    if shape.name == "arg":
        return value
    if shape.name == "default":
        return join(value, v.NONE) if v.ABSENT in call.find(shape.argument) else value
    if shape.name == "model":
        return rows.classes_in(value)
    if shape.argument.keywords == ("self",):
        return join_all(map(_held_by, value)) or v.ANYTHING
    return elements(call.frame, value, call.at) if value else v.ANYTHING


def _held_by(atom: Atom) -> Value:
    """Others can put anything in a shared object, unless an annotation says what it holds."""
    if type(atom) is not k.LibraryObject:
        return unresolved.part(atom)
    is_open = not atom.held or (atom.marks & m.OWNED and not atom.marks & m.INEXACT)
    return v.part_of(atom, join(atom.held, v.ANYTHING) if is_open else atom.held)
