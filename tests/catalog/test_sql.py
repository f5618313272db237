import random
import sqlite3
from contextlib import closing, suppress

import pytest
from classified import soup
from statement_kinds import holed, kinds, touched

from flake8_effects.catalog.holes import has_holes
from flake8_effects.catalog.sql import classify_sql
from flake8_effects.catalog.statements import Connection
from flake8_effects.catalog.words import look_up, word_list, word_table
from flake8_effects.taxonomy import Effect, SideEffectClass

CASES = {
    "read": [
        "",
        "select updated_at FROM log WHERE kind = 'delete' LIMIT <operand>",
        "-- DROP TABLE t\n/* DELETE FROM t; */ SELECT 1;",
        "SELECT 'it''s; DROP TABLE t', \"delete from\", `drop table`",
        "SELECT $$; DROP TABLE t$$, $a$ $$ DELETE FROM t $a$, $1",
        r"SELECT E'\'; DROP TABLE t'",
        r"SELECT 1 FROM t WHERE a LIKE ? ESCAPE '\' AND b = %(update)s AND c = :delete OR d",
        "(SELECT 1) UNION (SELECT 2)",
        "WITH RECURSIVE n(i) AS (VALUES (1) UNION SELECT i + 1 FROM n) SELECT count(*) FROM n",
        "SELECT replace(a, 'x', ''), truncate(b, 1), t.update, delete FROM t ORDER BY merge DESC",
        "SELECT CAST(a AS varchar(3)), b::numeric(4), json_extract(c, '$.x') FROM t",
        "SELECT a INTO @x FROM t",
        "SHOW CREATE TABLE t",
        "EXPLAIN QUERY PLAN DELETE FROM t",
        "EXPLAIN (ANALYZE false) DELETE FROM t",
        "EXPLAIN ANALYZE SELECT 1",
        "PRAGMA table_info(t); PRAGMA main.user_version; PRAGMA journal_mode",
        "PRAGMA busy_timeout = 5000; PRAGMA foreign_keys=ON",
        "BEGIN READ ONLY; SET statement_timeout = 5; USE shop; SELECT 1; COMMIT",
        "SET search_path TO DEFAULT",
        "COPY (SELECT a FROM t) TO STDOUT",
        "START TRANSACTION READ ONLY; ALTER SESSION SET TIMEZONE = 'UTC'; ROLLBACK",
        "SET STATEMENT max_statement_time = 5 FOR SELECT 1",
        "WITH a(x) AS (SELECT 1), b(y) AS MATERIALIZED (SELECT 2) SELECT * FROM a, b",
        "SELECT count(*) FILTER (WHERE a), pg_catalog.lower(b) FROM t GROUP BY ROLLUP (b)",
        "SELECT [delete me] FROM t",
        "SET NOCOUNT ON SELECT a FROM t JOIN u ON replace(a, 'x', '') = b",
        "SELECT kill, max(backup), a AS deny FROM restore r JOIN backup ON backup.a = r.shutdown",
    ],
    "created-if-missing": [
        "CREATE TABLE IF NOT EXISTS t (a int DEFAULT nextval('s'), b varchar(3))",
        "CREATE TABLE IF NOT EXISTS t (a REFERENCES u(a) ON DELETE CASCADE ON UPDATE SET NULL)",
        "CREATE TABLE IF NOT EXISTS t (a timestamp DEFAULT now() ON UPDATE CURRENT_TIMESTAMP)",
        "CREATE TABLE IF NOT EXISTS t (a REFERENCES u ON DELETE SET NULL ON UPDATE CASCADE)",
        "CREATE TABLE IF NOT EXISTS backup (a int, restore int)",
        "create unique index if not exists i on t(a)",
        "CREATE VIRTUAL TABLE IF NOT EXISTS f USING fts5(a)",
        "CREATE TRIGGER IF NOT EXISTS g AFTER DELETE ON t BEGIN "
        "SELECT CASE WHEN 1 THEN 2 END; DELETE FROM f; END; SELECT 1",
    ],
    "housekeeping": [
        "PRAGMA journal_mode=WAL",
        "INSTALL httpfs; LOAD httpfs",
        "CREATE TEMP TABLE s AS SELECT 1; INSERT INTO s VALUES (2); DROP TABLE s",
        "SELECT * INTO TEMP s FROM t",
        "SELECT * FROM t FOR UPDATE SKIP LOCKED",
        "SELECT pg_advisory_lock(1)",
    ],
    "write": [
        "INSERT INTO t (a) VALUES (<operand>) ON CONFLICT (a) DO NOTHING",
        "INSERT INTO temp VALUES (1)",
        "CREATE TABLE t (a)",
        "CREATE TABLE IF NOT EXISTS copy AS SELECT * FROM t",
        "CREATE USER IF NOT EXISTS bob",
        "ALTER TABLE t ADD COLUMN a int REFERENCES u(a) ON DELETE SET NULL",
        "INSERT INTO main.t (a) SELECT lower(b) FROM u",
        "GRANT DELETE ON t TO bob",
        "SELECT * INTO backup FROM t",
        "SELECT nextval('s')",
        "COPY t (a) FROM STDIN",
        "LOAD DATA INFILE 'f' INTO TABLE t",
    ],
    "alter": [
        "VACUUM",
        "REVOKE ALL ON t FROM bob",
        "SELECT pg_catalog.pg_terminate_backend(<operand>)",
        "ALTER TABLE t ALTER COLUMN a DROP NOT NULL",
        "ALTER TABLE t ADD b int, MODIFY a char(1)",
        "UPDATE t SET a = a + 1",
        "UPDATE t SET a = ?, b = now()",
        "UPDATE t SET a = 1 WHERE id = (SELECT id FROM t WHERE a = 0 LIMIT 1)",
        "UPDATE <text> SET a = 1",
        "INSERT INTO t VALUES (<text>)",
        "INSERT INTO t VALUES (1) ON CONFLICT (a) DO UPDATE SET b = b + 1",
        "MERGE INTO t USING s ON a WHEN MATCHED THEN UPDATE SET b = 1",
        "CREATE TEMP TRIGGER g AFTER INSERT ON t BEGIN DELETE FROM t; END",
        "START REPLICA",
        "STOP SLAVE",
        "INSTALL PLUGIN audit SONAME 'audit.so'",
        "COMMIT PREPARED 'a'",
        "ROLLBACK PREPARED 'a'",
        "PREPARE TRANSACTION 'a'",
        "DETACH TABLE t",
        "SYSTEM STOP MERGES",
    ],
    "overwrite": [
        "UPDATE t SET a = ?, b = :b, c = %s, d = %(d)s, e = $1, f = NULL WHERE g = g + 1",
        "INSERT INTO t VALUES (1) ON CONFLICT (a) DO UPDATE SET b = excluded.b",
        "SELECT setval('s', 1)",
        "REPLACE INTO t VALUES (1)",
        "INSERT OR REPLACE INTO t VALUES (1)",
        "INSERT INTO t VALUES (1) ON CONFLICT (a) DO UPDATE SET b = 2",
        "INSERT INTO t VALUES (1) ON DUPLICATE KEY UPDATE b = 2",
        "WITH s AS (VALUES (1)) UPDATE t SET a = 1",
        "PRAGMA user_version = 3",
        "PRAGMA main.user_version(3)",
        "SET GLOBAL max_connections = 1",
        "COPY t TO 'out.csv'",
    ],
    "delete": [
        "SELECT 1; DELETE FROM t",
        "SELECT 1 DELETE FROM t",
        "/* hint */ drop table if exists t",
        "TRUNCATE t",
        "DELETE FROM temp",
        "DROP TABLE temp.a, b",
        "WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone",
        "EXPLAIN (ANALYZE, BUFFERS) DELETE FROM t",
        "MERGE INTO t USING s ON a WHEN MATCHED THEN DELETE",
        "SET STATEMENT max_statement_time = 5 FOR DELETE FROM t",
        'EXPLAIN ("analyze") DELETE FROM t',
        "EXPLAIN (NEW_OPTION, ANALYZE 'on') DELETE FROM t",
        "ALTER TABLE t DELETE WHERE a = 1",
        "SELECT 1 DELETE [t]",
        "SET NOCOUNT ON\nDELETE FROM t",
        "SET ANSI_NULLS, XACT_ABORT ON SET STATISTICS IO ON TRUNCATE TABLE t",
        "SET IDENTITY_INSERT [dbo].[t] ON DELETE t",
    ],
    "take": ["DELETE FROM jobs WHERE id = (SELECT min(id) FROM jobs)", "DELETE FROM t LIMIT 1"],
    "quiet write": ["INSERT INTO t (a) VALUES (tidy_up())"],
    "housekeeping quiet": [
        "CREATE TEMP TABLE s AS SELECT tidy_up()",
        "CREATE GLOBAL TEMPORARY TABLE s (a int)",
        "DELETE FROM ##s",
        "SELECT * INTO ##s FROM t",
    ],
    "housekeeping write": ["CREATE TABLE #s (a int) SELECT * INTO copy FROM t"],
    "runtime write": ["COPY t FROM PROGRAM 'gunzip'"],
    "alter housekeeping": ["CREATE TEMP TABLE s (a); UPDATE s JOIN t ON 1 SET t.a = s.a"],
    "alter delete": [
        "ALTER TABLE t DROP COLUMN a",
        "CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT 1; END; DROP TABLE t",
    ],
    "delete housekeeping": [
        "CREATE TEMP TABLE s (a); DROP TABLE s; DROP TABLE s",
        "CREATE TEMP VIEW s AS SELECT * FROM t; DELETE FROM s",
        "CREATE TEMP TABLE s (a); ALTER TABLE s RENAME TO u; DELETE FROM s",
    ],
    "quiet": [
        "SELECT * FROM <text>",
        "SELECT 1 WHERE a = '<text>'",
        "SELECT 1 -- <text>",
        "WITH <text> SELECT 1",
        "EXPLAIN <text>",
        "PRAGMA <text> = <text>",
        "PRAGMA never_heard_of_it = 1",
        "SELECT tidy_up(1)",
        "SELECT topology.ST_AddIsoNode(1)",
        "SELECT current_period_close(), json_archive(), list_purge()",
        "SELECT billing.count()",
        'SELECT "Count"(1)',
        "SELECT apply(1)",
        "SELECT * FROM rollup(1)",
        "SELECT <operand>(1)",
        "SELECT {}(1)",
        "SHOW TABLES WHERE tidy_up()",
        "LOAD '/tmp/hook.so'",
        "USE master\nKILL 55",
        "SET NOCOUNT ON DBCC FREEPROCCACHE",
        "SELECT 1 BACKUP DATABASE a TO DISK = 'b'",
        "USE shop DISABLE TRIGGER g ON t",
        "SELECT 'unclosed",
        "/* outer /* inner */ DELETE FROM t */ SELECT 1 -- */",
    ],
    "runtime": [
        "<text>",
        "/* tag */ <text> LIMIT 5",
        "SELECT 1; <text>",
        "WITH s AS (SELECT 1) <text>",
        "EXPLAIN ANALYZE <text>",
        "CALL tidy()",
        "EXEC tidy",
        "SET NOCOUNT ON\nEXEC dbo.tidy",
        "DECLARE @status int EXEC @status = tidy",
        "SELECT 1 EXEC('DROP TABLE t')",
        "<chosen>",
        "DO $$ BEGIN NULL; END $$",
        "COPY t TO PROGRAM 'gzip'",
        "FROBNICATE t",
    ],
}


def embedded(text, read_only=False):
    return classify_sql(holed(text), server=False, read_only=read_only)


@pytest.mark.parametrize(("expected", "text"), [(k, t) for k, ts in CASES.items() for t in ts])
def test_statement(expected, text):
    assert kinds(embedded(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# the user's rows\nSELECT 1", "read"),
        (r"SELECT 'it\'s'", "read"),
        ("SELECT a #>> '{b}' FROM t", "read"),
        ("/* a /* b */ c */ SELECT 1", "read"),
        (r"SELECT '\'; DELETE FROM t; -- '", "quiet"),
        ("SELECT 1 /*!50000 ; DELETE FROM t */", "quiet"),
        ("DELETE FROM temp.rows", "delete"),
        ("DELETE FROM pg_temp.rows", "housekeeping"),
    ],
)
def test_server_dialects(text, expected):
    assert kinds(classify_sql(text, server=True, read_only=False)) == expected


@pytest.mark.parametrize(
    ("text", "effects", "side_effect_class"),
    [
        ("SELECT 1", (Effect.NETWORK, Effect.READ), SideEffectClass.READ_ONLY),
        ("UPDATE t SET a = 1", (Effect.NETWORK, Effect.WRITE), SideEffectClass.MUTATES_EXTERNAL),
        ("DROP TABLE t", (Effect.DESTRUCTIVE, Effect.NETWORK), SideEffectClass.MUTATES_EXTERNAL),
        ("CALL p()", (Effect.NETWORK,), SideEffectClass.INDETERMINATE),
    ],
)
def test_a_server_is_external(text, effects, side_effect_class):
    [found] = classify_sql(text, server=True, read_only=False)
    assert (found.effects, found.side_effect_class) == (effects, side_effect_class)


def test_run_time_sql_is_open_ended_and_quiet_only_when_read_only():
    assert embedded("<text>")[0].open_ended
    assert kinds(embedded("<text>", read_only=True)) == "quiet"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "SELECT * FROM Orders o, shop.items JOIN b USING (id)",
            "read Orders, read b, read shop.items",
        ),
        ("SELECT extract(year FROM day), a IS DISTINCT FROM b FROM t ORDER BY a, b", "read t"),
        ("WITH s AS (SELECT 1 FROM t) SELECT * FROM s, json_each(a)", "read t"),
        ('SELECT * FROM (SELECT 1 FROM "Odd name") x, [y]', "read Odd name, read y"),
        ("SELECT * FROM logs_<text>_old WHERE a = <chosen>", "read logs_{}_old"),
        ("SELECT * FROM main.<chosen>", "read main.{}!"),
        ("FROM 'day.parquet'", "read file:day.parquet"),
        ("DESCRIBE t", "read t"),
        ("INSERT OR REPLACE INTO user (a) SELECT a FROM b", "read b, write user"),
        ("UPDATE user SET a = 1", "write user"),
        ("DELETE FROM <chosen> WHERE a IN (SELECT a FROM b)", "read b, delete {}!"),
        ("DROP TABLE IF EXISTS a, b; TRUNCATE TABLE c", "delete a, delete b, delete c"),
        ("ALTER TABLE t DROP COLUMN a", "delete t, write t"),
        ("CREATE INDEX IF NOT EXISTS i ON t (a)", "write t"),
        ("COPY t TO 'out.csv'", "write file:out.csv, read t"),
        ("SELECT 1 INTO OUTFILE '/srv/<chosen>'", "write file:/srv/{}!"),
        ("VACUUM", "write {}"),
        ("VACUUM main INTO 'copy.db'", "write file:copy.db"),
    ],
)
def test_targets(text, expected):
    assert touched(embedded(text)) == expected


@pytest.mark.parametrize(
    ("dialect", "text", "expected"),
    [
        ("clickhouse", "SELECT materialize(1), countIf(a), toYYYYMM(b) FROM numbers(3)", "read"),
        ("postgres", "SELECT materialize(1)", "quiet"),
        ("", "SELECT materialize(1)", "quiet"),
        ("clickhouse", "SELECT * FROM executable('tidy.sh')", "quiet"),
        ("postgres", "SELECT jsonb_agg(a), pg_get_indexdef(1), pg_table_size('t')", "read"),
        ("postgres", "SELECT query_to_xml('SELECT 1')", "quiet"),
        ("duckdb", "SELECT name.upper(), list_sort(a) FROM duckdb_tables()", "read"),
        ("duckdb", "SELECT * FROM query('SELECT 1')", "quiet"),
        ("sqlite", "SELECT load_extension('a')", "quiet"),
    ],
)
def test_each_engine_has_its_own_functions(dialect, text, expected):
    found = classify_sql(text, server=True, read_only=False, connection=Connection(dialect))
    assert kinds(found) == expected


def test_no_function_is_both_harmless_and_not():
    names = set(word_list("sql", "harmless-functions"))
    for dialect in word_list("sql", "dialects"):
        names |= word_list("sql", f"{dialect}-functions")
    assert not {
        name for name in names if "*" in name or look_up(word_table("sql", "functions"), name)
    }


def test_a_transactions_end_is_in_doubt_only_where_others_may_have_left_changes():
    def on_shared(text):
        shared = Connection(is_shared=True)
        return kinds(classify_sql(text, server=False, read_only=False, connection=shared))

    assert kinds(embedded("COMMIT")) == "read"
    assert kinds(embedded("ROLLBACK")) == "read"
    assert on_shared("END") == on_shared("ROLLBACK") == "quiet"
    assert on_shared("SAVEPOINT a; ROLLBACK TO a") == "read"
    assert on_shared("INSERT INTO t VALUES (1); COMMIT") == "write"


def test_details():
    found = embedded("delete from t; insert into t values (1); drop table t")
    assert [each.detail for each in found] == ["DELETE FROM", "INSERT INTO"]


def test_nothing_that_changes_a_real_database_is_called_a_read():
    rng = random.Random(1)
    changes = ["DELETE FROM t", "UPDATE t SET a = 2", "REPLACE INTO t VALUES (3)", "DROP TABLE t"]
    noise = [";", ";", "SELECT 1", "SELECT", "'", "''", '"', "\\", "--", "\n", "/*", "*/"]
    noise += ["EXPLAIN", "WITH s AS (SELECT 1)", "`", "[", "]", "$a$"]
    changed = 0
    for _ in range(4000):
        pieces = rng.choices(noise, k=rng.randrange(6))
        pieces.insert(rng.randrange(len(pieces) + 1), rng.choice(changes))
        text = " ".join(pieces)
        with closing(sqlite3.connect(":memory:")) as db:
            db.executescript("CREATE TABLE t (a); INSERT INTO t VALUES (1)")
            with suppress(sqlite3.Error):
                db.executescript(text)
            if db.total_changes > 1 or not db.execute("SELECT * FROM sqlite_master").fetchall():
                changed += 1
                assert kinds(embedded(text)) not in ("read", "housekeeping"), text
    assert changed > 500


def test_any_text_gets_an_answer():
    words = {word for texts in CASES.values() for text in texts for word in text.split()}
    for index, text in enumerate(soup(sorted(words))):
        found = classify_sql(text, server=index % 2 == 0, read_only=False)
        assert found
        assert not any(has_holes(each.detail) or "\n" in each.detail for each in found)


@pytest.mark.parametrize(
    "piece",
    [
        "a(",
        "UPDATE t SET a = 1 ",
        "FROM a, ",
        "ALTER TABLE a ADD ",
        "(",
        "/* ",
        "$a$ $b",
        "'\\",
        "DELETE FROM t ",
        "EXPLAIN ",
        "f(",
        "; ",
        "%(a",
        "END ",
        "ON DELETE a ",
    ],
)
def test_huge_text(piece):
    assert classify_sql("SELECT " + piece * 30_000, server=True, read_only=False)
