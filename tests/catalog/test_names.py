import pytest
from classified import holed

from flake8_effects.catalog import names

SAYS = {
    "destroys": """delete_issue remove_page label_registry/delete DeleteObject batchDelete
        find_one_and_delete drop_table delete_connection list/delete <text>/delete""",
    "mutates": """issue_add_comment batchUpdate set_page_label create create_pull_request
        update_status chat_postMessage put_object post close_issue status_update server/stop
        light.turn_on apply_text_edits send_message bulk_put values.set clear_history""",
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
        assert names.method_says(f"{verb} invoice") in ("mutates", "destroys"), verb


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("unfollow_user", "mutates"),
        ("send_notification", "mutates"),
        ("create_error_report", "mutates"),
        ("create_not_found_error", None),
        ("send_resource_updated", None),
    ],
)
def test_method_says(name, says):
    assert names.method_says(name) == says
