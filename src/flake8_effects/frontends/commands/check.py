"""`check`: the findings that flake8 gives, with their evidence."""

import argparse
import os
import sys
from collections.abc import Iterable
from typing import TextIO

from flake8_effects.engine import baseline
from flake8_effects.engine.workspace import Report, Workspace
from flake8_effects.frontends.errors import UsageError
from flake8_effects.frontends.output import documents, summary
from flake8_effects.frontends.output.loose_ends import loose_ends
from flake8_effects.frontends.output.terminal import Paint, counted, printable, progress, section
from flake8_effects.frontends.output.wording import concise_text
from flake8_effects.frontends.paths import absolute, absolute_paths
from flake8_effects.rules.codes import TITLES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders (default: .)")
    output = parser.add_mutually_exclusive_group()
    output.add_argument(
        "--format", choices=("text", "concise", "json", "sarif", "github"), help="default: text"
    )
    output.add_argument(
        "--write-baseline",
        nargs="?",
        const="",
        metavar="FILE",
        help="accept the present findings, so that only new ones are reported "
        f"(default: the `baseline` setting, or {baseline.DEFAULT_NAME} in the project's root)",
    )
    for flag, purpose in (("--extend-select", "turn on, such as SFX9"), ("--ignore", "turn off")):
        parser.add_argument(
            flag,
            type=_prefixes,
            action="extend",
            default=[],
            metavar="CODES",
            help=f"comma-separated codes or prefixes to {purpose}",
        )


def _prefixes(text: str) -> list[str]:
    prefixes = text.replace(",", " ").split()
    for prefix in prefixes:
        if not prefix.startswith("SFX") or not any(code.startswith(prefix) for code in TITLES):
            raise argparse.ArgumentTypeError(
                f"{prefix!r} is not a code or a prefix, such as SFX201 or SFX9"
            )
    return prefixes


def run(arguments: argparse.Namespace, workspace: Workspace) -> int:
    files = absolute_paths(arguments.paths, workspace)
    if arguments.write_baseline is not None:
        return _write_baseline(arguments, files, workspace)
    with progress("Checking") as update:
        report = workspace.check(
            files, arguments.extend_select, arguments.ignore, thorough=False, progress=update
        )
    is_text = arguments.format in (None, "text")
    if is_text:
        _print_text(report, workspace)
    else:
        sys.stdout.write(_for_programs(arguments.format, report, workspace))
        sys.stdout.flush()
    stream = sys.stdout if is_text else sys.stderr
    paint = Paint(stream)
    _print(loose_ends(report, files, workspace, paint), stream)
    if workspace.untrusted:
        from flake8_effects.frontends.output.distrust import hidden

        places = [absolute(path, workspace) for path in arguments.paths or ["."]]
        rows = hidden(report, workspace, places, (arguments.extend_select, arguments.ignore))
        _print(section("Findings that trusting the project would hide:", [*rows], paint), stream)
    _print(summary.environments(report, workspace), stream)
    _print(summary.closing(report, len(files), paint), stream)
    return 1 if report.diagnostics else 0


def _print(lines: Iterable[str], stream: TextIO) -> None:
    stream.write("".join(line + "\n" for line in lines))


def _print_text(report: Report, workspace: Workspace) -> None:
    from flake8_effects.frontends.output.text import TextReport

    text = TextReport(report, workspace, Paint(sys.stdout))
    _print([*text.findings(), *text.blockers(), *text.helpers()], sys.stdout)


def _for_programs(kind: str, report: Report, workspace: Workspace) -> str:
    show = workspace.show_path
    if kind == "json":
        return documents.dumps(documents.check_document(report, show))
    if kind == "sarif":
        from flake8_effects.frontends.output.sarif import sarif_document

        return documents.dumps(sarif_document(report.diagnostics, workspace))
    from flake8_effects.frontends.output.github import annotation

    line_for = annotation if kind == "github" else concise_text
    return "".join(line_for(each, show) + "\n" for each in report.diagnostics)


def _write_baseline(arguments: argparse.Namespace, files: list[str], workspace: Workspace) -> int:
    if workspace.untrusted:
        raise UsageError("--untrusted ignores baselines, so it cannot write one")
    name = arguments.write_baseline
    target = absolute(name, workspace) if name else None
    if target and (os.path.isdir(target) or target.endswith(".py")):
        raise UsageError(f"{name} cannot be a baseline; put each PATH before --write-baseline")
    if not files:
        raise UsageError("there are no Python files to write a baseline for")
    with progress("Checking") as update:
        contents = workspace.baselines_accepting(
            files, arguments.extend_select, arguments.ignore, target=target, progress=update
        )
    for file, entries in contents.items():
        shown = printable(workspace.show_path(file))
        try:
            baseline.write(file, entries)
        except OSError as error:
            raise UsageError(f"{shown}: cannot be written: {error.strerror}") from None
        print(f"Wrote {counted(len(entries), 'entry', 'entries')} to {shown}.")
    settings = workspace.settings(files[0])
    if target and target != baseline.location(settings):
        value = printable(os.path.relpath(target, settings.root).replace(os.sep, "/"))
        print(f'To use it, set baseline = "{value}" under [tool.flake8-effects] in pyproject.toml.')
    return 0
