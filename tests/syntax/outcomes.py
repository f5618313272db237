"""What the syntax layer makes of a text, and seeded damage to try it on."""

import re

from flake8_effects.syntax.layout import split
from flake8_effects.syntax.lower import lower_outline, lower_unit
from flake8_effects.syntax.source import SourceError
from flake8_effects.syntax.units import unit_text

PIECES = [
    *"()[]{}*,:;=.'\"@/!#\\\n\t\f _01€é",
    *["", "", "", "**", "\\\n", "\n  ", "b'a'", "f'{a!r}'", "t'a'", "'a'", "1.", "0x", "1j", "a="],
    *["lambda:", "if", "else", "for", "in", "not", "as", "async ", "await", "yield", "except:"],
]


def damaged(text, random):
    tokens = re.findall(r"\w+|\W", text)
    for _ in range(random.choice([1, 1, 2])):
        index = random.randrange(len(tokens) + 1)
        tokens[index : index + random.randrange(2)] = [random.choice(PIECES)]
    return "".join(tokens)


def attempt(function, text):
    try:
        return function(text)
    except SourceError as error:
        return str(error)


def outcome(text):
    layout = attempt(split, text)
    if isinstance(layout, str):
        return layout
    units = [unit_text(text.split("\n"), unit) for unit in layout["units"].values()]
    forms = [attempt(lower_unit, unit) for unit in units]
    return [layout, attempt(lower_outline, layout["outline"]), forms]
