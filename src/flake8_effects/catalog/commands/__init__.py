"""What a command does, given as argv or as shell text. The knowledge is in data/programs."""

from collections.abc import Sequence

from flake8_effects.catalog.commands.classifier import Classifier
from flake8_effects.catalog.commands.outcomes import summarised
from flake8_effects.catalog.commands.registry import Registry
from flake8_effects.results import Behaviour

__all__ = ["Programs"]


class Programs:
    """The built-in programs and the user's. No command's answer is an empty list."""

    def __init__(self, user_tables: Sequence[tuple[str, object]] = ()) -> None:
        """`user_tables` pairs a file's name with its `programs`. Raises `ModelError`."""
        self._classifier = Classifier(Registry(user_tables))
        self._answers: dict[str | tuple[str, ...], list[Behaviour]] = {}

    def argv(self, words: Sequence[str]) -> list[Behaviour]:
        key = tuple(words)
        if key not in self._answers:
            self._answers[key] = summarised(self._classifier.argv(key))
        return list(self._answers[key])

    def shell(self, text: str) -> list[Behaviour]:
        if text not in self._answers:
            self._answers[text] = summarised(self._classifier.shell(text))
        return list(self._answers[text])

    def environment(self, assignments: Sequence[str]) -> list[Behaviour]:
        """What `NAME=value` settings add to any command: mostly nothing."""
        return list(self._classifier.environment(assignments))
