"""The common values, and marking a value."""

from typing import Final, TypeGuard, TypeVar

from flake8_effects.catalog.holes import CHOSEN, FOLDERS, OPERAND, SPLAT, TEXT
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.memo import memoised, memoised_by_type
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope
from flake8_effects.syntax.forms import Constant

_Kind = TypeVar("_Kind", bound=Atom)
HOLES: Final = TEXT + OPERAND + SPLAT + CHOSEN + FOLDERS

ABSENT: Final = k.Absent()
MISSING: Final[Value] = (ABSENT,)
NONE: Final[Value] = (k.Null(),)
TRUE: Final[Value] = (k.Bool(True),)
FALSE: Final[Value] = (k.Bool(False),)
ANY_BOOL: Final[Value] = (k.Bool(),)
ANY_NUMBER: Final[Value] = (k.Number(),)
ANY_TEXT: Final[Value] = (k.Text(TEXT),)
ANY_DATA: Final[Value] = (k.Data(),)
ANYTHING: Final[Value] = (k.Unknown(),)


@memoised_by_type
def constant(literal: Constant) -> Value:
    if isinstance(literal, str):
        return (k.Text(literal),)
    if literal is None:
        return NONE
    return (k.Bool(literal) if isinstance(literal, bool) else k.Number(literal),)


@memoised
def any_text(marks: Marks = m.NONE) -> tuple[k.Text]:
    return (
        k.Text(
            CHOSEN if marks & m.INPUT else TEXT, marks & ~(m.OWNERSHIP | m.NO_DASH | m.REPEATED)
        ),
    )


@memoised
def unknown(marks: Marks = m.NONE) -> Value:
    return (k.Unknown(marks),)


def as_bool(answers: list[bool | None]) -> Value:
    return (k.Bool(answers[0]),) if len(set(answers)) == 1 else ANY_BOOL


def of_kind(value: Value, kind: type[_Kind]) -> tuple[_Kind, ...]:
    return tuple([atom for atom in value if isinstance(atom, kind)])


def only(value: Value, kind: type[_Kind]) -> _Kind | None:
    """The one atom that `value` is, if it is of this kind."""
    return atom if len(value) == 1 and isinstance(atom := value[0], kind) else None


@memoised
def marked(value: Value, marks: Marks) -> Value:
    """`value` with `marks` added to each atom that can carry them."""
    return tuple(dict.fromkeys([_marked_atom(atom, marks) for atom in value])) if marks else value


def _marked_atom(atom: Atom, marks: Marks) -> Atom:
    if type(atom) is k.Text:
        text = atom.text.replace(TEXT, CHOSEN) if marks & m.INPUT else atom.text
        return k.Text(text, atom.marks | marks & ~m.OWNERSHIP, atom.serialised)
    if type(atom) is k.Number:
        # A descriptor that others hold was not opened by this call.
        dropped = m.OWNERSHIP | m.only_if(marks & m.OWNED, m.OPENED)
        return atom.with_marks((atom.marks | marks) & ~dropped)
    if is_stateless(atom) or (type(atom) is k.Function and not atom.parts):
        return atom
    whole = atom.marks | marks
    return atom.with_marks(whole & ~m.MAYBE_SHARED if whole & m.SHARED else whole)


def is_stateless(atom: Atom) -> bool:
    return isinstance(atom, (k.Scalar, k.Absent, k.Definition))


def part_of(owner: Atom, value: Value) -> Value:
    """`value` as taken out of `owner`: it belongs to whoever owns that."""
    marks = m.of_parts(owner.marks)
    return marked(value, marks) if marks else value


def marks_within(value: Value) -> Marks:
    marks = m.NONE
    for atom in value:
        marks |= atom.inner
    return marks


@memoised
def present(value: Value) -> Value:
    return tuple([atom for atom in value if atom is not ABSENT]) if ABSENT in value else value


def given(value: Value) -> Value:
    """An argument, but for where it is absent or None."""
    return tuple([atom for atom in value if atom is not ABSENT and type(atom) is not k.Null])


def not_none(value: Value) -> Value:
    return tuple([atom for atom in value if type(atom) is not k.Null])


def is_exact_text(text: str) -> bool:
    return text.isascii() or not any([hole in text for hole in HOLES])


@memoised
def is_constant(atom: Atom) -> TypeGuard[k.Scalar]:
    """Whether the atom's `literal` is its very value."""
    if type(atom) is k.Text:
        return is_exact_text(atom.text) and not atom.marks & m.UNLIKE_ITS_TEXT
    return type(atom) is k.Null or (isinstance(atom, k.Scalar) and atom.literal is not None)


def is_member(atom: Atom) -> TypeGuard[k.Instance]:
    """Whether the atom is one member of a project's enum."""
    return type(atom) is k.Instance and atom.is_member


def only_text(value: Value) -> str | None:
    """The one string that `value` must be."""
    if len(value) == 1 and type(atom := value[0]) is k.Text and is_exact_text(atom.text):
        return atom.text
    return None


def only_integer(value: Value) -> int | None:
    number = only(value, k.Number)
    return number.literal if number and isinstance(number.literal, int) else None


def any_instance(cls: ClassScope, marks: Marks = m.NONE) -> Value:
    """An instance whose construction was not seen."""
    return (k.Instance(cls, marks | m.UNTRACKED),)


def class_of(atom: Atom) -> Value:
    if type(atom) is k.Instance:
        return (k.Class(atom.scope, atom.marks & m.INEXACT),)
    return (k.LibraryName(atom.type_name),) if type(atom) is k.LibraryObject else ANYTHING


def function_in(atom: Atom) -> FunctionScope | None:
    """The `def` that a callable stands for."""
    if not isinstance(atom, k.Routine):
        return None
    match atom:
        case k.Function():
            return atom.scope
        case k.Wrapped() if atom.origin:
            return atom.origin
        case (
            k.Wrapped(callee=inner)
            | k.BoundMethod(function=inner)
            | k.Partial(function=inner)
            | k.Descriptor(getter=inner)
        ):
            return function_in(inner[0]) if inner else None
    return None


def first_function(value: Value) -> FunctionScope | None:
    return next(filter(None, map(function_in, value)), None)


def instance_behind(atom: Atom) -> k.Instance | None:
    """The instance that a decorator gave in place of a function."""
    if type(atom) is not k.Wrapped or atom.additions or len(atom.callee) != 1:
        return None
    return only(marked(atom.callee, atom.marks & m.OWNERSHIP), k.Instance)
