from support import command, run, write

WRONG = (
    b"\xef\xbb\xbfimport os\r\n\x0c\ndef f(p):  # effects: read\r\n\tos.remove(p)\r\n"
    b"def g(p):\r\n\treturn os.listdir(p)"
)
RIGHT = WRONG.replace(b"effects: read", b"effects: destructive")
ADDED = RIGHT.replace(b"g(p):", b"g(p):  # effects: read")


def test_fix_writes_once_through_a_link_and_keeps_the_mode(tmp_path):
    write(tmp_path, {"real.py": WRONG})
    (tmp_path / "real.py").chmod(0o750)
    (tmp_path / "link.py").symlink_to("real.py")
    done = command(tmp_path, "fix", "link.py")
    assert (done.status, done.out.splitlines()[0]) == (0, "link.py:3: Declare `f` DESTRUCTIVE")
    assert (tmp_path / "real.py").read_bytes() == RIGHT
    assert command(tmp_path, "fix", "--add").status == 0
    assert (tmp_path / "real.py").read_bytes() == ADDED
    assert command(tmp_path, "fix", "--add")[:2] == (0, "Nothing to write.\n")
    assert (tmp_path / "link.py").is_symlink()
    assert (tmp_path / "real.py").stat().st_mode & 0o777 == 0o750
    assert sorted(each.name for each in tmp_path.iterdir()) == ["link.py", "real.py"]


def test_diff_only_shows(tmp_path):
    write(tmp_path, {"a.py": WRONG})
    done = command(tmp_path, "fix", "--add", "--diff")
    assert (done.status, (tmp_path / "a.py").read_bytes()) == (1, WRONG)
    run(["git", "apply"], tmp_path, stdin=done.out)
    assert (tmp_path / "a.py").read_bytes() == ADDED


def test_a_broken_file_is_named_and_the_others_are_fixed(tmp_path):
    write(tmp_path, {"a.py": WRONG, "b.py": "def f(:"})
    done = command(tmp_path, "fix")
    assert (done.status, (tmp_path / "a.py").read_bytes()) == (1, RIGHT)
    assert "b.py:1: Left: it cannot be checked" in done.out


def test_what_is_silenced_stays(tmp_path):
    silenced = WRONG.replace(b"read\r", b"read  # noqa: SFX101\r")
    write(tmp_path, {"a.py": silenced})
    assert command(tmp_path, "fix").status == 0
    assert (tmp_path / "a.py").read_bytes() == silenced


def test_what_the_baseline_accepts_stays(tmp_path):
    settings = '[tool.flake8-effects]\nbaseline = "accepted.json"\n'
    write(tmp_path, {"a.py": WRONG, "pyproject.toml": settings})
    assert command(tmp_path, "check", "--write-baseline").status == 0
    assert command(tmp_path, "fix").status == 0
    assert (tmp_path / "a.py").read_bytes() == WRONG
    write(tmp_path, {"accepted.json": "{"})
    assert command(tmp_path, "fix", "--add").status == 2
    assert (tmp_path / "a.py").read_bytes() == WRONG


def test_a_result_that_would_bring_a_new_finding_is_not_written(tmp_path):
    text = b"""import os
from flake8_effects import side_effect
reads = side_effect("read_only")
@reads
def f(p):  # effects: read_only
    os.remove(p)
"""
    write(tmp_path, {"a.py": text})
    done = command(tmp_path, "fix")
    assert (done.status, (tmp_path / "a.py").read_bytes()) == (2, text)
    assert "would give SFX301" in done.out


def test_a_missing_path_changes_no_file(tmp_path):
    write(tmp_path, {"a.py": WRONG})
    done = command(tmp_path, "fix", "a.py", "gone.py")
    assert (done.status, (tmp_path / "a.py").read_bytes()) == (2, WRONG)
    assert "gone.py" in done.err
