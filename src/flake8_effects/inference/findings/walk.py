"""From a root's graph of calls to its findings, each with its shortest chain."""

from functools import cache, partial
from typing import NamedTuple

from flake8_effects.inference.findings.assumptions import assumed_away, goes_beyond, outermost
from flake8_effects.inference.heuristics import dependencies, housekeeping
from flake8_effects.inference.heuristics.excuses import Excuses
from flake8_effects.inference.heuristics.repeating import Readings
from flake8_effects.inference.heuristics.whole_call import WholeCall
from flake8_effects.inference.solver.facts import (
    PLAIN,
    Assumption,
    Circumstances,
    Fact,
    FileInput,
    MemoryRead,
    Presumption,
)
from flake8_effects.inference.solver.nodes import Node
from flake8_effects.inference.symbols.scopes import ClassScope, Scope
from flake8_effects.results import Behaviour, Place, Qualifier, RawFinding, qualified
from flake8_effects.taxonomy import Effect, SideEffectClass

_GUESSED = Qualifier.HOUSEKEEPING | Qualifier.GUESSED
_PERHAPS = Behaviour(
    (), SideEffectClass.INDETERMINATE, Qualifier.UNRESOLVED, True, "in a method that may be run"
)
_RESTING_ON_ARGUMENTS = ("counter", "lazy-singleton", "memo", "token-kept", "temporary-file")
_MOST_HARMLESS = 3
_MOST_UNKNOWN = 12
_MOST_GUESSED = 40
_MOST_OTHERS = 200


class Summary(NamedTuple):
    findings: list[RawFinding]
    useful_assumptions: list[Place]


class _Context(NamedTuple):
    """What the calls above a node say about it."""

    assumptions: tuple[Assumption, ...] = ()
    excuses: Excuses = Excuses()
    is_implicit: bool = False
    inside: dependencies.Inside | None = None
    is_served: bool = False


class _View(NamedTuple):
    """A node's own facts and calls, in one context."""

    facts: list[tuple[Behaviour, Place]]
    calls: list[tuple[tuple[Node, _Context], Place]]
    useful: dict[Assumption, None]
    scopes: set[Scope]  # its own, and those that it calls
    states_read: set[str]
    given_input: set[str]


class Walker:
    """Most nodes look the same from every root, so what one walk has worked out is kept."""

    def __init__(self) -> None:
        self._views: dict[tuple[Node, _Context], _View] = {}

    def forget(self, questions: int) -> None:
        self._views = {
            key: view for key, view in self._views.items() if not key[0].mask & questions
        }

    def summarise(self, root: Node, subject: Scope, is_served: bool) -> Summary:
        """`subject` is the function that chains start from."""
        # Each with the chain of calls that leads to it.
        start = (root, _Context(is_served=is_served))
        visits: list[tuple[tuple[Node, _Context], tuple[Place, ...]]] = [(start, ())]
        seen = {start}
        kept: dict[tuple[Behaviour, str, Scope | None], RawFinding] = {}
        room: dict[Behaviour, int] = {}
        useful: dict[Assumption, None] = {}
        whole = WholeCall(subject)
        for (node, context), above in visits:
            view = self._view(node, context, subject)
            if node.scope is subject:
                above = ()
                whole.answer.update(node.value)
            whole.states_read |= view.states_read
            whole.given_input |= view.given_input
            useful |= view.useful
            for behaviour, place in view.facts:
                if (left := room.get(behaviour)) == 0:
                    continue
                most = _most_kept(behaviour)
                key = (behaviour, place.call, None if most == _MOST_HARMLESS else node.scope)
                if context.inside:  # one of a kind for each of the project's calls
                    key = (behaviour, context.inside.crossing.label, context.inside.crossing.caller)
                if key not in kept:
                    room[behaviour] = (left or most) - 1
                    kept[key] = RawFinding(behaviour, (*above, place))
            for callee, place in view.calls:
                if callee not in seen:
                    seen.add(callee)
                    visits.append((callee, (*above, place)))
        whole.take_in(room)
        readings = Readings(room)
        findings = [
            RawFinding(whole.reconsidered(readings.reconsidered(behaviour)), chain)
            for behaviour, chain in sorted(kept.values(), key=lambda finding: len(finding.chain))
        ]
        return Summary(findings, [place_in(each.scope, each.at) for each in useful])

    def _view(self, node: Node, context: _Context, subject: Scope) -> _View:
        key = (node, context)
        view = self._views.get(key)
        if view is None or subject in view.scopes:
            view = _viewed(node, context, subject)
            if subject not in view.scopes:
                self._views[key] = view
        return view


def _viewed(node: Node, context: _Context, subject: Scope) -> _View:
    view, scope = _View([], [], {}, {node.scope}, set(), set()), node.scope
    within = cache(partial(_within, node, context))  # many have the same circumstances
    for fact in node.facts:
        if context.is_served and isinstance(fact.change, Presumption):
            continue
        if isinstance(fact.change, FileInput):
            view.given_input.add(fact.change.path)
            continue
        if isinstance(fact.change, MemoryRead):
            view.states_read.add(fact.label.rpartition(".")[2])
            if fact.change.is_own or scope.module.package:
                continue
        inner = within(fact.circumstances)
        if behaviour := _judged(node, fact, inner, subject, view.useful):
            view.facts.append((behaviour, place_in(scope, fact.at, fact.label)))
    for callee, at, circumstances in (edge for edge in node.edges if edge.node.has_facts):
        inner = within(circumstances)
        inner = inner._replace(
            excuses=housekeeping.for_callee(callee.scope, inner.excuses, subject),
            inside=dependencies.entered(context.inside, callee, circumstances),
        )
        name = circumstances.crossing.label if circumstances.crossing else _call_name(callee.scope)
        view.calls.append(((callee, inner), place_in(scope, at, name)))
        view.scopes.add(callee.scope)
    return view


def _within(node: Node, context: _Context, circumstances: Circumstances) -> _Context:
    if circumstances is PLAIN:
        return context
    assumptions, assumption = context.assumptions, circumstances.assumption
    if assumption and assumption not in assumptions:
        assumptions = outermost((*assumptions, assumption))
    excuses = housekeeping.within(node, context.excuses, circumstances)
    is_implicit = context.is_implicit or circumstances.is_implicit
    return _Context(assumptions, excuses, is_implicit, context.inside, context.is_served)


def _judged(
    node: Node, fact: Fact, context: _Context, subject: Scope, useful: dict[Assumption, None]
) -> Behaviour | None:
    is_vouched = fact.label == "assumed" and fact.behaviour.side_effect_class.is_speculatable()
    if context.is_implicit and not is_vouched:
        is_a_read = isinstance(fact.change, MemoryRead) or _only_looks(fact.behaviour)
        behaviour = qualified(fact.behaviour, Qualifier.UNCERTAIN) if is_a_read else _PERHAPS
    else:
        behaviour = housekeeping.judged(node, fact, context.excuses, node.scope is subject)
        if node.solver.precision.is_coarse:
            behaviour = _without_its_arguments(behaviour)
    if context.inside:
        behaviour = dependencies.judged(fact, behaviour, context.inside)
    for assumption in context.assumptions:
        if goes_beyond(behaviour, assumption):
            useful[assumption] = None
        behaviour = assumed_away(behaviour, assumption)._replace(rule="")
    is_nothing = behaviour.side_effect_class is SideEffectClass.PURE and not behaviour.effects
    return None if is_nothing and not behaviour.open_ended else behaviour


def _only_looks(behaviour: Behaviour) -> bool:
    is_read_only = behaviour.side_effect_class is SideEffectClass.READ_ONLY
    return is_read_only and not behaviour.open_ended and set(behaviour.effects) <= {Effect.READ}


def _without_its_arguments(behaviour: Behaviour) -> Behaviour:
    """Which parts the caller picks was forgotten, and with it the proof that they are harmless."""
    if behaviour.rule in _RESTING_ON_ARGUMENTS:
        return qualified(behaviour, Qualifier.GUESSED)
    is_command = Effect.EXECUTE in behaviour.effects or Effect.SPAWN in behaviour.effects
    if is_command and behaviour.side_effect_class.is_speculatable():
        untold = behaviour._replace(
            side_effect_class=SideEffectClass.INDETERMINATE, open_ended=True
        )
        return qualified(untold, Qualifier.PROBABLY_READS)
    return (
        qualified(behaviour, Qualifier.OPEN_HOST)
        if Effect.NETWORK in behaviour.effects
        else behaviour
    )


@cache
def _most_kept(behaviour: Behaviour) -> int:
    """How many findings of one behaviour are worth showing. All that accuse are, for baselines."""
    qualifiers = behaviour.qualifiers
    is_unknown = qualifiers & (Qualifier.UNRESOLVED | Qualifier.PROBABLY_READS)
    if is_unknown or qualifiers & _GUESSED == _GUESSED:
        return _MOST_UNKNOWN
    if qualifiers & Qualifier.GUESSED:
        return _MOST_GUESSED
    only_reads = behaviour.side_effect_class.is_speculatable() and behaviour.effects <= (
        Effect.READ,
    )
    return _MOST_HARMLESS if only_reads or qualifiers & Qualifier.HOUSEKEEPING else _MOST_OTHERS


def place_in(scope: Scope, at: int, call: str = "") -> Place:
    return Place(scope.module.path, scope.unit, at if at > 0 else scope.at, call)


def _call_name(scope: Scope) -> str:
    return (
        f"{scope.parent.name}.{scope.name}" if isinstance(scope.parent, ClassScope) else scope.name
    )
