"""The project's code that an HTTP client runs for each request: its auth, transport and hooks.

A client holds what it was made with, so that this counts wherever and whenever it was made.
"""

from collections.abc import Iterator

from flake8_effects.catalog.behaviours import doubt
from flake8_effects.catalog.words import word_list
from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join_all
from flake8_effects.inference.interpreter.conversions import elements
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.lookup import extensions, hierarchy
from flake8_effects.inference.lookup.attachments import Attached
from flake8_effects.inference.objects import attributes, calls, implicit_calls
from flake8_effects.inference.solver.arguments import ANY_ARGUMENTS, Args

_HELPERS = ("auth", "transport", "mounts")
_CALLBACKS = ("event_hooks", "middlewares")
_CALLBACK_TABLES = ("hooks", "event_hooks")
_ATTACHED_LATER = doubt("other code attaches an unknown hook to such a client")
# A request passes through these in turn, and a subclass may override any.
_STAGES = ("request", "send", "handle_request", "handle_async_request")
_FLOWS = ("auth_flow", "sync_auth_flow", "async_auth_flow")


def with_options(call: Invocation, client: Value) -> Value:
    """A new client, holding those of its options that bear on what a request does."""
    given = call.args.keywords
    kept = {name: given[name] for name in given if _matters(name, given[name])}
    held = (c.of_keywords(kept, ()),) if kept else ()
    return tuple(a.holding(held) if type(a) is k.LibraryObject else a for a in client)


def _matters(name: str, value: Value) -> bool:
    """Holding less lets more calls share one evaluation."""
    if name in _HELPERS or name in _CALLBACKS:
        return bool(v.marks_within(value) & m.HOLDS_OBJECTS) or _is_unread(name, value)
    keys = [str(key).lower() for atom in v.of_kind(value, k.Mapping) for key in atom.keys]
    is_override = name == "headers" and not word_list("http", "overrides").isdisjoint(keys)
    return is_override or (name == "params" and bool(keys))


def _is_unread(name: str, value: Value) -> bool:
    return name in _HELPERS and any(isinstance(atom, k.Unknown | k.Foreign) for atom in value)


def doubt_unread_ones(call: Invocation) -> None:
    """An auth or a transport that is not known may send anything, or keep anything."""
    for name in _HELPERS:
        given = option(call, name) + call.args.keywords.get(name, ())
        declared = v.of_kind(given, k.LibraryObject)
        if _is_unread(name, given) or any(extensions.stand_ins(call.frame, a) for a in declared):
            call.frame.note(doubt(f"its {name} is not known"), call.label, call.at)


def option(call: Invocation, name: str) -> Value:
    held = call.receiver.held if type(call.receiver) is k.LibraryObject else ()
    return join_all(each.entries().get(name, ()) for each in v.of_kind(held, k.Mapping))


def run(call: Invocation, verb: Value, request: k.LibraryObject) -> None:
    frame, receiver = call.frame, call.receiver
    for name in _CALLBACKS:
        for callbacks in option(call, name):
            _call_back(call, callbacks, request)
    held = receiver.held if type(receiver) is k.LibraryObject else ()
    given = join_all([held, call.args.get(None, "auth"), *(option(call, n) for n in _HELPERS)])
    mounted = join_all(each for atom in v.of_kind(given, k.Mapping) for each in atom.values)
    for helper in v.of_kind(join_all([given, mounted]), k.Instance):
        for name in (*_STAGES[1:], "__call__"):
            _run_method(call, helper, name, Args(((request,),)))
        for name in _FLOWS:
            yielded = _run_method(call, helper, name, Args(((request,),)))
            _send_others(call, elements(frame, yielded, call.at) if yielded else (), request)
    if type(receiver) is k.Instance:
        later = _STAGES[_STAGES.index(call.name) + 1 :] if call.name in _STAGES else _STAGES
        for name in later:
            by_parts = Args((verb, call.given("url")), call.args.keywords)
            _run_method(
                call, receiver, name, by_parts if name == "request" else Args(((request,),))
            )


def run_later_ones(call: Invocation) -> None:
    """Any code may attach more to a client. Clients of one type are not told apart."""
    frame, client = call.frame, call.receiver
    if type(client) is not k.LibraryObject or not frame.solver.wants_effects:
        return
    home = frame.scope.module
    tables = frame.query(Attached(home, client.type_name, _CALLBACK_TABLES, ""), home) or ()
    helpers: Value = ()
    if client.marks & m.OWNED:  # the call's own holds those that it was given
        helpers = frame.query(Attached(home, client.type_name, ("auth",), "mount"), home) or ()
    # These are the client's, so a hook that changes one leaves the request in doubt.
    request = k.LibraryObject(request_type(call), marks=m.MAYBE_SHARED)
    response = k.LibraryObject(call.entry.returns.name, marks=m.MAYBE_SHARED)
    followed = {each.scope for each in v.of_kind(client.held, k.Instance)}
    is_early = request.type_name in word_list("http", "hooked-requests")
    subjects = (request, response) if is_early else (response,)
    hooks: list[tuple[Atom, Value]] = [(each, subjects) for each in _opened(tables)]
    for helper in v.marked(helpers, m.SHARED):
        if isinstance(helper, k.Routine | k.Foreign):
            hooks.append((helper, (request,)))
        elif type(helper) is k.Instance and helper.scope not in followed:
            hooks += [(each, (request,)) for each in _methods_run(call, helper)]
    copied = {f"{client.type_name}.{name}" for name in (*_CALLBACK_TABLES, "auth")}
    for hook, subject in hooks:
        if type(hook) is k.Foreign and hook.chain in copied:  # another client's, which count anyway
            continue
        if isinstance(hook, k.Vague):
            frame.note(_ATTACHED_LATER, call.label, call.at)
        else:
            with implicit_calls.perhaps(frame):
                calls.call(frame, v.marked((hook,), m.SHARED), Args((subject,)), call.at)


def request_type(call: Invocation) -> str:
    is_httpx = call.entry.returns.name.startswith("httpx.")
    return "httpx.Request" if is_httpx else "requests.PreparedRequest"


def _opened(table: Value) -> Iterator[Atom]:
    """All that a table of hooks holds, at any depth, but for its keys."""
    for atom in table:
        if isinstance(atom, k.Container | k.Run):
            parts = c.opened(atom).parts if isinstance(atom, k.Container) else atom.parts
            yield from (each for part in parts for each in _opened(part))
        elif not isinstance(atom, k.Scalar | k.Absent):
            yield atom


def _methods_run(call: Invocation, helper: k.Instance) -> Value:
    """Those that a client may call for a request; unknown where that cannot be told."""
    frame = call.frame
    bases = [a for a in hierarchy.lineage(frame, helper.scope) if type(a) is not k.Class]
    names = dict.fromkeys(n for cls in hierarchy.family(frame, helper) for n in cls.assigned)
    serving = tuple(word_list("http", "serving"))
    if bases and all(type(a) is k.LibraryName and a.dotted.startswith(serving) for a in bases):
        names = {name: None for name in names if name in (*_STAGES, *_FLOWS, "__call__")}
    elif not all(frame.solver.catalog.is_owner(str(base.tag)) for base in bases):
        return v.ANYTHING
    if not names.keys().isdisjoint(_FLOWS):  # the client sends what those yield
        return v.ANYTHING
    run = sorted(names.keys() - word_list("http", "pool-set-up"))
    with implicit_calls.perhaps(frame):
        return join_all(
            attributes.special_method(frame, helper, name, call.at)
            for name in run
            if name == "__call__" or not name.startswith("_")
        )


def _run_method(call: Invocation, instance: k.Instance, name: str, args: Args) -> Value:
    method = attributes.special_method(call.frame, instance, name, call.at)
    own = v.of_kind(method, k.BoundMethod)
    return calls.call(call.frame, own, args, call.at) if own else ()


def _call_back(call: Invocation, callbacks: Atom, request: k.LibraryObject) -> None:
    if type(callbacks) is not k.Mapping:
        calls.call_if_given(call.frame, (callbacks,), ANY_ARGUMENTS, call.at)
        return
    for event, functions in callbacks.entries().items():
        subject = request if event == "request" else k.LibraryObject(call.entry.returns.name)
        calls.call_if_given(call.frame, functions, Args(((subject,),)), call.at)


def _send_others(call: Invocation, yielded: Value, request: k.LibraryObject) -> None:
    """The client sends whatever an auth flow yields, such as a request for a token."""
    own = (request.held, request.kept)
    others = tuple(a for a in v.of_kind(yielded, k.LibraryObject) if (a.held, a.kept) != own)
    if others:
        client = k.LibraryObject("httpx.Client")
        libraries = call.frame.solver.libraries
        libraries.call_model(call.frame, client.type_name, "send", client, Args((others,)), call.at)
