"""Binary operators."""

import re

from flake8_effects.catalog.modes import telling_flags
from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import elements_of, is_run, join_all, repeat
from flake8_effects.inference.domain.strings import Texts, concatenate, joined_path, text, text_of
from flake8_effects.inference.domain.widening import generalise
from flake8_effects.inference.interpreter.conversions import as_text, items
from flake8_effects.inference.interpreter.dispatch import evaluate, evaluate_after, evaluates
from flake8_effects.inference.interpreter.subscripts import get_item
from flake8_effects.inference.objects import (
    aliases,
    implicit_calls,
    mutation,
    unresolved,
    untracked,
)
from flake8_effects.inference.objects.attributes import (
    call_special,
    is_a_mutable_builtin,
    may_run_item_hooks,
)
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.syntax import forms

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
_PLACEHOLDER = re.compile(r"%(?:\((\w+)\))?([-#0 +\d.*]*)([a-zA-Z%])")
_PLACEHOLDERS = re.compile(r"(?:\?|%s|[, ])+")  # of a statement, which no number of them changes
_NUMERIC = (k.Null, k.Bool, k.Number)
_TYPES = (k.Class, k.LibraryName)
_MAX_PAIRS = 64


@evaluates(forms.Binary)
def _binary(frame: Frame, form: forms.Binary) -> Value:
    value = evaluate(frame, form.first)
    for operation in form.rest:
        left, right = evaluate_after(frame, value, operation.operand)
        value = _apply(frame, left, operation.operator, right, form.at)
    return value


def _apply(frame: Frame, left: Value, operator: str, right: Value, at: int) -> Value:
    implicit_calls.may_run(frame, right, at)
    texts = v.of_kind(left, k.Text)
    results = [_on_text(frame, texts, operator, right, at)] if texts else []
    others = v.not_none(right) or right or v.ANYTHING
    others = generalise(others) if len(others) > _MAX_PAIRS else others
    for atom in left:
        if type(atom) is not k.Text and type(atom) is not k.Null:
            results += [_pair(frame, atom, operator, other, at) for other in others]
    return join_all(results) or v.ANYTHING


def _on_text(frame: Frame, texts: Texts, operator: str, right: Value, at: int) -> Value:
    if operator == "+":
        return concatenate([texts, text_of(v.not_none(right))])
    if operator == "%":
        return join_all(_interpolated(frame, each, right, at) for each in texts)
    if operator == "|":  # flags such as os.O_WRONLY are modelled as their names
        more = [text("|"), text_of(right)]
        pairs = (concatenate([(each,), *more]) for each in texts)
        return join_all(text(telling_flags(a.text), a.marks) for pair in pairs for a in pair)
    if operator == "*" and all(_PLACEHOLDERS.fullmatch(each.text) for each in texts):
        return v.marked(texts, m.REPEATED)
    if operator == "/":
        return v.marked(right, v.marks_within(texts) & m.DERIVED)
    return v.any_text(v.marks_within(texts + right) & m.DERIVED)


def _interpolated(frame: Frame, template: k.Text, right: Value, at: int) -> Value:
    operands = list(right[0].parts) if len(right) == 1 and c.is_tuple(right[0]) else [right]
    pieces, done = [], 0
    for found in _PLACEHOLDER.finditer(template.text):
        key, layout, conversion = found.groups()
        pieces.append(text(template.text[done : found.start()], template.marks))
        done, is_placed = found.end(), bool(operands) and not is_run(operands[0])
        if conversion == "%":
            pieces.append(text("%"))
        elif conversion not in "srab":
            pieces.append(text_of(v.ANY_NUMBER))
            operands = operands[is_placed:]
        else:
            if key:
                value = get_item(frame, right, v.constant(key), at)
            else:
                value = operands.pop(0) if is_placed else elements_of(tuple(operands))
            is_plain = conversion in "sb" and not layout
            pieces.append(as_text(frame, value if is_plain else generalise(value)))
    return concatenate([*pieces, text(template.text[done:], template.marks)])


def _pair(frame: Frame, left: Atom, operator: str, right: Atom, at: int) -> Value:
    marks, name = (left.inner | right.inner) & m.DERIVED, _METHODS[operator]
    marks &= ~m.only_if(operator == "/", m.TALLY)  # a rate or a wait is no serial number
    for atom, other, method in ((left, right, f"__{name}__"), (right, left, f"__r{name}__")):
        result = call_special(frame, atom, method, ((other,),), at)
        if result is not None:
            return _with_joined_path(result, left, right) if operator == "/" else result
    if type(left) is k.LibraryName and (made := _on_a_type(frame, left, name, right, at)):
        return made
    if type(left) is k.Sequence:
        return _combined(frame, left, operator, right, at)
    if type(left) is k.Mapping and operator == "|":
        return (c.updated(c.copied_mapping(left, frame.site(at)), (right,)),)
    if operator == "|" and isinstance(left, _TYPES) and isinstance(right, _TYPES):
        return c.sequence("tuple", ((left,), (right,)))  # a union, for isinstance
    if operator == "|" and left is right and v.only_integer((left,)) == 0:
        return (left,)  # two flags that this platform lacks
    if isinstance(left, _NUMERIC) and isinstance(right, _NUMERIC):
        return (k.Number(None, marks),)
    if operator == "+" and type(right) is k.Text:
        return concatenate([text_of((left,)), (right,)])
    if operator == "|" and type(right) is k.Text:  # a flag that this platform lacks is 0
        return _on_text(frame, text_of((left,)), operator, (right,), at)
    if operator == "+" and type(right) is k.Sequence:
        before = items(frame, (left,), at)
        return c.sequence(right.kind, before + c.items_of(right), frame.site(at))
    if operator == "*" and isinstance(right, k.Text | k.Sequence):
        return _apply(frame, (right,), "*", (left,), at)
    kinds = (type(left), type(right))
    if k.Number in kinds and k.LibraryObject not in kinds:
        return (k.Number(None, marks) if operator in "+-" else k.Data(marks),)
    borrows = operator in "+|" and (left.inner | right.inner) & (m.OWNED | m.MAY_BORROW)
    marks |= m.only_if(borrows, m.MAY_BORROW)
    return (k.Data(marks) if type(left) is k.Data else k.Unknown(marks),)


def _on_a_type(frame: Frame, cls: k.LibraryName, name: str, right: Atom, at: int) -> Value | None:
    """A type times a length may be an array type. Any other operator's model is for instances."""
    if name != "mul":
        return None
    owner = frame.solver.catalog.canonical(cls.dotted)
    return frame.solver.libraries.call_model(frame, owner, "__mul__", None, Args(((right,),)), at)


def _with_joined_path(result: Value, left: Atom, right: Atom) -> Value:
    path = joined_path(((left,), (right,)))
    if not all(each.marks & m.TEMPORARY for each in path):
        result = tuple(a.with_marks(a.marks & ~m.TEMPORARY) for a in result)
    return tuple(a.keeping(path) if type(a) is k.LibraryObject else a for a in result)


def _combined(frame: Frame, left: k.Sequence, operator: str, right: Atom, at: int) -> Value:
    found = c.items_of(left)
    if operator in "+|^":
        found += items(frame, (right,), at)
    if operator not in "+|" and found:
        found = (repeat(elements_of(found)),)
    return c.sequence(left.kind, found, frame.site(at))


def in_place(frame: Frame, form: forms.AugAssign, before: Value, right: Value) -> Value:
    """`target += right`: the value to assign, after any change to the object itself."""
    results: list[Value] = []
    plain = []
    for atom in before:
        hooked = call_special(frame, atom, f"__i{_METHODS[form.operator]}__", (right,), form.at)
        if hooked is not None:
            results.append(hooked)
        elif c.is_mutable(atom):
            results.append((_grown(frame, form, atom, right),))
        elif type(atom) is k.Instance and is_a_mutable_builtin(frame, atom):
            if atom.marks & m.OWNED:
                _note_growth(frame, form, atom, right)
            implicit_calls.may_run(frame, right, form.at)
            may_run_item_hooks(frame, atom, form.at)
            results.append((untracked.with_contents(frame, atom, right),))
        else:
            plain.append(atom)
            if isinstance(atom, k.Vague) and atom.marks & m.OWNED:
                _on_unknown(frame, form, atom, right)
            elif isinstance(atom, k.Vague) and (added := v.of_kind(right, k.Container)):
                untracked.with_contents(frame, atom, added)
    if plain:
        results.append(_apply(frame, tuple(plain), form.operator, right, form.at))
    return join_all(results)


def _on_unknown(frame: Frame, form: forms.AugAssign, atom: Atom, right: Value) -> None:
    if type(form.target) is not forms.Name:
        return
    if v.of_kind(right, k.Container):
        _note_growth(frame, form, atom, right)
    elif type(atom) is not k.Data and v.of_kind(right, k.Scalar) != right:
        unresolved.note(frame, f"{form.target.id} {form.operator}= ...", form.at)


def _note_growth(frame: Frame, form: forms.AugAssign, atom: Atom, right: Value) -> None:
    how, given = form.operator + "=", Args((right,))
    mutation.note_change(frame, atom.marks, form.target, form.at, None, how, given, atom)


def _grown(frame: Frame, form: forms.AugAssign, atom: Atom, right: Value) -> Atom:
    target = form.target
    if atom.marks & m.OWNED:
        _note_growth(frame, form, atom, right)
    results = v.of_kind(_apply(frame, (atom,), form.operator, right, form.at), type(atom))
    result = results[0] if results else atom
    if type(atom) is k.Mapping and not results:  # a Counter gains the other's keys
        result = c.with_entry(atom, v.ANYTHING, v.ANY_NUMBER)
    result = result.remade(result.parts, atom.marks, atom.sites)
    if not atom.marks & m.OWNED:
        aliases.replace(frame, (atom,), [result], target if type(target) is forms.Name else None)
    return result
