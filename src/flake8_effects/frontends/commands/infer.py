"""`infer`: both classes of every function."""

import argparse
import sys
from collections.abc import Iterator
from itertools import groupby

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.output import documents
from flake8_effects.frontends.output.terminal import Paint, counted, printable, progress
from flake8_effects.frontends.output.wording import concise_text, effect_text
from flake8_effects.frontends.paths import absolute_paths
from flake8_effects.results import Inferred
from flake8_effects.rules.messages import ShowPath
from flake8_effects.taxonomy import Effect, SideEffectClass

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
            )
        yield ""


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
