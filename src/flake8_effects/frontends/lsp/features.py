"""The protocol's messages, and what answers each."""

import logging
import sys
from contextlib import redirect_stdout
from functools import partial

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified

from flake8_effects.frontends.lsp import actions, commands, hover, inlays
from flake8_effects.frontends.lsp.server import NewWorkspace, Server

# Code, settings, models, and the baseline under its usual kind of name.
_WATCHED = ("**/*.py", "**/*.toml", "**/*baseline*", "**/.gitignore")
_QUICK_FIX = types.CodeActionKind.QuickFix


def serve(new_workspace: NewWorkspace) -> int:
    """Serve on stdio. The protocol asks for exit status 1 where a session got no `shutdown`.

    With no session at all the status is 0, which is how an editor can tell that the server works.
    """
    logging.getLogger("pygls").setLevel(logging.ERROR)  # It warns of every late cancellation.
    server = Server(new_workspace)
    server.feature(types.INITIALIZE)(_initialize)
    server.feature(types.INITIALIZED)(_watch_files)
    server.feature(types.SHUTDOWN)(_shut_down)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_did_open)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_did_change)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_did_close)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(_disk_changed)
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(_disk_changed)
    server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(_disk_changed)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(types.TEXT_DOCUMENT_INLAY_HINT)(_inlay_hints)
    options = types.CodeActionOptions([_QUICK_FIX])
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, options)(_code_actions)
    server.command(commands.TOLERATE)(_tolerate)
    server.command(commands.DRAFT_MODEL)(_draft_model)
    # A stream of its own, since pygls closes it, and a stray `print` would corrupt it.
    with open(sys.stdout.fileno(), "wb", closefd=False) as output, redirect_stdout(sys.stderr):
        server.start_io(stdout=output)
    return int(server.is_in_session)


# pygls passes the server to a handler whose first parameter is called `ls`.
def _initialize(ls: Server, params: types.InitializeParams) -> None:
    ls.begin(params)


def _watch_files(ls: Server, _: types.InitializedParams) -> None:
    abilities = ls.client_capabilities.workspace
    watching = abilities.did_change_watched_files if abilities else None
    if watching and watching.dynamic_registration:
        watchers = [types.FileSystemWatcher(pattern) for pattern in _WATCHED]
        options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
        registration = types.Registration(
            "files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options
        )
        ls.client_register_capability(types.RegistrationParams([registration]))


def _shut_down(ls: Server, _: None) -> None:
    ls.end()


def _did_open(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    ls.opened(params.text_document)


def _did_change(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    if params.content_changes:
        document = params.text_document
        ls.changed(document.uri, document.version, params.content_changes[-1].text)


def _did_close(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.closed(params.text_document.uri)


def _disk_changed(ls: Server, _: object) -> None:
    ls.disk_changed()


async def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    return await ls.ask(params.text_document.uri, partial(hover.hover, position=params.position))


async def _inlay_hints(ls: Server, params: types.InlayHintParams) -> list[types.InlayHint]:
    """One job for each function, so that an edit never waits for a screenful of them."""
    uri = params.text_document.uri
    hints: list[types.InlayHint] = []
    document = ls.document(uri)
    for line in await ls.ask(uri, partial(inlays.candidate_lines, visible=params.range)) or ():
        if ls.document(uri) != document:
            raise JsonRpcContentModified()
        hints += await ls.ask(uri, partial(inlays.hints_on, line=line)) or ()
    return hints


async def _code_actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    if params.context.only and _QUICK_FIX not in params.context.only:
        return []
    abilities = ls.client_capabilities.workspace
    editing = abilities.workspace_edit if abilities else None
    versioned = bool(editing and editing.document_changes)
    job = partial(actions.quick_fixes, params=params, versioned=versioned)
    return await ls.ask(params.text_document.uri, job) or []


async def _tolerate(ls: Server, uri: str, entry: str) -> None:
    await ls.change_settings(uri, partial(commands.tolerate, entry=entry))


async def _draft_model(ls: Server, uri: str) -> None:
    await ls.change_settings(uri, commands.draft_model)
