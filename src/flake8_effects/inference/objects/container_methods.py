"""The methods of numbers, lists, tuples, sets and dicts, and of JSON-like data."""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Items, Value
from flake8_effects.inference.domain.lattice import (
    choice,
    elements_of,
    folded,
    is_bulk,
    join,
    join_all,
    repeat,
)
from flake8_effects.inference.objects import (
    aliases,
    calls,
    consuming,
    implicit_calls,
    mutation,
    string_methods,
    unresolved,
    untracked,
)
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.modes import Purpose
from flake8_effects.syntax import forms

_TEXT = frozenset(dir(str)) | frozenset(dir(bytes))
_NUMBER = frozenset(dir(int)) | frozenset(dir(float))
_SEQUENCE = frozenset((*dir(list), *dir(set), "appendleft", "popleft", "extendleft", "rotate"))
_GENERATOR = frozenset({"send", "close", "aclose", "asend", "__next__", "__anext__"})
_MAPPING = frozenset((*dir(dict), "move_to_end", "most_common", "elements", "total", "subtract"))
_RECORD = frozenset({"model_copy", "model_dump", "dict", "_asdict"})
_METHODS: dict[type[Atom], frozenset[str]] = {
    k.Text: _TEXT,
    k.Number: _NUMBER,
    k.Bool: _NUMBER,
    k.Sequence: _SEQUENCE | _GENERATOR,
    k.Mapping: _MAPPING,
    k.Data: _TEXT | _SEQUENCE | _MAPPING | {"is_integer"},
}
_AMBIGUOUS = {"replace", "index", "count", "find", "join", "format", "translate", "hex", "center"}
ONLY_ON_TEXT = frozenset(name for name in _TEXT - _AMBIGUOUS if not name.startswith("_"))
_ADDING = ("append", "appendleft", "extend", "extendleft", "insert", "add", "update", "setdefault")
_CHANGING = frozenset(
    {
        *_ADDING,
        *("pop", "popleft", "popitem", "remove", "discard", "clear"),
        *("sort", "reverse", "rotate", "move_to_end", "subtract"),
        *("difference_update", "intersection_update", "symmetric_difference_update"),
        *("__setitem__", "__delitem__"),
    }
)
# Operators that change a container, when they are called as methods.
_SPELT_OUT = {
    "__iadd__": "extend",
    "__imul__": "reverse",
    "__ior__": "update",
    "__iand__": "intersection_update",
    "__isub__": "difference_update",
    "__ixor__": "symmetric_difference_update",
}
_ONLY_HOLDING = frozenset({"append", "appendleft", "insert", "items", "keys", "values"})
_SEARCHING = frozenset({"sort", "index", "count", "remove"})
_COUNTING = frozenset({"index", "count", "total", "__len__"})
_TESTING = frozenset({"isdisjoint", "issubset", "issuperset", "__contains__"})


def has_method(atom: Atom, name: str) -> bool:
    return name in _METHODS.get(type(atom), ()) or bool(atom.marks & m.RECORD and name in _RECORD)


def call(frame: Frame, receiver: Value, name: str, args: Args, at: int) -> Value:
    name = _SPELT_OUT.get(name, name)
    if name not in _ONLY_HOLDING:
        keys = args.get(0) + (receiver if name in _SEARCHING else ())
        implicit_calls.may_run(frame, args.everything() if name == "format" else keys, at)
    if name == "update":
        implicit_calls.may_run(frame, args.get(0), at, implicit_calls.MAPPING)
    if name == "sort" and "key" in args.keywords:
        held = frame.solver.interpreter.elements(frame, receiver, at)
        calls.call_repeatedly(frame, args.get(None, "key"), Args((held,)), at)
    results, after = [], []
    for atom in receiver:
        result, new = _call(frame, atom, name, args, at)
        results.append(result)
        after.append(new)
    if name in _CHANGING:
        _change(frame, receiver, after, name, args, at)
    return join_all(results)


def _change(frame: Frame, before: Value, after: list[Atom], name: str, args: Args, at: int) -> None:
    form = args.receiver_form()
    target = form or mutation.UNNAMED
    for index, atom in enumerate(before):
        if atom.marks & m.OWNED:
            is_lent = untracked.lends_to_an_argument(atom, args.everything())
            after[index] = untracked.argument_with(atom, after[index]) if is_lent else atom
            mutation.note_change(frame, mutation.marks_of(atom), target, at, None, name, args, atom)
            if frame.solver.purpose is Purpose.REGISTRIES and isinstance(atom, k.Container):
                empty = c.mapping({}) if type(atom) is k.Mapping else k.Sequence("list", ())
                mutation.note_addition(frame, target, _call(frame, empty, name, args, at)[1])
    is_whole = type(form) is forms.Name and len(frame.env.get(form.id, ())) == len(before)
    aliases.replace(
        frame, before, after, form if is_whole or type(form) is forms.Attribute else None
    )


def _call(frame: Frame, atom: Atom, name: str, args: Args, at: int) -> tuple[Value, Atom]:
    """The result, and the receiver afterwards."""
    if type(atom) is k.Text:
        return string_methods.call(frame, atom, name, args, at), atom
    if name in _COUNTING:
        return v.ANY_NUMBER, atom
    if name in _TESTING:
        return v.ANY_BOOL, atom
    if name == "copy":
        return c.copied((atom,), frame.site(at), deep=False), atom
    if type(atom) is k.Sequence:
        return _on_sequence(frame, atom, name, args, at)
    if type(atom) is k.Mapping:
        return _on_mapping(frame, atom, name, args, at)
    if type(atom) is k.Data:
        added = args.rest(name in ("insert", "setdefault")).everything() if name in _ADDING else ()
        after = untracked.with_contents(frame, atom, added) if added else atom
        return _on_data(frame, atom, name, args, at), after
    return (k.Data(atom.marks),), atom


def _on_data(frame: Frame, atom: k.Data, name: str, args: Args, at: int) -> Value:
    (text,) = v.any_text(atom.marks & m.DERIVED)
    if name in ("get", "pop", "setdefault"):
        return join(
            unresolved.part(atom), tuple([each for each in args.get(1) if not _is_plain_data(each)])
        )
    if name in _TEXT:
        return string_methods.call(frame, text, name, args, at)
    if name in ("items", "keys", "values"):
        return _on_mapping(frame, c.mapping({}, (text,), unresolved.part(atom)), name, args, at)[0]
    return (atom,)


def _is_plain_data(atom: Atom) -> bool:
    is_empty = atom.depth == 1 and isinstance(atom, k.Container)
    return isinstance(atom, k.Scalar) or (is_empty and not atom.marks & m.SHARED)


def _on_sequence(
    frame: Frame, atom: k.Sequence, name: str, args: Args, at: int
) -> tuple[Value, Atom]:
    interpreter, items, result = frame.solver.interpreter, c.opened(atom).items, v.NONE
    held = elements_of(items)
    if name in ("append", "add"):
        added = (args.get(0),)
        is_gathering = not c.is_fixed(items[-1:]) and not frame.solver.purpose.runs_setup_code
        is_folded = is_gathering and is_bulk(items[-1:] + added)
        items = folded(items, added) if is_folded else items + added
    elif name in ("extend", "update"):
        items += tuple(each for given in args.items for each in interpreter.items(frame, given, at))
    elif name == "appendleft":
        items = (args.get(0), *items)
    elif name == "insert":
        items = _inserted(items, v.only_integer(args.get(0)), args.get(1))
    elif name == "clear":
        items = ()
    elif name in _CHANGING:
        is_adding = name in ("extendleft", "symmetric_difference_update")
        more = interpreter.elements(frame, args.get(0), at) if is_adding else ()
        if name == "__setitem__":  # at an index, or a slice
            more = join(args.get(1), interpreter.elements(frame, args.get(1), at))
        result = v.part_of(atom, held or v.ANYTHING) if name.startswith("pop") else result
        items = _disturbed(items, name, join(held, more))
    elif name in _GENERATOR:
        result = v.part_of(atom, held) or v.ANYTHING
    else:
        others = [interpreter.elements(frame, given, at) for given in args.items]
        result = c.many(atom.kind, join_all([v.part_of(atom, held), *others]), frame.site(at))
    after = atom.with_parts(c.bounded(items))
    return result, c.unordered(after) if atom.marks & m.EVICTS else after


def _inserted(items: Items, position: int | None, value: Value) -> Items:
    if position is not None and position >= 0 and c.is_fixed(items[:position]):
        return (*items[:position], value, *items[position:])
    return (repeat(join(elements_of(items), value)),)


def _disturbed(items: Items, name: str, held: Value) -> Items:
    if name in ("remove", "discard") and len(items) <= 16:
        return tuple(each for item in items for each in choice(((), (item,))))
    return (repeat(held),) if held else ()


def _on_mapping(
    frame: Frame, atom: k.Mapping, name: str, args: Args, at: int
) -> tuple[Value, Atom]:
    key = args.get(0, "key")
    if name in ("get", "pop", "setdefault", "__getitem__"):
        found = c.look_up(atom, key)
        default = args.get(1, "default") or (v.NONE if name in ("get", "setdefault") else ())
        result = join(v.present(found), default) if v.ABSENT in found else found
        if name == "setdefault":
            return v.marked(result, atom.marks & m.OWNERSHIP), c.with_entry(atom, key, result)
        return result or v.ANYTHING, c.without_entry(atom, key) if name == "pop" else atom
    if name == "keys":
        return c.sequence("set", c.items_of(atom)), atom
    if name == "values":
        return c.sequence("tuple", c.entry_items(atom, lambda _, value: value)), atom
    if name in ("items", "most_common", "popitem"):
        pairs = c.entry_items(atom, lambda key, value: c.sequence("tuple", (key, value)))
        if name == "popitem":
            return elements_of(pairs) or v.ANYTHING, c.without_entry(atom, v.ANYTHING)
        return c.sequence("tuple", pairs), atom
    if name == "update":
        return v.NONE, updated_by(frame, atom, args, at)
    if name == "subtract":  # a Counter gains the keys that it lacked
        return v.NONE, c.with_entry(atom, v.ANYTHING, v.ANY_NUMBER)
    if name == "clear":
        return v.NONE, c.mapping({}, sites=atom.sites, marks=atom.marks)
    if name == "move_to_end":
        keys = join_all([*map(v.constant, atom.keys), atom.other_keys])
        held = v.present(join_all([*atom.values, atom.other_values]))
        return v.NONE, c.mapping({}, keys, held, atom.sites, atom.marks)
    if name == "__setitem__":
        return v.NONE, c.with_entry(atom, key, args.get(1))
    if name in _RECORD:
        copy = c.copied_mapping(atom, frame.site(at))
        copy = copy if name == "model_copy" else copy.with_marks(copy.marks & ~m.RECORD)
        return (c.updated(copy, args.get(None, "update")),), atom
    return v.ANYTHING, atom


def updated_by(frame: Frame, atom: k.Mapping, args: Args, at: int) -> k.Mapping:
    """A mapping after `update(...)`, which is also how `dict(...)` fills one."""
    consuming.may_walk(frame, args.get(0), at)
    from_pairs = frame.solver.interpreter.from_pairs
    sources = [
        from_pairs(frame, c.items_of(each), at) if type(each) is k.Sequence else each
        for each in args.get(0)
    ]
    return c.updated(c.updated(atom, tuple(sources)), (c.of_keywords(args.keywords, args.more),))
