"""How each SDK takes hints."""

from collections.abc import Iterable
from typing import NamedTuple

from flake8_effects.declarations.claims import HINTS

Keys = tuple[str, ...]  # in the order of HINTS
CAMEL: Keys = HINTS
SNAKE: Keys = ("read_only_hint", "destructive_hint", "idempotent_hint", "open_world_hint")
SHORT: Keys = ("read_only", "destructive", "idempotent", "open_world")
HINT_OF = {
    key: hint for keys in (CAMEL, SNAKE, SHORT) for key, hint in zip(keys, HINTS, strict=True)
}


class Sdk(NamedTuple):
    module: str
    calls: tuple[str, ...]  # those that take `annotations=`
    hints_class: str | None
    takes_dict: bool
    keys: tuple[Keys, ...]  # the spellings that it reads, its own first
    prefers_dict: bool = False


_MCP_CLASS = "mcp.types.ToolAnnotations"
_MCP_CALLS = ("tool", "add_tool", "from_function", "Tool")
_FASTMCP_CALLS = ("tool", "mcp_tool", "from_function", "Tool", "FunctionTool")
# The first that matches a name is its SDK. camelCase is what every version of `mcp` reads.
SDKS = (
    Sdk("fastmcp", _FASTMCP_CALLS, _MCP_CLASS, True, (CAMEL, SNAKE), prefers_dict=True),
    Sdk("mcp.server.fastmcp", _MCP_CALLS, _MCP_CLASS, True, (CAMEL,)),
    Sdk("mcp.server.FastMCP", _MCP_CALLS, _MCP_CLASS, True, (CAMEL,)),
    Sdk("mcp.server.mcpserver", _MCP_CALLS, _MCP_CLASS, True, (SNAKE, CAMEL)),
    Sdk("mcp", _MCP_CALLS, _MCP_CLASS, True, (CAMEL, SNAKE)),
    Sdk(
        "claude_agent_sdk",
        ("tool", "SdkMcpTool"),
        "claude_agent_sdk.ToolAnnotations",
        False,
        (CAMEL, SNAKE),
    ),
    Sdk("agno", ("tool", "Function"), None, True, (CAMEL,)),
    Sdk(
        "pydantic_ai",
        ("tool", "tool_plain", "add_function", "Tool"),
        "pydantic_ai.ToolAnnotations",
        False,
        (SHORT,),
    ),
)
REGISTERING_CALLS = frozenset(call for sdk in SDKS for call in sdk.calls)


def sdk_of(origin: str) -> Sdk | None:
    return next((sdk for sdk in SDKS if f"{origin}.".startswith(f"{sdk.module}.")), None)


def only_sdk(modules: Iterable[str]) -> Sdk | None:
    """The SDK that these imports point to. Those built on `mcp`'s types count as one."""
    used = set(map(sdk_of, modules))
    found = [sdk for sdk in SDKS if sdk in used]
    if len({sdk.hints_class for sdk in found}) != 1:
        return None
    # What is written must suit each of them.
    return found[0]._replace(keys=(CAMEL,)) if len({s.keys for s in found[:-1]}) > 1 else found[0]
