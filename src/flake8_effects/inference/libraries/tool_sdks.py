"""The calls by which SDKs register tools, recorded for the stage that finds declarations."""

from collections.abc import Callable

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import elements_of
from flake8_effects.inference.interpreter.conversions import items
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.objects.wrappers import register
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame

_FUNCTIONS = (k.Function, k.Wrapped, k.BoundMethod, k.Partial)
_HANDLERS = (*_FUNCTIONS, k.Descriptor, k.Instance, k.Broken)
_SHORT_HINTS = {"read_only", "destructive", "idempotent", "open_world"}


def _hints(args: Args, given: Value = v.MISSING) -> Value:
    """The hints among a registration's arguments: ABSENT for none, and vague where not known."""
    hints = args.at(None, "annotations") if given == v.MISSING else given
    if args.more and "annotations" not in args.keywords:
        hints = v.ANYTHING
    for metadata in v.of_kind(args.get(None, "metadata"), k.Mapping):
        entries = metadata.entries()
        found = entries.get("annotations", ())
        if "read_only" in entries:
            found = (c.mapping({"read_only": entries["read_only"]}, marks=m.RECORD),)
        if found:
            maps = v.of_kind(hints, k.Mapping)
            hints = (c.updated(maps[0], found),) if maps else found
    return hints


def _names(value: Value) -> Value:
    return tuple(a for a in v.given(value) if not isinstance(a, _HANDLERS) or v.is_member(a))


def _tool(frame: Frame, function: Value, name: Value, hints: Value, at: int) -> Value:
    if not any(isinstance(atom, _HANDLERS) for atom in function):
        return (k.Registrar("tool", _names(name), hints),)
    register(frame, "tool", function, _names(name), hints, at)
    return function


def _tool_decorator(call: Invocation) -> Value:
    hints = _hints(call.args, call.role("hints"))
    return _tool(call.frame, call.given("target"), call.role("keeps"), hints, call.at)


def _add_tool(call: Invocation) -> Value:
    function = call.given("target")
    if v.of_kind(function, k.LibraryObject) != function:  # or it was built as a tool already
        hints = _hints(call.args, call.role("hints"))
        register(call.frame, "tool", function, _names(call.role("keeps")), hints, call.at)
    return (k.LibraryObject("mcp.types.Model", function),)


def _definition(call: Invocation) -> None:
    register(call.frame, "definition", (), call.given("keeps"), _hints(call.args), call.at)


def _dispatcher() -> Value:
    return (k.Registrar("dispatcher", (), v.MISSING),)


def _server(call: Invocation) -> None:
    frame, args = call.frame, call.args
    if dispatcher := args.get(None, "on_call_tool"):
        register(frame, "dispatcher", dispatcher, v.constant("params"), v.MISSING, call.at)
    listed = v.of_kind(args.get(None, "tools"), k.Sequence)
    for item in items(frame, listed, call.at) if listed else ():
        for atom in filter(v.function_in, elements_of((item,))):
            hints = _hints(Args((), {"metadata": args.get(None, "metadata")}))
            register(frame, "tool", (atom,), (), hints, call.at)


def _claim(call: Invocation) -> Value:
    """`effect(...)`, `side_effect(...)`, or `speculatable`, which takes the function at once."""
    name, args = v.constant(call.name), call.args
    if call.name == "speculatable":
        register(call.frame, "claim", args.get(0), name, (), call.at)
        return args.get(0)
    given = c.sequence("tuple", (*args.items, *filter(None, [args.get(None, "side_effect_class")])))
    options = c.mapping({"given": given, "ttl": args.get(None, "freshness_ttl_s")})
    return (k.Registrar("claim", name, (options,)),)


def _built_hints(frame: Frame, args: Args, at: int) -> Value:
    return (c.of_keywords(args.keywords, args.more, frame.site(at)).with_marks(m.RECORD),)


def register_by_shape(frame: Frame, name: str, args: Args, at: int) -> Value | None:
    """A registration on a server of unknown type, or through an SDK that has no model."""
    if name == "ToolAnnotations":
        return _built_hints(frame, args, at)
    hints, is_decorating = _hints(args), frame.circumstances.decorating
    has_hints = any(map(_has_hint, v.of_kind(hints, k.Mapping)))
    function = args.get(0, "fn", "func", "handler")
    if name == "tool" or (has_hints and is_decorating):
        return _tool(frame, function, args.at(0, "name"), hints, at)
    if (name == "add_tool" or has_hints) and any(isinstance(a, _FUNCTIONS) for a in function):
        register(frame, "tool", function, _names(args.get(None, "name")), hints, at)
        return function
    if name in ("call_tool", "list_tools") and is_decorating and not args.items:
        return _dispatcher() if name == "call_tool" else (k.LibraryDecorator(()),)
    if name == "Tool" and has_hints:
        register(frame, "definition", (), args.get(None, "name"), hints, at)
        return v.ANYTHING
    return None


def _has_hint(hints: k.Mapping) -> bool:
    return any(key.lower().endswith("hint") or key in _SHORT_HINTS for key in map(str, hints.keys))


HANDLERS: dict[str, Callable[[Invocation], Value | None]] = {
    "add-tool": _add_tool,
    "claim": _claim,
    "dispatcher": lambda call: _dispatcher(),
    "hints": lambda call: _built_hints(call.frame, call.args, call.at),
    "server": _server,
    "tool": _tool_decorator,
    "tool-definition": _definition,
}
