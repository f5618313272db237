"""The methods of `str` and `bytes`, folded where the text is known."""

import re
import string

from flake8_effects.catalog.holes import TEXT
from flake8_effects.inference import attributes, conditions, expressions
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Frame
from flake8_effects.inference.joins import elements_of, is_run, join, join_all, repeat
from flake8_effects.inference.texts import MAX_LENGTH, concatenate, text_atom, text_of
from flake8_effects.inference.values import Atom, Value

# These give the right text with the holes left in.
_PIECEWISE = frozenset(
    [
        "lower",
        "upper",
        "casefold",
        "strip",
        "lstrip",
        "rstrip",
        "title",
        "capitalize",
        "replace",
        "removeprefix",
        "removesuffix",
    ]
)
_SPLITTING = frozenset({"split", "rsplit", "splitlines", "partition", "rpartition"})
_SEARCHING = frozenset({"find", "rfind", "index", "rindex", "count"})
_FIELD_HEAD = re.compile(r"[^.\[]*")
_FIELD_ATTRIBUTE = re.compile(r"\.(\w+)")
_MAX_JOINED = 80


def call(frame: Frame, atom: Atom, name: str, args: Args, at: int) -> Value:
    marks = atom.marks | args.derived()
    if name in ("encode", "decode"):
        return (v.with_marks(atom, atom.marks & ~v.BYTES | v.BYTES * (name == "encode")),)
    if name == "join":
        return joined((atom,), expressions.items(frame, args.get(0), at))
    if name == "format":
        return _formatted(frame, atom, args)
    if name in _SEARCHING:
        return v.ANY_NUMBER
    operands = _constants(args)
    if name in ("startswith", "endswith") or name.startswith("is"):
        return _tested(atom, name, args)
    if name in _SPLITTING:
        return _split(frame, atom, name, operands, at)
    if name == "replace" and operands is None and (old := v.only_text(args.get(0))):
        return joined(text_of(args.get(1)), tuple(map(v.constant, atom.tag.split(old))), atom.marks)
    if name in _PIECEWISE and operands is not None:
        growth = len(atom.tag) * sum(len(str(each)) for each in operands)
        result = _fold(atom.tag, name, operands) if growth < MAX_LENGTH * 20 else None
        if isinstance(result, str):
            return (text_atom(result, marks, atom.parts),)
    return v.any_text(marks)


def _constants(args: Args) -> list[object] | None:
    if args.keywords or args.more or not all(len(item) == 1 for item in args.items):
        return None
    atoms = [item[0] for item in args.items]
    return [atom.tag for atom in atoms] if all(map(v.is_constant, atoms)) else None


def _fold(text: str, name: str, operands: list[object]) -> object:
    try:
        return getattr(text, name)(*operands)
    except (TypeError, ValueError, OverflowError, AttributeError):
        return None


def _tested(atom: Atom, name: str, args: Args) -> Value:
    if name.startswith("is"):
        result = _fold(atom.tag, name, []) if v.is_constant(atom) else None
        return v.one(v.BOOL, result)
    options = args.get(0)
    if len(args.items) != 1 or len(options) != 1:
        return v.ANY_BOOL
    is_tuple = options[0].kind == v.SEQ and c.is_fixed(options[0].parts)
    wanted = [v.only_text(each) for each in (options[0].parts if is_tuple else (options,))]
    if None in wanted:
        return v.ANY_BOOL
    if _fold(atom.tag, name, [tuple(wanted)]):
        return v.TRUE
    return conditions.as_bool([False if v.is_constant(atom) else None])


def _split(frame: Frame, atom: Atom, name: str, operands: list[object] | None, at: int) -> Value:
    tag = "tuple" if "partition" in name else "list"
    pieces = _fold(atom.tag, name, operands) if operands is not None else None
    if not isinstance(pieces, list | tuple) or (tag == "tuple" and not v.is_constant(atom)):
        unknown = v.any_text(atom.marks)
        return c.sequence(
            tag, (unknown,) * 3 if tag == "tuple" else (repeat(unknown),), frame.site(at)
        )
    return c.sequence(tag, words(list(pieces), atom.marks), frame.site(at))


def words(pieces: list[str], marks: int) -> c.Items:
    """The pieces of a split text: one with a hole in it may have split further."""
    found: list[Value] = []
    for piece in pieces:
        if piece not in (TEXT, v.CHOSEN):
            found.append(v.one(v.STR, piece, (), marks))
        if TEXT in piece or v.CHOSEN in piece:
            found.append(repeat(v.any_text(marks)))
    return tuple(found)


def joined(separator: Value, items: c.Items, marks: int = 0) -> Value:
    if len(items) > _MAX_JOINED and not all(len(item) == 1 and not is_run(item) for item in items):
        items = (*items[:_MAX_JOINED], v.any_text(v.marks_within(elements_of(items)) & v.DERIVED))
    pieces = [v.one(v.STR, "", (), marks)]
    for index, item in enumerate(items):
        if not is_run(item):
            pieces += [separator, text_of(item)] if index else [text_of(item)]
            continue
        run = item[0]
        options = [run.parts] if run.kind == v.REPEAT else [each[0].parts for each in run.parts]
        texts = [joined(separator, option) for option in options if option]
        text = join_all(concatenate([separator, each]) if index else each for each in texts)
        may_be_empty = index > 0 and (run.kind == v.REPEAT or () in options)
        pieces.append(join(text, v.constant("") if may_be_empty or not text else ()))
    return concatenate(pieces)


def _formatted(frame: Frame, atom: Atom, args: Args) -> Value:
    try:
        parsed = list(string.Formatter().parse(atom.tag))
    except ValueError:
        return v.any_text(atom.marks | args.derived())
    pieces, position = [], 0
    for literal, field, spec, conversion in parsed:
        pieces.append(v.one(v.STR, literal, (), atom.marks))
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
        is_plain = head == field and not spec and not conversion
        pieces.append(expressions.as_text(frame, value) if is_plain else v.any_text(args.derived()))
    return concatenate(pieces)
