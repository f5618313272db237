"""The packaged extension, in real VS Code: code-server on loopback, driven through Chromium."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from contextlib import contextmanager, suppress

import pytest
from browser import PATIENCE_MS, chromium, expect, playwright
from support import REPOSITORY, run, write

VSIX = REPOSITORY / "src" / "vscode-extension" / "flake8-effects.vsix"
CODE_SERVER = shutil.which("code-server")
pytestmark = [
    pytest.mark.skipif(not CODE_SERVER, reason="code-server is not on PATH"),
    pytest.mark.skipif(not VSIX.exists(), reason="the extension is not packaged"),
]
TRY_MS = 3_000
SETTINGS = {
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
# Microsoft's Python extension is in no package registry. This has its name, and as much of its
# API as selects an interpreter: first one that has nothing installed, then the tests' own.
PYTHON_STAND_IN = """
const vscode = require("vscode");
const [first, second] = %s;
exports.activate = () => {
  const changes = new vscode.EventEmitter();
  let path = first;
  vscode.commands.registerCommand("python.setInterpreter", () => changes.fire((path = second)));
  const environments = {
    onDidChangeActiveEnvironmentPath: changes.event,
    getActiveEnvironmentPath: () => ({ id: path, path }),
    resolveEnvironment: async (each) => ({ executable: { uri: vscode.Uri.file(each.path) } }),
  };
  return { ready: Promise.resolve(), environments };
};
"""


def python_stand_in(folder):
    """The packaged extension's envelope, with other content."""
    run([sys.executable, "-m", "venv", "--without-pip", "bare"], folder)
    command = {"command": "python.setInterpreter", "title": "Select Interpreter"}
    package = {"publisher": "ms-python", "name": "python", "version": "1.0.0", "main": "main.js"}
    package |= {"engines": {"vscode": "^1.91.0"}, "contributes": {"commands": [command]}}
    interpreters = json.dumps([str(folder / "bare" / "bin" / "python"), sys.executable])
    with zipfile.ZipFile(folder / "python.vsix", "w") as archive:
        archive.writestr("extension/package.json", json.dumps(package))
        archive.writestr("extension/main.js", PYTHON_STAND_IN % interpreters)
    return folder / "python.vsix"


@contextmanager
def code_server(folder, extensions, settings):
    """Gives its address. `flake8-effects` is not on its PATH."""
    write(folder, {"data/User/settings.json": json.dumps(SETTINGS)})
    write(folder, {"data/Machine/settings.json": json.dumps(settings)})
    path = os.pathsep.join([os.path.dirname(CODE_SERVER), os.defpath])
    environment = {"PATH": path, "HOME": str(folder), "EXTENSIONS_GALLERY": "{}"}
    words = [CODE_SERVER, "--user-data-dir", folder / "data", "--extensions-dir", folder / "added"]
    installing = [f"--install-extension={each}" for each in extensions]
    assert run([*words, *installing], folder, env=environment).status == 0
    words += ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-workspace-trust"]
    words += ["--disable-telemetry", "--disable-update-check"]
    with subprocess.Popen(
        words, env=os.environ | environment, stdout=subprocess.PIPE, start_new_session=True
    ) as process:
        try:
            addresses = (re.search(rb"http://127[\d.:]+", line) for line in process.stdout)
            yield next(filter(None, addresses))[0].decode()
        finally:
            os.killpg(process.pid, signal.SIGKILL)


class Window:
    def __init__(self, page):
        self.page = page
        self.problems = page.locator(".markers-panel")

    def open(self, name):
        self.page.get_by_role("treeitem", name=name, exact=True).dblclick()
        expect(self.page.locator(".tab.active")).to_contain_text(name)

    def pick(self, text):
        """An editor that is still opening takes the focus, and so closes the palette."""
        for _ in range(PATIENCE_MS // TRY_MS):
            with suppress(playwright.Error):
                self.page.keyboard.press("F1")
                self.page.locator(".quick-input-box input").fill(text, timeout=TRY_MS)
                row = self.page.locator(".quick-input-list .focused", has_text=text[1:])
                return row.click(timeout=TRY_MS)
        pytest.fail(f"the palette does not offer {text}")

    def word(self, text):
        return self.page.locator(".view-line").get_by_text(text, exact=True).first

    def quick_fix(self, word, title):
        self.word(word).click()
        self.page.keyboard.press("Control+.")
        offer = self.page.locator(".action-widget").get_by_text(title).first
        # The menu ignores the pointer until it has moved.
        offer.hover(force=True)
        offer.click()


@contextmanager
def window(tmp_path, extensions, settings):
    project = tmp_path / "demo"
    shutil.copytree(REPOSITORY / "fixtures" / "demo", project, dirs_exist_ok=True)
    with code_server(tmp_path, extensions, settings) as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.set_default_timeout(PATIENCE_MS)
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(f"{address}/?folder={project}")
        yield Window(page)


def test_an_editing_session_in_the_selected_environment(tmp_path):
    with window(tmp_path, [VSIX, python_stand_in(tmp_path)], {}) as code:
        page = code.page
        code.open("server.py")
        advice = page.locator(".notifications-toasts")
        expect(advice).to_contain_text(f'{tmp_path}/bare/bin/python -m pip install ".[lsp]"')
        code.pick(">Notifications: Clear All Notifications")

        code.pick(">Select Interpreter")
        code.pick(">Focus on Problems View")
        expect(code.problems).to_contain_text("`search_notes` has readOnlyHint=True but mutates")
        expect(page.locator(".view-lines")).to_contain_text("⇒ DESTRUCTIVE, MUTATES_LOCAL")
        code.word("search_notes").hover()
        expect(page.locator(".monaco-hover:visible")).to_contain_text("Not speculatable")

        code.problems.get_by_text("3. pathlib.Path.unlink").dblclick()
        expect(page.locator(".tab.active")).to_contain_text("notes.py")
        code.pick(">View: Focus Active Editor Group")
        page.keyboard.insert_text("exists")
        expect(code.problems).to_contain_text("No problems")
        assert "path.unlink()" in (tmp_path / "demo" / "notes.py").read_text()
        page.keyboard.press("Control+z")
        expect(code.problems).to_contain_text("SFX111")

        code.open("server.py")
        code.quick_fix("search_notes", "readOnlyHint")
        expect(code.problems).to_contain_text("No problems")


def test_the_setting_names_the_program_and_a_quick_fix_changes_the_settings(tmp_path):
    greet = "import logging\n\ndef greet():  # effects: read_only\n    logging.info('hello')\n"
    write(tmp_path / "demo", {"greet.py": greet})
    program = write(tmp_path, {"start": f'#!/bin/sh\nexec "{sys.executable}" -m flake8_effects $1'})
    (program / "start").chmod(0o755)
    with window(tmp_path, [VSIX], {"flake8-effects.path": "~/start"}) as code:
        code.open("greet.py")
        code.pick(">Focus on Problems View")
        expect(code.problems).to_contain_text("SFX105")
        code.quick_fix("greet", "Tolerate `logging`")
        expect(code.problems).to_contain_text("No problems")
        expect(code.page.locator(".tab.active")).to_contain_text("pyproject.toml")
