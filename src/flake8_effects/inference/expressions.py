"""Evaluating expressions."""

from collections.abc import Callable
from functools import partial

from flake8_effects.inference import (
    annotations,
    attributes,
    calls,
    comprehensions,
    conditions,
    definitions,
    hooks,
    instances,
    mutation,
    names,
    operators,
    statements,
    unresolved,
)
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Frame, join_envs
from flake8_effects.inference.joins import blur, choice, elements_of, join, join_all, repeat
from flake8_effects.inference.simplifying import any_prose, is_prose, literal
from flake8_effects.inference.texts import concatenate, text_of
from flake8_effects.inference.values import Atom, Value
from flake8_effects.syntax.forms import Form


def evaluate(frame: Frame, form: Form) -> Value:
    return _EVALUATORS[form[0]](frame, form)


def evaluate_after(frame: Frame, earlier: Value, form: Form) -> tuple[Value, Value]:
    """An earlier operand as the next one leaves it, and that next one."""
    seen = len(frame.changes)
    value = _EVALUATORS[form[0]](frame, form)
    return mutation.caught_up(frame, seen, earlier) if frame.changes else earlier, value


def _name(frame: Frame, form: Form) -> Value:
    value = frame.env.get(form[1])
    if value is None:
        value = names.resolve(frame, form[1])
    if value and value[0].kind == v.BROKEN:
        unresolved.note_broken(frame, value[0], 0)
    return value


def _attribute(frame: Frame, form: Form) -> Value:
    owner = evaluate(frame, form[1])
    return unresolved.as_value(attributes.read(frame, owner, form[2], form[3]))


def _call(frame: Frame, form: Form) -> Value:
    _, function, positional, named, at = form
    subject = function[1] if function[0] == "attr" else function
    # Evaluating the arguments may change a receiver, so one in a variable is read last.
    is_read_last = subject is not function and subject[0] == "name"
    callee = () if is_read_last else evaluate(frame, subject)
    seen = len(frame.changes)
    args = _arguments(frame, positional, named, form)
    if is_read_last:
        callee = evaluate(frame, subject)
    elif len(frame.changes) > seen:
        callee = mutation.caught_up(frame, seen, callee)
    if subject is function:
        return calls.call(frame, callee, args, at)
    if not callee:
        return ()
    method = attributes.read(frame, callee, function[2], function[3])
    return calls.call(frame, method, args, function[3])


def call_method(frame: Frame, owner: Value, name: str, at: int, *operands: Value) -> Value:
    return calls.call(frame, attributes.read(frame, owner, name, at), Args(operands), at)


def _arguments(frame: Frame, positional: list[Form], named: list[Form], form: Form) -> Args:
    args = Args(_display(frame, positional, form[4]) if positional else (), None, (), form)
    for keyword, expression in named:
        seen = len(frame.changes)
        value = evaluate(frame, expression)
        if len(frame.changes) > seen:
            _catch_up(frame, seen, args)
        if keyword:
            args.keywords[keyword] = value
        else:
            spread = c.updated(c.mapping({}), _unpacked(frame, value))
            for key, held in c.entries_of(spread).items():
                args.keywords.setdefault(str(key), held)
            args.more = join(args.more, spread.parts[-1])
    return args


def _catch_up(frame: Frame, seen: int, args: Args) -> None:
    now = partial(mutation.caught_up, frame, seen)
    args.items, args.more = tuple(map(now, args.items)), now(args.more)
    args.keywords = {keyword: now(value) for keyword, value in args.keywords.items()}


def _display(frame: Frame, forms: list[Form], at: int) -> c.Items:
    found: list[Value] = []
    for form in forms:
        seen = len(frame.changes)
        if form[0] == "star":
            more = items(frame, evaluate(frame, form[1]), at)
        else:
            more = (_EVALUATORS[form[0]](frame, form),)
        if len(frame.changes) > seen:
            found = [mutation.caught_up(frame, seen, each) for each in found]
        found += more
    return tuple(found)


def _sites(frame: Frame, form: Form) -> frozenset[v.Site]:
    """A display has no position, so its form stands in for one."""
    frame.scope.notes["kept", id(form)] = form
    return frame.scope.site(-id(form))


def _sequence(frame: Frame, form: Form) -> Value:
    sites = v.NO_SITES if form[0] == "tuple" else _sites(frame, form)
    made = c.sequence(form[0], _display(frame, form[1], 0), sites)
    if form[0] == "set":
        hooks.may_run(frame, made, 0)
    return made


def _dict(frame: Frame, form: Form) -> Value:
    entries: dict[object, Value] = {}
    sites = _sites(frame, form)
    pairs = iter(form[1])
    for key, value in pairs:
        if key is None or key[0] != "const":
            result = c.mapping(entries, sites=sites)
            for key_form, value_form in ((key, value), *pairs):
                if key_form is None:
                    result = c.updated(result, _unpacked(frame, evaluate(frame, value_form)))
                else:
                    result = c.with_entry(
                        result, _operand(frame, key_form), evaluate(frame, value_form)
                    )
            return (result,)
        entries[key[1]] = evaluate(frame, value)
    return (c.mapping(entries, sites=sites),)


def _unpacked(frame: Frame, value: Value) -> Value:
    """What follows `**`."""
    hooks.may_run(frame, tuple([a for a in value if a.kind == v.OBJECT]), 0, hooks.MAPPING)
    return value


def _operand(frame: Frame, form: Form) -> Value:
    value = evaluate(frame, form)
    hooks.may_run(frame, value, 0)
    return value


def items(frame: Frame, value: Value, at: int) -> c.Items:
    """What iterating over a value gives."""
    runs = [_items(frame, atom, at) for atom in value if atom.kind != v.NONE]
    if len(runs) == 1:
        return runs[0]
    return choice(runs) if runs else (repeat(v.ANYTHING),)


def elements(frame: Frame, value: Value, at: int) -> Value:
    return elements_of(items(frame, value, at))


def _items(frame: Frame, atom: Atom, at: int) -> c.Items:
    kind = atom.kind
    if kind in (v.SEQ, v.MAP):
        return c.items_of(atom)
    if kind == v.STR:
        return (repeat(v.any_text(atom.marks & v.DERIVED)),)
    if kind == v.OBJECT:
        if (fields := instances.record_items(frame, atom, at)) is not None:
            return fields
        if (found := _iterate_object(frame, atom, at)) is not None:
            return found
    if kind == v.CLASS:
        return (repeat(annotations.instance_of(frame, atom)),)
    if kind == v.LIBRARY:
        element = attributes.call_special(frame, atom, "__iter__", (), at)
        if element:
            return (repeat(element),)
    return (repeat(unresolved.part(atom)),)


def _iterate_object(frame: Frame, atom: Atom, at: int) -> c.Items | None:
    for start, step in (("__iter__", "__next__"), ("__aiter__", "__anext__")):
        iterator = attributes.call_special(frame, atom, start, (), at)
        if iterator is not None:
            runs = [
                (repeat(attributes.call_special(frame, each, step, (), at) or v.ANYTHING),)
                if each.kind == v.OBJECT
                else _items(frame, each, at)
                for each in iterator
            ]
            return choice(runs) if runs else ()
    indexed = attributes.call_special(frame, atom, "__getitem__", (v.ANY_NUMBER,), at)
    return None if indexed is None else (repeat(indexed),)


def as_text(frame: Frame, value: Value, at: int = 0) -> Value:
    """What formatting a value gives, with any project `__str__` run."""
    hooks.may_run(frame, value, at, hooks.SHOWING)
    for atom in value:
        if atom.kind == v.OBJECT:
            return join_all(_object_text(frame, each, at) for each in value)
    return text_of(value)


def _object_text(frame: Frame, atom: Atom, at: int) -> Value:
    if atom.kind == v.OBJECT:
        for name in ("__format__", "__str__", "__repr__"):
            result = attributes.call_special(
                frame, atom, name, (v.ANY_TEXT,) * (name[2] == "f"), at
            )
            if result is not None:
                return text_of(result)
    return text_of((atom,))


def _formatted(frame: Frame, form: Form) -> Value:
    pieces = []
    is_message = bool(form[1]) and form[1][0][0] == "const" and is_prose(form[1][0][1] + "x")
    for part in form[1]:
        if part[0] == "const":
            pieces.append(v.constant(part[1]))
            continue
        value = evaluate(frame, part[1])
        if part[3]:
            evaluate(frame, part[3])
        pieces.append(as_text(frame, value if part[2] else blur(value)))
    if is_message:
        return any_prose(v.marks_within(tuple([atom for piece in pieces for atom in piece])))
    return concatenate(pieces)


def _conditional(frame: Frame, form: Form) -> Value:
    holds, fails, _ = conditions.test(frame, form[1])
    results, envs = [], []
    for env, branch in ((holds, form[2]), (fails, form[3])):
        if env is not None:
            frame.env = env
            results.append(evaluate(frame, branch))
            envs.append(frame.env)
    frame.env = join_envs(envs)
    return join(results[0], results[-1])


def _comparison(frame: Frame, form: Form) -> Value:
    if len(form[2]) == 1:
        return conditions.value_of(frame, form)
    for operand in (form[1], *(operand for _, operand in form[2])):
        _operand(frame, operand)
    return v.ANY_BOOL


def _unary(frame: Frame, form: Form) -> Value:
    if form[1] == "not":
        return conditions.value_of(frame, form)
    return blur(_operand(frame, form[2]))


def _yield(frame: Frame, form: Form) -> Value:
    value = evaluate(frame, form[1]) if form[1] else v.NOTHING
    yielded = elements(frame, value, 0) if form[0] == "yieldfrom" else value
    frame.yielded = join(frame.yielded, yielded)
    return v.ANYTHING


def _await(frame: Frame, form: Form) -> Value:
    value = evaluate(frame, form[1])
    for atom in value:
        if atom.kind in (v.OBJECT, v.LIBRARY):
            return join_all([_awaited(frame, each) for each in value])
    return value


def _awaited(frame: Frame, atom: Atom) -> Value:
    result = attributes.call_special(frame, atom, "__await__", (), 0)
    if result is None:
        return (atom,)
    return result if atom.kind == v.LIBRARY else join((atom,), v.ANYTHING)


def _walrus(frame: Frame, form: Form) -> Value:
    value = evaluate(frame, form[2])
    statements.bind_name(frame, form[1], value, frame.scope.at)
    return value


def _slice(frame: Frame, form: Form) -> Value:
    for bound in filter(None, form[1:]):
        evaluate(frame, bound)
    return v.ANYTHING


def _bound_by(frame: Frame, form: Form) -> Value:
    statements.run(frame, [form[2]])
    return frame.env.get(form[1], v.ANYTHING)


_EVALUATORS: dict[str, Callable[[Frame, Form], Value]] = {
    "attr": _attribute,
    "await": _await,
    "binop": lambda frame, form: operators.binary(frame, form),
    "bool": lambda frame, form: conditions.value_of(frame, form),
    "bytes": lambda _, form: v.one(v.STR, form[1], (), v.BYTES),
    "call": _call,
    "comp": lambda frame, form: comprehensions.evaluate(frame, form),
    "compare": _comparison,
    "const": lambda _, form: literal(form[1]),
    "dict": _dict,
    "fstr": _formatted,
    "ifexp": _conditional,
    "index": lambda frame, form: operators.subscript(frame, form),
    "lambda": lambda frame, form: definitions.closure(frame, frame.scope.function(form[1])),
    "list": _sequence,
    "name": _name,
    "set": _sequence,
    "slice": _slice,
    "star": lambda frame, form: elements(frame, evaluate(frame, form[1]), 0),
    "tstr": lambda frame, form: v.unknown(v.marks_within(evaluate(frame, form[1])) & v.DERIVED),
    "tuple": _sequence,
    "typed": lambda _, form: v.ANY_NUMBER if form[1] in ("int", "float", "complex") else v.ANYTHING,
    "unary": _unary,
    "walrus": _walrus,
    "yield": _yield,
    "yieldfrom": _yield,
    # Made by `walking.writes_of`, for what a statement assigns.
    "annotated": lambda frame, form: annotations.narrowed(
        frame, evaluate(frame, form[1]), form[2], frame.scope
    ),
    "blurred": lambda frame, form: blur(evaluate(frame, form[1])),
    "declared": lambda frame, form: annotations.declared(frame, form[1], frame.scope),
    "name-bound-by": _bound_by,
}
