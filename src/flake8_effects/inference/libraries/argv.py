"""From abstract lists and texts to the command lines that they may be."""

import itertools
import math
import re
import shlex

from flake8_effects.catalog.holes import CHOSEN, OPERAND, QUOTE, SPLAT, TEXT, UNQUOTE
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import strings
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Items, Value
from flake8_effects.inference.domain.lattice import elements_of, is_run, join_all, repeat
from flake8_effects.inference.domain.marks import Marks

Words = tuple[str, ...]
_MAX_LINES = 24
_QUOTED = re.compile(f"{QUOTE}([^{QUOTE}{UNQUOTE}]*){UNQUOTE}")
# Stand-ins for the holes of a quoted word, which stays one word when its line is split.
_HIDDEN = str.maketrans(TEXT + CHOSEN, "\ufdec\ufded")
_REVEALED = str.maketrans("\ufdec\ufded", TEXT + CHOSEN)


def command_lines(items: Items) -> list[Words]:
    """Every line where there are few. Else each option, among the fewest and the most others."""
    slots = [_options(item) for item in items]
    if math.prod(map(len, slots)) <= _MAX_LINES:
        picks = list(itertools.product(*slots))
    else:
        picks = []
        for extreme in (min, max):
            base = [extreme(options, key=len) for options in slots]
            for index, options in enumerate(slots):
                picks += [(*base[:index], each, *base[index + 1 :]) for each in options]
    return list(dict.fromkeys(tuple(itertools.chain.from_iterable(pick)) for pick in picks))


def _options(item: Value) -> list[Words]:
    if chosen := v.only(item, k.Choice):
        return list(dict.fromkeys(line for each in chosen.options for line in command_lines(each)))
    if not (repeated := v.only(item, k.Repeat)):
        return [(word,) for word in words_of(v.not_none(item))]
    lines = command_lines(repeated.items)
    splats: list[Words] = [(SPLAT + line[0],) for line in lines if _is_any_word(line)]
    others = [line for line in lines if not _is_any_word(line)]
    return list(dict.fromkeys([*(splats or [()]), *others]))


def _is_any_word(line: Words) -> bool:
    return len(line) == 1 and line[0] != "" and not line[0].strip(v.HOLES)


def words_of(value: Value) -> list[str]:
    """Each text of `value`: after OPERAND if it has no dash, and TEXT if it may have none."""
    return list(dict.fromkeys(word for atom in value for word in _words(atom))) or [TEXT]


def _words(atom: Atom) -> list[str]:
    return [_start(each, atom.marks | each.marks) + each.text for each in strings.text_of((atom,))]


def _start(word: k.Text, marks: Marks) -> str:
    if marks & m.NO_DASH and word.text.startswith((TEXT, CHOSEN)):
        return OPERAND
    return TEXT if marks & m.CHECKED and word.text.startswith(CHOSEN) else ""


def quoted(value: Value) -> Value:
    """As by `shlex.quote`. For a run of words, one that stands for them all."""
    marks = v.marks_within(value) & m.DERIVED
    if is_run(value):
        words = words_of(elements_of((value,)))
        words = [SPLAT + word if _is_any_word((word,)) else word for word in words]
        return repeat(join_all(strings.text(_quoted(word), marks) for word in words))
    return join_all(strings.text(_quoted(word), marks) for word in words_of(value))


def _quoted(word: str) -> str:
    return shlex.quote(word) if v.is_exact_text(word) else QUOTE + word + UNQUOTE


def split(line: k.Text) -> Items:
    """As by `shlex.split`."""
    content, marks = line.text, line.marks & ~m.NO_DASH
    if "'" not in content and '"' not in content:  # inside other quotes, quoting is undone
        content = _QUOTED.sub(lambda word: shlex.quote(word[1].translate(_HIDDEN)), content)
    try:
        words = strings.words(shlex.split(content), marks)
    except ValueError:
        return (repeat(v.any_text(marks)),)
    return tuple(_revealed(word) for word in words)


def _revealed(word: Value) -> Value:
    if not (one := v.only(word, k.Text)):
        return word
    content = one.text.translate(_REVEALED)
    if content.startswith(SPLAT):
        return repeat(strings.text(content[1:], one.marks))
    return strings.text(content, one.marks)
