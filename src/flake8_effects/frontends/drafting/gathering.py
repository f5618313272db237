"""Finds the calls that a model must cover."""

import os
import re
from collections.abc import Iterator, Sequence
from tempfile import TemporaryDirectory

from flake8_effects.engine.workspace import Report, Workspace
from flake8_effects.frontends.drafting.drafts import Draft
from flake8_effects.frontends.drafting.probing import fill_in
from flake8_effects.frontends.output.advice import Adviser
from flake8_effects.frontends.output.wording import place_text
from flake8_effects.results import Finding, Qualifier
from flake8_effects.rules.checking import claims_of
from flake8_effects.taxonomy import SideEffectClass

_MOST_ROUNDS = 12
_ITERATED = re.compile(r"\(([\w.]+): __iter__")  # in the words that name a model's entry
_NOT_RESOLVED = Qualifier.UNRESOLVED | Qualifier.MUTATING_NAME


def drafted_model(workspace: Workspace, files: Sequence[str]) -> str:
    """The text of a model file. It has no entries where no claim needs one."""
    draft = _gathered(workspace, files)
    if draft.members:
        fill_in(draft, workspace, workspace.root(files[0]))
    return draft.as_toml()


def _gathered(workspace: Workspace, files: Sequence[str]) -> Draft:
    """A package that has a model is no longer read, so the draft takes in all the calls into it.

    Only a few findings of a kind are kept, so each round evaluates with what the earlier ones
    found, and sees more.
    """
    report = _checked(workspace, files)
    firsts = {_package(f): f for f in _unresolved(report) if "." in f.chain[-1].call}
    adviser = Adviser(report, workspace)
    blocking = {name for name, each in firsts.items() if adviser.wants_model(each, files[0])}
    draft, labels = Draft(), dict[str, list[str]]()
    with TemporaryDirectory() as folder:
        file = os.path.join(folder, "draft.toml")
        for _ in range(_MOST_ROUNDS if blocking else 0):
            with open(file, "w", encoding="utf-8") as stream:
                stream.write(draft.as_placeholders())
            report = _checked(workspace.drafting(file), files)
            found = [*_labels(report, blocking, workspace)]
            # What an entry does not settle only looks like a library's: `time.tick` on a variable.
            unsettled = labels.keys() & {label for label, _ in found}
            for label, place in found:
                labels.setdefault(label, []).append(place)
            if not any([draft.add(label, place) for label, place in found]):
                labels = {label: at for label, at in labels.items() if label not in unsettled}
                break
    settled = Draft()
    used = {g.detail for each in report.declarations for g in each.declaration.inference.grounds}
    settled.iterated = {owner for entry in used for owner in _ITERATED.findall(entry)}
    for label, places in labels.items():
        for place in places:
            settled.add(label, place)
    return settled


def _checked(workspace: Workspace, files: Sequence[str]) -> Report:
    return workspace.check(files, use_baseline=False, thorough=False)


def _unresolved(report: Report) -> Iterator[Finding]:
    for declaration in (each.declaration for each in report.declarations):
        for finding in declaration.inference.findings if claims_of(declaration) else ():
            is_untold = finding.behaviour.side_effect_class is SideEffectClass.INDETERMINATE
            if finding.has(_NOT_RESOLVED) or (finding.is_in_dependency and is_untold):
                yield finding


def _package(finding: Finding) -> str:
    return finding.chain[-1].call.partition(".")[0]


def _labels(report: Report, packages: set[str], workspace: Workspace) -> Iterator[tuple[str, str]]:
    for finding in _unresolved(report):
        last = finding.chain[-1]
        if "." in last.call and _package(finding) in packages:
            label = last.call.partition(" [")[0]
            yield label, place_text(last.path, last.line, workspace.show_path)
