"""What the SQL and Cypher classifiers share: from their findings to behaviours."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.holes import shown
from flake8_effects.results import Behaviour
from flake8_effects.taxonomy import Effect, SideEffectClass

MUTATIONS = ("write", "overwrite", "delete")

_MAX_DETAIL = 60


class Finding(NamedTuple):
    does: str  # a key of BEHAVIOURS, as it would be on an embedded database
    detail: str


def behaviour(does: str, detail: str) -> Behaviour:
    """The behaviour of that name, with a detail that is one short line."""
    line = " ".join(shown(detail).split())
    short = line if len(line) <= _MAX_DETAIL else f"{line[: _MAX_DETAIL - 3]}..."
    return BEHAVIOURS[does]._replace(detail=short)


def behaviours(findings: Iterable[Finding], *, server: bool, read_only: bool) -> list[Behaviour]:
    """One behaviour for each kind of finding, in the order first met."""
    details: dict[str, str] = {}
    for does, detail in findings:
        details.setdefault("probably-read" if read_only and does == "runtime" else does, detail)
    if len(details) > 1:
        details.pop("read", None)
    if "runtime" in details:
        details.pop("probably-read", None)
    found = [behaviour(*each) for each in details.items()] or [behaviour("read", "no statement")]
    return [_on_a_server(each) for each in found] if server else found


def token_at(tokens: Sequence[str], index: int) -> str:
    return tokens[index] if 0 <= index < len(tokens) else ""


def _on_a_server(local: Behaviour) -> Behaviour:
    effects = tuple(sorted((*local.effects, Effect.NETWORK), reverse=True))
    if local.side_effect_class is SideEffectClass.MUTATES_LOCAL:
        return local._replace(effects=effects, side_effect_class=SideEffectClass.MUTATES_EXTERNAL)
    return local._replace(effects=effects)
