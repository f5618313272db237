"""From results as they are cached to results as they are judged.

What is done here is cheap, so a change of `tolerate` needs no new evaluation.
"""

import os

from flake8_effects.engine.records import FileRecord, FileResult
from flake8_effects.project.questions import AnyQuestion, ModelEntry, TopLevelModule, UnitDigest
from flake8_effects.project.tree import Tree
from flake8_effects.results import Behaviour, Finding, Ground, Inference, Step
from flake8_effects.rules.checking import claims_of
from flake8_effects.rules.tolerance import tolerating


def presented(inference: Inference, tree: Tree, grounds: tuple[Ground, ...] = ()) -> Inference:
    findings: dict[tuple[Behaviour, tuple[Step, ...]], Finding] = {}
    paths = {step.path for each in inference.findings for step in each.chain}
    has_dependencies = any(map(tree.package_of, paths))
    for each in inference.findings:
        cut = _cut(each, tree) if has_dependencies else each
        findings.setdefault((cut.behaviour, cut.chain), cut)
    nearest_first = sorted(findings.values(), key=lambda each: len(each.chain))
    return tolerating(Inference(tuple(nearest_first), grounds=grounds), tree.settings.tolerate)


def _cut(finding: Finding, tree: Tree) -> Finding:
    """A finding stands on the project's call into a dependency."""
    chain = finding.chain
    own = [n for n, step in enumerate(chain) if not tree.package_of(step.path)]
    if len(own) in (0, len(chain)):
        return finding
    steps = [chain[n] for n in own]
    if own[-1] + 1 < len(chain):
        package = tree.module_name(tree.package_of(chain[own[-1] + 1].path))
        steps[-1] = steps[-1]._replace(call=f"{package}.{steps[-1].call}")
    return Finding(finding.behaviour, tuple(steps), chain)


def file_result(record: FileRecord, tree: Tree) -> FileResult:
    needs: dict[Ground, int] = {}  # a bit for each answer that comes from it
    sourceless = set()
    for number, (question, answer) in enumerate(record.evidence.answers):
        if ground := _ground(question, tree):
            needs[ground] = needs.get(ground, 0) | 1 << number
        elif isinstance(question, TopLevelModule) and question.needs_source and not answer:
            sourceless.add((number, question))
    declarations, used = [], 0
    for key, declaration in zip(record.keys, record.result.declarations, strict=True):
        outcome = record.outcomes[key]
        if claims_of(declaration):  # any other tool may or may not have been evaluated
            used |= outcome.depends_on
        grounds = {ground for ground, bits in needs.items() if bits & outcome.depends_on}
        for path, unit, at, _ in outcome.useful_assumptions:
            if not tree.package_of(path):
                grounds.add(Ground("assume", path, tree.source(path).line(unit, at)))
        inference = presented(declaration.inference, tree, tuple(sorted(grounds)))
        declarations.append(declaration._replace(inference=inference))
    names = {q.name for n, q in sourceless if used >> n & 1 and not tree.package_of(q.importer)}
    return FileResult(declarations, record.result.idle_assumptions, tuple(sorted(names)))


def _ground(question: AnyQuestion, tree: Tree) -> Ground | None:
    if isinstance(question, ModelEntry):
        return model_ground(question.file, question.entry, tree)
    if isinstance(question, UnitDigest) and (package := tree.package_of(question.path)):
        name, version = tree.installed.distribution(package)
        return Ground("dependency", name, detail=version)
    return None


def model_ground(file: str, entry: str, tree: Tree) -> Ground:
    return Ground("model", os.path.normpath(os.path.join(tree.settings.root, file)), detail=entry)
