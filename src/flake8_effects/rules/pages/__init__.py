"""A Markdown page for each code: the one source for `explain`, SARIF's help and the docs."""

from importlib.resources import files
from textwrap import fill

from flake8_effects.catalog.names import mutating_verbs
from flake8_effects.rules.codes import TITLES


def page(code: str) -> str:
    body = files(__name__).joinpath(f"{code}.md").read_text(encoding="utf-8")
    if "{verbs}" in body:
        body = body.replace("{verbs}", fill(", ".join(mutating_verbs()) + ".", width=100))
    return f"# {code}: {TITLES[code]}\n\n{body}"


def summary(code: str) -> str:
    """The first paragraph of "What it does", on one line."""
    return " ".join(page(code).split("\n\n")[2].split())
