"""What running a command does, for each command line that its arguments may give."""

from collections.abc import Callable, Iterator

from flake8_effects.catalog.holes import SPLAT, TEXT
from flake8_effects.inference import argv, conditions, expressions
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.invocation import Invocation
from flake8_effects.inference.texts import concatenate, plain, text_of, texts_in
from flake8_effects.results import MUTATING, Behaviour, Qualifier, qualified
from flake8_effects.taxonomy import Effect, SideEffectClass

_CHOSEN = Qualifier.CHOSEN_HOST | Qualifier.CHOSEN_TARGET


def run(call: Invocation) -> Iterator[Behaviour]:
    programs = call.frame.solver.catalog.programs
    for line in _command_lines(call):

        def classify(
            convert: Callable[[str], str], line: str | argv.Words = line
        ) -> list[Behaviour]:
            if isinstance(line, str):
                return programs.shell(convert(line))
            return programs.argv(tuple(map(convert, line)))

        found = classify(plain)
        chosen = Qualifier.NONE
        if any(each.qualifiers & _CHOSEN for each in found) and v.CHOSEN in "".join(line):
            for each in classify(lambda text: text.replace(TEXT, "x").replace(v.CHOSEN, TEXT)):
                chosen |= each.qualifiers & _CHOSEN
        for each in found:
            each = each._replace(qualifiers=each.qualifiers & ~_CHOSEN | each.qualifiers & chosen)
            if each.side_effect_class is SideEffectClass.MUTATES_LOCAL and _ends_in_temporary(call):
                each = qualified(each, Qualifier.HOUSEKEEPING | Qualifier.GUESSED)
            yield _remote(each) if call.entry.options.get("server") else each


def _ends_in_temporary(call: Invocation) -> bool:
    """Where a command's last operand is a temporary place, that is likely what it writes."""
    lasts = [
        atom.parts[-1] if atom.kind == v.SEQ and atom.parts else ()
        for atom in call.given("command")
    ]
    return bool(lasts) and all(
        last and all(a.marks & (v.TEMPORARY | v.COMMON) == v.TEMPORARY for a in last)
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
    answers = {
        conditions.truth(call.frame, a) if a.kind != v.ABSENT else False for a in call.role("shell")
    }
    in_shell = {True} if options.get("in-shell") else {True, False} if None in answers else answers
    for atom in call.given("command") or v.ANYTHING:
        if atom.kind == v.SEQ:
            lines = argv.command_lines(c.items_of(atom))
            yield from lines if False in in_shell else ()
            yield from (line[0].replace(SPLAT, TEXT) for line in lines if line and True in in_shell)
        else:
            yield from (
                text if shell else (text,)
                for text in texts_in((atom,))
                for shell in sorted(in_shell, key=bool)
            )


def _words_by_argument(call: Invocation) -> c.Items:
    program, argument = call.entry.options.get("program"), call.entry.arguments.get("command")
    is_all = argument is not None and argument.keywords == ("*",)
    given = call.args.items if is_all else (call.given("command"),) if call.given("command") else ()
    if not program:
        return given
    words = [v.constant(str(program)), v.constant(call.label.rpartition(".")[2].replace("_", "-"))]
    for name, value in call.args.keywords.items():
        flag = ("-" if len(name) == 1 else "--") + name.replace("_", "-")
        if all(atom.kind <= v.BOOL or atom.kind == v.ABSENT for atom in value):
            words += [v.constant(flag)] * any(
                a.kind == v.BOOL and a.tag is not False for a in value
            )
        elif is_all:
            words.append(concatenate([v.constant(flag + "=" * (len(name) > 1)), text_of(value)]))
    words += [v.one(v.REPEAT, None, (v.ANY_TEXT,))] * bool(call.args.more)
    for item in given:
        is_list = bool(item) and all(atom.kind == v.SEQ for atom in item)
        words += expressions.items(call.frame, item, call.at) if is_list else (item,)
    return tuple(words)
