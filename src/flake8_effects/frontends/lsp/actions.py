"""Quick fixes that correct a declaration, or add one."""

from collections.abc import Iterator, Sequence

from lsprotocol import types

from flake8_effects.frontends import fixing
from flake8_effects.frontends.lsp.diagnostics import SOURCE
from flake8_effects.frontends.lsp.session import Session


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
    return [
        _action(session, path, fix, params.context.diagnostics, versioned)
        for fix in _fixes(session, path, range(first, min(last, len(buffer.positions.lines)) + 1))
    ]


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


def _action(
    session: Session, path: str, fix: fixing.Fix, shown: Sequence[types.Diagnostic], versioned: bool
) -> types.CodeAction:
    document, positions = session.buffers[path].document, session.positions(path)
    line_end = "\r\n" if "\r\n" in document.text else "\r" if "\r" in document.text else "\n"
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
    if versioned:
        target = types.OptionalVersionedTextDocumentIdentifier(document.uri, document.version)
        change = types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(target, edits)])
    else:
        change = types.WorkspaceEdit(changes={document.uri: edits})
    settled = [d for d in shown if d.source == SOURCE and d.range.start.line + 1 == fix.line]
    return types.CodeAction(fix.title, types.CodeActionKind.QuickFix, settled or None, edit=change)
