"""`# noqa` and `# flake8: noqa`, read as flake8 reads them."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from flake8_effects.engine.baseline import is_mutating_by_name
from flake8_effects.project.tree import Tree
from flake8_effects.results import Declaration, Diagnostic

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
        return self.hides_on(code, line)

    def lines_naming(self, tool: str) -> Iterator[int]:
        """Those with a comment, and with the name as a string."""
        for number, text in enumerate(self._lines if self._mentions else (), 1):
            if f'"{tool}"' in text or f"'{tool}'" in text:
                yield number

    def hides_on(self, code: str, line: int) -> bool:
        """By a comment on that line."""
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


class Silencer:
    """Which diagnostics of one file a comment hides. Without a tree, none."""

    def __init__(self, tree: Tree | None, declarations: list[Declaration]) -> None:
        self._tree = tree
        self._files: dict[str, Noqa] = {}
        self._sharing = Counter((each.line, each.column) for each in declarations if each.tool)

    def _noqa(self, path: str) -> Noqa:
        if path not in self._files:
            self._files[path] = Noqa(self._tree.source(path).lines if self._tree else [])
        return self._files[path]

    def hides(self, diagnostic: Diagnostic) -> bool:
        codes = [diagnostic.code]
        if diagnostic.causes and all(map(is_mutating_by_name, diagnostic.causes)):
            codes.append("SFX203")  # what it got while the dependency's source was not read
        return any(self._hides(code, diagnostic) for code in codes)

    def _hides(self, code: str, diagnostic: Diagnostic) -> bool:
        noqa, tool, function = self._noqa(diagnostic.path), diagnostic.tool, diagnostic.function
        if noqa.hides(code, diagnostic.line):
            return True
        if not tool or self._sharing[diagnostic.line, diagnostic.column] < 2:
            return False
        # One call registers many tools, so a comment on that call would hide them all.
        if function and self._noqa(function.path).hides_on(code, function.line):
            return True
        return any(noqa.hides_on(code, line) for line in noqa.lines_naming(tool))
