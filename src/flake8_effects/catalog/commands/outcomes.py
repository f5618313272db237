"""Builds the behaviours of commands from those that the tables name."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.commands import targets
from flake8_effects.catalog.commands.words import brief
from flake8_effects.catalog.holes import CHOSEN, TEXT
from flake8_effects.catalog.urls import HostChoice, host_choice, host_target
from flake8_effects.results import MUTATING, Access, Behaviour, Qualifier, Target
from flake8_effects.taxonomy import PRECEDENCE, Effect, SideEffectClass

_NOT_FILES = frozenset(
    ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2", "NUL", "nul"]
)
_SHELL = "sh"
_VERBS = {"fetch": "GET", "send": "POST"}
_WEB_ADDRESS = re.compile(rf"https?://|{TEXT}|//[^/:]+(:\d+)?[/?]")  # and not `host:path`
_MORE_THAN_ADDING = Qualifier.ALTERS | Qualifier.RUNTIME
_BY_CHOICE = {
    HostChoice.NONE: Qualifier.NONE,
    HostChoice.BY_A_TRICK: Qualifier.OPEN_HOST,
    HostChoice.OPEN: Qualifier.CHOSEN_HOST,
}


class Touched(NamedTuple):
    """The words that name what a command changes and whom it contacts."""

    changed: Sequence[str] = ()
    are_files: bool = False  # and not branches, containers, processes and the like
    hosts: Sequence[str] = ()
    sent: Sequence[str] = ()  # a request's fields, or its body


def outcome(name: str, command: str) -> Behaviour:
    """The behaviour called `name`, done by the process that runs `command`."""
    return by_a_process(BEHAVIOURS[name], command)


def by_a_process(behaviour: Behaviour, command: str) -> Behaviour:
    process = Effect.SPAWN if Effect.SPAWN in behaviour.effects else Effect.EXECUTE
    present = {process, *behaviour.effects} - {Effect.READ}
    is_pure = behaviour.side_effect_class is SideEffectClass.PURE
    return behaviour._replace(
        effects=tuple(effect for effect in PRECEDENCE if effect in present),
        side_effect_class=SideEffectClass.READ_ONLY if is_pure else behaviour.side_effect_class,
        qualifiers=behaviour.qualifiers & ~Qualifier.FILE_CONTENTS,
        detail=" ".join(map(brief, command.split(" "))),
        targets=(targets.program(command), *behaviour.targets),
    )


def by_the_shell(behaviour: Behaviour, text: str, is_chosen: bool = False) -> Behaviour:
    """`behaviour`, where shell text and not a program is the cause."""
    shell = targets.program(_SHELL)._replace(chosen=is_chosen)
    return behaviour._replace(detail=text, targets=(shell, *behaviour.targets[1:]))


def outcomes(names: Iterable[str], command: str, touched: Touched) -> Iterator[Behaviour]:
    """The behaviours called `names`, with what each of them touches."""
    changed = [word for word in touched.changed if word not in _NOT_FILES]
    for name in names:
        if name in ("overwrite", "append") and touched.changed and not changed:
            continue
        found = outcome(name, command)
        qualifiers, access = found.qualifiers, _access(found)
        others: list[Target] = []
        if found.side_effect_class in MUTATING and any(CHOSEN in word for word in changed):
            qualifiers |= Qualifier.CHOSEN_TARGET
        if Effect.NETWORK in found.effects:
            urls = [targets.url(address) for address in touched.hosts]
            others = [host_target(url, access)._replace(detail="") for url in urls]
            for url in urls:
                qualifiers |= _BY_CHOICE[host_choice(url)]
                yield from _by_its_request(name, url, touched.sent, command)
        elif touched.are_files and access != "read" and Effect.SPAWN not in found.effects:
            others = [targets.file(path, access) for path in changed]
        known = dict.fromkeys(each for each in others if each.name)
        yield found._replace(qualifiers=qualifiers, targets=(*found.targets, *known))


def _by_its_request(does: str, url: str, sent: Sequence[str], command: str) -> Iterator[Behaviour]:
    """A path or a field can say that a GET changes something, or that a POST does more than add."""
    if does in _VERBS and _WEB_ADDRESS.match(url):
        from flake8_effects.catalog.bodies import read_bodies
        from flake8_effects.catalog.http import Request, classify_http

        for body in read_bodies(targets.data("&".join(sent))):
            found = classify_http(Request(_VERBS[does], url, body))
            if found.qualifiers & _MORE_THAN_ADDING or Effect.DESTRUCTIVE in found.effects:
                yield outcome("probably-read", command)


def _access(behaviour: Behaviour) -> Access:
    if Effect.DESTRUCTIVE in behaviour.effects:
        return "delete"
    return "write" if behaviour.side_effect_class in MUTATING else "read"


def elsewhere(behaviour: Behaviour) -> Behaviour:
    """`behaviour` as seen from here when it happens on another host or in a container."""
    if behaviour.side_effect_class is not SideEffectClass.MUTATES_LOCAL:
        return behaviour
    return behaviour._replace(
        side_effect_class=SideEffectClass.MUTATES_EXTERNAL,
        targets=tuple(each for each in behaviour.targets if each.kind != "file"),
    )


def only_reads(behaviour: Behaviour) -> bool:
    return behaviour.side_effect_class is SideEffectClass.READ_ONLY or bool(
        behaviour.qualifiers & (Qualifier.PROBABLY_READS | Qualifier.OPTION)
    )


def is_plain(behaviour: Behaviour) -> bool:
    """Whether `behaviour` says no more than that a process ran."""
    is_read = behaviour.side_effect_class is SideEffectClass.READ_ONLY
    return is_read and behaviour.effects == (Effect.EXECUTE,)


def summarised(behaviours: Iterable[Behaviour]) -> list[Behaviour]:
    """The first behaviour of each kind, without those that the others imply. No target is lost."""
    found = list(behaviours) or [outcome("read", _SHELL)]
    is_doubted = any(each.qualifiers & (Qualifier.RUNTIME | Qualifier.OPTION) for each in found)
    telling = [
        each
        for each in found
        if not is_plain(each)
        and not (is_doubted and _kind(each) == _kind(outcome("probably-read", "")))
    ]
    kinds: dict[object, Behaviour] = {}
    for behaviour in telling or found:
        first = kinds.setdefault(_kind(behaviour), behaviour)
        kinds[_kind(behaviour)] = _touching(first, behaviour.targets)
    first, *rest = kinds.values()
    shown = {target for each in kinds.values() for target in each.targets}
    return [_touching(first, [t for each in found for t in each.targets if t not in shown]), *rest]


def _kind(behaviour: Behaviour) -> object:
    """A write to unnamed files stays apart, so that named ones are never taken for all there is."""
    names_files = any(target.kind == "file" for target in behaviour.targets)
    return behaviour._replace(detail="", targets=()), names_files


def _touching(behaviour: Behaviour, more: Iterable[Target]) -> Behaviour:
    return behaviour._replace(targets=tuple(dict.fromkeys([*behaviour.targets, *more])))
