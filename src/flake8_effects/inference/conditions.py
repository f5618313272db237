"""Tests: which way they can go, and what each way tells about a variable."""

from flake8_effects.inference import annotations, attributes, classes, expressions, hooks
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Env, Frame, join_envs
from flake8_effects.inference.joins import elements_of, is_run, join, join_all
from flake8_effects.inference.values import Atom, Value
from flake8_effects.syntax.forms import Form

Outcome = tuple[Env | None, Env | None, Value]  # where it holds, where it fails, and its value
_OPAQUE = frozenset({v.UNKNOWN, v.FOREIGN, v.DATA, v.REF, v.BROKEN, v.LIBRARY, v.METHOD})
_VARIABLES = ("name", "walrus")
_NEGATED = {"!=": "==", "is not": "is", "not in": "in"}
_ORDER_METHODS = {"<": "__lt__", "<=": "__le__", ">": "__gt__", ">=": "__ge__", "==": "__eq__"}
_BUILTIN_KINDS = {
    "builtins.str": v.STR,
    "builtins.bytes": v.STR,
    "builtins.bool": v.BOOL,
    "builtins.int": v.NUMBER,
    "builtins.float": v.NUMBER,
    "builtins.dict": v.MAP,
    "builtins.list": v.SEQ,
    "builtins.tuple": v.SEQ,
    "builtins.set": v.SEQ,
}


def as_bool(answers: list[bool | None]) -> Value:
    return v.one(v.BOOL, answers[0]) if len(set(answers)) == 1 else v.ANY_BOOL


def truth(frame: Frame, atom: Atom, at: int = 0) -> bool | None:
    kind = atom.kind
    if kind <= v.NUMBER:
        return None if atom.tag is None and kind != v.NONE else bool(atom.tag)
    if kind == v.STR:
        return True if atom.tag.strip(v.HOLES) else None if atom.tag else False
    if kind in (v.SEQ, v.MAP) and atom.tag != "iterator":
        items = c.items_of(atom)
        if atom.marks & v.RECORD or not all(map(is_run, items)):
            return True
        return None if items else False
    if kind == v.OBJECT:
        ran = [attributes.call_special(frame, atom, n, (), at) for n in ("__bool__", "__len__")]
        plain = all(base.kind == v.CLASS for base in classes.lineage(frame, atom.tag[0]))
        return True if plain and ran == [None, None] and not atom.marks & v.UNTRACKED else None
    return None if kind in _OPAQUE or kind == v.SEQ else True


def test(frame: Frame, form: Form) -> Outcome:
    """Evaluate a condition. The two environments are separate objects."""
    tag = form[0]
    if tag == "unary" and form[1] == "not":
        holds, fails, _ = test(frame, form[2])
        return fails, holds, v.TRUE if holds is None else v.FALSE if fails is None else v.ANY_BOOL
    if tag == "bool":
        return _chain(frame, form[1] == "and", form[2])
    if tag == "compare" and len(form[2]) == 1:
        return _comparison(frame, form[1], *form[2][0])
    if (
        tag == "call"
        and form[1] == ["name", "isinstance"]
        and len(form[2]) == 2
        and "star" not in (form[2][0][0], form[2][1][0])
    ):
        subject = expressions.evaluate(frame, form[2][0])
        kinds = expressions.evaluate(frame, form[2][1])
        return _split(frame, form[2][0], *split_by_type(frame, subject, kinds))
    value = expressions.evaluate(frame, form) or v.ANYTHING
    yes: Value = ()
    no: Value = ()
    for atom in value:
        answer = truth(frame, atom)
        if answer is not False:
            yes += (atom,)
        if answer is not True:
            no += (atom,)
    holds, fails, _ = _split(frame, form, yes, no)
    return holds, fails, value


def _split(frame: Frame, subject: Form, yes: Value, no: Value) -> Outcome:
    env = frame.env
    if not no or not yes:
        holds, fails = (env, None) if yes else (None, env)
    else:
        holds, fails = dict(env), env
    if subject[0] in _VARIABLES and subject[1] in env:
        for branch, value in ((holds, yes), (fails, no)):
            if branch is not None and value and value != branch[subject[1]]:
                branch[subject[1]] = value
    return holds, fails, v.ANY_BOOL if yes and no else v.TRUE if yes else v.FALSE


def _chain(frame: Frame, is_and: bool, operands: list[Form]) -> Outcome:
    stopped: list[Env] = []
    result: Value = ()
    going: Env | None = frame.env
    for operand in operands:
        assert going is not None
        frame.env = going
        holds, fails, value = test(frame, operand)
        going, stop = (holds, fails) if is_and else (fails, holds)
        if operand is not operands[-1]:
            value = tuple(atom for atom in value if truth(frame, atom) is not is_and)
        result = join(result, value)
        if stop is not None:
            stopped.append(stop)
        if going is None:
            break
    short = join_envs(stopped) if stopped else None
    return (going, short, result) if is_and else (short, going, result)


def value_of(frame: Frame, form: Form) -> Value:
    """The value of a condition that is used as an expression."""
    holds, fails, value = test(frame, form)
    frame.env = join_envs([env for env in (holds, fails) if env is not None])
    return value


def _comparison(frame: Frame, subject: Form, operator: str, other: Form) -> Outcome:
    first = expressions.evaluate(frame, subject) or v.ANYTHING
    left, right = expressions.evaluate_after(frame, first, other)
    if not operator.startswith("is"):
        hooks.may_run(frame, left + right, 0)
    yes, no = split_by_value(frame, left, _NEGATED.get(operator, operator), right or v.ANYTHING)
    if subject[0] in _VARIABLES and frame.env.get(subject[1]) != left:  # `old != (old := new)`
        subject = ["const", None]
    return _split(frame, subject, *((no, yes) if operator in _NEGATED else (yes, no)))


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


def _when_equal(atom: Atom, operator: str, right: Value) -> Value:
    if operator == "in" and all(other.kind in (v.SEQ, v.MAP) for other in right):
        right = join_all(elements_of(c.items_of(other)) for other in right)
    elif operator not in ("==", "is"):
        return (atom,)
    if atom.kind in (v.STR, v.UNKNOWN, v.DATA) and right and all(map(v.is_constant, right)):
        return v.marked(right, atom.marks & v.DERIVED)
    return (atom,)


def _compare(frame: Frame, left: Atom, operator: str, right: Atom) -> bool | None:
    if operator == "in":
        return _contains(frame, right, left)
    if left.kind == v.OBJECT and operator in _ORDER_METHODS:
        ran = attributes.call_special(frame, left, _ORDER_METHODS[operator], ((right,),), 0)
        if ran is not None:
            return None
    if operator == "==" and v.STR in (left.kind, right.kind):
        member = left if right.kind == v.STR else right
        if v.is_member(member) and "builtins.str" in classes.library_bases(frame, member.tag[0]):
            return equals(c.as_key((left,))[0], c.as_key((right,))[0])
    if operator in ("==", "is"):
        return equals(left, right)
    if left.kind == v.NUMBER == right.kind and left.tag is not None and right.tag is not None:
        difference = left.tag - right.tag
        return bool("=" in operator if not difference else (difference < 0) == ("<" in operator))
    return None


@v.remembered
def equals(left: Atom, right: Atom) -> bool | None:
    if v.is_member(left) and v.is_member(right):
        return (
            left.tag[0] is right.tag[0]
            and left.parts[1] == right.parts[1]
            and (left.parts[0] == right.parts[0] or None)
        )
    if v.OBJECT in (left.kind, right.kind) and v.NONE not in (left.kind, right.kind):
        (left, *more), (right, *others) = c.as_key((left,)), c.as_key((right,))
        if more or others or v.OBJECT in (left.kind, right.kind):
            return None
        # Only some enums equal their values.
        return False if equals(left, right) is False else None
    if v.is_constant(left) and v.is_constant(right):
        is_alike = left.kind == right.kind and not (left.marks ^ right.marks) & v.BYTES
        # `1` equals `True` but is not it, and the mark for bytes says only that they may be.
        return (is_alike or None) if left.tag == right.tag else False
    if left.kind == v.NONE or right.kind == v.NONE:
        other = right if left.kind == v.NONE else left
        is_path = other.kind == v.LIBRARY and bool(other.parts[1])
        return None if other.kind in _OPAQUE and not is_path else False
    if left.kind == v.STR == right.kind:
        starts = [_literal_start(atom.tag) for atom in (left, right)]
        return None if starts[0].startswith(starts[1]) or starts[1].startswith(starts[0]) else False
    return None


def _literal_start(text: str) -> str:
    return text[: min((text.find(hole) for hole in v.HOLES if hole in text), default=None)]


def _contains(frame: Frame, container: Atom, atom: Atom) -> bool | None:
    if container.kind == v.STR and atom.kind == v.STR and v.is_constant(atom):
        return True if atom.tag in container.tag else False if v.is_constant(container) else None
    if container.kind not in (v.SEQ, v.MAP):
        attributes.call_special(frame, container, "__contains__", ((atom,),), 0)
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
    return join_all(classes_in(elements_of(a.parts)) if a.kind == v.SEQ else (a,) for a in value)


def split_by_type(frame: Frame, subject: Value, kinds: Value) -> tuple[Value, Value]:
    yes: list[Value] = []
    no: list[Atom] = []
    wanted = classes_in(kinds) or v.ANYTHING
    for atom in subject or v.ANYTHING:
        answers = [is_instance(frame, atom, cls) for cls in wanted]
        if True in answers:
            yes.append((atom,))
            continue
        no.append(atom)
        for cls, answer in zip(wanted, answers, strict=True):
            if answer is None:
                yes.append(_as_instance(frame, atom, cls))
    return join_all(yes), tuple(no)


def _as_instance(frame: Frame, atom: Atom, cls: Atom) -> Value:
    if atom.kind in (v.UNKNOWN, v.FOREIGN, v.DATA, v.LIBRARY):
        kinds = annotations.instance_of(frame, cls)
        is_data = atom.kind == v.DATA and not v.marks_within(kinds) & v.HOLDS_OBJECTS
        return annotations.narrow(
            v.unknown(atom.marks) if atom.kind == v.DATA and not is_data else (atom,), kinds
        )
    if (
        atom.kind == v.OBJECT
        and atom.marks & v.INEXACT
        and cls.kind == v.CLASS
        and atom.tag[0] in classes.ancestors(frame, cls.tag)
    ):
        return v.marked(annotations.instance_of(frame, cls), atom.marks & v.INHERITED)
    return (atom,)


def is_instance(frame: Frame, atom: Atom, cls: Atom) -> bool | None:
    if atom.kind in _OPAQUE or cls.kind not in (v.CLASS, v.REF):
        return None
    atom = classes.instance_behind(atom) or atom
    if atom.kind == v.OBJECT:
        return is_subclass(frame, classes.class_of(atom)[0], cls)
    if cls.kind == v.CLASS:
        is_structural = classes.is_protocol(cls.tag) or classes.library_bases(frame, cls.tag)
        return None if is_structural and atom.kind != v.NONE else False
    kind = _BUILTIN_KINDS.get(cls.tag)
    if kind is None or (atom.kind, kind) == (v.BOOL, v.NUMBER):
        return False if atom.kind == v.NONE and cls.tag != "builtins.object" else None
    if kind != atom.kind:
        return False
    if kind == v.STR:
        return bool(atom.marks & v.BYTES) == (cls.tag == "builtins.bytes") or None
    if kind == v.SEQ:
        return (cls.tag == f"builtins.{atom.tag}" and bool(atom.sites)) or None
    return None if kind == v.NUMBER or atom.marks & v.RECORD else True


def is_subclass(frame: Frame, child: Atom, cls: Atom) -> bool | None:
    if child.kind != v.CLASS or cls.kind not in (v.CLASS, v.REF) or cls.marks & v.INEXACT:
        return None
    line = classes.lineage(frame, child.tag)
    if cls.kind == v.CLASS and cls in line:
        return True
    if child.marks & v.INEXACT or any(base.kind in (v.UNKNOWN, v.BROKEN) for base in line):
        return None
    if cls.kind == v.CLASS:
        return None if classes.is_protocol(cls.tag) else False
    return False if cls.tag in _BUILTIN_KINDS and all(b.kind == v.CLASS for b in line) else None
