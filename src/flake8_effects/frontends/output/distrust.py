"""What `--untrusted` has ignored, and the findings that it would have hidden."""

import sys
from collections.abc import Iterator, Sequence

from flake8_effects.engine.distrust import ignored
from flake8_effects.engine.workspace import ConfigurationError, Report, Workspace
from flake8_effects.frontends.output.terminal import Paint, section
from flake8_effects.frontends.output.wording import concise_text, place_text
from flake8_effects.rules.messages import ShowPath, one_line


def ignored_lines(workspace: Workspace, files: Sequence[str], show: ShowPath) -> list[str]:
    return [
        f"{place_text(path, line, show) if line else one_line(show(path))}: {one_line(text)}"
        for _, path, line, text in ignored(workspace, files)
    ]


def print_ignored(workspace: Workspace) -> None:
    sys.stdout.flush()
    rows = ignored_lines(workspace, workspace.analysed, workspace.show_path)
    for line in section("Ignored, as the code is untrusted:", rows, Paint(sys.stderr)):
        print(line, file=sys.stderr)


def hidden(
    report: Report, workspace: Workspace, places: list[str], codes: tuple[list[str], list[str]]
) -> Iterator[str]:
    """The findings that a check which trusts the project does not give."""
    if not report.diagnostics or not ignored(workspace, workspace.analysed):
        return
    trusting = workspace.trusting()
    try:
        shown = trusting.check(trusting.files(places), *codes, thorough=False).diagnostics
    except ConfigurationError:
        return  # it would give no result at all, and the list of what is ignored says why
    kept = {(each.path, each.line, each.code, each.tool, each.claim) for each in shown}
    for each in report.diagnostics:
        if (each.path, each.line, each.code, each.tool, each.claim) not in kept:
            yield concise_text(
                each._replace(message=each.message.partition(" but ")[0]), workspace.show_path
            )
