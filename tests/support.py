"""Drives the real command, and real flake8, on projects written for a test."""

import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

REPOSITORY = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "flake8_effects"]


class Done(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        return json.loads(self.out)


def write(root, files):
    """Writes {relative path: text or bytes} under `root`, and returns it. Text is dedented."""
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(content, str)
        path.write_bytes(dedent(content).lstrip("\n").encode() if is_text else content)
    return root


def run(words, cwd, *, stdin="", env=None):
    """Runs a program, and fails the test if it shows a traceback."""
    done = subprocess.run(
        [str(word) for word in words],
        cwd=cwd,
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        env={**os.environ, **(env or {})},
        capture_output=True,
        timeout=600,
    )
    out, err = (each.decode(errors="surrogateescape") for each in (done.stdout, done.stderr))
    assert "Traceback (most recent call last)" not in err, err
    return Done(done.returncode, out, err)


def command(cwd, *words, **options):
    """`flake8-effects WORDS...`"""
    return run([*COMMAND, *words], cwd, **options)


def flake8(cwd, *words, **options):
    """`flake8 --select=SFX WORDS...`. A later `--select` wins."""
    return run([sys.executable, "-P", "-m", "flake8", "--select=SFX", *words], cwd, **options)
