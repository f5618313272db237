"""`# noqa` and `# flake8: noqa`, read as flake8 reads them."""

import re
from functools import cached_property

# flake8 has no public API for these, and is slow to import. A test compares the two.
_IN_FILE = re.compile(r"\s*# flake8[:=]\s*noqa", re.IGNORECASE)
_IN_LINE = re.compile(r"# noqa(?::\s?((?:[A-Z]+[0-9]+[,\s]*)+))?", re.IGNORECASE)


class Noqa:
    """The comments of one file."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._mentions = [line for line in lines if "noqa" in line.lower()]
        self._hides_all = any(map(_IN_FILE.match, self._mentions))

    def hides(self, code: str, line: int) -> bool:
        if self._hides_all or not self._mentions:
            return self._hides_all
        comment = _IN_LINE.search(self._text_at(line))
        if comment is None:
            return False
        return not comment[1] or code.startswith(tuple(comment[1].replace(",", " ").split()))

    def _text_at(self, line: int) -> str:
        """Lines that a backslash or a string joins share their comment."""
        if not 1 <= line <= len(self._lines):
            return ""
        text, above = self._lines[line - 1], self._lines[max(line - 2, 0)]
        if not (text.endswith("\\") or above.endswith("\\") or '"""' in text or "'''" in text):
            return text  # the usual case, which is not worth tokenizing a file for
        first, last = self._spans.get(line, (line, line))
        return "\n".join(self._lines[first - 1 : last])

    @cached_property
    def _spans(self) -> dict[int, tuple[int, int]]:
        import tokenize

        spans: dict[int, tuple[int, int]] = {}
        first = 1
        try:
            for token in tokenize.generate_tokens((line + "\n" for line in self._lines).__next__):
                if token.type in (tokenize.NL, tokenize.NEWLINE):
                    last = token.end[0]
                    spans.update(dict.fromkeys(range(first, last + 1), (first, last)))
                    first = last + 1
        except (tokenize.TokenError, SyntaxError, ValueError):
            return {}
        return spans
