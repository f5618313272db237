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
    ("predicate", "yes", "no"),
    [
        (
            names.is_housekeeping_name,
            """_CACHE cached_schema _memo call_count _stats _lock rateLimiter _pool _access_token
            last_used _last_request_time _client _session _pending_requests _log_buffer client_map
            _instance""",
            """presentations notes blocks clock session_notes client_records pool_members last_name
            pending_orders memories accounts sessions _ table""",
        ),
        (
            names.is_token_refresh,
            """refresh_token _refresh_access_token ensure_valid_token refresh_credentials
            _maybe_refresh_oauth_token get_valid_token tokenRefresh refresh_token_if_needed""",
            """refresh refresh_index revoke_refresh_token create_refresh_token count_tokens
            delete_valid_tokens refresh_tokenizer ensure_oauth_directory refresh_token_prices""",
        ),
        (
            names.is_logging_name,
            """log log_tool_call _log_error record_telemetry UsageLogger get_logger audit_log
            _write_log_entry app.telemetry.sender metrics record_tool_metrics setup_logging""",
            """login log_in log_work get_logs export_logs catalog git_log get_metrics clear_logs
            delete_log add_worklog set_logging_level export_telemetry audit_policies trace_route
            get_audit_log logs log_search create_logo log10""",
        ),
    ],
)
def test_predicates(predicate, yes, no):
    assert [name for name in yes.split() if not predicate(name)] == []
    assert [name for name in no.split() if predicate(name)] == []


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
