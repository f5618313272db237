"""What `check` reports, for the open files."""

from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types

from flake8_effects.engine.workspace import ConfigurationError
from flake8_effects.frontends.errors import internal_error_text
from flake8_effects.frontends.lsp.documents import Document
from flake8_effects.frontends.lsp.session import Session
from flake8_effects.results import Diagnostic
from flake8_effects.rules.codes import enabled_codes
from flake8_effects.rules.messages import call_text, one_line

SOURCE = "flake8-effects"
_SEVERITIES = {
    "SFX002": types.DiagnosticSeverity.Error,
    "SFX1": types.DiagnosticSeverity.Error,
    "SFX3": types.DiagnosticSeverity.Error,
    "SFX9": types.DiagnosticSeverity.Information,
}
_FIRST_LINE = types.Range(types.Position(0, 0), types.Position(1, 0))


class Round(NamedTuple):
    diagnostics: dict[Document, list[types.Diagnostic]]
    failures: list[Exception]


def check_changes(session: Session) -> Round:
    """One project's trouble leaves the others checked."""
    done = Round({}, [])
    for paths in session.take_changed_projects():
        try:
            found = _check(session, paths)
        except ConfigurationError as error:
            found = {
                path: [_made("SFX002", str(error), session.buffers[path].positions.shown_line(1))]
                for path in paths
            }
        except Exception as error:
            found = {path: [unchecked(error)] for path in paths}
            done.failures.append(error)
            session.start_again()
        done.diagnostics.update({session.buffers[path].document: found[path] for path in paths})
    return done


def failure_text(error: BaseException) -> str:
    return one_line(f"{SOURCE}: {internal_error_text(error)}")


def unchecked(error: Exception) -> types.Diagnostic:
    message = f"this file cannot be checked: {internal_error_text(error)}"
    return _made("SFX001", one_line(message), _FIRST_LINE)


def _check(session: Session, paths: list[str]) -> dict[str, list[types.Diagnostic]]:
    found: dict[str, list[types.Diagnostic]] = {path: [] for path in paths}
    analysed = list(filter(session.is_analysed, paths))
    for each in session.workspace.check(analysed, thorough=False).diagnostics:
        if each.path in found:
            found[each.path].append(_converted(session, each))
    for path in analysed:
        found[path].extend(_half_typed(session, path))
    return found


def _half_typed(session: Session, path: str) -> Iterator[types.Diagnostic]:
    """Without this, a file that CI refuses could look clean."""
    buffer, settings = session.buffers[path], session.workspace.settings(path)
    if buffer.error and "SFX001" in enabled_codes(settings.extend_select, settings.ignore):
        message = f"{session.workspace.show_path(path)} cannot be checked: {buffer.error.cause}"
        yield _made("SFX001", one_line(message), buffer.positions.shown_line(buffer.error.line))


def _converted(session: Session, diagnostic: Diagnostic) -> types.Diagnostic:
    place = session.positions(diagnostic.path).subject(diagnostic.line, diagnostic.column)
    converted = _made(diagnostic.code, diagnostic.message, place)
    if chain := diagnostic.chain:
        last = call_text(diagnostic.causes[0], session.workspace.show_path)
        calls = [*(step.call for step in chain[:-1]), last]
        converted.related_information = [
            types.DiagnosticRelatedInformation(session.location(step), one_line(f"{n}. {call}"))
            for n, (step, call) in enumerate(zip(chain, calls, strict=True), 1)
        ]
    return converted


def _made(code: str, message: str, place: types.Range) -> types.Diagnostic:
    severities = (each for prefix, each in _SEVERITIES.items() if code.startswith(prefix))
    severity = next(severities, types.DiagnosticSeverity.Warning)
    return types.Diagnostic(place, message, severity, code, source=SOURCE)
