"""The methods of numbers, lists, tuples, sets and dicts, and of JSON-like data."""

from flake8_effects.inference import (
    calls,
    expressions,
    hooks,
    instances,
    mutation,
    operators,
    text_methods,
)
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Frame
from flake8_effects.inference.joins import (
    choice,
    elements_of,
    folded,
    is_bulk,
    join,
    join_all,
    repeat,
)
from flake8_effects.inference.values import Atom, Value

_TEXT = frozenset(dir(str)) | frozenset(dir(bytes))
_NUMBER = frozenset(dir(int)) | frozenset(dir(float))
_SEQUENCE = frozenset((*dir(list), *dir(set), "appendleft", "popleft", "extendleft", "rotate"))
_GENERATOR = frozenset({"send", "close", "aclose", "asend", "__next__", "__anext__"})
_MAPPING = frozenset((*dir(dict), "move_to_end", "most_common", "elements", "total", "subtract"))
_RECORD = frozenset({"model_copy", "model_dump", "dict", "_asdict"})
_METHODS = {
    v.STR: _TEXT,
    v.NUMBER: _NUMBER,
    v.BOOL: _NUMBER,
    v.SEQ: _SEQUENCE | _GENERATOR,
    v.MAP: _MAPPING,
    v.DATA: _TEXT | _SEQUENCE | _MAPPING | {"is_integer"},
}
_AMBIGUOUS = {"replace", "index", "count", "find", "join", "format", "translate", "hex", "center"}
ONLY_ON_TEXT = frozenset(name for name in _TEXT - _AMBIGUOUS if not name.startswith("_"))
_CHANGING = frozenset(
    [
        "append",
        "appendleft",
        "extend",
        "extendleft",
        "insert",
        "add",
        "update",
        "setdefault",
        "pop",
        "popleft",
        "popitem",
        "remove",
        "discard",
        "clear",
        "sort",
        "reverse",
        "rotate",
        "move_to_end",
        "subtract",
        "difference_update",
        "intersection_update",
        "symmetric_difference_update",
        "__setitem__",
        "__delitem__",
    ]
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
    return name in _METHODS.get(atom.kind, ()) or bool(atom.marks & v.RECORD and name in _RECORD)


def record_key(atom: Atom, name: str) -> Value:
    """The key that an attribute reads: `read_only_hint` reads `readOnlyHint` too."""
    wanted = name.replace("_", "").lower()
    keys = [key for key in atom.tag if str(key).replace("_", "").lower() == wanted]
    return v.constant(keys[-1]) if keys else ()


def call_method(frame: Frame, receiver: Value, name: str, args: Args, at: int) -> Value:
    name = _SPELT_OUT.get(name, name)
    if name not in _ONLY_HOLDING:
        keys = args.get(0) + (receiver if name in _SEARCHING else ())
        hooks.may_run(frame, args.everything() if name == "format" else keys, at)
    if name == "update":
        hooks.may_run(frame, args.get(0), at, hooks.MAPPING)
    if name == "sort" and "key" in args.keywords:
        held = expressions.elements(frame, receiver, at)
        calls.call_if_given(frame, args.get(None, "key"), Args((held,)), at)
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
    target = form or ["name", "(...)"]
    for index, atom in enumerate(before):
        if atom.marks & v.OWNED:
            after[index] = atom
            mutation.note_change(
                frame,
                mutation.marks_of(atom),
                target,
                at,
                how=name,
                given=args,
            )
            if frame.solver.is_setup and atom.kind in (v.SEQ, v.MAP):
                empty = c.mapping({}) if atom.kind == v.MAP else c.sequence("list", ())[0]
                mutation.note_addition(frame, target, _call(frame, empty, name, args, at)[1])
    is_whole = form and form[0] == "name" and len(frame.env.get(form[1], ())) == len(before)
    mutation.replace(
        frame, before, after, form if is_whole or (form and form[0] == "attr") else None
    )


def _call(frame: Frame, atom: Atom, name: str, args: Args, at: int) -> tuple[Value, Atom]:
    """The result, and the receiver afterwards."""
    if atom.kind == v.STR:
        return text_methods.call(frame, atom, name, args, at), atom
    if name in _COUNTING:
        return v.ANY_NUMBER, atom
    if name in _TESTING:
        return v.ANY_BOOL, atom
    if name == "copy":
        return instances.copied((atom,), frame.site(at), deep=False), atom
    if atom.kind == v.SEQ:
        return _on_sequence(frame, atom, name, args, at)
    if atom.kind == v.MAP:
        return _on_mapping(frame, atom, name, args, at)
    if atom.kind == v.DATA:
        return _on_data(frame, atom, name, args, at), atom
    return v.one(v.DATA, None, (), atom.marks), atom


def _on_data(frame: Frame, atom: Atom, name: str, args: Args, at: int) -> Value:
    if name in ("get", "pop", "setdefault"):
        default = args.get(1)
        return join(
            (atom,),
            tuple(
                each
                for each in default
                if each.kind > v.STR and (each.depth > 1 or each.kind not in (v.SEQ, v.MAP))
            ),
        )
    if name in _TEXT:
        return text_methods.call(frame, v.any_text(atom.marks & v.DERIVED)[0], name, args, at)
    if name in ("items", "keys", "values"):
        text = v.any_text(atom.marks & v.DERIVED)
        held = c.mapping({}, text, (atom,))
        return _on_mapping(frame, held, name, args, at)[0]
    return (atom,)


def _on_sequence(frame: Frame, atom: Atom, name: str, args: Args, at: int) -> tuple[Value, Atom]:
    items = c.opened(atom).parts
    held = elements_of(items)
    result = v.NOTHING
    if name in ("append", "add"):
        added = (args.get(0),)
        is_gathering = not c.is_fixed(items[-1:]) and not frame.solver.is_discovering
        items = (
            folded(items, added) if is_gathering and is_bulk(items[-1:] + added) else items + added
        )
    elif name in ("extend", "update"):
        items += tuple(each for given in args.items for each in expressions.items(frame, given, at))
    elif name == "appendleft":
        items = (args.get(0), *items)
    elif name == "insert":
        items = _inserted(items, args.get(0), args.get(1))
    elif name == "clear":
        items = ()
    elif name in _CHANGING:
        is_adding = name in ("extendleft", "symmetric_difference_update")
        more = expressions.elements(frame, args.get(0), at) if is_adding else ()
        if name == "__setitem__":  # at an index, or a slice
            more = join(args.get(1), expressions.elements(frame, args.get(1), at))
        result = v.part_of(atom, held or v.ANYTHING) if name.startswith("pop") else result
        items = _disturbed(items, name, join(held, more))
    elif name in _GENERATOR:
        result = v.part_of(atom, held) or v.ANYTHING
    else:
        others = [expressions.elements(frame, given, at) for given in args.items]
        result = c.many(atom.tag, join_all([v.part_of(atom, held), *others]), frame.site(at))
    return result, v.with_parts(atom, c.bounded(items))


def _inserted(items: c.Items, index: Value, value: Value) -> c.Items:
    position = index[0].tag if len(index) == 1 and index[0].kind == v.NUMBER else None
    if type(position) is int and position >= 0 and c.is_fixed(items[:position]):
        return (*items[:position], value, *items[position:])
    return (repeat(join(elements_of(items), value)),)


def _disturbed(items: c.Items, name: str, held: Value) -> c.Items:
    if name in ("remove", "discard") and len(items) <= 16:
        return tuple(each for item in items for each in choice(((), (item,))))
    return (repeat(held),) if held else ()


def _on_mapping(frame: Frame, atom: Atom, name: str, args: Args, at: int) -> tuple[Value, Atom]:
    key = args.get(0, "key")
    if name in ("get", "pop", "setdefault", "__getitem__"):
        found = c.look_up(atom, key)
        default = args.get(1, "default") or (v.NOTHING if name in ("get", "setdefault") else ())
        result = join(v.present(found), default) if v.MISSING[0] in found else found
        if name == "setdefault":
            return v.marked(result, atom.marks & v.OWNERSHIP), c.with_entry(atom, key, result)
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
        return v.NOTHING, updated_by(frame, atom, args, at)
    if name == "clear":
        return v.NOTHING, c.mapping({}, sites=atom.sites, marks=atom.marks)
    if name == "__setitem__":
        return v.NOTHING, c.with_entry(atom, key, args.get(1))
    if name in _RECORD:
        copy = instances.copied((atom,), frame.site(at), deep=False)[0]
        copy = v.with_marks(copy, copy.marks if name == "model_copy" else copy.marks & ~v.RECORD)
        return (c.updated(copy, args.get(None, "update")),), atom
    return v.ANYTHING, atom


def updated_by(frame: Frame, atom: Atom, args: Args, at: int) -> Atom:
    """A MAP after `update(...)`, which is also how `dict(...)` fills one."""
    sources = [
        operators.from_pairs(frame, c.items_of(each), at) if each.kind == v.SEQ else each
        for each in args.get(0)
    ]
    atom = c.updated(atom, tuple(sources))
    keywords = c.mapping(args.keywords, v.ANY_TEXT if args.more else (), args.more)
    return c.updated(atom, (keywords,))
