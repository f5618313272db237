"""An outline or one function to forms. LibCST is imported on the first call."""

import gc
from contextlib import suppress

import msgspec

from flake8_effects.syntax.cursor import Cursor
from flake8_effects.syntax.errors import SourceError
from flake8_effects.syntax.forms import Branch, Def, Function, If, Statement, line_of
from flake8_effects.syntax.limits import NESTING, run_deep
from flake8_effects.syntax.scanner import Scan, standalone


def lower_outline(outline: str) -> list[Statement]:
    """The statements of a layout's outline, with a Stub for each outermost function."""
    return run_deep(_lower, outline, 1, True)


def lower_unit(text: str) -> Function:
    """The function in a unit's text. Line 1 is the text's first line."""
    module, first_line = standalone(text)
    forms = run_deep(_lower, module, first_line, False)
    match forms:
        case [If(branches=[Branch(body=body), *_])] if first_line < 1:  # an indented unit's wrapper
            forms = body
    match forms:
        case [Def(function=function)]:
            return function
    raise SourceError("invalid syntax: expected one function")


def _lower(text: str, first_line: int, in_outline: bool) -> list[Statement]:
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


def _visit(scan: Scan, first_line: int, in_outline: bool) -> list[Statement]:
    from flake8_effects.syntax.front_end import FrontEnd
    from flake8_effects.syntax.parser import parse_valid

    code = scan.code()
    try:
        module = parse_valid(scan, code)
    except SourceError as error:
        raise SourceError(error.cause, max(error.line + first_line - 1, 1)) from None
    visitor = FrontEnd(Cursor(code, scan.effects_comments(), first_line), in_outline)
    try:
        module.visit(visitor)
    except RecursionError:
        raise NESTING.error(max(line_of(visitor.statement_at), 1)) from None
    except Exception as error:  # Such as a node from a newer LibCST: unproven, not a crash.
        cause = f"its syntax is not supported ({type(error).__name__}: {error})"[:200]
        raise SourceError(cause, max(line_of(visitor.statement_at), 1)) from error
    return visitor.statement_forms


def _check_nesting(statement: Statement) -> None:
    with suppress(RecursionError):
        level = [msgspec.to_builtins(statement)]
        for _ in range(NESTING.value + 1):
            level = gc.get_referents(*level)  # the contents of its containers, gathered in C
            if not level:
                return
    raise NESTING.error(max(line_of(statement.at), 1))
