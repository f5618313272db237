"""Workflow commands, which GitHub Actions shows as annotations."""

from flake8_effects.frontends.output.terminal import printable
from flake8_effects.frontends.output.wording import place_text, shown_chain
from flake8_effects.results import Diagnostic
from flake8_effects.rules.messages import ShowPath, one_line

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(diagnostic: Diagnostic, show: ShowPath) -> str:
    properties = {
        "title": f"flake8-effects ({diagnostic.code})",
        "file": printable(show(diagnostic.path)),
        "line": str(diagnostic.line),
        "col": str(diagnostic.column + 1),
    }
    lines = [f"{diagnostic.code} {diagnostic.message}"]
    for step in shown_chain(diagnostic.causes[0], show) if diagnostic.causes else ():
        lines.append(f"  {place_text(step.path, step.line, show)}: {one_line(step.call)}")
    listed = ",".join(f"{key}={value.translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::error {listed}::" + "\n".join(lines).translate(_IN_MESSAGE)
