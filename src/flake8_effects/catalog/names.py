"""What a name suggests. It may accuse or keep quiet, but never verify. See data/names.toml."""

import re
from functools import lru_cache
from itertools import dropwhile
from typing import Literal

from flake8_effects.catalog.words import split_words, word_list

Says = Literal["destroys", "mutates", "reads"]

CHANGES = ("destroys", "mutates")


def _listed(key: str) -> frozenset[str]:
    return word_list("names", key)


def mutating_verbs() -> list[str]:
    """Every verb that can accuse, sorted, for the docs."""
    verbs = _listed("destroying") | _listed("mutating") | _listed("mutating-first")
    verbs |= _listed("acting")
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
def method_says(name: str) -> Says | None:
    """A method's name starts with its verb, so more words count there than in a path."""
    words = split_words(name.rpartition(".")[2])
    if "_".join(words) in _listed("protocol-notices"):
        return None
    if words[:1] == ["create"] and words[-1] in _listed("built"):
        return None
    is_act = bool(words) and words[0] in _listed("acting")
    return name_says(name) or ("mutates" if is_act else None)


@lru_cache(maxsize=4096)
def says_it_alters(name: str) -> bool:
    """Whether a name that does not say that it reads speaks of changing what is already there."""
    words = split_words(name)
    if not _listed("altering").isdisjoint(words):
        return True
    return method_says(name) in CHANGES and _listed("adding").isdisjoint(words)


@lru_cache(maxsize=4096)
def is_dispatching(name: str) -> bool:
    """Whether a method does whatever its first argument names."""
    words = split_words(name)
    return bool(words) and _listed("dispatching").issuperset(words)


@lru_cache(maxsize=4096)
def carries_requests(name: str) -> bool:
    """Whether a method is named for sending whatever HTTP request it is given."""
    words = split_words(name)
    return bool(words) and (_listed("dispatching") | _listed("carrying")).issuperset(words)


def speaks_of_graphql(name: str) -> bool:
    return not _listed("graphql").isdisjoint(split_words(name))


def speaks_of_statements(name: str) -> bool:
    words = split_words(name)
    is_sql = any(word.endswith("sql") for word in words)
    return is_sql or speaks_of_graphql(name) or not _listed("databases").isdisjoint(words)


def operation_says(name: str) -> Says | None:
    """An API also names its reads for how they travel: `PostDetails`, `StartSearch`."""
    words = split_words(name)
    is_transport = words[:1] == ["post"] or (
        words[:1] in (["start"], ["stop"]) and words_say(words[1:]) == "reads"
    )
    return None if is_transport else method_says(name)


def names_an_answer(name: str) -> bool:
    """Whether an operation with no verb is named for what it asks for: `version`, `tagNames`."""
    words = split_words(name)
    return bool(words) and words[-1] in _listed("answers") and not says_it_alters(name)


def words_say(words: list[str]) -> Says | None:
    words = list(dropwhile(_listed("adverbs").__contains__, words))
    if words and words[0][1:] in _listed("after-a-letter"):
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
    is_noun = is_noun and not (word in _listed("emptying") and words[-1] in _listed("records"))
    return index == 0 and word in _listed("mutating-first") and not is_noun


def _mutation(verb: str, subject: list[str]) -> Says | None:
    if subject and verb in _listed("setting-up") and _is_local(subject):
        return None
    return "destroys" if verb in _listed("destroying") else "mutates"


def _is_local(subject: list[str]) -> bool:
    return subject[-1] in _listed("local-last") or _listed("local").issuperset(subject)
