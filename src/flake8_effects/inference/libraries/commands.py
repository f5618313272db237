"""What running a command does, for each command line that its arguments may give."""

from collections.abc import Callable, Iterator

from flake8_effects.catalog.holes import CHOSEN, SPLAT, TEXT
from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Items, Value
from flake8_effects.inference.domain.lattice import repeat
from flake8_effects.inference.domain.strings import concatenate, plain, text, text_of, texts_in
from flake8_effects.inference.interpreter.conversions import items
from flake8_effects.inference.libraries import argv
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.objects.comparison import truth
from flake8_effects.inference.solver.facts import TemporaryChange
from flake8_effects.results import MUTATING, Behaviour, Qualifier
from flake8_effects.taxonomy import Effect, SideEffectClass

_CHOSEN = Qualifier.CHOSEN_HOST | Qualifier.CHOSEN_TARGET


def run(call: Invocation) -> Iterator[tuple[Behaviour, TemporaryChange | None]]:
    for line in _command_lines(call):
        found, chosen = _classified(call, line, plain), Qualifier.NONE
        if any(each.qualifiers & _CHOSEN for each in found) and CHOSEN in "".join(line):
            for each in _classified(
                call, line, lambda w: w.replace(TEXT, "x").replace(CHOSEN, TEXT)
            ):
                chosen |= each.qualifiers & _CHOSEN
        for each in found:
            each = each._replace(qualifiers=each.qualifiers & ~_CHOSEN | each.qualifiers & chosen)
            is_local = each.side_effect_class is SideEffectClass.MUTATES_LOCAL
            change = TemporaryChange(False) if is_local and _ends_in_temporary(call) else None
            yield _remote(each) if call.entry.options.get("server") else each, change


def _classified(
    call: Invocation, line: str | argv.Words, convert: Callable[[str], str]
) -> list[Behaviour]:
    programs = call.frame.solver.catalog.programs
    if isinstance(line, str):
        return programs.shell(convert(line))
    return programs.argv(tuple(map(convert, line)))


def _ends_in_temporary(call: Invocation) -> bool:
    lasts = [
        a.items[-1] if type(a) is k.Sequence and a.items else () for a in call.given("command")
    ]
    return bool(lasts) and all(
        last and all(a.marks & (m.TEMPORARY | m.COMMON) == m.TEMPORARY for a in last)
        for last in lasts
    )


def _remote(behaviour: Behaviour) -> Behaviour:
    effects = tuple(sorted({*behaviour.effects, Effect.NETWORK}, reverse=True))
    is_mutation = behaviour.side_effect_class in MUTATING
    kind = SideEffectClass.MUTATES_EXTERNAL if is_mutation else behaviour.side_effect_class
    return behaviour._replace(effects=effects, side_effect_class=kind)


def _command_lines(call: Invocation) -> Iterator[str | argv.Words]:
    """Shell text, or argv."""
    options, argument = call.entry.options, call.entry.arguments.get("command")
    if "program" in options or (argument and argument.keywords == ("*",)):
        yield from argv.command_lines(_words_by_argument(call))
        return
    answers = {atom is not v.ABSENT and truth(call.frame, atom) for atom in call.role("shell")}
    in_shell = {True} if options.get("in-shell") else {True, False} if None in answers else answers
    for atom in call.given("command") or v.ANYTHING:
        if type(atom) is k.Sequence:
            lines = argv.command_lines(c.items_of(atom))
            yield from lines if False in in_shell else ()
            yield from (line[0].replace(SPLAT, TEXT) for line in lines if line and True in in_shell)
        else:
            shells = sorted(in_shell, key=bool)
            yield from (
                each if shell else (each,) for each in texts_in((atom,)) for shell in shells
            )


def _words_by_argument(call: Invocation) -> Items:
    program, argument = call.entry.options.get("program"), call.entry.arguments.get("command")
    is_all = argument is not None and argument.keywords == ("*",)
    given = call.args.items if is_all else (call.given("command"),) if call.given("command") else ()
    if not program:
        return given
    words: list[Value] = [text(str(program)), text(call.name.replace("_", "-"))]
    for name, value in call.args.keywords.items():
        flag = ("-" if len(name) == 1 else "--") + name.replace("_", "-")
        if (flags := v.of_kind(value, k.Bool)) == v.given(value):
            words += [text(flag)] * any(each.literal is not False for each in flags)
        elif is_all:
            words.append(concatenate([text(flag + "=" * (len(name) > 1)), text_of(value)]))
    words += [repeat(v.ANY_TEXT)] * bool(call.args.more)
    for item in given:
        is_list = bool(item) and v.of_kind(item, k.Sequence) == item
        words += items(call.frame, item, call.at) if is_list else (item,)
    return tuple(words)
