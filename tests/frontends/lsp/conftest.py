"""An editor for tests: pytest-lsp's client, talking to the real server over stdio."""

import ast
import asyncio
import os
from contextlib import asynccontextmanager
from textwrap import dedent

import pytest
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities
from support import COMMAND, write

PATIENCE_S = 60
TOOLS = """\
from helpers import tidy


def report(path):  # effects: read
    return tidy(path)
"""
READING = "import os\n\n\ndef tidy(path):\n    return os.listdir(path)\n"


class Editor:
    def __init__(self, client, root):
        self.client = client
        self.root = root
        self.versions = {}
        self.history = []  # every publishDiagnostics, in order
        self.registrations = []
        self.shown = []  # the documents that the server asks to show
        self.hint_refreshes = []

    def uri(self, name):
        return name if ":" in name else (self.root / name).as_uri()

    def identifier(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE_S):
            while not condition():
                await asyncio.sleep(0.01)

    async def answer(self, name):
        """The diagnostics for the newest text of a document."""
        wanted = (self.uri(name), self.versions[name])
        await self.until(lambda: any((each.uri, each.version) == wanted for each in self.history))
        return self.diagnostics(name)

    def published(self, name):
        return [list(each.diagnostics) for each in self.history if each.uri == self.uri(name)]

    def diagnostics(self, name):
        return self.published(name)[-1]

    def codes(self, name):
        return [each.code for each in self.diagnostics(name)]

    def send_open(self, name, text=None, language="python"):
        text = (self.root / name).read_bytes().decode() if text is None else text
        self.versions[name] = self.versions.get(name, 0) + 1
        item = types.TextDocumentItem(self.uri(name), language, self.versions[name], text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    async def open(self, name, text=None):
        self.send_open(name, text and dedent(text))
        return await self.answer(name)

    def send_edit(self, name, text):
        self.versions[name] += 1
        document = types.VersionedTextDocumentIdentifier(self.versions[name], self.uri(name))
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    async def edit(self, name, text):
        self.send_edit(name, text)
        return await self.answer(name)

    def close(self, name):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.identifier(name)))

    async def hover(self, name, row, character):
        params = types.HoverParams(self.identifier(name), types.Position(row, character))
        found = await self.client.text_document_hover_async(params)
        return found and found.contents.value

    async def hints(self, name, first=0, last=10_000):
        params = types.InlayHintParams(self.identifier(name), _rows(first, last))
        found = await self.client.text_document_inlay_hint_async(params)
        return [(each.position.line, each.position.character, each.label) for each in found]

    async def actions(self, name, row, only=None, trigger=None):
        context = types.CodeActionContext(self.diagnostics(name), only, trigger)
        params = types.CodeActionParams(self.identifier(name), _rows(row, row), context)
        return list(await self.client.text_document_code_action_async(params))

    async def execute(self, action):
        # lsprotocol takes an action that has a command for a command, and gives it as its `repr`.
        command = ast.literal_eval(action.command)
        params = types.ExecuteCommandParams(command["command"], command["arguments"])
        await self.client.workspace_execute_command_async(params)


def _rows(first, last):
    return types.Range(types.Position(first, 0), types.Position(last, 0))


def _listen(editor):
    @editor.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def publish(params):
        editor.history.append(params)

    @editor.client.feature(types.WINDOW_SHOW_MESSAGE)
    def show(params):
        editor.client.messages.append(params)

    @editor.client.feature(types.WINDOW_SHOW_DOCUMENT)
    def show_document(params):
        editor.shown.append(params.uri)
        return types.ShowDocumentResult(True)

    @editor.client.feature(types.CLIENT_REGISTER_CAPABILITY)
    def register(params):
        editor.registrations += params.registrations

    @editor.client.feature(types.WORKSPACE_INLAY_HINT_REFRESH)
    def refresh(params):
        editor.hint_refreshes.append(params)


@pytest.fixture
def project(tmp_path):
    """A tool that is declared READ, and the helper that it calls."""
    files = {"pyproject.toml": "", "tools.py": TOOLS, "helpers.py": READING}
    return write(tmp_path / "pro ject é#%41(1)", files)


@pytest.fixture
def start(project, tmp_path):
    """`async with start() as editor`. A `plain` editor has no optional capability."""

    @asynccontextmanager
    async def started(encoding="utf-16", plain=False, command=COMMAND):
        environment = {**os.environ, "FLAKE8_EFFECTS_CACHE_DIR": str(tmp_path / "cache")}
        client = await ClientServerConfig([*command, "server"], LanguageClient, environment).start()
        editor = Editor(client, project)
        _listen(editor)
        abilities = (
            types.ClientCapabilities() if plain else client_capabilities("visual-studio-code")
        )
        abilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
        if not plain:
            abilities.workspace.inlay_hint = types.InlayHintWorkspaceClientCapabilities(True)
        params = types.InitializeParams(abilities, root_uri=project.as_uri())
        try:
            async with asyncio.timeout(5 * PATIENCE_S):
                result = await client.initialize_session(params)
                assert result.capabilities.position_encoding == encoding
                yield editor
        finally:
            await client.shutdown_session()
            await client.stop()

    return started
