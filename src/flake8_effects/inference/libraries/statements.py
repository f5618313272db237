"""What running a statement on a database does."""

from collections.abc import Iterator

from flake8_effects.catalog.holes import TEMP, TEXT
from flake8_effects.catalog.places import Place
from flake8_effects.catalog.statements import Connection, behaviour
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.lattice import elements_of, join_all
from flake8_effects.inference.domain.strings import texts_in
from flake8_effects.inference.libraries import hosts
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.solver.facts import TemporaryChange
from flake8_effects.results import MUTATING, Behaviour, Qualifier
from flake8_effects.syntax import forms
from flake8_effects.taxonomy import SideEffectClass

_CHANGE_TABLES = frozenset(
    (
        "CREATE",
        "ALTER",
        "DROP",
        "TRUNCATE",
        "INSERT",
        "REPLACE",
        "UPDATE",
        "MERGE",
        "DELETE",
        "COPY",
        "PRAGMA",
        "ANALYZE",
    )
)


def run(call: Invocation) -> Iterator[tuple[Behaviour, TemporaryChange | None]]:
    from flake8_effects.catalog.sql import forbids_writes

    marks = call.receiver.marks if call.receiver else m.NONE
    is_temporary = marks & (m.TEMPORARY | m.OWNED) == m.TEMPORARY
    # Under a fixed name in the folder that all programs share, it is there for the next call.
    is_certain = marks & (m.COMMON | m.RANDOM) != m.COMMON
    paths = texts_in((call.receiver,)) if call.receiver and not marks & m.RANDOM else []
    is_on_disk = any(path.startswith(TEMP) for path in paths)
    texts = texts_of(call)
    if call.entry.does == ("sql",) and texts and all(map(forbids_writes, texts)):
        make_read_only(call)
    for text in texts:
        for each in _classified(call, text, marks):
            if "template" in call.entry.options and is_plain_read(each):
                continue  # a piece of a query, or the end of a transaction, asks for nothing
            if is_temporary and each.detail == "ATTACH":
                # From here on, a table's bare name may be one in a file.
                yield behaviour("probably-read", "ATTACH"), None
            is_own = is_temporary and each.side_effect_class in MUTATING and _stays_inside(each)
            yield each, TemporaryChange(is_certain, is_on_disk) if is_own else None


def make_read_only(call: Invocation) -> None:
    """From here on, run-time SQL through the same variable is quiet. That proves nothing."""
    form, receiver = call.args.receiver_form(), call.receiver
    if type(form) is not forms.Name or not receiver or receiver.marks & m.OWNED:
        return
    if call.frame.env.get(form.id) == (receiver,):
        call.frame.bind(form.id, (receiver.with_marks(receiver.marks | m.READ_ONLY),))


def texts_of(call: Invocation) -> list[str]:
    """The statements that a call may be given, each within the model's template."""
    template = str(call.entry.options.get("template", "{}")).replace("{name}", call.name)
    if "{}" not in template:
        return [template]
    given = [
        elements_of(a.items) if type(a) is k.Sequence else (a,) for a in call.given("statement")
    ]
    texts = texts_in(join_all(given)) if given else [TEXT] * (template == "{}")
    return [template.replace("{}", text) for text in texts]


def is_plain_read(found: Behaviour) -> bool:
    return found.side_effect_class is SideEffectClass.READ_ONLY and not found.targets


def _classified(call: Invocation, text: str, marks: m.Marks) -> list[Behaviour]:
    options = call.entry.options
    place = hosts.place_of_database(call) if "connection" in call.entry.arguments else None
    server = bool(options.get("server")) or place is Place.ELSEWHERE
    read_only = "read-only" in call.entry.marks or bool(marks & m.READ_ONLY)
    # An option that `**config` may or may not hold is no reason to report.
    read_only = read_only or (bool(call.entry.when) and v.ABSENT in call.role("statement"))
    if call.entry.does == ("cypher",):
        from flake8_effects.catalog.cypher import classify_cypher

        return classify_cypher(text, server=server, read_only=read_only)
    from flake8_effects.catalog.sql import classify_sql

    is_shared = bool(marks & m.OWNED) and not _has_written(call)
    connection = Connection(str(options.get("dialect", "")), is_shared)
    found = classify_sql(text, server=server, read_only=read_only, connection=connection)
    if place is Place.EITHER and _only_reads(found):
        # A server may run what an embedded database takes for a comment or a string.
        remote = classify_sql(text, server=True, read_only=read_only, connection=connection)
        return found if _only_reads(remote) else [*found, hosts.PERHAPS_A_SERVER]
    return found


def _only_reads(found: list[Behaviour]) -> bool:
    return all(each.side_effect_class is SideEffectClass.READ_ONLY for each in found)


def _has_written(call: Invocation) -> bool:
    """A function that has changed a table is no reader, so its commit needs no doubt."""
    return any(
        fact.behaviour.side_effect_class in MUTATING
        and not fact.behaviour.qualifiers & Qualifier.HOUSEKEEPING
        and not isinstance(fact.change, TemporaryChange)
        and any(target.kind == "table" for target in fact.behaviour.targets)
        for fact in call.frame.node.facts
    )


def _stays_inside(change: Behaviour) -> bool:
    """A temporary database can still write a file, a secret, or a table of an attached one."""
    if change.detail.partition(" ")[0] not in _CHANGE_TABLES or change.detail in ("CREATE", "DROP"):
        return False
    return all(target.kind == "table" and "." not in target.name for target in change.targets)
