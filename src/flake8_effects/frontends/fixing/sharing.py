"""Whether a call that registers a tool may register others too."""

import re

from flake8_effects.frontends.fixing.code import Call, Code
from flake8_effects.frontends.fixing.edits import CannotFix

_LOOP = re.compile(r"(?:async\s+)?(?:for|while)\b")
_FOR = re.compile(r"\bfor\b")
_OPENING = re.compile(r"[(\[{]")
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")
# With the first positional one, the arguments that say which tool is meant.
_IDENTITIES = ("name", "fn", "func", "function", "handler", "name_or_fn", "entrypoint")


def require_single_use(code: Code, call: Call) -> None:
    """Raises CannotFix."""
    statement = code.statement_at(call.start)
    blocks = [statement, *statement.parents]
    if any(_LOOP.match(code.skeleton, each.start) for each in blocks) or _is_repeated(code, call):
        raise CannotFix("it is registered in a loop, whose hints other tools may share")
    given = {p.lstrip("*") for each in blocks if code.is_def(each) for p in code.parameters(each)}
    if _identifying_names(code, call) & given - {"self", "cls"}:
        raise CannotFix("it is registered by a factory, whose hints other tools may share")


def _identifying_names(code: Code, call: Call) -> set[str]:
    """The whole chain counts, since `tool(...)(function)` names its function last."""
    return {
        name
        for link in code.calls(call.start)
        for index, item in enumerate(link.arguments.items if link.arguments else ())
        if (item.key in _IDENTITIES if item.key else index == 0)
        for name in _NAME.findall(code.skeleton, item.value, item.end)
    }


def _is_repeated(code: Code, call: Call) -> bool:
    """Whether a comprehension holds the call."""
    statement = code.statement_at(call.start)
    if not _FOR.search(code.skeleton, call.end, statement.end):
        return False
    return any(
        item.start <= call.start and _FOR.search(code.skeleton, call.end, item.end)
        for opening in _OPENING.finditer(code.skeleton, statement.start, call.start)
        for item in code.brackets(opening.start()).items
    )
