"""The `flake8-effects` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, Literal, NoReturn

from flake8_effects.engine.garbage import collect_rarely
from flake8_effects.frontends.errors import UsageError, internal_error_text

_COMMANDS = {
    "check": "report declarations that the code breaks",
    "infer": "show both classes of every function",
    "explain": "show the calls behind a function's classes, or what a code means",
    "fix": "correct declarations, or add missing ones",
    "manifest": "write every tool's effects, or hold the code against them",
    "model": "draft a model file for the library calls that keep claims unproven",
    "report": "show what every tool does and touches, or what a new version changes",
    "server": "run the language server on stdio",
}
# The others ask many small questions, which one process answers from its memo.
_PARALLEL = ("check", "infer", "manifest", "report")
_FAILED = 2
_INTERRUPTED = 130


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    collect_rarely()  # for good: going back costs a full collection
    status = run(sys.argv[1:])
    with suppress(OSError, ValueError, AttributeError):
        sys.stderr.flush()
    # Freeing an analysis object by object takes longer than a warm check does.
    os._exit(status)


def run(words: Sequence[str]) -> int:
    """Gives the exit status. Whatever goes wrong ends as a message."""
    try:
        status = _dispatch(words)
        sys.stdout.flush()
        return status
    except UsageError as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # the reader has seen enough
        return _FAILED
    except OSError as error:
        return _fail(
            ": ".join(str(each) for each in (error.filename, error.strerror or error) if each)
        )
    except Exception as error:
        return _fail(internal_error_text(error))


def _fail(message: str) -> int:
    from flake8_effects.rules.messages import one_line

    with suppress(OSError, ValueError, AttributeError):
        sys.stdout.flush()
    with suppress(OSError, ValueError):
        print("flake8-effects:", "\n".join(map(one_line, message.split("\n"))), file=sys.stderr)
    return _FAILED


def _dispatch(words: Sequence[str]) -> int:
    try:
        arguments = _parser(words).parse_args(words)
    except SystemExit as stop:
        return _FAILED if stop.code else 0

    from flake8_effects.engine.workspace import ConfigurationError, Workspace

    jobs = arguments.jobs if arguments.command in _PARALLEL else 1
    workspace = Workspace(
        os.getcwd(), not arguments.no_cache, jobs, arguments.untrusted, arguments.python
    )
    try:
        status = int(_module(arguments.command).run(arguments, workspace))
        if arguments.untrusted:
            from flake8_effects.frontends.output.distrust import print_ignored

            print_ignored(workspace)
        return status
    except ConfigurationError as error:
        raise UsageError(f"SFX002 {error}") from None


def _module(command: str) -> Any:
    return import_module(f"flake8_effects.frontends.commands.{command}")


def _parser(words: Sequence[str]) -> argparse.ArgumentParser:
    """Only the command that is asked for is imported."""
    parser = argparse.ArgumentParser(
        prog="flake8-effects",
        description="Checks read-only, pure and speculatable labels against what the code does.",
        epilog="Exit status: 0 clean, 1 findings, 2 could not do the job.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    chosen = next((word for word in words if not word.startswith("-")), None)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name == chosen:
            _module(name).add_arguments(command)
            _add_common_arguments(command)
    return parser


def _add_common_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--python",
        type=_python,
        metavar="PATH",
        help="the environment or interpreter whose packages are read, or `false` for none",
    )
    parser.add_argument(
        "--untrusted",
        action="store_true",
        help="ignore the checked project's `assume` and `noqa` comments, settings, models, "
        "baseline, ignore files and .venv",
    )
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")
    parser.add_argument(
        "-j",
        "--jobs",
        type=_job_count,
        metavar="N",
        help="use at most N processes (default: auto, one for each core)",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")


def _python(text: str) -> str | Literal[False]:
    from flake8_effects.project.settings import named_python

    try:
        return False if text == "false" else named_python(os.getcwd(), text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _job_count(text: str) -> int | None:
    if text == "auto":
        return None
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is neither `auto` nor a number from 1 up")
    return int(text)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("flake8-effects", version("flake8-effects"))
        parser.exit()
