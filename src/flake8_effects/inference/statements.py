"""Running statements. Each returns whether control can reach the next one."""

from collections.abc import Callable

from flake8_effects.inference import (
    annotations,
    attributes,
    conditions,
    contexts,
    control,
    definitions,
    expressions,
    guards,
    imports,
    instances,
    mutation,
    operators,
    state,
)
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Frame
from flake8_effects.inference.joins import elements_of, join, join_all
from flake8_effects.inference.nodes import Assumption
from flake8_effects.inference.scopes import FunctionScope
from flake8_effects.inference.values import Value
from flake8_effects.inference.vocabulary import Words, read_words
from flake8_effects.results import Behaviour
from flake8_effects.syntax.forms import Form
from flake8_effects.taxonomy import SideEffectClass


def run(frame: Frame, block: list[Form]) -> bool:
    frame.spend(len(block))
    for statement in block:  # noqa: SIM110 (a generator would nest the C stack at each call)
        if not _RUNNERS[statement[0]](frame, statement):
            return False
    return True


def run_body(frame: Frame, scope: FunctionScope) -> None:
    for comment in scope.form["comments"]:
        _assume(frame, read_words(comment), scope.at)
    if run(frame, scope.body):
        _return(frame, ["return", 0, None])


def _assume(frame: Frame, words: Words, at: int) -> None:
    """Trust a comment: record what it says, in place of what is inferred under it."""
    if not words.assume or words.unknown or words.is_empty or frame.setting.assumption:
        return
    plain = SideEffectClass.READ_ONLY if words.speculatable else SideEffectClass.PURE
    effects = tuple(sorted(words.effects, reverse=True))
    frame.note(Behaviour(effects, words.classes[0] if words.classes else plain), "assumed", at)
    frame.setting = frame.setting._replace(assumption=Assumption(frame.scope, at, words))


def _commented(frame: Frame, form: Form) -> bool:
    before = frame.setting.assumption
    _assume(frame, read_words(form[2]), form[1])
    alive = run(frame, [form[3]])
    frame.setting = frame.setting._replace(assumption=before)
    return alive


def bind_name(frame: Frame, name: str, value: Value, at: int, how: str = "") -> None:
    scope = frame.scope
    if isinstance(scope, FunctionScope) and name not in scope.plain_locals:
        form = scope.form
        if name in form["globals"]:
            mutation.note_change(frame, v.SHARED, ["name", name], at, value, how)
            value = state.share(value, name)
        elif name in form["nonlocals"] and frame.closure_marks:
            mutation.note_change(frame, v.SHARED, ["name", name], at, value, how)
        elif name in form["rebound"] and frame.statement is None:
            value = join(value, state.rebound(frame, scope, name))
    frame.bind(name, value)


def assign(frame: Frame, target: Form, value: Value, at: int, how: str = "") -> None:
    tag = target[0]
    if tag == "name":
        bind_name(frame, target[1], value, at, how)
    elif tag == "attr":
        owner = expressions.evaluate(frame, target[1])
        attributes.assign(frame, owner, target, target[2], value, target[3], how)
    elif tag == "index":
        operators.set_item(frame, target, value, how)
    elif tag == "star":
        assign(frame, target[1], value, at)
    else:
        _unpack(frame, target[1], value, at)


def _unpack(frame: Frame, targets: list[Form], value: Value, at: int) -> None:
    runs = [expressions.items(frame, (atom,), at) for atom in value if atom.kind != v.NONE]
    options = [option for items in runs for option in c.alternatives(items)]
    has_star = any(target[0] == "star" for target in targets)
    for index, target in enumerate(targets):
        is_placed = not any(each[0] == "star" for each in targets[: index + 1])
        picked = join_all(
            items[index]
            if is_placed and index < len(items) and c.is_fixed(items[: index + 1])
            else elements_of(items)
            for items in options
            if has_star or not c.is_fixed(items) or len(items) == len(targets)
        )
        if target[0] == "star" and len(runs) == 1 and target is targets[-1]:
            rest = c.sliced(runs[0], [v.constant(index), v.NOTHING, v.NOTHING])
            assign(frame, target, c.sequence("list", rest, frame.site(at)), at)
        elif target[0] == "star":
            assign(frame, target, c.many("list", picked, frame.site(at)), at)
        else:
            assign(frame, target, picked or v.ANYTHING, at)


def _assign(frame: Frame, form: Form) -> bool:
    _, at, targets, expression, annotation = form
    if expression is None:
        return True
    value = expressions.evaluate(frame, expression)
    if annotation:
        value = annotations.narrowed(frame, value, annotation, frame.scope)
    for target in targets:
        counts = expression[0] == "binop" and guards.recounts(target, expression)
        assign(frame, target, value, at, guards.COUNTING if counts else "")
    return True


def _augment(frame: Frame, form: Form) -> bool:
    _, at, target, operator, operand = form
    before, right = expressions.evaluate_after(frame, expressions.evaluate(frame, target), operand)
    value = operators.in_place(frame, target, before, operator, right, at)
    assign(frame, target, value, at, guards.COUNTING if guards.is_count(operator, operand) else "")
    return True


def _expression(frame: Frame, form: Form) -> bool:
    if frame.solver.is_for_values and contexts.can_skip(frame, form[2]):
        return True
    # A call with no value at all does not return.
    return bool(expressions.evaluate(frame, form[2])) or frame.statement is not None or frame.missed


def _return(frame: Frame, form: Form) -> bool:
    value = expressions.evaluate(frame, form[2]) if form[2] else v.NOTHING
    frame.returned = join(frame.returned, value)
    frame.exits.append(frame.env)
    return False


def _raise(frame: Frame, form: Form) -> bool:
    for expression in filter(None, form[2:]):
        for atom in expressions.evaluate(frame, expression):
            if atom.kind == v.CLASS:
                instances.construct(frame, atom, Args(), form[1])
    return False


def _assert(frame: Frame, form: Form) -> bool:
    holds, fails, _ = conditions.test(frame, form[2])
    if fails is not None and form[3]:
        frame.env = fails
        expressions.evaluate(frame, form[3])
    # `python -O` skips assertions, so even one that cannot hold rules nothing out.
    frame.env = holds if holds is not None else frame.env
    return True


def _delete(frame: Frame, form: Form) -> bool:
    for target in form[2]:
        if target[0] == "index":
            operators.set_item(frame, target, None, "del")
        elif target[0] == "attr":
            owner = expressions.evaluate(frame, target[1])
            attributes.assign(frame, owner, target, target[2], None, target[3])
        elif target[0] != "name":
            _delete(frame, ["del", form[1], target[1]])
        elif isinstance(frame.scope, FunctionScope) and target[1] in frame.scope.form["globals"]:
            mutation.note_change(frame, v.SHARED, target, form[1])
    return True


def _import(frame: Frame, form: Form) -> bool:
    _, at, dotted, alias = form
    top = dotted.partition(".")[0]
    bind_name(frame, alias or top, imports.import_module(frame, dotted if alias else top), at)
    return True


def _import_from(frame: Frame, form: Form) -> bool:
    _, at, level, dotted, imported = form
    module = imports.import_module(frame, dotted, level)
    for name, alias in imported:
        if name == "*" or (frame.subject and frame.subject != (alias or name)):
            continue
        value = imports.member(frame, module[0], name, True) if module[0].kind == v.MODULE else ()
        bind_name(frame, alias or name, value or attributes.read(frame, module, name, at), at)
    return True


def _jump(frame: Frame, form: Form) -> bool:
    (frame.breaks if form[0] == "break" else frame.continues).append(frame.env)
    return False


_RUNNERS: dict[str, Callable[[Frame, Form], bool]] = {
    "assert": _assert,
    "assign": _assign,
    "aug": _augment,
    "break": _jump,
    "comment": _commented,
    "continue": _jump,
    "del": _delete,
    "expr": _expression,
    "from": _import_from,
    "import": _import,
    "raise": _raise,
    "return": _return,
    "class": lambda frame, form: definitions.define_class(frame, form),
    "def": lambda frame, form: definitions.define_function(frame, form),
    "stub": lambda frame, form: definitions.define_function(frame, form),
    "for": lambda frame, form: control.run_for(frame, form),
    "if": lambda frame, form: control.run_if(frame, form),
    "match": lambda frame, form: control.run_match(frame, form),
    "try": lambda frame, form: control.run_try(frame, form),
    "while": lambda frame, form: control.run_while(frame, form),
    "with": lambda frame, form: control.run_with(frame, form),
}
