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


MIXED = """import os


def double(number: int):
    return number * 2


def size(path: str):
    return os.path.getsize(path)


def drop(path: str):
    os.remove(path)


def unknown(path):
    return path.frobnicate()
"""


def test_only_what_is_speculatable_is_marked_and_tests_are_left_alone(tmp_path):
    tool = 'import fastmcp\n@fastmcp.FastMCP("a").tool()\ndef one():\n    return 1\n'
    write(tmp_path, {"a.py": MIXED, "tests/test_a.py": MIXED, "tests/test_b.py": tool})
    assert command(tmp_path, "fix", "--only-speculatable").status == 2
    assert command(tmp_path, "fix", "--add").out == "Nothing to write.\n"
    assert command(tmp_path, "fix", "--add", "--only-speculatable").status == 0
    marked = MIXED.replace("int):", "int):  # effects: pure")
    marked = marked.replace("size(path: str):", "size(path: str):  # effects: read_only")
    assert (tmp_path / "a.py").read_text() == marked
    assert (tmp_path / "tests" / "test_a.py").read_text() == MIXED
    assert command(tmp_path, "fix", "--add", "--only-speculatable").out == "Nothing to write.\n"


def test_a_tool_that_can_have_no_hints_gets_a_comment(tmp_path):
    source = (
        "import os\nimport mcp\nfrom langchain_core.tools import tool\n\n"
        "@tool\ndef drop(path: str):{}\n    os.remove(path)\n"
    )
    write(tmp_path, {"a.py": source.format("")})
    assert command(tmp_path, "fix", "--add").status == 0
    written = source.format("  # effects: destructive, mutates_local")
    assert (tmp_path / "a.py").read_text() == written


def test_claims_that_are_not_the_functions_own_are_left(tmp_path):
    files = {
        "bulk.py": "# effects: pure\nimport os\ndef drop(p):\n    os.remove(p)\n",
        "dry.py": "import os\ndef drop(p, dry):  # effects: read_only when dry\n    os.remove(p)\n",
        "cached.py": "import os\nfrom agno.tools import tool\n"
        "@tool(cache_results=True)\ndef drop(p):\n    os.remove(p)\n",
    }
    write(tmp_path, files)
    done = command(tmp_path, "fix")
    assert (done.status, done.out.splitlines()[-1]) == (1, "Nothing to write; left 3.")
    assert "declared by its module" in done.out


def test_a_correction_keeps_a_condition_beside_it(tmp_path):
    source = (
        "import os\ndef f(p, dry):  # effects: read_only when dry, {}\n    dry or os.remove(p)\n"
    )
    write(tmp_path, {"a.py": source.format("read_only")})
    assert command(tmp_path, "fix").status == 0
    assert (tmp_path / "a.py").read_text() == source.format("mutates_local")
