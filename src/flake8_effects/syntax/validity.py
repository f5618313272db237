"""Whether text is valid Python, asking LibCST only about what the running Python rejects."""

import symtable
import warnings

from flake8_effects.syntax.guard import check_part
from flake8_effects.syntax.limits import TERMS
from flake8_effects.syntax.scanner import Scan


def check_size(part: str) -> None:
    """Python's parser needs the limits too: a long dotted import takes it quadratic memory."""
    if len(part) > TERMS.value:
        check_part(Scan(part))


def check_syntax(part: str) -> None:
    """Raise SourceError unless a function or an outline is valid in some version of Python."""
    if not python_accepts(part):
        from flake8_effects.syntax.parser import parse

        scan = Scan(part + "\n")
        parse(scan, scan.code())


def python_accepts(text: str) -> bool:
    # The same parser as `ast.parse`, at half the cost: it builds no Python objects for the tree.
    with warnings.catch_warnings(action="ignore"):
        try:
            symtable.symtable(text, "<source>", "exec")
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
    return True
