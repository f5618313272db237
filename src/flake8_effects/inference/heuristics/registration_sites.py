"""The statements that may register a tool or make a claim, going by their spelling."""

from flake8_effects.inference.memo import memoised
from flake8_effects.inference.symbols.scopes import Located, Scope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import calls_in_header, decorator_head, last_name

REGISTERING_CALLS = frozenset(
    [
        "tool",
        "tool_plain",
        "add_tool",
        "add_function",
        "from_function",
        "from_callable",
        "from_schema",
        "call_tool",
        "Tool",
        "FunctionTool",
        "SdkMcpTool",
        "Function",
        "effect",
        "side_effect",
        "speculatable",
    ]
)
# These mean a tool only in a file that mentions an SDK.
COMMON_NAMES = frozenset(
    {
        "Function",
        "from_function",
        "from_callable",
        "from_schema",
        "add_function",
        "effect",
        "side_effect",
    }
)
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
def registration_sites(scope: Scope) -> list[Located]:
    return [Located(scope, top, each) for top, each in scope.statements if _may_register(each)]


@memoised
def calls_by_name(scope: Scope) -> dict[str, list[Located]]:
    """The statements that make a call, under the callee's last name."""
    found: dict[str, list[Located]] = {}
    for top, statement in scope.statements:
        for name in dict.fromkeys(last_name(call.callee) for call in calls_in_header(statement)):
            found.setdefault(name, []).append(Located(scope, top, statement))
    return found


def _may_register(statement: forms.Statement) -> bool:
    if type(statement) is forms.Def:
        heads = map(decorator_head, statement.function.decorators)
        return any(last_name(head) not in PLAIN_DECORATORS for head in heads)
    for call in calls_in_header(statement):
        name = last_name(call.callee)
        if name == "call_tool" and _names_a_tool(call):
            continue
        if name in REGISTERING_CALLS or any(k.name in _REGISTERING_KEYWORDS for k in call.keywords):
            return True
        if type(call.callee) is forms.Call and last_name(call.callee.callee):
            return True  # a decorator applied by hand
    return False


def _names_a_tool(call: forms.Call) -> bool:
    """A client's `call_tool` runs a tool, where a server's gives a decorator."""
    return bool(call.arguments) or any(each.name != "validate_input" for each in call.keywords)
