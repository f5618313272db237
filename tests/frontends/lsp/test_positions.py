import os
import random

import pytest

from flake8_effects.frontends.lsp.positions import Positions
from flake8_effects.frontends.lsp.uris import path_of, uri_of


@pytest.mark.parametrize("size", [30, 3000])
def test_lines_that_survive_scattered_edits_are_found_again(size):
    chance = random.Random(size)
    for _ in range(10):
        old = [f"line{number}" for number in range(size)]
        new = list(old)
        for count in range(6):
            at = chance.randrange(len(new))
            new[at : at + chance.randrange(3)] = [f"new{count}"] * chance.randrange(3)
        positions = Positions("\n".join(new), "\n".join(old), "utf-16")
        rows = {text: row for row, text in enumerate(new)}
        for line, text in enumerate(old, 1):
            row = positions.position(line, 0).line
            assert 0 <= row < len(new)
            if text in rows:
                assert (row, positions.line_at(row)) == (rows[text], line)


def test_a_byte_order_mark_takes_room_on_the_first_line_only():
    text = "\ufeffab\ncd"
    positions = Positions(text, text, "utf-8")
    assert [positions.position(line, 1).character for line in (1, 2)] == [4, 1]


def test_a_place_past_the_end_is_the_end():
    end = Positions("ab\ncd", "ab\ncd", "utf-16").position(3, 0)
    assert (end.line, end.character) == (1, 2)


@pytest.mark.skipif(os.name == "nt", reason="POSIX paths")
def test_uris():
    for path in ["/a b/é😀.py", "/100%41/#?;.py", os.fsdecode(b"/latin-\xe9.py")]:
        assert path_of(uri_of(path)) == path
    assert path_of("file://localhost/a/../é.py") == path_of("file:/%c3%a9.py") == "/é.py"
    for uri in ["untitled:a.py", "git:/a.py", "file://", "file:///a%00.py"]:
        assert path_of(uri) is None
