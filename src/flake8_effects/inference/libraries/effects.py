"""What a modelled call does, where its arguments decide."""

from collections.abc import Callable, Iterable

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.housekeeping_names import is_among
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.libraries import (
    commands,
    files,
    hosts,
    http,
    mailboxes,
    operations,
    reading,
    statements,
    tables,
)
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.solver.facts import CacheChange, Change, TemporaryMade
from flake8_effects.results import Behaviour, Housekeeping, Qualifier, qualified
from flake8_effects.taxonomy import SideEffectClass

Found = Iterable[Behaviour | tuple[Behaviour, Change | None]]
_CLASSIFIERS: dict[str, Callable[[Invocation], Found]] = {
    "open": files.opening,
    "os-open": files.opening_with_flags,
    "read-or-fetch": reading.file_or_url,
    "http": http.request,
    "sql": statements.run,
    "cypher": statements.run,
    "command": commands.run,
    "message": http.message,
    "by-name": http.by_name,
    "operations": operations.run,
    "graphql": http.graphql,
    "mailbox": mailboxes.fetch,
}


_DECISIVE_ROLES = ("command", "statement", "verb", "mode", "flags")
_UNSURE = BEHAVIOURS["probably-read"]._replace(effects=(), detail="from state that is handed on")


def note_behaviours(call: Invocation) -> None:
    if any(v.marks_within(call.given(role)) & m.UNSURE for role in _DECISIVE_ROLES):
        call.frame.note(_UNSURE, call.label, call.at)
    marks = call.entry.marks
    if "temporary" in marks and "common" not in marks and "keeps" not in call.entry.arguments:
        made = TemporaryMade(has_a_path=bool(call.entry.text))
        call.frame.note(BEHAVIOURS["pure"], call.label, call.at, made)
    for name in call.entry.does:
        for found in _CLASSIFIERS[name](call) if name in _CLASSIFIERS else (BEHAVIOURS[name],):
            behaviour, known = (found, None) if isinstance(found, Behaviour) else found
            if behaviour.housekeeping:
                behaviour, known = _with_its_input(call, behaviour), known or _stored(call)
            behaviour = reading.narrowed(call, behaviour)
            behaviour = tables.touched(call, behaviour)
            for each, change in files.on_target(call, behaviour):
                if each.side_effect_class is not SideEffectClass.PURE:
                    for placed in hosts.on_host(call, each):
                        call.frame.note(placed, call.label, call.at, known or change)


def _with_its_input(call: Invocation, behaviour: Behaviour) -> Behaviour:
    is_a_sign_in = behaviour.housekeeping is Housekeeping.CREDENTIALS
    is_chosen = is_a_sign_in and call.args.derived() & m.INPUT
    return qualified(behaviour, Qualifier.CHOSEN_TARGET) if is_chosen else behaviour


def _stored(call: Invocation) -> CacheChange | None:
    if not call.receiver or not is_among(call.label.rpartition(".")[0], "stores"):
        return None
    return CacheChange(v.present(call.args.at(1, "value", "default")))
