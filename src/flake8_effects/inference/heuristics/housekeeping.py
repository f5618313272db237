"""The one stage that rules on housekeeping. Each ruling names its rule."""

import os
import re
from functools import cached_property

from flake8_effects.catalog import housekeeping_names
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.heuristics import (
    lazy_init,
    memory_doubts,
    memory_rules,
    model_rules,
    pacing,
    records,
    storage_rules,
)
from flake8_effects.inference.heuristics.excuses import Excuses, excused, proven
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.solver.facts import (
    Circumstances,
    Fact,
    FileChange,
    MemoryChange,
    MemoryRead,
    TemporaryChange,
)
from flake8_effects.inference.solver.nodes import CallKey, Edge, Node, callees
from flake8_effects.inference.symbols.dataflow import variables_in
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope, Scope
from flake8_effects.results import MUTATING, Behaviour, Housekeeping, Qualifier
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import forms_in

_CLOCK = re.compile(r"time\.|.*\.(now|utcnow|time)$")
_SETTLED = Qualifier.HOUSEKEEPING | Qualifier.GUESSED


class Surroundings:
    """What a node's other facts, and those of its callees, say about each of its own."""

    def __init__(self, node: Node) -> None:
        self.node = node

    @cached_property
    def role(self) -> memory_rules.Role:
        facts = self.node.facts
        if any(memory_rules.filled_by(fact) in fact.circumstances.unset for fact in facts):
            return "loader"
        return "timer" if any([_CLOCK.match(fact.label) for fact in facts]) else ""

    @cached_property
    def checks_an_age(self) -> bool:
        """Whether it stores a time, and branches on that state."""
        changes = (each.change for each in self.node.facts if isinstance(each.change, MemoryChange))
        stamps = {each.name for each in changes if memory_rules.notes_a_moment(each)}
        scope = self.node.scope
        tests = [branch.test for branch in forms_in(scope.body, forms.Branch)] if stamps else []
        return any(not stamps.isdisjoint(variables_in(scope, test)) for test in tests)

    def limits_a_rate(self, change: MemoryChange) -> bool:
        scope, facts, name = self.node.scope, self.node.facts, change.name
        if not memory_rules.notes_the_time(change) or any("random" in f.label for f in facts):
            return False
        helpers = {each.scope.name for each in callees(self.node) if name in _states_read(each)}
        sleeps = {fact.at for fact in facts if fact.label.endswith(".sleep")}
        logs = {f.at for f in facts if f.behaviour.housekeeping is Housekeeping.LOGGING}
        is_a_reading = pacing.stores_a_reading(scope, change.target)
        return is_a_reading and pacing.only_sleeps_by(scope, {name, *helpers}, sleeps, logs)

    @cached_property
    def filled_nearby(self) -> set[str | None]:
        called = set(callees(self.node))
        near = called.union([self.node], *map(callees, called))
        return {memory_rules.filled_by(f) for each in near for f in each.facts if f.change}

    @cached_property
    def files_changed_at(self) -> dict[int, list[FileChange]]:
        """For each call, the paths that it may be given."""
        found: dict[int, list[FileChange]] = {}
        for fact in self.node.facts:
            if isinstance(fact.change, FileChange):
                found.setdefault(fact.at, []).append(fact.change)
        return found


def _states_read(node: Node) -> set[str]:
    return {f.label.rpartition(".")[2] for f in node.facts if isinstance(f.change, MemoryRead)}


def judged(around: Surroundings, fact: Fact, excuses: Excuses, is_subject: bool) -> Behaviour:
    node, behaviour = around.node, _ruled(around, fact, excuses, is_subject)
    # What a dependency keeps for itself is no tool's work.
    if behaviour.qualifiers & _SETTLED != Qualifier.HOUSEKEEPING or node.scope.module.package:
        return behaviour
    if behaviour.rule == "model":
        return model_rules.questioned(node, behaviour, fact, excuses)
    if isinstance(fact.change, MemoryChange):
        return memory_doubts.questioned(
            node, behaviour, fact.change, fact.circumstances.unset, excuses
        )
    return behaviour


def _ruled(around: Surroundings, fact: Fact, excuses: Excuses, is_subject: bool) -> Behaviour:
    node, behaviour, change = around.node, fact.behaviour, fact.change
    if isinstance(change, MemoryChange):
        if not is_subject and around.limits_a_rate(change):
            return proven("rate-limiter", Housekeeping.COUNTERS, behaviour)
        role: memory_rules.Role = "" if is_subject else around.role
        return memory_rules.judged(
            fact, change, excuses, role or ("refresher" if around.checks_an_age else "")
        )
    if isinstance(change, TemporaryChange):
        if change.is_certain:
            rule = "temporary-file" if change.is_on_disk else "temporary-database"
            return storage_rules.recast("temporary-file", rule, behaviour)
        rule = "command-on-a-temporary-path"
        return excused(rule, Housekeeping.TEMPORARY_FILES, behaviour, is_listed=True)
    if behaviour.side_effect_class not in MUTATING:
        return _with_less_doubt(node, fact, excuses, is_subject)
    on_disk = change if isinstance(change, FileChange) else None
    if on_disk:
        behaviour = storage_rules.by_its_path(behaviour, on_disk, excuses)
    if behaviour.qualifiers & _SETTLED:
        return behaviour if behaviour.rule else behaviour._replace(rule="model")
    others = around.files_changed_at[fact.at] if on_disk else []
    may_be_temporary = any(map(storage_rules.is_temporary, others))
    if on_disk and may_be_temporary and storage_rules.is_nameless(on_disk):
        return storage_rules.perhaps_temporary("path-may-be-temporary", behaviour)
    is_a_tally = not is_subject and _adds_to_what_it_read(node, behaviour)
    return storage_rules.with_an_excuse(behaviour, on_disk, others, excuses, is_a_tally)


def _with_less_doubt(node: Node, fact: Fact, excuses: Excuses, is_subject: bool) -> Behaviour:
    """What is built once, or started when it cannot be reached, is set up from settings."""
    behaviour = fact.behaviour
    is_named = behaviour.qualifiers & Qualifier.MUTATING_NAME
    gives_up = excuses.is_on_error and fact.label.endswith("().cancel")  # on a future, timed out
    if is_named and (gives_up or (not is_subject and _stores_housekeeping(node, fact.at))):
        return _unresolved(behaviour, Qualifier.MUTATING_NAME)
    if not excuses.filling and not (excuses.is_on_error and behaviour.is_a_command):
        return behaviour
    doubts = behaviour.qualifiers & Qualifier.MUTATING_NAME
    given = node.key.arguments if isinstance(node.key, CallKey) else ()
    is_own = not any(v.marks_within(value) & m.INPUT for value in given)
    if is_own and not any(target.chosen for target in behaviour.targets):
        doubts |= behaviour.qualifiers & Qualifier.RUNTIME
    return _unresolved(behaviour, doubts) if doubts else behaviour


def _stores_housekeeping(node: Node, at: int) -> bool:
    """Whether an unmodelled call stores what a variable names as credentials, a cache or a log."""
    scope = node.scope
    stored = (
        set(variables_in(scope, last))
        for call in forms_in(scope.body, forms.Call)
        if type(call.callee) is forms.Attribute and call.callee.at == at
        if housekeeping_names.is_storing(call.callee.name)
        for last in call.arguments[-1:]
    )
    given = node.key.arguments if isinstance(node.key, CallKey) else ()
    pairs = zip(scope.parameters, given, strict=False)
    chosen = {name for name, value in pairs if any(map(memory_rules.is_the_callers, value))}
    return any(
        names.isdisjoint(chosen) and any(map(housekeeping_names.kind_of_storage, names))
        for names in stored
    )


def _unresolved(behaviour: Behaviour, doubts: Qualifier) -> Behaviour:
    qualifiers = behaviour.qualifiers & ~doubts | Qualifier.UNRESOLVED
    return behaviour._replace(qualifiers=qualifiers, open_ended=True)


def _adds_to_what_it_read(node: Node, behaviour: Behaviour) -> bool:
    """Whether a function reads a file, adds, writes it back, and gives nothing to its caller."""
    if node.value != v.NONE or not behaviour.targets:
        return False
    read = behaviour.targets[0]._replace(access="read")
    return any(read in fact.behaviour.targets for fact in node.facts) and _adds(node.scope)


@memoised
def _adds(scope: Scope) -> bool:
    steps = [*forms_in(scope.body, forms.Operation), *forms_in(scope.body, forms.AugAssign)]
    return any(
        isinstance(s, forms.Operation | forms.AugAssign) and s.operator == "+" for s in steps
    )


def is_made_to_keep(scope: Scope, excuses: Excuses) -> bool:
    """Whether what is made here is a singleton, or the result of a memoised function."""
    decorators = scope.decorator_names if isinstance(scope, FunctionScope) else ()
    is_memoised = any(housekeeping_names.is_among(each, "memoising") for each in decorators)
    return is_memoised or bool(excuses.filling)


def within(around: Surroundings, excuses: Excuses, circumstances: Circumstances) -> Excuses:
    unset = circumstances.unset
    if unset and not excuses.filling:
        filling = frozenset(unset).intersection(around.filled_nearby)
        forced = filling and filling & lazy_init.forced(around.node.scope)
        excuses = excuses._replace(filling=filling, forced=forced)
    if lazy_init.PATH in unset:
        excuses = excuses._replace(lacks_a_path=True)
    return excuses._replace(is_on_error=True) if circumstances.is_on_error else excuses


def for_callee(caller: Node, edge: Edge, excuses: Excuses, subject: Scope) -> Excuses:
    callee = edge.node.scope
    if callee is subject:  # perhaps under a decorator that logs
        return Excuses()
    if not callee.module.package and not caller.scope.module.package:
        excuses = excuses._replace(
            records=records.handed_to(edge.node, caller, edge.at, excuses.records)
        )
    if callee.name == "__init__":
        excuses = excuses._replace(is_constructing=True)
    named = None if excuses.named else named_for(callee)
    return excuses._replace(named=named) if named else excuses


@memoised
def named_for(scope: Scope) -> Housekeeping | None:
    owner = scope.parent.name if isinstance(scope.parent, ClassScope) else ""
    module = os.path.basename(scope.module.path).removesuffix(".py")
    return housekeeping_names.kind_of_function(scope.name, owner, module)
