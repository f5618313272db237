"""Simple statements."""

from msgspec.structs import replace

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import join
from flake8_effects.inference.heuristics import lazy_init
from flake8_effects.inference.interpreter import (
    dash_checks,
    deferred,
    narrowing,
    operators,
    subscripts,
)
from flake8_effects.inference.interpreter.binding import assign, bind_name
from flake8_effects.inference.interpreter.dispatch import evaluate, evaluate_after, run, runs
from flake8_effects.inference.lookup import annotations, imports
from flake8_effects.inference.objects import assignment, attributes, instances, mutation, pruning
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.facts import Assumption, vouched_by
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import FunctionScope
from flake8_effects.results import Behaviour
from flake8_effects.syntax import forms
from flake8_effects.syntax.effects_comments import Words, read_words
from flake8_effects.taxonomy import SideEffectClass


def assume(frame: Frame, words: Words, at: int) -> None:
    """Trust a comment: record what it says, in place of what is inferred under it."""
    if not words.assume or words.unknown or words.is_empty or frame.circumstances.assumption:
        return
    if frame.solver.program.tree.settings.untrusted:
        return
    plain = SideEffectClass.READ_ONLY if words.speculatable else SideEffectClass.PURE
    effects = tuple(sorted(words.effects, reverse=True))
    assumed = Behaviour(effects, words.classes[0] if words.classes else plain, vouched_by(words))
    frame.note(assumed, "assumed", at)
    frame.circumstances = replace(
        frame.circumstances, assumption=Assumption(frame.scope, at, words)
    )


@runs(forms.Commented)
def _commented(frame: Frame, form: forms.Commented) -> bool:
    before = frame.circumstances.assumption
    assume(frame, read_words(form.text), form.at)
    alive = run(frame, [form.statement])
    frame.circumstances = replace(frame.circumstances, assumption=before)
    return alive


@runs(forms.Assign)
def _assign(frame: Frame, form: forms.Assign) -> bool:
    if form.value is None:
        return True
    how = ""
    if type(form.value) is forms.Binary and _outlives(frame, form.targets[0]):
        how = lazy_init.stepping_by_hand(form.targets[0], form.value)
    value = _to_step(frame, form.value) if how else evaluate(frame, form.value)
    if form.annotation:
        value = annotations.narrowed(frame, value, form.annotation, frame.scope)
    if type(form.value) is forms.Call or type(form.value) is forms.Comprehension:
        deferred.watch_iterator(frame, form.value, value, form.at)
        if not frame.solver.purpose.runs_setup_code:
            value = deferred.at_any_stage(value)
    for target in form.targets:
        _assign_stepped(frame, target, value, form.at, how)
    return True


@runs(forms.AugAssign)
def _augment(frame: Frame, form: forms.AugAssign) -> bool:
    how = lazy_init.stepping(form.operator, form.value)
    before, right = evaluate_after(frame, _to_step(frame, form.target), form.value)
    value = operators.in_place(frame, form, before, right)
    _assign_stepped(frame, form.target, value, form.at, how)
    return True


def _outlives(frame: Frame, target: forms.Expression) -> bool:
    scope = frame.scope
    plain = scope.plain_locals if isinstance(scope, FunctionScope) else ()
    return type(target) is not forms.Name or target.id not in plain


def _to_step(frame: Frame, form: forms.Expression) -> Value:
    """Stepping a counter is judged as a change, and is no read of it."""
    frame.is_counting = True
    value = evaluate(frame, form)
    frame.is_counting = False
    return value


def _assign_stepped(
    frame: Frame, target: forms.Expression, value: Value, at: int, how: str
) -> None:
    how = how if how and v.of_kind(value, k.Number) == value else ""
    frame.is_counting = bool(how) and type(target) is not forms.Name
    assign(frame, target, value, at, how)
    frame.is_counting = False


@runs(forms.Expr)
def _expression(frame: Frame, form: forms.Expr) -> bool:
    if frame.solver.precision.is_look_up and pruning.can_skip(frame, form.value):
        return True
    # A call with no value at all does not return.
    returns = bool(evaluate(frame, form.value))
    dash_checks.after_statement(frame, form)
    return returns or frame.statement is not None or frame.missed


@runs(forms.Return)
def return_from(frame: Frame, form: forms.Return) -> bool:
    value = evaluate(frame, form.value) if form.value else v.NONE
    frame.returned = join(frame.returned, value)
    frame.exits.append(frame.env)
    return False


@runs(forms.Raise)
def _raise(frame: Frame, form: forms.Raise) -> bool:
    for expression in filter(None, (form.error, form.cause)):
        raised = evaluate(frame, expression)
        for cls in v.of_kind(raised, k.Class):
            instances.construct(frame, cls, Args(), form.at)
        for each in v.of_kind(raised, k.LibraryName):
            owner, _, name = frame.solver.catalog.canonical(each.dotted).rpartition(".")
            frame.solver.libraries.call_model(frame, owner, name, None, Args(), form.at)
    frame.stops += 1
    return False


@runs(forms.Assert)
def _assert(frame: Frame, form: forms.Assert) -> bool:
    holds, fails, _ = narrowing.test(frame, form.test)
    if fails is not None and form.message:
        frame.env = fails
        evaluate(frame, form.message)
    # `python -O` skips assertions, so even one that cannot hold rules nothing out.
    frame.env = holds if holds is not None else frame.env
    return True


@runs(forms.Delete)
def _delete(frame: Frame, form: forms.Delete) -> bool:
    scope = frame.scope
    for target in form.targets:
        match target:
            case forms.Subscript():
                subscripts.set_item(frame, target, None, "del")
            case forms.Attribute():
                assignment.assign(frame, evaluate(frame, target.owner), target, None)
            case forms.Name() if (
                isinstance(scope, FunctionScope) and target.id in scope.form.globals
            ):
                mutation.note_change(frame, m.SHARED, target, form.at)
    return True


@runs(forms.Import)
def _import(frame: Frame, form: forms.Import) -> bool:
    top = form.dotted.partition(".")[0]
    module = imports.import_module(frame, form.dotted if form.alias else top)
    bind_name(frame, form.alias or top, (module,), form.at)
    return True


@runs(forms.ImportFrom)
def _import_from(frame: Frame, form: forms.ImportFrom) -> bool:
    module = imports.import_module(frame, form.dotted, form.level)
    for imported in form.names:
        name, bound = imported.name, imported.alias or imported.name
        if name == "*" or (frame.subject and frame.subject != bound):
            continue
        value = imports.imported_from(frame, module, name)
        bind_name(frame, bound, value or attributes.read(frame, (module,), name, form.at), form.at)
    return True


@runs(forms.Break)
def _break(frame: Frame, form: forms.Break) -> bool:
    frame.breaks.append(frame.env)
    return False


@runs(forms.Continue)
def _continue(frame: Frame, form: forms.Continue) -> bool:
    frame.continues.append(frame.env)
    return False
