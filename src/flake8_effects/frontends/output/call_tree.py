"""The chains behind an inference, merged into a tree, as text or as a Mermaid chart."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from flake8_effects.frontends.output.terminal import Paint
from flake8_effects.frontends.output.wording import behaviour_text, full_text, place_text
from flake8_effects.results import Finding, Inference, Step
from flake8_effects.rules.messages import ShowPath, call_text, one_line
from flake8_effects.taxonomy import SideEffectClass

_MOST_OF_A_KIND = 10
_DEEPEST_INDENT = 30
_COLOURS = {"mutates": "red", "unresolved": "yellow", "harmless": "green"}
_STYLES = {"mutates": "stroke:#d1242f,stroke-width:2px", "unresolved": "stroke-dasharray:5 5"}
# Anything else might be Mermaid, HTML or Markdown. An underscore inside a word is none of those.
_NOT_PLAIN = re.compile(r"[^\w ,./=+:-]|:(?!\d+$)|(?<![^\W_])_|_(?![^\W_])")

_Branches = dict[tuple[Step, Finding | None], "_Branches"]


class Row(NamedTuple):
    """One call. Rows come in reading order, each after its caller's."""

    parent: int  # the index of its caller's row, or -1
    is_last: bool  # of its caller's calls
    call: str
    place: str
    does: str  # empty for a call that only leads on
    kind: str  # a key of _COLOURS, or empty


def relevant(inference: Inference, causes: list[Finding]) -> tuple[list[Finding], int]:
    """The findings that decide a class or a claim, and how many more like them are left out."""
    effect, kind = inference.effect, inference.side_effect_class
    wanted = dict.fromkeys(causes)

    def matters(finding: Finding) -> bool:
        own = finding.behaviour.side_effect_class
        return not own.is_speculatable() or own is kind or effect in finding.behaviour.effects

    kept, counts = [], Counter[object]()
    for finding in dict.fromkeys([*wanted, *filter(matters, inference.findings)]):
        behaviour = finding.behaviour
        like = (behaviour.effects, behaviour.side_effect_class, behaviour_text(behaviour))
        counts[like] += 1
        if counts[like] <= _MOST_OF_A_KIND:
            kept.append(finding)
    return kept, counts.total() - len(kept)


def rows_of(findings: list[Finding], show: ShowPath) -> list[Row]:
    root: _Branches = {}
    for finding in findings:
        branches = root
        whole = finding._replace(chain=finding.through or finding.chain, through=())
        for step in whole.chain[:-1]:
            branches = branches.setdefault((step, None), {})
        branches[whole.chain[-1], whole] = {}
    rows: list[Row] = []
    pending = [(-1, _in_order(root))]  # a chain can be deeper than Python's stack
    while pending:
        parent, calls = pending[-1]
        if not calls:
            pending.pop()
            continue
        (step, leaf), inner = calls.pop()
        rows.append(_row(parent, not calls, step, leaf, show))
        pending.append((len(rows) - 1, _in_order(inner)))
    return rows


def _in_order(branches: _Branches) -> list[tuple[tuple[Step, Finding | None], _Branches]]:
    """Last first, to be popped."""
    return sorted(branches.items(), key=lambda item: item[0][0][:3])[::-1]


def _row(parent: int, is_last: bool, step: Step, leaf: Finding | None, show: ShowPath) -> Row:
    place = place_text(step.path, step.line, show)
    if leaf is None:
        return Row(parent, is_last, one_line(step.call), place, "", "")
    own = leaf.behaviour.side_effect_class
    kind = "harmless" if own.is_speculatable() else "mutates"
    kind = "unresolved" if own is SideEffectClass.INDETERMINATE else kind
    does = full_text(leaf.behaviour)
    return Row(parent, is_last, one_line(call_text(leaf, show)), place, does, kind)


def as_text(rows: list[Row], paint: Paint) -> Iterator[str]:
    indents = {-1: ""}
    for index, row in enumerate(rows):
        indent = indents[row.parent]
        deeper = indent + ("    " if row.is_last else "|   ")
        indents[index] = deeper if len(indent) < 4 * _DEEPEST_INDENT else indent
        branch = paint("dim", indent + ("`-- " if row.is_last else "|-- "))
        call = f"? {row.call}" if row.kind == "unresolved" else row.call
        does = f"  {paint(_COLOURS[row.kind], row.does)}" if row.kind else ""
        yield f"{branch}{call} {paint('dim', f'({row.place})')}{does}"


def as_mermaid(title: list[str], rows: list[Row], left_out: int) -> Iterator[str]:
    yield "flowchart LR"
    yield f"    n0[{_label(*title)}]"
    for index, row in enumerate(rows, 1):
        arrow = "-.->" if row.kind == "unresolved" else "-->"
        label = _label(row.call, row.place, row.does)
        yield f"    n{row.parent + 1} {arrow} n{index}[{label}]"
    if left_out:
        yield f"    n0 -.- more[{_label(f'{left_out} more like these')}]"
    for kind, style in _STYLES.items():
        if nodes := [f"n{index}" for index, row in enumerate(rows, 1) if row.kind == kind]:
            yield f"    classDef {kind} {style}"
            yield f"    class {','.join(nodes)} {kind}"


def _label(*lines: str) -> str:
    escaped = (_NOT_PLAIN.sub(lambda char: f"#{ord(char[0])};", line) for line in lines if line)
    return '"' + "<br/>".join(escaped) + '"'
