"""Binary operators and subscripts."""

import re

from flake8_effects.inference import (
    attributes,
    expressions,
    hooks,
    instances,
    mutation,
    unresolved,
)
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Frame
from flake8_effects.inference.joins import elements_of, is_run, join, join_all, repeat
from flake8_effects.inference.texts import concatenate, text_of
from flake8_effects.inference.values import Atom, Value
from flake8_effects.syntax.forms import Form

_METHODS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
    "@": "matmul",
    "|": "or",
    "&": "and",
    "^": "xor",
    "<<": "lshift",
    ">>": "rshift",
}
_PLACEHOLDER = re.compile(r"%(?:\((\w+)\))?[-#0 +\d.*]*([a-zA-Z%])")
_VAGUE = (v.UNKNOWN, v.FOREIGN, v.DATA, v.REF)
_MAX_PAIRS = 64


def binary(frame: Frame, form: Form) -> Value:
    value = expressions.evaluate(frame, form[1])
    for operator, operand in form[2]:
        left, right = expressions.evaluate_after(frame, value, operand)
        value = _apply(frame, left, operator, right, form[3])
    return value


def _apply(frame: Frame, left: Value, operator: str, right: Value, at: int) -> Value:
    hooks.may_run(frame, right, at)
    texts = tuple(atom for atom in left if atom.kind == v.STR)
    results = [_on_text(frame, texts, operator, right, at)] if texts else []
    others = [atom for atom in right if atom.kind != v.NONE] or right or v.ANYTHING
    for atom in left:
        if atom.kind not in (v.STR, v.NONE):
            results += [_pair(frame, atom, operator, other, at) for other in others[:_MAX_PAIRS]]
    return join_all(results) or v.ANYTHING


def _on_text(frame: Frame, texts: Value, operator: str, right: Value, at: int) -> Value:
    if operator == "+":
        return concatenate([texts, text_of(tuple(a for a in right if a.kind != v.NONE))])
    if operator == "%":
        return join_all(_interpolated(frame, text, right, at) for text in texts)
    if operator == "|":  # flags such as os.O_WRONLY are modelled as their names
        return concatenate([texts, v.constant("|"), text_of(right)])
    if operator == "/":
        return v.marked(right, v.marks_within(texts) & v.DERIVED)
    return v.any_text(v.marks_within(texts + right) & v.DERIVED)


def _interpolated(frame: Frame, template: Atom, right: Value, at: int) -> Value:
    is_tuple = len(right) == 1 and right[0].kind == v.SEQ and right[0].tag == "tuple"
    operands = list(right[0].parts) if is_tuple else [right]
    pieces, done = [], 0
    for found in _PLACEHOLDER.finditer(template.tag):
        pieces.append(v.one(v.STR, template.tag[done : found.start()], (), template.marks))
        done = found.end()
        if found[2] == "%":
            pieces.append(v.constant("%"))
        elif found[2] not in "srab":
            pieces.append(text_of(v.ANY_NUMBER))
            operands = operands[1:] if operands and not is_run(operands[0]) else operands
        elif found[1]:
            pieces.append(
                expressions.as_text(frame, get_item(frame, right, v.constant(found[1]), at))
            )
        else:
            is_placed = bool(operands) and not is_run(operands[0])
            value = operands.pop(0) if is_placed else elements_of(tuple(operands))
            pieces.append(expressions.as_text(frame, value))
    return concatenate([*pieces, v.one(v.STR, template.tag[done:], (), template.marks)])


def _pair(frame: Frame, left: Atom, operator: str, right: Atom, at: int) -> Value:
    marks = (left.inner | right.inner) & v.DERIVED
    name = _METHODS[operator]
    for atom, other, method in ((left, right, f"__{name}__"), (right, left, f"__r{name}__")):
        result = attributes.call_special(frame, atom, method, ((other,),), at)
        if result is not None:
            return _with_joined_path(result, left, right) if operator == "/" else result
    if left.kind == v.SEQ:
        return _combined(frame, left, operator, right, at)
    if left.kind == v.MAP and operator == "|":
        return (c.updated(instances.copied((left,), frame.site(at), False)[0], (right,)),)
    if operator == "|" and left.kind in (v.CLASS, v.REF) and right.kind in (v.CLASS, v.REF):
        return c.sequence("tuple", ((left,), (right,)))  # a union, for isinstance
    if left.kind <= v.NUMBER and right.kind <= v.NUMBER:
        return v.one(v.NUMBER, None, (), marks)
    if operator == "+" and right.kind == v.STR:
        return concatenate([text_of((left,)), (right,)])
    if operator == "+" and right.kind == v.SEQ:
        before = expressions.items(frame, (left,), at)
        return c.sequence(right.tag, before + c.items_of(right), frame.site(at))
    if operator == "*" and right.kind in (v.STR, v.SEQ):
        return _apply(frame, (right,), "*", (left,), at)
    if v.NUMBER in (left.kind, right.kind) and v.LIBRARY not in (left.kind, right.kind):
        return v.one(v.NUMBER if operator in "+-" else v.DATA, None, (), marks)
    return v.one(v.DATA if left.kind == v.DATA else v.UNKNOWN, None, (), marks)


def _with_joined_path(result: Value, left: Atom, right: Atom) -> Value:
    text = concatenate([text_of((left,)), v.constant("/"), text_of((right,))])
    if right.kind == v.STR and right.tag.startswith("/"):
        text, result = (right,), tuple(v.with_marks(a, a.marks & ~v.TEMPORARY) for a in result)
    return tuple(v.with_parts(a, (a.parts[0], text)) if a.kind == v.LIBRARY else a for a in result)


def _combined(frame: Frame, left: Atom, operator: str, right: Atom, at: int) -> Value:
    items = c.items_of(left)
    if operator in "+|^":
        items += expressions.items(frame, (right,), at)
    if operator not in "+|" and items:
        items = (repeat(elements_of(items)),)
    return c.sequence(left.tag, items, frame.site(at))


def in_place(
    frame: Frame, target: Form, before: Value, operator: str, right: Value, at: int
) -> Value:
    """`target += right`: the value to assign, after any change to the object itself."""
    results: list[Value] = []
    plain = []
    for atom in before:
        hooked = attributes.call_special(frame, atom, f"__i{_METHODS[operator]}__", (right,), at)
        if hooked is not None:
            results.append(hooked)
        elif atom.kind == v.MAP or (atom.kind == v.SEQ and atom.tag != "tuple"):
            results.append(_grown(frame, target, atom, operator, right, at))
        else:
            plain.append(atom)
            if atom.kind in _VAGUE and atom.marks & v.OWNED and target[0] == "name":
                _on_unknown(frame, target, atom, operator, right, at)
    return join_all([*results, _apply(frame, tuple(plain), operator, right, at) if plain else ()])


def _on_unknown(
    frame: Frame, target: Form, atom: Atom, operator: str, right: Value, at: int
) -> None:
    if any(each.kind in (v.SEQ, v.MAP) for each in right):
        mutation.note_change(frame, atom.marks, target, at, how=operator + "=")
    elif atom.kind != v.DATA and not all(each.kind <= v.STR for each in right):
        unresolved.note(frame, f"{target[1]} {operator}= ...", at)


def _grown(frame: Frame, target: Form, atom: Atom, operator: str, right: Value, at: int) -> Value:
    if atom.marks & v.OWNED:
        mutation.note_change(frame, atom.marks, target, at, how=operator + "=")
    results = [
        each for each in _apply(frame, (atom,), operator, right, at) if each.kind == atom.kind
    ]
    result = results[0] if results else atom
    result = v.make(atom.kind, result.tag, result.parts, atom.marks, atom.sites)
    if not atom.marks & v.OWNED:
        mutation.replace(frame, (atom,), [result], target if target[0] == "name" else None)
    return (result,)


def subscript(frame: Frame, form: Form) -> Value:
    _, owner_form, index_form, at = form
    owner = expressions.evaluate(frame, owner_form)
    if index_form[0] != "slice":
        if len(owner) == 1 and owner[0].kind == v.REF:
            return (
                owner
                if owner[0].tag.startswith(("typing.", "builtins."))
                else _item_of_ref(frame, owner, form)
            )
        return get_item(frame, *expressions.evaluate_after(frame, owner, index_form), at)
    bounds = [expressions.evaluate(frame, each) if each else v.NOTHING for each in index_form[1:]]
    return join_all(_sliced(frame, atom, bounds, at) for atom in owner)


def _item_of_ref(frame: Frame, owner: Value, form: Form) -> Value:
    expressions.evaluate(frame, form[2])
    is_generic = (
        owner[0].tag.rpartition(".")[2][:1].isupper()
        and not owner[0].tag.rpartition(".")[2].isupper()
    )
    return owner if is_generic else unresolved.part(owner[0])


def _sliced(frame: Frame, atom: Atom, bounds: list[Value], at: int) -> Value:
    if atom.kind == v.SEQ:
        return c.sequence(atom.tag, c.sliced(c.items_of(atom), bounds), frame.site(at))
    if atom.kind == v.STR:
        known = [bound[0].tag for bound in bounds if len(bound) == 1 and v.is_constant(bound[0])]
        if (
            v.is_constant(atom)
            and len(known) == 3
            and known[2] != 0
            and all(each is None or type(each) is int for each in known)
        ):
            return v.one(v.STR, atom.tag[slice(*known)], (), atom.marks)
        return v.any_text(atom.marks)
    if atom.kind in _VAGUE:
        return instances.copied((atom,), v.NO_SITES, False)
    return _item(frame, atom, v.ANYTHING, at)


def get_item(frame: Frame, owner: Value, index: Value, at: int) -> Value:
    hooks.may_run(frame, index, at)
    return join_all([_item(frame, atom, index, at) for atom in owner]) or v.ANYTHING


def _item(frame: Frame, atom: Atom, index: Value, at: int) -> Value:
    kind = atom.kind
    if kind == v.MAP:
        return v.present(c.look_up(atom, index))
    if kind == v.SEQ:
        return c.item_at(atom, index)
    if kind == v.STR:
        return v.any_text(atom.marks)
    if kind == v.NONE:
        return ()
    if kind == v.CLASS:
        return (atom,)
    result = attributes.call_special(frame, atom, "__getitem__", (index,), at)
    if result is not None:
        return result
    attributes.call_special(frame, atom, "__missing__", (index,), at)
    if kind == v.OBJECT and (fields := instances.record_items(frame, atom, at)) is not None:
        return c.item_at(c.sequence("tuple", fields)[0], index)
    return unresolved.part(atom)


def set_item(frame: Frame, target: Form, value: Value | None, how: str) -> None:
    """`owner[index] = value`, or `del owner[index]`."""
    owner = expressions.evaluate(frame, target[1])
    owner, index = expressions.evaluate_after(frame, owner, target[2])
    hooks.may_run(frame, index, target[3])
    changed = [_set_item(frame, atom, target, index, value, how) for atom in owner]
    mutation.replace(frame, owner, changed, target[1])


def _set_item(
    frame: Frame, atom: Atom, target: Form, index: Value, value: Value | None, how: str
) -> Atom:
    at = target[3]
    method, operands = (
        ("__delitem__", (index,)) if value is None else ("__setitem__", (index, value))
    )
    if attributes.call_special(frame, atom, method, operands, at) is not None:
        return atom
    if atom.marks & v.OWNED or atom.kind == v.REF:
        marks = v.SHARED if atom.kind == v.REF else mutation.marks_of(atom)
        mutation.note_change(frame, marks, target, at, value, how, Args((index,)))
        if value is not None:
            mutation.note_addition(frame, target, c.with_entry(c.mapping({}), index, value))
        return atom
    if atom.kind == v.MAP:
        return c.without_entry(atom, index) if value is None else c.with_entry(atom, index, value)
    if atom.kind != v.SEQ:
        return atom
    items = list(atom.parts)
    position = index[0].tag if len(index) == 1 and index[0].kind == v.NUMBER else None
    if (
        value
        and type(position) is int
        and 0 <= position < len(items)
        and c.is_fixed(atom.parts[: position + 1])
    ):
        items[position] = value
        return v.with_parts(atom, tuple(items))
    added = expressions.elements(frame, value, at) if value and target[2][0] == "slice" else value
    return v.with_parts(atom, (repeat(join(elements_of(atom.parts), added or ())),))


def from_pairs(frame: Frame, pairs: c.Items, at: int) -> Atom:
    """The dict that a sequence of (key, value) builds."""
    result = c.mapping({}, sites=frame.site(at))
    for item in pairs:
        for pair in elements_of((item,)):
            both = expressions.items(frame, (pair,), at)
            key, value = both if len(both) == 2 and c.is_fixed(both) else (elements_of(both),) * 2
            hooks.may_run(frame, key, at)
            result = c.with_entry(result, key, value, surely=not is_run(item) and len(item) == 1)
    return result
