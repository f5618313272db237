"""What SQL text does. The words are in data/sql.toml."""

from collections.abc import Callable, Iterator

from flake8_effects.catalog.holes import SPLAT, TEXT, has_holes
from flake8_effects.catalog.sql_changes import Changes
from flake8_effects.catalog.sql_tokens import MYSQL, POSTGRES, SQLITE, Dialect, is_name, read_script
from flake8_effects.catalog.statements import MUTATIONS, Finding, behaviours, token_at
from flake8_effects.catalog.words import look_up, word_list, word_table
from flake8_effects.results import Behaviour

_QUERIES = ("SELECT", "VALUES", "TABLE", "FROM")
_UNKNOWN_STATEMENT = Finding("runtime", "SQL that is not known")
_RUNTIME_STATEMENT = Finding("runtime", "run-time SQL")


def classify_sql(text: str, *, server: bool, read_only: bool) -> list[Behaviour]:
    text = text.replace(SPLAT, TEXT)
    findings = _in_any_dialect(text, (POSTGRES, MYSQL) if server else (SQLITE, POSTGRES))
    if TEXT in text and not any(each.does in (*MUTATIONS, "runtime") for each in findings):
        verb = findings[0].detail if findings else "SQL"
        findings.append(Finding("probably-read", f"{verb} with run-time text"))
    return behaviours(findings, server=server, read_only=read_only)


def _in_any_dialect(text: str, dialects: tuple[Dialect, Dialect]) -> list[Finding]:
    """Dialects differ on where strings and comments end. A doubt neither accuses nor verifies."""
    differ = any(mark in text for mark in ("\\", "#", "/*"))
    readings = [_read(text, dialect) for dialect in dialects[: 2 if differ else 1]]
    valid = [findings for findings, is_valid in readings if is_valid]
    if not valid:
        return [*readings[0][0], Finding("probably-read", "SQL that cannot be parsed")]
    kinds = [{each.does for each in findings} for findings in valid]
    if kinds[0] == kinds[-1] or all(kind.intersection(MUTATIONS) for kind in kinds):
        return valid[0]
    if all("runtime" in kind for kind in kinds):
        return [each for each in valid[0] if each.does == "runtime"]
    return [Finding("probably-read", "SQL whose meaning depends on the dialect")]


def _read(text: str, dialect: Dialect) -> tuple[list[Finding], bool]:
    """The findings, and whether the text makes sense in this dialect."""
    script = read_script(text, dialect)
    changes = Changes(dialect.temporary_schema)
    findings = [each for tokens in script.statements for each in _statement(tokens, changes)]
    return findings, script.complete and _UNKNOWN_STATEMENT not in findings


def _statement(tokens: list[str], changes: Changes) -> Iterator[Finding]:
    tokens = _without_analyze(tokens)
    tokens = tokens[next((i for i, token in enumerate(tokens) if token not in "({"), 0) :]
    verb = token_at(tokens, 0)
    if has_holes(verb):
        yield _RUNTIME_STATEMENT
    elif verb in _BY_VERB:
        yield _BY_VERB[verb](tokens)
    elif does := word_table("sql", "statements").get(verb):
        yield Finding(does, verb)
    elif verb not in word_table("sql", "changes"):
        yield _UNKNOWN_STATEMENT
    if verb not in word_list("sql", "runs-nothing"):
        yield from changes.within(tokens)
        yield from _functions(tokens)


def _without_analyze(tokens: list[str]) -> list[str]:
    """`EXPLAIN ANALYZE` runs the statement that it explains."""
    if tokens[0] not in ("EXPLAIN", "DESCRIBE", "DESC"):
        return tokens
    options = word_list("sql", "explain-options")
    end = next((i for i in range(1, len(tokens)) if tokens[i] not in options), 0)
    for index in range(end):
        is_off = tokens[index + 1] in ("FALSE", "OFF", "0")
        if tokens[index] in ("ANALYZE", "ANALYSE") and not is_off:
            return tokens[end:]
    return tokens


def _outside_brackets(tokens: list[str]) -> list[str]:
    outside, depth = [], 0
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if depth <= 0 and token != ")":
            outside.append(token)
    return outside


def _with(tokens: list[str]) -> Finding:
    outside = _outside_brackets(tokens)
    verbs = {*_QUERIES, *word_table("sql", "changes")}
    if TEXT in outside and verbs.isdisjoint(outside):
        return _RUNTIME_STATEMENT
    return Finding("read", "SELECT")


def _set(tokens: list[str]) -> Finding:
    """A setting of this connection changes nothing that outlives it."""
    for index, token in enumerate(tokens):
        if token in word_list("sql", "lasting-settings") and tokens[index - 1] in (tokens[0], ","):
            return Finding("overwrite", f"{tokens[0]} {token}")
    return Finding("read", tokens[0])


def _pragma(tokens: list[str]) -> Finding:
    rest = tokens[3:] if token_at(tokens, 2) == "." else tokens[1:]
    name = token_at(rest, 0).lstrip('"').lower()
    kind = word_table("sql", "pragmas").get(name)
    is_set = len(rest) > 1
    if kind in ("stored", "tuning"):
        does = "read" if not is_set else "overwrite" if kind == "stored" else "housekeeping"
    else:
        does = kind or "probably-read"
    return Finding(does, f"PRAGMA {name}")


def _copy(tokens: list[str]) -> Finding:
    outside = _outside_brackets(tokens)
    index = next((i for i, token in enumerate(outside) if token in ("TO", "FROM", "INTO")), 0)
    direction, place = outside[index], token_at(outside, index + 1)
    if direction in ("FROM", "INTO"):
        return Finding("write", f"COPY {direction}")
    if direction != "TO" or place == "PROGRAM":
        return Finding("runtime", "COPY")
    return Finding("read" if place == "STDOUT" else "overwrite", "COPY TO")


def _load(tokens: list[str]) -> Finding:
    if token_at(tokens, 1) in ("DATA", "XML"):
        return Finding("write", f"LOAD {tokens[1]}")
    return Finding("housekeeping", "LOAD")  # an extension


def _begin(tokens: list[str]) -> Finding:
    """It may open a block, whose first statement follows with no semicolon."""
    words = word_list("sql", "transaction-words")
    if all(token in words for token in tokens[1:]):
        return Finding("read", "BEGIN")
    return Finding("probably-read", "BEGIN")


_BY_VERB: dict[str, Callable[[list[str]], Finding]] = {
    "WITH": _with,
    "SET": _set,
    "RESET": _set,
    "PRAGMA": _pragma,
    "COPY": _copy,
    "LOAD": _load,
    "BEGIN": _begin,
}


def _functions(tokens: list[str]) -> Iterator[Finding]:
    """A query can call a function that writes, and so may any function that we do not know."""
    defines = tokens[0] in word_table("sql", "changes")  # brackets there also list columns
    for index, token in enumerate(tokens):
        before = token_at(tokens, index - 1)
        if (before, token) in ((".", "NEXTVAL"), ("NEXT", "VALUE")):
            yield Finding("write", "nextval()")
        if token_at(tokens, index + 1) != "(" or not is_name(token) or has_holes(token):
            continue
        if token in word_list("sql", "keywords") or before in word_list("sql", "before-columns"):
            continue
        name = token.lstrip('"').lower()
        does = look_up(word_table("sql", "functions"), name) or "probably-read"
        if does != "read" and not (defines and does == "probably-read"):
            yield Finding(does, f"{name}()")
