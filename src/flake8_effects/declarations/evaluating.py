"""All the calls that stand for one subject, evaluated."""

from flake8_effects.declarations.subjects import Subject
from flake8_effects.inference import Entry, Evaluator, FunctionScope, Summary, Trace
from flake8_effects.results import MUTATING, Qualifier, RawFinding, qualified
from flake8_effects.taxonomy import SideEffectClass

Result = tuple[Summary, Trace]


def summarise_subject(evaluator: Evaluator, subject: Subject, entries: list[Entry]) -> list[Result]:
    """`entries` are the subject's own, or those that its dispatcher leads to."""

    def run(entry: Entry) -> Result:
        return evaluator.summarise(entry, subject.function or entry.scope)

    results = list(map(run, entries))
    if subject.shared and results and not any(_has_unknown(summary) for summary, _ in results):
        # What all such tools share is often long, and matters only where something can be proven.
        entries = [*entries, subject.shared]
        results.append(run(subject.shared))
    for flag in subject.flags:
        for summary, trace in (run(entry.under(flag)) for entry in entries):
            # A solver that forgets arguments may have lost the flag.
            marks = Qualifier.UNGUARDED | (
                Qualifier.NONE if trace.is_complete else Qualifier.GUESSED
            )
            unguarded = {each: _with(each, marks) for each in summary.findings}
            results = [(_without(each, unguarded), asked) for each, asked in results]
            results.append((summary._replace(findings=list(unguarded.values())), trace))
    return results


def summarise_function(
    evaluator: Evaluator, function: FunctionScope, tool: Subject | None
) -> list[Result]:
    if tool is None:
        return [evaluator.summarise(Entry(function), function)]
    # Its name may be bound to a wrapper that the framework was not given.
    own = [] if function.captured or not function.form.decorators else [Entry(function)]
    entries = list(dict.fromkeys([*own, *tool.entries]))
    return summarise_subject(evaluator, tool._replace(flags=()), entries)


def _has_unknown(summary: Summary) -> bool:
    found = (each.behaviour.side_effect_class for each in summary.findings)
    return SideEffectClass.INDETERMINATE in found


def _with(finding: RawFinding, marks: Qualifier) -> RawFinding:
    if finding.behaviour.side_effect_class not in MUTATING:
        marks &= Qualifier.UNGUARDED
    return finding._replace(behaviour=qualified(finding.behaviour, marks))


def _without(summary: Summary, unguarded: dict[RawFinding, RawFinding]) -> Summary:
    """A finding that also holds under the flag is listed once, unless that has weakened it."""
    kept = [f for f in summary.findings if unguarded.get(f) != _with(f, Qualifier.UNGUARDED)]
    return summary._replace(findings=kept)
