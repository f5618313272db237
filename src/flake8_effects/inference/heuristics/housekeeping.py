"""The one stage that rules on housekeeping. Each ruling names its rule."""

import os

from flake8_effects.catalog import housekeeping_names
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.heuristics import lazy_init, memory_rules, storage_rules
from flake8_effects.inference.heuristics.excuses import Excuses, excused
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.solver.facts import (
    Circumstances,
    Fact,
    FileChange,
    MemoryChange,
    TemporaryChange,
)
from flake8_effects.inference.solver.nodes import CallKey, Node, callees
from flake8_effects.inference.symbols.dataflow import variables_in
from flake8_effects.inference.symbols.scopes import ClassScope, Scope
from flake8_effects.results import MUTATING, Behaviour, Housekeeping, Qualifier
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import forms_in
from flake8_effects.taxonomy import Effect

_RUNNING = {Effect.EXECUTE, Effect.SPAWN}
_SETTLED = Qualifier.HOUSEKEEPING | Qualifier.GUESSED


def judged(node: Node, fact: Fact, excuses: Excuses, is_subject: bool) -> Behaviour:
    behaviour, change = fact.behaviour, fact.change
    if isinstance(change, MemoryChange):
        return memory_rules.judged(fact, change, excuses, "" if is_subject else _role(node))
    if isinstance(change, TemporaryChange):
        if change.is_certain:
            return storage_rules.recast("temporary-file", "temporary-database", behaviour)
        rule = "command-on-a-temporary-path"
        return excused(rule, Housekeeping.TEMPORARY_FILES, behaviour, is_listed=True)
    if behaviour.side_effect_class not in MUTATING:
        return _with_less_doubt(node, fact, excuses)
    on_disk = change if isinstance(change, FileChange) else None
    if on_disk:
        behaviour = storage_rules.by_its_path(behaviour, on_disk, excuses)
    if behaviour.qualifiers & _SETTLED:
        return behaviour if behaviour.rule else behaviour._replace(rule="model")
    is_a_tally = not is_subject and _adds_to_what_it_read(node, behaviour)
    return storage_rules.with_an_excuse(behaviour, on_disk, excuses, is_a_tally)


def _with_less_doubt(node: Node, fact: Fact, excuses: Excuses) -> Behaviour:
    """What is built once, or started when it cannot be reached, is set up from settings."""
    behaviour = fact.behaviour
    if (
        excuses.named
        and behaviour.qualifiers & Qualifier.MUTATING_NAME
        and excuses.named in _kinds_given(node.scope, fact.at)
    ):
        return _unresolved(behaviour, Qualifier.MUTATING_NAME)
    if not excuses.filling and not (excuses.is_on_error and _RUNNING & {*behaviour.effects}):
        return behaviour
    doubts = behaviour.qualifiers & Qualifier.MUTATING_NAME
    given = node.key.arguments if isinstance(node.key, CallKey) else ()
    is_own = not any(v.marks_within(value) & m.INPUT for value in given)
    if is_own and not any(target.chosen for target in behaviour.targets):
        doubts |= behaviour.qualifiers & Qualifier.RUNTIME
    return _unresolved(behaviour, doubts) if doubts else behaviour


def _kinds_given(scope: Scope, at: int) -> list[Housekeeping | None]:
    """What an unmodelled call is given to store, going by the variables of its last argument."""
    calls = (
        c
        for c in forms_in(scope.body, forms.Call)
        if type(c.callee) is forms.Attribute and c.callee.at == at
    )
    names = (
        name for call in calls for last in call.arguments[-1:] for name in variables_in(scope, last)
    )
    return list(map(housekeeping_names.kind_of_storage, names))


def _unresolved(behaviour: Behaviour, doubts: Qualifier) -> Behaviour:
    qualifiers = behaviour.qualifiers & ~doubts | Qualifier.UNRESOLVED
    return behaviour._replace(qualifiers=qualifiers, open_ended=True)


def _role(node: Node) -> memory_rules.Role:
    if any(memory_rules.filled_by(fact) in fact.circumstances.unset for fact in node.facts):
        return "loader"
    return "timer" if any([fact.label.startswith("time.") for fact in node.facts]) else ""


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


def within(node: Node, excuses: Excuses, circumstances: Circumstances) -> Excuses:
    unset = circumstances.unset
    if unset and not excuses.filling:
        called = set(callees(node))
        near = called.union([node], *map(callees, called))
        assigned = (memory_rules.filled_by(f) for each in near for f in each.facts if f.change)
        excuses = excuses._replace(filling=frozenset(unset).intersection(assigned))
    if lazy_init.PATH in unset:
        excuses = excuses._replace(lacks_a_path=True)
    return excuses._replace(is_on_error=True) if circumstances.is_on_error else excuses


def for_callee(callee: Scope, excuses: Excuses, subject: Scope) -> Excuses:
    if callee is subject:  # perhaps under a decorator that logs
        return Excuses()
    if callee.name == "__init__":
        excuses = excuses._replace(is_constructing=True)
    named = None if excuses.named else named_for(callee)
    return excuses._replace(named=named) if named else excuses


@memoised
def named_for(scope: Scope) -> Housekeeping | None:
    owner = scope.parent.name if isinstance(scope.parent, ClassScope) else ""
    module = os.path.basename(scope.module.path).removesuffix(".py")
    return housekeeping_names.kind_of_function(scope.name, owner, module)
