"""From a root's graph of calls to its findings, each with its shortest chain."""

from collections.abc import Hashable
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
    TemporaryMade,
)
from flake8_effects.inference.solver.nodes import Edge, Node
from flake8_effects.inference.symbols.scopes import ClassScope, Scope
from flake8_effects.results import Behaviour, Place, Qualifier, RawFinding, qualified
from flake8_effects.taxonomy import Effect, SideEffectClass

_GUESSED = Qualifier.HOUSEKEEPING | Qualifier.GUESSED
_PERHAPS = Behaviour(
    (), SideEffectClass.INDETERMINATE, Qualifier.UNRESOLVED, True, "in a method that may be run"
)
_PERHAPS_LOCAL = qualified(_PERHAPS, Qualifier.AT_WORST_LOCAL)
_PERHAPS_A_READ = _PERHAPS._replace(
    side_effect_class=SideEffectClass.READ_ONLY, qualifiers=Qualifier.UNCERTAIN
)
_RESTING_ON_ARGUMENTS = (
    "counter",
    "countdown",
    "cache-entry",
    "made-once",
    "rate-limiter",
    "lazy-singleton",
    "memo",
    "token-kept",
    "temporary-file",
    "fixed-temporary-file",
    "unique-temporary-file",
)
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


class _Shown(NamedTuple):
    """A judged fact. Numbers stand for what would be slow to hash on every walk."""

    behaviour: Behaviour
    place: Place
    kind: int  # the same for equal behaviours
    identity: int  # the same where only one need be shown


class _View(NamedTuple):
    """A node's own facts and calls, in one context."""

    facts: list[_Shown]
    calls: list[tuple["_Visit", Place]]
    useful: dict[Assumption, None]
    scopes: set[Scope]  # its own, and those that it calls
    reads: set[tuple[str, Scope]]
    given_input: set[str]
    made: set[bool]


class _Visit:
    """A node in one context. There is one object for each, so it hashes by identity."""

    __slots__ = ("context", "node", "view")

    def __init__(self, node: Node, context: _Context) -> None:
        self.node = node
        self.context = context
        self.view: _View | None = None


class Walker:
    """Most nodes look the same from every root, so what one walk has worked out is kept."""

    def __init__(self) -> None:
        self._visits: dict[tuple[Node, _Context], _Visit] = {}
        self._surroundings: dict[Node, housekeeping.Surroundings] = {}
        self._numbers: dict[Hashable, int] = {}

    def forget(self, questions: int) -> None:
        self._surroundings = {}
        self._visits = {
            key: visit for key, visit in self._visits.items() if not visit.node.mask & questions
        }

    def summarise(self, root: Node, subject: Scope, is_served: bool) -> Summary:
        """`subject` is the function that chains start from."""
        start = _Visit(root, _Context(is_served=is_served))
        chains: dict[_Visit, tuple[Place, ...]] = {start: ()}  # the calls that lead to each
        visits = [start]
        kept: dict[int, RawFinding] = {}
        room: dict[int, int] = {}
        useful: dict[Assumption, None] = {}
        whole = WholeCall(subject)
        for visit in visits:
            view, above = visit.view, chains[visit]
            if view is None or subject in view.scopes:
                view = self._viewed(visit.node, visit.context, subject)
                visit.view = visit.view if subject in view.scopes else view
            if visit.node.scope is subject:
                above = ()
                whole.answer.update(visit.node.value)
            if view.reads or view.given_input or view.useful or view.made:
                whole.reads |= view.reads
                whole.given_input |= view.given_input
                whole.made |= view.made
                useful |= view.useful
            for behaviour, place, kind, identity in view.facts:
                if identity not in kept and (left := room.get(kind)) != 0:
                    room[kind] = (left or _most_kept(behaviour)) - 1
                    kept[identity] = RawFinding(behaviour, (*above, place))
            for callee, place in view.calls:
                if callee not in chains:
                    chains[callee] = (*above, place)
                    visits.append(callee)
        findings = _reconsidered(list(kept.values()), whole)
        return Summary(findings, [place_in(each.scope, each.at) for each in useful])

    def _viewed(self, node: Node, context: _Context, subject: Scope) -> _View:
        view, scope = _View([], [], {}, {node.scope}, set(), set(), set()), node.scope
        around = self._surroundings.setdefault(node, housekeeping.Surroundings(node))
        within = cache(partial(_within, around, context))  # many have the same circumstances
        for fact in node.facts:
            if context.is_served and isinstance(fact.change, Presumption):
                continue
            if isinstance(fact.change, FileInput):
                view.given_input.add(fact.change.path)
                continue
            if isinstance(fact.change, TemporaryMade):
                if not housekeeping.is_made_to_keep(scope, within(fact.circumstances).excuses):
                    view.made.add(fact.change.has_a_path)
                continue
            if isinstance(fact.change, MemoryRead):
                view.reads.add((fact.label.rpartition(".")[2], scope))
                if fact.change.is_own or scope.module.package:
                    continue
            if behaviour := _judged(around, fact, within(fact.circumstances), subject, view.useful):
                view.facts.append(self._shown(behaviour, fact, scope, context.inside))
        for edge in node.edges:
            callee, at, circumstances = edge
            if callee.has_facts:
                inner = _entering(node, edge, within(circumstances), subject)
                crossing = circumstances.crossing
                name = crossing.label if crossing else _call_name(callee.scope)
                visit = self._visits.setdefault((callee, inner), _Visit(callee, inner))
                view.calls.append((visit, place_in(scope, at, name)))
                view.scopes.add(callee.scope)
        return view

    def _shown(
        self, behaviour: Behaviour, fact: Fact, scope: Scope, inside: dependencies.Inside | None
    ) -> _Shown:
        numbers = self._numbers
        kind = numbers.setdefault(behaviour, len(numbers))
        key = (kind, fact.label, None if _most_kept(behaviour) == _MOST_HARMLESS else scope)
        if inside:  # one of a kind for each of the project's calls
            key = (kind, inside.crossing.label, inside.crossing.caller)
        place = place_in(scope, fact.at, fact.label)
        return _Shown(behaviour, place, kind, numbers.setdefault(key, len(numbers)))


def _reconsidered(findings: list[RawFinding], whole: WholeCall) -> list[RawFinding]:
    """Nearest first, and each judged again in the light of the others."""
    behaviours = dict.fromkeys([finding.behaviour for finding in findings])
    whole.take_in(behaviours)
    readings = Readings(behaviours)
    final = {each: whole.reconsidered(readings.reconsidered(each)) for each in behaviours}
    findings.sort(key=lambda finding: len(finding.chain))
    return [RawFinding(final[behaviour], chain) for behaviour, chain in findings]


def _entering(caller: Node, edge: Edge, context: _Context, subject: Scope) -> _Context:
    excuses = housekeeping.for_callee(caller, edge, context.excuses, subject)
    inside = dependencies.entered(context.inside, edge.node, edge.circumstances)
    return _Context(context.assumptions, excuses, context.is_implicit, inside, context.is_served)


def _within(
    around: housekeeping.Surroundings, context: _Context, circumstances: Circumstances
) -> _Context:
    if circumstances is PLAIN:
        return context
    assumptions, assumption = context.assumptions, circumstances.assumption
    if assumption and assumption not in assumptions:
        assumptions = outermost((*assumptions, assumption))
    excuses = housekeeping.within(around, context.excuses, circumstances)
    is_implicit = context.is_implicit or circumstances.is_implicit
    return _Context(assumptions, excuses, is_implicit, context.inside, context.is_served)


def _judged(
    around: housekeeping.Surroundings,
    fact: Fact,
    context: _Context,
    subject: Scope,
    useful: dict[Assumption, None],
) -> Behaviour | None:
    node = around.node
    is_vouched = fact.label == "assumed" and fact.behaviour.side_effect_class.is_speculatable()
    if context.is_implicit and not is_vouched:
        is_a_read = isinstance(fact.change, MemoryRead) or _only_looks(fact.behaviour)
        behaviour = qualified(fact.behaviour, Qualifier.UNCERTAIN) if is_a_read else _perhaps(fact)
    else:
        behaviour = housekeeping.judged(around, fact, context.excuses, node.scope is subject)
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


def _perhaps(fact: Fact) -> Behaviour:
    behaviour = fact.behaviour
    # Such code is followed by types alone, which proves nothing of a command.
    if behaviour.side_effect_class is SideEffectClass.READ_ONLY and not behaviour.is_a_command:
        return _PERHAPS_A_READ
    is_local = behaviour.side_effect_class is SideEffectClass.MUTATES_LOCAL
    is_plain_write = is_local and behaviour.effects == (Effect.WRITE,) and not behaviour.open_ended
    return _PERHAPS_LOCAL if is_plain_write or behaviour.is_at_worst_local else _PERHAPS


def _only_looks(behaviour: Behaviour) -> bool:
    is_read_only = behaviour.side_effect_class is SideEffectClass.READ_ONLY
    return is_read_only and not behaviour.open_ended and set(behaviour.effects) <= {Effect.READ}


def _without_its_arguments(behaviour: Behaviour) -> Behaviour:
    """Which parts the caller picks was forgotten, and with it the proof that they are harmless."""
    if behaviour.rule in _RESTING_ON_ARGUMENTS:
        return qualified(behaviour, Qualifier.GUESSED)
    if behaviour.is_a_command and behaviour.side_effect_class.is_speculatable():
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
