"""What Cypher text does. The words are in data/cypher.toml."""

import re
from collections.abc import Iterator
from itertools import groupby

from flake8_effects.catalog.holes import SPLAT, TEXT, has_holes
from flake8_effects.catalog.statements import MUTATIONS, Finding, behaviours, token_at
from flake8_effects.catalog.words import look_up, word_list, word_table
from flake8_effects.results import Behaviour

_TOKEN = re.compile(
    r"(?P<comment>//[^\r\n]*+|/\*.*?\*/|\ufeff)"
    r"""|(?P<string>'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|`[^`]*+`)"""
    r"""|(?P<unclosed>(?:['"`]|/\*).*)"""
    r"|\$?\w++(?:\.\w++)*+|\S",
    re.DOTALL,
)
_RUNTIME = Finding("runtime", "run-time Cypher")


def classify_cypher(text: str, *, server: bool, read_only: bool) -> list[Behaviour]:
    text = text.replace(SPLAT, TEXT)
    matches = [match for match in _TOKEN.finditer(text) if match.lastgroup != "comment"]
    tokens = ["'" if match.lastgroup else match[0] for match in matches]
    statements = (list(group) for is_end, group in groupby(tokens, ";".__eq__) if not is_end)
    findings = [finding for statement in statements for finding in _statement(statement)]
    if not any(each.does in (*MUTATIONS, "runtime") for each in findings):
        if TEXT in text:
            findings.append(Finding("probably-read", "Cypher with run-time text"))
        elif matches and matches[-1].lastgroup == "unclosed":
            findings.append(Finding("probably-read", "Cypher that cannot be parsed"))
    return behaviours(findings, server=server, read_only=read_only)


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
    for index in range(start, len(words)):
        if words[index] == "CALL" and _is_keyword(words, index):
            yield _call(tokens[index + 1 : index + 3])
        elif words[index] in word_table("cypher", "clauses") and _is_keyword(words, index):
            yield _clause(words[index : index + 8])


def _after_options(words: list[str]) -> int:
    """Skips such as `PROFILE CYPHER 5 runtime=slotted`."""
    index = 0
    while True:
        word = token_at(words, index)
        if token_at(words, index + 1) == "=":
            index += 3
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


def _clause(head: list[str]) -> Finding:
    is_schema = head[0] == "CREATE" and not {"INDEX", "CONSTRAINT"}.isdisjoint(head[1:3])
    if is_schema and "IF NOT EXISTS" in " ".join(head):
        return Finding("housekeeping", "CREATE IF NOT EXISTS")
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
