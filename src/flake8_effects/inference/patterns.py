"""The patterns of a `match` statement."""

from flake8_effects.inference import attributes, conditions, expressions, operators, statements
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Frame
from flake8_effects.inference.joins import elements_of, join, join_all
from flake8_effects.inference.values import Value
from flake8_effects.syntax.forms import Form


def match(frame: Frame, pattern: Form, subject: Value, at: int) -> tuple[Value, Value]:
    """Bind the pattern's names. Gives what may match, and what may not."""
    tag = pattern[0]
    if tag == "value":
        wanted = expressions.evaluate(frame, pattern[1])
        return conditions.split_by_value(frame, subject, "==", wanted)
    if tag == "or":
        matched: Value = ()
        for option in pattern[1]:
            yes, subject = match(frame, option, subject, at)
            matched = join(matched, yes)
        return matched, subject
    if tag == "as":
        matched, rest = match(frame, pattern[1], subject, at) if pattern[1] else (subject, ())
        if pattern[2]:
            statements.bind_name(frame, pattern[2], matched, at)
        return matched, rest
    if tag == "class":
        return _match_class(frame, pattern, subject, at)
    parts = _parts(frame, pattern, subject, at)
    possible = [match(frame, inner, value or v.ANYTHING, at)[0] for inner, value in parts]
    return (subject if all(possible) else ()), subject


def _match_class(frame: Frame, pattern: Form, subject: Value, at: int) -> tuple[Value, Value]:
    kinds = expressions.evaluate(frame, pattern[1])
    matched, rest = conditions.split_by_type(frame, subject, kinds)
    if not matched:
        return (), rest
    is_builtin = all(atom.kind <= v.STR or atom.kind in (v.SEQ, v.MAP) for atom in matched)
    anything = v.unknown(v.marks_within(matched) & v.INHERITED)
    for inner in pattern[2]:
        match(frame, inner, matched if is_builtin else anything, at)
    for name, inner in pattern[3]:
        match(frame, inner, attributes.read(frame, matched, name, at), at)
    return matched, subject if pattern[2] or pattern[3] else rest


def _parts(frame: Frame, pattern: Form, subject: Value, at: int) -> list[tuple[Form, Value]]:
    if pattern[0] == "mapping":
        rest = [(["as", None, pattern[2]], subject)]
        keyed = [(inner, expressions.evaluate(frame, key)) for key, inner in pattern[1]]
        return rest + [(inner, operators.get_item(frame, subject, key, at)) for inner, key in keyed]
    options = [expressions.items(frame, (atom,), at) for atom in subject]
    anything = join_all(map(elements_of, options))
    is_placed = all(c.is_fixed(items) and len(items) == len(pattern[1]) for items in options)
    return [
        (["as", None, inner[1]], c.many("list", anything))
        if inner[0] == "rest"
        else (inner, join_all(items[index] for items in options) if is_placed else anything)
        for index, inner in enumerate(pattern[1])
    ]
