"""One file's content, with its forms made on demand and kept by content."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, cached_property
from typing import Any, TypeVar

import msgspec

from flake8_effects.project.mentions import Way, mentioned, normalised
from flake8_effects.project.store import Store, digest
from flake8_effects.syntax.forms import Function, Statement, line_of
from flake8_effects.syntax.limits import run_deep
from flake8_effects.syntax.source import SourceError, decode
from flake8_effects.syntax.units import Layout, file_line, unit_text

OUTLINE = ""  # the unit key of everything outside functions
_Lowered = TypeVar("_Lowered", Function, list[Statement])


@cache
def _outline_decoder() -> msgspec.json.Decoder[list[Statement]]:
    return msgspec.json.Decoder(list[Statement])


@cache
def _function_decoder() -> msgspec.json.Decoder[Function]:
    return msgspec.json.Decoder(Function)


class SourceFile:
    """An immutable snapshot of a file. `layout`, `outline` and `function` raise SourceError."""

    def __init__(self, path: str, content: bytes | str | OSError, store: Store, salt: str) -> None:
        self.path = path
        self.content = content
        self.digest = digest(repr(content) if isinstance(content, OSError) else content)
        self._store = store
        self._key = digest(salt, "forms", path)
        self._unit_digests: dict[str, str] = {}
        self._searchable: dict[str, str] = {}
        self._mentions: dict[tuple[str, str], list[str]] = {}
        self._unsaved = False

    @cached_property
    def _decoded(self) -> str | SourceError:
        if isinstance(self.content, OSError):
            return SourceError(f"cannot be read: {self.content.strerror or self.content}", 1)
        if isinstance(self.content, str):
            return self.content.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        try:
            return decode(self.content)
        except SourceError as error:
            return error

    @cached_property
    def text(self) -> str:
        """The text; for a file that cannot be decoded, as much as can be searched."""
        if isinstance(self._decoded, str):
            return self._decoded
        return self.content.decode("latin-1") if isinstance(self.content, bytes) else ""

    @cached_property
    def searchable_text(self) -> str:
        return normalised(self.text)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _stored(self) -> dict[str, Any]:
        return self._store.get(self._key) or {"digest": "", "forms": {}}

    def inherit(self, earlier: "SourceFile") -> None:
        """Reuse the forms of an earlier snapshot, for the functions that did not change."""
        if "_stored" in vars(earlier):
            self._stored = earlier._stored

    @cached_property
    def error(self) -> SourceError | None:
        """Why the file as a whole cannot be used."""
        if isinstance(self._decoded, SourceError):
            return self._decoded
        if self._stored["digest"] != self.digest:
            self._stored = {"digest": self.digest, "forms": self._stored["forms"], **self._split()}
            self._unsaved = True
        failure = self._stored.get("error")
        return SourceError(*failure) if failure else None

    def _split(self) -> dict[str, Any]:
        from flake8_effects.syntax.layout import split

        try:
            return {"layout": split(self.text)}
        except SourceError as error:
            return {"error": [error.cause, error.line]}

    @property
    def layout(self) -> Layout:
        if self.error:
            raise self.error
        layout: Layout = self._stored["layout"]
        return layout

    def unit_text(self, key: str) -> str:
        if key == OUTLINE:
            return self.layout["outline"]
        return unit_text(self.lines, self.layout["units"][key])

    def unit_digest(self, key: str) -> str:
        """Changes when the unit's text does, but not when it only moves."""
        if self.error:
            return f"{self.error.cause} {self.error.line}"
        if key not in self._unit_digests:
            exists = key == OUTLINE or key in self.layout["units"]
            self._unit_digests[key] = digest(key and "unit", self.unit_text(key)) if exists else ""
        return self._unit_digests[key]

    def units_at(self, offsets: Iterable[int]) -> list[str]:
        """The keys of the units that hold these ascending offsets into the searchable text."""
        units = self.layout["units"]
        keys, firsts = list(units), [unit["first"] for unit in units.values()]
        found: dict[str, None] = {}
        line, counted = 1, 0
        for offset in offsets:
            line += self.searchable_text.count("\n", counted, offset)
            counted = offset
            index = bisect_right(firsts, line) - 1
            inside = index >= 0 and line <= units[keys[index]]["last"]
            found[keys[index] if inside else OUTLINE] = None
        return list(found)

    def searchable(self, key: str) -> str:
        if key not in self._searchable:
            self._searchable[key] = normalised(self.unit_text(key))
        return self._searchable[key]

    def mentions(self, way: Way, key: str) -> list[str]:
        if (way, key) not in self._mentions:
            self._mentions[way, key] = mentioned(way, self.searchable(key))
        return self._mentions[way, key]

    def outline(self) -> list[Statement]:
        if stored := self._stored_form(OUTLINE):
            return run_deep(_outline_decoder().decode, stored)
        from flake8_effects.syntax.lower import lower_outline

        return self._lower(OUTLINE, lower_outline)

    def function(self, key: str) -> Function:
        if stored := self._stored_form(key):
            return run_deep(_function_decoder().decode, stored)
        from flake8_effects.syntax.lower import lower_unit

        return self._lower(key, lower_unit)

    def _stored_form(self, key: str) -> str | None:
        text_digest = self.unit_digest(key)
        stored: str | None = self._stored["forms"].get(text_digest)
        return stored

    def _lower(self, key: str, lower: Callable[[str], _Lowered]) -> _Lowered:
        form = lower(self.unit_text(key))
        # UTF-8 cannot hold a lone surrogate, so a unit with one in a string is lowered each time.
        with suppress(UnicodeEncodeError):
            encoded = run_deep(msgspec.json.encode, form)
            self._stored["forms"][self.unit_digest(key)] = encoded.decode()
            self._unsaved = True
        return form

    def line(self, key: str, at: int) -> int:
        """The file's line for a position in a unit."""
        if key == OUTLINE:
            return file_line(self.layout, line_of(at))
        return self.layout["units"][key]["first"] + line_of(at) - 1

    def save(self) -> None:
        if not self._unsaved:
            return
        self._unsaved = False
        forms = self._stored["forms"]
        if forms and not self.error:
            current = {self.unit_digest(key) for key in (OUTLINE, *self.layout["units"])}
            self._stored["forms"] = {key: forms[key] for key in forms if key in current}
        self._store.put(self._key, self._stored)
