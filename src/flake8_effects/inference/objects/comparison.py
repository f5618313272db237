"""Truth, equality and `isinstance`. None stands for an answer that cannot be told."""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import elements_of, is_run, join_all
from flake8_effects.inference.domain.refinement import refine
from flake8_effects.inference.lookup import annotations, extensions, hierarchy
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.objects import enums
from flake8_effects.inference.objects.attributes import call_special
from flake8_effects.inference.solver.frame import Frame

_OPAQUE = (k.Vague, k.LibraryName, k.Broken, k.LibraryObject, k.LibraryMethod)
_NOT_IMPLEMENTED = k.LibraryName("builtins.NotImplemented")
_ORDER_METHODS = {"<": "__lt__", "<=": "__le__", ">": "__gt__", ">=": "__ge__", "==": "__eq__"}
_BUILTIN_KINDS: dict[str, type[Atom]] = {
    "builtins.str": k.Text,
    "builtins.bytes": k.Text,
    "builtins.bool": k.Bool,
    "builtins.int": k.Number,
    "builtins.float": k.Number,
    "builtins.dict": k.Mapping,
    "builtins.list": k.Sequence,
    "builtins.tuple": k.Sequence,
    "builtins.set": k.Sequence,
}


def truth(frame: Frame, atom: Atom, at: int = 0) -> bool | None:
    if type(atom) is not k.Instance and type(atom) is not k.Class:
        return _plain_truth(atom)
    ran = [call_special(frame, atom, name, (), at) for name in ("__bool__", "__len__")]
    if type(atom) is k.Class:
        return ran == [None, None] or None
    if atom.is_member and ran == [None, None]:  # true whatever its enum mixes in, if its value is
        return all(truth(frame, each) for each in atom.field("_value_")) or None
    plain = all(type(base) is k.Class for base in hierarchy.lineage(frame, atom.scope))
    return True if plain and ran == [None, None] and not atom.marks & m.UNTRACKED else None


@memoised
def _plain_truth(atom: Atom) -> bool | None:
    match atom:
        case k.Text() | k.Container() if atom.marks & m.UNLIKE_ITS_TEXT:
            return None
        case k.Text():
            return True if atom.text.strip(v.HOLES) else None if atom.text else False
        case k.Scalar():
            return bool(atom.literal) if v.is_constant(atom) else None
        case k.Sequence(kind="iterator"):
            return None
        case k.Container():
            items = c.items_of(atom)
            if atom.marks & m.RECORD or not all(map(is_run, items)):
                return True
            return None if items else False
    return None if isinstance(atom, _OPAQUE) else True


def split_by_value(frame: Frame, left: Value, operator: str, right: Value) -> tuple[Value, Value]:
    """The part of `left` for which a comparison may hold, and that for which it may fail."""
    yes: list[Atom] = []
    no: list[Atom] = []
    for atom in left:
        answers = {_compare(frame, atom, operator, other) for other in right}
        if answers != {False}:
            yes += _when_equal(atom, operator, right) if None in answers else (atom,)
        if answers != {True}:
            no.append(atom)
    return tuple(dict.fromkeys(yes)), tuple(no)


def built_by_comparing(frame: Frame, left: Value, operator: str, right: Value) -> Value:
    """What a library's object gives in place of a bool, as a column does. Models say which."""
    method = _ORDER_METHODS.get("==" if operator == "!=" else operator)
    if not method or not v.marks_within(left + right) & m.HOLDS_OBJECTS:
        return ()
    return join_all(
        call_special(frame, atom, method, (other,), 0) or ()
        for side, other in ((left, right), (right, left))
        for atom in v.of_kind(side, k.LibraryObject)
    )


def _when_equal(atom: Atom, operator: str, right: Value) -> Value:
    if operator == "in" and (containers := v.of_kind(right, k.Container)) == right:
        right = join_all(elements_of(c.items_of(other)) for other in containers)
    elif operator not in ("==", "is"):
        return (atom,)
    if isinstance(atom, k.Text | k.Unknown | k.Data) and right and all(map(v.is_constant, right)):
        return v.marked(right, atom.marks & m.DERIVED)
    return (atom,)


def _compare(frame: Frame, left: Atom, operator: str, right: Atom) -> bool | None:
    if operator == "in":
        return _contains(frame, right, left)
    if type(left) is k.Instance and operator in _ORDER_METHODS:
        ran = call_special(frame, left, _ORDER_METHODS[operator], ((right,),), 0)
        if ran is not None:
            return None
    if operator == "==" and k.Text in (type(left), type(right)):
        member = left if type(right) is k.Text else right
        if v.is_member(member) and "builtins.str" in hierarchy.library_bases(frame, member.scope):
            return equals(c.as_key((left,))[0], c.as_key((right,))[0])
    if operator == "is" and v.is_member(left) and v.is_member(right):
        return left.scope is right.scope and equals(left, right)
    if operator in ("==", "is"):
        return equals(left, right)
    match left, right:
        case k.Number(literal=int() | float() as first), k.Number(literal=int() | float() as last):
            return "=" in operator if first == last else (first < last) == ("<" in operator)
    return None


@memoised
def equals(left: Atom, right: Atom) -> bool | None:
    if v.is_member(left) and v.is_member(right):
        if left.scope is right.scope:
            if left.field("_value_") != right.field("_value_"):
                return False
            return left.field("_name_") == right.field("_name_") or None
        if enums.mixes_nothing_in(left.scope) or enums.mixes_nothing_in(right.scope):
            return False
    if left is right is _NOT_IMPLEMENTED:
        return True
    kinds = (type(left), type(right))
    if k.Instance in kinds and k.Null not in kinds:
        (left, *more), (right, *others) = c.as_key((left,)), c.as_key((right,))
        if more or others or k.Instance in (type(left), type(right)):
            return None
        # Only some enums equal their values.
        return False if equals(left, right) is False else None
    if v.is_constant(left) and v.is_constant(right):
        is_alike = type(left) is type(right) and not (left.marks ^ right.marks) & m.BYTES
        # `1` equals `True` but is not it, and the mark for bytes says only that they may be.
        return (is_alike or None) if left.literal == right.literal else False
    if k.Null in kinds:
        other = right if type(left) is k.Null else left
        is_path = type(other) is k.LibraryObject and bool(other.kept)
        return None if isinstance(other, _OPAQUE) and not is_path else False
    if (
        type(left) is k.Text
        and type(right) is k.Text
        and not (left.marks | right.marks) & m.UNLIKE_ITS_TEXT
    ):
        ours, theirs = _literal_start(left.text), _literal_start(right.text)
        return None if ours.startswith(theirs) or theirs.startswith(ours) else False
    return None


def _literal_start(text: str) -> str:
    return text[: min((text.find(hole) for hole in v.HOLES if hole in text), default=None)]


def _contains(frame: Frame, container: Atom, atom: Atom) -> bool | None:
    if (container.marks | atom.marks) & m.UNLIKE_ITS_TEXT and isinstance(
        container, k.Text | k.Container
    ):
        return None
    if type(container) is k.Text and type(atom) is k.Text and v.is_exact_text(atom.text):
        return atom.text in container.text or (False if v.is_constant(container) else None)
    if not isinstance(container, k.Container):
        call_special(frame, container, "__contains__", ((atom,),), 0)
        return None
    answer: bool | None = False
    for item in c.items_of(container):
        answers = {equals(atom, each) for each in elements_of((item,))}
        if answers == {True} and not is_run(item):
            return True
        if answers != {False}:
            answer = None
            if not v.is_constant(atom):
                break
    return answer


def classes_in(value: Value) -> Value:
    """The classes of an `isinstance` or an `except`, with tuples opened."""
    return join_all(
        classes_in(elements_of(atom.items)) if type(atom) is k.Sequence else (atom,)
        for atom in value
    )


def split_by_type(frame: Frame, subject: Value, kinds: Value) -> tuple[Value, Value]:
    yes: list[Value] = []
    no: list[Atom] = []
    wanted = classes_in(kinds) or v.ANYTHING
    for atom in subject or v.ANYTHING:
        answers = [_is_instance(frame, atom, cls) for cls in wanted]
        if True in answers:
            yes.append((atom,))
            continue
        no.append(atom)
        for cls, answer in zip(wanted, answers, strict=True):
            if answer is None:
                yes.append(_as_instance(frame, atom, cls))
    return join_all(yes), tuple(no)


def _as_instance(frame: Frame, atom: Atom, cls: Atom) -> Value:
    if type(atom) is k.LibraryObject and _is_a_narrower_error(frame, atom, cls):
        return v.marked(annotations.instance_of(frame, cls), atom.marks & m.INHERITED)
    if isinstance(atom, k.Vague | k.LibraryObject):
        kinds = extensions.or_a_subclass(frame, annotations.instance_of(frame, cls))
        is_more = type(atom) is k.Data and v.marks_within(kinds) & m.HOLDS_OBJECTS
        return refine(v.unknown(atom.marks) if is_more else (atom,), kinds)
    if type(atom) is k.Sequence and cls is k.LibraryName("builtins.str"):
        return v.any_text(atom.inner & m.DERIVED)
    if isinstance(atom, k.Container) and type(cls) is k.Class and _is_concrete(frame, cls):
        return v.marked(annotations.instance_of(frame, cls), atom.marks & m.INHERITED)
    if (
        type(atom) is k.Instance
        and atom.marks & m.INEXACT
        and type(cls) is k.Class
        and atom.scope in hierarchy.ancestors(frame, cls.scope)
    ):
        return v.marked(annotations.instance_of(frame, cls), atom.marks & m.INHERITED)
    return (atom,)


def _is_a_narrower_error(frame: Frame, atom: k.LibraryObject, cls: Atom) -> bool:
    """What is caught is known only by the class that caught it."""
    catalog = frame.solver.catalog
    if "builtins.BaseException" not in catalog.ancestors(atom.type_name):
        return False
    if type(cls) is k.Class:
        return atom.type_name in hierarchy.library_bases(frame, cls.scope)
    name = catalog.canonical(cls.dotted) if type(cls) is k.LibraryName else ""
    return bool(name) and atom.type_name in catalog.ancestors(name)[1:]


def _is_concrete(frame: Frame, cls: k.Class) -> bool:
    """Whether only its own instances pass for it, as they do for a subclass of `dict`."""
    bases = hierarchy.library_bases(frame, cls.scope)
    is_plain = not cls.scope.is_protocol and not cls.scope.keywords
    return is_plain and all(base.startswith("builtins.") for base in bases)


def _is_instance(frame: Frame, atom: Atom, cls: Atom) -> bool | None:
    if isinstance(atom, _OPAQUE) or not isinstance(cls, k.Class | k.LibraryName):
        return None
    atom = v.instance_behind(atom) or atom
    if type(atom) is k.Instance:
        return is_subclass(frame, v.class_of(atom)[0], cls)
    is_none = type(atom) is k.Null
    if isinstance(cls, k.Class):
        is_structural = cls.scope.is_protocol or hierarchy.library_bases(frame, cls.scope)
        return None if is_structural and not is_none else False
    kind = _BUILTIN_KINDS.get(cls.dotted)
    if kind is None or (type(atom), kind) == (k.Bool, k.Number):
        return False if is_none and cls.dotted != "builtins.object" else None
    # An annotation such as `Sequence` or `int` allows more than the one built-in type.
    is_only_declared = isinstance(atom, k.Container) and not atom.sites and not c.is_tuple(atom)
    if type(atom) is k.Number and kind is k.Bool and atom.literal is None:
        return None
    if kind is not type(atom):
        return (
            None
            if is_only_declared and type(atom) is k.Sequence and kind in (k.Text, k.Mapping)
            else False
        )
    if kind is k.Text:
        return bool(atom.marks & m.BYTES) == (cls.dotted == "builtins.bytes") or None
    if isinstance(atom, k.Sequence):
        # A copy of what is only declared has a site too, but no known items.
        is_built = bool(atom.sites) and not (len(atom.items) == 1 and is_run(atom.items[0]))
        return (cls.dotted == f"builtins.{atom.kind}" and is_built) or None
    return None if kind is k.Number or is_only_declared or atom.marks & m.RECORD else True


def is_subclass(frame: Frame, child: Atom, cls: Atom) -> bool | None:
    if type(child) is not k.Class or cls.marks & m.INEXACT:
        return None
    if not isinstance(cls, k.Class | k.LibraryName):
        return None
    line = hierarchy.lineage(frame, child.scope)
    if type(cls) is k.Class and cls in line:
        return True
    if child.marks & m.INEXACT or any(isinstance(base, k.Unknown | k.Broken) for base in line):
        return None
    if isinstance(cls, k.Class):
        return None if cls.scope.is_protocol else False
    is_plain = all(type(base) is k.Class for base in line)
    return False if cls.dotted in _BUILTIN_KINDS and is_plain else None
