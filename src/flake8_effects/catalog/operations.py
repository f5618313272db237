"""What a text asks of a client with no model. Like a name, it may accuse and never verifies."""

import re

from flake8_effects.catalog.graphql import operations
from flake8_effects.catalog.names import operation_says
from flake8_effects.catalog.sql import classify_sql
from flake8_effects.results import MUTATING

_NAME = re.compile(r"[\w.:/-]{1,80}")
_UPDATE = re.compile(r"\s*update\s+\S+\s+set\s", re.IGNORECASE)


def mutation_in(text: str) -> str:
    """The change that an operation's name, GraphQL or SQL asks for, in a few words, or nothing."""
    if _NAME.fullmatch(text):
        return text if operation_says(text) in ("mutates", "destroys") else ""
    if found := operations(text):
        return next(
            (f"mutation {each.first_field}" for each in found if each.kind == "mutation"), ""
        )
    # A prompt may start with "Delete" too, but not with "DELETE FROM".
    changes = (
        each.detail
        for each in classify_sql(text, server=True, read_only=False)
        if each.side_effect_class in MUTATING
    )
    return next((words for words in changes if " " in words or _UPDATE.match(text)), "")
