"""Library calls whose result the evaluator works out itself. Models name them in `intrinsic`."""

from collections.abc import Callable
from fnmatch import fnmatchcase

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join_all
from flake8_effects.inference.domain.widening import generalise
from flake8_effects.inference.interpreter import deferred, exceptions
from flake8_effects.inference.libraries import (
    adapters,
    composed_sql,
    decorators,
    folding,
    gathering,
    http,
    http_hooks,
    iteration,
    log_hooks,
    mailboxes,
    reflection,
    results,
    rows,
    served,
    sql_expressions,
    statements,
    text_functions,
    tool_sdks,
    waiting,
)
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.lookup import annotations, hierarchy
from flake8_effects.inference.objects import (
    attributes,
    calls,
    implicit_calls,
    unresolved,
    validation,
    wrappers,
)
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.syntax import forms

# These keep an object or ask what it is, and run none of its methods unless they say so here.
ONLY_HOLDING = frozenset(
    {*reflection.HANDLERS, *tool_sdks.HANDLERS, "cast", "enter-context", "len", "partial"}
)


def run(name: str, call: Invocation) -> Value | None:
    """None leaves the result to the model's `returns`."""
    receiver = call.receiver
    if name == "runs:run" and type(receiver) is k.LibraryObject:
        if receiver.marks & m.OWNED:  # what it was made to run is not known here
            unresolved.note(call.frame, call.label, call.at)
    elif name.startswith("runs:") and type(receiver) is k.Instance and call.entry.passing:
        _run_handlers(call, receiver, name.removeprefix("runs:"))
    elif name.startswith("runs:") and receiver:
        implicit_calls.run_overrides(call.frame, (receiver,), name.removeprefix("runs:"), call.at)
        if name == "runs:run" and type(receiver) is k.Instance:
            _defer_method(call, receiver, "run", Args(), outlives=True)
    return _HANDLERS[name](call) if name in _HANDLERS else None


def _run_handlers(call: Invocation, owner: k.Instance, pattern: str) -> None:
    """A subclass's methods for events, which come in any order and any number."""
    frame, marks = call.frame, call.args.derived()
    names = dict.fromkeys(name for cls in hierarchy.family(frame, owner) for name in cls.bindings)
    members = join_all(
        attributes.read(frame, (owner,), name, call.at)
        for name in names
        if fnmatchcase(name, pattern) and name != frame.scope.name
    )
    passed = tuple(results.evaluate(call, shape, marks) for shape in call.entry.passing or ())
    calls.call_repeatedly(frame, v.of_kind(members, k.BoundMethod), Args(passed), call.at)


def _defer_method(
    call: Invocation, owner: k.Instance, name: str, args: Args, outlives: bool
) -> None:
    method = attributes.special_method(call.frame, owner, name, call.at)
    call.frame.defer(v.of_kind(method, k.BoundMethod), args, call.at, outlives)


def _partial(call: Invocation) -> Value:
    args = call.args
    keywords = c.of_keywords(args.keywords, args.more)
    return (k.Partial(args.get(0), c.sequence("tuple", args.rest(1).items), (keywords,)),)


def _descriptor(kind: k.DescriptorKind) -> Callable[[Invocation], Value]:
    def build(call: Invocation) -> Value:
        get = call.args.get
        return (k.Descriptor(kind, get(0, "fget"), get(1, "fset"), get(2, "fdel")),)

    return build


def _cached_property(call: Invocation) -> Value:
    getter = wrappers.wrapped(call.args.get(0), (("memoised", call.label),))
    return (k.Descriptor("property", getter, (), ()),)


def _field(call: Invocation) -> Value:
    if factory := call.args.get(None, "default_factory", "factory"):
        return (k.Factory(factory),)
    return call.args.get(0, "default") or v.ANYTHING


def _validate(call: Invocation) -> Value | None:
    if not isinstance(call.receiver, k.Class | k.Instance):
        return None
    return validation.validated(call.frame, call.receiver.scope, call.args, call.at)


def _context_value(call: Invocation) -> Value:
    """One that may be None is set for a while, often for this very call."""
    value = results.of_call(call)
    if v.not_none(value) == value:
        return value
    return tuple(
        atom.with_marks(atom.marks & ~m.SHARED | m.MAYBE_SHARED) if atom.marks & m.SHARED else atom
        for atom in value
    )


def _seeded(call: Invocation) -> Value | None:
    """One that was made before this call, as a default is, has been drawn from since."""
    return None if call.frame.solver.wants_effects else (k.LibraryObject("random.Random"),)


def _replace_fields(call: Invocation) -> Value:
    args, results = call.args, []
    original = (call.receiver,) if call.receiver else args.get(0)
    for atom in c.copied(tuple(_as_it_is_now(call, a) for a in original), call.site, deep=False):
        if type(atom) is k.Instance:
            atom = k.Instance(atom.scope, atom.marks, atom.sites, atom.fields() | args.keywords)
        made = generalise((atom,)) if args.more or "update" in args.keywords else (atom,)
        if (record := v.only(made, k.Instance)) and not call.receiver:
            made = validation.run_validators(call.frame, record, call.at)  # as its constructor does
        results.append(made)
    return join_all(results)


def _as_it_is_now(call: Invocation, atom: Atom) -> Atom:
    """A shared instance as a call's own, with each field as any code may have left it."""
    atom = v.instance_behind(atom) or atom
    if type(atom) is not k.Instance or not atom.marks & m.OWNED or atom.marks & m.UNTRACKED:
        return atom
    fields = {name: attributes.read(call.frame, (atom,), name, call.at) for name in atom.names}
    return k.Instance(atom.scope, atom.marks & ~m.OWNERSHIP, fields=fields)


def _cast(call: Invocation) -> Value:
    value, form = call.args.get(1, "val"), call.args.form
    if form and form.arguments and type(form.arguments[0]) is not forms.Const:
        return annotations.narrowed(call.frame, value, form.arguments[0], call.frame.scope)
    return value


def _enter_context(call: Invocation) -> Value:
    """An exit stack's. The manager is left at once, and again if it changes."""
    frame, manager, form = call.frame, call.args.get(0), call.args.form
    for instance in v.of_kind(manager, k.Instance):
        for name in ("__exit__", "__aexit__"):
            _defer_method(call, instance, name, Args((v.ANYTHING,) * 3), outlives=True)
    if form and form.arguments:  # a generator does some of its work when it is left
        deferred.watch_iterator(frame, form.arguments[0], manager, call.at)
    entered = exceptions.enter(frame, manager, call.at)
    exceptions.leave(frame, manager, call.at)
    return entered or v.ANYTHING


def _closing(call: Invocation) -> None:
    """`contextlib.closing`, whose `close` is counted at once, and again if its object changes."""
    name = "aclose" if call.name == "aclosing" else "close"
    method = attributes.read(call.frame, call.args.get(0, "thing"), name, call.at)
    calls.call(call.frame, method, Args(), call.at)
    call.frame.defer(v.of_kind(method, k.BoundMethod), Args(), call.at, outlives=True)


_HANDLERS: dict[str, Callable[[Invocation], Value | None]] = {
    **adapters.HANDLERS,
    **composed_sql.HANDLERS,
    **decorators.HANDLERS,
    **folding.HANDLERS,
    **iteration.HANDLERS,
    **reflection.HANDLERS,
    **rows.HANDLERS,
    **sql_expressions.HANDLERS,
    **text_functions.HANDLERS,
    **tool_sdks.HANDLERS,
    **waiting.HANDLERS,
    **served.HANDLERS,
    **gathering.HANDLERS,
    "add-header": http.add_header,
    "cached-property": _cached_property,
    "cast": _cast,
    "classmethod": _descriptor("classmethod"),
    "closing": _closing,
    "context-value": _context_value,
    "copy": lambda call: c.copied(call.args.get(0), call.site, deep=False),
    "deepcopy": lambda call: c.copied(call.args.get(0), call.site, deep=True),
    "encode-form": http.encoded_form,
    "enter-context": _enter_context,
    "field": _field,
    "http-client": lambda call: http_hooks.with_options(call, results.of_call(call)),
    "join-url": http.joined_url,
    "log-record": log_hooks.run,
    "partial": _partial,
    "property": _descriptor("property"),
    "read-only": statements.make_read_only,
    "replace-fields": _replace_fields,
    "request": http.built_request,
    "select-mailbox": mailboxes.select,
    "seeded": _seeded,
    "staticmethod": _descriptor("staticmethod"),
    "validate": _validate,
    "wraps": lambda call: (k.Wraps(call.args.get(0)),),
}
