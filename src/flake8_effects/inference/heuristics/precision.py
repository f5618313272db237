"""Which functions are not worth their exact arguments, going by their names."""

import re
from typing import Literal

from flake8_effects.catalog.housekeeping_names import is_logging_name, is_signing_in, is_tending
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.symbols.scopes import FunctionScope

_REPORTS = re.compile(r"error|exception|fail|raise|warn", re.IGNORECASE)
_DOES_MORE = re.compile(r"_(or|with|and|on)_")
_LONG_BODY = 12


def is_long(scope: FunctionScope) -> bool:
    return len(scope.statements) > _LONG_BODY


@memoised
def only_prepares(scope: FunctionScope) -> bool:
    return (is_signing_in(scope.name) or is_tending(scope.name)) and is_long(scope)


@memoised
def detail_wanted(scope: FunctionScope) -> Literal["types", "scalars", "all"]:
    """Functions that report or sign in are called with many details, and do the same for all."""
    if is_logging_name(scope.name) or is_signing_in(scope.name):
        return "types"
    builds_error = _REPORTS.search(scope.name) and not _DOES_MORE.search(scope.name)
    return "scalars" if builds_error else "all"
