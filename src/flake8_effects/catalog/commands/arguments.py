"""Splits a command's words into flags and operands, and tests rules against them."""

from collections import deque
from collections.abc import Callable, Iterable

from flake8_effects.catalog.commands.entries import POSITIONS, Entry, Rule
from flake8_effects.catalog.commands.words import has_hole
from flake8_effects.catalog.holes import SPLAT, TEXT


class Arguments:
    """The arguments of one program or subcommand. Reading takes words off the queue."""

    def __init__(self, entry: Entry, inherited: Iterable[tuple[str, str | None]] = ()) -> None:
        self.entry = entry
        self.flags = list(inherited)
        self.operands: list[str] = []
        self.commands: list[list[str]] = []  # as after `find -exec`
        self.unknown_flags: list[str] = []  # any of them may take a value
        self.hidden_flags = False  # a splat, or a flag whose name has a hole
        self._flags_ended = False
        self._known = {*entry.values, *entry.switches, *entry.commands}
        for rule in (*entry.instead, *entry.also):
            self._known.update(rule.flags, rule.unless)

    def read_all(self, words: deque[str]) -> None:
        if self.entry.style == "tar" and words and words[0].isalpha():
            for letter in words.popleft():
                self._add_flag(f"-{letter}", None, words)
        while words:
            if self._at_flag(words):
                self._read_flag(words)
                # `find -- . -delete` still deletes.
                self._flags_ended &= self.entry.style != "words"
            else:
                self.hidden_flags |= words[0] == SPLAT and not self._flags_ended
                self._flags_ended |= self.entry.style == "ordered" and words[0] != SPLAT
                self.operands.append(words.popleft())

    def read_to_subcommand(self, words: deque[str], is_subcommand: Callable[[str], bool]) -> None:
        """Read the flags before a subcommand. `operands` gets what may be their values."""
        may_be_value = False
        while words and not is_subcommand(words[0]):
            unknown = len(self.unknown_flags)
            if words[0] == SPLAT:
                self.hidden_flags = True
                words.popleft()
            elif self._at_flag(words):
                self._read_flag(words)
            elif may_be_value and not has_hole(words[0]):
                self.operands.append(words.popleft())
            else:
                return
            may_be_value = len(self.unknown_flags) > unknown

    def read_to_command(self, words: deque[str]) -> None:
        """Read a wrapper's own arguments, and leave the command that it runs."""
        delimited = "--" in words
        while words:
            skipping = len(self.operands) < self.entry.skip
            if self._at_flag(words):
                self._read_flag(words)
            elif self._flags_ended and (self.hidden_flags or words[0] == SPLAT):
                return
            elif words[0] == SPLAT and (skipping or delimited):
                self.hidden_flags = True
                words.popleft()
            elif skipping:
                self.operands.append(words.popleft())
            else:
                return

    def _at_flag(self, words: deque[str]) -> bool:
        return not self._flags_ended and words[0].startswith("-") and words[0] != "-"

    def _read_flag(self, words: deque[str]) -> None:
        word = words.popleft()
        if word == "--":
            self._flags_ended = True
            self.flags.append((word, None))
        elif word in self.entry.commands:
            self._read_command(words)
        elif word.startswith("--") or self.entry.style == "words" or word in self._known:
            name, equals, value = word.partition("=")
            if self.entry.style == "words":
                name = "-" + name.lstrip("-")
            self._add_flag(name, value if equals else None, words)
        else:
            self._read_cluster(word, words)

    def _read_cluster(self, word: str, words: deque[str]) -> None:
        for end, letter in enumerate(word[1:], start=2):
            name = f"-{letter}"
            if self._takes_value(name):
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

    def _takes_value(self, name: str) -> bool:
        return name in self.entry.values and name not in self.entry.switches

    def _add_flag(self, name: str, value: str | None, words: deque[str]) -> None:
        if value is None and self._takes_value(name) and words:
            value = words.popleft()
        if value is None and name not in self._known:
            self.unknown_flags.append(name)
        self.hidden_flags |= value == SPLAT or TEXT in name or SPLAT in name
        self.flags.append((name, value))

    def select(self, selectors: Iterable[str]) -> list[str]:
        """The operands and the flags' values that `selectors` name."""
        chosen: list[str] = []
        for selector in selectors:
            if selector in POSITIONS:
                chosen += self.operands[POSITIONS[selector]]
            elif selector == "remote":
                chosen += [word for word in self.operands if ":" in word.partition("/")[0]]
            else:
                chosen += [value or "" for name, value in self.flags if name == selector]
        return chosen

    def meeting(self, rule: Rule) -> list[str] | None:
        """The words that make `rule` apply, which may be none; `None` if it does not apply."""
        given = {name for name, _ in self.flags}
        present = [flag for flag in rule.flags if flag in given and f"--no{flag[1:]}" not in given]
        if rule.flags and not present:
            return None
        if given.intersection(rule.unless):
            return None
        if len(self.operands) - self.operands.count(SPLAT) < rule.operands:
            return None
        if rule.matches is None:
            return [value for value in self.select(present) if value]
        candidates = self.select(rule.of or rule.flags or ["all"])
        return [word for word in candidates if rule.matches.search(word)] or None

    def may_hide_more(self) -> bool:
        """Whether a splat or an abbreviated flag might set off a rule."""
        rules = (*self.entry.instead, *self.entry.also)
        if self.hidden_flags:
            return bool(rules or self.entry.commands)
        if SPLAT in self.operands and any(not rule.flags for rule in rules):
            return True
        unknown = tuple({name for name, _ in self.flags if name[:2] == "--"} - self._known - {"--"})
        return any(flag.startswith(unknown) for rule in rules for flag in rule.flags)
