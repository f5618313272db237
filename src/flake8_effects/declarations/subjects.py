"""Something that makes claims, or a tool that could."""

from typing import NamedTuple

from flake8_effects.catalog.frameworks import Frameworks
from flake8_effects.catalog.model import Word
from flake8_effects.declarations import claims
from flake8_effects.inference import (
    Entry,
    Flag,
    FunctionScope,
    Handler,
    Position,
    Routing,
    Scope,
    Tool,
)
from flake8_effects.results import Provenance
from flake8_effects.syntax import forms

_SPECULATING = (Word.NO_SIDE_EFFECTS, Word.RUN_AHEAD, Word.CACHED)


class Subject(NamedTuple):
    place: Position
    tool: str | None
    function: FunctionScope | None
    stated: claims.Stated
    problems: tuple[str, ...] = ()
    entries: tuple[Entry, ...] = ()
    routing: Routing | None = None
    shared: Entry | None = None  # as in `Tool`
    flags: tuple[Flag, ...] = ()  # under each of which it claims to be read-only
    origin: Provenance = Provenance()

    def joined(self, other: "Subject") -> "Subject":
        """With the claims of another subject that stands on the same `def`."""
        stated = other.stated | self.stated
        if other.stated.get("speculatable") is True:  # which is stricter than a framework's word
            stated["speculatable"] = True
        if self.flags and other.flags:
            stated["read_only_when"] = " or ".join(
                dict.fromkeys(str(each.stated["read_only_when"]) for each in (other, self))
            )
        return self._replace(
            stated=stated,
            problems=other.problems + self.problems,
            entries=other.entries + self.entries,
            flags=tuple(dict.fromkeys(other.flags + self.flags)),
            origin=self.origin._replace(
                inherited_from=self.origin.inherited_from or other.origin.inherited_from
            ),
        )


def of_tool(tool: Tool, frameworks: Frameworks, counts_approval: bool) -> Subject | None:
    stated, problems = claims.from_hints(tool.hints)
    if tool.is_registered_again and not stated:
        return None
    if tool.hints and _uses_mcp_1(tool.place.scope.module):
        problems += claims.ignored_by_mcp_1(tool.hints)
    if word := next((each for each in _SPECULATING if each in tool.words), None):
        stated["speculatable"] = word.value
    origin = Provenance()
    if tool.model:
        framework = frameworks.named(tool.model)
        is_unasked = framework.offers_approval and Word.APPROVAL not in tool.words
        origin = Provenance(framework.name, framework.takes_hints, is_unasked and counts_approval)
    calls = tool.entries, tool.routing, tool.shared
    return Subject(
        tool.place, tool.name, tool.function, stated, tuple(problems), *calls, (), origin
    )


def of_handler(handler: Handler) -> Subject:
    stated: claims.Stated = {"safe": handler.kind}
    return Subject(handler.place, None, handler.function, stated, entries=(handler.entry,))


def _uses_mcp_1(module: Scope) -> bool:
    """An import that is tried among others says nothing of the version."""
    imports = (each for each in module.body if type(each) is forms.ImportFrom)
    return any(each.dotted == "mcp.server.fastmcp" for each in imports)
