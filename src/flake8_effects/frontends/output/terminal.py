"""Colour, progress, and text that cannot disturb a terminal."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from flake8_effects.engine.workspace import Progress

_COLOURS = {"bold": "1", "dim": "2", "red": "1;31", "green": "1;32", "yellow": "1;33"}
_COLOURS |= {"blue": "1;34", "cyan": "1;36"}
_PROGRESS_EVERY_S = 0.4
_CLEAR_LINE = "\r\x1b[K"


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


class Paint:
    """Colours text where a person will see it."""

    def __init__(self, stream: TextIO) -> None:
        self._is_on = _is_terminal(stream) and not os.environ.get("NO_COLOR")

    def __call__(self, colour: str, text: str) -> str:
        return f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m" if self._is_on and text else text


def section(heading: str, rows: list[str], paint: Paint) -> list[str]:
    return [paint("bold", heading), *(f"  {row}" for row in rows), ""] if rows else []


@contextmanager
def progress(doing: str) -> Iterator[Progress | None]:
    """Shows a line on stderr once the work has taken a while, and wipes it afterwards."""
    if not _is_terminal(sys.stderr):
        yield None
        return
    ticker = _Ticker(doing)
    ticker.start()
    try:
        yield ticker.update
    finally:
        ticker.finished.set()
        ticker.join()


class _Ticker(threading.Thread):
    """Draws by the clock, because finding the tools comes before the first file is done."""

    def __init__(self, doing: str) -> None:
        super().__init__(daemon=True)
        self.finished = threading.Event()
        self._doing = doing
        self._state = "reading the project"

    def update(self, done: int, total: int) -> None:
        self._state = f"{done} of {total} files"

    def run(self) -> None:
        ticks = 0
        while not self.finished.wait(_PROGRESS_EVERY_S):
            ticks += 1
            self._draw(f"{self._doing}: {self._state}{'.' * (ticks % 4)}")
        if ticks:
            self._draw("")

    def _draw(self, text: str) -> None:
        with suppress(OSError):  # unbuffered, so that a forked worker inherits no held lock
            os.write(sys.stderr.fileno(), (_CLEAR_LINE + text).encode())
