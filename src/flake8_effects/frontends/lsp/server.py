"""Keeps the editor's diagnostics up to date, and runs its requests on the worker."""

import asyncio
import os
import tempfile
import time
import traceback
from collections.abc import Callable
from importlib.metadata import version

from lsprotocol import types
from pygls.exceptions import JsonRpcInternalError
from pygls.lsp.server import LanguageServer

from flake8_effects.engine.workspace import ConfigurationError, Workspace
from flake8_effects.frontends.lsp import diagnostics, uris
from flake8_effects.frontends.lsp.commands import Declined
from flake8_effects.frontends.lsp.documents import Document, is_own_source
from flake8_effects.frontends.lsp.session import Session, Snapshot
from flake8_effects.frontends.lsp.worker import Result, Worker

NewWorkspace = Callable[[str], Workspace]  # for a working folder
_POLL_INTERVAL_S = 1.0
_POLL_SHARE = 0.02  # of the time, so a large project is polled less often


class Server(LanguageServer):
    def __init__(self, new_workspace: NewWorkspace) -> None:
        # Whole texts, because pygls also ends lines at form feeds and U+2028 when it applies edits.
        sync = types.TextDocumentSyncKind.Full
        super().__init__(diagnostics.SOURCE, version("flake8-effects"), sync)
        self._new_workspace = new_workspace
        self._folder: str | None = None
        self._documents: dict[str, Document] = {}  # by URI
        self._published: dict[str, tuple[Document, list[types.Diagnostic]]] = {}
        self._disk_changes = 0
        self._openings = 0
        self._unnamed = 0
        self._shown_failures: set[str] = set()
        self._has_news = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []
        self.is_in_session = False

    def begin(self, params: types.InitializeParams) -> None:
        self.is_in_session = True
        folders = [params.root_uri, *(each.uri for each in params.workspace_folders or ())]
        self._folder = next(filter(None, map(uris.path_of, filter(None, folders))), None)
        cwd = self._folder or os.getcwd()
        encoding = types.PositionEncodingKind(self.workspace.position_encoding or "utf-16")
        self._worker = Worker(Session(lambda: self._new_workspace(cwd), encoding.value))
        self._tasks = [
            asyncio.create_task(self._keep_checking()),
            asyncio.create_task(self._poll()),
        ]

    def end(self) -> None:
        self.is_in_session = False
        for task in self._tasks:
            task.cancel()

    def opened(self, item: types.TextDocumentItem) -> None:
        path = self._invent_path() if uris.is_unnamed(item.uri) else uris.path_of(item.uri)
        if path and is_own_source(path, item.language_id):
            self._openings += 1
            document = Document(item.uri, path, item.version, item.text, self._openings)
            self._documents[item.uri] = document
            self._has_news.set()

    def _invent_path(self) -> str:
        """Inside the editor's folder, so that the buffer's imports and settings are found."""
        self._unnamed += 1
        folder = self._folder or os.path.join(tempfile.gettempdir(), "flake8-effects-untitled")
        return os.path.join(folder, f"untitled-{self._unnamed}")

    def changed(self, uri: str, new_version: int, text: str) -> None:
        if document := self._documents.get(uri):
            self._documents[uri] = document._replace(version=new_version, text=text)
            self._has_news.set()

    def closed(self, uri: str) -> None:
        if self._documents.pop(uri, None):
            self._published.pop(uri, None)
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
            self._has_news.set()

    def disk_changed(self) -> None:
        self._disk_changes += 1
        self._has_news.set()

    def document(self, uri: str) -> Document | None:
        return self._documents.get(uri)

    def _snapshot(self) -> Snapshot:
        return Snapshot({each.path: each for each in self._documents.values()}, self._disk_changes)

    async def ask(self, uri: str, job: Callable[[Session, str], Result]) -> Result | None:
        """Run a request about a document. None where there is nothing to say about it."""
        document = self._documents.get(uri)
        if document is None:
            return None

        def if_analysed(session: Session) -> Result | None:
            return job(session, document.path) if session.is_analysed(document.path) else None

        try:
            return await self._worker.run(self._snapshot(), if_analysed)
        except ConfigurationError:
            return None  # It is on the file's first line already.
        except Exception as error:
            self._show_failure(error)
            raise JsonRpcInternalError(diagnostics.failure_text(error)) from None

    async def change_settings(self, uri: str, job: Callable[[Session, str], str]) -> None:
        """Run a job that writes files, and show the one that it names."""

        def attempt(session: Session, path: str) -> str | Exception:
            try:
                return job(session, path)
            except (Declined, OSError) as error:
                return error

        outcome = await self.ask(uri, attempt)
        self.disk_changed()
        window = self.client_capabilities.window
        if isinstance(outcome, Exception):
            self._show(types.MessageType.Warning, f"nothing was set: {outcome}")
        elif outcome and window and window.show_document and window.show_document.support:
            self.window_show_document(types.ShowDocumentParams(uris.uri_of(outcome)))
        elif outcome:
            self._show(types.MessageType.Info, f"wrote {outcome}")

    def _show(self, kind: types.MessageType, text: str) -> None:
        self.window_show_message(types.ShowMessageParams(kind, f"{diagnostics.SOURCE}: {text}"))

    async def _keep_checking(self) -> None:
        """An edit is checked at once. Those that arrive meanwhile are checked together."""
        while True:
            await self._has_news.wait()
            self._has_news.clear()
            snapshot = self._snapshot()
            try:
                done = await self._worker.run(snapshot, diagnostics.check_changes)
            except Exception as error:
                failed = {d: [diagnostics.unchecked(error)] for d in snapshot.documents.values()}
                done = diagnostics.Round(failed, [error])
            for failure in done.failures:
                self._show_failure(failure)
            self._publish(done.diagnostics)

    def _publish(self, found: dict[Document, list[types.Diagnostic]]) -> None:
        """An edited document always gets an answer, after those that its edit affects."""
        current = [each for each in found if self._documents.get(each.uri) == each]
        edited = [each for each in current if self._published.get(each.uri, [None])[0] != each]
        others = [each for each in current if each not in edited]
        for document in others + edited:
            if self._published.get(document.uri) != (document, found[document]):
                self._published[document.uri] = (document, found[document])
                self.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(document.uri, found[document], document.version)
                )
        abilities = self.client_capabilities.workspace
        if others and abilities and abilities.inlay_hint and abilities.inlay_hint.refresh_support:
            self.workspace_inlay_hint_refresh(None)

    async def _poll(self) -> None:
        """Even an editor that watches files misses those outside its folders."""
        interval = _POLL_INTERVAL_S
        while True:
            await asyncio.sleep(interval)
            if self._worker.is_busy:
                continue
            started = time.monotonic()
            try:
                if await self._worker.disk_has_changed():
                    self.disk_changed()
            except Exception as error:
                self._show_failure(error)
            interval = max(_POLL_INTERVAL_S, (time.monotonic() - started) / _POLL_SHARE)
            if not self._worker.is_busy and not self._has_news.is_set():
                self._worker.use_pause()

    def _show_failure(self, error: Exception) -> None:
        """Once for each cause, since the same one comes back with every keystroke."""
        text = diagnostics.failure_text(error)
        if text not in self._shown_failures:
            self._shown_failures.add(text)
            details = "".join(traceback.format_exception(error))
            self.window_log_message(types.LogMessageParams(types.MessageType.Error, details))
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, text))
