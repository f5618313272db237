"""The kinds of atom. Calling a class gives the one atom of that content."""

from enum import Enum, auto
from typing import Literal, Self, final

from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain.atom import NO_SITES, Atom, Items, Value, intern
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.domain.terms import Terms
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope, Sites
from flake8_effects.syntax.forms import Constant

SequenceKind = Literal["list", "tuple", "set", "iterator"]
DescriptorKind = Literal["property", "staticmethod", "classmethod"]
RegistrarKind = Literal["tool", "handler", "dispatcher", "claim"]
MarkerRole = Literal["validator", "serialiser", "dependency"]
Additions = tuple[tuple[str, str], ...]  # behaviours that happen at each call, each with a label


class _Holder(Atom):
    """Has parts."""

    __slots__ = ()

    def _forgotten(self) -> Atom:
        marks = self.marks & m.OWNERSHIP | self.inner & m.DERIVED
        marks |= m.only_if(self.inner & m.OWNED and not marks & m.OWNED, m.MAY_BORROW)
        return Unknown(marks) if self.inner & (m.HOLDS_UNKNOWN | m.HOLDS_OBJECTS) else Data(marks)


class Scalar(Atom):
    """Cannot be changed in place."""

    __slots__ = ("literal",)
    tag: Constant
    literal: Constant

    def _name_fields(self) -> None:
        self.literal = self.tag


@final
class Null(Scalar):
    """Python's None."""

    __slots__ = ()

    def __new__(cls) -> Self:
        return intern(cls, None, (), m.NONE, NO_SITES)


@final
class Bool(Scalar):
    __slots__ = ()
    literal: bool | None  # None for either

    def __new__(cls, literal: bool | None = None, marks: Marks = m.NONE) -> Self:
        return intern(cls, literal, (), marks, NO_SITES)


@final
class Number(Scalar):
    __slots__ = ()
    literal: int | float | None  # None for any

    def __new__(cls, literal: int | float | None = None, marks: Marks = m.NONE) -> Self:
        return intern(cls, literal, (), marks, NO_SITES)


@final
class Text(Scalar, _Holder):
    """A string or bytes, with holes."""

    __slots__ = ("serialised", "text")
    LEVEL = 0
    tag: str
    text: str
    serialised: Value  # what it is the JSON of, if anything

    def __new__(cls, text: str, marks: Marks = m.NONE, serialised: Value = ()) -> Self:
        return intern(cls, text, (serialised,) if serialised else (), marks, NO_SITES)

    def _name_fields(self) -> None:
        self.literal = self.text = text = self.tag
        self.serialised = self.parts[0] if self.parts else ()
        if " " in text or "\n" in text:
            self.inner |= m.HOLDS_RECORDS


@final
class Absent(Atom):
    """A key or an argument that may be missing."""

    __slots__ = ()

    def __new__(cls) -> Self:
        return intern(cls, None, (), m.NONE, NO_SITES)


class Definition(Atom):
    """Is the same wherever it is held, so no owner marks it."""

    __slots__ = ()
    HOLDS = m.HOLDS_OBJECTS


@final
class LibraryName(Definition):
    """A library's module, class or function."""

    __slots__ = ("dotted",)
    tag: str

    def __new__(cls, dotted: str) -> Self:
        return intern(cls, dotted, (), m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.dotted = self.tag


@final
class Module(Definition):
    """A project's module, or a namespace package, which has folders and no file."""

    __slots__ = ("folders", "path")
    tag: tuple[str | None, tuple[str, ...]]

    def __new__(cls, path: str | None, folders: tuple[str, ...]) -> Self:
        return intern(cls, (path, folders), (), m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.path, self.folders = self.tag


@final
class Class(Definition):
    __slots__ = ("scope",)
    HOLDS = m.HOLDS_OBJECTS | m.HOLDS_CODE
    tag: ClassScope

    def __new__(cls, scope: ClassScope, marks: Marks = m.NONE) -> Self:
        return intern(cls, scope, (), marks, NO_SITES)

    def _name_fields(self) -> None:
        self.scope = self.tag


@final
class Broken(Definition):
    """Anything from a file that cannot be used."""

    __slots__ = ("cause", "path")
    tag: tuple[str, str]

    def __new__(cls, path: str, cause: str) -> Self:
        return intern(cls, (path, cause), (), m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.path, self.cause = self.tag


class Vague(Atom):
    """Its type is not known."""

    __slots__ = ()


@final
class Unknown(Vague):
    __slots__ = ()
    HOLDS = m.HOLDS_UNKNOWN

    def __new__(cls, marks: Marks = m.NONE) -> Self:
        return intern(cls, None, (), marks, NO_SITES)


@final
class Data(Vague):
    """JSON-like: strings, numbers, lists and dicts."""

    __slots__ = ()

    def __new__(cls, marks: Marks = m.NONE) -> Self:
        return intern(cls, None, (), marks, NO_SITES)


@final
class Foreign(Vague):
    """Reached through a library that has no model, by a chain of names."""

    __slots__ = ("chain",)
    HOLDS = m.HOLDS_UNKNOWN
    tag: str

    def __new__(cls, chain: str, marks: Marks = m.NONE) -> Self:
        return intern(cls, chain, (), marks, NO_SITES)

    def _name_fields(self) -> None:
        self.chain = self.tag


class Container(_Holder):
    __slots__ = ()
    LEVEL = 1


@final
class Sequence(Container):
    __slots__ = ("items", "kind")
    tag: SequenceKind

    def __new__(
        cls, kind: SequenceKind, items: Items, marks: Marks = m.NONE, sites: Sites = NO_SITES
    ) -> Self:
        return intern(cls, kind, items, marks, sites)

    def _name_fields(self) -> None:
        self.kind: SequenceKind = self.tag
        self.items = self.parts


@final
class Mapping(Container):
    """Has a value for each constant key, and `other_values` under `other_keys`."""

    __slots__ = ("keys", "other_keys", "other_values", "values")
    HOLDS = m.HOLDS_RECORDS
    tag: tuple[Constant, ...]

    def __new__(
        cls,
        entries: dict[Constant, Value],
        other_keys: Value = (),
        other_values: Value = (),
        marks: Marks = m.NONE,
        sites: Sites = NO_SITES,
    ) -> Self:
        parts = (*entries.values(), other_keys, other_values)
        return intern(cls, tuple(entries), parts, marks, sites)

    def _name_fields(self) -> None:
        self.keys, self.values = self.tag, self.parts[:-2]
        self.other_keys, self.other_values = self.parts[-2:]

    def entries(self) -> dict[Constant, Value]:
        return dict(zip(self.keys, self.values, strict=True))


class Run(_Holder):
    """An item of a sequence that stands for a varying number of elements."""

    __slots__ = ()

    def _forgotten(self) -> Atom:
        return Repeat(((super()._forgotten(),),))


@final
class Repeat(Run):
    """Its items, any number of times."""

    __slots__ = ("items",)
    LEVEL = 0

    def __new__(cls, items: Items) -> Self:
        return intern(cls, None, items, m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.items = self.parts


@final
class Choice(Run):
    """The items of any one of its options."""

    __slots__ = ("options",)
    LEVEL = -1

    def __new__(cls, options: list[Items]) -> Self:
        parts = tuple([(Sequence("tuple", option),) for option in options])
        return intern(cls, None, parts, m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.options: list[Items] = [
            part[0].parts if type(part[0]) is Sequence else ((Repeat((part,)),),)
            for part in self.parts
        ]


@final
class Instance(_Holder):
    """Of a project's class."""

    __slots__ = ("is_member", "names", "scope")
    HOLDS = m.HOLDS_OBJECTS | m.HOLDS_RECORDS
    LEVEL = 1
    tag: tuple[ClassScope, tuple[str, ...]]

    def __new__(
        cls,
        scope: ClassScope,
        marks: Marks = m.NONE,
        sites: Sites = NO_SITES,
        fields: dict[str, Value] | None = None,
    ) -> Self:
        if not fields:
            return intern(cls, (scope, ()), (), marks, sites)
        return intern(cls, (scope, tuple(fields)), tuple(fields.values()), marks, sites)

    def _name_fields(self) -> None:
        self.scope, self.names = self.tag
        self.is_member = self.names[:1] == ("_name_",)  # of an enum

    def _forgotten(self) -> Atom:
        marks = self.marks & (m.OWNERSHIP | m.INEXACT) | self.inner & m.DERIVED
        return Instance(self.scope, marks | m.on_forgetting(marks, self.inner))

    def fields(self) -> dict[str, Value]:
        return dict(zip(self.names, self.parts, strict=True))

    def field(self, name: str) -> Value:
        return self.parts[self.names.index(name)] if name in self.names else (Absent(),)

    def with_field(self, name: str, value: Value) -> "Instance":
        return Instance(self.scope, self.marks, self.sites, self.fields() | {name: value})


@final
class LibraryObject(_Holder):
    """An instance of a modelled type."""

    __slots__ = ("held", "kept", "type_name")
    HOLDS = m.HOLDS_OBJECTS
    LEVEL = 1
    tag: str
    held: Value  # what it contains
    kept: Value  # the text that it carries: a path, a URL, a statement

    def __new__(
        cls, type_name: str, held: Value = (), kept: Value = (), marks: Marks = m.NONE
    ) -> Self:
        return intern(cls, type_name, (held, kept), marks, NO_SITES)

    def _name_fields(self) -> None:
        self.type_name = self.tag
        self.held, self.kept = self.parts

    def _forgotten(self) -> Atom:
        return self.with_parts(((), ()))

    def holding(self, held: Value) -> "LibraryObject":
        return self.with_parts((held, self.kept))

    def keeping(self, kept: Value) -> "LibraryObject":
        return self.with_parts((self.held, kept))


class ProcessState(Enum):
    RUNNING = auto()
    SEVERAL = auto()  # more than one is running, behind what is one handle here
    UNSURE = auto()  # signalled, or waited for in a way that is not followed
    WAITED = auto()
    WAITED_A_WHILE = auto()  # with a timeout
    AWAITED = auto()  # in a coroutine, which a timeout around it can cancel
    ENDED = auto()


@final
class ChildProcess(Atom):
    """Stands for a process that was started at `at`. One of the caller's has no label."""

    __slots__ = ("at", "handle", "label", "since", "state")
    tag: tuple[str, int, Sites, ProcessState, int | None]
    since: int | None  # the call that put it in this state

    def __new__(
        cls, label: str, at: int, handle: Sites, state: ProcessState, since: int | None = None
    ) -> Self:
        return intern(cls, (label, at, handle, state, since), (), m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.label, self.at, self.handle, self.state, self.since = self.tag

    def being(self, state: ProcessState, since: int | None = None) -> "ChildProcess":
        return ChildProcess(self.label, self.at, self.handle, state, since)


class Routine(_Holder):
    """Anything callable but a class or an instance."""

    __slots__ = ()
    HOLDS = m.HOLDS_OBJECTS | m.HOLDS_CODE


@final
class Function(Routine):
    __slots__ = ("captured", "defaults", "scope")
    tag: FunctionScope

    def __new__(cls, scope: FunctionScope, captured: Items = (), defaults: Items = ()) -> Self:
        return intern(cls, scope, captured + defaults, m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.scope, count = self.tag, len(self.tag.captured)
        self.captured, self.defaults = self.parts[:count], self.parts[count:]


@final
class Wrapped(Routine):
    """What a decorator gave in place of the function `origin`."""

    __slots__ = ("additions", "attributes", "broken", "callee", "origin")
    tag: tuple[FunctionScope | None, Additions]
    broken: Value  # a decorator that could not be read
    attributes: Value  # a Mapping of what has been assigned on it

    def __new__(
        cls,
        origin: FunctionScope | None,
        callee: Value,
        additions: Additions = (),
        broken: Value = (),
        attributes: Value = (),
    ) -> Self:
        parts = (callee, broken, attributes)[: 3 if attributes else 2 if broken else 1]
        return intern(cls, (origin, additions), parts, m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.origin, self.additions = self.tag
        self.callee, self.broken, self.attributes = (*self.parts, (), ())[:3]


@final
class BoundMethod(Routine):
    __slots__ = ("function", "receiver")

    def __new__(cls, function: Value, receiver: Value) -> Self:
        return intern(cls, None, (function, receiver), m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.function, self.receiver = self.parts


@final
class LibraryMethod(Routine):
    """Of a modelled type, or with no `owner`, of a built-in one."""

    __slots__ = ("name", "owner", "receiver")
    tag: tuple[str, str]

    def __new__(cls, owner: str, name: str, receiver: Value) -> Self:
        return intern(cls, (owner, name), (receiver,), m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.owner, self.name = self.tag
        (self.receiver,) = self.parts


@final
class Partial(Routine):
    """Its `arguments` are a tuple and its `keywords` a dict, unless they were widened."""

    __slots__ = ("arguments", "function", "keywords")

    def __new__(cls, function: Value, arguments: Value, keywords: Value) -> Self:
        return intern(cls, None, (function, arguments, keywords), m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.function, self.arguments, self.keywords = self.parts


@final
class Descriptor(Routine):
    __slots__ = ("deleter", "getter", "kind", "setter")
    tag: DescriptorKind

    def __new__(cls, kind: DescriptorKind, getter: Value, setter: Value, deleter: Value) -> Self:
        return intern(cls, kind, (getter, setter, deleter), m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.kind = self.tag
        self.getter, self.setter, self.deleter = self.parts


@final
class Super(Routine):
    """Looks at the classes of `receiver` that come after `past`."""

    __slots__ = ("past", "receiver")
    tag: ClassScope

    def __new__(cls, past: ClassScope, receiver: Value) -> Self:
        return intern(cls, past, (receiver,), m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.past = self.tag
        (self.receiver,) = self.parts


@final
class LibraryDecorator(Routine):
    """Was called with its options, or perhaps with `first` as the function."""

    __slots__ = ("additions", "first", "hooks")
    tag: Additions

    def __new__(cls, additions: Additions, first: Value = (), hooks: Value = ()) -> Self:
        return intern(cls, additions, (first, hooks), m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.additions = self.tag
        self.first, self.hooks = self.parts


@final
class Hook(Routine):
    """Functions that a decorator runs beside the one that it wraps, or only may run."""

    __slots__ = ("function", "is_certain")
    tag: bool

    def __new__(cls, function: Value, is_certain: bool) -> Self:
        return intern(cls, is_certain, (function,), m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.is_certain = self.tag
        (self.function,) = self.parts


@final
class Wraps(Routine):
    """What `functools.wraps(origin)` gives."""

    __slots__ = ("origin",)

    def __new__(cls, origin: Value) -> Self:
        return intern(cls, None, (origin,), m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        (self.origin,) = self.parts


@final
class Accessor(Routine):
    """The `getter`, `setter` or `deleter` of a property."""

    __slots__ = ("descriptor", "name")
    tag: str

    def __new__(cls, name: str, descriptor: Value) -> Self:
        return intern(cls, name, (descriptor,), m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.name = self.tag
        (self.descriptor,) = self.parts


@final
class AbstractMethod(Routine):
    """A method that nothing in the project implements."""

    __slots__ = ("scope",)
    tag: FunctionScope

    def __new__(cls, scope: FunctionScope) -> Self:
        return intern(cls, scope, (), m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.scope = self.tag


@final
class InheritedMethod(Routine):
    """A method of `object`, as `super()` finds it past the project's classes."""

    __slots__ = ("bases", "name", "receiver")
    tag: str

    def __new__(cls, name: str, receiver: Value, bases: Value) -> Self:
        return intern(cls, name, (receiver, bases), m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.name = self.tag
        self.receiver, self.bases = self.parts


@final
class Factory(Routine):
    """A field's `default_factory`."""

    __slots__ = ("function",)

    def __new__(cls, function: Value) -> Self:
        return intern(cls, None, (function,), m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        (self.function,) = self.parts


@final
class Registrar(Routine):
    """A decorator that registers its function."""

    __slots__ = ("hooks", "kind", "name", "options", "schemas", "terms")
    tag: tuple[RegistrarKind, Terms]

    def __new__(
        cls,
        kind: RegistrarKind,
        name: Value,
        options: Value,
        terms: Terms = Terms(),  # noqa: B008
        hooks: Value = (),
        schemas: Value = (),
    ) -> Self:
        return intern(cls, (kind, terms), (name, options, hooks, schemas), m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.kind, self.terms = self.tag
        self.name, self.options, self.hooks, self.schemas = self.parts


@final
class ToolObject(Routine):
    """A framework's object for one tool, in set-up code. Each name stays apart in a join."""

    __slots__ = ("attributes", "handler", "name")
    tag: str | None

    def __new__(cls, name: str | None, handler: Value, attributes: Value) -> Self:
        return intern(cls, name, (handler, attributes), m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.name = self.tag
        self.handler, self.attributes = self.parts


@final
class Marker(Routine):
    """In an annotation or a default, it has a framework run `function`."""

    __slots__ = ("function", "role")
    tag: MarkerRole

    def __new__(cls, role: MarkerRole, function: Value) -> Self:
        return intern(cls, role, (function,), m.NONE, NO_SITES)

    def _name_fields(self) -> None:
        self.role = self.tag
        (self.function,) = self.parts


@final
class UnknownRoutine(Routine):
    __slots__ = ()

    def __new__(cls) -> Self:
        return intern(cls, None, (), m.NONE, NO_SITES)
