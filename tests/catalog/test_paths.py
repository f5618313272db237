import itertools
import posixpath
from pathlib import PurePosixPath

import pytest

from flake8_effects.catalog import paths
from flake8_effects.catalog.holes import CHOSEN, CWD, HOME, TEXT, shown

PIECES = ["", "/", ".", "..", "a", "b.c", ".d"]
TEXTS = sorted({"".join(each) for each in itertools.product(PIECES, repeat=4)})


def test_a_constant_part_is_what_python_gives():
    """A constant can rule a branch out, so it must be exact."""
    compared = 0
    for text in TEXTS:
        path = PurePosixPath(text)
        assert paths.tidy(text) == str(path)
        if (name := paths.name(text)) is not None:
            assert name == path.name == posixpath.basename(text), text
            compared += 1
        if (folder := paths.folder(text)) not in (None, CWD):
            assert folder == posixpath.dirname(text), text
            assert PurePosixPath(folder) == path.parent, text
    assert compared > 500


@pytest.mark.parametrize(
    ("part", "text", "expected"),
    [
        (paths.folder, f"{HOME}/.demo/{CHOSEN}.json", "~/.demo"),
        (paths.folder, f"{HOME}/.demo", "~"),
        (paths.folder, "notes.txt", "."),
        (paths.folder, HOME, None),
        (paths.folder, TEXT, None),
        (paths.folder, "a/..", None),
        (paths.name, f"a/{TEXT}.json", "{}.json"),
        (paths.name, f"a/old-{TEXT}", None),
        (paths.root, f"a/{TEXT}.json", "a/{}"),
        (paths.root, f"a/b.{TEXT}", "a/b.{}"),
        (paths.absolute, "./data/a", "data/a"),
        (paths.expanded, "~/a", "~/a"),
        (paths.expanded, "~root/a", "{}/a"),
    ],
)
def test_parts_as_shown(part, text, expected):
    found = part(text)
    assert (found and shown(found)) == expected
