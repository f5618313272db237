"""Splits a command's words into flags and operands."""

import re
from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from flake8_effects.catalog.commands.entries import POSITIONS, Entry
from flake8_effects.catalog.commands.words import (
    chosen_option_prefix,
    count_free_text,
    has_hole,
    is_splat,
    may_hold_flags,
    may_start_as_chosen,
)
from flake8_effects.catalog.holes import TEXT

_FILE = re.compile(r"\A(?:\w\w+:)?(?:\./)?(.*?)(?:\[[^][]*\])?\Z", re.DOTALL)  # in `png:./a.png[0]`


class Flag(NamedTuple):
    name: str
    value: str | None = None


class LooseWord(NamedTuple):
    """A word that the caller may give, in a place where the program looks for options."""

    # How the option must start. None where it need not be the caller's, or may be a flag's value.
    prefix: str | None
    is_splat: bool
    flags_before: int
    operand: int | None  # its place among the operands, if it was taken for one


class Arguments:
    """The arguments of one program or subcommand. Reading takes words off the queue."""

    def __init__(self, entry: Entry, inherited: Iterable[Flag] = ()) -> None:
        self.entry = entry
        self.flags = list(inherited)
        self.operands: list[str] = []
        self.commands: list[list[str]] = []  # as after `find -exec`
        self.loose_words: list[LooseWord] = []
        self.unknown_flags: list[str] = []  # any of them may take a value
        self.hidden_flags = False  # a splat, or a flag whose name has a hole
        self.known_flags = {*entry.values, *entry.switches, *entry.commands}
        for rule in (*entry.instead, *entry.also):
            self.known_flags.update(rule.flags, rule.unless)
        self._flags_ended = False
        self._may_be_value = False  # of an unknown flag just before

    def read_all(self, words: deque[str]) -> None:
        style = self.entry.style
        if style == "tar" and words and words[0].isalpha():
            for letter in words.popleft():
                self._add_flag(f"-{letter}", None, words)
        while words:
            if self._at_flag(words):
                self._read_flag(words)
                # `find -- . -delete` still deletes.
                self._flags_ended &= style not in ("words", "reparsed")
            else:
                self._read_operand(words)
                self._flags_ended |= style == "ordered" and not is_splat(self.operands[-1])

    def read_to_subcommand(self, words: deque[str], is_subcommand: Callable[[str], bool]) -> None:
        """Read the flags before a subcommand. `operands` gets what may be their values."""
        while words and not is_subcommand(words[0]):
            if is_splat(words[0]):
                self._read_hidden_flags(words)
            elif self._at_flag(words):
                self._read_flag(words)
            elif self._may_be_value and not has_hole(words[0]):
                self._read_operand(words)
            else:
                return

    def read_to_command(self, words: deque[str]) -> None:
        """Read a wrapper's own arguments, and leave the command that it runs."""
        delimited = "--" in words
        while words:
            skipping = len(self.operands) < self.entry.skip
            if self._at_flag(words):
                self._read_flag(words)
            elif self._flags_ended and (self.hidden_flags or is_splat(words[0])):
                return
            elif is_splat(words[0]) and (skipping or delimited):
                self._read_hidden_flags(words)
            elif skipping:
                self._read_operand(words)
            else:
                return

    def takes_value(self, name: str) -> bool:
        return name in self.entry.values and name not in self.entry.switches

    def select(self, selectors: Iterable[str]) -> list[str]:
        """The operands and the flags' values that `selectors` name."""
        chosen: list[str] = []
        for selector in selectors:
            if selector in POSITIONS:
                chosen += self.operands[POSITIONS[selector]]
            elif selector == "remote":
                chosen += [word for word in self.operands if ":" in word.partition("/")[0]]
            elif selector == "repeated":
                files = [_FILE.sub(r"\1", word) for word in self.operands]
                chosen += self.operands[-1:] if files and files[-1] in files[:-1] else []
            else:
                chosen += [value or "" for name, value in self.flags if name == selector]
        return chosen

    def _at_flag(self, words: deque[str]) -> bool:
        return not self._flags_ended and words[0].startswith("-") and words[0] != "-"

    def _read_operand(self, words: deque[str]) -> None:
        word = words.popleft()
        if not self._flags_ended:
            self.hidden_flags |= may_hold_flags(word)
            self._note_if_loose(word, len(self.operands))
        self.operands.append(word)

    def _read_hidden_flags(self, words: deque[str]) -> None:
        self.hidden_flags = True
        self._note_if_loose(words.popleft())

    def _note_if_loose(self, word: str, operand: int | None = None) -> None:
        prefix = chosen_option_prefix(word)
        if prefix is not None or may_start_as_chosen(word):
            if self._may_be_value and not (self.entry.complete or is_splat(word)):
                prefix = None
            self.loose_words.append(LooseWord(prefix, is_splat(word), len(self.flags), operand))
        self._may_be_value = False

    def _read_flag(self, words: deque[str]) -> None:
        word = words.popleft()
        self._note_if_loose(word)
        if word in ("--", "--end-of-options"):
            self._flags_ended = True
            self.flags.append(Flag(word))
        elif word in self.entry.commands:
            self.flags.append(Flag(word))
            self._read_command(words)
        elif word.startswith("--") or self.entry.style == "words" or word in self.known_flags:
            name, equals, value = word.partition("=")
            if self.entry.style == "words":
                name = "-" + name.lstrip("-")
            self._add_flag(name, value if equals else None, words)
        else:
            self._read_cluster(word, words)

    def _read_cluster(self, word: str, words: deque[str]) -> None:
        for end, letter in enumerate(word[1:], start=2):
            name = f"-{letter}"
            if self.takes_value(name) or word[end : end + 1] == "=":
                self._add_flag(name, word[end:].removeprefix("=") if word[end:] else None, words)
                return
            self._add_flag(name, None, words)

    def _read_command(self, words: deque[str]) -> None:
        command: list[str] = []
        while words:
            word = words.popleft()
            if word == ";" or (word == "+" and command[-1:] == [TEXT]):
                break
            command.append(word.replace("{}", TEXT))
        self.commands.append(command)

    def _add_flag(self, name: str, value: str | None, words: deque[str]) -> None:
        if value is None and self.takes_value(name) and words:
            value = words.popleft()
            if is_splat(value):  # only its first word is the value
                self.hidden_flags = True
                self._note_if_loose(value)
        self._may_be_value = value is None and name not in self.known_flags
        if self._may_be_value:
            self.unknown_flags.append(name)
        self.hidden_flags |= count_free_text(name) > 0
        self.flags.append(Flag(name, value))
