import pytest

from flake8_effects.catalog import housekeeping_names


@pytest.mark.parametrize(
    ("predicate", "yes", "no"),
    [
        (
            housekeeping_names.kind_of_state,
            """_CACHE cached_schema _memo call_count _stats _lock rateLimiter _pool _access_token
            last_used _last_request_time _client _session _pending_requests _log_buffer client_map
            _instance""",
            """presentations notes blocks clock session_notes client_records pool_members last_name
            pending_orders memories accounts sessions _ table""",
        ),
        (
            housekeeping_names.kind_of_storage,
            "~/.demo/cache/{}.json calls.log LOG_FILE audit_log cache:{} token.json tmp/x",
            "catalog.json blog/{}.md login.html orders templates/a ~/.demo/notes.db tokenizer.json",
        ),
        (
            housekeeping_names.is_token_refresh,
            """refresh_token _refresh_access_token ensure_valid_token refresh_credentials
            _maybe_refresh_oauth_token get_valid_token tokenRefresh refresh_token_if_needed""",
            """refresh refresh_index revoke_refresh_token create_refresh_token count_tokens
            delete_valid_tokens refresh_tokenizer ensure_oauth_directory refresh_token_prices""",
        ),
        (
            housekeeping_names.is_logging_name,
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
