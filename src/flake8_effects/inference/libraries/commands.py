"""What running a command does, for each command line that its arguments may give."""

from collections.abc import Iterator

from flake8_effects.catalog.commands.outcomes import elsewhere
from flake8_effects.catalog.holes import CHOSEN, SPLAT, TEXT
from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Items, Value
from flake8_effects.inference.domain.lattice import choice, elements_of, is_run, repeat
from flake8_effects.inference.domain.strings import concatenate, text, text_of, texts_in
from flake8_effects.inference.interpreter.conversions import items
from flake8_effects.inference.libraries import argv
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.objects.comparison import truth
from flake8_effects.inference.solver.facts import TemporaryChange
from flake8_effects.results import Behaviour
from flake8_effects.taxonomy import Effect, SideEffectClass


def run(call: Invocation) -> Iterator[tuple[Behaviour, TemporaryChange | None]]:
    programs = call.frame.solver.catalog.programs
    found: list[Behaviour] = []
    for line in _command_lines(call):
        found += programs.shell(line) if isinstance(line, str) else programs.argv(line)
    if variables := list(_variables(call.given("environment"))):
        found += programs.environment(variables)
    for each in dict.fromkeys(found):
        is_local = each.side_effect_class is SideEffectClass.MUTATES_LOCAL
        change = TemporaryChange(False) if is_local and _ends_in_temporary(call) else None
        yield _remote(each) if call.entry.options.get("server") else each, change


def _variables(environment: Value) -> Iterator[str]:
    """Each `NAME=value` that the call sets. What is only passed on is as good as inherited."""
    for atom in environment:
        if type(atom) is not k.Mapping:
            yield from [f"{CHOSEN}={CHOSEN}"] if atom.inner & m.INPUT else ()
            continue
        if (
            atom.other_keys
            and (atom.marks | v.marks_within(atom.other_keys + atom.other_values)) & m.INPUT
        ):
            yield f"{CHOSEN}={CHOSEN}"
        for name, value in atom.entries().items():
            texts = texts_in(value)
            yield from (f"{name!s}={each}" for each in texts if CHOSEN in each or TEXT not in each)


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
    return elsewhere(behaviour)._replace(effects=effects)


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
        elif options.get("splits"):
            for each in text_of((atom,)):
                yield from argv.command_lines(argv.split(each))
        else:
            shells = sorted(in_shell, key=bool)
            yield from (
                each if shell else (each,) for each in texts_in((atom,)) for shell in shells
            )


def _words_by_argument(call: Invocation) -> Items:
    """Where a model names the program, the method is its subcommand and keywords are options."""
    argument = call.entry.arguments.get("command")
    is_all = argument is not None and argument.keywords == ("*",)
    given = call.args.items if is_all else (call.given("command"),) if call.given("command") else ()
    if "program" not in call.entry.options:
        return given
    program, *before_operands = str(call.entry.options["program"]).split() or [""]
    words: list[Value] = [text(program), text(call.name.replace("_", "-"))]
    in_roles = {name for each in call.entry.arguments.values() for name in each.keywords}
    for name, value in call.args.keywords.items():
        if name not in in_roles and (is_all or v.of_kind(value, k.Bool)):
            words += choice([option for atom in value for option in _options(name, atom)])
    if call.args.more:
        words.append(repeat(v.any_text(v.marks_within(call.args.more) & m.INPUT)))
    words += map(text, before_operands)
    return (*words, *_all_operands(call, given))


def _options(keyword: str, atom: Atom) -> list[Items]:
    """The words that one keyword may give. Anything but True or text leaves its flag out."""
    is_short = len(keyword) == 1
    flag = ("-" if is_short else "--") + keyword.replace("_", "-")
    if isinstance(atom, k.Absent | k.Null):
        return [()]
    if type(atom) is k.Bool:
        return [(text(flag),) if on else () for on in (True, False) if atom.literal in (on, None)]
    value = text_of(elements_of(atom.items) if type(atom) is k.Sequence else (atom,))
    words = (text(flag), value) if is_short else (concatenate([text(f"{flag}="), value]),)
    return [words] if isinstance(atom, k.Text | k.LibraryObject) else [words, ()]


def _all_operands(call: Invocation, given: Items) -> Items:
    return tuple(word for item in given for word in _operands(call, item))


def _operands(call: Invocation, item: Value) -> Items:
    """A list gives its words, and None gives none."""
    if several := v.only(item, k.Choice):
        return choice(_all_operands(call, option) for option in several.options)
    if is_run(item):
        return (item,)
    lists = v.of_kind(item, k.Sequence)
    single = tuple(atom for atom in v.not_none(item) if atom not in lists)
    options = [_all_operands(call, items(call.frame, (each,), call.at)) for each in lists]
    return choice([*options, *[(single,)] * bool(single), *[()] * (v.not_none(item) != item)])
