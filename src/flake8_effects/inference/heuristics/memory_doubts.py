"""Changes to memory that have the shape of housekeeping, and may still be a tool's work."""

from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.heuristics import lazy_init, records, stored_values
from flake8_effects.inference.heuristics.excuses import Excuses, excused
from flake8_effects.inference.solver.facts import MemoryChange
from flake8_effects.inference.solver.nodes import Node
from flake8_effects.results import Behaviour, Housekeeping
from flake8_effects.syntax import forms


def questioned(
    node: Node, behaviour: Behaviour, change: MemoryChange, unset: tuple[str, ...], excuses: Excuses
) -> Behaviour:
    """For one that a shape has proven. A doubt only ever makes it quiet."""
    rule, scope, value = behaviour.rule, node.scope, change.value or ()
    if not change.owner & m.SHARED:
        return behaviour
    if rule == "counter" and _is_on_a_record(node, change, excuses):
        return excused("count-on-a-record", Housekeeping.COUNTERS, behaviour, is_listed=True)
    if rule == "counter" and lazy_init.counts_down(scope, change.name):
        return behaviour._replace(rule="countdown")
    if rule not in ("memo", "lazy-singleton"):
        return behaviour
    if doubt := _doubt_of_a_fill(node, rule, change, unset, excuses):
        return excused(doubt, Housekeeping.CACHES, behaviour, is_listed=True)
    is_a_stamp = rule == "lazy-singleton" and stored_values.is_made_up(node, value)
    return behaviour._replace(rule="made-once") if is_a_stamp else behaviour


def _doubt_of_a_fill(
    node: Node, rule: str, change: MemoryChange, unset: tuple[str, ...], excuses: Excuses
) -> str:
    scope, value = node.scope, change.value
    if change.how == "move_to_end":
        return "" if lazy_init.marks_as_used(scope, change.name) else "reordered"
    if not value:
        return ""
    is_made_up, is_blank = (
        stored_values.is_made_up(node, value),
        not stored_values.holds_a_result(value),
    )
    if rule == "memo" and is_made_up:
        return "made-up-entry"
    is_forced = change.name in excuses.forced or change.name in lazy_init.forced(scope)
    if is_forced and is_blank and not stored_values.is_a_time(value):  # a time tells a cache's age
        return "started-afresh"
    was_unset = change.name in unset or change.name in excuses.filling
    is_set_once = rule != "memo" and was_unset and (is_blank or is_made_up)
    return "field-set-once" if is_set_once and _is_on_a_record(node, change, excuses) else ""


def _is_on_a_record(node: Node, change: MemoryChange, excuses: Excuses) -> bool:
    target = change.target
    return isinstance(target, forms.Attribute | forms.Subscript) and records.is_picked(
        node, target.owner, excuses.records
    )
