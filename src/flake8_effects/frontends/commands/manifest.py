"""`manifest`: every tool's inferred effects, or the code held against them."""

import argparse
import sys
from collections.abc import Iterator

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.errors import UsageError
from flake8_effects.frontends.manifests import collecting, comparing, reading
from flake8_effects.frontends.manifests.collecting import Found
from flake8_effects.frontends.manifests.entries import Key, ManifestError, entry_of
from flake8_effects.frontends.manifests.writing import WRITERS
from flake8_effects.frontends.output.terminal import counted
from flake8_effects.frontends.paths import absolute
from flake8_effects.results import Declaration
from flake8_effects.rules.messages import chain_text, one_line

_VERBS = {"read": "reads", "write": "writes", "delete": "deletes", "run": "runs"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders (default: .)")
    parser.add_argument("--format", choices=tuple(WRITERS), help="what to write (default: json)")
    parser.add_argument(
        "--check", metavar="FILE", help="fail where the code does more than this manifest says"
    )


def run(arguments: argparse.Namespace, workspace: Workspace) -> int:
    manifest = None if arguments.check is None else _read(arguments, workspace)
    form = manifest.format if manifest else arguments.format or "json"
    files = collecting.files_of(arguments.paths, workspace)
    found = collecting.collect(workspace, files, is_flat=form != "json")
    if not any(each.tool for declarations in found.values() for each in declarations):
        others = "only declared functions" if found else "and no declared function"
        _note(f"No tool was found in {counted(len(files), 'file')}, {others}.")
    if manifest:
        failed = _check(workspace, found, manifest, arguments.check)
    else:
        failed = False
        _write(workspace, found, form)
    for path, line, cause in collecting.unusable(workspace, files):
        _note(f"{workspace.show_path(path)}:{line}: SFX001 its tools are not known: {cause}")
        failed = True
    return int(failed)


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
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())


def _read(arguments: argparse.Namespace, workspace: Workspace) -> reading.Manifest:
    name = arguments.check
    manifest = reading.load(absolute(name, workspace), name)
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
    for touch, lack, cause in comparing.unlisted(manifest.entries[key], inference):
        verb = "contacts" if touch.kind == "host" else _VERBS[touch.access]
        access = f" to {touch.access}" if touch.kind == "host" else ""
        chain = chain_text(cause, workspace.show_path)
        yield f"`{name}` {verb} the {touch.kind} `{touch.name}`{access}, {lack}: {chain}"
