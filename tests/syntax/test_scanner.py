import ast
import contextlib
import io
import random
import tokenize

import pytest
from syntax.reference import actual_forms, expected_forms

from flake8_effects.syntax.scanner import Scan
from flake8_effects.syntax.source import SourceError

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")

IN_STRINGS = [*"#'\"\\\n {}a:é", "{a}", "{a:#x}", "{a['#']}", "{{", "}}", "\\N{EN DASH}", "'''"]
IN_CODE = [
    *"()[]:;,@\\\t\f",
    *["\n", "\n", "\n ", "\n  ", "\\\n", " ", "a", "a()", "a()", "=", "'", "f'{", "}'", "# '"],
    *["def f():", "\ndef f():\n ", "\nclass A:\n ", "\n@a\n", "if a:", "else", "lambda", "if"],
]


def random_string(rng):
    quote = rng.choice(["'", '"', "'''", '"""'])
    body = "".join(rng.choices(IN_STRINGS, k=rng.randrange(5)))
    return rng.choice(["", "r", "f", "f", "Rf", "b", "a if"]) + quote + body + quote


def is_valid(text):
    try:
        ast.parse(text)
    except (SyntaxError, ValueError):
        return False
    return True


def test_comments_are_those_that_tokenize_finds():
    rng, compared = random.Random(1), 0
    for _ in range(4_000):
        text = f"x = {random_string(rng)} # '\ny = a or{random_string(rng)}#\"\n"
        if is_valid(text):
            tokens = tokenize.generate_tokens(io.StringIO(text).readline)
            comments = [token.string for token in tokens if token.type == tokenize.COMMENT]
            scan = Scan(text)
            assert [text[start:end] for start, end in scan.comments] == comments, text
            assert len(scan.skeleton) == len(scan.code()) == len(text)
            compared += 1
    assert compared > 200


def test_any_text_gives_the_right_forms_or_a_source_error():
    rng, compared = random.Random(2), 0
    for _ in range(3_000):
        text = "".join(rng.choices(IN_CODE, k=rng.randrange(1, 8))) + "\n"
        if is_valid(text):
            assert actual_forms(text) == expected_forms(text), text
            compared += 1
        else:
            with contextlib.suppress(SourceError):
                actual_forms(text)
    assert compared > 200
