"""Quick fixes for what is unproven or excused: vouch for a call, tolerate it, or draft a model."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types

from flake8_effects.frontends import fixing
from flake8_effects.frontends.fixing.code import Code
from flake8_effects.frontends.lsp import commands
from flake8_effects.frontends.lsp.session import Session
from flake8_effects.frontends.output.advice import Adviser
from flake8_effects.frontends.output.wording import place_text
from flake8_effects.results import Finding, FunctionRef, Inference, Qualifier, Step, Verdict
from flake8_effects.rules.checking import claims_of
from flake8_effects.rules.judging import judge
from flake8_effects.rules.messages import one_line
from flake8_effects.rules.tolerance import entry_for

_MOST_OF_A_KIND = 4
_HINT_WORDS = {"destructiveHint": "additive", "idempotentHint": "idempotent", "openWorldHint": ""}
_TAKES_NO_COMMENT = re.compile(r"@|(?:async\s+)?def\b|(?:class|except)\b|case\b.*:\s*$", re.DOTALL)
_HAS_COMMENT = re.compile(r"#\s*effects\s*:", re.IGNORECASE)

Doubts = dict[Finding, dict[str, None]]  # each with the words of an `assume` that would settle it


class Vouch(NamedTuple):
    path: str  # of the call, which may be in another file
    fix: fixing.Fix


def doubts_on(session: Session, path: str, lines: range) -> Doubts:
    """Those of the claims that are made on some lines, or else those of the calls there."""
    found: Doubts = {}
    for declaration, _, _ in session.report(path).declarations:
        handler = declaration.function
        if declaration.line in lines or (handler and _is_on(handler, path, lines)):
            for claim, value in claims_of(declaration).items():
                _add(found, claim, value, declaration.inference)
    if not found and not session.positions(path).looks_like_def(lines.start):
        for _, inference in session.functions(path, lines.start):
            here = (f for f in inference.findings if _is_on(f.chain[-1], path, lines))
            _add(found, "readOnlyHint", True, Inference(tuple(here)))
    return found


def _is_on(place: Step | FunctionRef, path: str, lines: range) -> bool:
    return place.path == path and place.line in lines


def _add(found: Doubts, claim: str, value: object, inference: Inference) -> None:
    """A claim that real work breaks is for correcting, and not for talking away."""
    judgement = judge(claim, value, inference)
    if judgement.code == "SFX105":
        for finding in judgement.causes:
            found.setdefault(finding, {})
    elif judgement.verdict is not Verdict.UNPROVEN:
        return
    is_taxonomy = claim in ("effect", "side_effect_class")
    word = str(value) if is_taxonomy else _HINT_WORDS.get(claim, "read_only")
    for finding in judgement.blockers:
        if not finding.has(Qualifier.LIMIT):
            found.setdefault(finding, {}).update({word: None} if word else {})


def vouches(session: Session, doubts: Doubts) -> list[Vouch]:
    by_call: dict[Step, dict[str, None]] = {}
    for finding, words in doubts.items():
        if words:
            by_call.setdefault(finding.chain[-1], {}).update(words)
    found: dict[object, Vouch] = {}
    for step, words in by_call.items():
        if len(found) < _MOST_OF_A_KIND and (fix := _comment(session, step, list(words))):
            found.setdefault((step.path, fix.edits), Vouch(step.path, fix))
    return list(found.values())


def _comment(session: Session, step: Step, words: list[str]) -> fixing.Fix | None:
    """It goes at the end of the statement, where no backslash or string can be open."""
    buffer = session.buffers.get(step.path)
    if buffer and (buffer.error or not session.is_analysed(step.path)):
        return None  # The edit would be for text that is not there.
    code = Code(step.path, "\n".join(session.positions(step.path).lines))
    statement = code.statement_at(code.offset(step.line, step.column))
    written = code.text[statement.start : code.line_end(statement.end)].rstrip()
    skeleton = code.skeleton[statement.start : statement.end].rstrip()
    if _TAKES_NO_COMMENT.match(skeleton) or _HAS_COMMENT.search(written):
        return None
    assumption = f"assume {', '.join(words)}"
    edit = code.insert(statement.start + len(written), f"  # effects: {assumption}")
    place = place_text(step.path, step.line, session.workspace.show_path)
    block = " and the block under it" if skeleton.endswith(":") else ""
    title = one_line(f"Vouch for `{step.call}`{block}: {assumption} ({place})")
    return fixing.Fix(title, step.line, (edit,))


def settings_commands(session: Session, path: str, doubts: Doubts) -> Iterator[types.Command]:
    uri = session.buffers[path].document.uri
    chores = (each for each in doubts if each.has(Qualifier.HOUSEKEEPING | Qualifier.GUESSED))
    entries = dict.fromkeys(filter(None, (entry_for(each.behaviour) for each in chores)))
    for entry in list(entries)[:_MOST_OF_A_KIND]:
        title = one_line(f"Tolerate `{entry}` in pyproject.toml")
        yield types.Command(title, commands.TOLERATE, arguments=[uri, entry])
    adviser = Adviser(session.report(path), session.workspace)
    if any(adviser.wants_model(each, path) for each in doubts):
        title = "Draft a model of the unresolved library calls"
        yield types.Command(title, commands.DRAFT_MODEL, arguments=[uri])
