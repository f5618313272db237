"""A row's actions in few words, for the formats that have little room."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from flake8_effects.frontends.report.actions import GRAVE, Action, Sign, Verb
from flake8_effects.frontends.report.rows import Row

_MOST = 4


class Phrase(NamedTuple):
    sign: Sign
    verb: Verb
    items: list[str]


def phrases(row: Row, quote: Callable[[str], str]) -> Iterator[Phrase]:
    """`quote` is for users' text. Nothing that changes something is left out."""
    for (sign, verb), grouped in groupby(row.actions, lambda each: (each.sign, each.verb)):
        actions = list(grouped)
        if verb is Verb.HOUSEKEEPING and row.status != "changed":
            kinds = {kind for each in actions for kind in each.remarks or ["other"]}
            yield Phrase(sign, verb, sorted(kinds))
        else:
            items = [item_text(each, quote) for each in actions]
            yield Phrase(sign, verb, items if verb in GRAVE else shortened(items, _MOST))


def item_text(action: Action, quote: Callable[[str], str]) -> str:
    text = quote(f"{action.subject} {action.detail}".rstrip())
    return f"{text} ({', '.join(action.remarks)})" if action.remarks else text


def shortened(items: list[str], most: int) -> list[str]:
    return items if len(items) <= most + 1 else [*items[:most], f"and {len(items) - most} more"]
