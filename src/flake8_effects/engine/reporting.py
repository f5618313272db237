"""Which of one file's diagnostics are shown, given the selection, `# noqa` and the baseline."""

from collections import Counter
from collections.abc import Iterator

from flake8_effects.engine import baseline
from flake8_effects.engine.baseline import Entry
from flake8_effects.engine.noqa import Silencer
from flake8_effects.engine.records import FileResult
from flake8_effects.results import Checked, Diagnostic, Finding
from flake8_effects.rules import checking
from flake8_effects.rules.messages import ShowPath


class FileReport:
    def __init__(
        self,
        result: FileResult,
        errors: list[Diagnostic],
        enabled: frozenset[str],
        silencer: Silencer,
        show_path: ShowPath,
    ) -> None:
        """`errors` are about the file as a whole."""
        self.sourceless = result.sourceless
        self.idle_assumptions = result.idle_assumptions
        self.is_usable = not errors  # otherwise nobody can tell that an entry is stale
        self._errors = errors
        self._enabled = enabled
        self._silencer = silencer
        self._show_path = show_path
        self._judged = [checking.check(each, show_path) for each in result.declarations]

    def _is_wanted(self, diagnostic: Diagnostic) -> bool:
        return diagnostic.code in self._enabled and not self._silencer.hides(diagnostic)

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
        wanted = filter(self._is_wanted, found)
        return sorted(wanted, key=lambda each: (each.line, each.column, each.code))

    def _beyond(self, accepted: Counter[Entry]) -> Iterator[Diagnostic]:
        for error in self._errors:
            if not _take(accepted, baseline.entry_without_cause(error, None)):
                yield error
        for checked, _ in self._judged:
            declaration = checked.declaration
            excused: set[tuple[str, Finding]] = set()
            taken: list[Entry] = []
            calls = baseline.entries_of_claims(declaration)
            for entry, findings in calls:
                if _take(accepted, entry) or _take_by_name(accepted, entry, findings[0], taken):
                    excused.update((entry.claim, finding) for finding in findings)
            for entry, findings in calls:  # release 0.1.0 wrote one for each
                for _ in findings[1:]:
                    _take(accepted, entry)
            for each in checking.check(declaration, self._show_path, excused)[1]:
                if each.causes or not _take(
                    accepted, baseline.entry_without_cause(each, declaration)
                ):
                    yield each

    def entries(self, old: Counter[Entry]) -> list[Entry]:
        """What a baseline needs to accept all this, and the `old` entries that still apply."""
        entries = [
            entry
            for entry, alone in self._all_entries()
            if _take(old, entry) or self._is_wanted(alone)
        ]
        return entries if self.is_usable else [*entries, *old.elements()]

    def _all_entries(self) -> Iterator[tuple[Entry, Diagnostic]]:
        """Each with the diagnostic that it would give if it stood alone."""
        for error in self._errors:
            yield baseline.entry_without_cause(error, None), error
        for checked, found in self._judged:
            declaration = checked.declaration
            place = (declaration.path, declaration.line, declaration.column, declaration.function)
            for entry, causes in baseline.entries_of_claims(declaration):
                yield entry, Diagnostic(entry.code, "", *place, None, (*causes,), declaration.tool)
            for each in found:
                if not each.causes:
                    yield baseline.entry_without_cause(each, declaration), each


def _take(accepted: Counter[Entry], entry: Entry) -> bool:
    """An entry accepts one finding, so a second one just like it is new."""
    if not accepted[entry]:
        return False
    accepted[entry] -= 1
    return True


def _take_by_name(
    accepted: Counter[Entry], entry: Entry, finding: Finding, taken: list[Entry]
) -> bool:
    """An entry for a call that was judged by its name covers all that the call turns out to do."""
    if not finding.is_in_dependency:
        return False
    earlier = baseline.for_same_call(entry, [*accepted.elements(), *taken])
    if earlier and _take(accepted, earlier):
        taken.append(earlier)
    return earlier is not None
