"""What closes the output of `check`: the environment that was read, then the count."""

from collections import Counter
from collections.abc import Iterator

from flake8_effects.engine.workspace import Report, Workspace
from flake8_effects.frontends.output.terminal import Paint, counted
from flake8_effects.results import Verdict
from flake8_effects.rules.approval import needing_approval
from flake8_effects.rules.grounds import on_own_word
from flake8_effects.rules.messages import one_line

_COLOURS = {Verdict.VERIFIED: "green", Verdict.VIOLATED: "red", Verdict.UNPROVEN: "yellow"}
_ORIGINS = {"VIRTUAL_ENV": " (VIRTUAL_ENV)", "own": " (where flake8-effects runs)"}


def environments(report: Report, workspace: Workspace) -> list[str]:
    """One that the project did not pick is named only where a claim needs a package from it."""
    needing = {root for root, _ in report.sourceless}
    roots: dict[str, None] = {}
    for checked in report.declarations:
        roots[root := workspace.root(checked.declaration.path)] = None
        if any(each.kind == "dependency" for each in checked.declaration.inference.grounds):
            needing.add(root)
    lines = []
    for root in roots:
        path, origin, sites = workspace.installed(root).environment
        if path and (root in needing or origin not in _ORIGINS):
            name = one_line(workspace.show_path(path)) + _ORIGINS.get(origin, "")
            broken = f"No dependencies are read: {name} has no site-packages folder."
            lines.append(f"Dependencies are read from {name}." if sites else broken)
    return list(dict.fromkeys(lines))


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
    if unasked := sum(bool(needing_approval(each.declaration)) for each in report.declarations):
        tools = counted(unasked, "tool needs", "tools need")
        yield f"{tools} no approval to destroy, or to run the caller's code; see SFX905."
    verdicts = Counter(each for row in report.declarations for each in row.verdicts.values())
    counts = (
        paint(colour, text) if verdicts[verdict] else text
        for verdict, colour in _COLOURS.items()
        for text in [f"{verdicts[verdict]} {verdict}"]
    )
    if vouched := sum(map(on_own_word, report.declarations)):
        claims = counted(vouched, "verified claim rests", "verified claims rest")
        yield f"{claims} on the project's own word: `assume`, `tolerate` or its models."
    yield f"{counted(verdicts.total(), 'claim')}: {', '.join(counts)}."
