"""SARIF 2.1.0, with all that GitHub's code scanning asks for."""

import os
from collections import Counter
from importlib.metadata import version
from urllib.parse import quote

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.output.documents import Json
from flake8_effects.frontends.output.github import line_hashes
from flake8_effects.frontends.output.source import line_at, span
from flake8_effects.frontends.output.wording import behaviour_text, shown_chain
from flake8_effects.project.store import digest
from flake8_effects.results import Diagnostic, Finding
from flake8_effects.rules import pages
from flake8_effects.rules.codes import TITLES
from flake8_effects.rules.messages import one_line
from flake8_effects.syntax.limits import FILE_SIZE

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LEVELS = {"2": "warning", "9": "note"}  # by a code's first digit
_MOST_FLOWS = 10


def sarif_document(diagnostics: list[Diagnostic], workspace: Workspace) -> Json:
    driver = {
        "name": "flake8-effects",
        "version": version("flake8-effects"),
        "rules": [_rule(code) for code in TITLES],
    }
    seen: Counter[str] = Counter()
    hashes = {path: _line_hashes(path) for path in {each.path for each in diagnostics}}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, workspace, seen, hashes[each.path]) for each in diagnostics],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _level(code: str) -> str:
    return _LEVELS.get(code.removeprefix("SFX")[0], "error")


def _rule(code: str) -> Json:
    page = pages.page(code)
    return {
        "id": code,
        "shortDescription": {"text": TITLES[code]},
        "fullDescription": {"text": pages.summary(code)},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": _level(code)},
    }


def _line_hashes(path: str) -> list[str]:
    """From the file's own bytes, which are what GitHub hashes."""
    if not os.path.isfile(path):
        return []
    try:
        with open(path, "rb") as file:
            return line_hashes(file.read(FILE_SIZE.value))
    except OSError:  # That is the finding.
        return []


def _result(
    diagnostic: Diagnostic, workspace: Workspace, seen: Counter[str], hashes: list[str]
) -> Json:
    identity = _identity(diagnostic, workspace)
    seen[identity] += 1
    fingerprints = {"claim/v1": f"{identity}:{seen[identity]}"}
    if diagnostic.line <= len(hashes):
        fingerprints["primaryLocationLineHash"] = hashes[diagnostic.line - 1]
    result = {
        "ruleId": diagnostic.code,
        "ruleIndex": list(TITLES).index(diagnostic.code),
        "level": _level(diagnostic.code),
        "message": _message(diagnostic.message),
        "locations": [_location(diagnostic.path, diagnostic.line, diagnostic.column, workspace)],
        "partialFingerprints": fingerprints,
    }
    if diagnostic.causes:
        result["codeFlows"] = [_flow(each, workspace) for each in diagnostic.causes[:_MOST_FLOWS]]
    return result


def _identity(diagnostic: Diagnostic, workspace: Workspace) -> str:
    """Without line numbers, so that an alert survives moved code."""
    name = diagnostic.tool or (diagnostic.function.name if diagnostic.function else "")
    path = workspace.show_path(diagnostic.path)
    return digest(path, diagnostic.code, name, diagnostic.claim or "")


def _message(text: str) -> Json:
    """In SARIF's plain text, `[a](b)` is a link."""
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text}


def _flow(finding: Finding, workspace: Workspace) -> Json:
    chain = shown_chain(finding, workspace.show_path)
    texts = [step.call for step in chain]
    texts[-1] += f": {behaviour_text(finding.behaviour)}"
    steps = [
        {"location": {**_location(*step[:3], workspace), "message": _message(one_line(text))}}
        for step, text in zip(chain, texts, strict=True)
    ]
    return {"threadFlows": [{"locations": steps}]}


def _location(path: str, line: int, column: int, workspace: Workspace) -> Json:
    _, end = span(line_at(workspace.lines(path), line), column)
    region = {"startLine": line, "startColumn": column + 1, "endLine": line, "endColumn": end + 1}
    uri = quote(os.fsencode(workspace.show_path(path)))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
