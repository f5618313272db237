import pytest
from classified import soup
from statement_kinds import holed, kinds, touched

from flake8_effects.catalog.cypher import classify_cypher
from flake8_effects.taxonomy import SideEffectClass

CASES = {
    "read": [
        "MATCH (n:Set {create: 'DELETE n'}) WHERE n.delete = $set RETURN n.set AS remove LIMIT 1",
        "// DELETE n\nMATCH (`SET x`) /* CREATE (m) */ RETURN 1 LIMIT <operand>",
        "MATCH (set)-[:MERGE|DELETE*2]->(b) RETURN set ORDER BY b",
        "CALL db.labels()",
        "CALL apoc.meta.schema({sample: <operand>}) YIELD value RETURN value",
        "CALL { MATCH (n) RETURN n } RETURN n",
        "EXPLAIN MATCH (n) DELETE n",
        "CYPHER 5 runtime=slotted MATCH (n) RETURN n",
        "SHOW INDEXES",
    ],
    "write": ["create (n)", "MERGE (n:A)", "CALL apoc.create.node(['A'], {})"],
    "overwrite": ["MATCH (n) SET n.a = $a, n.b = 1 RETURN n", "MATCH (n) REMOVE n:A"],
    "alter": [
        "MATCH (n) SET n.a = n.a + 1",
        "CREATE (n:<text>)",
        "USE system STOP DATABASE shop",
        "REVOKE ROLE a FROM b",
        "CALL apoc.create.removeLabels(1, ['A'])",
    ],
    "overwrite write": ["MERGE (n:A) ON CREATE SET n.a = 1"],
    "delete": [
        "PROFILE MATCH (n) DETACH DELETE n",
        "RETURN 1; DROP INDEX i",
        "MATCH (n) CALL (n) { DELETE n }",
        "MATCH p = () FOREACH (n IN nodes(p) | DELETE n)",
        "MATCH (n) WITH * DELETE n",
    ],
    "created-if-missing": ["CREATE CONSTRAINT c IF NOT EXISTS FOR (n:A) REQUIRE n.a IS UNIQUE"],
    "quiet": ["MATCH (n:<text>) RETURN n", "EXPLAIN <text>", "RETURN 'unclosed"],
    "runtime": ["<text>", "PROFILE <text>", "CALL db.<text>()", "CALL mine.go()", "CALL {<text>}"],
}


@pytest.mark.parametrize(("expected", "text"), [(k, t) for k, ts in CASES.items() for t in ts])
def test_statement(expected, text):
    assert kinds(classify_cypher(holed(text), server=True, read_only=False)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("MATCH (a:Person {name: x})-[:KNOWS]->(b) RETURN b", "read KNOWS, read Person"),
        ("CREATE (:<chosen>)", "write {}!"),
        ("MATCH (n) DELETE n", "delete {}"),
    ],
)
def test_labels_are_the_targets(text, expected):
    assert touched(classify_cypher(holed(text), server=True, read_only=False)) == expected


def test_where_it_runs():
    [found] = classify_cypher("CREATE (n)", server=True, read_only=False)
    assert found.side_effect_class is SideEffectClass.MUTATES_EXTERNAL
    assert kinds(classify_cypher(holed("<text>"), server=True, read_only=True)) == "quiet"


def test_any_text_gets_an_answer():
    words = {word for texts in CASES.values() for text in texts for word in text.split()}
    for text in soup(sorted(words)):
        assert classify_cypher(text, server=True, read_only=False)


@pytest.mark.parametrize("piece", ["/* ", "'\\", "a.", "CALL ", "CREATE (n) ", "a=b "])
def test_huge_text(piece):
    assert classify_cypher(piece * 30_000, server=True, read_only=False)
