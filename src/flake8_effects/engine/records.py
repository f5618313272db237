"""Results as JSON, with the evidence that says whether they still hold."""

from collections.abc import Iterable
from typing import Any

from flake8_effects.project.tree import Question, Tree
from flake8_effects.results import (
    Behaviour,
    Declaration,
    Finding,
    FunctionRef,
    Inference,
    Qualifier,
    Step,
)
from flake8_effects.taxonomy import Effect, SideEffectClass

Json = Any
_behaviours: dict[tuple[Any, ...], Behaviour] = {}


def evidence(tree: Tree, questions: Iterable[Question]) -> Json:
    asked = list(questions)
    paths = dict.fromkeys(filter(None, map(tree.file_of, asked)))
    return {
        "tree": tree.digest,
        "files": {path: tree.source(path).digest for path in paths},
        "answers": [[question, tree.ask(question)] for question in asked],
    }


def changed_files(tree: Tree, record: Json) -> set[str]:
    return {path for path, digest in record["files"].items() if tree.source(path).digest != digest}


def stale_answers(tree: Tree, record: Json) -> set[int]:
    """The indexes of the answers that the project no longer gives."""
    changed, is_same_tree = changed_files(tree, record), record["tree"] == tree.digest
    stale = set()
    for index, (terms, answer) in enumerate(record["answers"]):
        question = tuple(terms)
        path = tree.file_of(question)
        if (path and path not in changed) or (question[0] == "files" and is_same_tree):
            tree.remember(question, answer)
        elif tree.ask(question) != answer:
            stale.add(index)
    return stale


def is_current(tree: Tree, record: Json) -> bool:
    """Whether nothing at all has changed, line numbers included."""
    return (
        record["tree"] == tree.digest
        and not changed_files(tree, record)
        and not stale_answers(tree, record)
    )


def behaviour_from(data: Json) -> Behaviour:
    key = (*data[0], *data[1:])
    if key not in _behaviours:
        effects, kind, qualifiers, open_ended, detail = data
        _behaviours[key] = Behaviour(
            tuple(map(Effect, effects)),
            SideEffectClass(kind),
            Qualifier(qualifiers),
            open_ended,
            detail,
        )
    return _behaviours[key]


def inference_from(data: Json) -> Inference:
    (findings,) = data
    return Inference(
        tuple(
            Finding(behaviour_from(b), tuple(Step(*step) for step in chain))
            for b, chain in findings
        )
    )


def declaration_from(data: Json) -> Declaration:
    path, line, column, name, tool, function, stated, problems, inference = data
    reference = FunctionRef(*function) if function else None
    return Declaration(
        path,
        line,
        column,
        name,
        tool,
        reference,
        stated,
        tuple(problems),
        inference_from(inference),
    )
