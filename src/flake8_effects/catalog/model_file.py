"""One model file. Its outline is checked at once, and each entry when it is first needed."""

from collections.abc import Callable
from typing import Any

from flake8_effects.catalog.entries import dotted_name, read_attribute, read_call
from flake8_effects.catalog.errors import ModelError
from flake8_effects.catalog.model import Attribute, Call, Origin
from flake8_effects.catalog.shapes import is_dotted_name, parse_shape, types_in
from flake8_effects.catalog.tables import Table

_VERSION = 1
_KEYS = ("version", "packages", "aliases", "bases", "calls", "attributes", "programs")
_FRAMEWORK_KEYS = ("framework", "classes")


class Entry:
    """A `[[calls]]` or `[[attributes]]` table."""

    __slots__ = ("_model", "_read", "names", "origin", "owners", "table")

    def __init__(self, table: Table, read: Callable[[Table], Call | Attribute]) -> None:
        if "on" not in table.values or "names" not in table.values:
            read(table)  # a misspelt key explains more than the key that it leaves missing
        table.require("on")
        table.require("names")
        self.table = table
        self.owners = table.many("on", _owner_or_pattern)
        self.names = table.many("names", _name_or_pattern)
        self.origin: Origin | None = None
        self._read = read
        self._model: Call | Attribute | None = None

    def model(self) -> Call | Attribute:
        if self._model is None:
            self._model = self._read(self.table)._replace(origin=self.origin)
        return self._model


class ModelFile:
    def __init__(self, path: str, text: str) -> None:
        top = Table(path, "", _parse_toml(path, text))
        top.allow_only(_KEYS + _FRAMEWORK_KEYS)
        _check_version(top)
        aliases, bases = top.table("aliases"), top.table("bases")
        self.path = path
        self.top = top
        self.packages = top.many("packages", dotted_name)
        self.aliases = {name: aliases.one(name, dotted_name) for name in _dotted_keys(aliases)}
        self.bases = {name: bases.many(name, dotted_name) for name in _dotted_keys(bases)}
        self.calls = [Entry(table, read_call) for table in top.tables("calls")]
        self.attributes = [Entry(table, read_attribute) for table in top.tables("attributes")]
        self.entries = self.calls + self.attributes
        self.returned_types = _types(self.calls, "returns")
        self.attribute_types = _types(self.attributes, "type")
        self.programs: Any = top.values.get("programs")

    def name_entries(self) -> None:
        """Lets each model say where it was written, as those of a user's file do."""
        for entry in self.entries:
            about = f"{', '.join(entry.owners)}: {', '.join(entry.names)}"
            entry.origin = Origin(self.path, f"{entry.table.place} ({about})")

    def validate(self) -> None:
        for entry in self.entries:
            entry.model()

    def subjects(self) -> set[str]:
        """The dotted names that the file says something about."""
        owners = {owner for entry in self.entries for owner in entry.owners}
        return owners.union(self.aliases, self.bases)


def _parse_toml(path: str, text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except ValueError as error:
        raise ModelError(path, "", f"invalid TOML: {error}") from None
    except RecursionError:
        raise ModelError(path, "", "invalid TOML: nested too deeply") from None


def _check_version(top: Table) -> None:
    version = top.values.get("version")
    if type(version) is not int or version != _VERSION:
        raise top.error("version", f"expected `version = {_VERSION}`")


def _dotted_keys(table: Table) -> list[str]:
    for key, value in table.values.items():
        if isinstance(value, dict):
            raise table.error(key, 'a dotted name needs quotes, as in "lib.Name" = ...')
    return [table.parsed(key, key, dotted_name) for key in table.values]


def _owner_or_pattern(text: str) -> str:
    package, dot, rest = text.partition(".")
    if "*" in package:
        raise ValueError(f"{text!r} must start with a package's whole name")
    if not is_dotted_name(package + dot + rest.replace("*", "_")):
        raise ValueError(f"{text!r} is not a dotted name")
    return text


def _name_or_pattern(text: str) -> str:
    if not text.replace("*", "_").isidentifier():
        raise ValueError(f"{text!r} is not a name or a `*` pattern")
    return text


def _types(entries: list[Entry], key: str) -> set[str]:
    shapes = {entry.table.one(key, parse_shape) for entry in entries if key in entry.table.values}
    return {name for shape in shapes for name in types_in(shape)}
