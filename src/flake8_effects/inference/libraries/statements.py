"""What running a statement on a database does."""

import re
from collections.abc import Iterator

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain.lattice import elements_of, join_all
from flake8_effects.inference.domain.strings import plain, texts_in
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.solver.facts import TemporaryChange
from flake8_effects.results import MUTATING, Behaviour

_OTHER_DATABASES = re.compile(r"\b(attach|vacuum)\b|\w\.\w", re.IGNORECASE)


def run(call: Invocation) -> Iterator[tuple[Behaviour, TemporaryChange | None]]:
    if call.entry.does == ("cypher",):
        from flake8_effects.catalog.cypher import classify_cypher as classify
    else:
        from flake8_effects.catalog.sql import classify_sql as classify

    marks = call.receiver.marks if call.receiver else m.NONE
    read_only = "read-only" in call.entry.marks or bool(marks & m.READ_ONLY)
    server = bool(call.entry.options.get("server"))
    given = [
        elements_of(a.items) if type(a) is k.Sequence else (a,) for a in call.given("statement")
    ]
    for text in texts_in(join_all(given)):
        is_own = marks & (m.TEMPORARY | m.OWNED) == m.TEMPORARY and not _OTHER_DATABASES.search(
            text
        )
        for each in classify(plain(text), server=server, read_only=read_only):
            is_temporary = is_own and each.side_effect_class in MUTATING
            yield each, TemporaryChange(is_certain=True) if is_temporary else None
