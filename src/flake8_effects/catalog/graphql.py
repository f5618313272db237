"""Tells a GraphQL document from other text, and says what its operations do."""

import re
from itertools import dropwhile
from typing import NamedTuple

from flake8_effects.catalog.holes import has_holes
from flake8_effects.catalog.names import method_says, says_it_alters
from flake8_effects.catalog.remote import runtime_request
from flake8_effects.catalog.statements import behaviour, token_at
from flake8_effects.results import Behaviour

_KINDS = ("query", "mutation", "subscription", "fragment")
_TOKEN = re.compile(
    r'(?P<skipped>#[^\r\n]*+|[,\ufeff])|"""(?:\\"""|.)*?(?:"""|\Z)|"(?:[^"\\]++|\\.)*+"?|\w++|\S',
    re.DOTALL,
)


class Operation(NamedTuple):
    kind: str  # "query", "mutation" or "subscription"
    name: str
    fields: tuple[str, ...]  # those that it selects at the top


def operations(text: str) -> list[Operation]:
    """Empty where the text is not GraphQL, or where only holes could be its operations."""
    tokens = [match[0] for match in _TOKEN.finditer(text) if not match.lastgroup]
    found = []
    head: list[str] = []  # the definition's words before its selections, outside any bracket
    depth = 0
    for index, token in enumerate(tokens):
        if depth == 0 and token == "{":
            operation = _operation(head, _selection(tokens, index + 1))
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


def _selection(tokens: list[str], start: int) -> list[str]:
    """The tokens of a selection that are outside any further bracket."""
    found, depth = [], 0
    for index in range(start, len(tokens)):
        token = tokens[index]
        depth += (token in ("{", "(")) - (token in ("}", ")"))
        if depth < 0:
            break
        if depth == 0 and token not in ("}", ")"):
            found.append(token)
    return found


def _operation(head: list[str], selection: list[str]) -> Operation | None:
    first, second = token_at(selection, 0), token_at(selection, 1)
    if head:
        head = list(dropwhile(has_holes, head))  # such as fragments that were put in front
        if token_at(head, 0) not in _KINDS:
            return None
    # Bare braces are also JSON, and the selectors of PromQL and LogQL: `{job="api"}`.
    if not head and (not (first.isidentifier() or first == ".") or second in ("=", "!")):
        return None
    fields = [
        token
        for index, token in enumerate(selection)
        if ":" not in (token, token_at(selection, index + 1))  # an alias is the client's word
        and "@" not in (token, token_at(selection, index - 1))
    ]
    return Operation(head[0] if head else "query", token_at(head, 1), tuple(fields))


def classify_graphql(found: list[Operation], *, is_constant: bool) -> Behaviour:
    """What the operations of a document do. With none, the document is known only at run time."""
    if not found:
        return runtime_request("run-time GraphQL")
    mutations = [each for each in found if each.kind == "mutation"]
    fields = [field for each in mutations for field in each.fields]
    if "destroys" in map(method_says, fields):
        return behaviour("delete-remote", "GraphQL mutation")
    if mutations:
        # A hole or a fragment among its fields may be any of them.
        alters = any(says_it_alters(field) or not field.isidentifier() for field in fields)
        return behaviour("alter-remote" if alters else "send", "GraphQL mutation")
    if is_constant and all(each.kind == "query" for each in found):
        return behaviour("fetch", "GraphQL query")
    return behaviour("probably-fetch", f"GraphQL {found[0].kind}")
