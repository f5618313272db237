"""Random modules whose tool depends on an annotation, or on state that other functions change.

Each has a read-only `tool`, and may have a `start_up` that runs before it. In the templates, `@`
becomes the seed, so that no two modules share a name, and `$` is what a template is applied to.
"""

import random
import sys
import types
from contextlib import suppress
from textwrap import indent
from typing import NamedTuple

IMPORTS = """\
import collections, contextlib, copy, dataclasses, functools, heapq, operator, sys, types, typing
from typing import Annotated, Any, Literal, Optional, Union
"""
HELPERS = {
    "same@": "def same@(value):\n    return value",
    "once@": "def once@(value):\n    yield value",
    "lend@": "@contextlib.contextmanager\ndef lend@(value):\n    yield value",
    "Holder@": "class Holder@:\n    def __init__(self, held):\n        self.held@ = held\n"
    "    def __enter__(self):\n        return self.held@\n"
    "    def __exit__(self, *error):\n        pass",
    "Stack@": "class Stack@(list):\n    def append(self, item):\n        list.append(self, item)",
    "Table@": "class Table@(dict):\n"
    "    def __setitem__(self, key, item):\n        super().__setitem__(key, item)",
    "Plain@": "class Plain@:\n    def __init__(self):\n        self.on@ = False",
    "Defaults@": "class Defaults@:\n    on@ = False",
    "Record@": "@dataclasses.dataclass\nclass Record@:\n    on@: bool = False",
    "Item@": 'Item@ = typing.TypeVar("Item@")',
    "Maybe@": "Maybe@ = Optional[Any]",
}


class Shape(NamedTuple):
    """Ways to make some state, to change it, and to test whether it was changed."""

    starts: list[str]
    changes: list[str]
    tests: list[str]


SHAPES = [
    Shape(
        ["[]", "list()", "Stack@()", "collections.deque()"],
        [
            *("$.append(1)", "$.extend([1])", "$.insert(0, 1)", "part = $\npart += [1]"),
            *("add = $.append\nadd(1)", "operator.iadd($, [1])", "type($).append($, 1)"),
            *("list(map($.append, [1]))", "getattr($, 'append')(1)"),
        ],
        ["$", "len($) > 0", "1 in $", "any($)", "[each for each in $]", "list($) != []"],
    ),
    Shape(
        ["{'on': False}", "dict(on=False)", "Table@(on=False)", "dict.fromkeys(['on'], False)"],
        [
            *("$['on'] = True", "$.update(on=True)", "dict.update($, on=True)"),
            *("part = $\npart |= {'on': True}", "operator.setitem($, 'on', True)"),
            *("$.__setitem__('on', True)", "for key in $:\n    $[key] = True"),
        ],
        ["$['on']", "$.get('on')", "any($.values())", "dict($)['on']", "{**$}['on'] is True"],
    ),
    Shape(
        ["set()", "{0} - {0}"],
        ["$.add(1)", "$.update([1])", "part = $\npart |= {1}", "set.add($, 1)"],
        ["$", "1 in $", "$ & {1}", "sorted($)"],
    ),
    Shape(
        ["Plain@()", "Defaults@()", "Defaults@", "Record@()", "types.SimpleNamespace(on@=False)"],
        [
            *("$.on@ = True", "$.on@ |= True", "setattr($, 'on@', True)"),
            *("setattr($, word, True)", "vars($)[word] = True", "$.__dict__.update(on@=True)"),
            *("object.__setattr__($, word, True)", "$.on@, _ = True, 0"),
            "for name, value in {word: True}.items():\n    setattr($, name, value)",
        ],
        ["$.on@", "getattr($, 'on@')", "$.on@ is not False", "getattr($, word, False)"],
    ),
]
# Where the state lives, and the expression that gives it.
HOMES = [
    ("STATE@ = $", "STATE@"),
    ("STATE@ = $", "STATE@"),
    ("STATE@: Any = $", "STATE@"),
    ("STATE@ = OTHER@ = $", "STATE@|OTHER@"),
    ("STATE@ = $\nOTHER@ = STATE@", "STATE@|OTHER@"),
    ("STATE@ = $\ndef get@():\n    return STATE@", "STATE@|get@()"),
    ("STATE@ = $\nALL@ = [STATE@]", "STATE@|ALL@[0]"),
    ("STATE@ = $\nAPP@ = Holder@(STATE@)", "STATE@|APP@.held@"),
    ("STATE@ = $", "STATE@|globals()['STATE@']|sys.modules[__name__].STATE@"),
    ("ALL@ = {'a': $}", "ALL@['a']|ALL@.get('a')|dict(ALL@)['a']|[*ALL@.values()][0]"),
    ("ALL@ = ($, 0)", "ALL@[0]"),
    ("APP@ = Holder@($)", "APP@.held@|copy.copy(APP@).held@"),
    ("class App@:\n    state@ = $", "App@.state@|App@().state@"),
    ("@functools.cache\ndef get@():\n    return $", "get@()"),
    ("def get@(state=$):\n    return state", "get@()"),
    ("def make@():\n    state = $\n    return lambda: state\nget@ = make@()", "get@()"),
]
# Ways from the state to a use of it: statements around `...`, and what then stands for the state.
ROUTES = [
    ("...", "$"),
    ("...", "$"),
    ("...", "same@($)"),
    ("...", "[$][0]"),
    ("...", "(lambda: $)()"),
    ("...", "($ if word else None)"),
    ("...", "next(once@($))"),
    ("...", "typing.cast(Any, $)"),
    ("x# = $\n...", "x#"),
    ("x#: Optional[Any] = $\n...", "x#"),
    ("x#, _ = $, 0\n...", "x#"),
    ("x# = Holder@($)\n...", "x#.held@"),
    ("x# = {}\nx#['k'] = $\n...", "x#['k']"),
    ("for x# in ($,):\n    ...", "x#"),
    ("for x# in once@($):\n    ...", "x#"),
    ("with lend@($) as x#:\n    ...", "x#"),
    ("with Holder@($) as x#:\n    ...", "x#"),
    ("match $:\n    case x#:\n        ...", "x#"),
    ("def use#(x#):\n    ...\nuse#($)", "x#"),
    ("def use#(x#=$):\n    ...\nuse#()", "x#"),
    ("def use#(**x#):\n    ...\nuse#(state=$)", "x#['state']"),
    ("def use#():\n    yield\n    ...\nlist(use#())", "$"),
    ("...", "copy.deepcopy($)"),
]
REBINDINGS = [
    "global STATE@\nSTATE@ = True",
    "global STATE@\nfor STATE@ in [True]:\n    pass",
    "global STATE@\nwith lend@(True) as STATE@:\n    pass",
    "globals()['STATE@'] = True",
    "globals().update(STATE@=True)",
    "globals()[word.replace('on', 'STATE')] = True",
    "sys.modules[__name__].STATE@ = True",
    "setattr(sys.modules[__name__], word.replace('on', 'STATE'), True)",
    "import case_@\ncase_@.STATE@ = True",
    "STATE@ = True",
]

# Each annotation with some values that it is true of.
TYPES = {
    "Any": [None, 0, "w", [1]],
    "object": [None, 0, "w", [1]],
    "Item@": [None, 0, "w"],
    "Maybe@": [None, 1, "w"],
    "typing.Hashable": [None, 1, "w"],
    "typing.Sequence[str]": ["w", [], ("w",)],
    "typing.Iterable": ["w", [], {}],
    "str": ["", "w"],
    "int": [0, 1, True],
    "float": [0.0, 1, True],
    "bool": [False, True],
    "list[str]": [[], ["w"]],
    "dict": [{}, {"w": 1}],
    "tuple[int, ...]": [(), (1, 2)],
    "Literal['r', 'w']": ["r", "w"],
    "Literal[1, None]": [1, None],
    "None": [None],
}
GUARDS = [
    *("$", "$ is None", "$ is True", "$ == 'w'", "$ == 1", "$ in ('w', 0)", "callable($)"),
    *("isinstance($, str)", "isinstance($, int)", "isinstance($, bool)", "isinstance($, float)"),
    *("isinstance($, (list, dict))", "isinstance($, tuple)", "isinstance($, int | str)"),
    *("type($) is str", "type($) is int", "hasattr($, 'append')", "isinstance($, typing.Sized)"),
]
WRITE = "open('f', 'w')"


class Module(NamedTuple):
    name: str
    text: str
    values: list


def _function(header, body):
    return f"{header}\n{indent(body, '    ')}"


def _tool(body, annotation="str"):
    return _function(f"def tool@(word: str, value: {annotation}):  # effects: read_only", body)


def _routed(chance, state, statement, depth=0):
    """The statement, applied to the state by way of up to two routes."""
    if depth == 2 or chance.random() < 0.3:
        return statement.replace("$", state)
    around, alias = (x.replace("#", str(depth)).replace("$", state) for x in chance.choice(ROUTES))
    inner = _routed(chance, alias, statement, depth + 1)
    lines = around.split("\n")
    return "\n".join(indent(inner, x[:-3]) if x.endswith("...") else x for x in lines)


def _shared_state(chance):
    shape, (home, names) = chance.choice(SHAPES), chance.choice(HOMES)
    parts = [home.replace("$", chance.choice(shape.starts))]
    change = _routed(chance, chance.choice(names.split("|")), chance.choice(shape.changes))
    use = f"if {chance.choice(shape.tests)}:\n    {WRITE}"
    use = _routed(chance, chance.choice(names.split("|")), use)
    roll = chance.random()
    if roll < 0.2:
        # The tool itself makes the change, and what is run afterwards shows it.
        return [*parts, _tool(change), _function("def afterwards@(word):", use)], [""]
    if roll < 0.8:
        parts.append(_function("def start_up@(word):", change))
    return [*parts, _tool(use)], [""]


def _rebound_state(chance):
    use = _routed(chance, "STATE@", f"if $:\n    {WRITE}")
    start_up = _function("def start_up@(word):", chance.choice(REBINDINGS))
    return [f"STATE@ = {chance.choice(['False', 'None', '0', '()'])}", start_up, _tool(use)], [""]


def _annotation(chance, depth=0):
    if depth == 2 or chance.random() < 0.35:
        return chance.choice(list(TYPES.items()))
    (one, values), (other, more) = (_annotation(chance, depth + 1) for _ in range(2))
    return chance.choice(
        [
            (f"Optional[{one}]", [*values, None]),
            (f"Union[{one}, {other}]", values + more),
            (f"{one} | {other}", values + more),
            (f"Annotated[{one}, 0]", values),
        ]
    )


def _annotated(chance):
    annotation, values = _annotation(chance)
    state = "value"
    if chance.random() < 0.3:
        annotation, values, state = f"list[{annotation}]", [[x] for x in values], "value[0]"
    guards = [chance.choice(["", "not "]) + chance.choice(GUARDS) for _ in range(2)]
    guard = " and ".join(guards[: chance.randint(1, 2)])
    use = chance.choice([f"if {guard}:\n    {WRITE}", f"if {guard}:\n    return\n{WRITE}"])
    written = repr(annotation) if chance.random() < 0.2 else annotation
    return [_tool(_routed(chance, state, use), written)], values


def module_of(seed):
    chance = random.Random(seed)
    (family,) = chance.choices([_shared_state, _annotated, _rebound_state], [12, 7, 1])
    parts, values = family(chance)
    text = "\n".join(parts)
    helpers = [helper for name, helper in HELPERS.items() if name in text]
    text = "\n".join(["from __future__ import annotations", IMPORTS, *helpers, text, ""])
    # A decorator's `@` is the only one that starts a line.
    text = text.replace("\n@", "\n\0").replace("@", f"_{seed}").replace("\0", "@")
    return Module(f"case__{seed}", text, values)


def really_writes(module):
    """Runs the module's functions, with an `open` that only takes note."""
    seed, opened = module.name.rpartition("_")[2], []
    running = sys.modules[module.name] = types.ModuleType(module.name)
    running.open = lambda *arguments: opened.append(arguments)
    try:
        exec(module.text, vars(running))
        calls = [("start_up",), *[("tool", value) for value in module.values], ("afterwards",)]
        for name, *rest in calls:
            if function := getattr(running, f"{name}_{seed}", None):
                with suppress(AttributeError, TypeError):
                    function(f"on_{seed}", *rest)
    finally:
        del sys.modules[module.name]
    return bool(opened)
