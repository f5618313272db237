"""An outline or one function to forms. LibCST is imported on the first call."""

import gc
from typing import Any

from flake8_effects.syntax.cursor import Cursor
from flake8_effects.syntax.errors import SourceError
from flake8_effects.syntax.forms import Form, Function, line_of
from flake8_effects.syntax.limits import NESTING, run_deep
from flake8_effects.syntax.scanner import Scan, standalone


def lower_outline(outline: str) -> list[Form]:
    """The statements of a layout's outline, with a "stub" for each outermost function."""
    return run_deep(_lower, outline, 1, True)


def lower_unit(text: str) -> Function:
    """The function in a unit's text. Line 1 is the text's first line."""
    module, first_line = standalone(text)
    forms = run_deep(_lower, module, first_line, False)
    if first_line < 1:
        forms = forms[0][2][0][1] if len(forms) == 1 and forms[0][0] == "if" else []
    if len(forms) != 1 or forms[0][0] != "def":
        raise SourceError("invalid syntax: expected one function")
    function: Function = forms[0][2]
    return function


def _lower(text: str, first_line: int, in_outline: bool) -> list[Form]:
    # A tree is many objects and no cycles: collecting while it grows only costs time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        forms = _visit(Scan(text + "\n"), first_line, in_outline)
    finally:
        if collecting:
            gc.enable()
    for form in forms:
        _check_nesting(form)
    return forms


def _visit(scan: Scan, first_line: int, in_outline: bool) -> list[Form]:
    # Importing these registers their handlers.
    from flake8_effects.syntax import blocks, statements, strings  # noqa: F401
    from flake8_effects.syntax.parser import parse_valid
    from flake8_effects.syntax.visitor import Visitor

    code = scan.code()
    try:
        module = parse_valid(scan, code)
    except SourceError as error:
        raise SourceError(error.cause, max(error.line + first_line - 1, 1)) from None
    visitor = Visitor(Cursor(code, scan.effects_comments(), first_line), in_outline)
    try:
        return visitor.block(module)
    except RecursionError:
        raise NESTING.error(max(line_of(visitor.statement_at), 1)) from None
    except Exception as error:  # Such as a node from a newer LibCST: unproven, not a crash.
        cause = f"its syntax is not supported ({type(error).__name__}: {error})"[:200]
        raise SourceError(cause, max(line_of(visitor.statement_at), 1)) from error


def _check_nesting(statement: Form) -> None:
    level: list[Any] = [statement]
    for _ in range(NESTING.value):
        level = gc.get_referents(*level)  # the contents of its lists and dicts, gathered in C
        if not level:
            return
    if any(type(child) in (list, dict) for child in level):
        raise NESTING.error(max(line_of(statement[1]), 1))
