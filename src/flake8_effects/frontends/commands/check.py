"""`check`: the findings that flake8 gives."""

import argparse
import sys

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.output import documents
from flake8_effects.frontends.paths import absolute_paths


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders (default: .)")
    parser.add_argument("--format", choices=("concise", "json"), default="concise")


def run(arguments: argparse.Namespace, workspace: Workspace) -> int:
    report = workspace.check(absolute_paths(arguments.paths, workspace))
    show = workspace.show_path
    if arguments.format == "json":
        sys.stdout.write(documents.dumps(documents.check_document(report, show)))
    else:
        for each in report.diagnostics:
            print(f"{show(each.path)}:{each.line}:{each.column + 1}: {each.code} {each.message}")
    return 1 if report.diagnostics else 0
