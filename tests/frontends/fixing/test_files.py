import pytest
from support import run, write

from flake8_effects.frontends.fixing import Edit, files
from flake8_effects.frontends.fixing.edits import CannotFix


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"a = 1\r\nb = 2\rc = 3\n", b"a = 1\r\nb = 2\rnew\rc = 3\n"),
        (b"\xef\xbb\xbf\x0ca = 1\r\nb = 2", b"\xef\xbb\xbf\x0ca = 1\r\nb = 2\r\nnew"),
        (b"# coding: latin-1\n\xe9 = 2 # \x85\n", b"# coding: latin-1\n\xe9 = 2\nnew # \x85\n"),
        ("a = '\u2028'\né = 2\n".encode(), "a = '\u2028'\né = 2\nnew\n".encode()),
    ],
)
def test_every_other_byte_stays(old, new):
    assert files.edited(old, [Edit(2, 5, 2, 5, "\nnew")]) == new


@pytest.mark.parametrize(
    ("old", "edits", "reason"),
    [
        (b"a = 1\n", [Edit(1, 0, 1, 0, "(")], "would not parse"),
        (b"a = 1\n", [Edit(1, 0, 1, 3, "b ="), Edit(1, 2, 1, 3, "=")], "overlap"),
        (b"# coding: cp932\na = '\x87\x90'\n", [Edit(2, 0, 2, 1, "b")], "other bytes"),
    ],
)
def test_a_doubtful_result_is_refused(old, edits, reason):
    with pytest.raises(CannotFix, match=reason):
        files.edited(old, edits)


def test_a_file_that_changed_meanwhile_is_left(tmp_path):
    write(tmp_path, {"a.py": b"theirs"})
    with pytest.raises(CannotFix, match="has changed"):
        files.replace(str(tmp_path / "a.py"), b"old", b"ours")
    assert (tmp_path / "a.py").read_bytes() == b"theirs"


@pytest.mark.parametrize("name", ["a.py", "dé jà.py", 'q"\t.py'])
@pytest.mark.parametrize("old", [b"x\r\n\x0c\xe9\r\nold", b"x\rold\r", b"old\n"])
def test_git_applies_the_patch(tmp_path, name, old):
    write(tmp_path, {name: old})
    new = old.replace(b"old", b"new")
    done = run(["git", "apply"], tmp_path, stdin=b"".join(files.patch(name, old, new)))
    assert (tmp_path / name).read_bytes() == new, done.err
