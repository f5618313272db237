"""What closes the output of `check`: loose ends, then the count."""

from collections import Counter
from collections.abc import Iterator

from flake8_effects.engine.baseline import Entry
from flake8_effects.engine.workspace import Report
from flake8_effects.frontends.output.terminal import Paint, counted
from flake8_effects.frontends.output.wording import place_text
from flake8_effects.results import Declaration, Verdict
from flake8_effects.rules.messages import ShowPath, one_line

_COLOURS = {Verdict.VERIFIED: "green", Verdict.VIOLATED: "red", Verdict.UNPROVEN: "yellow"}
_MOST_STALE = 20


def notes(report: Report, show: ShowPath, paint: Paint) -> Iterator[str]:
    declarations = [each.declaration for each in report.declarations]
    sections = {
        "Tools that could not be worked out:": [
            f"{place_text(each.path, each.line, show)}: `{one_line(each.tool or each.name)}`: {gap}"
            for each in declarations
            if (gap := _gap(each))
        ],
        "An `assume` that changes nothing:": [
            place_text(each.path, each.line, show) for each in report.idle_assumptions
        ],
        "Stale baseline entries (`check --write-baseline` drops them):": _stale(report, show),
    }
    for heading, rows in sections.items():
        if rows:
            yield from (paint("bold", heading), *(f"  {row}" for row in rows), "")


def _gap(declaration: Declaration) -> str:
    gaps = [] if declaration.function else ["its handler cannot be found"]
    if "hints" in declaration.stated:
        gaps.append("its hints cannot be worked out")
    elif computed := [k for k, v in declaration.stated.items() if v is None and "Hint" in k]:
        gaps.append(f"{', '.join(computed)} computed at run time")
    return "; ".join(gaps)


def _stale(report: Report, show: ShowPath) -> list[str]:
    rows = [_entry_text(entry, show) for entry in report.stale_entries]
    if len(rows) > _MOST_STALE:
        rows[_MOST_STALE:] = [f"and {len(rows) - _MOST_STALE} more"]
    return rows


def _entry_text(entry: Entry, show: ShowPath) -> str:
    name, call = entry.name and f" `{entry.name}`", entry.call and f": {entry.call}"
    return one_line(f"{show(entry.path)}: {entry.code}{name}{call}")


def closing(report: Report, file_count: int, paint: Paint) -> Iterator[str]:
    files = counted(file_count, "file")
    found = counted(len(report.diagnostics), "finding") if report.diagnostics else "No findings"
    hidden = f", besides {report.baselined} in the baseline" if report.baselined else ""
    yield f"{found} in {files}{hidden}."
    if not report.declarations:
        yield "No declarations found, so nothing is verified. `flake8-effects infer` needs none."
        return
    silent = sum(bool(e.declaration.tool) and not e.declaration.stated for e in report.declarations)
    if silent:
        tools = counted(silent, "tool declares", "tools declare")
        yield f"{tools} nothing; `flake8-effects fix --add` writes hints."
    verdicts = Counter(each for row in report.declarations for each in row.verdicts.values())
    counts = (
        paint(colour, text) if verdicts[verdict] else text
        for verdict, colour in _COLOURS.items()
        for text in [f"{verdicts[verdict]} {verdict}"]
    )
    yield f"{counted(verdicts.total(), 'claim')}: {', '.join(counts)}."
