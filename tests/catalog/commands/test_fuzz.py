"""No text raises, and what cannot be followed is never taken for a read."""

import random

import pytest

from flake8_effects.catalog.commands import Programs
from flake8_effects.catalog.commands.registry import built_in_files
from flake8_effects.catalog.holes import CHOSEN, OPERAND, QUOTE, SPLAT, TEXT, UNQUOTE
from flake8_effects.results import Qualifier
from flake8_effects.taxonomy import Effect

PIECES = [
    *"'\"`\\$(){}[]<>|&;#=!\n\t\r\0 ",
    *("$(", "${", "$((", "))", "$'", "<<", "<<-", "<<<", ">>", "2>&1", "<(", "&&", ";;", "[["),
    *("]]", "E", "a=", "--", "-c", "-exec", "/dev/tcp/"),
    *(f" {word} " for word in ["if", "for", "in", "do", "case", "esac", "ls", "sh -c", "git"]),
    *(TEXT, OPERAND, SPLAT, CHOSEN, QUOTE, UNQUOTE),
]


def is_runtime(behaviours):
    return any(found.qualifiers & Qualifier.RUNTIME and found.open_ended for found in behaviours)


def test_random_shell_text():
    rng = random.Random(1)
    programs = Programs()
    for _ in range(10_000):
        text = "".join(rng.choices(PIECES, k=rng.randrange(14)))
        behaviours = programs.shell(text)
        assert behaviours, text
        assert all({Effect.EXECUTE, Effect.SPAWN} & set(found.effects) for found in behaviours)
        assert is_runtime(behaviours) or TEXT not in text or QUOTE in text, text


def test_random_arguments_to_every_program():
    rng = random.Random(2)
    programs = Programs()
    words = ["", "-", "--", "-c", "-o", "-rf", "--a=", "-exec", ";", "a=b", "get", "exec", "h:"]
    words += [TEXT, OPERAND, SPLAT, f"-{TEXT}", CHOSEN, SPLAT + CHOSEN, f"--{CHOSEN}"]
    for name in built_in_files():
        for _ in range(15):
            assert programs.argv([name, *rng.choices(words, k=rng.randrange(6))])


@pytest.mark.parametrize(
    "text",
    [
        "(" * 5000 + "ls" + ")" * 5000,
        "echo " + "$(" * 5000 + "ls" + ")" * 5000,
        "echo " + '"${a:-' * 5000,
        "echo " + "$((" * 5000,
        "cat <<E\n$(" * 2000,
        "sudo " * 5000 + "ls",
        "eval " * 5000 + "ls",
        "find . -exec " * 3000 + "ls",
        "gcloud " + "a " * 5000 + "list",
        "eval " * 10 + "'" + "$(" * 30 + "ls" + ")" * 30 + "'",
        "ls;" * 1_000_000,
    ],
    ids=lambda text: text[:12],
)
def test_extreme_text_is_not_known(text):
    assert is_runtime(Programs().shell(text))


def test_extreme_argv_is_not_known():
    assert is_runtime(Programs().argv(["ls", *["a"] * 100_000]))
