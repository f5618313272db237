"""`report`: what every tool does and touches, or what a new version changes, for a person."""

import argparse
import os
import shutil
import sys
from typing import NamedTuple

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.manifests import reading
from flake8_effects.frontends.output.distrust import ignored_lines
from flake8_effects.frontends.output.terminal import Paint
from flake8_effects.frontends.paths import absolute
from flake8_effects.frontends.report import archives, changes
from flake8_effects.frontends.report.review import Note, Review
from flake8_effects.frontends.report.rows import Row, rows_of
from flake8_effects.frontends.report.versions import Version, opened

_WIDTH = 100  # where there is no terminal
_NARROWEST, _WIDEST = 50, 140


class _Sides(NamedTuple):
    new: list[Row]
    old: list[Row] | None
    unusable_in_old: list[str]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files, folders, a wheel or an sdist (default: .)"
    )
    parser.add_argument("--format", choices=("text", "markdown", "html"), help="default: text")
    parser.add_argument(
        "--against",
        metavar="OLD",
        help="show only what changed since this folder, wheel, sdist or manifest",
    )


def run(arguments: argparse.Namespace, workspace: Workspace) -> int:
    paths, against = arguments.paths or ["."], arguments.against
    manifest = _manifest(against, workspace)
    with opened(paths, workspace, None if manifest else against) as version:
        if manifest:
            sides = _against_manifest(version, manifest)
        elif against is not None:
            version = _apart_from(absolute(against, workspace), version)
            with opened([against], workspace, paths[0]) as old:
                sides = _Sides(version.rows(), old.rows(), old.unusable())
        else:
            sides = _Sides(version.rows(), None, [])
        rows = sides.new if sides.old is None else changes.changed_rows(sides.old, sides.new)
        unusable = version.unusable()
        notes = _notes(version, sides, unusable, manifest)
        title = ", ".join(os.path.basename(workspace.cwd) if p == "." else p for p in paths)
        lines = version.workspace.lines
        _write(
            Review(title, sides.new, rows, against, notes, version.show, lines), arguments.format
        )
    has_news = any(each.is_wrong if against is None else each.is_gain for each in rows)
    return int(has_news or bool(unusable))


def _manifest(against: str | None, workspace: Workspace) -> reading.Manifest | None:
    if against is None:
        return None
    place = absolute(against, workspace)
    is_code = os.path.isdir(place) or archives.is_archive(place) or place.endswith(".py")
    return None if is_code else reading.load(place, against)


def _apart_from(old: str, version: Version) -> Version:
    """The old version may have been put in a folder of the new one."""
    rest = version.without(old)
    return rest if rest.files else version


def _against_manifest(version: Version, manifest: reading.Manifest) -> _Sides:
    found = version.found(is_flat=manifest.format != "json")
    rows = rows_of(found, version.show)
    handlers = set(found) - {each.key for each in rows}
    return _Sides(rows, changes.listed_rows(manifest, handlers), [])


def _notes(
    version: Version, sides: _Sides, unusable: list[str], manifest: reading.Manifest | None
) -> list[Note]:
    workspace = version.workspace
    distrusted = (
        ignored_lines(workspace, version.files, version.show) if workspace.untrusted else []
    )
    entries = manifest.entries.values() if manifest else ()
    is_partial = any(each.touches is None for each in entries)
    notes = [
        Note("Files that cannot be used, so their tools are missing (SFX001)", unusable),
        Note("Files of the old version that cannot be used", sides.unusable_in_old),
        Note(
            "About the manifest",
            [*(manifest.notes if manifest else ())]
            + ["it lists no targets, so targets are not compared"] * is_partial,
        ),
        Note(
            "Taken on the project's own word, which --untrusted would ignore",
            list(dict.fromkeys(word for row in sides.new for word in row.own_word)),
        ),
        Note("Ignored, as the code is untrusted", distrusted),
    ]
    return [each for each in notes if each.items]


def _write(review: Review, form: str | None) -> None:
    if form == "html":
        from flake8_effects.frontends.report.html import html_report

        sys.stdout.write(html_report(review))
    elif form == "markdown":
        from flake8_effects.frontends.report.markdown import markdown_report

        sys.stdout.buffer.write(markdown_report(review).encode())
    else:
        from flake8_effects.frontends.report.text import text_report

        columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else _WIDTH
        width = min(max(columns, _NARROWEST), _WIDEST)
        sys.stdout.write(text_report(review, Paint(sys.stdout), width))
