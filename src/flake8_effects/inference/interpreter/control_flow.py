"""`if` and `match`."""

from flake8_effects.inference.heuristics import lazy_init
from flake8_effects.inference.interpreter import narrowing, patterns
from flake8_effects.inference.interpreter.dispatch import evaluate, run, runs
from flake8_effects.inference.solver.frame import Env, Frame, join_envs
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import Block


def continue_from(frame: Frame, envs: list[Env]) -> bool:
    if envs:
        frame.env = join_envs(envs)
    return bool(envs)


def run_knowing(frame: Frame, block: Block, unset: tuple[str, ...]) -> bool:
    """Run a block where some state is known to be unset."""
    before = frame.circumstances
    if unset:
        frame.circumstances = before.lacking(unset)
    alive = run(frame, block)
    frame.circumstances = before
    return alive


@runs(forms.If)
def _if(frame: Frame, form: forms.If) -> bool:
    branches = narrowing.not_ruled_out(frame.env, form)
    if not branches:
        return not form.orelse or run_knowing(frame, form.orelse, ())
    if memo := lazy_init.memo_checked_by(frame, form):
        # A hit gives what the rest of the function would, and not what it gave for other keys.
        frame.circumstances = frame.circumstances.lacking((memo,))
        return True
    ends: list[Env] = []
    unset: tuple[str, ...] = ()
    for branch in branches:
        test, body = branch.test, branch.body
        holds, fails, _ = narrowing.test(frame, test)
        if holds is not None:
            frame.env = holds
            if run_knowing(frame, body, lazy_init.unset_state(frame.scope, test, True)):
                ends.append(frame.env)
        if fails is None:
            return continue_from(frame, ends)
        frame.env = fails
        unset = lazy_init.unset_state(frame.scope, test, False)
    if form.orelse and not run_knowing(frame, form.orelse, unset):
        return continue_from(frame, ends)
    if unset and all(map(lazy_init.may_return, form.branches)):
        frame.circumstances = frame.circumstances.lacking(unset)
    return continue_from(frame, [frame.env, *ends])


@runs(forms.Match)
def _match(frame: Frame, form: forms.Match) -> bool:
    remaining = evaluate(frame, form.subject)
    ends: list[Env] = []
    for case in form.cases:
        before, frame.env = frame.env, dict(frame.env)
        matched, unmatched = patterns.match(frame, case.pattern, remaining, form.at)
        if matched and type(form.subject) is forms.Name and form.subject.id in frame.env:
            frame.env[form.subject.id] = matched
        holds, fails = (frame.env if matched else None), None
        if matched and case.guard:
            holds, fails, _ = narrowing.test(frame, case.guard)
        if holds is not None:
            frame.env = holds
            if run(frame, case.body):
                ends.append(frame.env)
        frame.env = before if fails is None else join_envs([before, fails])
        remaining = unmatched if fails is None else remaining
        if not remaining:
            return continue_from(frame, ends)
    return continue_from(frame, [frame.env, *ends])
