"""Whether text is valid in some version of Python. Call these inside `run_deep`."""

import sys
import warnings
from functools import lru_cache

from flake8_effects.syntax.guard import check_part, is_shallow
from flake8_effects.syntax.limits import TERMS
from flake8_effects.syntax.scanner import Scan


def check_size(part: str) -> None:
    """Python's parser needs the limits too: a long dotted import takes it quadratic memory."""
    if len(part) > TERMS.value:
        _check_long(part)


@lru_cache(16)  # An editor sends the same parts with each keystroke.
def _check_long(part: str) -> None:
    check_part(Scan(part))


def check_syntax(part: str) -> None:
    """Raise SourceError unless a function or an outline is valid."""
    scan = Scan(part + "\n")
    if not is_accepted(scan):
        from flake8_effects.syntax.parser import parse

        parse(scan, scan.code())


def is_accepted(scan: Scan) -> bool:
    """Whether LibCST's grammar or the running Python takes the text as it is."""
    # The grammar is the quicker of the two, but not by enough to pay for importing LibCST.
    if "libcst" in sys.modules:
        return _grammar_accepts(scan) or _python_accepts(scan.text)
    return _python_accepts(scan.text) or _grammar_accepts(scan)


def _grammar_accepts(scan: Scan) -> bool:
    from flake8_effects.syntax.parser import passes_grammar

    return _suits_grammar(scan.skeleton) and passes_grammar(scan.text)


def _suits_grammar(skeleton: str) -> bool:
    """LibCST judges tabs, letters outside ASCII and a last backslash only as it builds nodes."""
    is_plain = skeleton.isascii() and "\t" not in skeleton and skeleton.rstrip()[-1:] != "\\"
    return is_plain and is_shallow(skeleton)


def _python_accepts(text: str) -> bool:
    # The same parser as `ast.parse`, at half the cost: it builds no Python objects for the tree.
    import symtable

    with warnings.catch_warnings(action="ignore"):
        try:
            symtable.symtable(text, "<source>", "exec")
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
    return True
