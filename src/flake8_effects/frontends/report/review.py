"""The whole of a report, and the overview at its head."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from flake8_effects.frontends.manifests.entries import TOOLS
from flake8_effects.frontends.output.terminal import counted
from flake8_effects.frontends.report.actions import GRAVE, Ability, Action, Verb, merged
from flake8_effects.frontends.report.rows import Row
from flake8_effects.results import Verdict
from flake8_effects.rules.messages import ShowPath

_CAN = {
    Ability.DESTROY: "Can destroy",
    Ability.RUN: "Run programs",
    Ability.SEND: "Change what others see",
    Ability.WRITE: "Write on this host",
    Ability.UNKNOWN: "Not fully known",
}
_GAIN = {
    Ability.DESTROY: "Destroy more",
    Ability.RUN: "Run more",
    Ability.SEND: "Send more",
    Ability.WRITE: "Write more",
    Ability.UNKNOWN: "More is unknown",
}


class Group(NamedTuple):
    """The tools that are one answer to a reviewer's question."""

    key: str
    label: str
    rows: list[Row]


class Note(NamedTuple):
    heading: str
    items: list[str]


class Review(NamedTuple):
    title: str
    everything: list[Row]
    rows: list[Row]  # against another version, only those that changed
    against: str | None
    notes: list[Note]
    show: ShowPath
    lines: Callable[[str], list[str]]  # of a file

    @property
    def headline(self) -> str:
        tools = sum(each.key[0] == TOOLS for each in self.everything)
        others = len(self.everything) - tools
        found = counted(tools, "tool") if tools else "No tool was found"
        found += f", and {counted(others, 'declared function')}" if others else ""
        if self.against is not None:
            return f"{found}. {self._changes()}"
        verdicts = Counter(claim.verdict for row in self.rows for claim in row.claims)
        counts = ", ".join(f"{verdicts[each]} {each}" for each in Verdict)
        claims = f"{counted(verdicts.total(), 'claim')}: {counts}" if verdicts else "No claims"
        return f"{found}. {claims}." if self.rows else f"{found}."

    def _changes(self) -> str:
        statuses = Counter(each.status for each in self.rows)
        same = len(self.everything) - statuses["new"] - statuses["changed"]
        counts = (f"{statuses[each]} {each}" for each in ("new", "changed", "removed"))
        return f"{', '.join(counts)}, {same} the same." if self.rows else "No change was found."

    def groups(self) -> Iterator[Group]:
        if not self.rows:
            return
        yield self._group("wrong", "Make a wrong claim", lambda row: row.is_wrong)
        unasked = self._group("unasked", "Risky, and unasked", lambda row: row.lacks_approval)
        if unasked.rows:  # Most frameworks have no word for approval, so a 0 would say nothing.
            yield unasked
        for ability, label in (_CAN if self.against is None else _GAIN).items():
            yield Group(ability, label, [row for row in self.rows if ability in row.abilities])
        if self.against is None:
            yield self._group("reads-only", "Only read, proven", lambda row: row.only_reads)
            yield self._group("ahead", "Safe to run ahead", lambda row: row.may_run_ahead)

    def _group(self, key: str, label: str, belongs: Callable[[Row], bool]) -> Group:
        return Group(key, label, list(filter(belongs, self.rows)))

    def reach(self) -> dict[str, list[Action]]:
        """All tools' targets together: what an allowlist or a sandbox would have to name."""
        actions = [each for row in self.rows for each in row.actions if each.sign != "-"]
        changed = [each for each in actions if each.verb in (*GRAVE, Verb.EXCUSED)]
        found = {
            "Hosts": [each for each in actions if each.kind == "host"],
            "Programs": [self._program(each) for each in actions if each.kind == "program"],
            "Files changed": [each for each in changed if each.kind == "file"],
            "Tables changed": [each for each in changed if each.kind == "table"],
            "Environment": [each for each in actions if each.kind == "variable"],
        }
        return {
            label: merged(Action(Verb.READS, each.kind, each.name) for each in some)
            for label, some in found.items()
            if some
        }

    def _program(self, action: Action) -> Action:
        """Without its subcommand, unless that may be all that is new."""
        name = action.name if self.against is not None else action.name.partition(" ")[0]
        return action._replace(name=name)
