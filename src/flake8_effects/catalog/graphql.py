"""Finds the operations of a GraphQL document, and tells one from other text."""

import re
from itertools import dropwhile
from typing import NamedTuple

from flake8_effects.catalog.holes import has_holes
from flake8_effects.catalog.statements import token_at

_KINDS = ("query", "mutation", "subscription", "fragment")
_TOKEN = re.compile(
    r'(?P<skipped>#[^\r\n]*+|[,\ufeff])|"""(?:\\"""|.)*?(?:"""|\Z)|"(?:[^"\\]++|\\.)*+"?|\w++|\S',
    re.DOTALL,
)


class Operation(NamedTuple):
    kind: str  # "query", "mutation" or "subscription"
    name: str
    first_field: str


def operations(text: str) -> list[Operation]:
    """Empty where the text is not GraphQL, or where only holes could be its operations."""
    tokens = [match[0] for match in _TOKEN.finditer(text) if not match.lastgroup]
    found = []
    head: list[str] = []  # the definition's words before its selections, outside any bracket
    depth = 0
    for index, token in enumerate(tokens):
        if depth == 0 and token == "{":
            operation = _operation(head, tokens[index + 1 : index + 4])
            if operation is None:
                return []
            found.append(operation)
            head = []
        elif depth == 0 and token != "(":
            head.append(token)
        depth += (token in ("{", "(")) - (token in ("}", ")"))
    if not all(map(has_holes, head)) or (depth and not has_holes(text)):
        return []
    return [operation for operation in found if operation.kind != "fragment"]


def _operation(head: list[str], selection: list[str]) -> Operation | None:
    first, second = token_at(selection, 0), token_at(selection, 1)
    if head:
        head = list(dropwhile(has_holes, head))  # such as fragments that were put in front
        if token_at(head, 0) not in _KINDS:
            return None
    # Bare braces are also JSON, and the selectors of PromQL and LogQL: `{job="api"}`.
    if not head and (not (first.isidentifier() or first == ".") or second in ("=", "!")):
        return None
    field = token_at(selection, 2) if second == ":" else first
    return Operation(head[0] if head else "query", token_at(head, 1), field)
