"""What SQL text does. The words are in data/sql.toml."""

import re
from collections.abc import Callable, Iterator, Sequence

from flake8_effects.catalog.holes import CHOSEN, SPLAT, TEXT, has_holes
from flake8_effects.catalog.sql_changes import Changes, only_defines
from flake8_effects.catalog.sql_functions import functions_called
from flake8_effects.catalog.sql_tables import name_at, tables_read
from flake8_effects.catalog.sql_tokens import (
    MYSQL,
    POSTGRES,
    SQLITE,
    Dialect,
    Token,
    outside_brackets,
    read_script,
)
from flake8_effects.catalog.statements import (
    MUTATIONS,
    Connection,
    Finding,
    behaviours,
    target,
    token_at,
    with_run_time_text,
)
from flake8_effects.catalog.words import word_list, word_table
from flake8_effects.results import Behaviour

_QUERIES = ("SELECT", "VALUES", "TABLE", "FROM")
_UNKNOWN_STATEMENT = Finding("runtime", "SQL that is not known")
_RUNTIME_STATEMENT = Finding("runtime", "run-time SQL")
_ANY_CONNECTION = Connection()
_READ_ONLY_MODE = re.compile(
    r"\A\s*(begin|start|set|pragma)\s[^;]{0,200}?"
    r"(\bread\s+only\b|(query_only|read_?only)\s*(=|to\b|\()\s*'?(on|true|1)\b)",
    re.IGNORECASE,
)


def classify_sql(
    text: str, *, server: bool, read_only: bool, connection: Connection = _ANY_CONNECTION
) -> list[Behaviour]:
    text = text.replace(SPLAT, TEXT)
    dialects = (POSTGRES, MYSQL) if server else (SQLITE, POSTGRES)
    findings = _in_any_dialect(text, dialects, connection.dialect)
    is_writing = any(each.does in (*MUTATIONS, "runtime") for each in findings)
    if is_writing or read_only or not connection.is_shared:
        findings = [f._replace(does="read") if f.does == "settle" else f for f in findings]
    if TEXT in text or CHOSEN in text:
        verb = findings[0].detail if findings else "SQL"
        findings = with_run_time_text(findings)
        if not is_writing:
            findings.append(Finding("probably-read", f"{verb} with run-time text"))
    return behaviours(findings, server=server, read_only=read_only)


def forbids_writes(text: str) -> bool:
    """Whether it puts its connection or its transaction into read-only mode."""
    return bool(_READ_ONLY_MODE.search(text))


def _in_any_dialect(text: str, dialects: tuple[Dialect, Dialect], engine: str) -> list[Finding]:
    """Dialects differ on where strings and comments end. A doubt neither accuses nor verifies."""
    differ = any(mark in text for mark in ("\\", "#", "/*"))
    readings = [_read(text, dialect, engine) for dialect in dialects[: 2 if differ else 1]]
    valid = [findings for findings, is_valid in readings if is_valid]
    if not valid:
        return [*readings[0][0], Finding("probably-read", "SQL that cannot be parsed")]
    kinds = [{each.does for each in findings} for findings in valid]
    if kinds[0] == kinds[-1]:
        return valid[0]
    doubt = Finding("probably-read", "SQL whose meaning depends on the dialect")
    if all(kind.intersection(MUTATIONS) for kind in kinds):
        return [*valid[0], doubt]
    if all("runtime" in kind for kind in kinds):
        return [each for each in valid[0] if each.does == "runtime"]
    return [doubt]


def _read(text: str, dialect: Dialect, engine: str) -> tuple[list[Finding], bool]:
    """The findings, and whether the text makes sense in this dialect."""
    script = read_script(text, dialect)
    changes = Changes(dialect.temporary_schema)
    findings = [f for tokens in script.statements for f in _statement(tokens, changes, engine)]
    return findings, script.complete and _UNKNOWN_STATEMENT not in findings


def _statement(tokens: Sequence[Token], changes: Changes, engine: str) -> Iterator[Finding]:
    tokens = _what_runs(tokens)
    tokens = tokens[next((i for i, token in enumerate(tokens) if token not in "({"), 0) :]
    verb = tokens[0]
    opening = _opening(tokens)
    if has_holes(verb):
        yield _RUNTIME_STATEMENT
    elif opening:
        yield opening
    elif verb in _BY_VERB:
        yield from _BY_VERB[verb](tokens)
    elif verb not in word_table("sql", "changes"):
        yield _UNKNOWN_STATEMENT
    if verb not in word_list("sql", "runs-nothing") and tokens[:2] != ["ALTER", "SESSION"]:
        yield from changes.within(tokens)
    evaluated = _evaluated(tokens)
    yield from functions_called(evaluated, engine)
    if (evaluated or verb in ("DESCRIBE", "DESC")) and (tables := tables_read(evaluated or tokens)):
        yield Finding("read", "SELECT", tables)


def _opening(tokens: Sequence[Token]) -> Finding | None:
    """What the first two words say, or else the first."""
    statements = word_table("sql", "statements")
    verb, second = tokens[0], token_at(tokens, 1)
    if does := statements.get(f"{verb}_{second}"):
        detail = verb if does == "read" else f"{verb} {second}"
    elif does := statements.get(verb):
        detail = verb
    else:
        return None
    if does not in MUTATIONS:
        return Finding(does, detail)
    if verb == "VACUUM" and "INTO" in tokens[:-1]:
        path = tokens[-1].written if tokens[-1] == "'" else ""
        return Finding("write", verb, (target(path, "write", "file"),))
    name = name_at(tokens, tokens.index("TABLE") + 1)[0] if "TABLE" in tokens else ""
    return Finding(does, detail, (target(name, "delete" if does == "delete" else "write"),))


def _evaluated(tokens: Sequence[Token]) -> Sequence[Token]:
    """The part of a statement whose expressions are worked out now."""
    verb = tokens[0]
    if verb == "SHOW" and "WHERE" in tokens:
        return tokens[tokens.index("WHERE") :]
    if verb in word_list("sql", "runs-nothing") or only_defines(tokens):
        return []
    if verb in ("CREATE", "ALTER"):  # elsewhere its brackets list columns and size types
        outside = (i for i, token in enumerate(tokens) if token == "AS")
        starts = (i for i in outside if token_at(tokens, i + 1) in (*_QUERIES, "WITH", "("))
        return tokens[next(starts, len(tokens)) + 1 :]
    return tokens


def _what_runs(tokens: Sequence[Token]) -> Sequence[Token]:
    """`EXPLAIN ANALYZE` runs the statement that it explains, and `SET STATEMENT` that after it."""
    if tokens[:2] == ["SET", "STATEMENT"] and "FOR" in tokens[:-1]:
        tokens = tokens[tokens.index("FOR") + 1 :]
    if tokens[0] not in ("EXPLAIN", "DESCRIBE", "DESC"):
        return tokens
    starts = {*_QUERIES, "WITH", "DECLARE", "REFRESH", TEXT, *word_table("sql", "changes")}
    end = next((i for i, token in enumerate(tokens) if token in starts), 0)
    for index in range(end):
        is_off = tokens[index + 1].written.upper() in ("FALSE", "OFF", "0")
        if tokens[index].lstrip('"') in ("ANALYZE", "ANALYSE") and not is_off:
            return tokens[end:]
    return tokens


def _with(tokens: Sequence[Token]) -> Iterator[Finding]:
    outside = outside_brackets(tokens)
    verbs = {*_QUERIES, *word_table("sql", "changes")}
    is_open = TEXT in outside and verbs.isdisjoint(outside)
    yield _RUNTIME_STATEMENT if is_open else Finding("read", "SELECT")
    if "CALL" in outside or token_at(tokens, 1) in ("FUNCTION", "PROCEDURE"):
        yield Finding("probably-read", "WITH a routine")


def _set(tokens: Sequence[Token]) -> Iterator[Finding]:
    """A setting of this connection changes nothing that outlives it."""
    for index, token in enumerate(tokens):
        if token in word_list("sql", "lasting-settings") and tokens[index - 1] in (tokens[0], ","):
            yield Finding("overwrite", f"{tokens[0]} {token}")
            return
    yield Finding("read", tokens[0])


def _pragma(tokens: Sequence[Token]) -> Iterator[Finding]:
    rest = tokens[3:] if token_at(tokens, 2) == "." else tokens[1:]
    name = token_at(rest, 0).lstrip('"').lower()
    kind = word_table("sql", "pragmas").get(name)
    is_set = len(rest) > 1
    if kind in ("stored", "tuning"):
        does = "read" if not is_set else "overwrite" if kind == "stored" else "housekeeping"
    else:
        does = kind or "probably-read"
    yield Finding(does, f"PRAGMA {name}")


def _copy(tokens: Sequence[Token]) -> Iterator[Finding]:
    outside = outside_brackets(tokens)
    index = next((i for i, token in enumerate(outside) if token in ("TO", "FROM", "INTO")), 0)
    direction, place = outside[index], token_at(outside, index + 1)
    table = name_at(tokens, 2 if direction == "INTO" else 1)[0]
    if direction in ("FROM", "INTO"):
        does = "alter" if "OVERWRITE" in outside or "PURGE" in outside else "write"
        yield Finding(does, f"COPY {direction}", (target(table, "write"),))
    elif direction == "TO" and place != "PROGRAM":
        yield Finding("read", "COPY TO", (target(table, "read"),) if table else ())
        if place != "STDOUT":
            path = outside[index + 1].written if place else ""
            yield Finding("overwrite", "COPY TO", (target(path, "write", "file"),))
    if place == "PROGRAM" or direction not in ("TO", "FROM", "INTO"):
        yield Finding("runtime", "COPY")


def _extension(tokens: Sequence[Token]) -> Iterator[Finding]:
    """DuckDB's own extensions go by name. A path or a repository may hold any code."""
    name = tokens[1].written if len(tokens) == 2 else ""
    yield Finding("housekeeping" if name.isidentifier() else "probably-read", tokens[0])


def _begin(tokens: Sequence[Token]) -> Iterator[Finding]:
    """It may open a block, whose first statement follows with no semicolon."""
    words = word_list("sql", "transaction-words")
    yield Finding("read" if words.issuperset(tokens[1:]) else "probably-read", "BEGIN")


_BY_VERB: dict[str, Callable[[Sequence[Token]], Iterator[Finding]]] = {
    "WITH": _with,
    "SET": _set,
    "RESET": _set,
    "PRAGMA": _pragma,
    "COPY": _copy,
    "LOAD": _extension,
    "INSTALL": _extension,
    "BEGIN": _begin,
}
