"""Housekeeping that shows in the shape of the code: lazy set-up, cache fills and counters."""

from collections.abc import Iterator

from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Frame
from flake8_effects.inference.scopes import FunctionScope, Scope
from flake8_effects.inference.values import Value
from flake8_effects.inference.walking import calls_in_header, forms_in, last_name, targets_of
from flake8_effects.project.questions import FilesMentioning, UnitsMentioning
from flake8_effects.project.sources import OUTLINE
from flake8_effects.syntax.forms import Form

FOLDER = "<folder>"  # stands among the missing state where a path was found not to exist
OPTIONAL = "<optional>"  # stands there too, for what a wrapper tries on the side
COUNTING = "+="
_EXISTENCE_TESTS = frozenset({"exists", "isdir", "is_dir"})
_EVICTING = ("popitem", "pop", "del", "clear")
_ABSENCE = {"is": True, "==": True, "is not": False, "!=": False}


def _state_read(form: Form) -> str:
    """The state that `x`, `self.x`, `x[k]`, `x.get(k)` or `getattr(self, "x", None)` reads."""
    if form[0] == "walrus":
        return _state_read(form[2])
    if form[0] == "await":
        return _state_read(form[1])
    if form[0] != "call":
        return last_name(form)
    callee, arguments = form[1], form[2]
    if last_name(callee) in _EXISTENCE_TESTS:
        return FOLDER
    if callee[0] == "attr" and callee[2] == "get":
        return last_name(callee[1])
    is_by_name = callee in (["name", "getattr"], ["name", "hasattr"]) and len(arguments) > 1
    return str(arguments[1][1]) if is_by_name and arguments[1][0] == "const" else ""


def _sources(scope: Scope) -> dict[str, list[str]]:
    """For each variable, the state that it is read from."""
    if "sources" not in scope.notes:
        sources: dict[str, list[str]] = {}
        for _, statement in scope.statements:
            if statement[0] == "assign" and statement[3] and (read := _state_read(statement[3])):
                for target in targets_of(statement):
                    sources.setdefault(last_name(target), []).append(read)
        scope.notes["sources"] = sources
    result: dict[str, list[str]] = scope.notes["sources"]
    return result


def _unset(test: Form, outcome: bool) -> Iterator[str]:
    """The state that may be unset where `test` comes out as `outcome`."""
    if test[0] == "unary" and test[1] == "not":
        yield from _unset(test[2], not outcome)
    elif test[0] == "bool":
        for operand in test[2]:
            yield from _unset(operand, outcome)
    elif test[0] == "compare":
        operator, right = test[2][0]
        if operator in ("in", "not in") and (operator == "not in") == outcome:
            yield last_name(right)
        elif _ABSENCE.get(operator) is outcome and (right == ["const", None] or operator[0] == "i"):
            yield _state_read(test[1])
    elif not outcome:
        yield _state_read(test)


def unset_state(scope: Scope, test: Form, outcome: bool) -> tuple[str, ...]:
    unset: tuple[str, ...] | None = scope.notes.get((id(test), outcome))
    if unset is None:
        found = list(filter(None, _unset(test, outcome)))
        for name in tuple(found):
            found += _sources(scope).get(name, ())
        unset = scope.notes[id(test), outcome] = tuple(dict.fromkeys(found))
    return unset


def looked_up(scope: Scope, body: list[Form]) -> tuple[str, ...]:
    """The state that a `try` block subscripts, and that is so unset in its handler."""
    if id(body) not in scope.notes:
        indexed = (last_name(form[1]) for form in forms_in(body[:1], "index") if len(form) == 4)
        scope.notes[id(body)] = tuple(filter(None, indexed))
    result: tuple[str, ...] = scope.notes[id(body)]
    return result


def is_optional(scope: Scope, form: Form) -> bool:
    """Whether a decorator's wrapper tries something of its own, and goes on whatever happens."""
    if not isinstance(scope, FunctionScope) or "wraps" not in scope.decorator_names:
        return False
    catches_all = any(kind in (None, ["name", "Exception"]) for kind, _, _ in form[3])
    goes_on = not any(s[0] in ("raise", "return") for _, _, block in form[3] for s in block)
    # A call that passes arguments on, or whose result is kept, may be the wrapped function.
    if not (catches_all and goes_on and all(statement[0] == "expr" for statement in form[2])):
        return False
    own = [call for statement in form[2] for call in calls_in_header(statement)]
    passes_on = any(last_name(call[1]) in scope.captured for call in own)
    return not passes_on and not any(forms_in(form[2], "star"))


def _uses_entry(scope: Scope, name: str) -> bool:
    """Whether the function reads a container's entries, as the user of a cache does."""
    if ("entries", name) not in scope.notes:
        stored = {id(t) for _, statement in scope.statements for t in targets_of(statement)}
        reads = [form for form in forms_in(scope.body, "index") if id(form) not in stored]
        reads += [form for form in forms_in(scope.body, "call") if len(form) == 5]
        found = any(len(form) > 3 and _state_read(form) == name for form in reads)
        scope.notes["entries", name] = found
    return bool(scope.notes["entries", name])


def memo_checked_by(frame: Frame, form: Form) -> str:
    """The global in `if key in memo: return memo[key]`, if only this function fills it."""
    test, body = form[2][0]
    if (
        test[0] != "compare"
        or form[3]
        or len(form[2]) > 1
        or len(body) != 1
        or body[0][0] != "return"
    ):
        return ""
    (operator, memo), scope, hit = test[2][0], frame.scope, body[0][2]
    if operator != "in" or memo[0] != "name" or not hit or hit[:3] != ["index", memo, test[1]]:
        return ""
    name, module = memo[1], scope.module
    if name in frame.env or len(module.bindings.get(name, ())) != 1 or not _fills(scope, name):
        return ""
    start = module.body[module.bindings[name][0]]
    writers = set(frame.ask(UnitsMentioning(module.path, "writes", name))) - {OUTLINE}
    is_private = name.startswith("_") or frame.ask(FilesMentioning("writes", name)) == [module.path]
    return name if start[3:4] == [["dict", []]] and writers == {scope.unit} and is_private else ""


def _fills(scope: Scope, name: str) -> bool:
    return any(write.how == "setitem" for write in scope.writes.get(name, ()))


def is_upkeep(frame: Frame, target: Form, value: Value | None, how: str) -> bool:
    """Whether an assignment to shared state counts, or fills what was found to be missing."""
    if how in (COUNTING, "move_to_end"):
        return True
    name = last_name(target)
    if how in _EVICTING:  # making room in the cache that this function fills
        return (
            name in frame.setting.missing
            and _uses_entry(frame.scope, name)
            and _fills(frame.scope, name)
        )
    if value is None or name not in frame.setting.missing:
        return False
    if target[0] != "index":
        return not v.marks_within(value) & v.INPUT
    return value not in frame.given.values() and _uses_entry(frame.scope, name)


def mirrors_a_read(frame: Frame, name: str, value: Value) -> bool:
    """Whether a cache is refreshed: the function has just read, and keeps nothing of its own."""
    if "cache" not in f"{name} {frame.scope.name}".lower() or v.marks_within(value) & v.RANDOM:
        return False
    has_read = any(fact.behaviour.side_effect_class.is_speculatable() for fact in frame.node.facts)
    return has_read and not all(v.is_constant(atom) for atom in value)


def is_count(operator: str, operand: Form) -> bool:
    """Whether `target += operand` steps a counter."""
    return operator in "+-" and operand == ["const", 1]


def recounts(target: Form, value: Form) -> bool:
    """Whether `target = value` steps a counter, as in `n[k] = n.get(k, 0) + 1`."""
    if value[0] != "binop" or len(value[2]) != 1:
        return False
    return is_count(*value[2][0]) and _state_read(value[1]) == last_name(target)
