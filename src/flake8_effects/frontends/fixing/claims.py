"""Editing and writing the claims of the two taxonomies, as decorators or comments."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from flake8_effects.frontends.fixing import comments
from flake8_effects.frontends.fixing.code import DOTTED, Call, Header, Item
from flake8_effects.frontends.fixing.edits import CannotFix, Edit
from flake8_effects.frontends.fixing.imports import Spelling
from flake8_effects.frontends.fixing.origins import Origins
from flake8_effects.frontends.fixing.truths import Claims
from flake8_effects.results import Declaration
from flake8_effects.syntax.effects_comments import member_named
from flake8_effects.syntax.scanner import Comment
from flake8_effects.taxonomy import Effect, SideEffectClass

_PACKAGE = "flake8_effects"
_DECORATORS = {
    "effect": "effect",
    "side_effect_class": "side_effect",
    "speculatable": "speculatable",
}
_CLAIMS = {name: claim for claim, name in _DECORATORS.items()}
_MEMBER = re.compile(rf"""(?:({DOTTED})\.([A-Z_]+)(?:\.value)?|["'](\w+)["'])""")


class Style(NamedTuple):
    """How a file declares."""

    axes: frozenset[str]
    comment: Comment | None  # an example, unless it uses decorators
    uses_decorators: bool
    uses_strings: bool


def own_claims(declaration: Declaration) -> set[str]:
    """The claims on the two axes that are written on the function itself."""
    stated = declaration.stated
    claims = set() if declaration.origin.inherited_from else stated.keys() & _DECORATORS
    return claims if stated.get("speculatable") is True else claims - {"speculatable"}


class ClaimWriter:
    def __init__(self, origins: Origins, path: str, declarations: list[Declaration]) -> None:
        self._origins = origins
        self._imports = origins.file(path)
        self._code = self._imports.code
        self.style = self._style(declarations)

    def _style(self, declarations: list[Declaration]) -> Style:
        declared = list(filter(own_claims, declarations))
        headers = list(filter(None, (self._code.header(each.line) for each in declared)))
        commented = [each for header in headers for each in comments.declaring(header)[:1]]
        decorated = list(filter(None, map(self._decorators, headers)))
        members = [item for each in decorated for _, call in each for item in _members(call)]
        strings = sum(self._code.skeleton[item.value] == '"' for item in members)
        axes = {
            "effect" if claim == "effect" else "side_effect_class"
            for each in declared
            for claim in own_claims(each)
        }
        return Style(
            frozenset(axes if commented or decorated else ()),
            next(iter(commented), None),
            len(decorated) > len(commented),
            strings * 2 > len(members),
        )

    def _decorators(self, header: Header) -> list[tuple[str, Call]]:
        """The product's own decorators on a function, each with its claim."""
        found = []
        for call in self._code.decorator_calls(header):
            origin = self._origins.of(self._code.path, call.callee) if call.callee else None
            parts = (origin or call.callee).split(".")
            is_own = parts[0] == _PACKAGE or (not origin and self._has_star_import)
            if is_own and parts[-1] in _CLAIMS:
                found.append((_CLAIMS[parts[-1]], call))
        return found

    @property
    def _has_star_import(self) -> bool:
        return f"from {_PACKAGE} import *" in self._code.skeleton

    def corrections(self, declaration: Declaration, claims: Claims) -> list[Edit]:
        """Raises CannotFix."""
        header = self._code.header(declaration.line)
        done: dict[str, list[Edit]] = {}
        if header:
            for claim, edits in self._corrections(header, declaration, claims):
                done.setdefault(claim, []).extend(edits)
        if any(claim in declaration.stated and not done.get(claim) for claim in claims):
            raise CannotFix(
                "it is declared by a constant or a decorator that other functions may share"
            )
        return list(dict.fromkeys(edit for edits in done.values() for edit in edits))

    def _corrections(
        self, header: Header, declaration: Declaration, claims: Claims
    ) -> Iterator[tuple[str, list[Edit]]]:
        code, stated = self._code, declaration.stated
        # Where `speculatable` is all that is said on its axis, the class takes its place.
        heir = None if "side_effect_class" in stated else claims.get("side_effect_class")
        for comment in comments.declaring(header):
            words, gone = comments.words_of(code, comment), []
            for word in (each for each in words if each.claim in claims):
                value = heir if word.claim == "speculatable" else claims[word.claim]
                if value is None:
                    gone.append(word)
                elif word.claim == "speculatable" or member_named(word.text) == stated[word.claim]:
                    yield word.claim, [comments.replaced(code, word, value, words)]
            for word in gone:
                yield word.claim, comments.removed(code, comment, words, gone)
        for claim, call in self._decorators(header):
            if claim == "speculatable" and claim in claims:
                yield claim, self._without_speculatable(call, heir)
            elif member := claims.get(claim):
                yield claim, list(self._with_member(call, str(stated[claim]), member))
            ttl = call.arguments and call.arguments.get("freshness_ttl_s")
            if ttl and "freshness_ttl_s" in claims:
                yield "freshness_ttl_s", [self._without_argument(call, ttl)]

    def _with_member(self, call: Call, old: str, new: Effect | SideEffectClass) -> Iterator[Edit]:
        code = self._code
        for item in _members(call):
            match = _MEMBER.fullmatch(code.text, item.value, item.end)
            if match and match[3] == old:
                yield code.replace(*match.span(3), new.value)
            elif match and match[2] == old.upper() and self._is_enum(match[1], new):
                yield code.replace(*match.span(2), new.name)

    def _is_enum(self, dotted: str, member: Effect | SideEffectClass) -> bool:
        """A project's own namespace of constants may lack the new member."""
        origin = self._origins.of(self._code.path, dotted)
        is_imported = origin is not None or self._has_star_import
        return is_imported and (origin or dotted).rpartition(".")[2] == type(member).__name__

    def _without_argument(self, call: Call, item: Item) -> Edit:
        assert call.arguments
        items = call.arguments.items
        index = items.index(item)
        if not index:
            return self._code.replace(item.start, items[1].start if items[1:] else item.end, "")
        code, previous = self._code, items[index - 1]
        end = code.line_end(item.end)
        if code.margin(item.start) is not None and code.skeleton[item.end : end].strip() == ",":
            return code.replace(code.line_start(item.start), end + 1, "")
        return code.replace(previous.end, item.end, "")

    def _without_speculatable(
        self, call: Call, heir: Effect | SideEffectClass | None
    ) -> list[Edit]:
        code = self._code
        if heir:
            text, edits = self._decorator("side_effect_class", heir, call.start)
            return [*edits, code.replace(call.start, call.end, text)]
        statement = code.statement_at(call.start)
        if remark := code.text[call.end : statement.end].strip():
            return [code.replace(statement.start, code.text.index(remark, call.end), "")]
        return [code.replace(code.line_start(statement.start), statement.end + 1, "")]

    def _decorator(self, claim: str, member: Effect | SideEffectClass, offset: int) -> Spelling:
        name = self._spell(_DECORATORS[claim], offset)
        argument = Spelling(f"{self._code.quote}{member.value}{self._code.quote}")
        if not self.style.uses_strings:
            try:
                enum = self._spell(type(member).__name__, offset)
                argument = enum._replace(text=f"{enum.text}.{member.name}")
            except CannotFix:
                pass  # the string needs no import
        return Spelling(f"{name.text}({argument.text})", name.edits + argument.edits)

    def _spell(self, name: str, offset: int) -> Spelling:
        if self._has_star_import:
            return Spelling(name)
        for each in self._imports.all:
            origin = (self._origins.of(self._code.path, each.name) or "").split(".")
            is_it = origin[0] in (_PACKAGE, "spine_lite") and origin[-1] == name
            if is_it and (existing := self._imports.existing(each.origin, offset)):
                return Spelling(existing)
        return self._imports.spell(f"{_PACKAGE}.{name}", offset)

    def additions(self, header: Header, claims: Claims) -> list[Edit]:
        """Declare a function that has no declaration. Raises CannotFix."""
        members = {claim: member for claim, member in claims.items() if member}
        if not self.style.uses_decorators:
            values = [member.value for member in members.values()]
            return [comments.written(self._code, header, values, self.style.comment)]
        start, _, indent, _ = header.statement
        found = [self._decorator(claim, member, start) for claim, member in members.items()]
        lines = "".join(f"@{each.text}\n{indent}" for each in found)
        return [*(edit for each in found for edit in each.edits), self._code.insert(start, lines)]


def _members(call: Call) -> list[Item]:
    items = call.arguments.items if call.arguments else []
    return [item for item in items if item.key != "freshness_ttl_s"]
