"""A framework, as its model file describes it: what to search for, and which classes are tools.

docs/frameworks.md gives the format.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from flake8_effects.catalog import builtin, framework_index
from flake8_effects.catalog.entries import dotted_name
from flake8_effects.catalog.model import Call, Word
from flake8_effects.catalog.model_file import Entry, ModelFile
from flake8_effects.catalog.tables import Table

# The intrinsics by which a call declares something.
TOOL_INTRINSICS = frozenset(
    {
        "tool",
        "add-tool",
        "derived-tool",
        "server",
        "policy",
        "tool-definition",
        "dispatcher",
        "claim",
    }
)
HANDLER_INTRINSICS = frozenset({"handler", "add-handler"})
_CLASS_KEYS = ("on", "methods", "listed-in", "name", "hooks", "schemas", "safe")


class ClassModel(NamedTuple):
    """A base class whose subclasses are tools, or hold handlers."""

    bases: tuple[str, ...]
    methods: tuple[str, ...]
    listed_in: str  # an attribute that names methods, each of which is a tool
    name: str  # the attribute that holds the tool's name
    hooks: tuple[str, ...]  # methods and attributes that are run too
    schemas: tuple[str, ...]  # attributes that hold a type which validates the arguments
    safe: str  # what each method is, where they are handlers and not a tool


class Cue(NamedTuple):
    """A name whose call may declare something."""

    name: str
    is_method: bool  # so a file can call it without importing the framework
    is_for_handlers: bool
    only_withdraws: bool  # which matters only to a conditional claim


class Framework(NamedTuple):
    model: str
    name: str
    release: str
    imports: tuple[str, ...]
    cues: frozenset[Cue]
    classes: tuple[ClassModel, ...]
    spellings: dict[str, frozenset[str]]  # for each base class, the last names that lead to it
    has_tools: bool
    has_handlers: bool
    takes_hints: bool
    offers_approval: bool
    opt_outs: frozenset[str]  # attributes by which a tool escapes a claim about many


class Frameworks:
    """The user's, which are checked at once, and the built-in ones, each read when asked for."""

    def __init__(self, user_files: Iterable[ModelFile]) -> None:
        self._read = {file.path: read_framework(file) for file in user_files}
        self.of_user = [each for each in self._read.values() if each.has_tools or each.has_handlers]

    def named(self, model: str) -> Framework:
        if model not in self._read:
            self._read[model] = _built_in(os.path.join(framework_index.FOLDER, model))
        return self._read[model]

    def in_use(self, is_imported: Callable[[str], object], with_handlers: bool) -> list[Framework]:
        listings = framework_index.listings(with_handlers)
        used = (each.path for each in listings if any(map(is_imported, each.imports)))
        own = (
            each
            for each in self.of_user
            if (each.has_tools or with_handlers) and any(map(is_imported, each.imports))
        )
        return [*own, *map(_built_in, used)]


@cache
def _built_in(path: str) -> Framework:
    return read_framework(builtin.load(path))


def read_framework(file: ModelFile) -> Framework:
    head = file.top.table("framework")
    head.allow_only(("name", "release", "imports", "hints"))
    registrars = list(_registrars(file))
    classes = tuple(map(_read_class, file.top.tables("classes")))
    owners = [owner for entry, _ in registrars for owner in entry.owners]
    owners += [base for each in classes for base in each.bases]
    packages = tuple(dict.fromkeys(each.partition(".")[0] for each in (*owners, *file.aliases)))
    claims = [claim for _, call in registrars for claim in call.registrar.claims]
    intrinsics = {call.options["intrinsic"] for _, call in registrars}
    return Framework(
        model=file.path,
        name=_text(head, "name") or next(iter(packages), file.path),
        release=_text(head, "release"),
        imports=head.many("imports", _import_name) or packages,
        cues=frozenset(cue for entry, call in registrars for cue in _cues(file, entry, call)),
        classes=classes,
        spellings={base: _spellings(file, base) for each in classes for base in each.bases},
        has_tools=bool(intrinsics & TOOL_INTRINSICS) or any(not each.safe for each in classes),
        has_handlers=bool(intrinsics & HANDLER_INTRINSICS) or any(each.safe for each in classes),
        takes_hints=head.typed("hints", bool) if "hints" in head.values else True,
        offers_approval=any(claim.says is Word.APPROVAL for claim in claims),
        opt_outs=frozenset(claim.unless_set for claim in claims if claim.unless_set),
    )


def _text(table: Table, key: str) -> str:
    return table.typed(key, str) if key in table.values else ""


def _import_name(text: str) -> str:
    if dotted_name(text).count(".") > 1:
        raise ValueError(f"{text!r} is too long: give a package, as in 'kit' or 'acme.kit'")
    return text


def _read_class(table: Table) -> ClassModel:
    table.allow_only(_CLASS_KEYS)
    table.require("on")
    if "listed-in" not in table.values:
        table.require("methods")
    return ClassModel(
        bases=table.many("on", dotted_name),
        methods=table.many("methods", dotted_name),
        listed_in=_text(table, "listed-in"),
        name=_text(table, "name"),
        hooks=table.many("hooks", dotted_name),
        schemas=table.many("schemas", dotted_name),
        safe=_text(table, "safe"),
    )


def _registrars(file: ModelFile) -> Iterator[tuple[Entry, Call]]:
    for entry in file.calls:
        intrinsic = _text(entry.table, "intrinsic")
        if intrinsic in TOOL_INTRINSICS or intrinsic in HANDLER_INTRINSICS:
            call = entry.model()
            assert isinstance(call, Call)
            yield entry, call


def _cues(file: ModelFile, entry: Entry, call: Call) -> Iterator[Cue]:
    intrinsic = call.options["intrinsic"]
    # A server is found by its `tools=`, and a route by its `@`: `get` alone would match anything.
    is_plain_server = intrinsic == "server" and not (call.arguments or call.registrar.claims)
    if is_plain_server or intrinsic == "handler":
        return
    words = {claim.says for claim in call.registrar.claims}
    only_withdraws = intrinsic == "policy" and words == {Word.WITHDRAWN}
    for owner in entry.owners:
        is_method = owner.rpartition(".")[2][:1].isupper()
        for name in set(entry.names) - {"__init__"}:
            for spelling in _spellings(file, f"{owner}.{name}"):
                yield Cue(spelling, is_method, intrinsic in HANDLER_INTRINSICS, only_withdraws)


def _spellings(file: ModelFile, dotted: str) -> frozenset[str]:
    """Its last name, and those of its aliases and of the types that extend it."""
    found = [dotted]
    for each in found:
        found += [old for old, new in file.aliases.items() if new == each and old not in found]
        found += [name for name, bases in file.bases.items() if each in bases and name not in found]
    return frozenset(each.rpartition(".")[2] for each in found)
