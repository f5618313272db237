"""The statements that may register a tool or make a claim, going by their spelling."""

from flake8_effects.inference.scopes import Scope
from flake8_effects.inference.walking import calls_in_header, last_name
from flake8_effects.syntax.forms import Form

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


def seeds_in(scope: Scope) -> list[tuple[int, Form]]:
    """Each with the index of the statement in the scope's body that holds it."""
    if "seeds" not in scope.notes:
        scope.notes["seeds"] = [each for each in scope.statements if _may_register(each[1])]
    seeds: list[tuple[int, Form]] = scope.notes["seeds"]
    return seeds


def calls_by_name(scope: Scope) -> dict[str, list[tuple[int, Form]]]:
    """The statements that make a call, under the callee's last name."""
    if "calls" not in scope.notes:
        found: dict[str, list[tuple[int, Form]]] = {}
        for index, statement in scope.statements:
            for name in dict.fromkeys(last_name(call[1]) for call in calls_in_header(statement)):
                found.setdefault(name, []).append((index, statement))
        scope.notes["calls"] = found
    calls: dict[str, list[tuple[int, Form]]] = scope.notes["calls"]
    return calls


def _may_register(statement: Form) -> bool:
    if statement[0] == "def":
        heads = [form[1] if form[0] == "call" else form for form in statement[2]["decorators"]]
        return any(last_name(head) not in PLAIN_DECORATORS for head in heads)
    for _, callee, arguments, keywords, _ in calls_in_header(statement):
        if last_name(callee) == "call_tool" and _names_a_tool(arguments, keywords):
            continue
        if last_name(callee) in REGISTERING_CALLS or any(
            k in _REGISTERING_KEYWORDS for k, _ in keywords
        ):
            return True
        if callee[0] == "call" and last_name(callee[1]):  # a decorator applied by hand
            return True
    return False


def _names_a_tool(arguments: list[Form], keywords: list[Form]) -> bool:
    """A client's `call_tool` runs a tool, where a server's gives a decorator."""
    return bool(arguments) or any(keyword != "validate_input" for keyword, _ in keywords)
