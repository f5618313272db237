"""Holds the database tables of the catalog against the engines and drivers themselves.

    python tests/references/databases.py [--write]

It needs `initdb`, `postgres`, `mysqld`, `redis-server` and `mongod` on `PATH` (conda-forge has
postgresql, pgvector, mysql-server, redis-server and mongodb), and the packages in databases.txt.
It starts its own empty servers. `--write` regenerates data/sql_builtins.toml.
"""

import argparse
import pkgutil
import re
import sqlite3
import sys
import textwrap
from contextlib import closing, suppress
from pathlib import Path

import database_servers as servers

from flake8_effects.catalog import builtin, words
from flake8_effects.catalog.library import Catalog

CATALOG = Catalog()
DRIVERS = (
    *("sqlite3", "aiosqlite", "asyncpg", "psycopg", "pgvector", "pymysql", "pymssql", "oracledb"),
    *("duckdb", "clickhouse_connect", "snowflake", "trino", "google", "elasticsearch", "neo4j"),
    *("pymongo", "redis", "sqlalchemy", "sqlglot", "django", "qdrant_client"),
)
BUILTINS = Path(words.__file__).with_name("data") / "sql_builtins.toml"
HEADER = "# Built-in functions that change nothing. Written by tests/references/databases.py.\n"

EXTENSIONS = ("citext", "fuzzystrmatch", "hstore", "ltree", "pg_trgm", "pgcrypto", "vector")
# PostgreSQL lets only a volatile function change the database. Those that stand behind an operator,
# a type or an aggregate are left out, since nobody calls them by name.
POSTGRES = """
SELECT proname FROM pg_proc p GROUP BY proname
HAVING bool_and(provolatile <> 'v') AND bool_or(
    NOT (proargtypes::oid[] || prorettype) && '{internal, cstring}'::regtype[]::oid[]
    AND coalesce(obj_description(p.oid, 'pg_proc'), '')
        !~ '^(implementation of|I/O|aggregate (transition|final|combine|inverse)|less-equal|hash)'
)"""
DUCKDB = """
SELECT function_name FROM duckdb_functions()
WHERE function_type IN ('scalar', 'aggregate', 'window', 'macro')
GROUP BY function_name HAVING NOT bool_or(coalesce(has_side_effects, false))"""
MYSQL = """
SELECT replace(topic.name, ' FUNCTION', '') FROM mysql.help_topic topic
JOIN mysql.help_category category USING (help_category_id)
WHERE category.name RLIKE 'Functions|Constructors|XML'
AND category.name NOT RLIKE 'Internal|Loadable|Locking'"""
CLICKHOUSE = """
SELECT name, is_aggregate FROM system.functions
WHERE origin = 'System' AND categories NOT IN ('AI', 'Internal', 'Time Series')
AND alias_to NOT LIKE 'ai%' AND name != 'chdb'"""
SQLITE_WITH_EFFECTS = {"load_extension", "fts3_tokenizer", "optimize", "fts5", "sqlite_log"}


def sqlite_functions():
    with closing(sqlite3.connect(":memory:")) as database:
        names = {name for (name,) in database.execute("SELECT name FROM pragma_function_list")}
    return sqlite3.sqlite_version, names - SQLITE_WITH_EFFECTS


def duckdb_functions():
    import duckdb

    return duckdb.__version__, {name for (name,) in duckdb.sql(DUCKDB).fetchall()}


def postgres_functions():
    with servers.postgres() as client:
        for extension in EXTENSIONS:
            client.execute(f"CREATE EXTENSION {extension}")
        [(version,)] = client.execute("SHOW server_version")
        return version, {name for (name,) in client.execute(POSTGRES)}


def mysql_functions():
    with servers.mysql() as client, client.cursor() as cursor:
        cursor.execute(MYSQL)
        return client.get_server_info(), {name for (name,) in cursor}


def clickhouse_functions():
    import chdb

    rows = [line.split() for line in str(chdb.query(CLICKHOUSE, "TSV")).splitlines() if line]
    aggregates = [name for name, is_aggregate in rows if is_aggregate == "1"]
    combined = {name + combinator for name in aggregates for combinator in ("If", "Merge")}
    return str(chdb.query("SELECT version()", "TSV")).strip(), combined | {row[0] for row in rows}


ENGINES = {
    "sqlite": sqlite_functions,
    "duckdb": duckdb_functions,
    "postgres": postgres_functions,
    "mysql": mysql_functions,
    "clickhouse": clickhouse_functions,
}


def builtins_text():
    text = HEADER
    for engine, functions in ENGINES.items():
        version, found = functions()
        names = {name.lower() for name in found if re.fullmatch(r"[A-Za-z]\w*", name)}
        names -= words.word_list("sql", "harmless-functions")
        effects = words.word_table("sql", "functions")
        listed = " ".join(sorted(name for name in names if not words.look_up(effects, name)))
        text += f"\n# {engine} {version}\n{engine} = '''\n{textwrap.fill(listed, 97)}'''\n"
    return text


def behaviours_of(owner, name):
    return {does for call in CATALOG.calls(owner, name) for does in call.does}


def redis_problems():
    """No command that the server flags as writing may be only a read, by name or as a method."""
    with servers.redis() as client:
        client.response_callbacks.clear()
        commands = client.execute_command("COMMAND")
    for name, _, flags, *_ in commands + [part for command in commands for part in command[9]]:
        name = re.sub(r"\W", "_", name.lower())
        for owner in ("redis.Redis", "redis.Command"):
            does = behaviours_of(owner, name)
            if "write" in flags and does and does <= {"fetch", "pure"}:
                yield f"{owner}.{name} writes"
            if "readonly" in flags and any(each.endswith(("send", "-remote")) for each in does):
                yield f"{owner}.{name} only reads"


def mongodb_problems():
    """Each stage and command that is called a read leaves a database as it was."""
    from pymongo.errors import OperationFailure

    with servers.mongodb() as client:
        database = client.shop
        database.orders.insert_one({"total": 1})
        before = database.command("dbHash")["collections"]
        for stage in database.command("serverStatus")["metrics"]["aggStageCounters"]:
            if behaviours_of("pymongo.PipelineStage", stage[1:].lower()) == {"fetch"}:
                for operand in ("copy", {}, 1):
                    with suppress(OperationFailure):
                        database.orders.aggregate([{stage: operand}]).close()
        for command in database.command("listCommands")["commands"]:
            if behaviours_of("pymongo.Command", command.lower()) == {"fetch"}:
                with suppress(OperationFailure):
                    database.command(command, "orders")
        if database.command("dbHash")["collections"] != before:
            yield "a stage or a command that is called a read changed a collection"


def postgres_problems():
    """No pattern for functions with effects may catch one that cannot have any."""
    with servers.postgres() as client:
        stable = "SELECT proname FROM pg_proc GROUP BY 1 HAVING bool_and(provolatile <> 'v')"
        for (name,) in client.execute(stable):
            if words.look_up(words.word_table("sql", "functions"), name):
                yield f"{name}() is given an effect, but is not volatile"


def real_objects(owner, file):
    """What a modelled type stands for: itself, its other spellings and its subclasses."""
    spellings = [name for name in file.aliases if CATALOG.canonical(name) == owner]
    spellings += [
        old + owner[len(new) :] for old, new in file.aliases.items() if owner.startswith(new)
    ]
    spellings += [name for name in file.bases if owner in CATALOG.ancestors(name)]
    for name in (owner, *spellings):
        with suppress(Exception):
            yield pkgutil.resolve_name(name)


def names_not_found(file):
    """Modelled calls that the installed releases lack: misspelt, or of another release."""
    for entry in file.calls:
        real = [each for owner in entry.owners for each in real_objects(owner, file)]
        for name in entry.names if real else ():
            if "*" not in name and name[:2] != "__" and not any(hasattr(o, name) for o in real):
                yield f"{entry.owners[0]}.{name}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true")
    if parser.parse_args().write:
        BUILTINS.write_text(builtins_text(), encoding="utf-8")
    paths = {path for package in DRIVERS for path in builtin.paths_by_package()[package]}
    for file in map(builtin.load, sorted(paths)):
        if missing := sorted(set(names_not_found(file))):
            print(f"note: not in the installed releases: {' '.join(missing)}")
    problems = [*redis_problems(), *mongodb_problems(), *postgres_problems()]
    print("\n".join(problems) or "The tables agree with Redis, MongoDB and PostgreSQL.")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
