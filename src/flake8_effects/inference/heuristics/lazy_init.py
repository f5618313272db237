"""The shapes of lazy set-up, cache fills and counters, as they are written."""

from collections.abc import Iterator

from flake8_effects.inference.memo import memoised
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.dataflow import sources_of, variables_in
from flake8_effects.inference.symbols.scopes import Scope
from flake8_effects.project.questions import FilesMentioning, UnitsMentioning
from flake8_effects.project.sources import OUTLINE
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression
from flake8_effects.syntax.queries import (
    forms_in,
    headers_of,
    is_name,
    is_none,
    is_same,
    last_name,
    leaf_statements,
    names_in,
    targets_of,
    uncommented,
)

PATH = "<path>"  # stands among the unset state where a path was found not to exist
COUNTING = "+= 1"  # and `-= 1`, and advancing an iterator
SUMMING = "+= n"
_EXISTENCE_TESTS = frozenset({"exists", "isdir", "is_dir", "isfile", "is_file"})
_MEASURES = frozenset({"len", "max", "min", "sum"})
_LEAVING = (forms.Return, forms.Raise)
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


@memoised
def forced(scope: Scope) -> frozenset[str]:
    """The state that a function's tests take for unset where it may be set: `x is None or y`."""
    found: set[str] = set()
    for branch in forms_in(scope.body, forms.Branch):
        found.update(_forced_by(scope, branch.test))
        if may_return(branch) and type(uncommented(branch.body[-1])) not in _LEAVING:
            found.update(unset_state(scope, branch.test, False))
    for choice in forms_in(scope.body, forms.Conditional):
        found.update(_forced_by(scope, choice.test))
    return frozenset(found)


def _forced_by(scope: Scope, test: Expression) -> Iterator[str]:
    for outcome in (True, False):
        if not _proves_unset(scope, test, outcome):
            yield from unset_state(scope, test, outcome)


def _proves_unset(scope: Scope, test: Expression, outcome: bool) -> bool:
    if type(test) is forms.Unary and test.operator == "not":
        return _proves_unset(scope, test.operand, not outcome)
    if type(test) is forms.Boolean:
        proofs = [_proves_unset(scope, operand, outcome) for operand in test.operands]
        return all(proofs) if (test.operator == "or") == outcome else any(proofs)
    return any(name and name not in scope.parameters for name in _unset(test, outcome))


@memoised
def checks(scope: Scope, name: str) -> bool:
    """Whether a function asks if some state is unset."""
    tests = (branch.test for branch in forms_in(scope.body, forms.Branch))
    return any(
        name in unset_state(scope, test, outcome) for test in tests for outcome in (True, False)
    )


@memoised
def sifted(scope: Scope) -> frozenset[str]:
    """The state whose missing keys a comprehension gathers."""
    tests = (test for each in forms_in(scope.body, forms.Clause) for test in each.conditions)
    return frozenset(name for test in tests for name in _unset(test, True))


@memoised
def may_return(branch: forms.Branch) -> bool:
    """A cached value is often returned only while it is fresh."""
    return any(type(leaf) is forms.Return for top in branch.body for leaf in leaf_statements(top))


def looked_up(form: forms.Try, handler: forms.Handler) -> tuple[str, ...]:
    """The state that a `try` block reads, and that is so unset in its handler."""
    if is_name(handler.caught, "FileNotFoundError"):
        return (PATH,)
    if is_name(handler.caught, "AttributeError"):
        return tuple(each.name for each in forms_in(form.body[:1], forms.Attribute))
    if not is_name(handler.caught, "KeyError"):
        return ()
    indexed = (last_name(each.owner) for each in forms_in(form.body[:1], forms.Subscript))
    return tuple(filter(None, indexed))


@memoised
def uses_entry(scope: Scope, name: str) -> bool:
    """Whether the function reads a container's entries, as the user of a cache does."""
    stored = {target for _, statement in scope.statements for target in targets_of(statement)}
    reads: list[Expression] = [*forms_in(scope.body, forms.Subscript)]
    reads += forms_in(scope.body, forms.Call)
    return any(form not in stored and _state_read(form) == name for form in reads)


@memoised
def marks_as_used(scope: Scope, name: str) -> bool:
    """Whether `move_to_end` is called as a cache calls it: on an entry that is read or stored."""
    moves = (c for c in forms_in(scope.body, forms.Call) if last_name(c.callee) == "move_to_end")
    goes_last = all(len(each.arguments) + len(each.keywords) == 1 for each in moves)
    return goes_last and (uses_entry(scope, name) or fills(scope, name))


@memoised
def measures(scope: Scope, value: Expression, name: str) -> bool:
    """Whether a value is worked out from the whole of a container, as its size is."""
    sources = sources_of(scope)
    behind = [value, *(s for each in variables_in(scope, value) for s in sources.get(each, ()))]
    return any(
        name in variables_in(scope, call.arguments[0])
        for call in forms_in(behind, forms.Call)
        if call.arguments and last_name(call.callee) in _MEASURES
    )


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


def stepping(operator: str, operand: Expression) -> str:
    """How `target += operand` changes a number."""
    if operator not in ("+", "-"):
        return ""
    return COUNTING if type(operand) is forms.Const and operand.value == 1 else SUMMING


@memoised
def stepping_by_hand(target: Expression, value: forms.Binary) -> str:
    """The same for `n[k] = n.get(k, 0) + 1`."""
    step, *more = value.rest
    is_step = not more and _state_read(value.first) == last_name(target)
    return stepping(step.operator, step.operand) if is_step else ""


@memoised
def counts_down(scope: Scope, name: str) -> bool:
    """Whether a function takes away from some state, and never adds to it."""
    operators = set()
    for _, each in scope.statements:
        if any(last_name(target) == name for target in targets_of(each)):
            if type(each) is forms.AugAssign:
                operators.add(each.operator)
            elif type(each) is forms.Assign and type(each.value) is forms.Binary:
                operators.add(each.value.rest[0].operator)
    return operators == {"-"}


@memoised
def shows(scope: Scope, name: str) -> bool:
    """Whether a function reads a variable, other than to step it."""
    for _, statement in scope.statements:
        steps = any(is_name(target, name) for target in targets_of(statement))
        if not steps and name in names_in(
            statement if type(statement) is forms.Def else list(headers_of(statement))
        ):
            return True
    return False


def is_private(frame: Frame, name: str) -> bool:
    """Whether this function is the only one, but for a constructor, that mentions some state."""
    scope = frame.scope
    units = set(frame.ask(UnitsMentioning(scope.module.path, "uses", name))) - {OUTLINE, scope.unit}
    if not all(unit.endswith(".__init__") for unit in units):
        return False
    return name[:1] == "_" or frame.ask(FilesMentioning("uses", name)) == [scope.module.path]
