"""The JSON that `check` and `infer` print. Columns count from 1."""

import json
from typing import Any

from flake8_effects.engine.workspace import Inferences, Report
from flake8_effects.frontends.output.wording import shown_chain
from flake8_effects.results import Checked, Diagnostic, FunctionRef, Ground, Inferred, Step
from flake8_effects.rules.grounds import rests_on
from flake8_effects.rules.judging import inferred_hints
from flake8_effects.rules.messages import ShowPath
from flake8_effects.rules.touches import touches

Json = dict[str, Any]
_VERSION = 1


def dumps(document: Json) -> str:
    """ASCII, so that it is the same in any locale."""
    return json.dumps(document, indent=2) + "\n"


def check_document(report: Report, show: ShowPath) -> Json:
    return {
        "version": _VERSION,
        "diagnostics": [_diagnostic(each, show) for each in report.diagnostics],
        "declarations": [_declaration(each, show) for each in report.declarations],
    }


def infer_document(found: Inferences, show: ShowPath) -> Json:
    return {
        "version": _VERSION,
        "functions": [_inferred(each, show) for each in found.functions],
        "diagnostics": [_diagnostic(each, show) for each in found.diagnostics],
    }


def _diagnostic(diagnostic: Diagnostic, show: ShowPath) -> Json:
    chain = shown_chain(diagnostic.causes[0], show) if diagnostic.causes else ()
    return {
        "code": diagnostic.code,
        "message": diagnostic.message,
        "path": show(diagnostic.path),
        "line": diagnostic.line,
        "column": diagnostic.column + 1,
        "chain": [_step(step, show) for step in chain],
        "function": _function(diagnostic.function, show),
    }


def _step(step: Step, show: ShowPath) -> Json:
    return {"path": show(step.path), "line": step.line, "call": step.call}


def _function(function: FunctionRef | None, show: ShowPath) -> Json | None:
    if function is None:
        return None
    return {"path": show(function.path), "name": function.name, "line": function.line}


def _declaration(checked: Checked, show: ShowPath) -> Json:
    declaration = checked.declaration
    return {
        "path": show(declaration.path),
        "line": declaration.line,
        "name": declaration.name,
        "tool": declaration.tool,
        "function": _function(declaration.function, show),
        "claims": checked.verdicts,
        "rests_on": [_ground(each, show) for each in rests_on(declaration)],
    }


def _ground(ground: Ground, show: ShowPath) -> Json:
    kind, name, line, detail = ground
    if kind == "assume":
        return {"kind": kind, "path": show(name), "line": line}
    if kind == "model":
        return {"kind": kind, "path": show(name), "entry": detail}
    if kind == "tolerate":
        return {"kind": kind, "entry": name}
    return {"kind": kind, "name": name, "version": detail or None}


def _inferred(inferred: Inferred, show: ShowPath) -> Json:
    function, inference = inferred
    return {
        "path": show(function.path),
        "name": function.name,
        "line": function.line,
        "effects": inference.effects,
        "effect": inference.effect,
        "side_effect_class": inference.side_effect_class,
        "speculatable": inference.side_effect_class.is_speculatable(),
        "hints": inferred_hints(inference),
        "touches": [each.to_json() for each in touches(inference)],
    }
