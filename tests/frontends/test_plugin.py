import sys

import pytest
from flake8.api import legacy
from flake8.main.options import JobsArgument
from samples import HARMLESS_CHORES, REPORT, REPORT_FINDING, server
from support import command, flake8, run, write

from flake8_effects.engine.workspace import Workspace

WRITER = "import os\n\n\ndef f():  # effects: read\n    os.remove('x')\n"


def test_one_file_follows_its_imports(tmp_path):
    assert flake8(write(tmp_path, REPORT), "tools.py") == (1, REPORT_FINDING + "\n", "")


@pytest.mark.parametrize(
    ("words", "setting", "is_on"),
    [
        (["--select=SFX"], "", False),
        (["--select=SFX9"], "", True),
        (["--select=SFX903"], "", True),
        (["--extend-select=SFX90"], "", True),
        (["--extend-select=SFX9", "--extend-ignore=SFX903"], "", False),
        ([], 'extend-select = ["SFX9"]', True),
        ([], 'extend-select = ["SFX"]', False),
        (["--select=SFX9"], 'ignore = ["SFX903"]', False),
    ],
)
def test_opt_in_codes(tmp_path, words, setting, is_on):
    files = {"a.py": "def f():  # effects: mutates_local\n    return 1\n"}
    write(tmp_path, {**files, "pyproject.toml": f"[tool.flake8-effects]\n{setting}"})
    assert ("SFX903" in flake8(tmp_path, *words).out) is is_on


def test_it_is_on_without_any_selection(tmp_path):
    done = run([sys.executable, "-m", "flake8", "tools.py"], write(tmp_path, REPORT))
    assert done.out == REPORT_FINDING + "\n"


def test_check_reads_noqa_as_flake8_does(tmp_path):
    comments = ["", "# noqa", "# NOQA:SFX101", "# noqa: E501, SFX1", "# noqa: E501", "#noqa"]
    comments += ["# noqa:sfx101", "# noqa : E1", "# noqa: SFX102 SFX101", "# flake8: noqa"]
    files = {f"c{n}.py": WRITER.replace("read", f"read  {c}") for n, c in enumerate(comments)}
    files["whole.py"] = "  # flake8: noqa\n" + WRITER
    files["joined.py"] = WRITER.replace("f():  # effects: read", "f\\\n():  # effects: read # noqa")
    files["split.py"] = WRITER.replace("f():  # effects: read", "f(\n):  # effects: read # noqa")
    files["string.py"] = WRITER.replace(
        "():  # effects: read", "(a='''\n'''): # effects: read # noqa"
    )
    write(tmp_path, files)
    lines = flake8(tmp_path).out.replace("./", "")
    reported = [line.partition(".")[0] for line in lines.splitlines()]
    assert reported == ["c0", "c4", "c5", "c6", "c9", "split"]
    assert command(tmp_path, "check", "--format=concise").out == lines
    assert len(flake8(tmp_path, "--disable-noqa").out.splitlines()) == len(files)


def test_stdin_stands_in_for_the_file(tmp_path):
    write(tmp_path, REPORT)
    text = (tmp_path / "tools.py").read_text()
    named = ("-", "--stdin-display-name=tools.py")
    assert flake8(tmp_path, *named, stdin=text.replace("    tidy()", "    pass")).out == ""
    moved = flake8(tmp_path, *named, stdin=("\n" + text).replace("\n", "\r\n"))
    assert moved.out == REPORT_FINDING.replace(":4:", ":5:") + "\n"
    unsaved = flake8(tmp_path, "-", "--stdin-display-name=new.py", stdin=text)
    assert unsaved.out == REPORT_FINDING.replace("tools.py", "new.py") + "\n"
    assert (
        flake8(tmp_path, "-", stdin=text).out == REPORT_FINDING.replace("tools.py", "stdin") + "\n"
    )
    assert flake8(tmp_path, "tools.py").out == REPORT_FINDING + "\n"


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_workers_give_the_same_output(tmp_path, method):
    write(tmp_path, {**REPORT, **{f"w{n}.py": WRITER for n in range(4)}})
    write(tmp_path, {"slack.py": "def f():  # effects: write\n    return 1\n"})
    script = (
        f"import multiprocessing as m, sys; m.set_start_method({method!r});"
        "from flake8.main.cli import main; sys.exit(main())"
    )
    parallel = run([sys.executable, "-c", script, "-j2", "--select=SFX,SFX9"], tmp_path)
    assert parallel == flake8(tmp_path, "-j1", "--select=SFX,SFX9")
    assert len(parallel.out.splitlines()) == 6


def test_a_bad_setting_stands_on_line_one(tmp_path):
    write(tmp_path, {"a.py": "\nx = 1\n", "pyproject.toml": "[tool.flake8-effects]\nexclud = []"})
    done = flake8(tmp_path)
    assert done.out.startswith("./a.py:1:1: SFX002 pyproject.toml: unknown key 'exclud'")
    assert "'exclude'" in done.out


def test_a_bad_setting_above_a_project_is_not_silence(tmp_path):
    write(tmp_path, {"pyproject.toml": "[", "inner/pyproject.toml": "", "inner/a.py": WRITER})
    assert flake8(tmp_path).out.startswith("./inner/a.py:1:1: SFX002 pyproject.toml: invalid TOML")


def test_a_broken_import_is_no_syntax_error_here(tmp_path):
    write(tmp_path, {**REPORT, "chores.py": "def tidy(:\n"})
    (line,) = flake8(tmp_path, "--select=SFX,E9", "tools.py").out.splitlines()
    assert line.startswith("tools.py:4:1: SFX001 `report` is unproven: it needs chores.py")


def test_it_leaves_out_what_check_does_unless_named(tmp_path):
    settings = {"pyproject.toml": "[tool.flake8-effects]\nexclude = ['old']", ".gitignore": "out"}
    names = ["kept.py", "old/a.py", "out/a.py", "env/a.py"]
    write(tmp_path, {**settings, "env/pyvenv.cfg": "", **dict.fromkeys(names, WRITER)})
    assert flake8(tmp_path, "--format=%(path)s").out.split() == ["./kept.py"]
    named = flake8(tmp_path, "--format=%(path)s", "old", "out/a.py")
    assert named.out.split() == ["old/a.py", "out/a.py"]


def test_code_without_declarations_is_never_parsed_by_libcst(tmp_path):
    script = (
        "import sys; from flake8.main.cli import main; main(['-j1']);"
        "print([m for m in sys.modules if m.startswith(('libcst', 'flake8_effects.inference'))])"
    )
    write(tmp_path, {"chores.py": REPORT["chores.py"]})
    assert run([sys.executable, "-c", script], tmp_path).out == "[]\n"


@pytest.fixture
def guide(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, REPORT))
    return legacy.get_style_guide(select=["SFX"], jobs=JobsArgument("1"))


def printed(guide, files, capsysbinary):
    guide.check_files(files)
    return capsysbinary.readouterr().out.decode()


def test_a_long_lived_process_sees_edits(guide, tmp_path, capsysbinary):
    files = ["tools.py"]
    assert printed(guide, files, capsysbinary) == REPORT_FINDING + "\n"
    write(tmp_path, HARMLESS_CHORES)
    assert printed(guide, files, capsysbinary) == ""

    write(tmp_path, {"other.py": server(("look", "tidy()"), imports="from chores import tidy")})
    assert printed(guide, ["chores.py"], capsysbinary) == ""
    write(tmp_path, REPORT)
    assert "SFX111 `look`" in printed(guide, ["other.py"], capsysbinary)


def test_the_disk_is_walked_once_in_a_run(guide, tmp_path, monkeypatch):
    from flake8_effects.project import tree

    walks, walk = [], tree.project_files
    monkeypatch.setattr(tree, "project_files", lambda *a: walks.append(a) or walk(*a))
    write(tmp_path, {f"w{n}.py": WRITER for n in range(5)})
    assert guide.check_files(["."]).total_errors == 6
    assert len(walks) == 1


def test_an_internal_error_is_reported(guide, monkeypatch, capsysbinary):
    def fail(*arguments, **options):
        raise SyntaxError("boom")

    monkeypatch.setattr(Workspace, "check", fail)
    out = printed(guide, ["tools.py"], capsysbinary)
    assert out.startswith("tools.py:1:1: SFX001 tools.py cannot be checked: internal error (Syntax")
