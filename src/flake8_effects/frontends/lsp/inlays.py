"""Each function's inferred classes, at the end of its `def` line."""

from lsprotocol import types

from flake8_effects.frontends.lsp.hover import work_text
from flake8_effects.frontends.lsp.session import Session


def candidate_lines(session: Session, path: str, visible: types.Range) -> list[int]:
    """The lines in view that look like a `def`. Only these are inferred."""
    positions = session.positions(path)
    first = positions.line_at(visible.start.line)
    last = min(positions.line_at(visible.end.line), len(positions.lines))
    return [
        line
        for line in range(first, last + 1)
        if positions.looks_like_def(line) and positions.is_shown(line)
    ]


def hints_on(session: Session, path: str, line: int) -> list[types.InlayHint]:
    position = session.positions(path).end_of(line)
    return [
        types.InlayHint(position, f"⇒ {work_text(inference)}", padding_left=True)
        for function, inference in session.functions(path, line)
        if function.line == line
    ][:1]  # The first is the `def`'s own; any other is a lambda in its signature.
