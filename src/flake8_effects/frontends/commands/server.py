"""`flake8-effects server`: the language server, on stdio."""

import argparse
from importlib.util import find_spec

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Some editors pass this to every server.
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)


def run(arguments: argparse.Namespace, workspace: Workspace) -> int:
    if not all(map(find_spec, ("pygls", "tomlkit"))):
        raise UsageError(
            "the language server needs pygls and tomlkit: install the extra `lsp`, "
            "as in `pip install 'flake8-effects[lsp]'`"
        )
    from flake8_effects.frontends.lsp.features import serve

    # The editor names the working folder, once it has connected.
    return serve(workspace.at)
