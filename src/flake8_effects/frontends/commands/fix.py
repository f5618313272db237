"""`fix`: corrects violated declarations, and adds missing ones."""

import argparse
import os
import sys
from collections import Counter
from typing import NamedTuple

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.errors import UsageError
from flake8_effects.frontends.fixing import Fix, Left, edits_of, files, plan
from flake8_effects.frontends.fixing.edits import CannotFix
from flake8_effects.frontends.output.terminal import counted, progress
from flake8_effects.frontends.paths import absolute_paths
from flake8_effects.results import Diagnostic
from flake8_effects.rules.messages import one_line
from flake8_effects.syntax.source import decode


class _Change(NamedTuple):
    old: bytes
    new: bytes
    fixes: list[Fix]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders (default: .)")
    parser.add_argument("--add", action="store_true", help="also write missing declarations")
    parser.add_argument(
        "--only-speculatable",
        action="store_true",
        help="with --add: in any file, declare only what is verified pure or read-only",
    )
    parser.add_argument("--diff", action="store_true", help="print a patch, and change no file")


def run(arguments: argparse.Namespace, workspace: Workspace) -> int:
    if arguments.only_speculatable and not arguments.add:
        raise UsageError("--only-speculatable goes with --add")
    paths = _each_file_once(absolute_paths(arguments.paths, workspace))
    with progress("Checking") as update:
        fixer = _Fixer(workspace, paths, workspace.check(paths, progress=update).diagnostics)
        for path in paths:
            fixer.prepare(path, arguments.add, arguments.only_speculatable)
        fixer.rehearse()
    if arguments.diff:
        fixer.show()
    else:
        fixer.write()
    fixer.report(arguments.diff)
    if fixer.has_failed:
        return 2
    return int(bool(fixer.findings or (arguments.diff and fixer.changes)))


def _each_file_once(paths: list[str]) -> list[str]:
    """A link and its target are one file, which goes by the target's name where both are given."""
    links_last = sorted(paths, key=os.path.islink)
    return sorted({os.path.realpath(path): path for path in reversed(links_last)}.values())


def _identity(diagnostic: Diagnostic) -> tuple[object, ...]:
    name = diagnostic.function.name if diagnostic.function else None
    return diagnostic.path, diagnostic.code, diagnostic.claim, diagnostic.tool, name


class _Fixer:
    """Everything is planned before anything is written."""

    def __init__(self, workspace: Workspace, paths: list[str], findings: list[Diagnostic]) -> None:
        self._workspace = workspace
        self._paths = paths
        self._left: dict[str, list[Left]] = {}
        self.findings = findings
        self.changes: dict[str, _Change] = {}
        self.has_failed = False

    def _give_up(self, path: str, reason: object) -> None:
        self.changes.pop(path, None)
        self._left[path].insert(0, Left(1, "", f"the file was not changed: {reason}"))
        self.has_failed = True

    def prepare(self, path: str, add: bool, only_speculatable: bool) -> None:
        fixes, self._left[path] = plan(self._workspace, path, add, only_speculatable)
        old = self._workspace.project(path).tree.source(path).content
        if fixes and isinstance(old, bytes):
            try:
                self.changes[path] = _Change(old, files.edited(old, edits_of(fixes)), fixes)
            except CannotFix as error:
                self._give_up(path, error)

    def rehearse(self) -> None:
        """Check the result in memory: a fix must never bring a finding of its own."""
        if not self.changes:
            return
        before = Counter(map(_identity, self.findings))
        self._workspace.refresh({path: decode(each.new) for path, each in self.changes.items()})
        self.findings = self._workspace.check(self._paths).diagnostics
        for each in self.findings:
            before[_identity(each)] -= 1
            is_new = before[_identity(each)] < 0 and not each.code.startswith("SFX9")
            if is_new and each.path in self.changes:
                self._give_up(each.path, f"the result would give {each.code} {each.message}")

    def show(self) -> None:
        sys.stdout.flush()
        folder = os.path.realpath(self._workspace.cwd)
        for path, (old, new, _) in self.changes.items():
            name = os.path.relpath(os.path.realpath(path), folder)  # git patches no link's target
            sys.stdout.buffer.writelines(files.patch(name.replace(os.sep, "/"), old, new))

    def write(self) -> None:
        for path, (old, new, _) in list(self.changes.items()):
            try:
                files.replace(path, old, new)
            except CannotFix as error:
                self._give_up(path, error)

    def report(self, is_diff: bool) -> None:
        """Beside a patch it goes to standard error."""
        lines = []
        for path in self._paths:
            fixes = self.changes[path].fixes if path in self.changes and not is_diff else []
            rows = [(each.line, each.title) for each in fixes]
            rows += [
                (line, f"Left `{name}`: {reason}" if name else f"Left: {reason}")
                for line, name, reason in self._left[path]
            ]
            shown = self._workspace.show_path(path)
            lines += [f"{shown}:{line}: {text}" for line, text in sorted(rows, key=lambda r: r[0])]
        count = sum(len(each.fixes) for each in self.changes.values())
        left = sum(map(len, self._left.values()))
        verb = "Would write" if is_diff else "Wrote"
        done = f"{verb} {counted(count, 'declaration')} in {counted(len(self.changes), 'file')}"
        lines.append((done if count else "Nothing to write") + (f"; left {left}." if left else "."))
        sys.stdout.flush()
        print("\n".join(map(one_line, lines)), file=sys.stderr if is_diff else sys.stdout)
