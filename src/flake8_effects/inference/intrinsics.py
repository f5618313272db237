"""Library calls whose result the evaluator works out itself. Models name them in `intrinsic`."""

import shlex
from collections.abc import Callable

from flake8_effects.catalog.holes import OPERAND
from flake8_effects.catalog.model import Argument
from flake8_effects.inference import (
    annotations,
    attributes,
    builtin_types,
    calls,
    control,
    definitions,
    expressions,
    guards,
    instances,
    mutation,
    natives,
    processes,
    reflection,
    registering,
    text_methods,
    unresolved,
)
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args
from flake8_effects.inference.invocation import Invocation
from flake8_effects.inference.joins import blur, elements_of, is_run, join_all, repeat
from flake8_effects.inference.texts import concatenate, text_of
from flake8_effects.inference.values import Value

# These keep an object or ask what it is, and run none of its methods unless they say so here.
ONLY_HOLDING = frozenset(
    {*reflection.HANDLERS, *registering.HANDLERS, "cast", "enter-context", "len", "partial"}
)


def run(name: str, call: Invocation) -> Value | None:
    """None leaves the result to the model's `returns`."""
    if name == "runs:run" and call.receiver and call.receiver.kind == v.LIBRARY:
        if call.receiver.marks & v.OWNED:  # what it was made to run is not known here
            unresolved.note(call.frame, call.label, call.at)
    elif name.startswith("runs:") and call.receiver:
        attributes.run_overrides(call.frame, (call.receiver,), name.removeprefix("runs:"), call.at)
    handler = _HANDLERS.get(name) or reflection.HANDLERS.get(name) or registering.HANDLERS.get(name)
    return handler(call) if handler else None


def transparent_decorator(call: Invocation) -> Value:
    additions = tuple((name, call.label) for name in call.entry.does if name != "pure")
    first = call.args.get(0)
    is_used = call.frame.setting.decorating and call.args.form
    if is_used or len(call.args.items) != 1:
        return v.one(v.NATIVE, additions)
    if natives.are_functions(first):
        return natives.wrapped(first, additions)
    # In `cache(os.remove)` and `retry(OSError)`, only the next call shows which it was.
    return v.one(v.NATIVE, additions, (first,))


def _collection(tag: str) -> Callable[[Invocation], Value]:
    def build(call: Invocation) -> Value:
        given = call.args.get(0, "iterable")
        if tag == "iterator" and len(call.args.items) == 2:  # iter(function, sentinel)
            return c.many(tag, calls.call(call.frame, given, Args(), call.at))
        items = expressions.items(call.frame, given, call.at) if given else ()
        return c.sequence(tag, items, call.frame.site(call.at))

    return build


def _reordered(call: Invocation) -> Value:
    items = expressions.items(call.frame, call.args.get(0), call.at)
    held = elements_of(items)
    calls.call_if_given(
        call.frame, call.args.get(None, "key"), Args((held or v.ANYTHING,)), call.at
    )
    if call.frame.solver.is_discovering:  # each tool is registered in any order
        return c.sequence("list", items, call.frame.site(call.at))
    return c.many("list", held, call.frame.site(call.at))


def _dict(call: Invocation) -> Value:
    empty = c.mapping({}, sites=call.frame.site(call.at))
    return (builtin_types.updated_by(call.frame, empty, call.args, call.at),)


def _namespace(call: Invocation) -> Value:
    return v.marked(_dict(call), v.RECORD)


def _default_dict(call: Invocation) -> Value:
    made = calls.call_if_given(call.frame, call.args.get(0), Args(), call.at)
    atom = c.mapping({}, v.ANYTHING, made or v.ANYTHING, call.frame.site(call.at))
    return (builtin_types.updated_by(call.frame, atom, call.args.rest(1), call.at),)


def _from_keys(call: Invocation) -> Value:
    keys = expressions.elements(call.frame, call.args.get(0), call.at)
    return (c.mapping({}, keys, call.args.get(1) or v.NOTHING, call.frame.site(call.at)),)


def _enumerate(call: Invocation) -> Value:
    items = expressions.items(call.frame, call.args.get(0, "iterable"), call.at)
    pairs = [c.sequence("tuple", (v.ANY_NUMBER, elements_of((item,)))) for item in items]
    runs = [repeat(pair) if is_run(item) else pair for item, pair in zip(items, pairs, strict=True)]
    return c.sequence("iterator", runs)


def _zip(call: Invocation) -> Value:
    if not c.is_fixed(call.args.items):
        return c.many("iterator", c.many("tuple", v.unknown(call.args.derived())))
    columns = [expressions.items(call.frame, given, call.at) for given in call.args.items]
    if all(map(c.is_fixed, columns)):
        return c.sequence(
            "iterator", (c.sequence("tuple", row) for row in zip(*columns, strict=False))
        )
    return c.many(
        "iterator", c.sequence("tuple", (elements_of(each) or v.ANYTHING for each in columns))
    )


def _next(call: Invocation) -> Value:
    results = [call.args.get(1)]
    for atom in call.args.get(0):
        if atom.marks & v.OWNED and atom.kind != v.OBJECT:  # it is one step further afterwards
            form = call.form_of(Argument(0, ())) or ["name", "an iterator"]
            mutation.note_change(call.frame, atom.marks, form, call.at, how=guards.COUNTING)
        stepped = attributes.call_special(call.frame, atom, "__next__", (), call.at)
        results.append(stepped or expressions.elements(call.frame, (atom,), call.at))
    return join_all(results) or v.ANYTHING


def _length(call: Invocation) -> Value:
    for atom in call.args.get(0):
        attributes.call_special(call.frame, atom, "__len__", (), call.at)
    return v.ANY_NUMBER


def _text(call: Invocation) -> Value:
    given = call.args.get(0, "object")
    texts = expressions.as_text(call.frame, given, call.at) if given else v.constant("")
    return tuple(dict.fromkeys(v.with_marks(atom, atom.marks & ~v.BYTES) for atom in texts))


def _representation(call: Invocation) -> Value:
    return blur(expressions.as_text(call.frame, call.args.get(0), call.at))


def _serialised(call: Invocation) -> Value:
    """JSON text that remembers what it holds, for when it is sent."""
    given = call.args.get(0, "obj")
    (text,) = v.any_text(call.args.derived())
    is_message = any(atom.kind == v.MAP and atom.size < 200 for atom in given)
    return (v.with_parts(text, (given,)),) if is_message else (text,)


def _split_command(call: Invocation) -> Value:
    options = []
    for atom in text_of(call.args.get(0, "s")):
        try:
            words = text_methods.words(shlex.split(atom.tag), atom.marks)
        except ValueError:
            words = (repeat(v.any_text(atom.marks)),)
        options.append(c.sequence("list", words, call.frame.site(call.at)))
    return join_all(options)


def _quoted_segment(call: Invocation) -> Value | None:
    """Quoting leaves a plain word as it is, and in a URL that word may be the verb."""
    words = call.args.get(0, "string")
    is_plain = all(a.kind == v.STR and a.tag.isascii() and a.tag.isidentifier() for a in words)
    return words if words and is_plain else None


def _quoted(value: Value) -> Value:
    if is_run(value):
        return repeat(_quoted(elements_of((value,))))
    quoted = [shlex.quote(a.tag) if v.is_constant(a) else OPERAND for a in text_of(value)]
    return join_all(v.one(v.STR, text, (), v.marks_within(value) & v.DERIVED) for text in quoted)


def _join_command(call: Invocation) -> Value:
    items = expressions.items(call.frame, call.args.get(0), call.at)
    return text_methods.joined(v.constant(" "), tuple(map(_quoted, items)))


def _join_path(call: Invocation) -> Value:
    items = call.args.items
    absolute = [
        n for n, item in enumerate(items) if any(a.kind == v.STR and a.tag[:1] == "/" for a in item)
    ]
    return text_methods.joined(v.constant("/"), items[absolute[-1] if absolute else 0 :])


def _join_url(call: Invocation) -> Value:
    return concatenate(
        [text_of(call.args.get(0, "base")), v.constant("/"), text_of(call.args.get(1, "url"))]
    )


def _partial(call: Invocation) -> Value:
    args = call.args
    keywords = c.mapping(args.keywords, v.ANY_TEXT if args.more else (), args.more)
    return v.one(
        v.PARTIAL, None, (args.get(0), c.sequence("tuple", args.rest(1).items), (keywords,))
    )


def _descriptor(tag: str) -> Callable[[Invocation], Value]:
    def build(call: Invocation) -> Value:
        args = call.args
        parts = (args.get(0, "fget"), args.get(1, "fset"), args.get(2, "fdel"))
        return v.one(v.DESCRIPTOR, tag, parts)

    return build


def _cached_property(call: Invocation) -> Value:
    getter = natives.wrapped(call.args.get(0), (("memoised", call.label),))
    return v.one(v.DESCRIPTOR, "property", (getter, (), ()))


def _field(call: Invocation) -> Value:
    factory = call.args.get(None, "default_factory", "factory")
    if factory:
        return v.one(v.NATIVE, "factory", (factory,))
    return call.args.get(0, "default") or v.ANYTHING


def _validate(call: Invocation) -> Value | None:
    receiver = call.receiver
    if receiver is None or receiver.kind not in (v.CLASS, v.OBJECT):
        return None
    cls = receiver.tag if receiver.kind == v.CLASS else receiver.tag[0]
    return instances.validated(call.frame, cls, call.args, call.at)


def _replace_fields(call: Invocation) -> Value:
    original = (call.receiver,) if call.receiver else call.args.get(0)
    results = []
    current = tuple(instances.as_it_is_now(call.frame, atom, call.at) for atom in original)
    for atom in instances.copied(current, call.frame.site(call.at), deep=False):
        if atom.kind == v.OBJECT:
            for name, value in call.args.keywords.items():
                atom = instances.with_field(atom, name, value)
        is_open = call.args.more or "update" in call.args.keywords
        made = blur((atom,)) if is_open else (atom,)
        if atom.kind == v.OBJECT and not call.receiver:  # it goes through the constructor again
            made = instances.run_validators(call.frame, made, call.at)
        results.append(made)
    return join_all(results)


def _request(call: Invocation) -> Value:
    """A request that is built now and sent later keeps its verb, its body and its URL."""
    held = c.sequence("tuple", (call.role("verb"), call.role("body")))
    name = call.frame.solver.catalog.canonical(call.entry.returns.name)
    return v.one(v.LIBRARY, name, (held, text_of(call.given("url"))), call.args.derived())


def _wait(call: Invocation) -> None:
    if call.receiver:
        processes.wait(call.frame, call.receiver.sites)


def _cast(call: Invocation) -> Value:
    value, form = call.args.get(1, "val"), call.args.form
    if form and form[2] and form[2][0][0] != "const":
        return annotations.narrowed(call.frame, value, form[2][0], call.frame.scope)
    return value


def _enter_context(call: Invocation) -> Value:
    entered = control.enter(call.frame, call.args.get(0), call.at)
    control.leave(call.frame, call.args.get(0), call.at)
    return entered or v.ANYTHING


def _copy(deep: bool) -> Callable[[Invocation], Value]:
    return lambda call: instances.copied(call.args.get(0), call.frame.site(call.at), deep)


_HANDLERS: dict[str, Callable[[Invocation], Value | None]] = {
    "cached-property": _cached_property,
    "cast": _cast,
    "classmethod": _descriptor("classmethod"),
    "copy": _copy(deep=False),
    "deepcopy": _copy(deep=True),
    "defaultdict": _default_dict,
    "dict": _dict,
    "enter-context": _enter_context,
    "enumerate": _enumerate,
    "field": _field,
    "fromkeys": _from_keys,
    "iterator": _collection("iterator"),
    "join-command": _join_command,
    "join-path": _join_path,
    "join-url": _join_url,
    "len": _length,
    "list": _collection("list"),
    "namespace": _namespace,
    "next": _next,
    "partial": _partial,
    "property": _descriptor("property"),
    "quote-segment": _quoted_segment,
    "quote-word": lambda call: _quoted(call.args.get(0, "s")),
    "reorder": _reordered,
    "replace-fields": _replace_fields,
    "repr": _representation,
    "request": _request,
    "serialise": _serialised,
    "set": _collection("set"),
    "single-dispatch": lambda call: definitions.with_overloads(call.frame, call.args.get(0)),
    "split-command": _split_command,
    "staticmethod": _descriptor("staticmethod"),
    "str": _text,
    "tuple": _collection("tuple"),
    "validate": _validate,
    "wait": _wait,
    "wraps": lambda call: v.one(v.NATIVE, "wraps", (call.args.get(0),)),
    "zip": _zip,
}
