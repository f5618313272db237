"""A model in the making, built up from the labels of unresolved calls."""

import json
import keyword
from collections.abc import Iterator
from dataclasses import dataclass, field

from flake8_effects.catalog.names import name_says

_HEADER = """\
# Drafted by `flake8-effects model`. List this file under `models` in [tool.flake8-effects].
# Replace each "unknown" and "by-name" with what the call does, such as "pure", "read", "fetch",
# "write", "send" or "delete-remote". Add `returns = "data"` to a call that gives JSON-like data.
version = 1
"""
_ENTER = ".__enter__"
_DATA_METHODS = frozenset({"get", "copy", "index", "count", "replace"})


@dataclass
class DraftedCall:
    name: str  # dotted; also the name of the type that it returns
    label: str  # as a finding shows it: `tracker.Client().issues.list`
    places: dict[str, None] = field(default_factory=dict)
    does: tuple[str, ...] = ()  # empty until it has been worked out
    gives_data: bool = False


class Draft:
    def __init__(self) -> None:
        self.calls: dict[str, DraftedCall] = {}
        self._attributes: set[str] = set()
        self.iterated: set[str] = set()  # the calls whose results' elements are used

    def add(self, label: str, place: str) -> bool:
        """Takes in each call on the way. Gives whether any was new."""
        before = len(self.calls), len(self._attributes)
        package, *parts = f"{label}()".split(".")
        names = [part.removesuffix("()") for part in parts]
        if not all(name.isidentifier() and not keyword.iskeyword(name) for name in names):
            return False
        name, written, is_object = package, package, False
        for part, last in zip(parts, names, strict=True):
            name = f"{name}.{last}"
            if part != last:
                call = self.calls.setdefault(name, DraftedCall(name, f"{written}.{last}"))
                call.places.setdefault(place)
            elif is_object:
                self._attributes.add(name)
            written = f"{written}.{part}"
            is_object = is_object or part != last or is_class(last)
        return before != (len(self.calls), len(self._attributes))

    def _members(self, owner: str) -> set[str]:
        parts = (name.rpartition(".") for name in (*self.calls, *self._attributes))
        return {name for each, _, name in parts if each == owner}

    def _gives_data(self, call: DraftedCall) -> bool:
        """A guess from the methods is safe while the call itself is unknown."""
        members = self._members(call.name)
        looks_like_data = bool(members) and members <= _DATA_METHODS and not is_class(call.name)
        return call.gives_data or (looks_like_data and not call.does)

    def as_placeholders(self) -> str:
        """A model under which only the calls that are not in it yet stay unresolved."""
        tables = [_table("attributes", name, type=name) for name in sorted(self._attributes)]
        for name in sorted(self.calls):
            tables.append(_table("calls", name, does="pure", returns=_result(name)))
            tables.append(_elements(name))
        return "\n".join(["version = 1\n", *tables])

    def as_toml(self) -> str:
        data = tuple(f"{each.name}." for each in self.calls.values() if self._gives_data(each))
        names = sorted({*self.calls, *self._attributes})
        tables = (t for name in names if not name.startswith(data) for t in self._tables(name))
        return "\n".join([_HEADER, *tables])

    def _tables(self, name: str) -> Iterator[str]:
        call = self.calls.get(name)
        if call is None:
            yield _table("attributes", name, type=name)
            return
        is_accused = name_says(name.rpartition(".")[2]) in ("mutates", "destroys")
        does = call.does or ("by-name" if is_accused and not is_class(name) else "unknown",)
        values: dict[str, str | tuple[str, ...]] = {"does": does if len(does) > 1 else does[0]}
        if self._gives_data(call):
            values["returns"] = "data"
        elif is_class(name) or self._members(name) or name.endswith(_ENTER):
            values["returns"] = _result(name)
        first, *others = call.places
        remark = f"# {first}{f', and {len(others)} more' * bool(others)}\n"
        yield remark + _table("calls", name, **values)
        if values.get("returns") == name and name in self.iterated:
            yield _elements(name)


def is_class(name: str) -> bool:
    return name.rpartition(".")[2][:1].isupper()


def _result(name: str) -> str:
    return "self" if name.endswith(_ENTER) else name


def _elements(kind: str) -> str:
    """A label does not tell a result from its elements, so one type stands for both."""
    names = ("__iter__", "__getitem__")
    return _table("calls", f"{kind}.", names=names, does="pure", returns="self")


def _table(kind: str, dotted: str, **values: str | tuple[str, ...]) -> str:
    owner, _, name = dotted.rpartition(".")
    rows = {"on": owner, "names": (name,), **values}
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in rows.items())
    return f"[[{kind}]]\n" + "".join(lines)
