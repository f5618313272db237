"""The shapes of lazy set-up, cache fills and counters, as they are written."""

from collections.abc import Iterator

from flake8_effects.inference.memo import memoised
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import FunctionScope, Scope
from flake8_effects.project.questions import FilesMentioning, UnitsMentioning
from flake8_effects.project.sources import OUTLINE
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression
from flake8_effects.syntax.queries import (
    calls_in_header,
    forms_in,
    is_name,
    is_none,
    is_same,
    last_name,
    targets_of,
)

PATH = "<path>"  # stands among the unset state where a path was found not to exist
COUNTING = "+="
_EXISTENCE_TESTS = frozenset({"exists", "isdir", "is_dir"})
_ABSENCE = {"is": True, "==": True, "is not": False, "!=": False}


def _state_read(form: Expression) -> str:
    """The state that `x`, `self.x`, `x[k]`, `x.get(k)` or `getattr(self, "x", None)` reads."""
    match form:
        case forms.Walrus() | forms.Await():
            return _state_read(form.value)
        case forms.Call() if last_name(form.callee) in _EXISTENCE_TESTS:
            return PATH
        case forms.Call(callee=forms.Attribute(name="get", owner=owner)):
            return last_name(owner)
        case forms.Call(
            callee=forms.Name(id="getattr" | "hasattr"), arguments=[_, forms.Const(value=name), *_]
        ):
            return str(name)
    return last_name(form)


@memoised
def _sources(scope: Scope) -> dict[str, list[str]]:
    """For each variable, the state that it is read from."""
    sources: dict[str, list[str]] = {}
    for _, each in scope.statements:
        if type(each) is forms.Assign and each.value and (read := _state_read(each.value)):
            for target in targets_of(each):
                sources.setdefault(last_name(target), []).append(read)
    return sources


def _unset(test: Expression, outcome: bool) -> Iterator[str]:
    if type(test) is forms.Unary and test.operator == "not":
        yield from _unset(test.operand, not outcome)
    elif type(test) is forms.Boolean:
        for operand in test.operands:
            yield from _unset(operand, outcome)
    elif type(test) is forms.Compare:
        operator, right = test.rest[0].operator, test.rest[0].operand
        if operator in ("in", "not in") and (operator == "not in") == outcome:
            yield last_name(right)
        elif _ABSENCE.get(operator) is outcome and (is_none(right) or operator[0] == "i"):
            yield _state_read(test.first)
    elif not outcome:
        yield _state_read(test)


@memoised
def unset_state(scope: Scope, test: Expression, outcome: bool) -> tuple[str, ...]:
    """The state that may be unset where `test` comes out as `outcome`."""
    found = list(filter(None, _unset(test, outcome)))
    for name in tuple(found):
        found += _sources(scope).get(name, ())
    return tuple(dict.fromkeys(found))


def looked_up(form: forms.Try, handler: forms.Handler) -> tuple[str, ...]:
    """The state that a `try` block subscripts, and that is so unset in its handler."""
    if not is_name(handler.caught, "KeyError"):
        return ()
    indexed = (last_name(each.owner) for each in forms_in(form.body[:1], forms.Subscript))
    return tuple(filter(None, indexed))


def is_optional(scope: Scope, form: forms.Try) -> bool:
    """Whether a decorator's wrapper tries something of its own, and goes on whatever happens."""
    if not isinstance(scope, FunctionScope) or "wraps" not in scope.decorator_names:
        return False
    catches_all = any(not h.caught or is_name(h.caught, "Exception") for h in form.handlers)
    handling = [statement for handler in form.handlers for statement in handler.body]
    goes_on = not any(isinstance(each, forms.Raise | forms.Return) for each in handling)
    # A call that passes arguments on, or whose result is kept, may be the wrapped function.
    if not (catches_all and goes_on and all(type(each) is forms.Expr for each in form.body)):
        return False
    own = [call for statement in form.body for call in calls_in_header(statement)]
    passes_on = any(last_name(call.callee) in scope.captured for call in own)
    return not passes_on and not any(forms_in(form.body, forms.Star))


@memoised
def uses_entry(scope: Scope, name: str) -> bool:
    """Whether the function reads a container's entries, as the user of a cache does."""
    stored = {target for _, statement in scope.statements for target in targets_of(statement)}
    reads: list[Expression] = [*forms_in(scope.body, forms.Subscript)]
    reads += forms_in(scope.body, forms.Call)
    return any(form not in stored and _state_read(form) == name for form in reads)


def fills(scope: Scope, name: str) -> bool:
    return any(write.how == "setitem" for write in scope.writes.get(name, ()))


def memo_checked_by(frame: Frame, form: forms.If) -> str:
    """The global in `if key in memo: return memo[key]`, if only this function fills it."""
    name, scope, module = _memo_in(form), frame.scope, frame.scope.module
    if not name or name in frame.env or len(module.bindings.get(name, ())) != 1:
        return ""
    if not fills(scope, name):
        return ""
    start = module.body[module.bindings[name][0]]
    writers = set(frame.ask(UnitsMentioning(module.path, "writes", name))) - {OUTLINE}
    is_private = name[0] == "_" or frame.ask(FilesMentioning("writes", name)) == [module.path]
    is_empty = (
        type(start) is forms.Assign and type(start.value) is forms.Dict and not start.value.entries
    )
    return name if is_empty and writers == {scope.unit} and is_private else ""


@memoised
def _memo_in(form: forms.If) -> str:
    match form.branches:
        case [
            forms.Branch(
                test=forms.Compare(
                    first=key, rest=[forms.Operation(operator="in", operand=forms.Name(id=name))]
                ),
                body=[forms.Return(value=forms.Subscript(owner=owner, index=index))],
            )
        ] if not form.orelse and is_name(owner, name) and is_same(key, index):
            return name
    return ""


def is_count(operator: str, operand: Expression) -> bool:
    """Whether `target += operand` steps a counter."""
    return operator in "+-" and type(operand) is forms.Const and operand.value == 1


def recounts(target: Expression, value: forms.Binary) -> bool:
    """Whether `target = value` steps a counter, as in `n[k] = n.get(k, 0) + 1`."""
    step, *more = value.rest
    is_step = not more and is_count(step.operator, step.operand)
    return is_step and _state_read(value.first) == last_name(target)
