"""From one declaration to its verdicts and diagnostics."""

from collections.abc import Collection, Iterator

from flake8_effects.results import (
    Checked,
    Declaration,
    Diagnostic,
    Finding,
    Inference,
    Qualifier,
    Verdict,
)
from flake8_effects.rules import approval
from flake8_effects.rules.judging import HINT_CLAIMS, Judgement, graver_doubt, inferred_hints, judge
from flake8_effects.rules.messages import (
    ShowPath,
    chain_text,
    claim_text,
    one_line,
    target_text,
    truth_text,
)
from flake8_effects.taxonomy import Effect, SideEffectClass

_PLAIN_CLAIMS = ("effect", "side_effect_class", "speculatable", "safe", "read_only_when")
_OWN_WORD = ("speculatable", True)
_ONLY_FOR_WRITERS = ("destructiveHint", "idempotentHint")


def claims_of(declaration: Declaration) -> dict[str, object]:
    return claims_in(declaration.stated)


def claims_in(stated: dict[str, str | bool | float | None]) -> dict[str, object]:
    """What a declaration states that restricts the code."""
    claims: dict[str, object] = {name: stated[name] for name in _PLAIN_CLAIMS if name in stated}
    for hint, (restricting, _) in HINT_CLAIMS.items():
        applies = hint not in _ONLY_FOR_WRITERS or stated.get("readOnlyHint") is not True
        if applies and stated.get(hint) is restricting:
            claims[hint] = restricting
    return claims


def forbids_mutation(claim: str, value: object) -> bool:
    if claim == "effect":
        return value == Effect.READ
    if claim == "side_effect_class":
        return SideEffectClass(str(value)).is_speculatable()
    return claim in ("speculatable", "safe", "read_only_when", "readOnlyHint")


def check(
    declaration: Declaration, show_path: ShowPath, excused: Collection[tuple[str, Finding]] = ()
) -> tuple[Checked, list[Diagnostic]]:
    """Gives the diagnostics of every code, SFX9xx included.

    A finding that is `excused` for a claim counts in the verdict, but is not reported.
    """
    claims = claims_of(declaration)
    judgements = {name: judge(name, value, declaration.inference) for name, value in claims.items()}
    verdicts = {name: judgement.verdict for name, judgement in judgements.items()}
    if "hints" in declaration.stated:
        verdicts["hints"] = Verdict.UNPROVEN
    if declaration.tool and not declaration.function and not verdicts:
        verdicts["handler"] = Verdict.UNPROVEN
    unproven = [each for each in judgements.values() if each.verdict is Verdict.UNPROVEN]
    blockers = tuple(dict.fromkeys(finding for each in unproven for finding in each.blockers))
    for name in claims.keys() & {claim for claim, _ in excused}:
        rest = (each for each in declaration.inference.findings if (name, each) not in excused)
        judgements[name] = judge(name, claims[name], Inference(tuple(rest)))
    reporter = _Reporter(declaration, show_path)
    diagnostics = [
        *reporter.on_the_declaration(verdicts),
        *reporter.on_needed_files(judgements),
        *(d for n, each in judgements.items() for d in reporter.on_claim(n, claims[n], each)),
        *reporter.on_approval(excused),
        *reporter.on_slack(),
    ]
    return Checked(declaration, verdicts, blockers), diagnostics


class _Reporter:
    def __init__(self, declaration: Declaration, show_path: ShowPath) -> None:
        self._declaration = declaration
        self._show_path = show_path

    def _say(
        self, code: str, text: str, claim: str | None = None, causes: tuple[Finding, ...] = ()
    ) -> Diagnostic:
        path, line, column, name, tool, function = self._declaration[:6]
        is_on_def = function is not None and (function.path, function.line) == (path, line)
        shown = name.rpartition(".")[2] if is_on_def or not tool else tool
        message = one_line(f"`{shown}` {text}" if shown else text)
        return Diagnostic(code, message, path, line, column, function, claim, causes, tool)

    def on_the_declaration(self, verdicts: dict[str, Verdict]) -> Iterator[Diagnostic]:
        declaration = self._declaration
        for problem in declaration.problems:
            yield self._say("SFX301", f"has a faulty declaration: {problem}")
        if declaration.tool and not declaration.stated and not declaration.problems:
            yield self._say("SFX902", "is a tool that declares nothing")
        if "hints" in verdicts:
            yield self._say("SFX901", "is unproven: its hints cannot be worked out", "hints")
        if "handler" in verdicts:
            yield self._say("SFX901", "is unproven: its handler cannot be found", "handler")

    def on_needed_files(self, judgements: dict[str, Judgement]) -> Iterator[Diagnostic]:
        needed: dict[str, Finding] = {}
        for finding in (f for each in judgements.values() for f in each.blockers):
            if finding.has(Qualifier.LIMIT):
                needed.setdefault(finding.chain[-1].call, finding)
        for path, finding in needed.items():
            text = f"is unproven: it needs {self._show_path(path)}: {finding.behaviour.detail}"
            yield self._say("SFX001", text, None, (finding,))

    def on_claim(self, claim: str, value: object, judgement: Judgement) -> Iterator[Diagnostic]:
        code = judgement.code or "SFX901"
        causes = judgement.causes
        if not causes or (not judgement.code and any(f.has(Qualifier.LIMIT) for f in causes)):
            return
        truth, chain = truth_text(code, claim, causes[0]), chain_text(causes[0], self._show_path)
        chain += target_text(causes[0])
        if graver := graver_doubt(judgement):
            doubt, finding = graver
            chain += (
                f"; and {truth_text(doubt, claim, finding)}: {chain_text(finding, self._show_path)}"
            )
        text = f"{claim_text(claim, value)}{self._by_whom(claim, value)} but {truth}: {chain}"
        yield self._say(code, text, claim, causes)
        if code == "SFX901" and forbids_mutation(claim, value):
            yield self._say("SFX907", text, claim, causes)

    def _by_whom(self, claim: str, value: object) -> str:
        source = self._declaration.origin.inherited_from
        is_inherited = claim in ("effect", "side_effect_class") or (claim, value) == _OWN_WORD
        return f" by {source}" if source and is_inherited else ""

    def on_approval(self, excused: Collection[tuple[str, Finding]]) -> Iterator[Diagnostic]:
        found = approval.needing_approval(self._declaration)
        if causes := tuple(each for each in found if (approval.CLAIM, each) not in excused):
            truth, chain = approval.truth_text(causes[0]), chain_text(causes[0], self._show_path)
            text = f"needs no approval but {truth}: {chain}"
            yield self._say("SFX905", text, approval.CLAIM, causes)

    def on_slack(self) -> Iterator[Diagnostic]:
        stated, inference = self._declaration.stated, self._declaration.inference
        if self._declaration.origin.inherited_from:  # it must leave room for its neighbours
            stated = {claim: value for claim, value in stated.items() if claim in HINT_CLAIMS}
        for claim, value in stated.items():
            tighter = _tighter(claim, value, inference)
            if tighter and (claim == "readOnlyHint" or stated.get("readOnlyHint") is not True):
                yield self._say(
                    "SFX903", f"{claim_text(claim, value)} but is verified {tighter}", claim
                )


def tightest(claim: str, inference: Inference) -> str | None:
    """The lowest `effect` or `side_effect_class` that is verified; there always is one."""
    options = sorted(Effect) if claim == "effect" else list(SideEffectClass)
    fitting = (
        each for each in options if judge(claim, each, inference).verdict is Verdict.VERIFIED
    )
    return next(fitting, None)


def _tighter(claim: str, value: object, inference: Inference) -> str | None:
    if claim in ("effect", "side_effect_class"):
        best = tightest(claim, inference)
        is_told = inference.side_effect_class is not SideEffectClass.INDETERMINATE
        is_fit = judge(claim, value, inference).verdict is Verdict.VERIFIED
        return best.upper() if best and is_fit and is_told and best != value else None
    if claim == "readOnlyHint" and value is False and inferred_hints(inference)[claim]:
        return "read-only"
    if claim == "destructiveHint" and value is True and inferred_hints(inference)[claim] is False:
        is_additive = not any(
            f.has(Qualifier.OVERWRITES | Qualifier.IN_MEMORY) for f in inference.findings
        )
        return (
            "not destructive"
            if is_additive and not inferred_hints(inference)["readOnlyHint"]
            else None
        )
    return None
