"""What Cypher text does. The words are in data/cypher.toml."""

import re
from collections.abc import Iterator
from itertools import groupby

from flake8_effects.catalog.holes import CHOSEN, SPLAT, TEXT, has_holes
from flake8_effects.catalog.statements import (
    MUTATIONS,
    Finding,
    behaviours,
    target,
    token_at,
    with_run_time_text,
)
from flake8_effects.catalog.words import look_up, word_list, word_table
from flake8_effects.results import Access, Behaviour

_TOKEN = re.compile(
    r"(?P<comment>//[^\r\n]*+|/\*.*?\*/|\ufeff)"
    r"""|(?P<string>'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|`[^`]*+`)"""
    r"""|(?P<unclosed>(?:['"`]|/\*).*)"""
    r"|\$?\w++(?:\.\w++)*+|\S",
    re.DOTALL,
)
_RUNTIME = Finding("runtime", "run-time Cypher")
_ACCESS: dict[str, Access] = {
    **dict.fromkeys(("write", "overwrite", "alter", "create-if-missing"), "write"),
    "read": "read",
    "delete": "delete",
}


def classify_cypher(text: str, *, server: bool, read_only: bool) -> list[Behaviour]:
    text = text.replace(SPLAT, TEXT)
    matches = [match for match in _TOKEN.finditer(text) if match.lastgroup != "comment"]
    tokens = ["'" if match.lastgroup else match[0] for match in matches]
    statements = (list(group) for is_end, group in groupby(tokens, ";".__eq__) if not is_end)
    findings = [each for tokens in statements for each in _on_labels(tokens)]
    has_text = TEXT in text or CHOSEN in text
    findings = with_run_time_text(findings) if has_text else findings
    if not any(each.does in (*MUTATIONS, "runtime") for each in findings):
        if has_text:
            findings.append(Finding("probably-read", "Cypher with run-time text"))
        elif matches and matches[-1].lastgroup == "unclosed":
            findings.append(Finding("probably-read", "Cypher that cannot be parsed"))
    return behaviours(findings, server=server, read_only=read_only)


def _on_labels(tokens: list[str]) -> Iterator[Finding]:
    """Labels and relationship types stand for tables. A change may touch any that is named."""
    labels = list(dict.fromkeys(_labels(tokens)))
    touched = {
        access: tuple(target(label, access) for label in labels or [""] * (access != "read"))
        for access in set(_ACCESS.values())
    }
    for finding in dict.fromkeys(_statement([token.replace(CHOSEN, TEXT) for token in tokens])):
        access = _ACCESS.get(finding.does)
        yield finding._replace(targets=touched[access]) if access else finding


def _labels(tokens: list[str]) -> Iterator[str]:
    opened: list[str] = []
    for index, token in enumerate(tokens):
        if token in ("(", "[", "{"):
            opened.append(token)
        elif token in (")", "]", "}") and opened:
            opened.pop()
        elif token == ":" and opened[-1:] in (["("], ["["]):
            name = token_at(tokens, index + 1)
            yield name if name.isidentifier() or name == CHOSEN else ""


def _statement(tokens: list[str]) -> Iterator[Finding]:
    words = [token.upper() for token in tokens]
    start = _after_options(words)
    verb = token_at(words, start)
    if "EXPLAIN" in words[:start]:
        yield Finding("read", "EXPLAIN")
        return
    if has_holes(verb):
        yield _RUNTIME
    elif does := word_table("cypher", "statements").get(verb):
        yield Finding(does, verb)
    elif verb not in word_table("cypher", "clauses"):
        yield Finding("runtime", "Cypher that is not known")
    is_repeatable = _assigns_constants(words)
    for index in range(start, len(words)):
        if words[index] == "CALL" and _is_keyword(words, index):
            yield _call(tokens[index + 1 : index + 3])
        elif words[index] in word_table("cypher", "clauses") and _is_keyword(words, index):
            yield _clause(words[index : index + 8], is_repeatable)


def _after_options(words: list[str]) -> int:
    """Skips such as `PROFILE CYPHER 5 runtime=slotted`, and `USE graph`."""
    index = 0
    while True:
        word = token_at(words, index)
        if token_at(words, index + 1) == "=":
            index += 3
        elif word == "USE" and token_at(words, index + 2) not in ("", "(", "-"):
            index += 2
        elif word in ("EXPLAIN", "PROFILE", "CYPHER") or word[:1].isdigit():
            index += 1
        else:
            return index


def _is_keyword(words: list[str], index: int) -> bool:
    """Cypher reserves no word: a label, a key or a variable may be spelt like a clause."""
    before, after = token_at(words, index - 1), token_at(words, index + 1)
    return (
        bool(after)
        and before not in word_list("cypher", "before-a-name")
        and after not in word_list("cypher", "after-a-name")
    )


def _assigns_constants(words: list[str]) -> bool:
    """Whether each `SET` gives a literal or a parameter, so that a second run changes nothing."""
    start = words.index("SET") if "SET" in words else len(words)
    for index in (i for i in range(start, len(words)) if words[i] == "="):
        value, after = token_at(words, index + 1), token_at(words, index + 2)
        is_constant = value[:1] in "$'0123456789" or value in ("TRUE", "FALSE", "NULL")
        if not is_constant or not (after in ("", ",") or after.isalpha()):
            return False
    return "LIMIT" not in words


def _clause(head: list[str], is_repeatable: bool) -> Finding:
    is_schema = head[0] == "CREATE" and not {"INDEX", "CONSTRAINT"}.isdisjoint(head[1:3])
    if is_schema and "IF NOT EXISTS" in " ".join(head):
        return Finding("create-if-missing", "CREATE IF NOT EXISTS")
    if head[:3] == ["CREATE", "OR", "REPLACE"]:
        return Finding("overwrite", "CREATE")
    if head[0] == "SET" and not is_repeatable:
        return Finding("alter", "SET")
    return Finding(word_table("cypher", "clauses")[head[0]], head[0])


def _call(following: list[str]) -> Finding:
    name, after = following[0], token_at(following, 1)
    if name == "{" and has_holes(after):
        return _RUNTIME
    if name in ("{", "("):  # a subquery, whose clauses are read like the others
        return Finding("read", "CALL")
    is_whole = after != "." and not has_holes(after)
    does = look_up(word_table("cypher", "procedures"), name.lower())
    if does == "read" and not is_whole:
        does = "probably-read"
    return Finding(does or "runtime", f"CALL {name}")
