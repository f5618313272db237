"""What the interpreter records. What counts as housekeeping is decided later, from these."""

from typing import Literal, NamedTuple

from msgspec import Struct

from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.domain.terms import Terms
from flake8_effects.inference.symbols.scopes import FunctionScope, Scope
from flake8_effects.results import Behaviour, Qualifier
from flake8_effects.syntax.effects_comments import Words
from flake8_effects.syntax.forms import Expression

RegistrationKind = Literal[
    "tool", "definition", "dispatcher", "claim", "handler", "policy", "amendment"
]


class Assumption(NamedTuple):
    scope: Scope
    at: int
    words: Words


class Crossing(NamedTuple):
    """A call from the project into a dependency."""

    caller: Scope
    label: str
    suspicion: Behaviour  # what it would count as with no source
    says_it_changes: bool  # going by its name
    passes_on: bool  # as in `execute(statement)`, with the caller's own
    lends: bool  # whether the project's own state is within its reach
    holds: bool  # whether it is given a dependency's object that outlives the call
    paths: frozenset[str]  # the texts among its arguments, as targets are named


def vouched_by(words: Words) -> Qualifier:
    """What `assume idempotent` and `assume additive` put on a behaviour."""
    repeatable = Qualifier.ASSUMED_IDEMPOTENT if "idempotent" in words.vouched else Qualifier.NONE
    return repeatable | Qualifier.ASSUMED_ADDITIVE if "additive" in words.vouched else repeatable


class Circumstances(Struct, frozen=True, cache_hash=True):
    """What holds where a call or a fact stands."""

    assumption: Assumption | None = None
    unset: tuple[str, ...] = ()  # the names of state that was just found to be unset
    decorating: FunctionScope | None = None
    is_implicit: bool = False  # in a special method that may or may not be run
    is_on_error: bool = False  # in an exception handler
    crossing: Crossing | None = None  # only on the edge of such a call

    def lacking(self, state: tuple[str, ...]) -> "Circumstances":
        unset = tuple(dict.fromkeys(self.unset + state)) if self.unset else state
        return Circumstances(
            self.assumption, unset, self.decorating, self.is_implicit, self.is_on_error
        )


PLAIN = Circumstances()


class MemoryChange(Struct, frozen=True):
    """A change to an object or a variable that outlives the call."""

    scope: Scope
    target: Expression
    name: str  # the last in the expression that is changed
    place: Literal["variable", "attribute", "entry"]
    how: str  # the method or operator; "" for an assignment
    owner: Marks
    type_name: str  # of a library's object
    value: Value | None  # what is assigned
    added: Value  # what a method is given to keep
    is_parameter: bool  # whether one of those is an argument of the function, as it was given
    has_chosen_operand: bool  # whether the caller's input went into a key or an argument
    is_private: bool  # whether no other function uses the state; told only behind a guard


class MemoryRead(Struct, frozen=True):
    """Of state that changes."""

    is_own: bool  # whether only the reader changes it


class Presumption(Struct, frozen=True):
    """The fact is a doubt only where a caller can pass objects of its own."""


class FileChange(Struct, frozen=True):
    path: Atom | None
    written_as: tuple[str, ...]  # the variables that the path is made from
    operation: str  # the model's intrinsic
    mode: Value
    stores_input: bool
    is_one_file: bool
    takes_a_real_file: bool  # a move, from a place that is not temporary
    may_escape: bool  # an archive is unpacked there, whose members may lead elsewhere
    databases: tuple[str, ...]  # for a change to a table, the files that it may be in


class FileInput(Struct, frozen=True):
    """The caller's input goes into a file whose opening was already counted."""

    path: str


class TemporaryChange(Struct, frozen=True):
    """A statement on a temporary database, or a command that ends in a temporary path."""

    is_certain: bool
    is_on_disk: bool = False  # of a database


class TemporaryMade(Struct, frozen=True):
    """A temporary file or folder is made, or a name for one."""

    has_a_path: bool  # whether its text starts with the temporary folder


class CacheChange(Struct, frozen=True):
    """A change to a library's cache."""

    value: Value  # what is stored


Change = (
    MemoryChange
    | MemoryRead
    | Presumption
    | FileChange
    | FileInput
    | TemporaryChange
    | TemporaryMade
    | CacheChange
)


class Fact(NamedTuple):
    behaviour: Behaviour
    label: str
    at: int
    circumstances: Circumstances
    change: Change | None


class Registration(NamedTuple):
    kind: RegistrationKind
    handler: Value
    name: Value
    options: Value  # a tool's hints, or a claim's arguments
    at: int
    decorating: FunctionScope | None = None
    terms: Terms = Terms()
    hooks: Value = ()
    schemas: Value = ()
