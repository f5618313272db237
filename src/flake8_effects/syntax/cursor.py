"""Positions, found by following the visitor through the text.

The visitor passes each word, literal, opening bracket and sign in source order. What it leaves
out (closing brackets, commas, other operators) can never start an expression, so each token is the
next occurrence of its text. This costs a small part of what LibCST's PositionProvider does.
"""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

from flake8_effects.syntax.forms import position
from flake8_effects.syntax.scanner import Comment

_BEFORE_EXPRESSION = re.compile(r"[\s\\,:;=)\]}*/%@<>|&^!]*")
_BEFORE_STATEMENT = re.compile(r"[\s\\,:;)\]}]*")


class Cursor:
    def __init__(self, code: str, comments: list[Comment], first_line: int) -> None:
        self.code = code
        self.offset = 0
        self._line_starts = [0, *accumulate([len(line) + 1 for line in code.split("\n")])]
        self._shift = first_line - 1
        self.comments = comments
        self._comment_offsets = [comment.offset for comment in comments]
        self._claimed = 0  # The comments before this offset belong to a signature.

    def skip(self, token: str) -> None:
        self.offset = self.code.index(token, self.offset) + len(token)

    def at(self, offset: int) -> int:
        line = bisect_right(self._line_starts, offset)
        return position(line + self._shift, offset - self._line_starts[line - 1])

    def next_expression(self) -> int:
        gap = _BEFORE_EXPRESSION.match(self.code, self.offset)
        assert gap
        return gap.end()

    def next_statement(self) -> int:
        gap = _BEFORE_STATEMENT.match(self.code, self.offset)
        assert gap
        return gap.end()

    def comments_since(self, start: int) -> list[Comment]:
        """The `# effects:` comments of the statement or header from `start` to the cursor."""
        if not self.comments:
            return []
        end = self.offset + len(self.code[self.offset : self.next_statement()].rstrip())
        first = bisect_right(self._line_starts, start) - 1
        last = bisect_right(self._line_starts, end - 1)
        own = self._line_starts[first]
        above = max(self._line_starts[max(first - 1, 0)], self._claimed)
        low = bisect_left(self._comment_offsets, above)
        high = bisect_left(self._comment_offsets, self._line_starts[last])
        return [each for each in self.comments[low:high] if each.alone or each.offset >= own]

    def claim_comments_since(self, start: int) -> list[str]:
        """A signature's comments, which a body on the same line then does not get."""
        comments = self.comments_since(start)
        if comments:
            self._claimed = comments[-1].offset + 1
        return [comment.text for comment in comments]


class QuotedCursor(Cursor):
    """For the text inside a quoted annotation, all of which stands where the annotation does."""

    def __init__(self, code: str, at: int) -> None:
        super().__init__(code, [], 1)
        self._at = at

    def at(self, offset: int) -> int:
        return self._at
