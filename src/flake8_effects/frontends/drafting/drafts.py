"""A model in the making, built up from the labels of unresolved calls.

A type is named by the way to it: `tracker.Client.issues` for an attribute, `tracker.Client.search`
for what a call returns. Whatever is reached from such a result shares its type.
"""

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
_DATA_METHODS = frozenset({"get", "copy", "index", "count", "replace"})
_TELLING_MEMBERS = {
    "pandas.DataFrame": frozenset(
        (
            "reset_index",
            "sort_index",
            "itertuples",
            "iterrows",
            "iloc",
            "columns",
            "to_numpy",
            "head",
        )
    ),
}
_Values = dict[str, str | tuple[str, ...]]


@dataclass
class Member:
    name: str  # dotted
    type_name: str  # of what it holds or returns
    label: str = ""  # for a call that can be looked up: `tracker.Client().issues.list`
    is_call: bool = False
    places: dict[str, None] = field(default_factory=dict)
    does: tuple[str, ...] = ()  # empty until it has been worked out
    gives_data: bool = False


class Draft:
    def __init__(self) -> None:
        self.members: dict[str, Member] = {}
        self.iterated: set[str] = set()  # the types whose elements are used

    def add(self, label: str, place: str) -> bool:
        """Takes in each step on the way. Gives whether any was new."""
        before = len(self.members)
        package, *parts = f"{label}()".split(".")
        names = [part.removesuffix("()") for part in parts]
        if not all(name.isidentifier() and not keyword.iskeyword(name) for name in names):
            return False
        owner, written, is_object, is_result = package, package, False, False
        for part, last in zip(parts, names, strict=True):
            name = f"{owner}.{last}"
            is_call = part != last or (name in self.members and self.members[name].is_call)
            owner = owner if is_result or last == "__enter__" else name
            if is_call or is_object:
                way = f"{written}.{last}" if is_call and not is_result else ""
                member = self.members.setdefault(name, Member(name, owner, way, is_call))
                member.places.setdefault(place)
            written = f"{written}.{last}{'()' * is_call}"
            is_object = is_object or is_call or is_class(last)
            is_result = is_result or (is_call and not is_class(last) and last != "__enter__")
        return before != len(self.members)

    def _of(self, type_name: str) -> set[str]:
        parts = (name.rpartition(".") for name in self.members)
        return {name for owner, _, name in parts if owner == type_name}

    def _known_type(self, member: Member) -> str:
        """A guess from what is called on it is safe while the member itself is unknown."""
        if member.gives_data:
            return "data"
        is_open = not member.does or "unknown" in member.does
        if not is_open or is_class(member.name) or member.type_name != member.name:
            return ""
        used = self._of(member.type_name)
        if used and used <= _DATA_METHODS and member.is_call:
            return "data"
        return next((kind for kind, names in _TELLING_MEMBERS.items() if names & used), "")

    def as_placeholders(self) -> str:
        """A model under which only the calls that are not in it yet stay unresolved."""
        tables = ["version = 1\n"]
        for name, member in sorted(self.members.items()):
            known = self._known_type(member)
            kind = known if known in _TELLING_MEMBERS else member.type_name
            if member.is_call:
                tables.append(_table("calls", name, {"does": "pure", "returns": kind}))
            else:
                tables.append(_table("attributes", name, {"type": kind}))
            tables.append(_elements(name))
        return "\n".join(tables)

    def as_toml(self) -> str:
        known = {name: self._known_type(member) for name, member in self.members.items()}
        settled = tuple(f"{name}." for name, kind in known.items() if kind)
        kept = (self.members[name] for name in sorted(known) if not name.startswith(settled))
        return "\n".join(
            [_HEADER, *(t for each in kept for t in self._tables(each, known[each.name]))]
        )

    def _tables(self, member: Member, known: str) -> Iterator[str]:
        name, kind = member.name, known or member.type_name
        values: _Values
        if member.is_call:
            is_accused = name_says(name.rpartition(".")[2]) in ("mutates", "destroys")
            does = member.does or ("by-name" if is_accused and not is_class(name) else "unknown",)
            values = {"does": does if len(does) > 1 else does[0]}
            if known or is_class(name) or self._of(kind):
                values["returns"] = kind
        else:
            values = {"does": "unknown", "type": kind} if known else {"type": kind}
        first, *others = member.places
        remark = f"# {first}{f', and {len(others)} more' * bool(others)}\n"
        yield remark + _table("calls" if member.is_call else "attributes", name, values)
        if kind == name and name in self.iterated and self._of(name):
            yield _elements(name)


def is_class(name: str) -> bool:
    return name.rpartition(".")[2][:1].isupper()


def _elements(kind: str) -> str:
    """A label does not tell a value from its elements, so one type stands for both."""
    values: _Values = {"names": ("__iter__", "__getitem__"), "does": "pure", "returns": "self"}
    return _table("calls", f"{kind}.", values)


def _table(kind: str, dotted: str, values: _Values) -> str:
    owner, _, name = dotted.rpartition(".")
    rows = {"on": owner, "names": (name,), **values}
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in rows.items())
    return f"[[{kind}]]\n" + "".join(lines)
