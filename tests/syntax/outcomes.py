"""Seeded damage to a text, and what a function makes of it."""

import re

from flake8_effects.syntax.source import SourceError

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
