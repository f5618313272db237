"""`explain`: the calls behind a function's classes, or what a code means."""

import argparse
import re
import sys
from collections.abc import Iterator
from difflib import get_close_matches

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.errors import UsageError
from flake8_effects.frontends.output import call_tree
from flake8_effects.frontends.output.terminal import Paint, progress
from flake8_effects.frontends.output.wording import (
    effect_text,
    place_text,
    setting_text,
    touch_lines,
)
from flake8_effects.frontends.targets import Target, find_target
from flake8_effects.results import Finding, Inference
from flake8_effects.rules import pages
from flake8_effects.rules.checking import claims_of
from flake8_effects.rules.codes import TITLES
from flake8_effects.rules.judging import judge
from flake8_effects.rules.messages import ShowPath, claim_text, one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "target", metavar="TARGET", help="FILE:LINE, a dotted name, a tool's name, or a code"
    )
    parser.add_argument(
        "--format", choices=("text", "mermaid"), default="text", help="default: text"
    )


def run(arguments: argparse.Namespace, workspace: Workspace) -> int:
    if re.fullmatch(r"SFX[0-9]*", arguments.target, re.IGNORECASE):
        if arguments.format != "text":
            raise UsageError("a code has no call tree to draw")
        sys.stdout.write(_page(arguments.target.upper()))
        return 0
    with progress("Explaining"):
        target = find_target(arguments.target, workspace)
    lines = _as_mermaid if arguments.format == "mermaid" else _as_text
    print(*lines(target, workspace.show_path), sep="\n")
    return 0


def _page(code: str) -> str:
    if code in TITLES:
        return pages.page(code)
    near = [each for each in TITLES if each.startswith(code)] or get_close_matches(code, TITLES)
    listed = "".join(f"\n  {each}  {TITLES[each]}" for each in sorted(near or TITLES))
    raise UsageError(f"there is no code {code}; the nearest:{listed}")


def _causes(target: Target) -> list[Finding]:
    """What stands in the way of its claims always matters."""
    claims = claims_of(target.checked.declaration) if target.checked else {}
    judgements = (judge(claim, value, target.inference) for claim, value in claims.items())
    return [finding for each in judgements for finding in each.causes]


def _classes(target: Target) -> str:
    inference = target.inference
    return f"effect {effect_text(inference)}, class {inference.side_effect_class.name}"


def _as_text(target: Target, show: ShowPath) -> Iterator[str]:
    paint = Paint(sys.stdout)
    place = paint("dim", f"({place_text(target.path, target.line, show)})")
    yield f"{paint('bold', one_line(target.name))} {place}: {_classes(target)}"
    findings, left_out = call_tree.relevant(target.inference, _causes(target))
    yield from call_tree.as_text(call_tree.rows_of(findings, show), paint)
    if left_out:
        yield f"Left out: {left_out} more like these."
    tolerated = [each for _, entries in target.inference.tolerated for each in entries]
    if tolerated:
        yield f"Besides, these count as no effect, by {setting_text('tolerate', tolerated)}:"
        some, _ = call_tree.relevant(Inference(()), [f for f, _ in target.inference.tolerated])
        yield from call_tree.as_text(call_tree.rows_of(some, show), paint)
    elif not findings:
        yield "It reaches nothing but pure computation."
    if rows := touch_lines(target.inference):
        yield from ("", "It touches:", *(f"  {row}" for row in rows))
    if target.checked and (claims := claims_of(target.checked.declaration)):
        yield ""
        for claim, value in claims.items():
            yield f"It {claim_text(claim, value)}: {target.checked.verdicts[claim]}."


def _as_mermaid(target: Target, show: ShowPath) -> Iterator[str]:
    findings, left_out = call_tree.relevant(target.inference, _causes(target))
    title = [one_line(target.name), place_text(target.path, target.line, show), _classes(target)]
    return call_tree.as_mermaid(title, call_tree.rows_of(findings, show), left_out)
