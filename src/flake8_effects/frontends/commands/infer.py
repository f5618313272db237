"""`infer`: both classes of every function."""

import argparse
import sys

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.output import documents
from flake8_effects.frontends.paths import absolute_paths


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders (default: .)")
    parser.add_argument("--format", choices=("json",), default="json")


def run(arguments: argparse.Namespace, workspace: Workspace) -> int:
    found = workspace.infer(absolute_paths(arguments.paths, workspace))
    sys.stdout.write(documents.dumps(documents.infer_document(found, workspace.show_path)))
    return 1 if found.diagnostics else 0
