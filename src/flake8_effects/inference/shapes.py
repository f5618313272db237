"""From a model's `returns` to a value."""

from flake8_effects.catalog.holes import OPERAND
from flake8_effects.catalog.model import Call, Shape
from flake8_effects.inference import annotations, expressions, processes, registering, unresolved
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Frame
from flake8_effects.inference.invocation import Invocation
from flake8_effects.inference.joins import join, join_all
from flake8_effects.inference.texts import text_of
from flake8_effects.inference.values import Atom, Value

_MARKS = {
    "random": v.RANDOM,
    "temporary": v.TEMPORARY,
    "common": v.COMMON,
    "read-only": v.READ_ONLY,
    "shared": v.SHARED,
    "scratch": v.SCRATCH,
}
_READING = Call((), Shape("unknown"), (), {}, (), (), (), None, (), {})
_PASSED_THROUGH = frozenset({"self", "arg", "item", "result", "lifespan"})
_OPENERS = ("open", "os-open")


def marks_named(names: tuple[str, ...], inherited: int) -> int:
    marks = inherited & ~v.OWNERSHIP if "fresh" in names else inherited
    if "temporary" in names:  # made by this call, wherever it lies
        marks &= ~v.COMMON
    for name in names:
        marks |= _MARKS.get(name, 0)
    return marks


def of_attribute(frame: Frame, shape: Shape, owner: Atom | None, at: int) -> Value:
    return evaluate(Invocation(frame, _READING, "", owner, Args(), at), shape)


def of_call(call: Invocation) -> Value:
    entry = call.entry
    if entry.returns.name in ("None", "bool"):
        return annotations.SCALARS[entry.returns.name]
    marks = marks_named(entry.marks, _inherited(call))
    value = evaluate(call, entry.returns, marks)
    if entry.returns.name in ("self", "arg") and entry.marks:
        own = marks_named(entry.marks, 0)
        value = tuple(
            v.with_marks(a, marks_named(entry.marks, a.marks) | own) if a.kind > v.BROKEN else a
            for a in value
        )
    if kept := call.given("keeps"):
        value = join_all(_keeping(atom, text_of(kept), entry) for atom in value)
    elif "quoted" in entry.marks:
        value = join_all(_keeping(atom, (), entry) for atom in value)
    if entry.options.get("waits") is False:
        sites = processes.start(call.frame, call.label, call.at)
        value = tuple(v.make(a.kind, a.tag, a.parts, a.marks, sites) for a in value)
    return value


def _inherited(call: Invocation) -> int:
    """The marks that a result takes from its object and its arguments."""
    entry, receiver = call.entry, call.receiver
    first = (
        call.given("keeps")
        or call.given("target")
        or ((receiver,) if receiver else call.args.get(0))
    )
    marks = v.TEMPORARY | v.READ_ONLY if first else 0
    for atom in first:
        marks &= atom.marks
    marks |= v.marks_within(first) & v.COMMON
    if entry.does == ("pure",) or entry.does[0] in _OPENERS or entry.returns.name == "self":
        marks |= call.args.derived() | (receiver.inner & v.DERIVED if receiver else 0)
    if receiver:
        marks |= receiver.marks & v.READ_ONLY
        # What is fetched or read is the caller's own; a part of an object is its owner's.
        if entry.does == ("pure",) and _gives_a_part(entry.returns, receiver):
            marks |= receiver.marks & v.OWNERSHIP
    return marks | (v.OPENED if entry.does[0] in _OPENERS else 0)


def _gives_a_part(shape: Shape, receiver: Atom) -> bool:
    """Plain data that a method returns is built anew."""
    if shape.name == "|":
        return any(_gives_a_part(part, receiver) for part in shape.parts)
    return "." in shape.name or (shape.name == "unknown" and receiver.kind == v.LIBRARY)


def _keeping(atom: Atom, texts: Value, entry: Call) -> Value:
    if atom.kind == v.LIBRARY:
        kept = v.one(v.STR, OPERAND) if "quoted" in entry.marks else texts
        return (v.with_parts(atom, (atom.parts[0], kept)),)
    if atom.kind != v.STR:
        return (atom,)
    if "quoted" in entry.marks:
        return v.one(v.STR, OPERAND, (), atom.marks)
    return tuple(v.with_marks(text, text.marks | atom.marks) for text in texts)


def evaluate(call: Invocation, shape: Shape, marks: int = 0) -> Value:
    name = shape.name
    is_content = call.entry.does not in ((), ("pure",)) or name == "data"
    if (
        name in (*annotations.SCALARS, "unknown")
        and is_content
        and "temporary" not in call.entry.marks
    ):
        # What is read out of a temporary file or database may name anything.
        is_same_path = name == "str" and call.entry.does == ("read",) and call.given("keeps")
        marks = (
            marks if is_same_path or set(call.entry.does) & set(_OPENERS) else marks & ~v.TEMPORARY
        )
    if name in annotations.SCALARS:
        return v.marked(annotations.SCALARS[name], marks & ~v.OWNERSHIP)
    if name in _PASSED_THROUGH:
        return _passed_through(call, shape)
    if name == "never":
        return ()
    if name in ("unknown", "decorator"):
        return v.unknown(marks & v.INHERITED & ~v.TEMPORARY)
    if name == "|":
        return join_all(evaluate(call, part, marks) for part in shape.parts) or v.ANYTHING
    inner = marks
    if name in annotations.CONTAINERS and call.receiver and call.entry.does == ("pure",):
        inner |= call.receiver.marks & v.OWNERSHIP
    held = [evaluate(call, part, inner) or v.ANYTHING for part in shape.parts if part.name != "..."]
    if name == "tuple" and len(held) == len(shape.parts):
        return c.sequence("tuple", held)
    if name in annotations.CONTAINERS:
        (made,) = annotations.any_container(name, *held)
        return (v.make(made.kind, made.tag, made.parts, 0, call.frame.site(call.at)),)
    type_name = call.frame.solver.catalog.canonical(name)
    short = type_name.removeprefix("builtins.")
    if short in annotations.SCALARS or short in annotations.CONTAINERS:
        return evaluate(call, shape._replace(name=short), marks)
    return v.one(v.LIBRARY, type_name, (join_all(held), ()), marks)


def _passed_through(call: Invocation, shape: Shape) -> Value:
    if shape.name == "result":
        return call.called or v.ANYTHING
    if shape.name == "lifespan":
        return registering.lifespan_state(call.frame)
    if shape.name == "self":
        return (call.receiver,) if call.receiver else call.args.get(0)
    assert shape.argument is not None
    value = v.present(call.find(shape.argument))
    if shape.name == "arg":
        return value
    if shape.argument.keywords == ("self",):
        return join_all(map(_held_by, value)) or v.ANYTHING
    return expressions.elements(call.frame, value, call.at) if value else v.ANYTHING


def _held_by(atom: Atom) -> Value:
    """Others can put anything in a shared object, unless an annotation says what it holds."""
    if atom.kind != v.LIBRARY:
        return unresolved.part(atom)
    held = atom.parts[0]
    if not held or (atom.marks & v.OWNED and not atom.marks & v.INEXACT):
        held = join(held, v.ANYTHING)
    return v.part_of(atom, held)
