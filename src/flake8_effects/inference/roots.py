"""Calling a function from outside, as its callers or a framework would."""

from typing import NamedTuple

from msgspec.structs import replace

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Items, Value
from flake8_effects.inference.domain.doubt import unsure
from flake8_effects.inference.domain.lattice import join_all
from flake8_effects.inference.interpreter import definitions, installed
from flake8_effects.inference.libraries import served
from flake8_effects.inference.lookup import hierarchy, names
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.objects import attributes, calls, implicit_calls, keywords, validation
from flake8_effects.inference.objects.type_hooks import hooks_of_type
from flake8_effects.inference.solver import child_processes
from flake8_effects.inference.solver.arguments import Args, open_args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.modes import Pin
from flake8_effects.inference.solver.nodes import Key, Node
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope, Scope
from flake8_effects.project.store import digest

_CALLER_INPUT = v.unknown(m.INPUT | m.ARGUMENT)
_CONSTRUCTORS = ("__init__", "__post_init__", "__attrs_post_init__", "model_post_init")


class Flag(NamedTuple):
    """The condition of a claim: a parameter, or state, that is true."""

    parameter: str = ""
    pin: Pin | None = None


class Entry(Key, frozen=True):
    """A call to evaluate. With no `handler`, that is the function as its `def` binds it."""

    scope: Scope
    handler: Value = ()
    arguments: Items | None = None  # None: whatever a caller may pass
    is_served: bool = False  # a framework validates its arguments, and serialises its result
    hooks: Value = ()
    schemas: Value = ()
    owns_receiver: bool = False  # the instance is made for this call
    takes_json: bool = False
    flag: Flag = Flag()
    peers: tuple["Entry", ...] = ()  # other calls of one dispatcher, which share its common code

    @property
    def fingerprint(self) -> str:
        """The same in every process."""
        values = (self.handler, *(self.arguments or ()), self.hooks, self.schemas)
        parts = (",".join(map(_fingerprint, value)) for value in values)
        ways = self.is_served, self.takes_json, self.owns_receiver
        return digest(repr((self.scope, *ways, self.flag)), *parts)

    @classmethod
    def unresolved(cls, scope: Scope) -> "Entry":
        """For a stub whose implementation cannot be found."""
        return cls(scope, (k.Foreign(f"the implementation of {scope.name}"),))

    def under(self, flag: Flag) -> "Entry":
        return replace(self, flag=flag)

    def compute(self, node: Node) -> Value:
        scope = self.scope
        frame = Frame(node, scope, 0)
        if self.handler:
            found = installed.with_source(frame, self.handler)
            handler = join_all(_callable(atom, scope) for atom in found)
        else:
            assert isinstance(scope, FunctionScope)
            handler = _as_defined(frame, scope)
            if scope.is_abstract and "property" in scope.decorator_names:
                return handler
        for atom in v.marked(handler, m.SHARED):
            self._call(frame, atom)
        served.run_hooks(frame, self.hooks, scope.at)
        validation.validate(frame, self.schemas, scope.at)
        validation.serialise(frame, self.schemas, scope.at)
        child_processes.leave(frame, frame.env, ())
        return ()

    def _call(self, frame: Frame, callee: Atom) -> None:
        at, functions = self.scope.at, validation.functions_behind(frame, callee)
        is_json = self.takes_json and served.leaves_json_alone(frame, functions)
        anything = v.marked(_CALLER_INPUT, m.only_if(is_json, m.FROM_JSON))
        args = open_args(anything) if self.arguments is None else Args(self.arguments)
        for function in functions if self.arguments is None else ():
            args.keywords |= served.dependencies(frame, function, at)
            if self.is_served:
                validation.validate_arguments(frame, function, args.keywords.keys(), at)
        if self.flag.parameter:
            args.keywords[self.flag.parameter] = v.TRUE
        args = _with_receiver(frame, callee, args, self.owns_receiver)
        if self.is_served and self.arguments is None:
            args = _past_a_partial(frame, callee, args, at)
        result = calls.call(frame, (callee,), args, at)
        if self.flag.parameter and keywords.is_missed_by_position(
            frame, callee, self.flag.parameter
        ):
            with implicit_calls.perhaps(frame):
                calls.call(frame, (callee,), Args(args.items), at)
        if self.is_served:
            validation.serialise(frame, result, at)
            implicit_calls.may_run(frame, result, at, implicit_calls.SHOWING)
            for function in functions:
                if returns := function.form.returns:
                    validation.serialise(frame, hooks_of_type(frame, returns, function, True), at)


def _past_a_partial(frame: Frame, callee: Atom, args: Args, at: int) -> Args:
    """The tool's schema may hide what was preset, so other values accuse nobody."""
    if flags := dict.fromkeys(keywords.preset(callee, k.Bool, k.Null), _CALLER_INPUT):
        with implicit_calls.perhaps(frame):
            calls.call(frame, (callee,), Args(args.items, flags | args.keywords, args.more), at)
    texts = {name: unsure(held) for name, held in keywords.preset(callee, k.Text).items()}
    return Args(args.items, texts | args.keywords, args.more) if texts else args


@memoised
def _fingerprint(atom: Atom) -> str:
    parts = [",".join([_fingerprint(each) for each in part]) for part in atom.parts]
    return digest(ascii((type(atom).__name__, atom.tag, atom.marks)), *parts)


class _Decorated(Key, frozen=True):
    scope: FunctionScope

    def compute(self, node: Node) -> Value:
        return definitions.decorated(
            definitions.defining_frame(Frame(node, self.scope), self.scope), self.scope
        )


def _as_defined(frame: Frame, scope: FunctionScope) -> Value:
    if scope.is_abstract:  # its claims are about what implements it
        return attributes.read(frame, names.receiver_of(frame, scope), scope.name, scope.at)
    bound = frame.look_up(_Decorated(scope), scope)
    return join_all(_held_by(frame, atom, scope) or _callable(atom, scope) for atom in bound)


def _held_by(frame: Frame, atom: Atom, scope: FunctionScope) -> Value:
    """A decorator may give a record that cannot be called, with the function in a field."""
    record = v.instance_behind(atom)
    if record is None or hierarchy.definers(frame, record, "__call__") != v.MISSING:
        return ()
    return tuple(each for field in record.parts for each in field if v.function_in(each) is scope)


def _callable(atom: Atom, scope: Scope) -> Value:
    if type(atom) is not k.Descriptor:
        return (atom,)
    accessors = atom.getter + atom.setter + atom.deleter
    return tuple(each for each in accessors if v.function_in(each) is scope) or atom.getter


def _with_receiver(frame: Frame, atom: Atom, args: Args, is_own: bool) -> Args:
    function = v.function_in(atom)
    if function is None or function.receiver is None or _is_bound(atom):
        return args
    assert isinstance(function.parent, ClassScope)
    if is_own or function.name in _CONSTRUCTORS:  # the instance is the call's own
        return args.after(v.any_instance(function.parent, m.INEXACT))
    return args.after(names.receiver_of(frame, function))


def _is_bound(atom: Atom) -> bool:
    if isinstance(atom, k.BoundMethod | k.Partial):
        return True
    return isinstance(atom, k.Wrapped | k.Function) and any(
        _is_bound(each)
        for part in atom.parts
        for each in part
        if isinstance(each, k.BoundMethod | k.Wrapped | k.Function) and v.function_in(each)
    )
