"""The intrinsics that build containers, or walk them."""

from collections.abc import Callable

from flake8_effects.catalog.model import Argument
from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import elements_of, is_run, join_all, repeat
from flake8_effects.inference.domain.origins import State
from flake8_effects.inference.heuristics import lazy_init
from flake8_effects.inference.interpreter import conversions
from flake8_effects.inference.interpreter.conversions import elements, items
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.lookup import changing_state
from flake8_effects.inference.lookup.changing_state import Changing
from flake8_effects.inference.objects import (
    attributes,
    calls,
    container_methods,
    mutation,
    named_tuples,
)
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import last_name


def _collection(kind: k.SequenceKind) -> Callable[[Invocation], Value]:
    def build(call: Invocation) -> Value:
        given = call.args.get(0, "iterable")
        if kind == "iterator" and len(call.args.items) == 2:  # iter(function, sentinel)
            return c.many(kind, calls.call(call.frame, given, Args(), call.at))
        if kind == "iterator" and v.of_kind(given, k.Vague) and call.is_dropped:
            given = tuple(atom for atom in given if not isinstance(atom, k.Vague))
        made = c.sequence(kind, items(call.frame, given, call.at) if given else (), call.site)
        is_plain = kind == "iterator" and given and all(map(_is_built_here, given))
        evicts = m.only_if(v.given(call.args.get(1, "maxlen")), m.EVICTS)
        if evicts or (kind == "iterator" and not call.frame.solver.purpose.runs_setup_code):
            made = (c.unordered(made[0]),)
        return v.marked(made, evicts | m.only_if(is_plain, m.RUNS_NO_CODE))

    return build


def _is_built_here(atom: Atom) -> bool:
    """What is only declared as a sequence may be a generator."""
    return type(atom) is k.Sequence and atom.kind != "iterator" and bool(atom.sites)


def _reordered(call: Invocation) -> Value:
    found = items(call.frame, call.args.get(0), call.at)
    held = elements_of(found)
    call.called = calls.call_repeatedly(
        call.frame, call.args.get(None, "key"), Args((held or v.ANYTHING,)), call.at
    )
    if call.frame.solver.purpose.runs_setup_code:  # each tool is registered in any order
        return c.sequence("list", found, call.site)
    return c.many("list", held, call.site)


def _dict(call: Invocation) -> Value:
    empty = c.mapping({}, sites=call.site)
    return (container_methods.updated_by(call.frame, empty, call.args, call.at),)


def _default_dict(call: Invocation) -> Value:
    made = calls.call_if_given(call.frame, call.args.get(0), Args(), call.at)
    atom = c.mapping({}, v.ANYTHING, made or v.ANYTHING, call.site, m.FILLS)
    return (container_methods.updated_by(call.frame, atom, call.args.rest(1), call.at),)


def _from_keys(call: Invocation) -> Value:
    keys = elements(call.frame, call.args.get(0), call.at)
    return (c.mapping({}, keys, call.args.get(1) or v.NONE, call.site),)


def _enumerate(call: Invocation) -> Value:
    found = items(call.frame, call.args.get(0, "iterable"), call.at)
    pairs = [c.sequence("tuple", (v.ANY_NUMBER, elements_of((item,)))) for item in found]
    runs = [repeat(pair) if is_run(item) else pair for item, pair in zip(found, pairs, strict=True)]
    return c.sequence("iterator", runs)


def _zip(call: Invocation) -> Value:
    if not c.is_fixed(call.args.items):
        return c.many("iterator", c.many("tuple", v.unknown(call.args.derived())))
    columns = [items(call.frame, given, call.at) for given in call.args.items]
    if all(map(c.is_fixed, columns)):
        rows = zip(*columns, strict=False)
        return c.sequence("iterator", (c.sequence("tuple", row) for row in rows))
    row = (elements_of(each) or v.ANYTHING for each in columns)
    return c.many("iterator", c.sequence("tuple", row))


def _next(call: Invocation) -> Value:
    results = [call.args.get(1)]
    for atom in call.args.get(0):
        stepped = attributes.call_special(call.frame, atom, "__next__", (), call.at)
        if atom.marks & m.SHARED and atom.marks & m.SCRATCH:
            stepped = _counted(call, atom, stepped or elements(call.frame, (atom,), call.at))
        elif (
            atom.marks & m.OWNED
            and type(atom) is not k.Instance
            and not conversions.is_used_up(atom)
        ):
            form = call.form_of(Argument(0, ())) or forms.Name("an iterator")
            mutation.note_change(
                call.frame, atom.marks, form, call.at, None, "__next__", None, atom
            )
        results.append(stepped or elements(call.frame, (atom,), call.at))
    return join_all(results) or v.ANYTHING


def _counted(call: Invocation, counter: Atom, value: Value) -> Value:
    """`next` on an `itertools.count` steps it, and reads it."""
    frame, form = call.frame, call.form_of(Argument(0, ())) or forms.Name("a counter")
    mutation.note_change(
        frame, counter.marks, form, call.at, None, lazy_init.COUNTING, None, counter
    )
    state = State.of(frame.scope.module, last_name(form))
    changing_state.note_read(frame, Changing(state, frozenset({frame.scope})))
    return v.marked(value, m.TALLY)


def _named_tuple(call: Invocation) -> Value:
    return named_tuples.build((call.receiver,) if call.receiver else (), call.args, call.site)


def _length(call: Invocation) -> Value:
    for atom in call.args.get(0):
        attributes.call_special(call.frame, atom, "__len__", (), call.at)
    return v.ANY_NUMBER


HANDLERS: dict[str, Callable[[Invocation], Value | None]] = {
    "defaultdict": _default_dict,
    "dict": _dict,
    "enumerate": _enumerate,
    "fromkeys": _from_keys,
    "iterator": _collection("iterator"),
    "len": _length,
    "list": _collection("list"),
    "named-tuple": _named_tuple,
    "namespace": lambda call: v.marked(_dict(call), m.RECORD),
    "next": _next,
    "reorder": _reordered,
    "set": _collection("set"),
    "tuple": _collection("tuple"),
    "zip": _zip,
}
