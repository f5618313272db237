"""`model`: a model file for the library calls that keep claims unproven."""

import argparse
import re
import sys

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.drafting import drafted_model
from flake8_effects.frontends.output.terminal import counted, progress
from flake8_effects.frontends.paths import absolute_paths


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders (default: .)")


def run(arguments: argparse.Namespace, workspace: Workspace) -> int:
    files = absolute_paths(arguments.paths, workspace)
    with progress("Drafting"):
        text = drafted_model(workspace, files)
    sys.stdout.buffer.write(text.encode())  # TOML is UTF-8 in any locale
    sys.stdout.flush()
    calls = text.count("\n[[")
    unknown = len(re.findall('^does = .*"(?:unknown|by-name)"', text, re.MULTILINE))
    drafted = f"Drafted {counted(calls, 'entry', 'entries')}, with {unknown} left to fill in."
    print(drafted if calls else "No claim needs a model.", file=sys.stderr)
    return 0
