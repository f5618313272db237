"""Calls that are told what to do by a value: a command's name, a document, or a list of them.

The model names a type whose calls are the table of operations. Each operation is applied as a call
of that type, with the values that follow its name as the arguments.
"""

import re
from collections.abc import Iterator

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.names import name_says
from flake8_effects.catalog.operations import classify_by_name
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import elements_of
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.results import Behaviour
from flake8_effects.taxonomy import Effect

_RUNTIME = BEHAVIOURS["runtime"]._replace(effects=(Effect.NETWORK,))
_ANY_OTHER = "*"


def run(call: Invocation) -> Iterator[Behaviour]:
    position = call.entry.arguments["verb"].position
    following = call.args.rest(0 if position is None else position + 1)
    # A missing argument is an operation that is not known, too.
    for atom in call.given("verb") or v.ANYTHING:
        yield from _operation(call, atom, following)


def _operation(call: Invocation, atom: Atom, following: Args) -> Iterator[Behaviour]:
    if type(atom) is k.Sequence:
        for element in v.part_of(atom, elements_of(atom.items)):
            yield from _operation(call, element, Args())
    elif type(atom) is k.Mapping:
        yield from _document(call, atom)
    elif type(atom) is k.LibraryObject:
        name = atom.type_name.rpartition(".")[2]
        if not _apply(call, name, Args(((atom,),))):
            yield BEHAVIOURS["probably-fetch"]
    elif _apply(call, _ANY_OTHER, Args(((atom,),))):
        return
    elif type(atom) is k.Text:
        yield from _command(call, atom.text, following)
    else:
        yield _not_known((atom,))


def _document(call: Invocation, document: k.Mapping) -> Iterator[Behaviour]:
    """Its first key names the operation. In a join, that may be any up to a sure one."""
    if _apply(call, _ANY_OTHER, Args(((document,),))):
        return
    fields = {str(key): v.part_of(document, value) for key, value in document.entries().items()}
    for key, value in fields.items():
        yield from _command(call, key, Args((v.present(value),), fields, document.other_values))
        if v.ABSENT not in value:
            return
    if document.other_keys:
        yield _not_known(v.part_of(document, document.other_keys))


def _command(call: Invocation, text: str, following: Args) -> Iterator[Behaviour]:
    """`CONFIG GET` is `config_get`, whether its words come as one argument or as two."""
    first, *others = text.split() or [""]
    if not v.is_exact_text(first):
        yield _RUNTIME
        return
    if others:
        following = following.after(*map(v.constant, others))
    if _apply(call, _as_name(first), following):
        return
    for second in following.get(0) or v.MISSING:
        word = v.only_text((second,))
        if word and _apply(call, _as_name(f"{first} {word}"), following.rest(1)):
            continue
        if not word and second.marks & m.INPUT and name_says(first) is None:
            yield _RUNTIME
        else:
            yield classify_by_name(first)


def _as_name(words: str) -> str:
    return re.sub(r"\W", "_", words.lstrip("$").lower())


def _apply(call: Invocation, name: str, args: Args) -> bool:
    """Whether the table has the operation."""
    frame, table = call.frame, str(call.entry.options["operations"])
    libraries = frame.solver.libraries
    return (
        libraries.call_model(frame, table, name, call.receiver, args, call.at, call.label)
        is not None
    )


def _not_known(value: Value) -> Behaviour:
    """The server's own pipeline may merely be more than was followed."""
    return _RUNTIME if v.marks_within(value) & m.INPUT else BEHAVIOURS["probably-fetch"]
