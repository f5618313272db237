"""The tables that `infer` says a function touches, and what a user's own database model can say."""

import pytest
from support import command, write

SOURCE = """
    import sqlite3

    import pymongo
    import redis
    from django.db import models
    from sqlalchemy import Column, MetaData, Table, create_engine, delete, select
    from sqlalchemy.orm import DeclarativeBase, Session

    ENGINE = create_engine("postgresql://user:secret@db.invalid/app")
    EVENTS = Table("events", MetaData(), Column("a"))

    class Base(DeclarativeBase):
        pass

    class Note(Base):
        __tablename__ = "notes"

    class Book(models.Model):
        objects = models.Manager()

    def statement(table: str):
        sqlite3.connect("a.db").execute(f"INSERT INTO {table} SELECT * FROM drafts")

    def mapped():
        Session(ENGINE).execute(select(Note))
        Session(ENGINE).execute(delete(EVENTS))

    def query():
        Session(ENGINE).query(Note).filter_by(id=1).update({})

    def unmapped(kind):
        return Session(ENGINE).query(kind).all()

    def django():
        Book.objects.filter(pk=1).first().delete()

    def pipeline():
        pymongo.MongoClient().shop.orders.aggregate([{"$match": {}}, {"$out": "totals"}])

    def keys(user: str):
        redis.Redis().delete("all", f"user:{user}")
"""
TOUCHED = {
    "statement": {("read", "drafts", False), ("write", "{}", True)},
    "mapped": {("read", "notes", False), ("delete", "events", False)},
    "query": {("write", "notes", False)},
    "unmapped": {("read", "{}", False)},
    "django": {("read", "Book", False), ("delete", "Book", False)},
    "pipeline": {("read", "orders", False), ("write", "totals", False)},
    "keys": {("delete", "all", False), ("delete", "user:{}", True)},
}
MODEL = """
    version = 1

    [[calls]]
    on = "store"
    names = ["ask"]
    does = "operations"
    verb = "0"
    operations = "store.Command"

    [[calls]]
    on = "store.Command"
    names = ["shelf_peek"]
    does = "fetch"

    [[calls]]
    on = "store"
    names = ["where"]
    does = "sql"
    statement = "0"
    template = "SELECT 1 WHERE {}"
    dialect = "postgres"
"""
SETTINGS = '[tool.flake8-effects]\nmodels = ["store.toml"]\n'


def inferred(root):
    functions = command(root, "infer", "--format=json").json()["functions"]
    return {each["name"]: each for each in functions}


def test_tables_are_named(tmp_path):
    found = inferred(write(tmp_path, {"app.py": SOURCE}))
    assert {
        name: {
            (t["access"], t["name"], t["chosen"]) for t in each["touches"] if t["kind"] == "table"
        }
        for name, each in found.items()
    } == TOUCHED


def test_a_users_model_has_operations_and_templates(tmp_path):
    source = """
        import store

        def peek(): store.ask("SHELF", "PEEK")
        def told(word: str): store.ask(word)
        def draws(): store.where("a = nextval('s')")
    """
    found = inferred(
        write(tmp_path, {"app.py": source, "store.toml": MODEL, "pyproject.toml": SETTINGS})
    )
    classes = {name: each["side_effect_class"] for name, each in found.items()}
    assert classes == {"peek": "read_only", "told": "indeterminate", "draws": "mutates_local"}


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ('"postgres"', '"postgresql"', "the nearest is 'postgres'"),
        ('verb = "0"', "", "verb: is required"),
        ('operations = "store.Command"', "", "is required by the classifier 'operations'"),
    ],
)
def test_a_wrong_model_is_named(tmp_path, right, wrong, cause):
    files = {"app.py": "", "store.toml": MODEL.replace(right, wrong), "pyproject.toml": SETTINGS}
    done = command(write(tmp_path, files), "check")
    assert done.status == 2
    assert "store.toml" in done.err
    assert cause in done.err
