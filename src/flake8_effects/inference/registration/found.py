"""Collecting what a run of set-up code registered, with where each claim stands."""

from collections.abc import Callable, Collection, Hashable
from functools import cache, partial
from typing import NamedTuple

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.libraries.gathering import FunctionsOf
from flake8_effects.inference.lookup.hierarchy import Definers
from flake8_effects.inference.lookup.registries import RegistryUse
from flake8_effects.inference.solver.facts import Registration
from flake8_effects.inference.solver.nodes import Node, reachable
from flake8_effects.inference.symbols.scopes import FunctionScope, Located, Position, Scope

_OVERRIDES = ("tool", "add_tool", "__init__", "decorator", "from_function")


class Found(NamedTuple):
    registration: Registration
    place: Position  # where the claim is reported
    start: Scope | None  # the function that was run for any arguments to find it
    through: frozenset[Scope]
    site: Located | None = None  # the statement that was run, outside any function

    @property
    def identity(self) -> Hashable:
        """The same however its set-up code was reached."""
        made = self.registration
        return made.kind, made.decorating or self.subject

    @property
    def subject(self) -> str | FunctionScope | None:
        """What tells it from other registrations."""
        if self.registration.kind in ("definition", "amendment"):
            return v.only_text(self.registration.name)
        return v.first_function(self.registration.handler)


def registrations(root: Node, start: Scope | None) -> list[Found]:
    if not root.registers:
        return []
    found, deferred = [], cache(partial(_deferred, root))
    pending: list[tuple[Node, FunctionScope | None, tuple[Position, ...]]] = [(root, None, ())]
    seen: set[tuple[Node, FunctionScope | None]] = set()
    for node, decorating, above in pending:
        for each in node.registrations:
            subject = decorating or each.decorating
            calls = (*above, Position(node.scope, each.at))
            place = Position(subject, subject.at) if subject else _claiming(deferred, each, calls)
            through = frozenset(call.scope for call in calls)
            found.append(Found(each._replace(decorating=subject), place, start, through))
        for callee, at, circumstances in node.edges:
            key = (callee, decorating or circumstances.decorating)
            if callee.registers and key not in seen:
                seen.add(key)
                pending.append((*key, (*above, Position(node.scope, at))))
    return found


def _claiming(
    deferred: Callable[[], Collection[FunctionScope | None]],
    registration: Registration,
    calls: tuple[Position, ...],
) -> Position:
    function = v.first_function(registration.handler)
    if function and function.form.decorators and function in deferred():
        return Position(function, function.at)
    outside = [call for call in calls if not _is_override(call.scope)]
    return (outside[1:] or calls)[-1]


def _is_override(scope: Scope) -> bool:
    return scope.name in _OVERRIDES and isinstance(scope, FunctionScope) and bool(scope.owner)


def _deferred(root: Node) -> set[FunctionScope | None]:
    """The functions that a decorator put in a registry, or in an object, which this root reads."""
    nodes = reachable(root)
    edges = (edge for node in nodes if isinstance(node.key, RegistryUse) for edge in node.edges)
    stored = {edge.circumstances.decorating for edge in edges if edge.node.registers}
    wrappers = (atom for node in nodes for atom in v.of_kind(node.value, k.Wrapped))
    tables = (a for node in nodes if isinstance(node.key, FunctionsOf) for a in node.value)
    stored |= {v.first_function(function) for table in tables for function in table.parts}
    return stored | {atom.origin for atom in wrappers if v.instance_behind(atom)}


def registrations_of(cls: Scope, root: Node) -> list[Found]:
    """A tool is asked for its name or function, and kept by its handler. A helper is not both."""
    keys = (node.key for node in reachable(root))
    is_asked = any(isinstance(key, Definers) and key.cls is cls for key in keys)
    found = registrations(root, None) if is_asked else []
    return [each for each in found if _keeps(each.registration.handler, cls)]


def _keeps(value: Value, cls: Scope, depth: int = 4) -> bool:
    return any(
        (type(atom) is k.Instance and atom.scope is cls)
        or (depth > 0 and any(_keeps(part, cls, depth - 1) for part in atom.parts))
        for atom in value
    )


def _has_unknown(value: Value, depth: int = 6) -> bool:
    return any(
        isinstance(atom, k.Unknown | k.Foreign)
        or atom.marks & m.UNTRACKED
        or (isinstance(atom, k.Text | k.Bool) and not v.is_constant(atom))
        or (depth > 0 and any(_has_unknown(part, depth - 1) for part in atom.parts))
        for atom in value
    )


def is_vague(found: Found) -> bool:
    made = found.registration
    if made.kind == "policy":  # its tools are known by their functions and classes alone
        return made.terms.reach == "served" or _has_unknown(v.of_kind(made.handler, k.Vague))
    shallow = (made.options, v.of_kind(made.hooks, k.Vague))
    return any(map(_has_unknown, (made.handler, made.name))) or any(
        _has_unknown(value, 1) for value in shallow
    )


def most_specific(found: list[Found]) -> list[Found]:
    """Drop what a function gave for any arguments, where its callers gave the real ones."""
    better: dict[tuple[Scope, bool], set[object]] = {}
    for each in found:
        # A function also registers through the closure that it returns.
        closures = (s for s in each.through if isinstance(s, FunctionScope) and not s.is_outermost)
        for scope in {*each.through, *(closure.parent for closure in closures)} - {each.start}:
            better.setdefault((scope, _is_about_others(each)), set()).add(each.subject)
    kept = []
    for each in found:
        others = better.get((each.start, _is_about_others(each))) if each.start else None
        function = v.first_function(each.registration.handler)
        wraps_unknown = function is not None and "wraps" in function.decorator_names
        is_named = not _has_unknown(each.registration.name) and not wraps_unknown
        if not others or (each.subject not in others and each.subject and is_named):
            kept.append(each)
    return kept


def _is_about_others(found: Found) -> bool:
    return found.registration.kind in ("policy", "amendment")
