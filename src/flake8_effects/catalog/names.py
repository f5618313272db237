"""What a name suggests. It may accuse or keep quiet, but never verify. See data/names.toml."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import dropwhile
from typing import Literal

from flake8_effects.catalog.bodies import fields_of
from flake8_effects.catalog.statements import behaviour
from flake8_effects.catalog.words import split_words, word_list
from flake8_effects.results import Behaviour

Says = Literal["destroys", "mutates", "reads"]

REMOTE_BEHAVIOURS: dict[Says, str] = {
    "destroys": "delete-remote",
    "mutates": "send",
    "reads": "probably-fetch",
}

# The most specific first.
OPERATION_KEYS = ("action", "operation", "op", "verb", "method", "command", "cmd")
_MESSAGE_KEYS = (*OPERATION_KEYS, "command_type", "message_type", "msg_type", "type")


def _listed(key: str) -> frozenset[str]:
    return word_list("names", key)


def mutating_verbs() -> list[str]:
    """Every verb that can accuse, sorted, for the docs."""
    verbs = _listed("destroying") | _listed("mutating") | _listed("mutating-first")
    return sorted(verb.replace("_", " ") for verb in verbs)


@lru_cache(maxsize=4096)
def name_says(name: str) -> Says | None:
    """For a method, an operation or a message type. In `a/b/c`, the last part is the verb's."""
    *namespaces, last = [split_words(part) for part in re.split("[/.:]", name.rstrip("/"))]
    if not namespaces and "_".join(last) in _listed("harmless-alone"):
        return None
    if says := words_say(last):
        return says
    # A namespace is usually a noun, even when it is called `update` or `upload`.
    outer = words_say(namespaces[-1]) if namespaces else None
    return None if outer == "mutates" else outer


@lru_cache(maxsize=4096)
def is_dispatching(name: str) -> bool:
    """Whether a method does whatever its first argument names."""
    words = split_words(name)
    return bool(words) and _listed("dispatching").issuperset(words)


def operation_says(name: str) -> Says | None:
    """An API also names its reads for how they travel: `PostDetails`, `StartSearch`."""
    words = split_words(name)
    is_transport = words[:1] == ["post"] or (
        words[:1] in (["start"], ["stop"]) and words_say(words[1:]) == "reads"
    )
    return None if is_transport else name_says(name)


def words_say(words: list[str]) -> Says | None:
    words = list(dropwhile(_listed("adverbs").__contains__, words))
    if words and words[0][1:] in _listed("after-a-letter") and words[0][0] in "ajr":
        words[0] = words[0][1:]
    if not words or words[0] in _listed("neutral-first"):
        return None
    if words[0] in _listed("reading-first"):
        return "reads"
    for index, word in enumerate(words):
        if word in _listed("reading"):
            return _after_reading(words[index + 1 :])
        if _is_mutating_verb(words, index):
            return _mutation(word, words[index + 1 :])
    return "reads" if words[-1] in _listed("reading-last") else None


def _after_reading(rest: list[str]) -> Says | None:
    """`find_one_and_delete` deletes. `get_or_create` only makes sure, so it says nothing."""
    for index, word in enumerate(rest[:-1]):
        verb = rest[index + 1]
        if word == "and" and (verb in _listed("destroying") or verb in _listed("after-and")):
            return _mutation(verb, rest[index + 2 :])
        if word == "or" and verb in _listed("mutating"):
            return None
    return "reads"


def _is_mutating_verb(words: list[str], index: int) -> bool:
    word, is_last = words[index], index == len(words) - 1
    if index > 0 and is_last and word in _listed("noun-last"):
        return False
    if word in _listed("destroying") or word in _listed("mutating"):
        return True
    if "_".join(words[index : index + 2]) in _listed("mutating"):
        return True
    is_noun = not is_last and words[-1] in _listed("reading-last")  # `commit_history`
    return index == 0 and word in _listed("mutating-first") and not is_noun


def _mutation(verb: str, subject: list[str]) -> Says | None:
    if subject and verb in _listed("setting-up") and _is_local(subject):
        return None
    return "destroys" if verb in _listed("destroying") else "mutates"


def _is_local(subject: list[str]) -> bool:
    return subject[-1] in _listed("local-last") or _listed("local").issuperset(subject)


def named_operation(fields: Mapping[str, str], keys: Sequence[str]) -> tuple[str, Says] | None:
    """The value of the first of `keys` that says something, and what it says."""
    by_key = {"_".join(split_words(key)): value for key, value in fields.items()}
    for key in keys:
        if key in by_key and (says := name_says(by_key[key])):
            return by_key[key], says
    return None


def classify_message(fields: Mapping[str, str] | str | None) -> Behaviour:
    """What data sent on a socket asks for. Text is JSON, or starts with its verb."""
    if isinstance(fields, str):
        fields = fields_of(fields) or {"command": "".join(fields.split(maxsplit=1)[:1])}
    if operation := named_operation(fields or {}, _MESSAGE_KEYS):
        name, says = operation
        return behaviour(REMOTE_BEHAVIOURS[says], f"message {name}")
    return behaviour("probably-fetch", "message")
