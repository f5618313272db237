"""What the SQL and Cypher classifiers share: from their findings to behaviours."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from flake8_effects.catalog import places
from flake8_effects.catalog.behaviours import BEHAVIOURS, CREATED_IF_MISSING
from flake8_effects.catalog.holes import CHOSEN, TEXT, shown
from flake8_effects.catalog.urls import split_url
from flake8_effects.results import Access, Behaviour, Qualifier, Target, TargetKind, qualified
from flake8_effects.taxonomy import Effect, SideEffectClass

_BEHAVIOURS = {
    **BEHAVIOURS,
    # A trigger changes what later statements do.
    "trigger-if-missing": BEHAVIOURS["alter"]._replace(rule=CREATED_IF_MISSING),
    # Deletes other rows each time that it runs.
    "take": qualified(BEHAVIOURS["delete"], Qualifier.ALTERS),
    # Makes lasting, or throws away, whatever others have left pending on the connection.
    "settle": Behaviour((), SideEffectClass.INDETERMINATE, Qualifier.PROBABLY_READS),
}
MUTATIONS = ("write", "overwrite", "alter", "delete", "take")

_MAX_DETAIL = 60


class Connection(NamedTuple):
    """What is known of where a statement runs."""

    dialect: str = ""
    is_shared: bool = False  # it outlives the call


class Finding(NamedTuple):
    does: str  # a key of BEHAVIOURS, as it would be on an embedded database, or one of those above
    detail: str
    targets: tuple[Target, ...] = ()


def target(name: str, access: Access, kind: TargetKind = "table") -> Target:
    """`name` may have holes."""
    return Target(kind, shown((name or TEXT).replace(CHOSEN, TEXT)), access, CHOSEN in name)


def behaviour(does: str, detail: str) -> Behaviour:
    """The behaviour of that name, with a detail that is one short line."""
    line = " ".join(shown(detail).split())
    short = line if len(line) <= _MAX_DETAIL else f"{line[: _MAX_DETAIL - 3]}..."
    return _BEHAVIOURS[does]._replace(detail=short)


def with_run_time_text(findings: Iterable[Finding]) -> list[Finding]:
    """Text that is not seen can turn an addition or a replacement into any other update."""
    return [
        each._replace(does="alter") if each.does in ("write", "overwrite") else each
        for each in findings
    ]


def behaviours(findings: Iterable[Finding], *, server: bool, read_only: bool) -> list[Behaviour]:
    """One behaviour for each kind of finding, in the order first met, with all their targets."""
    details: dict[str, str] = {}
    targets: dict[str, dict[Target, None]] = {}
    for does, detail, touched in findings:
        does = "probably-read" if read_only and does == "runtime" else does
        details.setdefault(does, detail)
        targets.setdefault(does, {}).update(dict.fromkeys(touched))
    for milder, graver in (("probably-read", "runtime"), ("read", "probably-read")):
        if milder in details and graver in details:
            del details[milder]
            targets[graver].update(targets[milder])
    if len(details) > 1 and not targets.get("read"):
        details.pop("read", None)
    found = [_touching(behaviour(*each), tuple(targets[each[0]])) for each in details.items()]
    found = found or [behaviour("read", "no statement")]
    return [on_a_server(each) if server else _at_urls(each) for each in found]


def token_at(tokens: Sequence[str], index: int) -> str:
    return tokens[index] if 0 <= index < len(tokens) else ""


def _touching(found: Behaviour, targets: tuple[Target, ...]) -> Behaviour:
    if any(each.chosen and each.access != "read" for each in targets):
        found = qualified(found, Qualifier.CHOSEN_TARGET)
    return found._replace(targets=targets)


def _at_urls(found: Behaviour) -> Behaviour:
    """An embedded database can read and write a bucket as it does a file."""
    targets = tuple(map(_as_host, found.targets))
    return found if targets == found.targets else on_a_server(found._replace(targets=targets))


def _as_host(touched: Target) -> Target:
    if touched.kind != "file" or places.of_file(touched.name) is not places.Place.ELSEWHERE:
        return touched
    host = split_url(places.last_layer(touched.name)).host or "{}"
    return Target("host", host, touched.access, touched.chosen and "{}" in host)


def on_a_server(local: Behaviour) -> Behaviour:
    effects = tuple(sorted((*local.effects, Effect.NETWORK), reverse=True))
    if local.side_effect_class is SideEffectClass.MUTATES_LOCAL:
        return local._replace(effects=effects, side_effect_class=SideEffectClass.MUTATES_EXTERNAL)
    return local._replace(effects=effects)
