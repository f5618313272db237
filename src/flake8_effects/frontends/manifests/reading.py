"""A manifest in any of the formats, back to entries."""

import json
import tomllib
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple, TypeVar, get_args

from flake8_effects.frontends.errors import UsageError
from flake8_effects.frontends.manifests.entries import (
    FUNCTIONS,
    TOOLS,
    Entry,
    Key,
    ManifestError,
    Touched,
)
from flake8_effects.frontends.manifests.writing import VERSION
from flake8_effects.results import Access, TargetKind
from flake8_effects.rules.messages import one_line
from flake8_effects.taxonomy import PRECEDENCE, Effect, SideEffectClass

_OWN_KEYS = (
    *("effects", "side_effect_class", "speculatable", "proven"),
    *("hints", "freshness_ttl_s", "touches"),
)
_HINTS = ("readOnlyHint", "destructiveHint", "openWorldHint")
_SPINE_LITE_KEYS = (
    *("name", "effects", "description"),
    *("permitted_postures", "require_confirmation", "metadata"),
)
_KINDS = {dict: "a table of keys", list: "a list", str: "a string", bool: "true or false"}
_REQUIRED = object()
_Word = TypeVar("_Word", bound=str)


class Manifest(NamedTuple):
    format: str
    entries: dict[Key, Entry]
    notes: list[str]


def near(word: str, options: Iterable[str]) -> str:
    matches = get_close_matches(word[:80], list(options), 3)
    return f"; did you mean {' or '.join(f'`{each}`' for each in matches)}?" if matches else ""


class _Table:
    """A table of the file, which knows its place for messages."""

    def __init__(self, content: dict[str, Any], place: str, notes: list[str]) -> None:
        self.content = content
        self._place = place
        self._notes = notes

    def fault(self, key: str, cause: str) -> ManifestError:
        return ManifestError(f"`{self._place}{key}` {cause}")

    def get(self, key: str, kind: type, default: Any = _REQUIRED) -> Any:
        if key not in self.content and default is _REQUIRED:
            similar = get_close_matches(key, list(self.content), 1)
            raise self.fault(key, "is missing" + "".join(f"; is `{s}` meant?" for s in similar))
        value = self.content.get(key, default)
        if value is not default and not isinstance(value, kind):
            raise self.fault(key, f"must be {_KINDS[kind]}, not {value!r:.40}")
        return value

    def table(self, key: str, default: Any = _REQUIRED) -> "_Table":
        return _Table(self.get(key, dict, default), f"{self._place}{key}.", self._notes)

    def tables(self, key: str) -> Iterator[tuple[str, "_Table"]]:
        outer = self.table(key)
        return ((name, outer.table(name)) for name in outer.content)

    def rows(self, key: str) -> Iterator["_Table"]:
        numbered = {f"{key}[{at}]": row for at, row in enumerate(self.get(key, list))}
        return map(_Table(numbered, self._place, self._notes).table, numbered)

    def word(self, key: str, words: tuple[_Word, ...]) -> _Word:
        given = self.get(key, str)
        if given not in words:
            raise self.fault(key, f"must be one of {', '.join(words)}, not {given!r:.40}")
        return words[words.index(given)]

    def allow(self, keys: tuple[str, ...]) -> None:
        for key in self.content:
            if key not in keys:
                raise self.fault(key, f"is not a key of this format{near(key, keys)}")

    def effects(self) -> tuple[Effect, ...]:
        words = self.get("effects", list)
        for word in words:
            if word not in PRECEDENCE:
                advice = near(str(word).lower(), map(str, PRECEDENCE))
                raise self.fault("effects", f"holds {word!r:.40}, which is no effect{advice}")
        return tuple(each for each in PRECEDENCE if each in words)

    def side_effect_class(self, default: Any = _REQUIRED) -> SideEffectClass:
        """More members may come, and one that is not known promises nothing."""
        word, known = self.get("side_effect_class", str, default), list(map(str, SideEffectClass))
        if word in known:
            return SideEffectClass(word)
        cause = f"is {word!r:.40}, which is not known and counts as indeterminate"
        self._notes.append(str(self.fault("side_effect_class", cause + near(word.lower(), known))))
        return SideEffectClass.default()

    def seconds(self, kinds: tuple[type, ...]) -> float | None:
        value: float | None = self.content.get("freshness_ttl_s")
        if value is not None and not (type(value) in kinds and value >= 0):
            raise self.fault("freshness_ttl_s", f"must be a count of seconds, not {value!r:.40}")
        return value


def load(path: str, shown: str) -> Manifest:
    """Raises UsageError."""
    try:
        with open(path, "rb") as file:
            return _read(file.read(), shown)
    except OSError as error:
        raise UsageError(f"{shown}: {error.strerror}") from None
    except ManifestError as error:
        raise UsageError(one_line(f"{shown}: {error}")) from None


def _read(data: bytes, name: str) -> Manifest:
    """Tells the format from the content. Raises ManifestError."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ManifestError(f"it is not UTF-8: {error.reason} at byte {error.start}") from None
    if not text.strip():
        raise ManifestError("it is empty")
    is_json = text.lstrip().startswith("{") or name.lower().endswith(".json")
    try:
        content = json.loads(text, object_pairs_hook=_unique) if is_json else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ManifestError(f"it is not valid {'JSON' if is_json else 'TOML'}: {error}") from None
    if not isinstance(content, dict):
        raise ManifestError(f"it must be a JSON object with the key `{TOOLS}`")
    notes: list[str] = []
    top = _Table(content, "", notes)
    if not is_json:
        return Manifest("devboy", dict(_devboy(top)), notes)
    if "version" in content or FUNCTIONS in content:
        return Manifest("json", dict(_own(top)), notes)
    return Manifest("spine-lite", dict(_spine_lite(top)), notes)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ManifestError(f"the key `{key}` is given twice")
        found[key] = value
    return found


def _own(top: _Table) -> Iterator[tuple[Key, Entry]]:
    version = top.content.get("version")
    if type(version) is not int or version < 1:
        raise top.fault("version", f"must be a whole number from 1 up, not {version!r:.40}")
    if version > VERSION:
        raise ManifestError(
            f"it has version {version}, and this flake8-effects reads up to {VERSION}; upgrade it"
        )
    top.allow(("version", TOOLS, FUNCTIONS))
    for section in (TOOLS, FUNCTIONS):
        for name, table in top.tables(section):
            yield (section, name), _own_entry(table)


def _own_entry(table: _Table) -> Entry:
    table.allow(_OWN_KEYS)
    hints, found = table.table("hints", {}), table.side_effect_class()
    hints.allow(_HINTS)
    if table.get("speculatable", bool, False) and not found.is_speculatable():
        # A runtime may go by this key alone, so the code is held to it.
        found = SideEffectClass.READ_ONLY
    return Entry(
        table.effects(),
        found,
        table.get("proven", bool),
        {hint: hints.get(hint, bool, None) for hint in _HINTS},
        table.seconds((int, float)),
        tuple(map(_touched, table.rows("touches"))) if "touches" in table.content else None,
    )


def _touched(row: _Table) -> Touched:
    row.allow(Touched._fields)
    return Touched(
        row.word("kind", get_args(TargetKind)),
        row.get("name", str),
        row.word("access", get_args(Access)),
        row.get("chosen", bool, False),
        row.get("housekeeping", str, None),
    )


def _spine_lite(top: _Table) -> Iterator[tuple[Key, Entry]]:
    for name, table in top.tables(TOOLS):
        table.allow(_SPINE_LITE_KEYS)
        if table.get("name", str) != name:
            raise table.fault("name", f"must be `{name}`, like its key")
        if not (effects := table.effects()):
            raise table.fault("effects", "is empty")
        is_proven = not table.get("require_confirmation", bool, False)
        yield (TOOLS, name), Entry(effects, proven=is_proven)
    top.allow((TOOLS,))


def _devboy(top: _Table) -> Iterator[tuple[Key, Entry]]:
    """Its file holds other settings too, which are none of our business."""
    for name, table in top.tables(TOOLS):
        found = table.side_effect_class(SideEffectClass.default())
        ttl = table.table("cost_model", {}).seconds((int,))
        yield (TOOLS, name), Entry(side_effect_class=found, freshness_ttl_s=ttl)
