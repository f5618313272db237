"""A pattern that is taken to refuse a leading dash really does."""

import random
import re

import pytest

from flake8_effects.catalog.commands.patterns import refuses_a_dash

PIECES = [
    "^",
    "a",
    "-",
    ".",
    r"\w",
    "[a-]",
    "[^-]",
    "[+-/]",
    "(",
    "(?:",
    "(?!-)",
    ")",
    "|",
    "?",
    "*",
]
PIECES += ["+", "{0,2}", "{1,2}", "{,1}"]
WORDS = ["-", "--", "-a", "-aa", "--a", "-a-"]


@pytest.mark.parametrize(
    "pattern", [r"^[a-z][\w-]*$", r"^(?!-)[\w./-]+$", r"\d+(\.\d+|x)?", r"(\w+)/(\w+)", "[^-].*"]
)
def test_usual_patterns_are_understood(pattern):
    assert refuses_a_dash(pattern, is_anchored=True)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_random_patterns():
    rng = random.Random(1)
    refusing = 0
    for _ in range(20_000):
        pattern = "".join(rng.choices(PIECES, k=rng.randint(1, 6)))
        try:
            compiled = re.compile(pattern)
        except re.error:
            continue
        if refuses_a_dash(pattern, is_anchored=True):
            refusing += 1
            assert not any(map(compiled.match, WORDS)), pattern
    assert refusing > 500
