"""Findings that share a cause, and the one change that would settle them."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from flake8_effects.engine.workspace import Report, Workspace
from flake8_effects.frontends.output.source import function_around
from flake8_effects.project.questions import Importers
from flake8_effects.results import (
    MUTATING,
    Declaration,
    Diagnostic,
    Finding,
    Inference,
    Qualifier,
    Step,
    Verdict,
)
from flake8_effects.rules.checking import claims_of
from flake8_effects.rules.judging import judge
from flake8_effects.rules.tolerance import entry_for
from flake8_effects.taxonomy import Effect, SideEffectClass

_MANY = 3
_MOST_ENTRIES = 5
_NOT_RESOLVED = Qualifier.UNRESOLVED | Qualifier.MUTATING_NAME


class Assumption(NamedTuple):
    comment: str
    path: str
    line: int
    settles: int  # how many of the group's findings


class Blocker(NamedTuple):
    finding: Finding
    claims: int  # how many it keeps unproven
    alone: int  # how many nothing else does


def grouped(diagnostics: list[Diagnostic]) -> list[list[Diagnostic]]:
    """In order. Where many have the same cause they come together, at the first of them."""
    sharing: dict[object, list[Diagnostic]] = {}
    for index, each in enumerate(diagnostics):
        cause = (each.code, each.claim, each.chain[-1]) if each.causes else index
        sharing.setdefault(cause, []).append(each)
    groups = [
        part
        for group in sharing.values()
        for part in ([group] if len(group) >= _MANY else [[each] for each in group])
    ]
    return sorted(groups, key=lambda group: (group[0].path, group[0].line, group[0].column))


def tolerance(group: list[Diagnostic]) -> list[str]:
    """The few entries of `tolerate` that would cover every cause, if there are such."""
    causes = [finding for each in group for finding in each.causes]
    entries = dict.fromkeys(entry_for(finding.behaviour) for finding in causes)
    is_grave = any(Effect.DESTRUCTIVE in f.behaviour.effects and not _is_own(f) for f in causes)
    if is_grave or None in entries or len(entries) > _MOST_ENTRIES:
        return []
    return list(filter(None, entries))


def _is_own(finding: Finding) -> bool:
    is_local = finding.behaviour.side_effect_class is SideEffectClass.MUTATES_LOCAL
    return is_local and finding.has(Qualifier.HOUSEKEEPING | Qualifier.GUESSED)


class Adviser:
    def __init__(self, report: Report, workspace: Workspace) -> None:
        self._workspace = workspace
        declarations = (each.declaration for each in report.declarations)
        self._declarations = {(d.path, d.line, d.column, d.tool): d for d in declarations}

    def assumption(self, group: list[Diagnostic]) -> Assumption | None:
        """The narrowest `assume` that settles the most."""
        members = [(each, self._declaration(each)) for each in group]
        words = {_assumed_word(each, declaration) for each, declaration in members}
        if len(words) != 1 or None in words:
            return None
        best = Assumption(f"# effects: assume {words.pop()}", "", 0, 0)
        for path, lines in self._places(group[0]):
            settles = sum(_is_settled(*member, path, lines) for member in members)
            if settles > best.settles and not self._hides_other_work(group, path, lines):
                best = Assumption(best.comment, path, lines.start, settles)
            if best.settles == len(group):
                break
        return best if best.settles else None

    def _hides_other_work(self, group: list[Diagnostic], path: str, lines: range) -> bool:
        """A comment on a helper that sends any request would vouch for the writers' too."""
        own = (self._declaration(each) for each in group)
        known = {f.behaviour for each in own if each for f in each.inference.findings}
        return any(
            finding.behaviour not in known
            and any(step.line in lines and step.path == path for step in finding.chain)
            for finding in self._changes
        )

    @cached_property
    def _changes(self) -> list[Finding]:
        found = (f for each in self._declarations.values() for f in each.inference.findings)
        return [
            f
            for f in found
            if f.behaviour.side_effect_class in MUTATING and not f.behaviour.housekeeping
        ]

    def _declaration(self, diagnostic: Diagnostic) -> Declaration | None:
        key = (diagnostic.path, diagnostic.line, diagnostic.column, diagnostic.tool)
        return self._declarations.get(key)

    def _places(self, diagnostic: Diagnostic) -> Iterator[tuple[str, range]]:
        """The last call's line, then each helper on the way, but never the declared function."""
        tree = self._workspace.project(diagnostic.path).tree
        last = diagnostic.chain[-1]
        for step in reversed(diagnostic.chain):
            source = tree.source(step.path)
            function = function_around(source, step.line)
            if function and step is last and _is_only_call(step, source.lines, function):
                yield step.path, range(step.line, step.line + 1)
            own = diagnostic.function
            if function and not (own and (own.path, own.line) == (step.path, function.start)):
                yield step.path, function

    def wants_model(self, finding: Finding, path: str) -> bool:
        """Whether the call is into a library, as opposed to on a value of unknown type."""
        package, dot, _ = finding.chain[-1].call.partition(".")
        if finding.is_in_dependency:
            return finding.behaviour.side_effect_class is SideEffectClass.INDETERMINATE
        if not dot or not finding.has(_NOT_RESOLVED):
            return False
        tree = self._workspace.project(path).tree
        if any(f"/{package}/" in f"/{tree.relative(each)[:-3]}/" for each in tree.files):
            return False
        # The index knows only the first name of `import a, b`.
        listed = re.compile(rf"^[ \t]*import (?:[\w. ]+, *)+{re.escape(package)}\b", re.MULTILINE)
        is_imported = package.isidentifier() and bool(tree.ask(Importers(package)))
        return is_imported or bool(listed.search(tree.source(finding.chain[-1].path).text))


def _is_only_call(step: Step, lines: list[str], function: range) -> bool:
    """One finding stands for all the like calls in a function, and a comment covers only one."""
    name = re.compile(rf"\b{re.escape(step.call.rpartition('.')[2])}\b")
    holding = [number for number in function if name.search(lines[number - 1])]
    return holding == [step.line] and not lines[step.line - 1].endswith(("\\", '"""', "'''"))


def _assumed_word(diagnostic: Diagnostic, declaration: Declaration | None) -> str | None:
    claim, behaviour = diagnostic.claim, diagnostic.causes[0].behaviour
    if declaration and claim in ("effect", "side_effect_class"):
        return str(declaration.stated[claim])
    if claim in ("speculatable", "readOnlyHint", "safe", "read_only_when"):
        return SideEffectClass.READ_ONLY.value
    if claim == "destructiveHint" and diagnostic.code != "SFX904":
        gentle = (each for each in behaviour.effects if each is not Effect.DESTRUCTIVE)
        return max(gentle, default=Effect.WRITE).value
    return None


def _is_settled(
    diagnostic: Diagnostic, declaration: Declaration | None, path: str, lines: range
) -> bool:
    if declaration is None or diagnostic.claim is None:
        return False

    def remains(finding: Finding) -> bool:
        return not any(step.line in lines and step.path == path for step in finding.chain)

    if any(map(remains, diagnostic.causes)):
        return False
    rest = tuple(filter(remains, declaration.inference.findings))
    judgement = judge(diagnostic.claim, declaration.stated[diagnostic.claim], Inference(rest))
    if diagnostic.code == "SFX901":
        return judgement.verdict is Verdict.VERIFIED
    return judgement.code in (None, "SFX904")


def blockers(report: Report) -> list[Blocker]:
    """The calls that keep claims unproven, those that block the most first."""
    found: dict[object, Blocker] = {}
    for checked in report.declarations:
        if checked.declaration.function and checked.blockers:
            for claim, verdict in checked.verdicts.items():
                if verdict is Verdict.UNPROVEN:
                    _count(_doubts(claim, checked.declaration, checked.blockers), found)
    return sorted(found.values(), key=lambda each: (-each.claims, -each.alone))


def _doubts(claim: str, declaration: Declaration, among: tuple[Finding, ...]) -> list[Finding]:
    if claim not in claims_of(declaration):
        return []
    return list(judge(claim, declaration.stated[claim], Inference(among)).blockers)


def _identity(finding: Finding) -> object:
    """One model or annotation settles a dotted name everywhere. Other calls stand alone."""
    last = finding.chain[-1]
    return last.call if "." in last.call and finding.has(_NOT_RESOLVED) else last


def _count(doubts: list[Finding], found: dict[object, Blocker]) -> None:
    calls = {_identity(finding): finding for finding in reversed(doubts)}
    for call, finding in reversed(calls.items()):
        if finding.behaviour.side_effect_class is SideEffectClass.INDETERMINATE:
            first, claims, alone = found.get(call, Blocker(finding, 0, 0))
            found[call] = Blocker(first, claims + 1, alone + (len(calls) == 1))
