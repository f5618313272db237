"""Which of one file's diagnostics are shown, given the selection, `# noqa` and the baseline."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from flake8_effects.engine import baseline
from flake8_effects.engine.baseline import Entry
from flake8_effects.engine.noqa import Noqa
from flake8_effects.engine.records import FileResult
from flake8_effects.project.sources import SourceFile
from flake8_effects.results import Checked, Diagnostic, Finding
from flake8_effects.rules import checking
from flake8_effects.rules.messages import ShowPath


class FileReport:
    def __init__(
        self,
        result: FileResult,
        errors: list[Diagnostic],
        enabled: frozenset[str],
        source: SourceFile | None,
        show_path: ShowPath,
    ) -> None:
        """`errors` are about the file as a whole. Without `source`, no `# noqa` counts."""
        self.idle_assumptions = result.idle_assumptions
        self.is_usable = not errors  # otherwise nobody can tell that an entry is stale
        self._errors = errors
        self._enabled = enabled
        self._source = source
        self._show_path = show_path
        self._judged = [checking.check(each, show_path) for each in result.declarations]

    @cached_property
    def _noqa(self) -> Noqa:
        return Noqa(self._source.lines if self._source else [])

    def _is_wanted(self, code: str, line: int) -> bool:
        return code in self._enabled and not self._noqa.hides(code, line)

    @property
    def declarations(self) -> list[Checked]:
        """Neither a comment nor the baseline changes a verdict."""
        rows = (checked for checked, _ in self._judged)
        return [row for row in rows if row.declaration.tool or row.declaration.function]

    def diagnostics(self, accepted: Counter[Entry] | None = None) -> list[Diagnostic]:
        """In order of place. The entries that apply are taken out of `accepted`."""
        if accepted:
            found = list(self._beyond(accepted))
        else:
            found = self._errors + [each for _, some in self._judged for each in some]
        wanted = [each for each in found if self._is_wanted(each.code, each.line)]
        return sorted(wanted, key=lambda each: (each.line, each.column, each.code))

    def _beyond(self, accepted: Counter[Entry]) -> Iterator[Diagnostic]:
        for error in self._errors:
            if not _take(accepted, baseline.entry_without_cause(error, None)):
                yield error
        for checked, _ in self._judged:
            declaration = checked.declaration
            excused: set[tuple[str, Finding]] = set()
            for entry, finding in baseline.entries_of_claims(declaration):
                if _take(accepted, entry):
                    excused.add((entry.claim, finding))
            for each in checking.check(declaration, self._show_path, excused)[1]:
                if each.causes or not _take(
                    accepted, baseline.entry_without_cause(each, declaration)
                ):
                    yield each

    def entries(self, old: Counter[Entry]) -> list[Entry]:
        """What a baseline needs to accept all this, and the `old` entries that still apply."""
        entries = [
            entry
            for entry, line in self._all_entries()
            if _take(old, entry) or self._is_wanted(entry.code, line)
        ]
        return entries if self.is_usable else [*entries, *old.elements()]

    def _all_entries(self) -> Iterator[tuple[Entry, int]]:
        for error in self._errors:
            yield baseline.entry_without_cause(error, None), error.line
        for checked, found in self._judged:
            declaration = checked.declaration
            for entry, _ in baseline.entries_of_claims(declaration):
                yield entry, declaration.line
            for each in found:
                if not each.causes:
                    yield baseline.entry_without_cause(each, declaration), each.line


def _take(accepted: Counter[Entry], entry: Entry) -> bool:
    """An entry accepts one finding, so a second one just like it is new."""
    if not accepted[entry]:
        return False
    accepted[entry] -= 1
    return True
