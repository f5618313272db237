"""Numbering the questions that one file's results depend on."""

from collections.abc import Iterable

from flake8_effects.inference import Program
from flake8_effects.project.questions import AnyQuestion

_ONE = ord("1")


class QuestionBits:
    """Turns the evaluator's bits, which last only as long as its memo, into a record's own."""

    def __init__(self, program: Program, known: Iterable[AnyQuestion]) -> None:
        self._program = program
        self.numbers = {question: number for number, question in enumerate(known)}
        self._latest = (program.numbering, 0, 0)

    def bit(self, question: AnyQuestion) -> int:
        return 1 << self.numbers.setdefault(question, len(self.numbers))

    def bits(self, mask: int) -> int:
        """A file's tools ask mostly the same, so only what differs from the last is looked up."""
        numbering, latest, bits = self._latest
        if numbering != self._program.numbering:
            latest = bits = 0
        numbers, differing = self.numbers, self._program.questions(mask ^ latest)
        digits = bytearray(b"0") * (len(numbers) + len(differing) + 1)
        for question in differing:
            digits[numbers.setdefault(question, len(numbers))] = _ONE
        bits ^= int(digits[::-1], 2)
        self._latest = (self._program.numbering, mask, bits)
        return bits
