"""The statements that may register a tool or make a claim, going by their spelling."""

from flake8_effects.inference.memo import memoised
from flake8_effects.inference.symbols.scopes import FunctionScope, Located, Scope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import (
    bound_names,
    calls_in_header,
    decorator_head,
    forms_in,
    last_name,
    targets_of,
)

# How a tool is registered on a server whose type is not known. The models give all other names.
KNOWN_BY_SHAPE = frozenset({"tool", "add_tool", "call_tool", "Tool"})
_REGISTERING_KEYWORDS = frozenset({"tools", "on_call_tool", "annotations"})
PLAIN_DECORATORS = frozenset(
    [
        "staticmethod",
        "classmethod",
        "property",
        "setter",
        "deleter",
        "getter",
        "abstractmethod",
        "wraps",
        "overload",
        "override",
        "dataclass",
        "contextmanager",
        "asynccontextmanager",
        "cached_property",
        "lru_cache",
        "cache",
    ]
)


@memoised
def registration_sites(scope: Scope, cues: frozenset[str] | None = None) -> list[Located]:
    """`cues` are the names whose calls count. Without them, any that speaks of a tool does."""
    sites = (Located(scope, top, each) for top, each in scope.statements)
    if cues and isinstance(scope, FunctionScope):
        cues = frozenset(name for name in cues if not _is_a_variable(scope, name))
    return [each for each in sites if _may_register(each.statement, cues)]


def _is_a_variable(scope: FunctionScope, name: str) -> bool:
    """`tool(**arguments)` runs a tool that was looked up, unless the function has `x.tool` too."""
    holder = scope if name in scope.form.locals else scope.holder(name)
    if holder is None or any(each.name == name for each in forms_in(holder.body, forms.Attribute)):
        return False
    binding = (each for _, each in holder.statements if name in bound_names(each))
    return not any(isinstance(each, forms.ImportFrom | forms.Def) for each in binding)


@memoised
def calls_by_name(scope: Scope) -> dict[str, list[Located]]:
    """The statements that make a call, under the callee's last name."""
    found: dict[str, list[Located]] = {}
    for top, statement in scope.statements:
        for name in dict.fromkeys(last_name(call.callee) for call in calls_in_header(statement)):
            found.setdefault(name, []).append(Located(scope, top, statement))
    return found


def sets_hints(statement: forms.Statement) -> bool:
    """`tool.annotations = ...`, or `tool.model_copy(update={"annotations": ...})`."""
    if any(type(t) is forms.Attribute and t.name == "annotations" for t in targets_of(statement)):
        return True
    updates = (
        k for call in calls_in_header(statement) for k in call.keywords if k.name == "update"
    )
    keys = (entry.key for each in updates for entry in forms_in(each.value, forms.Entry))
    return any(type(key) is forms.Const and key.value == "annotations" for key in keys)


def is_cued(call: forms.Call, cues: frozenset[str] | None) -> bool:
    name = last_name(call.callee)
    if cues is not None:
        return name in cues or (type(call.callee) is forms.Attribute and f".{name}" in cues)
    return name.endswith(("tool", "Tool", "_function", "_callable")) or name == "Function"


def _may_register(statement: forms.Statement, cues: frozenset[str] | None) -> bool:
    if type(statement) is forms.Class:
        heads = map(decorator_head, statement.decorators)
        return cues is not None and any(last_name(h) not in PLAIN_DECORATORS for h in heads)
    if type(statement) is forms.Def:
        heads = map(decorator_head, statement.function.decorators)
        return any(last_name(head) not in PLAIN_DECORATORS for head in heads)
    for call in calls_in_header(statement):
        name = last_name(call.callee)
        if name == "call_tool" and _names_a_tool(call):
            continue
        if is_cued(call, cues) or any(k.name in _REGISTERING_KEYWORDS for k in call.keywords):
            return True
        if type(call.callee) is forms.Call and last_name(call.callee.callee):
            return True  # a decorator applied by hand
    return sets_hints(statement)


def _names_a_tool(call: forms.Call) -> bool:
    """A client's `call_tool` runs a tool, where a server's gives a decorator."""
    return bool(call.arguments) or any(each.name != "validate_input" for each in call.keywords)
