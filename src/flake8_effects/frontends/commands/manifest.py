"""`manifest`: every tool's inferred effects, or the code held against them."""

import argparse
import os
import sys
from collections.abc import Iterator

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.errors import UsageError
from flake8_effects.frontends.manifests import collecting, comparing, reading
from flake8_effects.frontends.manifests.entries import Key, ManifestError, entry_of
from flake8_effects.frontends.manifests.writing import WRITERS
from flake8_effects.frontends.output.terminal import progress
from flake8_effects.frontends.paths import absolute, absolute_paths
from flake8_effects.results import Declaration
from flake8_effects.rules.messages import chain_text, one_line

Found = dict[Key, list[Declaration]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders (default: .)")
    parser.add_argument("--format", choices=tuple(WRITERS), help="what to write (default: json)")
    parser.add_argument(
        "--check", metavar="FILE", help="fail where the code does more than this manifest says"
    )


def run(arguments: argparse.Namespace, workspace: Workspace) -> int:
    manifest = None if arguments.check is None else _read(arguments, workspace)
    form = manifest.format if manifest else arguments.format or "json"
    files = _files(arguments.paths, workspace)
    with progress("Checking") as update:
        checked = workspace.check(files, progress=update).declarations
    found = collecting.collect(workspace, checked, is_flat=form != "json")
    if manifest:
        failed = _check(workspace, found, manifest, arguments.check)
    else:
        failed = False
        _write(workspace, found, form)
    for path, line, cause in collecting.unusable(workspace, files):
        _note(f"{workspace.show_path(path)}:{line}: SFX001 its tools are not known: {cause}")
        failed = True
    return int(failed)


def _files(paths: list[str], workspace: Workspace) -> list[str]:
    """Tools that tests define are not the product's, unless tests are what is asked for."""
    found: set[str] = set()
    for path in paths or ["."]:
        place = absolute(path, workspace)
        inside = os.path.join(place, "") if os.path.isdir(place) else place
        for file in absolute_paths([path], workspace):
            tree = workspace.project(file).tree
            if tree.standing(file) != "test" or tree.standing(inside) == "test":
                found.add(file)
    return sorted(found)


def _note(text: str) -> None:
    print(one_line(text), file=sys.stderr)


def _place(workspace: Workspace, declaration: Declaration) -> str:
    return f"{workspace.show_path(declaration.path)}:{declaration.line}"


def _write(workspace: Workspace, found: Found, form: str) -> None:
    try:
        text = WRITERS[form]({key: entry_of(each) for key, each in found.items()})
    except ManifestError as error:
        raise UsageError(str(error)) from None
    for (_, name), declarations in found.items():
        places = ", ".join(_place(workspace, each) for each in declarations)
        if len(declarations) > 1:
            _note(f"`{name}` is defined more than once ({places}); its entry allows for each")
        if "{}" in name:
            _note(f"`{name}` ({places}) gets its name at run time, so no runtime will find it")
    if not found:
        _note("No tool and no declared function was found.")
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())


def _read(arguments: argparse.Namespace, workspace: Workspace) -> reading.Manifest:
    name = arguments.check
    try:
        with open(absolute(name, workspace), "rb") as file:
            manifest = reading.read(file.read(), name)
    except OSError as error:
        raise UsageError(f"{name}: {error.strerror}") from None
    except ManifestError as error:
        raise UsageError(one_line(f"{name}: {error}")) from None
    if arguments.format not in (None, manifest.format):
        raise UsageError(f"{name}: its format is {manifest.format}, not {arguments.format}")
    for note in manifest.notes:
        _note(f"{name}: {note}")
    return manifest


def _check(workspace: Workspace, found: Found, manifest: reading.Manifest, shown: str) -> bool:
    gone = [name for section, name in manifest.entries if (section, name) not in found]
    failing = set()
    for key, declarations in found.items():
        for each in declarations:
            for text in _objections(workspace, each, key, manifest, gone):
                print(one_line(_place(workspace, each)) + f":{each.column + 1}: {one_line(text)}")
                failing.add(key)
    if gone:
        names = ", ".join(f"`{name}`" for name in gone)
        print(one_line(f"Listed in {shown} but not found: {names}"))
    if failing:
        print(one_line(f"{len(failing)} of {len(found)} exceed {shown}."), end=" ")
        print(f"If that is meant, write it again with `manifest --format {manifest.format}`.")
    else:
        print(one_line(f"{len(found)} checked, and none exceeds {shown}."))
    return bool(failing)


def _objections(
    workspace: Workspace,
    declaration: Declaration,
    key: Key,
    manifest: reading.Manifest,
    gone: list[str],
) -> Iterator[str]:
    name, inference = key[1], declaration.inference
    if key not in manifest.entries:
        worst = [f for f in inference.findings if inference.effect in f.behaviour.effects]
        does = "".join(
            f" and is {str(inference.effect).upper()}: {chain_text(f, workspace.show_path)}"
            for f in worst[:1]
        )
        yield f"`{name}` is not listed{does}{reading.near(name, gone)}"
        return
    for said, truth, cause in comparing.excesses(manifest.entries[key], inference):
        chain = chain_text(cause, workspace.show_path)
        yield f"`{name}` is listed as {said} but is {truth}: {chain}"
