"""IMAP, where fetching a message marks it as seen unless its mailbox was selected read-only."""

import re

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.lattice import elements_of, join_all
from flake8_effects.inference.domain.strings import texts_in
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.objects import aliases
from flake8_effects.results import Behaviour

# The parts whose fetching sets \Seen: RFC 3501, section 6.4.5, and RFC 3516.
_MARKS_AS_SEEN = re.compile(r"BODY\[|BINARY\[|RFC822(?!\.(SIZE|HEADER))", re.IGNORECASE)


def select(call: Invocation) -> None:
    """The connection holds the `readonly` that it was last given. That can only accuse."""
    if type(connection := call.receiver) is k.LibraryObject:
        after = connection.holding(call.given("mode") or v.constant(False))
        aliases.replace(call.frame, (connection,), [after], call.args.receiver_form())


def fetch(call: Invocation) -> list[Behaviour]:
    given = call.given("body")
    parts = texts_in(
        join_all(elements_of(a.items) if type(a) is k.Sequence else (a,) for a in given)
    )
    marks_as_seen = any(map(_MARKS_AS_SEEN.search, parts))
    if not marks_as_seen and all(map(v.is_exact_text, parts)):
        return [BEHAVIOURS["fetch"]]
    held = call.receiver.held if type(call.receiver) is k.LibraryObject else ()
    if marks_as_seen and held == v.constant(False):
        return [BEHAVIOURS["alter-remote"]._replace(detail="marks the message as seen")]
    return [BEHAVIOURS["probably-fetch"]]
