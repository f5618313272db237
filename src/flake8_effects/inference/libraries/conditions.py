"""Whether the `when` of a model's entry holds. None stands for perhaps."""

import re

from flake8_effects.catalog.holes import CHOSEN, TEXT
from flake8_effects.catalog.model import Condition
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom
from flake8_effects.inference.domain.strings import texts_in
from flake8_effects.inference.libraries import argv
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.objects.comparison import equals, truth
from flake8_effects.inference.solver.frame import Frame

_TYPE_NAMES: dict[type[Atom], list[str]] = {
    k.Null: ["None"],
    k.Bool: ["bool"],
    k.Number: ["int", "float"],
    k.Text: ["str"],
    k.Mapping: ["dict"],
}


def holds(call: Invocation, condition: Condition) -> bool | None:
    answers = {_passes(call.frame, atom, condition) for atom in call.find(condition.argument)}
    return answers.pop() if len(answers) == 1 else None


def is_presumed(call: Invocation, condition: Condition) -> bool:
    """Whether it asks for an argument that is there, and is in doubt only for want of a type."""
    found = call.find(condition.argument)
    return condition.test == "given" and condition.operand is True and v.given(found) == found


def rests_on_a_splat(call: Invocation) -> bool:
    """Whether the entry asks for text in a keyword that only `**options` may hold."""
    return bool(call.args.more) and any(
        each.test == "matches"
        and each.argument.position is None
        and call.args.keywords.keys().isdisjoint(each.argument.keywords)
        for each in call.entry.when
    )


def _passes(frame: Frame, atom: Atom, condition: Condition) -> bool | None:
    test, operand = condition.test, condition.operand
    is_absent = isinstance(atom, k.Absent | k.Null)
    if test == "given":
        return None if isinstance(atom, k.Vague) else is_absent is not operand
    if test == "passed":
        return (atom is not v.ABSENT) is operand
    if test == "chosen":
        return bool(atom.inner & m.INPUT) is operand
    if test == "option":
        return (
            any(word.lstrip(TEXT).startswith(CHOSEN) for word in argv.words_of(v.given((atom,))))
            is operand
        )
    if test == "shared":
        return bool(atom.marks & m.OWNED) is operand
    if test == "opened":
        return bool(atom.marks & (m.OPENED | m.TEMPORARY) and not atom.marks & m.OWNED) is operand
    if test == "truthy":
        answer = False if is_absent else truth(frame, atom)
        return None if answer is None else answer is operand
    if atom is v.ABSENT:
        return False
    if test == "sets":
        return _sets(frame, atom, str(operand))
    if isinstance(operand, tuple) and test == "type":
        return is_of_type(frame, atom, operand)
    if isinstance(operand, tuple) and type(atom) is k.LibraryName:
        return frame.solver.catalog.canonical(atom.dotted) in operand or None
    if isinstance(operand, tuple):
        answers = {equals(atom, v.constant(option)[0]) for option in operand}
    else:
        answers = {_matches(str(operand), text) for text in texts_in((atom,))}
        return answers.pop() if len(answers) == 1 else None
    return True if True in answers else None if None in answers else False


def _sets(frame: Frame, atom: Atom, key: str) -> bool | None:
    """Whether a dict is seen to be given a true value there, though it may be replaced later."""
    if type(atom) is not k.Mapping:
        return None if isinstance(atom, k.Vague) else False
    value = atom.entries().get(key, v.MISSING)
    if not any(v.is_constant(each) and truth(frame, each) for each in value):
        return False
    return None if v.ABSENT in value else True


def _matches(pattern: str, text: str) -> bool | None:
    return True if re.search(pattern, text) else False if v.is_exact_text(text) else None


def is_of_type(frame: Frame, atom: Atom, wanted: tuple[str, ...]) -> bool | None:
    catalog = frame.solver.catalog
    match atom:
        case k.LibraryObject():
            names = list(catalog.ancestors(atom.type_name))
        case k.Instance():
            names = list(hierarchy.library_bases(frame, atom.scope))
        case k.Text() if atom.marks & m.BYTES:
            names = ["bytes"]
        case k.Sequence():
            names = [atom.kind]
        case k.Vague() | k.LibraryName():
            return None
        case _:
            names = _TYPE_NAMES.get(type(atom), [])
    return any(
        name in names or name.removeprefix("builtins.") in names
        for name in map(catalog.canonical, wanted)
    )
