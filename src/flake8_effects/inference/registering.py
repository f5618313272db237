"""The calls by which SDKs register tools, recorded for the stage that finds declarations."""

from collections.abc import Callable, Iterator

from flake8_effects.inference import classes, expressions, state
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Frame
from flake8_effects.inference.graph import Solver
from flake8_effects.inference.invocation import Invocation
from flake8_effects.inference.joins import elements_of, join_all
from flake8_effects.inference.nodes import Node, Registration
from flake8_effects.inference.scopes import FunctionScope
from flake8_effects.inference.values import Atom, Value
from flake8_effects.inference.walking import calls_in_header, forms_in, headers_of

_FUNCTIONS = (v.FUNCTION, v.WRAPPED, v.BOUND, v.PARTIAL, v.DESCRIPTOR, v.OBJECT, v.BROKEN)
_SHORT_HINTS = {"read_only", "destructive", "idempotent", "open_world"}


def _record(frame: Frame, kind: str, handler: Value, name: Value, hints: Value, at: int) -> None:
    if frame.solver.is_discovering:
        frame.node.registrations += (
            Registration(kind, handler, c.as_key(name), hints, at, frame.setting),
        )


def _hints(args: Args, given: Value = v.MISSING) -> Value:
    """The hints among a registration's arguments: ABSENT for none, and vague where not known."""
    hints = args.at(None, "annotations") if given == v.MISSING else given
    if args.more and "annotations" not in args.keywords:
        hints = v.ANYTHING
    for metadata in args.get(None, "metadata"):
        entries = c.entries_of(metadata) if metadata.kind == v.MAP else {}
        found = entries.get("annotations", ())
        if "read_only" in entries:
            found = (c.mapping({"read_only": entries["read_only"]}, marks=v.RECORD),)
        if found:
            maps = [atom for atom in hints if atom.kind == v.MAP]
            hints = (c.updated(maps[0], found),) if maps else found
    return hints


def _names(value: Value) -> Value:
    return tuple(
        atom
        for atom in value
        if atom.kind not in (*_FUNCTIONS, v.NONE, v.ABSENT) or v.is_member(atom)
    )


def _tool(frame: Frame, function: Value, name: Value, hints: Value, at: int) -> Value:
    is_direct = any(atom.kind in _FUNCTIONS for atom in function)
    options = v.make(v.NATIVE, "tool", (_names(name), hints))
    return apply(frame, options, function, at) if is_direct else (options,)


def apply(frame: Frame, decorator: Atom, function: Value, at: int) -> Value:
    """Apply what `tool(...)` or `call_tool()` returned."""
    name, hints = decorator.parts if decorator.parts else ((), v.MISSING)
    _record(frame, decorator.tag, function, name, hints, at)
    return function


def _add_tool(call: Invocation) -> Value:
    function = call.given("target")
    if not all(_is_built(atom) for atom in function):
        hints = _hints(call.args, call.role("hints"))
        _record(call.frame, "tool", function, _names(call.role("keeps")), hints, call.at)
    return v.one(v.LIBRARY, "mcp.types.Model", (function, ()))


def _is_built(atom: Atom) -> bool:
    return atom.kind == v.LIBRARY


def _definition(call: Invocation) -> None:
    _record(call.frame, "definition", (), call.given("keeps"), _hints(call.args), call.at)


def _server(call: Invocation) -> None:
    frame, args = call.frame, call.args
    if dispatcher := args.get(None, "on_call_tool"):
        _record(frame, "dispatcher", dispatcher, v.constant("params"), v.MISSING, call.at)
    listed = tuple(atom for atom in args.get(None, "tools") if atom.kind == v.SEQ)
    for item in expressions.items(frame, listed, call.at) if listed else ():
        for atom in elements_of((item,)):
            if classes.function_in(atom):
                _record(
                    frame,
                    "tool",
                    (atom,),
                    (),
                    _hints(Args((), {"metadata": args.get(None, "metadata")})),
                    call.at,
                )


def _claim(call: Invocation) -> Value:
    """`effect(...)`, `side_effect(...)`, or `speculatable`, which takes the function at once."""
    name, args = v.constant(call.label.rpartition(".")[2]), call.args
    if name == v.constant("speculatable"):
        _record(call.frame, "claim", args.get(0), name, (), call.at)
        return args.get(0)
    given = c.sequence("tuple", (*args.items, *filter(None, [args.get(None, "side_effect_class")])))
    options = c.sequence("tuple", (given, args.get(None, "freshness_ttl_s")))
    return v.one(v.NATIVE, "claim", (name, options))


def _built_hints(frame: Frame, args: Args, at: int) -> Value:
    keys = v.ANY_TEXT if args.more else ()
    return (c.mapping(args.keywords, keys, args.more, frame.site(at), v.RECORD),)


def by_shape(frame: Frame, name: str, args: Args, at: int) -> Value | None:
    """A registration on a server of unknown type, or through an SDK that has no model."""
    if name == "ToolAnnotations":
        return _built_hints(frame, args, at)
    hints = _hints(args)
    has_hints = any(atom.kind == v.MAP and _has_hint(atom) for atom in hints)
    function, tool_name = args.get(0, "fn", "func", "handler"), args.at(0, "name")
    if name == "tool" or (has_hints and frame.setting.decorating):
        return _tool(frame, function, tool_name, hints, at)
    is_function = any(atom.kind in _FUNCTIONS[:4] for atom in function)
    if (name == "add_tool" or has_hints) and is_function:
        _record(frame, "tool", function, _names(args.get(None, "name")), hints, at)
        return function
    if name in ("call_tool", "list_tools") and frame.setting.decorating and not args.items:
        return v.one(v.NATIVE, "dispatcher" if name == "call_tool" else ())
    if name == "Tool" and has_hints:
        _record(frame, "definition", (), args.get(None, "name"), hints, at)
        return v.ANYTHING
    return None


def _has_hint(hints: Atom) -> bool:
    keys = [str(key) for key in hints.tag]
    return any(key.lower().endswith("hint") or key in _SHORT_HINTS for key in keys)


def lifespan_state(frame: Frame) -> Value:
    """What the project's lifespan functions yield."""

    def compute(solver: Solver, node: Node) -> Value:
        inner = Frame(solver, node, node.scope, 0)
        found = join_all(_yielded(inner, function) for function in _lifespans(inner))
        return v.marked(found or v.ANYTHING, v.SHARED)

    module = frame.scope.module
    return frame.solve(("lifespan", module), module, compute)


def _lifespans(frame: Frame) -> Iterator[FunctionScope | None]:
    paths = state.files_that(frame, "passes", "lifespan", frame.scope)
    for outer in state.scopes_that(frame, "passes", "lifespan", paths):
        for scope in outer.with_descendants():
            for index, statement in scope.statements:
                given = (
                    form
                    for call in calls_in_header(statement)
                    for key, form in call[3]
                    if key == "lifespan"
                )
                for form in given:
                    yield from map(
                        classes.function_in, expressions.evaluate(frame.lazy(scope, index), form)
                    )


def _yielded(frame: Frame, function: FunctionScope | None) -> Value:
    if function is None:
        return v.ANYTHING
    return join_all(
        expressions.evaluate(frame.lazy(function, index), form[1]) if form[1] else v.NOTHING
        for index, statement in function.statements
        for form in forms_in(headers_of(statement), "yield")
    )


HANDLERS: dict[str, Callable[[Invocation], Value | None]] = {
    "add-tool": _add_tool,
    "claim": _claim,
    "dispatcher": lambda call: v.one(v.NATIVE, "dispatcher"),
    "hints": lambda call: _built_hints(call.frame, call.args, call.at),
    "server": _server,
    "tool": lambda call: _tool(
        call.frame,
        call.given("target"),
        call.role("keeps"),
        _hints(call.args, call.role("hints")),
        call.at,
    ),
    "tool-definition": _definition,
}
