import os
import pty
import subprocess
import sys

import pytest
from samples import REPORT
from support import COMMAND, command, write

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends import cli
from flake8_effects.frontends.output import terminal


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "required: COMMAND"),
        (["chekc"], "invalid choice"),
        (["check", "missing.py"], "missing.py: No such file"),
        (["check", ""], "'': No such file"),
        (["infer", "missing"], "missing: No such file"),
        (["check", "--jobs=0"], "from 1 up"),
        (["check", "--ignore=SFX7"], "'SFX7' is not a code"),
        (["check", "--format=xml"], "invalid choice"),
    ],
)
def test_bad_usage(tmp_path, words, cause):
    done = command(tmp_path, *words)
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


def test_a_bad_setting(tmp_path):
    write(tmp_path, {"a.py": "", "pyproject.toml": "[tool.flake8-effects]\nmodel = []"})
    done = command(tmp_path, "check")
    assert done.status == 2
    assert "SFX002 pyproject.toml: unknown key 'model'" in done.err


@pytest.mark.parametrize("words", [["--version"], ["check", "--version"]])
def test_version(tmp_path, words):
    from importlib.metadata import version

    assert command(tmp_path, *words) == (0, f"flake8-effects {version('flake8-effects')}\n", "")


@pytest.mark.parametrize(
    ("error", "status", "said"),
    [
        (KeyboardInterrupt(), 130, ""),
        (KeyError("x"), 2, "flake8-effects: internal error (KeyError"),
    ],
)
def test_nothing_escapes(tmp_path, monkeypatch, capsys, error, status, said):
    def fail(*arguments, **options):
        raise error

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Workspace, "check", fail)
    assert cli.run(["check"]) == status
    out, err = capsys.readouterr()
    assert (out, err[: len(said) or None]) == ("", said)


def test_the_checked_code_is_not_imported(tmp_path):
    write(tmp_path, {"json.py": "raise SystemExit(9)\n"})
    assert command(tmp_path, "check").status == 0


def test_a_closed_pipe_is_quiet(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    root = write(tmp_path, REPORT)
    done = subprocess.run([*COMMAND, "check"], cwd=root, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (2, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize(
    "words", ["check", "check --format=sarif", "check --format=github", "infer"]
)
def test_odd_names_on_an_ascii_stream(tmp_path, words):
    text = "import os\ndef größe():  # effects: read\n    os.remove('x')\n"
    write(tmp_path, {os.fsdecode(b"\xff\x1b.py"): text})
    done = command(tmp_path, *words.split(), env={"PYTHONIOENCODING": "ascii"})
    assert done.status == int(words != "infer")
    assert done.out.isascii() and "\x1b" not in done.out
    assert "gr\\xf6" in done.out or "gr\\u00f6" in done.out


def read_terminal(screen):
    seen = b""
    with open(screen, "rb", buffering=0) as stream:
        try:
            while chunk := stream.read(4096):
                seen += chunk
        except OSError:  # how Linux says that the other end is closed
            pass
    return seen


@pytest.mark.parametrize(("env", "is_coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(tmp_path, env, is_coloured):
    screen, device = pty.openpty()
    env = {**os.environ, "TERM": "xterm", **env}
    with subprocess.Popen([*COMMAND, "check"], cwd=write(tmp_path, REPORT), stdout=device, env=env):
        os.close(device)
        seen = read_terminal(screen)
    assert b"SFX101" in seen
    assert (b"\x1b[" in seen) is is_coloured


def test_progress_is_drawn_and_wiped(monkeypatch):
    screen, device = pty.openpty()
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(terminal, "_PROGRESS_EVERY_S", 0.01)
    with open(device, "w") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stream)
        with terminal.progress("Checking") as update:
            update(3, 7)
            seen = b""
            while b"Checking: 3 of 7 files" not in seen:
                seen += os.read(screen, 4096)
    assert (seen + read_terminal(screen)).endswith(b"\r\x1b[K")
