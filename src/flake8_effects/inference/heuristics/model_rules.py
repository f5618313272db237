"""Calls that a model takes for housekeeping, and that a tool can also use for its work."""

from flake8_effects.catalog.housekeeping_names import is_among
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.heuristics import lazy_init, records, stored_values
from flake8_effects.inference.heuristics.excuses import Excuses, excused
from flake8_effects.inference.solver.facts import CacheChange, Fact, MemoryChange
from flake8_effects.inference.solver.nodes import Node
from flake8_effects.inference.symbols.dataflow import parameters_behind, variables_in
from flake8_effects.inference.symbols.scopes import Scope
from flake8_effects.results import Behaviour, Housekeeping, Qualifier
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression
from flake8_effects.syntax.queries import forms_in, last_name


def questioned(node: Node, behaviour: Behaviour, fact: Fact, excuses: Excuses) -> Behaviour:
    """For one that a model has proven. A doubt only ever makes it quiet."""
    change, kind = fact.change, behaviour.housekeeping or Housekeeping.CACHES
    label = fact.label
    if isinstance(change, MemoryChange) and change.type_name and change.how:
        label = f"{change.type_name}.{change.how}"
    owner, _, name = label.rpartition(".")
    is_chosen = bool(behaviour.qualifiers & Qualifier.CHOSEN_TARGET)
    if is_among(owner, "stores") and is_among(name, "changing-entries"):
        if _tends_a_cache(node, fact, name):
            return behaviour._replace(rule="cache-entry")
        return excused("cache-as-a-store", kind, behaviour, is_listed=True)
    held = change.target if isinstance(change, MemoryChange) and not change.type_name else None
    if held and records.is_picked(node, held, excuses.records):  # an entry is changed in place
        return excused("cache-as-a-store", kind, behaviour, is_listed=True)
    if is_among(label, "settings"):
        if is_chosen:
            return excused("chosen-setting", kind, behaviour, is_listed=True)
        return behaviour._replace(rule="setting")
    if kind is Housekeeping.CREDENTIALS and is_chosen:
        return behaviour._replace(rule="chosen-sign-in")
    # A rate limiter is acquired too, and has nothing to release.
    if is_among(name, "locking") and node.solver.catalog.calls(owner, "release"):
        if name == "release":
            return behaviour._replace(rule="lock-released")
        if not _is_a_manager(node.scope, fact.at):
            return behaviour._replace(rule="lock-taken")
    return behaviour


def _is_a_manager(scope: Scope, at: int) -> bool:
    managers = [item.manager for item in forms_in(scope.body, forms.WithItem)]
    return any(call is records.call_at(scope, at) for call in forms_in(managers, forms.Call))


def _tends_a_cache(node: Node, fact: Fact, method: str) -> bool:
    """Whether it stores a result under its key, or makes room in a function that does."""
    if not is_among(method, "dropping-entries"):
        return _stores_a_result(node, fact)
    return any(_stores_a_result(node, each) for each in node.facts)


def _stores_a_result(node: Node, fact: Fact) -> bool:
    scope = node.scope
    value = fact.change.value if isinstance(fact.change, CacheChange) else ()
    written = _as_written(scope, fact.at) if value else None
    if written is None or stored_values.is_made_up(node, value):
        return False
    cache, key, source = written
    was_missing = cache in fact.circumstances.unset
    if not was_missing and cache in variables_in(scope, source):  # it builds on what was there
        return False
    is_surely_new = was_missing and cache not in lazy_init.forced(scope)
    if not is_surely_new and not stored_values.holds_a_result(value):
        return False
    chosen = parameters_behind(scope, source) & records.chosen_parameters(node)
    return not v.marks_within(value) & m.INPUT or chosen <= parameters_behind(scope, key)


def _as_written(scope: Scope, at: int) -> tuple[str, Expression, Expression] | None:
    """The cache, key and value of `cache[key] = value` or `cache.set(key, value)`."""
    for each in forms_in(scope.body, forms.Assign):
        for target in each.targets:
            if type(target) is forms.Subscript and target.at == at and each.value:
                return last_name(target), target.index, each.value
    call = records.call_at(scope, at)
    if call is None or type(call.callee) is not forms.Attribute:
        return None
    named = {each.name: each.value for each in call.keywords}
    given = [*call.arguments, *(named[n] for n in ("key", "value", "default") if n in named)]
    return (last_name(call.callee.owner), given[0], given[1]) if given[1:] else None
