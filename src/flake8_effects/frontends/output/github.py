"""GitHub's own formats: the workflow commands that become annotations, and line fingerprints."""

import re
import struct
from collections import Counter
from operator import mul

from flake8_effects.frontends.output.terminal import printable
from flake8_effects.frontends.output.wording import place_text, shown_chain
from flake8_effects.results import Diagnostic
from flake8_effects.rules.messages import ShowPath, one_line

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})
_WINDOW = 100
_WORD = 2**64
_END_OF_FILE = 0xFFFF
_LINE_FEED = ord("\n")


def annotation(diagnostic: Diagnostic, show: ShowPath) -> str:
    properties = {
        "title": f"flake8-effects ({diagnostic.code})",
        "file": printable(show(diagnostic.path)),
        "line": str(diagnostic.line),
        "col": str(diagnostic.column + 1),
    }
    lines = [f"{diagnostic.code} {diagnostic.message}"]
    for step in shown_chain(diagnostic.causes[0], show) if diagnostic.causes else ():
        lines.append(f"  {place_text(step.path, step.line, show)}: {one_line(step.call)}")
    listed = ",".join(f"{key}={value.translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::error {listed}::" + "\n".join(lines).translate(_IN_MESSAGE)


def line_hashes(content: bytes) -> list[str]:
    """Each line's `primaryLocationLineHash`. `upload-sarif` warns of one that is not its own.

    That is a polynomial in 37 over the next 100 UTF-16 units, blanks aside, and then a count of
    the lines so far that have the same.
    """
    text = re.sub(r"\r\n?", "\n", content.decode(errors="replace"))
    encoded = re.sub(r"[ \t]+", "", text).encode("utf-16-le")
    units = (*struct.unpack(f"<{len(encoded) // 2}H", encoded), _END_OF_FILE)
    starts = [0, *(at + 1 for at, unit in enumerate(units) if unit == _LINE_FEED)]
    weights = [pow(37, power, _WORD) for power in reversed(range(_WINDOW))]
    seen: Counter[int] = Counter()
    hashes = []
    for start in starts:
        value = sum(map(mul, units[start : start + _WINDOW], weights)) % _WORD
        seen[value] += 1
        hashes.append(f"{value:x}:{seen[value]}")
    return hashes
