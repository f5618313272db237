"""Quick fixes: first those that correct or add a declaration, then the remedies for a doubt."""

from collections.abc import Iterator

from lsprotocol import types

from flake8_effects.frontends import fixing
from flake8_effects.frontends.lsp import remedies
from flake8_effects.frontends.lsp.diagnostics import SOURCE
from flake8_effects.frontends.lsp.session import Session
from flake8_effects.frontends.lsp.uris import uri_of

_QUICK_FIX = types.CodeActionKind.QuickFix


def quick_fixes(
    session: Session, path: str, params: types.CodeActionParams, versioned: bool
) -> list[types.CodeAction]:
    """`versioned` is for an editor that can refuse edits made for another version of the text."""
    buffer = session.buffers[path]
    if buffer.error or not buffer.parses:  # The edits would be for text that is not there.
        return []
    first, last = params.range.start.line + 1, params.range.end.line + 1
    # Planning infers the whole file, which is too much for each place that the cursor passes.
    is_passing = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    is_reported = any(each.source == SOURCE for each in params.context.diagnostics)
    if is_passing and not is_reported and not buffer.positions.looks_like_def(first):
        return []
    lines = range(first, min(last, len(buffer.positions.lines)) + 1)
    shown = [each for each in params.context.diagnostics if each.source == SOURCE]
    actions = []
    for fix in _fixes(session, path, lines):
        settled = [each for each in shown if each.range.start.line + 1 == fix.line]
        change = _change(session, path, fix, versioned)
        actions.append(types.CodeAction(fix.title, _QUICK_FIX, settled or None, edit=change))
    if session.workspace.untrusted:  # It would ignore what the remedies write.
        return actions
    doubts = remedies.doubts_on(session, path, lines)
    for file, fix in remedies.vouches(session, doubts):
        change = _change(session, file, fix, versioned)
        actions.append(types.CodeAction(fix.title, _QUICK_FIX, edit=change))
    for command in remedies.settings_commands(session, path, doubts):
        actions.append(types.CodeAction(command.title, _QUICK_FIX, command=command))
    return actions


def _fixes(session: Session, path: str, lines: range) -> Iterator[fixing.Fix]:
    """The bare correction comes before the one that also adds what is missing."""
    planned = dict.fromkeys([*session.fixes(path, add=False), *session.fixes(path, add=True)])
    chosen = [fix for fix in planned if _touches(fix, lines)]
    yield from chosen
    if chosen:
        return
    # Any other function can be declared too, but only the one under the cursor is offered.
    for inferred in session.functions(path, lines.start):
        is_here = inferred.function.line == lines.start
        if is_here and (fix := fixing.declaration_for(session.workspace, inferred)):
            yield fix


def _touches(fix: fixing.Fix, lines: range) -> bool:
    """The cursor may be on the report, or on the declaration above it."""
    return fix.line in lines or any(
        edit.line in lines and (edit.line, edit.column) != (edit.end_line, edit.end_column)
        for edit in fix.edits
    )


def _change(session: Session, path: str, fix: fixing.Fix, versioned: bool) -> types.WorkspaceEdit:
    buffer, positions = session.buffers.get(path), session.positions(path)
    uri, version = (
        (buffer.document.uri, buffer.document.version) if buffer else (uri_of(path), None)
    )
    text = buffer.document.text if buffer else ""
    line_end = "\r\n" if "\r\n" in text else "\r" if "\r" in text else "\n"
    edits = [
        types.TextEdit(
            types.Range(
                positions.position(edit.line, edit.column),
                positions.position(edit.end_line, edit.end_column),
            ),
            edit.text.replace("\n", line_end),
        )
        for edit in fix.edits
    ]
    if not versioned:
        return types.WorkspaceEdit(changes={uri: edits})
    target = types.OptionalVersionedTextDocumentIdentifier(uri, version)
    return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(target, edits)])
