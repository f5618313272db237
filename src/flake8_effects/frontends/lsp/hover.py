"""A function's two classes, what it touches, and the chains that are the reason."""

import re
from collections.abc import Iterator

from lsprotocol import types

from flake8_effects.frontends.lsp.session import Session
from flake8_effects.frontends.output.markdown import code
from flake8_effects.frontends.output.wording import housekeeping_text
from flake8_effects.results import Finding, Inference, Inferred, Qualifier, Step
from flake8_effects.rules.judging import inferred_hints
from flake8_effects.rules.messages import call_text
from flake8_effects.rules.touches import Touch, touches
from flake8_effects.taxonomy import SideEffectClass

_MOST_REASONS = 6
_MOST_STEPS = 8
_MOST_TOUCHES = 8
_CHORE = Qualifier.HOUSEKEEPING | Qualifier.GUESSED
_NOTES = {
    Qualifier.OPTION: "the caller can pass options",
    Qualifier.RUNTIME: "known only at run time",
    Qualifier.UNRESOLVED: "cannot be resolved",
    Qualifier.OPTION: "the caller's word can be this option",
    Qualifier.PROBABLY_READS: "probably reads",
    Qualifier.LIMIT: "cannot be analysed",
}
_READ_ONLY_HINT = {True: "would be verified", False: "would be reported", None: "would be unproven"}


def classes_text(inference: Inference) -> str:
    effect, kind = inference.effect, inference.side_effect_class
    if effect:
        return f"{effect.name}, {kind.name}"
    is_untold = kind is SideEffectClass.INDETERMINATE
    return f"{'no proven effect' if is_untold else 'no effect'}, {kind.name}"


def work_text(inference: Inference) -> str:
    """The classes with housekeeping apart, so that a reader that logs does not look a writer."""
    work = Inference(tuple(each for each in inference.findings if not each.has(_CHORE)))
    if classes_text(work) == classes_text(inference):
        return classes_text(inference)
    is_excused = any(each.has(Qualifier.GUESSED) for each in inference.findings)
    return f"{classes_text(work)} + {housekeeping_text(None, is_excused)}"


def hover(session: Session, path: str, position: types.Position) -> types.Hover | None:
    """Answers on a `def` line, and on a call that is the way to an effect."""
    positions = session.positions(path)
    line = positions.line_at(position.line)
    functions = session.functions(path, line)
    for function, inference in functions:
        if function.line == line:
            text = _describe(session, Inferred(function, inference))
            return _hover(text, positions.subject(line, function.column))
    for function, inference in reversed(functions):
        starts = (f.chain[0] for f in inference.findings if f.chain[0][:2] == (path, line))
        for step in starts:
            place = positions.subject(line, step.column)
            if place.start <= position < place.end:
                through = [each for each in inference.findings if each.chain[0][:3] == step[:3]]
                title = f"Through this call, {code(function.name)} reaches:"
                reached = Inference(tuple(through))
                parts = [title, "\n".join(_reasons(session, reached)), *_targets(reached)]
                return _hover("\n\n".join(parts), place)
    return None


def _hover(text: str, place: types.Range) -> types.Hover:
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text), place)


def _describe(session: Session, inferred: Inferred) -> str:
    inference = inferred.inference
    may_run_early = inference.side_effect_class.is_speculatable()
    hint = _READ_ONLY_HINT[inferred_hints(inference)["readOnlyHint"]]
    work, whole = work_text(inference), classes_text(inference)
    counted = "" if work == whole else f" (the taxonomies count that, and give {whole})"
    paragraphs = [
        f"{code(inferred.function.name)}: **{work}**{counted}",
        "\n".join(_reasons(session, inference))
        or "Every call is resolved, and none has an effect.",
        *_targets(inference),
        f"{'Speculatable' if may_run_early else 'Not speculatable'}. `readOnlyHint=True` {hint}.",
    ]
    return "\n\n".join(paragraphs)


def _targets(inference: Inference) -> list[str]:
    """What it changes comes first, and its housekeeping last."""
    found = sorted(touches(inference), key=lambda t: (bool(t.housekeeping), t.access == "read"))
    rows = [f"- {_touch(each)}" for each in found[:_MOST_TOUCHES]]
    if len(found) > _MOST_TOUCHES:
        rows.append(f"- and {len(found) - _MOST_TOUCHES} more")
    return ["Touches:", "\n".join(rows)] if rows else []


def _touch(touch: Touch) -> str:
    words = [f"{touch.access}s {touch.kind} {code(touch.name)}"]
    if touch.chosen:
        words.append("picked by the caller")
    if touch.housekeeping:
        words.append(f"*{housekeeping_text(touch.housekeeping, touch.is_excused)}*")
    return ", ".join(words)


def _reasons(session: Session, inference: Inference) -> Iterator[str]:
    """The shortest chain to each kind of behaviour, and first those that decide the classes."""
    shortest: dict[str, Finding] = {}
    for finding in inference.findings:
        shortest.setdefault(_kind(finding), finding)
    effect, kind = inference.effect, inference.side_effect_class
    findings = sorted(shortest.values(), key=lambda each: each.has(_CHORE))
    for_effect = [each for each in findings if effect in each.behaviour.effects]
    for_class = [each for each in findings if each.behaviour.side_effect_class is kind]
    deciding = [each for each in (*for_effect[:1], *for_class[:1]) if not each.has(_CHORE)]
    ordered = list(dict.fromkeys([*deciding, *findings]))
    for finding in ordered[:_MOST_REASONS]:
        yield f"- {_kind(finding)}: {_chain(session, finding)}"
    if len(ordered) > _MOST_REASONS:
        yield f"- and {len(ordered) - _MOST_REASONS} more, which `flake8-effects explain` shows"


def _kind(finding: Finding) -> str:
    notes = [note for qualifier, note in _NOTES.items() if finding.has(qualifier)]
    if finding.has(Qualifier.GUESSED):
        notes.append(f"excused by {code(finding.behaviour.rule)}")
    elif finding.has(Qualifier.HOUSEKEEPING):
        notes.append("housekeeping")
    classes = classes_text(Inference((finding,)))
    return f"{classes} ({', '.join(notes)})" if notes else classes


def _chain(session: Session, finding: Finding) -> str:
    *way, last = finding.chain
    show_path = session.workspace.show_path
    calls = [code(step.call) for step in way]
    if len(calls) > _MOST_STEPS:
        calls[_MOST_STEPS // 2 : -_MOST_STEPS // 2] = [f"({len(calls) - _MOST_STEPS} more)"]
    return f"{' → '.join([*calls, code(call_text(finding, show_path))])} {_link(session, last)}"


def _link(session: Session, step: Step) -> str:
    location = session.location(step)
    line = location.range.start.line + 1
    target = re.sub(r"[\s()<>\\]", lambda match: f"%{ord(match[0]):02X}", location.uri)
    return f"([{code(f'{session.workspace.show_path(step.path)}:{line}')}]({target}#L{line}))"
