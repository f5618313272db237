"""Callables that the evaluator makes itself: wrappers, partials and decorators."""

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.inference import (
    attributes,
    calls,
    classes,
    instances,
    labels,
    mutation,
    registering,
    unresolved,
)
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Frame
from flake8_effects.inference.joins import join, join_all
from flake8_effects.inference.values import Atom, Value

_FUNCTIONS = (v.FUNCTION, v.WRAPPED, v.DESCRIPTOR, v.BOUND, v.METHOD, v.PARTIAL, v.CLASS)
_PROPERTY_SLOTS = {"getter": 0, "setter": 1, "deleter": 2}


def are_functions(value: Value) -> bool:
    return bool(value) and all(atom.kind in _FUNCTIONS for atom in value)


def wrapped(function: Value, additions: tuple[tuple[str, str], ...]) -> Value:
    """`function`, with (behaviour, label) pairs that happen at each call."""
    if not additions:
        return function
    return tuple(
        v.make(v.DESCRIPTOR, atom.tag, (wrapped(atom.parts[0], additions), *atom.parts[1:]))
        if atom.kind == v.DESCRIPTOR
        else v.make(v.WRAPPED, (classes.function_in(atom), additions), ((atom,),))
        for atom in function
    )


def call_wrapped(frame: Frame, atom: Atom, args: Args, at: int) -> Value:
    for broken in atom.parts[1] if len(atom.parts) > 1 else ():
        unresolved.note_broken(frame, broken, at)
    result = calls.call(frame, v.marked(atom.parts[0], atom.marks & v.OWNERSHIP), args, at)
    for behaviour, label in atom.tag[1]:
        if behaviour == "memoised":  # on the instance, so only a shared one keeps it
            owner = v.marks_within(args.get(0)) & v.OWNED
            behaviour, result = "housekeeping" if owner else "", v.marked(result, owner)
        elif behaviour == "housekeeping" and "cache" in label:  # one object for all callers
            result = v.marked(result, v.SHARED)
        if behaviour:
            frame.note(BEHAVIOURS[behaviour], label, at)
    return result


def call_partial(frame: Frame, atom: Atom, args: Args, at: int) -> Value:
    function, (items,), (keywords,) = (v.marked(p, atom.marks & v.OWNERSHIP) for p in _flat(atom))
    named = {str(key): v.part_of(keywords, held) for key, held in c.entries_of(keywords).items()}
    more = join(keywords.parts[-1], args.more)
    whole = Args(c.owned_items(items, items.parts) + args.items, named | args.keywords, more)
    return calls.call(frame, function, whole, at)


def _flat(partial: Atom) -> tuple[Value, Value, Value]:
    """A partial's parts, which widening may have made unknown."""
    function, items, keywords = partial.parts
    is_whole = [atom.kind for atom in items + keywords] == [v.SEQ, v.MAP]
    if is_whole:
        return function, items, keywords
    return function, c.many("tuple", v.ANYTHING), (c.mapping({}, v.ANY_TEXT, v.ANYTHING),)


def call(frame: Frame, atom: Atom, args: Args, at: int) -> Value:
    name, first = atom.tag, args.get(0)
    if isinstance(name, tuple):  # a library's decorator, called with its options
        if not atom.parts or are_functions(first):
            return wrapped(first, name)
        result = calls.call_if_given(frame, atom.parts[0], args, at)
        return join(wrapped(first, name), result)
    if name == "wraps":
        origin = classes.first_function(atom.parts[0])
        wrappers = (v.make(v.WRAPPED, (origin, ()), ((each,),)) for each in first)
        return tuple(labels.passed_on(atom.parts[0], w) for w in wrappers) if origin else first
    if name in _PROPERTY_SLOTS:
        return join_all(
            _with_accessor(each, _PROPERTY_SLOTS[name], first) for each in atom.parts[0]
        )
    if name == "abstract":
        function = classes.function_in(atom.parts[1][0])
        return unresolved.call_abstract(frame, function, at) if function else v.ANYTHING
    if name.startswith("object."):
        return _object_method(frame, atom, args, at)
    if name in ("tool", "dispatcher", "claim"):
        return registering.apply(frame, atom, first, at)
    return unresolved.call(frame, v.ANYTHING[0], args, at)


def _with_accessor(descriptor: Atom, slot: int, function: Value) -> Value:
    if descriptor.kind != v.DESCRIPTOR or len(descriptor.parts) < len(_PROPERTY_SLOTS):
        return v.ANYTHING
    parts = list(descriptor.parts)
    parts[slot] = function
    return (v.with_parts(descriptor, tuple(parts)),)


def _object_method(frame: Frame, method: Atom, args: Args, at: int) -> Value:
    """A method that `super()` finds outside the project."""
    (owner, *_), rest = method.parts
    if method.tag == "object.__new__":
        cls = owner.tag if owner.kind == v.CLASS else owner.tag[0]
        return v.one(v.OBJECT, (cls, ()), (), v.UNTRACKED)
    if method.tag == "object.__init__" and owner.kind == v.OBJECT:
        made = instances.initialise(frame, owner, rest, args, at)
        receiver = frame.scope.parameters[:1]
        if made != (owner,) and receiver and frame.env.get(receiver[0]) == (owner,):
            mutation.replace(frame, (owner,), [made[0]], ["name", receiver[0]])
    if method.tag == "object.__setattr__":
        name = v.only_text(args.get(0)) or "*"
        attributes.store(frame, owner, ["attr", ["name", "self"], name, at], name, args.get(1), at)
    return v.NOTHING if "init" in method.tag else v.ANYTHING
