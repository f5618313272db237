"""Users' text in Markdown."""

import re

from flake8_effects.rules.messages import one_line


def code(text: str) -> str:
    """A code span that nothing in `text` can end."""
    text = one_line(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"
