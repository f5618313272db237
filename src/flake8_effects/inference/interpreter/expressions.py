"""Names, attributes, calls, displays and literals."""

from functools import partial

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import NO_SITES, Atom, Items, Value
from flake8_effects.inference.domain.lattice import join, join_all
from flake8_effects.inference.domain.strings import concatenate, text
from flake8_effects.inference.domain.widening import generalise
from flake8_effects.inference.heuristics import lazy_init, named_paths
from flake8_effects.inference.heuristics.simplify import any_prose, is_prose, literal
from flake8_effects.inference.interpreter import binding, deferred, narrowing
from flake8_effects.inference.interpreter.conversions import as_text, elements, items
from flake8_effects.inference.interpreter.dispatch import evaluate, evaluates
from flake8_effects.inference.lookup import names
from flake8_effects.inference.objects import (
    aliases,
    attributes,
    calls,
    implicit_calls,
    subclass_methods,
    unresolved,
)
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame, join_envs
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Constant, Expression


@evaluates(forms.Const)
def _const(frame: Frame, form: forms.Const) -> Value:
    return literal(form.value)


@evaluates(forms.Bytes)
def _bytes(frame: Frame, form: forms.Bytes) -> Value:
    return text(form.text, m.BYTES)


@evaluates(forms.OtherLiteral)
def _other_literal(frame: Frame, form: forms.OtherLiteral) -> Value:
    return v.ANYTHING if form.kind == "ellipsis" else v.ANY_NUMBER


@evaluates(forms.Name)
def _name(frame: Frame, form: forms.Name) -> Value:
    value = frame.env.get(form.id)
    if value is None:
        value = names.resolve(frame, form.id)
        if mark := named_paths.mark_for(form.id):
            value = named_paths.marked(value, mark)
    if value and type(value[0]) is k.Broken:
        unresolved.note_broken(frame, value[0], 0)
    return value


@evaluates(forms.Attribute)
def _attribute(frame: Frame, form: forms.Attribute) -> Value:
    owner = evaluate(frame, form.owner)
    value = unresolved.as_value(attributes.read(frame, owner, form.name, form.at))
    return named_paths.marked(value, mark) if (mark := named_paths.mark_for(form.name)) else value


@evaluates(forms.Call)
def _call(frame: Frame, form: forms.Call) -> Value:
    """Only a call that is seen not to return has no value."""
    stops = frame.stops
    value = _result_of(frame, form)
    if value or frame.stops > stops or frame.missed or frame.node.recursive:
        return value
    return v.unknown(m.MAYBE_SHARED)


def _result_of(frame: Frame, form: forms.Call) -> Value:
    method = form.callee if type(form.callee) is forms.Attribute else None
    subject = method.owner if method else form.callee
    # Evaluating the arguments may change a receiver, so one in a variable is read last.
    is_read_last = method and type(subject) is forms.Name
    callee = () if is_read_last else evaluate(frame, subject)
    seen = len(frame.changes)
    args = _arguments(frame, form)
    if is_read_last:
        callee = evaluate(frame, subject)
    elif len(frame.changes) > seen:
        callee = aliases.caught_up(frame, seen, callee)
    if method is None:
        return calls.call(frame, callee, args, form.at)
    if not callee:
        return ()
    name, at = method.name, method.at
    found = attributes.read(frame, callee, name, at)
    if k.Foreign in map(type, found) and (
        result := subclass_methods.call(frame, callee, name, args, at)
    ):
        return result
    return calls.call(frame, found, args, at)


def _arguments(frame: Frame, form: forms.Call) -> Args:
    args = Args(_items(frame, form.arguments, form.at) if form.arguments else (), None, (), form)
    for keyword in form.keywords:
        seen = len(frame.changes)
        value = evaluate(frame, keyword.value)
        if len(frame.changes) > seen:
            _catch_up(frame, seen, args)
        if keyword.name:
            args.keywords[keyword.name] = value
        else:
            spread = c.updated(c.mapping({}), _unpacked(frame, value))
            for key, held in spread.entries().items():
                args.keywords.setdefault(str(key), held)
            args.more = join(args.more, spread.other_values)
    return args


def _catch_up(frame: Frame, seen: int, args: Args) -> None:
    now = partial(aliases.caught_up, frame, seen)
    args.items, args.more = tuple(map(now, args.items)), now(args.more)
    args.keywords = {keyword: now(value) for keyword, value in args.keywords.items()}


def _items(frame: Frame, written: list[Expression], at: int) -> Items:
    found: list[Value] = []
    for form in written:
        seen = len(frame.changes)
        if type(form) is forms.Star:
            more = items(frame, evaluate(frame, form.value), at)
        else:
            more = (evaluate(frame, form),)
        if len(frame.changes) > seen:
            found = [aliases.caught_up(frame, seen, each) for each in found]
        found += more
    return tuple(found)


@evaluates(forms.Display)
def _display(frame: Frame, form: forms.Display) -> Value:
    sites = NO_SITES if form.kind == "tuple" else frame.scope.site(form)
    made = c.sequence(form.kind, _items(frame, form.items, 0), sites)
    if form.kind == "set":
        implicit_calls.may_run(frame, made, 0, implicit_calls.HASHING)
    return made


@evaluates(forms.Dict)
def _dict(frame: Frame, form: forms.Dict) -> Value:
    known: dict[Constant, Value] = {}
    sites, rest, seen = frame.scope.site(form), [], len(frame.changes)
    for index, entry in enumerate(form.entries):
        if type(entry.key) is not forms.Const:
            rest = form.entries[index:]
            break
        known[entry.key.value] = evaluate(frame, entry.value)
    result = c.mapping(known, sites=sites)
    for entry in rest:
        if entry.key is None:
            result = c.updated(result, _unpacked(frame, evaluate(frame, entry.value)))
        else:
            result = c.with_entry(result, _operand(frame, entry.key), evaluate(frame, entry.value))
    if len(frame.changes) > seen:  # a later entry may have changed an earlier one
        result = result.with_parts(tuple(aliases.caught_up(frame, seen, p) for p in result.parts))
    return (result,)


def _unpacked(frame: Frame, value: Value) -> Value:
    """What follows `**`."""
    implicit_calls.may_run(frame, v.of_kind(value, k.Instance), 0, implicit_calls.MAPPING)
    return value


def _operand(frame: Frame, form: Expression) -> Value:
    value = evaluate(frame, form)
    implicit_calls.may_run(frame, value, 0)
    return value


@evaluates(forms.FString)
def _formatted(frame: Frame, form: forms.FString) -> Value:
    pieces = []
    for part in form.parts:
        if isinstance(part, str):
            pieces.append(text(part))
            continue
        value = evaluate(frame, part.value)
        if part.spec:
            evaluate(frame, part.spec)
        pieces.append(as_text(frame, value if part.is_plain else generalise(value)))
    if form.parts and isinstance(start := form.parts[0], str) and is_prose(start + "x"):
        return any_prose(v.marks_within(tuple([atom for piece in pieces for atom in piece])))
    return concatenate(pieces)


@evaluates(forms.TString)
def _template(frame: Frame, form: forms.TString) -> Value:
    return v.unknown(v.marks_within(evaluate(frame, form.template)) & m.DERIVED)


@evaluates(forms.Conditional)
def _conditional(frame: Frame, form: forms.Conditional) -> Value:
    holds, fails, _ = narrowing.test(frame, form.test)
    results, envs = [], []
    before = frame.circumstances
    for env, branch, outcome in ((holds, form.body, True), (fails, form.orelse, False)):
        if env is not None:
            frame.env = env
            if type(branch) is forms.Call or type(branch) is forms.Await:  # it may fill the gap
                unset = lazy_init.unset_state(frame.scope, form.test, outcome)
                frame.circumstances = before.lacking(unset) if unset else before
            results.append(evaluate(frame, branch))
            frame.circumstances = before
            envs.append(frame.env)
    frame.env = join_envs(envs)
    return join(results[0], results[-1])


@evaluates(forms.Boolean)
def _boolean(frame: Frame, form: forms.Boolean) -> Value:
    return narrowing.value_of(frame, form)


@evaluates(forms.Compare)
def _comparison(frame: Frame, form: forms.Compare) -> Value:
    if len(form.rest) == 1:
        return narrowing.value_of(frame, form)
    for operand in (form.first, *(each.operand for each in form.rest)):
        _operand(frame, operand)
    return v.ANY_BOOL


@evaluates(forms.Unary)
def _unary(frame: Frame, form: forms.Unary) -> Value:
    if form.operator == "not":
        return narrowing.value_of(frame, form)
    return generalise(_operand(frame, form.operand))


@evaluates(forms.Yield)
def _yield(frame: Frame, form: forms.Yield) -> Value:
    return _hand_out(frame, evaluate(frame, form.value) if form.value else v.NONE)


@evaluates(forms.YieldFrom)
def _yield_from(frame: Frame, form: forms.YieldFrom) -> Value:
    return _hand_out(frame, elements(frame, evaluate(frame, form.value), 0))


def _hand_out(frame: Frame, value: Value) -> Value:
    frame.yielded = join(frame.yielded, value)
    deferred.after_yielding(frame, value)
    return v.unknown(m.MAYBE_SHARED)


@evaluates(forms.Await)
def _await(frame: Frame, form: forms.Await) -> Value:
    outer, frame.awaited = frame.awaited, form.value
    value = evaluate(frame, form.value)
    frame.awaited = outer
    aliases.catch_up_with_postponed(frame)
    for atom in value:
        if type(atom) is k.Instance or type(atom) is k.LibraryObject:
            return join_all([_awaited(frame, each) for each in value])
    return value


def _awaited(frame: Frame, atom: Atom) -> Value:
    result = attributes.call_special(frame, atom, "__await__", (), 0)
    if result is None:
        return (atom,)
    return result if type(atom) is k.LibraryObject else join((atom,), v.ANYTHING)


@evaluates(forms.Walrus)
def _walrus(frame: Frame, form: forms.Walrus) -> Value:
    value = evaluate(frame, form.value)
    binding.bind_name(frame, form.id, value, frame.scope.at)
    return value


@evaluates(forms.Star)
def _star(frame: Frame, form: forms.Star) -> Value:
    return elements(frame, evaluate(frame, form.value), 0)


@evaluates(forms.Slice)
def _slice(frame: Frame, form: forms.Slice) -> Value:
    for bound in filter(None, (form.lower, form.upper, form.step)):
        evaluate(frame, bound)
    return v.ANYTHING
