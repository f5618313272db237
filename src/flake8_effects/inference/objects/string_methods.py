"""The methods of `str` and `bytes`, folded where the text is known."""

import re
import string

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import strings
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import repeat
from flake8_effects.inference.objects import attributes
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame

# These give the right text with the holes left in.
_PIECEWISE = frozenset(
    {
        *("lower", "upper", "casefold", "title", "capitalize", "replace"),
        *("strip", "lstrip", "rstrip", "removeprefix", "removesuffix"),
    }
)
_KEEPING_THE_START = frozenset({"lower", "upper", "casefold", "rstrip", "removesuffix"})
_SPLITTING = frozenset({"split", "rsplit", "splitlines", "partition", "rpartition"})
_SEARCHING = frozenset({"find", "rfind", "index", "rindex", "count"})
_FIELD_HEAD = re.compile(r"[^.\[]*")
_FIELD_ATTRIBUTE = re.compile(r"\.(\w+)")


def call(frame: Frame, atom: k.Text, name: str, args: Args, at: int) -> Value:
    marks = atom.marks & ~m.only_if(name not in _KEEPING_THE_START, m.NO_DASH) | args.derived()
    if name in ("encode", "decode"):
        return (atom.with_marks(atom.marks & ~m.BYTES | m.only_if(name == "encode", m.BYTES)),)
    if name == "join":
        return strings.joined((atom,), frame.solver.interpreter.items(frame, args.get(0), at))
    if name == "format":
        return _formatted(frame, atom, args)
    if name in _SEARCHING:
        return v.ANY_NUMBER
    if name in ("startswith", "endswith") or name.startswith("is"):
        return _tested(atom, name, args)
    operands = _constants(args)
    if name == "replace" and "/" in (v.only_text(args.get(0)) or "/"):  # it may move the path
        marks &= ~m.TEMPORARY
    if name in ("strip", "lstrip") and operands and "-" in str(operands[0]):
        marks |= m.NO_DASH
    if name in _SPLITTING:
        return _split(frame, atom, name, operands, at)
    if name == "replace" and operands is None and (old := v.only_text(args.get(0))):
        pieces = tuple(map(v.constant, atom.text.split(old)))
        return strings.joined(strings.text_of(args.get(1)), pieces, marks)
    if name in _PIECEWISE and operands is not None:
        growth = len(atom.text) * sum(len(str(each)) for each in operands)
        result = _fold(atom.text, name, operands) if growth < strings.MAX_LENGTH * 20 else None
        if isinstance(result, str):
            return (strings.bounded_text(result, marks, atom.serialised),)
    return v.any_text(marks)


def _constants(args: Args) -> list[object] | None:
    if args.keywords or args.more or not all(len(item) == 1 for item in args.items):
        return None
    known: list[object] = [atom.literal for (atom,) in args.items if v.is_constant(atom)]
    return known if len(known) == len(args.items) else None


def _fold(text: str, name: str, operands: list[object]) -> object:
    try:
        return getattr(text, name)(*operands)
    except (TypeError, ValueError, OverflowError, AttributeError):
        return None


def _tested(atom: k.Text, name: str, args: Args) -> Value:
    if atom.marks & m.UNLIKE_ITS_TEXT:
        return v.ANY_BOOL
    is_exact = v.is_exact_text(atom.text)
    if name.startswith("is"):
        result = _fold(atom.text, name, []) if is_exact else None
        return (k.Bool(result if isinstance(result, bool) else None),)
    given = args.get(0)
    if len(args.items) != 1 or len(given) != 1:
        return v.ANY_BOOL
    several = v.only(given, k.Sequence)
    options = several.items if several and c.is_fixed(several.items) else (given,)
    wanted = tuple(map(v.only_text, options))
    if None in wanted:
        return v.ANY_BOOL
    return v.TRUE if _fold(atom.text, name, [wanted]) else v.FALSE if is_exact else v.ANY_BOOL


def _split(frame: Frame, atom: k.Text, name: str, operands: list[object] | None, at: int) -> Value:
    is_partition = "partition" in name
    pieces = _fold(atom.text, name, operands) if operands is not None else None
    if isinstance(pieces, list | tuple) and (not is_partition or v.is_exact_text(atom.text)):
        items = strings.words(pieces, atom.marks)
    else:
        unknown = v.any_text(atom.marks)
        items = (unknown,) * 3 if is_partition else (repeat(unknown),)
    return c.sequence("tuple" if is_partition else "list", items, frame.site(at))


def _formatted(frame: Frame, atom: k.Text, args: Args) -> Value:
    try:
        parsed = list(string.Formatter().parse(atom.text))
    except ValueError:
        return v.any_text(atom.marks | args.derived())
    pieces, position = [], 0
    for literal, field, spec, conversion in parsed:
        pieces.append(strings.text(literal, atom.marks))
        if field is None:
            continue
        head = _FIELD_HEAD.findall(field)[0]
        if head.isascii() and head.isdigit() and len(head) < 6:
            value = args.get(int(head))
        else:
            value = args.get(None, head) if head else args.get(position)
            position += not head
        for name in _FIELD_ATTRIBUTE.findall(field):
            value = attributes.read(frame, value, name, 0) if value else value
        if head == field and not spec and not conversion:
            pieces.append(frame.solver.interpreter.as_text(frame, value))
        else:
            pieces.append(v.any_text(args.derived()))
    return strings.concatenate(pieces)
