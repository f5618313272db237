"""One text that stands for all the variants of a query with optional clauses."""

import re

from flake8_effects.catalog.holes import OPERAND

_QUERY = re.compile(r"\s*(?:select|with)\s", re.IGNORECASE)
_STRING = re.compile(r"'[^'\\]*'")
# Names, numbers, placeholders and operators. With no comment, quote or semicolon, none hides more.
_PLAIN = re.compile(rf"(?:[\w\s.,=<>!?:%$*+|(){OPERAND}]|-(?!-))*")
_MAY_ACT = re.compile(
    r"\b(?:into|for|lock|insert|update|delete|merge|replace|next|procedure|exec|execute|drop|alter"
    r"|create|truncate|grant|revoke|deny|set|use|kill|shutdown|backup|restore|dbcc|nextval)\b"
    r"|\b(?!(?:and|or|not|in|exists|where|on|by|having|any|all|lower|upper|date|coalesce|count)\b)"
    r"\w+\s*\(|\.\s*\w+\s*\(",
    re.IGNORECASE,
)


def common_query(texts: list[str], start: str) -> str:
    """`start` and an operand, if all that follows it in each text only filters or orders rows."""
    if not _QUERY.match(start):
        return ""
    start = start[: max(start.rfind(" "), start.rfind("\n"))]
    if _STRING.sub("", start).count("'") or start.count('"') % 2 or "--" in start or "/*" in start:
        return ""
    # The last word of the start may be a function's name.
    tails = [_STRING.sub("?", text[len(start) :]) for text in texts]
    last = start.split()[-1]
    if all(_PLAIN.fullmatch(tail) and not _MAY_ACT.search(last + tail) for tail in tails):
        return f"{start} {OPERAND}"
    return ""
