import pytest
from classified import holed, kind

from flake8_effects.catalog import names

SAYS = {
    "destroys": """delete_issue remove_page label_registry/delete DeleteObject batchDelete
        find_one_and_delete drop_table delete_connection list/delete <text>/delete""",
    "mutates": """issue_add_comment batchUpdate set_page_label create create_pull_request
        update_status chat_postMessage put_object post close_issue status_update server/stop
        light.turn_on apply_text_edits send_message bulk_put values.set""",
    "reads": """get_sha todo/item/list get_update_status get_post is_deleted can_delete
        search/related backup/info commit_history listDeletedItems merge_requests""",
    None: """settings updated_at create_client create_connection create_async_engine add_argument
        set_timeout add_header to_delete parse_update result_set last_update close execute
        run_job send_request get_or_create_collection address dropdown blog_post
        update/release_notes <text> batch""",
}


@pytest.mark.parametrize(("says", "name"), [(k, n) for k, t in SAYS.items() for n in t.split()])
def test_name_says(says, name):
    assert names.name_says(holed(name)) == says


def test_every_documented_verb_accuses():
    for verb in names.mutating_verbs():
        assert names.name_says(f"{verb} invoice") in ("mutates", "destroys"), verb


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"type": "label_registry/list"}, "quiet"),
        ({"type": "zone/delete"}, "delete"),
        ({"type": "manage_script", "action": "create"}, "write"),
        ({"type": "update_script", "action": "get_sha"}, "quiet"),
        ({"commandType": "delete_script", "action": holed("<text>")}, "delete"),
        ({"type": "render_template", "name": "delete"}, "quiet"),
        ('{"op": "update"}', "write"),
        ("DEL key\r\n", "delete"),
        ("", "quiet"),
        (None, "quiet"),
    ],
)
def test_message(fields, expected):
    assert kind(names.classify_message(fields)) == expected
