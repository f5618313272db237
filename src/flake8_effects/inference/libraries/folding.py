"""The intrinsics that make one value out of many."""

from collections.abc import Callable

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import join, join_all
from flake8_effects.inference.domain.widening import widen
from flake8_effects.inference.interpreter.conversions import elements
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.objects import aliases, calls, unresolved
from flake8_effects.inference.solver.arguments import Args

_MOST_ROUNDS = 8


def _inner_elements(call: Invocation, groups: Value) -> Value:
    return elements(call.frame, groups, call.at) if groups else ()


def _flatten(call: Invocation) -> Value:
    groups = elements(call.frame, call.args.get(0), call.at)
    return c.many("iterator", _inner_elements(call, groups) or v.ANYTHING)


def _concatenate(call: Invocation) -> Value | None:
    """A sum of sequences is a new one, or the start itself where there is nothing to add."""
    start = call.args.get(1, "start")
    first = v.only(start, k.Sequence)
    groups = elements(call.frame, call.args.get(0), call.at) if first else ()
    if not first or not all(isinstance(each, k.Sequence | k.Vague) for each in groups):
        return None
    return join(start, c.many(first.kind, _inner_elements(call, (first, *groups)), call.site))


def _reduce(call: Invocation) -> Value:
    frame, function = call.frame, call.args.get(0)
    each = elements(frame, call.args.get(1), call.at) or v.ANYTHING
    initial = call.args.at(2, "initial")
    total = join(v.present(initial), each) if v.ABSENT in initial else initial
    for _ in range(_MOST_ROUNDS):
        seen, before = len(frame.changes), (function, total, each)
        result = calls.call(frame, function, Args((total, each)), call.at)
        function, grown, each = (widen(old, aliases.caught_up(frame, seen, old)) for old in before)
        total = widen(grown, join(grown, result))
        if (function, total, each) == before:
            return total
    unresolved.note(frame, "a callback that does not settle", call.at)
    return total


def _chain_map(call: Invocation) -> Value | None:
    """Assigning changes only the first mapping, but `maps` and `parents` lead to the others."""
    if not call.args.items or not c.is_fixed(call.args.items[:1]):
        return None
    behind = (
        v.marked(c.copied((atom,), call.site, deep=False), m.MAYBE_SHARED)
        if type(atom) is k.Mapping and atom.marks & m.OWNED
        else (atom,)
        for atom in call.args.rest(1).everything()
    )
    return join_all([call.args.get(0), *behind])


HANDLERS: dict[str, Callable[[Invocation], Value | None]] = {
    "chain-map": _chain_map,
    "concatenate": _concatenate,
    "flatten": _flatten,
    "reduce": _reduce,
}
