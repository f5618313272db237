"""Which declarations of a file to write, and which to leave."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from flake8_effects.engine.noqa import Noqa
from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.fixing import truths
from flake8_effects.frontends.fixing.claims import ClaimWriter, own_claims
from flake8_effects.frontends.fixing.code import Header
from flake8_effects.frontends.fixing.edits import CannotFix, Edit, Fix, Left
from flake8_effects.frontends.fixing.hints import HintWriter
from flake8_effects.frontends.fixing.origins import Origins
from flake8_effects.frontends.fixing.truths import Claims, Hints
from flake8_effects.results import Declaration, Diagnostic, Inference, Inferred
from flake8_effects.rules.judging import HINT_CLAIMS, judge
from flake8_effects.rules.messages import chain_text, claim_text, one_line
from flake8_effects.taxonomy import SideEffectClass

_TAXONOMY = frozenset({"effect", "side_effect_class", "speculatable"})
_WITHOUT_A_BODY = ("overload", "abstractmethod")
_STUB_BODY = re.compile(r'[\s"]*(?:\.\.\.|raise NotImplementedError\b)')
_WHY_LEFT = {
    "SFX0": "a file that it needs cannot be used",
    "SFX2": "its claim is not proven wrong",
    "SFX3": "what its faulty declaration means cannot be told",
}
_origins = lru_cache(maxsize=1)(Origins)  # the files of one run share it


def plan(
    workspace: Workspace, path: str, add: bool, only_speculatable: bool = False
) -> tuple[list[Fix], list[Left]]:
    """The fixes for a file's violated declarations and, with `add`, for its missing ones."""
    add = add and workspace.project(path).tree.standing(path) != "test"
    only_speculatable = only_speculatable and add
    report = workspace.check([path])
    if error := workspace.project(path).tree.source(path).error:
        return [], [Left(max(error.line, 1), "", one_line(f"it cannot be checked: {error.cause}"))]
    if not report.declarations and not report.diagnostics and not only_speculatable:
        return [], []
    planner = _Planner(workspace, path, [each.declaration for each in report.declarations])
    planner.only_speculatable = only_speculatable
    outcomes = list(planner.outcomes(report.diagnostics, add))
    outcomes.sort(key=lambda each: each.line)
    fixes = [each for each in outcomes if isinstance(each, Fix)]
    return fixes, list(dict.fromkeys(each for each in outcomes if isinstance(each, Left)))


def declaration_for(workspace: Workspace, inferred: Inferred) -> Fix | None:
    """Declare one function, in its file's style. None where it has a declaration or no `def`."""
    path = inferred.function.path
    declarations = [each.declaration for each in workspace.check([path]).declarations]
    outcome = _Planner(workspace, path, declarations).declare(inferred, on_request=True)
    return outcome if isinstance(outcome, Fix) else None


class _Planner:
    def __init__(self, workspace: Workspace, path: str, declarations: list[Declaration]) -> None:
        origins = _origins(workspace.project(path).tree)
        self._workspace = workspace
        self._code = origins.file(path).code
        self._noqa = Noqa(workspace.lines(path))
        self._declarations = declarations
        self._hints = HintWriter(origins, path)
        self._claims = ClaimWriter(origins, path, declarations)
        self._tools_at = Counter((each.line, each.column) for each in declarations if each.tool)
        self.only_speculatable = False

    def outcomes(self, diagnostics: list[Diagnostic], add: bool) -> Iterator[Fix | Left]:
        violated: dict[tuple[object, ...], set[str]] = {}
        for each in diagnostics:
            if each.code.startswith(("SFX1", "SFX906")) and each.claim:
                key = (each.line, each.column, each.tool, each.function)
                violated.setdefault(key, set()).add(each.claim)
            elif why := _WHY_LEFT.get(each.code[:4]):
                name = each.tool or (each.function.name if each.function else "")
                yield Left(each.line, name, f"{why} ({each.code} {each.message})")
        for declaration in self._declarations:
            key = (declaration.line, declaration.column, declaration.tool, declaration.function)
            claims = violated.get(key, set())
            for claim in sorted(claims - HINT_CLAIMS.keys()):
                if why := _why_not_corrected(declaration, claim):
                    claims.remove(claim)
                    yield _left(declaration, why)
            if claims & _TAXONOMY:
                yield self._correct(declaration, claims)
            if declaration.tool:
                is_added = add and declaration.origin.takes_hints
                yield from self._write_hints(declaration, claims, is_added)
        if add:
            yield from self._declare_functions()

    def _correct(self, declaration: Declaration, violated: set[str]) -> Fix | Left:
        claims = truths.corrected_claims(declaration, violated)
        try:
            edits = self._claims.corrections(declaration, claims)
        except CannotFix as error:
            return _left(declaration, f"{_advice(claims)}, but {error}")
        return _fix(_claims_title(declaration.name, claims), declaration.line, edits)

    def _write_hints(
        self, declaration: Declaration, violated: set[str], add: bool
    ) -> Iterator[Fix | Left]:
        changed = truths.corrected_hints(declaration, violated)
        added: Hints = {}
        if add and self.only_speculatable:
            is_open = not self._noqa.hides("SFX902", declaration.line) and not declaration.problems
            if is_open and "hints" not in declaration.stated:
                found = truths.missing_hints(declaration, changed)
                added = {"readOnlyHint": True} if found.get("readOnlyHint") else {}
        elif add and self._noqa.hides("SFX902", declaration.line):
            if "readOnlyHint" not in declaration.stated:
                yield _left(declaration, "a `noqa` comment excuses it from declaring")
        elif add and "hints" in declaration.stated:
            yield _left(declaration, "its hints cannot be worked out")
        elif add and not declaration.problems:
            added = truths.missing_hints(declaration, changed)
            if "readOnlyHint" not in declaration.stated | added:
                yield _left(declaration, self._why_untold(declaration.inference))
        # A correction is made even where nothing can be added beside it.
        for attempt in [added, {}] if added and changed else [added] if added or changed else []:
            try:
                yield self._hints_fix(declaration, changed, attempt)
                return
            except CannotFix as error:
                yield _left(declaration, f"it needs {_listed(attempt or changed)}, but {error}")

    def _hints_fix(self, declaration: Declaration, changed: Hints, added: Hints) -> Fix:
        count = self._tools_at[declaration.line, declaration.column]
        if count > 1:
            raise CannotFix(f"{count} tools are registered at this place")
        edits = self._hints.edits(declaration, changed, added)
        title = f"Set {_listed(changed | added)} on `{declaration.tool}`"
        return _fix(title, declaration.line, edits)

    def _why_untold(self, inference: Inference) -> str:
        causes = judge("readOnlyHint", True, inference).causes
        if not causes:
            return "it is verified read-only, but has destructiveHint=True"
        return f"readOnlyHint cannot be told: {chain_text(causes[0], self._workspace.show_path)}"

    def _declare_functions(self) -> Iterator[Fix | Left]:
        """The tools that cannot have hints, and the public functions of a file that declares."""
        tools = [each for each in self._declarations if each.tool]
        hintless = {
            each.function
            for each in tools
            if not each.origin.takes_hints and not self._noqa.hides("SFX902", each.line)
        }
        declares_all = bool(self._claims.style.axes) or self.only_speculatable
        if not hintless and not declares_all:
            return
        declares_tools = any(map(own_claims, tools))
        skipped = set() if declares_tools else {each.function for each in tools}
        for inferred in self._workspace.infer([self._code.path]).functions:
            function, header = inferred.function, self._code.header(inferred.function.line)
            is_public = not any(part.startswith("_") for part in function.name.split("."))
            is_wanted = declares_all and is_public and function not in skipped
            if function in hintless or (header and is_wanted and self._has_body(header)):
                yield from filter(None, [self.declare(inferred, on_request=False)])

    def _has_body(self, header: Header) -> bool:
        """Whether it is an outermost function or a method, with code of its own."""
        code = self._code
        names = [call.callee.rpartition(".")[2] for call in code.decorator_calls(header)]
        return not (
            any(map(code.is_def, header.statement.parents))
            or any(name in _WITHOUT_A_BODY for name in names)
            or _STUB_BODY.match(code.skeleton, header.colon + 1)
        )

    def declare(self, inferred: Inferred, on_request: bool) -> Fix | Left | None:
        function, inference = inferred
        header = self._code.header(function.line)
        own = [d for d in self._declarations if d.function == function and d.line == function.line]
        is_declared = any(
            own_claims(each) or each.problems or each.origin.inherited_from for each in own
        )
        if not header or header.comments or is_declared or function.name.endswith("<lambda>"):
            return None
        # As a tool it may be wrapped, and one inference then serves all of its claims.
        inference = Inference(inference.findings + sum((d.inference.findings for d in own), ()))
        claims = self._new_claims(inference, on_request)
        if self.only_speculatable:
            found = truths.true_class(inference)
            if not found.is_speculatable():
                return None
            claims = {"side_effect_class": found}
        if not claims:
            return Left(function.line, function.name, "what it does cannot be told")
        try:
            edits = self._claims.additions(header, claims)
        except CannotFix as error:
            return Left(function.line, function.name, f"{_advice(claims)}, but {error}")
        return _fix(_claims_title(function.name, claims), function.line, edits)

    def _new_claims(self, inference: Inference, on_request: bool) -> Claims:
        told, axes = truths.told_claims(inference), self._claims.style.axes
        claims = {claim: member for claim, member in told.items() if claim in axes or not axes}
        if not claims and inference.effect is None and told:  # no Effect says "nothing"
            return told
        if not claims and on_request:
            return told or {"side_effect_class": SideEffectClass.INDETERMINATE}
        return claims


def _why_not_corrected(declaration: Declaration, claim: str) -> str:
    value = declaration.stated[claim]
    if claim not in _TAXONOMY or (claim == "speculatable" and value is not True):
        return f"it {claim_text(claim, value)} but mutates, which no declaration can mend"
    if source := declaration.origin.inherited_from:
        return f"it is declared by {source}; move it, or give it a declaration of its own"
    return ""


def _fix(title: str, line: int, edits: list[Edit]) -> Fix:
    return Fix(one_line(title), line, tuple(sorted(set(edits))))


def _left(declaration: Declaration, reason: str) -> Left:
    return Left(declaration.line, declaration.tool or declaration.name, one_line(reason))


def _listed(hints: Hints) -> str:
    return ", ".join(f"{hint}={value}" for hint, value in hints.items())


def _members(claims: Claims) -> str:
    return ", ".join(member.name for member in claims.values() if member)


def _advice(claims: Claims) -> str:
    return f"it should be {_members(claims)}" if _members(claims) else "it is not speculatable"


def _claims_title(name: str, claims: Claims) -> str:
    return f"Declare `{name}` {_members(claims) or 'not speculatable'}"
