"""Questions about single words of a command.

A word that starts with SPLAT stands for any number of words, each like the rest of it. Text that is
known not to start with a dash has an OPERAND put before it.
"""

import re

from flake8_effects.catalog.holes import (
    CHOSEN,
    FOLDERS,
    OPERAND,
    QUOTE,
    SPLAT,
    TEXT,
    UNQUOTE,
    shown,
)

EXPANDED = "\ufdef"  # what a shell's variable or substitution gives, which the caller may have set
HOLES = TEXT + OPERAND + SPLAT + CHOSEN + EXPANDED + QUOTE + UNQUOTE
HOLE = re.compile(f"[{HOLES}]")
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")

_HOLE_RUN = re.compile(f"[{HOLES}]+")
_ONE_HOLE = re.compile(
    f"{QUOTE}[^{UNQUOTE}]*{UNQUOTE}+|{SPLAT}?{OPERAND}?{CHOSEN}|[{HOLES}{FOLDERS}]"
)
_CHOSEN_OPTION = re.compile(f"[{SPLAT}{QUOTE}]*(-|--[\\w-]*)?{CHOSEN}")
_POSSIBLE_OPTION = re.compile(f"[{SPLAT}{QUOTE}{UNQUOTE}{TEXT}]*[{CHOSEN}{EXPANDED}]")
_LONGEST_SHOWN = 40


def has_hole(word: str) -> bool:
    return HOLE.search(word) is not None


def count_free_text(text: str) -> int:
    """How many holes in `text` may hold any character."""
    return sum(map(text.count, (TEXT, CHOSEN, SPLAT, EXPANDED)))


def is_splat(word: str) -> bool:
    return word.startswith(SPLAT)


def may_hold_flags(word: str) -> bool:
    """Whether `word` is a splat of which any word may start with a dash."""
    return is_splat(word) and word[1:2] != OPERAND


def chosen_option_prefix(word: str) -> str | None:
    """The fixed start of an option whose name the caller picks, or None if `word` is none."""
    found = _CHOSEN_OPTION.match(word)
    return found and (found[1] or "")


def may_start_as_chosen(word: str) -> bool:
    """Whether nothing that is known comes before text that may be the caller's."""
    return _POSSIBLE_OPTION.match(word) is not None


def named(word: str) -> str:
    """`word` with `{}` for each part that is not known."""
    return shown(_HOLE_RUN.sub("{}", word))


def brief(word: str) -> str:
    """`word` on one short line, for a message."""
    text = " ".join(_ONE_HOLE.sub(lambda hole: "*{}" if is_splat(hole[0]) else "{}", word).split())
    return text if len(text) <= _LONGEST_SHOWN else text[: _LONGEST_SHOWN - 3] + "..."
