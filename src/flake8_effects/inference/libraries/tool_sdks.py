"""The calls by which SDKs register tools, recorded for the stage that finds declarations."""

from collections.abc import Callable

from flake8_effects.catalog.model import Argument
from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import elements_of, join, join_all
from flake8_effects.inference.domain.terms import Reach, Terms
from flake8_effects.inference.interpreter.conversions import items
from flake8_effects.inference.libraries import framework_options
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.objects import function_attributes
from flake8_effects.inference.objects.registering import apply_registrar, register
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.facts import Registration
from flake8_effects.inference.solver.frame import Frame

_FUNCTIONS = (k.Function, k.Wrapped, k.BoundMethod, k.Partial)
_HANDLERS = (*_FUNCTIONS, k.Descriptor, k.Instance, k.Broken)
_TOOLS = Argument(None, ("tools",))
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
    given = (atom for atom in v.given(value) if type(atom) is not k.ToolObject)
    return tuple(a for a in given if not isinstance(a, _HANDLERS) or v.is_member(a))


def _registrar(call: Invocation, kind: k.RegistrarKind) -> k.Registrar:
    if not call.frame.solver.purpose.runs_setup_code:
        return k.Registrar(kind, (), ())
    call, model = framework_options.with_defaults(call), call.entry.registrar
    words = tuple(dict.fromkeys(claim.says for claim, _ in framework_options.said_in(call)))
    return k.Registrar(
        kind,
        _names(call.role("keeps")),
        _hints(call.args, call.role("hints")) if _takes_hints(call) else v.MISSING,
        Terms(model.model, words, framework_options.safety_of(call) if kind == "handler" else ""),
        framework_options.hooks_in(call) + _overrides(call),
        framework_options.all_given(call, model.schemas),
    )


def _overrides(call: Invocation) -> Value:
    """A tool that a subclass builds, as in `Own.from_function(...)`, may run any of its methods."""
    if type(call.receiver) is not k.Class:
        return ()
    frame, tool = call.frame, v.any_instance(call.receiver.scope, m.SHARED)
    methods = tuple(
        k.BoundMethod((member,), tool)
        for cls in hierarchy.ancestors(frame, call.receiver.scope)
        for name in cls.bindings
        if not name.startswith("_")
        for member in hierarchy.own_member(frame, cls, name)
        if isinstance(member, k.Function | k.Wrapped)
    )
    return (k.Hook(methods, is_certain=False),) if methods else ()


def _takes_hints(call: Invocation) -> bool:
    return call.frame.solver.catalog.frameworks.named(call.entry.registrar.model).takes_hints


def _decorate(frame: Frame, registrar: k.Registrar, first: Value, at: int) -> Value:
    """A decorator that was given its function, or only its options."""
    is_function = any(isinstance(atom, _HANDLERS) for atom in first)
    return apply_registrar(frame, registrar, first, at) if is_function else (registrar,)


def _decorator(kind: k.RegistrarKind) -> Callable[[Invocation], Value]:
    return lambda call: _decorate(call.frame, _registrar(call, kind), call.given("target"), call.at)


def _functions(call: Invocation) -> Value:
    """Beside `target`, an argument that may hold the function may also hold its name."""
    others = framework_options.all_given(call, call.entry.registrar.functions)
    target = call.given("target")
    sure = tuple(atom for atom in others if isinstance(atom, _HANDLERS))
    return join(target, sure if target else others)


def _tool_object(call: Invocation, handler: Value, name: Value, hints: Value) -> Value:
    function = v.first_function(handler)
    name = c.as_key(name) or (v.constant(function.name) if function else v.ANY_TEXT)
    given = hints if v.ABSENT not in hints else join(v.present(hints), v.NONE)
    fields = call.args.keywords | {"name": name, "annotations": given}
    kept = {key: value for key, value in fields.items() if "schema" not in key.lower()}
    return (k.ToolObject(v.only_text(name), handler, (c.of_keywords(kept, ()),)),)


def _add_tool(call: Invocation) -> Value:
    function = _functions(call)
    if not call.frame.solver.purpose.runs_setup_code:
        return (k.LibraryObject("mcp.types.Model", function),)
    if all(isinstance(atom, k.LibraryObject | k.ToolObject) for atom in function):
        return _with_type(call, function) or v.ANYTHING  # it was built as a tool already
    registrar = _registrar(call, "tool")
    apply_registrar(call.frame, registrar, function, call.at)
    return _with_type(call, _tool_object(call, function, registrar.name, registrar.options))


def _with_type(call: Invocation, tool: Value) -> Value:
    return (call.receiver,) if call.receiver and call.entry.returns.name == "self" else tool


def _derived_tool(call: Invocation) -> Value | None:
    if not call.frame.solver.purpose.runs_setup_code:
        return None
    own, made = _registrar(call, "tool"), []
    for atom in call.given("target"):
        handler: Value = (atom,)
        name, hints = own.name, own.options
        if type(atom) is k.ToolObject:
            inherited = function_attributes.read(call.frame, atom, "annotations")
            handler, name = atom.handler, name or v.constant(atom.name)
            hints = hints if v.given(hints) else inherited
        elif not isinstance(atom, _HANDLERS):
            handler = v.ANYTHING
        registrar = k.Registrar("tool", _names(name), hints, own.terms, own.hooks)
        apply_registrar(call.frame, registrar, handler, call.at)
        made.append(_tool_object(call, handler, registrar.name, hints))
    return join_all(made) or None


def _add_handler(call: Invocation) -> None:
    apply_registrar(call.frame, _registrar(call, "handler"), _functions(call), call.at)


def _definition(call: Invocation) -> Value | None:
    if not call.frame.solver.purpose.runs_setup_code:
        return None
    name, hints = call.given("keeps"), _hints(call.args)
    register(call.frame, Registration("definition", (), name, hints, call.at))
    return _tool_object(call, (), name, hints)


def _copied_tool(call: Invocation) -> Value | None:
    """`tool.model_copy(update={...})`"""
    tool, update = call.receiver, v.only(call.args.get(None, "update"), k.Mapping)
    if type(tool) is not k.ToolObject:
        return None
    copy: Atom = tool
    for name, value in update.entries().items() if update else ():
        copy = function_attributes.assigned(call.frame, copy, str(name), value, call.at) or copy
    return (copy,)


def _dispatcher() -> Value:
    return (k.Registrar("dispatcher", (), v.MISSING),)


def _server(call: Invocation) -> Value | None:
    frame, args = call.frame, call.args
    if not frame.solver.purpose.runs_setup_code:
        return None
    if dispatcher := args.get(None, "on_call_tool"):
        made = Registration("dispatcher", dispatcher, v.constant("params"), v.MISSING, call.at)
        register(frame, made)
    listed = v.of_kind(call.find(call.entry.arguments.get("target", _TOOLS)), k.Sequence)
    tools = tuple(atom for item in items(frame, listed, call.at) for atom in elements_of((item,)))
    defaults = Args((), {name: args.at(None, name) for name in call.entry.registrar.inherited})
    registrar = k.Registrar("tool", (), _hints(defaults), Terms(call.entry.registrar.model))
    for atom in filter(v.function_in, tools):
        apply_registrar(frame, registrar, (atom,), call.at)
    if tools:
        _note_policy(call, Terms(call.entry.registrar.model), tools)
    for claim, terms in framework_options.said_in(call):
        _note_policy(call, terms._replace(reach="file") if claim.only else terms, tools)
    return framework_options.keeping_options(call, tools)


def _policy(call: Invocation) -> None:
    if not call.frame.solver.purpose.runs_setup_code:
        return
    target = call.entry.arguments.get("target")
    members = framework_options.flattened(_functions(call))
    reach: Reach = "members"
    if target is None or target.keywords == ("self",):
        reach = "file" if target else "linked"
    elif v.of_kind(members, k.Vague):
        reach = "served"
    for _, terms in framework_options.said_in(call):
        _note_policy(call, terms._replace(reach=reach), members)


def _note_policy(call: Invocation, terms: Terms, tools: Value) -> None:
    opt_outs = call.frame.solver.catalog.frameworks.named(terms.model).opt_outs
    members = framework_options.without_opt_outs(call, tools, opt_outs)
    register(call.frame, Registration("policy", members, (), (), call.at, None, terms))


def _router(call: Invocation) -> Value | None:
    is_setup = call.frame.solver.purpose.runs_setup_code
    return framework_options.keeping_options(call, ()) if is_setup else None


def _claim(call: Invocation) -> Value:
    """`effect(...)`, `side_effect(...)`, or `speculatable`, which takes the function at once."""
    name, args = v.constant(call.name), call.args
    if call.name == "speculatable":
        register(call.frame, Registration("claim", args.get(0), name, (), call.at))
        return args.get(0)
    given = c.sequence("tuple", (*args.items, *filter(None, [args.get(None, "side_effect_class")])))
    options = c.mapping({"given": given, "ttl": args.get(None, "freshness_ttl_s")})
    return (k.Registrar("claim", name, (options,)),)


def _built_hints(frame: Frame, args: Args, at: int) -> Value:
    return (c.of_keywords(args.keywords, args.more, frame.site(at)).with_marks(m.RECORD),)


def _validated_hints(call: Invocation) -> Value:
    return join_all(
        (c.copied_mapping(atom, call.site).with_marks(m.RECORD),)
        if type(atom) is k.Mapping
        else v.ANYTHING
        for atom in call.args.get(0, "obj")
    )


def register_by_shape(frame: Frame, name: str, args: Args, at: int) -> Value | None:
    """A registration on a server of unknown type, or through an SDK that has no model."""
    if name == "ToolAnnotations":
        return _built_hints(frame, args, at)
    hints, is_decorating = _hints(args), frame.circumstances.decorating
    has_hints = any(map(_has_hint, v.of_kind(hints, k.Mapping)))
    function = args.get(0, "fn", "func", "handler")
    if name == "tool" or (has_hints and is_decorating):
        return _decorate(
            frame, k.Registrar("tool", _names(args.at(0, "name")), hints), function, at
        )
    if (name == "add_tool" or has_hints) and any(isinstance(a, _FUNCTIONS) for a in function):
        registrar = k.Registrar("tool", _names(args.get(None, "name")), hints)
        return apply_registrar(frame, registrar, function, at)
    if name in ("call_tool", "list_tools") and is_decorating and not args.items:
        return _dispatcher() if name == "call_tool" else (k.LibraryDecorator(()),)
    if name == "Tool" and has_hints:
        register(frame, Registration("definition", (), args.get(None, "name"), hints, at))
        return v.ANYTHING
    return None


def _has_hint(hints: k.Mapping) -> bool:
    return any(key.lower().endswith("hint") or key in _SHORT_HINTS for key in map(str, hints.keys))


HANDLERS: dict[str, Callable[[Invocation], Value | None]] = {
    "add-handler": _add_handler,
    "add-tool": _add_tool,
    "claim": _claim,
    "copy-tool": _copied_tool,
    "derived-tool": _derived_tool,
    "dispatcher": lambda call: _dispatcher(),
    "handler": _decorator("handler"),
    "hints": lambda call: _built_hints(call.frame, call.args, call.at),
    "hints-of-a-dict": _validated_hints,
    "policy": _policy,
    "router": _router,
    "server": _server,
    "tool": _decorator("tool"),
    "tool-definition": _definition,
}
