"""The findings of `check`, for a person."""

from collections.abc import Iterator

from flake8_effects.engine.workspace import Report, Workspace
from flake8_effects.frontends.output.advice import Adviser, blockers, grouped, tolerance
from flake8_effects.frontends.output.excerpts import excerpt
from flake8_effects.frontends.output.source import function_around
from flake8_effects.frontends.output.terminal import Paint, counted, section
from flake8_effects.frontends.output.vouching import helpers_to_vouch_for
from flake8_effects.frontends.output.wording import place_text, setting_text
from flake8_effects.results import Diagnostic, Finding
from flake8_effects.rules.messages import call_text, chain_text, one_line

_MOST_OTHER_CAUSES = 3
_MOST_BLOCKERS = 5
_NEEDS_A_MODEL = ", needs a model"
_CODES_OF_DOUBT = ("SFX201", "SFX202", "SFX203", "SFX204")


class TextReport:
    def __init__(self, report: Report, workspace: Workspace, paint: Paint) -> None:
        self._report = report
        self._workspace = workspace
        self._show = workspace.show_path
        self._paint = paint
        self._adviser = Adviser(report, workspace)

    def findings(self) -> Iterator[str]:
        for group in grouped(self._report.diagnostics):
            first = group[0]
            yield f"{self._paint('red', first.code)} {self._paint('bold', first.message)}"
            yield from excerpt(first, self._workspace, self._paint)
            yield from self._other_causes(first)
            yield from self._others_affected(group[1:])
            if len(group) > 1 or first.code in _CODES_OF_DOUBT:
                yield from self._help(group)
            if entries := tolerance(group):
                setting = setting_text("tolerate", entries)
                yield self._labelled("help", f"if nothing done there matters, {setting} settles it")
            yield ""

    def _labelled(self, label: str, text: str) -> str:
        return f"{self._paint('cyan', label)}: {text}"

    def _other_causes(self, diagnostic: Diagnostic) -> Iterator[str]:
        chains = (one_line(chain_text(each, self._show)) for each in diagnostic.causes)
        others = list(dict.fromkeys(chains))[1:]
        for chain in others[:_MOST_OTHER_CAUSES]:
            yield self._labelled("also", chain)
        if len(others) > _MOST_OTHER_CAUSES:
            place = place_text(diagnostic.path, diagnostic.line, self._show)
            more = len(others) - _MOST_OTHER_CAUSES
            yield self._labelled("also", f"{more} more; see `flake8-effects explain {place}`")

    def _others_affected(self, others: list[Diagnostic]) -> Iterator[str]:
        if others:
            yield self._labelled("note", f"the same call is behind {len(others)} more:")
        for each in others:
            name = each.tool or (each.function.name if each.function else "")
            place = f"{place_text(each.path, each.line, self._show)}:{each.column + 1}"
            yield f"  {place}: {self._paint('red', each.code)} `{one_line(name)}`"

    def _help(self, group: list[Diagnostic]) -> Iterator[str]:
        first = group[0]
        if first.code == "SFX204":
            text = "refuse a word that starts with `-`; `flake8-effects explain SFX204` has more"
            yield self._labelled("help", text)
        if assumption := self._adviser.assumption(group):
            comment, path, line, settles = assumption
            share = f"all {settles}" if settles == len(group) else f"{settles} of the {len(group)}"
            yield self._labelled(
                "help",
                f"if you can vouch for it, `{comment}` on {place_text(path, line, self._show)} "
                f"settles {share if len(group) > 1 else 'this'}",
            )
        if self._adviser.wants_model(first.causes[0], first.path):
            package = one_line(first.chain[-1].call.partition(".")[0])
            text = (
                f"a model of `{package}` would settle every use; `flake8-effects model` drafts it"
            )
            yield self._labelled("help", text)

    def blockers(self) -> Iterator[str]:
        worst = blockers(self._report)[:_MOST_BLOCKERS]
        if not worst:
            return
        yield self._paint("bold", "Unresolved calls that block the most proofs:")
        width = len(counted(worst[0].claims, "claim"))
        rows = [
            f"  {counted(each.claims, 'claim'):{width}}  {self._blocker(each.finding)}"
            for each in worst
        ]
        yield from rows
        if any(row.endswith(_NEEDS_A_MODEL) for row in rows):
            yield self._labelled("help", "`flake8-effects model` drafts the models")
        yield ""

    def helpers(self) -> Iterator[str]:
        rows = []
        for name, inside, claims, causes in helpers_to_vouch_for(self._report):
            source = self._workspace.project(inside.path).tree.source(inside.path)
            lines = function_around(source, inside.line) if name else None
            place = place_text(inside.path, lines.start if lines else inside.line, self._show)
            what = f"all of `{name}`" if lines else f"`{inside.call}`"
            share = f"{counted(causes, 'cause')} for {counted(claims, 'claim')}"
            rows.append(f"{place}: {one_line(what)}, behind {share}")
        heading = "Where `# effects: assume read_only` would settle most, if you can vouch for it:"
        yield from section(heading, rows, self._paint)

    def _blocker(self, finding: Finding) -> str:
        last = finding.chain[-1]
        where = self._paint("dim", f"({place_text(last.path, last.line, self._show)})")
        declared_in = self._report.declarations[0].declaration.path
        remedy = _NEEDS_A_MODEL if self._adviser.wants_model(finding, declared_in) else ""
        return f"{one_line(call_text(finding, self._show))} {where}{remedy}"
