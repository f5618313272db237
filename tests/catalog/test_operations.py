import json

import pytest
from classified import holed
from remote_kinds import remote_kind

from flake8_effects.catalog.bodies import read_bodies
from flake8_effects.catalog.operations import change_in, classify_message


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"type": "label_registry/list"}, "quiet"),
        ({"type": "zone/delete"}, "delete"),
        ({"type": "manage_script", "action": "create"}, "alter"),
        ({"type": "update_script", "action": "get_sha"}, "quiet"),
        ({"commandType": "delete_script", "action": "<text>"}, "delete"),
        ({"type": "render_template", "name": "delete"}, "quiet"),
        ('{"op": "update"}', "alter"),
        ("DEL key\r\n", "delete"),
        ("", "quiet"),
    ],
)
def test_message(fields, expected):
    (body,) = read_bodies(holed(fields if isinstance(fields, str) else json.dumps(fields)))
    assert remote_kind(classify_message(body)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("DeleteRule", ("DeleteRule", True)),
        ("mutation { addTag removeTag }", ("mutation addTag", True)),
        ("DELETE FROM a", ("DELETE FROM", True)),
        ("Delete the filler words", None),
        ("query { deleteTag }", None),
        ("StartSearch", None),
    ],
)
def test_change_in(text, expected):
    assert change_in(text) == expected
