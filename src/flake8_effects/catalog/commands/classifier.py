"""Walks a command down its subcommands and wrappers, and applies the entries that it meets."""

import re
from collections import deque
from collections.abc import Iterator, Sequence

from flake8_effects.catalog.commands.arguments import Arguments
from flake8_effects.catalog.commands.entries import Entry
from flake8_effects.catalog.commands.matching import (
    Match,
    deciding_rule,
    further_rules,
    may_hide_more,
)
from flake8_effects.catalog.commands.options import injected
from flake8_effects.catalog.commands.outcomes import (
    Touched,
    by_a_process,
    by_the_shell,
    elsewhere,
    is_plain,
    only_reads,
    outcome,
    outcomes,
)
from flake8_effects.catalog.commands.registry import Command, Registry
from flake8_effects.catalog.commands.shell import parse
from flake8_effects.catalog.commands.words import ASSIGNMENT, EXPANDED, HOLE, brief
from flake8_effects.catalog.holes import CHOSEN, FOLDERS, QUOTE, SPLAT, TEXT
from flake8_effects.catalog.words import word_list
from flake8_effects.results import Behaviour

LONGEST_COMMAND = 50_000  # characters
DEEPEST_COMMAND = 24  # wrappers and subcommands

_EXTENSION = re.compile(r"\.(exe|cmd|bat)$", re.IGNORECASE)
_INSTALLED = re.compile(
    rf"(?!.*{CHOSEN})([/~{TEXT}{EXPANDED}{FOLDERS}]|\w:)(.*/)?(s?bin|Scripts|cmd)"
)
_ROOTED = re.compile(rf"[/~{FOLDERS}]|{HOLE.pattern}|\w:|(.*/)?\.?(venv/bin|venv/Scripts|\.bin)$")
_SOCKET = ("/dev/tcp/", "/dev/udp/")


class Classifier:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    def shell(self, text: str, depth: int = 0) -> Iterator[Behaviour]:
        if len(text) > LONGEST_COMMAND or depth > DEEPEST_COMMAND:
            yield by_the_shell(outcome("runtime", ""), brief(text), CHOSEN in text)
            return
        script = parse(text)
        for words in script.commands:
            yield from self._assigning(words, depth + 1)
        for operator, path in script.redirections:
            yield from _redirection(operator, path)
        if script.detaches:
            yield by_the_shell(outcome("spawn", ""), "&")
        if script.is_open or not script.understood:
            yield by_the_shell(outcome("runtime", ""), brief(text), CHOSEN in text)

    def argv(self, words: Sequence[str], depth: int = 0) -> Iterator[Behaviour]:
        program = words[0] if words else TEXT
        if depth > DEEPEST_COMMAND or sum(map(len, words)) + len(words) > LONGEST_COMMAND:
            yield _about_a_file("runtime", program)
            return
        name, command, certain = self._find(program)
        if command is None:
            yield _about_a_file("runtime", program)
        elif len(words) == 2 and words[1] == "--version":
            yield outcome("read", name)
        else:
            yield from self._command(command, name, deque(words[1:]), None, depth)
        if command and not certain:
            yield _about_a_file("probably-read", program)

    def environment(self, assignments: Sequence[str], depth: int = 0) -> Iterator[Behaviour]:
        """What setting variables, each given as `NAME=value`, may make any command do."""
        found = self.argv(["export", "--", *assignments], depth)
        return (each._replace(targets=()) for each in found if not is_plain(each))

    def _find(self, program: str) -> tuple[str, Command | None, bool]:
        """A program's name and entry, and whether its folder leaves no doubt that it is that."""
        folder, _, file = program.replace("\\", "/").rpartition("/")
        name = _EXTENSION.sub("", file)
        for spelling in (program, name):
            if self._registry.is_users(spelling):
                return spelling, self._registry.program(spelling), True
        if folder and not _ROOTED.match(folder):
            return name, None, False  # `./test` is the project's own script
        command = self._registry.program(name)
        if command is None and "." in name:  # python3.12
            command = self._registry.program(name.rstrip("0123456789").removesuffix("."))
        return name, command, not folder or _INSTALLED.fullmatch(folder) is not None

    def _assigning(self, words: Sequence[str], depth: int) -> Iterator[Behaviour]:
        """A command that may start with `NAME=value`."""
        count = next((i for i, word in enumerate(words) if not ASSIGNMENT.match(word)), len(words))
        if count:
            yield from self.environment(words[:count], depth)
        if words[count:]:
            yield from self.argv(words[count:], depth)

    def _command(
        self, command: Command, name: str, words: deque[str], above: Arguments | None, depth: int
    ) -> Iterator[Behaviour]:
        if len(words) == 1 and words[0] == "--help":
            yield outcome("read", name)
            return
        if above and above.entry.inherit:
            arguments = Arguments(_inheriting(command.entry, above.entry), above.flags)
        else:
            arguments = Arguments(command.entry)
        entry = arguments.entry
        if command.has_subcommands:
            found = list(self._group(command, name, words, arguments, depth))
        else:
            wraps = entry.runs or any(rule.runs for rule in entry.instead)
            if wraps:
                arguments.read_to_command(words)
            else:
                arguments.read_all(words)
            found = list(self._apply(arguments, name, words, depth))
            if may_hide_more(arguments) or (wraps and _is_ambiguous(arguments)):
                found.append(outcome("probably-read", name))
        yield from found
        yield from injected(arguments, name, found)

    def _group(
        self, group: Command, name: str, words: deque[str], arguments: Arguments, depth: int
    ) -> Iterator[Behaviour]:
        arguments.read_to_subcommand(words, lambda w: bool(self._registry.subcommand(group, w)))
        if not (words or arguments.hidden_flags or arguments.operands):
            yield from self._apply(arguments, name, words, depth)
            return
        word = words.popleft() if words else CHOSEN if arguments.loose_words else TEXT
        command = self._registry.subcommand(group, word)
        name = f"{name} {word}"
        if command is None or depth > DEEPEST_COMMAND:
            found = [outcome("runtime", name)]
        else:
            found = list(self._command(command, name, words, arguments, depth + 1))
        yield from found
        if not arguments.entry.inherit:
            yield from self._additions(arguments, name, depth)
        if arguments.hidden_flags and not all(map(only_reads, found)):
            yield outcome("runtime", name)
        elif command and _is_ambiguous(arguments):
            yield outcome("probably-read", name)

    def _apply(
        self, arguments: Arguments, name: str, rest: deque[str], depth: int
    ) -> Iterator[Behaviour]:
        match = deciding_rule(arguments)
        if match.rule.runs:
            found = self._wrapped(match.rule.runs, arguments, name, list(rest), depth + 1)
            yield from map(elsewhere, found) if arguments.entry.remote else found
        yield from outcomes(match.rule.does, name, _touched(match, arguments))
        yield from self._additions(arguments, name, depth)
        yield outcome("read", name)

    def _additions(self, arguments: Arguments, name: str, depth: int) -> Iterator[Behaviour]:
        for match in further_rules(arguments):
            yield from outcomes(match.rule.does, name, _touched(match, arguments))
            for text in match.words if match.rule.runs else ():
                is_sql = match.rule.runs == "sql"
                yield from _statements(text, name) if is_sql else self.shell(text, depth + 1)
        for command in arguments.commands:
            yield from self.argv(command, depth + 1)

    def _wrapped(
        self, runs: str, arguments: Arguments, name: str, words: list[str], depth: int
    ) -> Iterator[Behaviour]:
        if runs == "shell" and words:
            return self.shell(" ".join(words), depth)
        if runs == "script" and words:
            return self.shell(words[0], depth)
        if runs == "sql" and words:
            return _statements(" ".join(words), name)
        if all(map(ASSIGNMENT.match, words)):
            alone = ("runtime",) if arguments.hidden_flags else arguments.entry.alone
            return outcomes(alone, name, Touched())
        return self._assigning(_fed(words, arguments) if runs == "xargs" else words, depth)


def _about_a_file(does: str, program: str) -> Behaviour:
    """A program's path is one word, whatever spaces it holds."""
    return outcome(does, program)._replace(detail=brief(program))


def _inheriting(entry: Entry, parent: Entry) -> Entry:
    switches = tuple(flag for flag in parent.switches if flag not in entry.values)
    return entry._replace(
        values=entry.values + parent.values,
        switches=entry.switches + switches,
        also=tuple(dict.fromkeys(entry.also + parent.also)),
        host=entry.host + parent.host,
        style=parent.style,
        inherit=True,
    )


def _is_ambiguous(arguments: Arguments) -> bool:
    """Whether the word taken for a command or a subcommand might be something else."""
    return arguments.hidden_flags or bool(arguments.unknown_flags)


def _fed(words: list[str], arguments: Arguments) -> list[str]:
    """The command that xargs builds from its input."""
    for placeholder in arguments.select(["-I", "-i", "--replace"]):
        return [word.replace(placeholder or "{}", EXPANDED) for word in words]
    return [*words, SPLAT]


def _touched(match: Match, arguments: Arguments) -> Touched:
    rule, entry = match.rule, arguments.entry
    if rule.flags and not rule.target and match.words and not rule.matches:
        changed, are_files = list(match.words), bool({"overwrite", "append"} & set(rule.does))
    else:
        selectors = rule.target or entry.target
        changed, are_files = arguments.select(selectors or ["all"]), bool(selectors)
    if rule.flags:  # as a flag's value, `-` is standard output
        values = {flag.value for flag in arguments.flags}
        changed = ["/dev/stdout" if path == "-" and path in values else path for path in changed]
    sending = word_list("http", "sending-flags") if entry.host else ()
    sent = [value for name, value in arguments.flags if value and name in sending]
    return Touched(changed, are_files, arguments.select(entry.host), sent)


def _statements(text: str, name: str) -> Iterator[Behaviour]:
    """What a database's client does with SQL. A backslash starts one of the client's commands."""
    from flake8_effects.catalog.sql import classify_sql

    if "\\" in text or EXPANDED in text or QUOTE in text:
        yield outcome("runtime", name)
        return
    for behaviour in classify_sql(text, server=True, read_only=False):
        yield by_a_process(behaviour, name)


def _redirection(operator: str, path: str) -> Iterator[Behaviour]:
    if path.startswith(_SOCKET):
        does, touched = "send" if ">" in operator else "fetch", Touched(hosts=[path.split("/")[3]])
    elif ">" in operator:
        does, touched = "append" if ">>" in operator else "overwrite", Touched([path], True)
    else:
        return
    for behaviour in outcomes([does], "", touched):
        yield by_the_shell(behaviour, f"{operator} {brief(path)}")
