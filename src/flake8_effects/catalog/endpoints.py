"""What the host and the path of a request say that it is for. The words are in data/http.toml."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import dropwhile, takewhile
from typing import NamedTuple

from flake8_effects.catalog.names import CHANGES, Says, name_says, says_it_alters
from flake8_effects.catalog.urls import HOLES, split_url
from flake8_effects.catalog.words import split_words, with_pairs, word_list
from flake8_effects.results import Housekeeping

_JUDGED_SEGMENTS = 2
_EXTENSION = re.compile(r"\.(?:action|aspx?|cgi|do|html?|json|jsp|php|xml)\Z")


def _listed(key: str) -> frozenset[str]:
    return word_list("http", key)


def bare_name(segment: str) -> str:
    return _EXTENSION.sub("", segment)


class Endpoint(NamedTuple):
    host: str
    path: str
    # The last literal ones. What follows an operand is what is asked for: `/list/{}/task`.
    segments: tuple[str, ...]

    @property
    def name(self) -> str:
        return "/".join(self.segments)

    @property
    def last(self) -> str:
        """The last literal segment, or its custom method as in `/v2:compute`, in snake case."""
        segment = bare_name("".join(self.segments[-1:]))
        return "_".join(split_words(segment.rpartition(":")[2]))

    @property
    def words(self) -> set[str]:
        return with_pairs([word for segment in self.segments for word in split_words(segment)])

    @property
    def is_a_collection(self) -> bool:
        return self.last.endswith("s") and not self.last.endswith("ss")

    @property
    def is_part_of_an_item(self) -> bool:
        """As `/orders/{}/status` is. A hole at the very start is a base URL."""
        inner = filter(None, self.path.lstrip(HOLES).split("/"))
        return len(self.segments) == 1 and not all(map(_is_literal, inner))


@lru_cache(maxsize=4096)
def endpoint_of(url: str) -> Endpoint:
    parts = split_url(url)
    backwards = [segment for segment in reversed(parts.path.split("/")) if segment]
    literal = takewhile(_is_literal, dropwhile(lambda each: not _is_literal(each), backwards))
    return Endpoint(parts.host, parts.path, tuple(literal)[:_JUDGED_SEGMENTS][::-1])


def _is_literal(segment: str) -> bool:
    return bool(segment.strip(HOLES))


def post_says(endpoint: Endpoint) -> Says | None:
    """A mutating word wins over a reading one."""
    said, last = name_says("".join(endpoint.segments[-1:])), endpoint.last
    if _asks_for_a_view(endpoint):
        return "reads"
    if said in CHANGES:
        return said
    if not _listed("mutating").isdisjoint(endpoint.words):
        return "mutates"
    if endpoint.is_part_of_an_item and last in _listed("settable"):
        return None
    if not _listed("reading").isdisjoint(endpoint.words) or _lists_a_noun(endpoint):
        return "reads"
    if last in _listed("reading-on"):
        return "reads" if name_says(endpoint.segments[0]) == "reads" else None
    is_look_up = last in _listed("reading-collection") and not endpoint.is_part_of_an_item
    is_read = said == "reads" or is_look_up
    is_read = is_read and last.rpartition("_")[2] not in _listed("collections")
    return "reads" if is_read or last in _listed("reading-last") else None


def _lists_a_noun(endpoint: Endpoint) -> bool:
    """As `/list/users` does, and `/list/subscribe` does not."""
    *before, last = endpoint.segments or ("",)
    is_verb = says_it_alters(last) or endpoint.last in _listed("done-to-a-list")
    return not is_verb and not _listed("reading-before").isdisjoint(map(str.lower, before))


def _asks_for_a_view(endpoint: Endpoint) -> bool:
    subject, _, view = "".join(endpoint.segments[-1:]).rpartition(".")
    is_view = bool(subject) and "_".join(split_words(view)) in _listed("reading-views")
    return is_view and name_says(subject) not in CHANGES


def post_alters(endpoint: Endpoint) -> bool:
    """The segment before the last counts only as a whole verb: `/update/title`."""
    *before, last = endpoint.segments or ("",)
    return says_it_alters(last) or not word_list("names", "altering").isdisjoint(before)


def may_register_a_client(endpoint: Endpoint, fields: Collection[str]) -> bool:
    """Whether a `grant_type` beside these fields may describe a client, and not ask for a token."""
    if endpoint.last in _listed("signing-in-last"):
        return False
    keeps = endpoint.is_a_collection and endpoint.last not in _listed("signing-in-with-secrets")
    is_described = not _listed("describing").isdisjoint(_in_snake_case(fields))
    is_a_client = endpoint.last.removesuffix("s") in _listed("clients")
    return is_a_client or is_described or (keeps and len(fields) > 1)


def housekeeping_at(endpoint: Endpoint, fields: Collection[str]) -> Housekeeping | None:
    """The kind of housekeeping that a POST of these fields is for, going by where it goes."""
    if post_says(endpoint) != "mutates" and _signs_in(endpoint, fields):
        return Housekeeping.CREDENTIALS
    labels, last = endpoint.host.split("."), endpoint.last
    if endpoint.is_part_of_an_item:
        return None
    if any(part.startswith("telemetry") for part in (*labels, *endpoint.path.split("/"))):
        return Housekeeping.TELEMETRY
    if last in _listed("logging-last") or labels[0] in _listed("logging-hosts"):
        return Housekeeping.LOGGING
    is_collector = not _listed("collectors").isdisjoint(labels) or _measures_a_call(fields)
    if last in _listed("telemetry-last") or (is_collector and last in _listed("collecting-last")):
        return Housekeeping.TELEMETRY
    return None


def _measures_a_call(fields: Collection[str]) -> bool:
    names = _in_snake_case(fields)
    return bool(names & _listed("measuring") and names & _listed("reporting"))


def _in_snake_case(fields: Collection[str]) -> set[str]:
    return {"_".join(split_words(field)) for field in fields}


def _signs_in(endpoint: Endpoint, fields: Collection[str]) -> bool:
    last = endpoint.last
    is_near = not _listed("before-signing-in").isdisjoint(split_words(endpoint.path)[:-1])
    if last in _listed("signing-in-last") or (is_near and last in _listed("signing-in-after")):
        return True
    if last.endswith("_login") and not name_says(last):  # under a vendor's prefix
        return True
    names = _in_snake_case(fields)
    if names & _listed("secrets") and names <= _listed("secrets") | _listed("beside-secrets"):
        return not last or last in _listed("signing-in-with-secrets")
    # Such a host also keeps collections, of users for one.
    is_collection = last.endswith("s") or endpoint.is_part_of_an_item
    return endpoint.host.partition(".")[0] in _listed("signing-in-hosts") and not is_collection
