"""`infer`: both classes of every function."""

import argparse
import sys
from collections.abc import Iterator
from itertools import groupby

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.output import documents
from flake8_effects.frontends.output.terminal import Paint, counted, printable, progress
from flake8_effects.frontends.output.wording import concise_text, effect_text, touch_lines
from flake8_effects.frontends.paths import absolute_paths
from flake8_effects.results import MUTATING, Inference, Inferred, Qualifier
from flake8_effects.rules.messages import ShowPath
from flake8_effects.taxonomy import Effect, SideEffectClass

_MOST_TARGETS = 5
_EFFECT_WIDTH = max(len(each.name) for each in Effect)
_CLASS_WIDTH = max(len(each.name) for each in SideEffectClass)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders (default: .)")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def run(arguments: argparse.Namespace, workspace: Workspace) -> int:
    files, show = absolute_paths(arguments.paths, workspace), workspace.show_path
    with progress("Inferring") as update:
        found = workspace.infer(files, progress=update)
    if arguments.format == "json":
        sys.stdout.write(documents.dumps(documents.infer_document(found, show)))
    else:
        lines = [*_table(found.functions, show, Paint(sys.stdout)), _closing(found.functions)]
        print(*lines, sep="\n")
    sys.stdout.flush()
    for each in found.diagnostics:
        print(concise_text(each, show), file=sys.stderr)
    return 1 if found.diagnostics else 0


def _table(functions: list[Inferred], show: ShowPath, paint: Paint) -> Iterator[str]:
    for path, some in groupby(functions, key=lambda each: each.function.path):
        rows = list(some)
        width = max(len(str(each.function.line)) for each in rows)
        yield paint("bold", printable(show(path)))
        for function, inference in rows:
            kind = inference.side_effect_class
            yield (
                f"  {function.line:>{width}}  {effect_text(inference):{_EFFECT_WIDTH}}  "
                f"{paint(_colour(kind), kind.name.ljust(_CLASS_WIDTH))}  {printable(function.name)}"
                + paint("dim", _remark(inference))
            )
            indent = " " * (width + _EFFECT_WIDTH + _CLASS_WIDTH + 10)
            yield from (indent + paint("dim", row) for row in _touched(inference))
        yield ""


def _remark(inference: Inference) -> str:
    """So that a reader that logs does not look like a writer."""
    changes = [each for each in inference.findings if each.behaviour.side_effect_class in MUTATING]
    marks = Qualifier.HOUSEKEEPING | Qualifier.GUESSED
    if not changes or not all(each.has(marks) for each in changes):
        return ""
    is_guessed = any(each.has(Qualifier.GUESSED) for each in changes)
    kinds = sorted({each.behaviour.housekeeping or "" for each in changes} - {""})
    listed = f": {', '.join(kinds)}" if kinds else ""
    return f"  ({'probably ' * is_guessed}only housekeeping{listed})"


def _touched(inference: Inference) -> list[str]:
    rows = touch_lines(inference)
    more = len(rows) - _MOST_TARGETS
    return [*rows[:_MOST_TARGETS], f"and {more} more; see `explain`"] if more > 1 else rows


def _colour(kind: SideEffectClass) -> str:
    if kind is SideEffectClass.INDETERMINATE:
        return "yellow"
    return "green" if kind.is_speculatable() else "red"


def _closing(functions: list[Inferred]) -> str:
    if not functions:
        return "No functions found."
    kinds = [each.inference.side_effect_class for each in functions]
    counts = (f"{kinds.count(kind)} {kind.name}" for kind in SideEffectClass if kind in kinds)
    return f"{counted(len(functions), 'function')}: {', '.join(counts)}."
