"""Names that suggest housekeeping. They may keep quiet, but never verify.

The words are in data/housekeeping_names.toml.
"""

import re
from collections.abc import Set
from fnmatch import fnmatchcase
from functools import lru_cache

from flake8_effects.catalog.names import name_says, words_say
from flake8_effects.catalog.words import split_words, with_pairs, word_list, word_table
from flake8_effects.results import Housekeeping


def _listed(key: str) -> frozenset[str]:
    return word_list("housekeeping_names", key)


@lru_cache(maxsize=4096)
def kind_of_state(name: str) -> Housekeeping | None:
    """For memory that is named as a cache, a counter, a lock, a client or the like."""
    words = [word for word in split_words(name) if not word.isdigit()]
    if kind := _kind_among(with_pairs(words), "state"):
        return kind
    while len(words) > 1 and words[-1] in _listed("containers"):
        words.pop()
    if len(words) > 1 and words[0] == "last" and not _listed("moments").isdisjoint(words):
        return Housekeeping.COUNTERS
    return _kind_among(set(words[-1:]), "last-word")


@lru_cache(maxsize=4096)
def kind_of_storage(name: str) -> Housekeeping | None:
    """For a path, a table, a key, or a variable that holds one."""
    words = [word for part in re.split(r"[\W_]+", name) for word in split_words(part)]
    return _kind_among(with_pairs(words), "storage")


def kind_of_path(variable: str) -> Housekeeping | None:
    """For a variable whose name says that it holds a path."""
    return kind_of_storage(variable) if _listed("paths") & {*split_words(variable)[-1:]} else None


def is_storing(method: str) -> bool:
    return not _listed("storing").isdisjoint(split_words(method)[:1])


@lru_cache(maxsize=4096)
def is_among(name: str, listing: str) -> bool:
    """For a library's dotted name, and a list of patterns."""
    return any(fnmatchcase(name, pattern) for pattern in _listed(listing))


def _kind_among(words: Set[str], listing: str) -> Housekeeping | None:
    listed = word_table("housekeeping_names", listing)
    return next((Housekeeping(kind) for word, kind in listed.items() if word in words), None)


def kind_of_function(name: str, owner: str, module: str) -> Housekeeping | None:
    if is_signing_in(name):
        return Housekeeping.CREDENTIALS
    if _keeps_order(name) or _fills_a_cache(owner, name):
        return Housekeeping.CACHES
    is_logging = any(map(is_logging_name, filter(None, (name, owner, module))))
    return Housekeeping.LOGGING if is_logging else None


def is_token_refresh(name: str) -> bool:
    words = split_words(name)
    if "reauthenticate" in words:
        return True
    index = next((i for i, word in enumerate(words) if word in _listed("refreshing")), None)
    subject = [word for word in words if word not in _listed("refreshing")]
    while subject and subject[-1] in _listed("after-credentials"):
        subject.pop()
    if index is None or not subject or subject[-1] not in _listed("credentials"):
        return False
    if words[index] in ("valid", "fresh"):
        return words[0] == "get"
    # In `revoke_refresh_token`, "refresh" is no verb.
    return _listed("before-refreshing").issuperset(words[:index])


@lru_cache(maxsize=4096)
def is_signing_in(name: str) -> bool:
    """Whether a function gets or refreshes the credentials that other calls need."""
    words = split_words(name)
    if is_token_refresh(name) or not words:
        return bool(words)
    if not with_pairs(words).isdisjoint(_listed("signing-in")):
        return words_say(words) != "destroys"
    return words[0] in _listed("obtaining") and words[-1] in _listed("credentials")


@lru_cache(maxsize=4096)
def reads_about_signing_in(name: str) -> bool:
    """`get_login_failures` does, where `get_token` and `check_login` may sign in themselves."""
    subject = split_words(name)[-1:]
    is_act = not (_listed("credentials") | _listed("signing-in")).isdisjoint(subject)
    return name_says(name) == "reads" and not is_act


def _fills_a_cache(owner: str, method: str) -> bool:
    """Whether a method of a class that is named as a cache reads it or adds to it."""
    verb = "".join(split_words(method)[:1])
    return split_words(owner)[-1:] == ["cache"] and (verb == "get" or verb in _listed("caching"))


@lru_cache(maxsize=4096)
def _keeps_order(name: str) -> bool:
    """Whether a function connects, reconnects, or clears out what has expired."""
    words = split_words(name)
    if words in (["connect"], ["initialize"], ["initialise"]) or not _listed(
        "connecting"
    ).isdisjoint(words):
        return True
    if words[-1:] == ["cache"] and words[0] in _listed("caching"):
        return True
    return (
        bool(words)
        and words[0] in _listed("tending")
        and not _listed("tended").isdisjoint(words[1:])
    )


@lru_cache(maxsize=4096)
def is_logging_name(name: str) -> bool:
    """Whether a function, class or module records what happens. Any part of a dotted name may."""
    return any(_records(split_words(part)) for part in name.split("."))


def _records(words: list[str]) -> bool:
    if not words or not with_pairs(words).isdisjoint(_listed("not-logging")):
        return False
    if words[0] == "log" or (words[0] == "get" and words[-1] in ("logger", "tracer")):
        return words_say(words[1:]) != "reads" or words[-1] not in word_list("names", "reading")
    others = [word for word in words if word not in _listed("recording")]
    if not _listed("logging").isdisjoint(words):
        return words_say(others) is None and _listed("handling-logs").isdisjoint(others)
    topics = _listed("logging-topics")
    if topics.isdisjoint(words):
        return False
    is_recorded = words[0] in _listed("recording-only") and words[-1] in topics
    return is_recorded or _listed("logging-nouns").issuperset(set(others) - topics)
