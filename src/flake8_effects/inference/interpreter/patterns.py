"""The patterns of a `match` statement."""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import elements_of, join, join_all
from flake8_effects.inference.interpreter import conversions, subscripts
from flake8_effects.inference.interpreter.binding import bind_name
from flake8_effects.inference.interpreter.dispatch import evaluate
from flake8_effects.inference.objects import attributes
from flake8_effects.inference.objects.comparison import split_by_type, split_by_value
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Pattern

_Parts = list[tuple[Pattern, Value]]


def match(frame: Frame, pattern: Pattern, subject: Value, at: int) -> tuple[Value, Value]:
    """Bind the pattern's names. Gives what may match, and what may not."""
    matched: Value = ()
    match pattern:
        case forms.ValuePattern():
            return split_by_value(frame, subject, "==", evaluate(frame, pattern.value))
        case forms.OrPattern():
            for option in pattern.options:
                yes, subject = match(frame, option, subject, at)
                matched = join(matched, yes)
            return matched, subject
        case forms.AsPattern(pattern=inner):
            matched, rest = match(frame, inner, subject, at) if inner else (subject, ())
            if pattern.id:
                bind_name(frame, pattern.id, matched, at)
            return matched, rest
        case forms.ClassPattern():
            return _match_class(frame, pattern, subject, at)
        case forms.MappingPattern():
            parts = _entries(frame, pattern, subject, at)
        case forms.SequencePattern():
            parts = _items(frame, pattern, subject, at)
    possible = [match(frame, part, value or v.ANYTHING, at)[0] for part, value in parts]
    return (subject if all(possible) else ()), subject


def _match_class(
    frame: Frame, pattern: forms.ClassPattern, subject: Value, at: int
) -> tuple[Value, Value]:
    matched, rest = split_by_type(frame, subject, evaluate(frame, pattern.cls))
    if not matched:
        return (), rest
    is_builtin = all(isinstance(atom, k.Scalar | k.Container) for atom in matched)
    anything = v.unknown(v.marks_within(matched) & m.INHERITED)
    fields = [part for atom in v.of_kind(matched, k.Instance) for part in atom.parts]
    any_field = v.present(join_all([anything, *(each for each in fields if _is_tracked(each))]))
    for inner in pattern.patterns:
        match(frame, inner, matched if is_builtin else any_field, at)
    for keyword in pattern.keywords:
        match(frame, keyword.pattern, attributes.read(frame, matched, keyword.name, at), at)
    return matched, subject if pattern.patterns or pattern.keywords else rest


def _is_tracked(value: Value) -> bool:
    return any(atom.reach for atom in value)


def _entries(frame: Frame, pattern: forms.MappingPattern, subject: Value, at: int) -> _Parts:
    keyed = [(entry.pattern, evaluate(frame, entry.key)) for entry in pattern.entries]
    held = [(inner, subscripts.get_item(frame, subject, key, at)) for inner, key in keyed]
    rest = c.copied(subject, frame.site(at), deep=False)
    if keyed:
        rest = tuple(c.without_entry(a, v.ANYTHING) if type(a) is k.Mapping else a for a in rest)
    return [(forms.AsPattern(None, pattern.id), rest), *held]


def _items(frame: Frame, pattern: forms.SequencePattern, subject: Value, at: int) -> _Parts:
    options = [conversions.items(frame, (atom,), at) for atom in subject]
    anything = join_all(map(elements_of, options))
    is_placed = all(c.is_fixed(items) and len(items) == len(pattern.items) for items in options)
    return [
        (forms.AsPattern(None, inner.id), c.many("list", anything))
        if isinstance(inner, forms.RestPattern)
        else (inner, join_all(items[index] for items in options) if is_placed else anything)
        for index, inner in enumerate(pattern.items)
    ]
