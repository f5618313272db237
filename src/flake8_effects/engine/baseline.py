"""The findings that a project has accepted for now.

An entry is one cause of one broken claim, without line numbers. So it survives moved lines, and
covers nothing else that the same function comes to do.
"""

import json
import os
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from flake8_effects.project.atomic import write_atomically
from flake8_effects.project.settings import Settings, SettingsError
from flake8_effects.results import Declaration, Diagnostic, Finding, Inference, Qualifier, Step
from flake8_effects.rules import approval
from flake8_effects.rules.checking import claims_of, forbids_mutation
from flake8_effects.rules.judging import judge

DEFAULT_NAME = ".flake8-effects-baseline.json"
_VERSION = 1


class Entry(NamedTuple):
    """Paths are absolute here, and relative to the baseline's folder in the file."""

    path: str
    code: str
    name: str = ""  # of the tool or the function
    claim: str = ""
    call: str = ""
    call_path: str = ""
    caller: str = ""  # the function that makes the call, if it is not the declared one
    does: str = ""


_PATH_KEYS = ("path", "call_path")


class Baseline:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._by_path: dict[str, Counter[Entry]] = {}
        for entry in entries:
            self._by_path.setdefault(entry.path, Counter())[entry] += 1

    def of_file(self, path: str) -> Counter[Entry]:
        return Counter(self._by_path.get(path, ()))

    @cached_property
    def of_missing_files(self) -> list[Entry]:
        missing = (path for path in self._by_path if not os.path.exists(path))
        return [entry for path in missing for entry in self._by_path[path].elements()]

    def replacing(self, entries: dict[str, list[Entry]]) -> list[Entry]:
        """All the entries, with those of some files replaced and those of deleted files gone."""
        kept = {path: old.elements() for path, old in self._by_path.items() if os.path.exists(path)}
        return [entry for each in {**kept, **entries}.values() for entry in each]


def location(settings: Settings) -> str:
    return settings.baseline or os.path.join(settings.root, DEFAULT_NAME)


def entries_of_claims(declaration: Declaration) -> list[tuple[Entry, list[Finding]]]:
    """Each call that would be reported if it stood alone, masked by a surer one or not.

    An entry does not name a target, so it stands for all that one call does to any of them.
    """
    name = declaration.tool or declaration.name
    calls: dict[tuple[Entry, Step], list[Finding]] = {}
    for claim, value in claims_of(declaration).items():
        for finding in declaration.inference.findings:
            alone = judge(claim, value, Inference((finding,)))
            if alone.causes:
                code = alone.code or ("SFX001" if finding.has(Qualifier.LIMIT) else "SFX901")
                entry = Entry(declaration.path, code, name, claim, *_cause(finding))
                calls.setdefault((entry, finding.chain[-1]), []).append(finding)
                if code == "SFX901" and forbids_mutation(claim, value):
                    narrower = entry._replace(code="SFX907")
                    calls.setdefault((narrower, finding.chain[-1]), []).append(finding)
    for finding in approval.needing_approval(declaration):
        entry = Entry(declaration.path, "SFX905", name, approval.CLAIM, *_cause(finding))
        calls.setdefault((entry, finding.chain[-1]), []).append(finding)
    return [(entry, findings) for (entry, _), findings in calls.items()]


def _cause(finding: Finding) -> tuple[str, str, str, str]:
    behaviour, chain = finding.behaviour, finding.chain
    last, caller = chain[-1], chain[-2].call if len(chain) > 1 else ""
    if finding.has(Qualifier.LIMIT):  # its `call` is a file, and its detail may hold a line
        return "", last.call, caller, ""
    words = [*behaviour.effects, behaviour.side_effect_class, behaviour.detail]
    return last.call, last.path, caller, " ".join(words).rstrip()


def is_mutating_by_name(finding: Finding) -> bool:
    """Whether it stands on a call into a dependency that would get SFX203 with no source."""
    if not finding.is_in_dependency:
        return False
    from flake8_effects.catalog.names import name_says

    return name_says(_last_name(finding.chain[-1].call)) in ("mutates", "destroys")


def for_same_call(entry: Entry, accepted: Iterable[Entry]) -> Entry | None:
    """What accepted a call into a dependency while its source was not read."""

    def call(each: Entry) -> tuple[str, ...]:
        return each.name, each.claim, each.call_path, each.caller, _last_name(each.call)

    by_name = (each for each in accepted if each.code == "SFX203")
    return next((each for each in by_name if call(each) == call(entry)), None)


def _last_name(call: str) -> str:
    return call.partition(" [")[0].rpartition(".")[2]


def entry_without_cause(diagnostic: Diagnostic, declaration: Declaration | None) -> Entry:
    """For a report on a declaration itself, or on a whole file."""
    name = declaration.tool or declaration.name if declaration else ""
    fault = diagnostic.message.partition(": ")[2] if diagnostic.code == "SFX301" else ""
    return Entry(diagnostic.path, diagnostic.code, name, diagnostic.claim or "", does=fault)


def read(file: str, *, required: bool = False) -> Baseline:
    """Raises SettingsError."""
    try:
        if os.path.exists(file) and not os.path.isfile(file):
            raise ValueError("it is not a file")
        with open(file, "rb") as stream:
            return Baseline(_entries(stream.read(), os.path.dirname(file)))
    except FileNotFoundError:
        if not required:
            return Baseline()
        cause = "the baseline does not exist; `flake8-effects check --write-baseline` makes it"
    except OSError as error:
        cause = f"the baseline cannot be read: {error.strerror}"
    except ValueError as error:
        cause = f"cannot be used as a baseline: {error}"
    raise SettingsError(file, cause)


def _entries(data: bytes, folder: str) -> list[Entry]:
    try:
        document = json.loads(data)
    except ValueError as error:
        raise ValueError(f"invalid JSON: {error}") from None
    except RecursionError:
        raise ValueError("invalid JSON: nested too deeply") from None
    version = document.get("version") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise ValueError("it must be an object whose `version` is a whole number from 1 up")
    if version > _VERSION:
        raise ValueError(f"its version is {version}, not {_VERSION}: upgrade flake8-effects")
    if not isinstance(document.get("entries"), list):
        raise ValueError("`entries` must be a list")
    return [_entry(row, number, folder) for number, row in enumerate(document["entries"], 1)]


def _entry(row: object, number: int, folder: str) -> Entry:
    if not isinstance(row, dict) or not row.get("path") or not row.get("code"):
        raise ValueError(f"entry {number} must be an object with `path` and `code`")
    for key, value in row.items():
        if key not in Entry._fields:
            raise ValueError(f"entry {number} has the unknown key {key!r}")
        if not isinstance(value, str):
            raise ValueError(f"`{key}` of entry {number} must be a string")
    paths = {k: os.path.normpath(os.path.join(folder, row[k])) for k in _PATH_KEYS if row.get(k)}
    return Entry(**{**row, **paths})


def write(file: str, entries: Iterable[Entry]) -> None:
    """One entry a line, in a stable order, so that it diffs and merges well. Raises OSError."""
    folder = os.path.dirname(file)
    rows = sorted(_relative(entry, folder) for entry in entries)
    lines = [json.dumps({k: v for k, v in row._asdict().items() if v}) for row in rows]
    listed = "[\n    " + ",\n    ".join(lines) + "\n  ]" if lines else "[]"
    write_atomically(file, f'{{\n  "version": {_VERSION},\n  "entries": {listed}\n}}\n'.encode())


def _relative(entry: Entry, folder: str) -> Entry:
    def shown(path: str) -> str:
        return path and os.path.relpath(path, folder).replace(os.sep, "/")

    return entry._replace(path=shown(entry.path), call_path=shown(entry.call_path))
