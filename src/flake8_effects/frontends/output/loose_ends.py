"""The lists that follow the findings of `check`. None of them changes the exit status."""

from collections import Counter
from collections.abc import Iterator, Sequence

from flake8_effects.engine.baseline import Entry
from flake8_effects.engine.idle import idle_entries
from flake8_effects.engine.workspace import Report, Workspace
from flake8_effects.frontends.output.terminal import Paint, counted, section
from flake8_effects.frontends.output.wording import place_text, setting_text, targets_text
from flake8_effects.results import Declaration, Qualifier
from flake8_effects.rules.messages import ShowPath, call_text, one_line
from flake8_effects.rules.tolerance import entry_for

_MOST_ROWS = 20


def loose_ends(
    report: Report, files: Sequence[str], workspace: Workspace, paint: Paint
) -> Iterator[str]:
    show = workspace.show_path
    declarations = [each.declaration for each in report.declarations]
    idle = idle_entries(workspace, files, report)
    sections = {
        "Excused as probably housekeeping, which leaves claims unproven:": _excused(report, show),
        "Packages with neither a model nor source (`flake8-effects model` drafts one):": _few(
            _sourceless(report, workspace)
        ),
        "Tools that could not be worked out:": [
            f"{place_text(each.path, each.line, show)}: `{one_line(each.tool or each.name)}`: {gap}"
            for each in declarations
            if (gap := _gap(each))
        ],
        "An `assume` that changes nothing:": [
            place_text(each.path, each.line, show) for each in report.idle_assumptions
        ],
        **{
            heading: _few(
                [one_line(f"{show(e.path)}: {e.text}") for e in idle if e.ground.kind == kind]
            )
            for kind, heading in (
                ("tolerate", "A `tolerate` entry that matches nothing:"),
                ("model", "A model's entry that matches nothing:"),
            )
        },
        "Stale baseline entries (`check --write-baseline` drops them):": _few(
            [_entry_text(entry, show) for entry in report.stale_entries]
        ),
    }
    for heading, rows in sections.items():
        yield from section(heading, rows, paint)


def _few(rows: list[str]) -> list[str]:
    more = len(rows) - _MOST_ROWS
    return [*rows[:_MOST_ROWS], f"and {more} more"] if more > 0 else rows


def _excused(report: Report, show: ShowPath) -> list[str]:
    rows: dict[str, str] = {}
    counts = Counter[str]()
    entries: dict[str, str | None] = {}
    for checked in report.declarations:
        excused = (each for each in checked.blockers if each.has(Qualifier.GUESSED))
        own = {targets_text(f.behaviour) or one_line(call_text(f, show)): f for f in excused}
        counts.update(own.keys())
        for target, finding in own.items():
            if target not in rows:
                last, rule = finding.chain[-1], finding.behaviour.rule
                place = place_text(last.path, last.line, show)
                rows[target] = f"{target} ({place}){rule and f', by the rule {rule}'}"
                entries[target] = entry_for(finding.behaviour)
    worst = [target for target, _ in counts.most_common()]
    lines = _few([f"{counted(counts[each], 'declaration')}: {rows[each]}" for each in worst])
    if settling := [entry for each in worst[:_MOST_ROWS] if (entry := entries[each])]:
        lines.append(f"If they are, this settles them: {setting_text('tolerate', settling)}")
    return lines


def _sourceless(report: Report, workspace: Workspace) -> list[str]:
    """Only those that keep a claim unproven."""
    calls = (f.chain[-1].call for each in report.declarations for f in each.blockers)
    blocking = {call.partition(".")[0] for call in calls}
    rows = []
    for root, name in report.sourceless:
        if name in blocking and workspace.settings(root).python is not False:
            rows.append(f"{one_line(name)}: {workspace.installed(root).lack_of_source(name)}")
    return list(dict.fromkeys(rows))


def _gap(declaration: Declaration) -> str:
    gaps = [] if declaration.function else ["its handler cannot be found"]
    if "hints" in declaration.stated:
        gaps.append("its hints cannot be worked out")
    elif computed := [k for k, v in declaration.stated.items() if v is None and "Hint" in k]:
        gaps.append(f"{', '.join(computed)} computed at run time")
    return "; ".join(gaps)


def _entry_text(entry: Entry, show: ShowPath) -> str:
    name, call = entry.name and f" `{entry.name}`", entry.call and f": {entry.call}"
    return one_line(f"{show(entry.path)}: {entry.code}{name}{call}")
