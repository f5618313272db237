"""Random functions that pass a file mode around, and a way to see whether one really writes."""

import random
import re
from contextlib import suppress
from textwrap import indent

PRELUDE = """\
import collections
import contextlib
import copy
import dataclasses
import enum
import functools
import heapq
import json
import operator
import typing

LOG = []
TABLE = {}

class Box:
    def __init__(self, item="r"):
        self.item = item
    def put(self, item):
        self.item = item
        return self
    def take(self):
        return self.item
    def swap(self, item):
        old, self.item = self.item, item
        return old
    def use(self, other=None):
        open("f", self.item)
    @property
    def held(self):
        return self.item
    @held.setter
    def held(self, item):
        self.item = item
    @classmethod
    def holding(cls, item):
        return cls(item)
    def __enter__(self):
        return self
    def __exit__(self, *error):
        self.item, self.left = getattr(self, "left", "r"), self.item

class Crate(Box):
    def __init__(self, item="r"):
        super().__init__("r")
        self.spare = item
    def take(self):
        self.item, self.spare = self.spare, self.item
        return super().take()

class Kind(enum.Enum):
    READ = "r"
    WRITE = "w"

class Pair(typing.NamedTuple):
    left: str
    right: str

class Refused(Exception):
    def __init__(self, mode):
        self.mode = mode

@dataclasses.dataclass
class Job:
    modes: list = dataclasses.field(default_factory=lambda: ["r"])
    box: Box = dataclasses.field(default_factory=Box)

class Spool:
    def append(self, line):
        open("f", "w")

class Stack(list):
    def append(self, item):
        list.append(self, item)
    def clear(self):
        list.clear(self)
        super().append("w")

class Lenient(dict):
    def __missing__(self, key):
        return "w"
    def clear(self):
        dict.clear(self)
        self["a"] = "w"

class Flipped(str):
    def strip(self, characters):
        return "w"

class Guard:
    def __init__(self, items):
        self.items = items
    def __enter__(self):
        return self.items
    def __exit__(self, kind, error, trace):
        self.items.append("w")
        return kind is not None

def same(value):
    return value
def first(value, other):
    return value
def fill(box, item):
    box.item = item
def push(items, item):
    items.append(item)
def push_or_fail(items, item):
    items.append(item)
    raise KeyError(item)
def push_deep(items, item, depth):
    if depth:
        push_deep(items, item, depth - 1)
    else:
        items.append(item)
def push_for_a_while(items, item, flags):
    while True:
        if not flags.pop():
            return
        items.append(item)
def put(table, key, item):
    table[key] = item
def last(items, other=None):
    return items[-1]
def each(items):
    for item in items[:4]:
        yield item
def filling(items, item):
    yield items[-1]
    items.append(item)
    yield items[-1]
def growing(item):
    items = ["r"]
    yield items
    items.append(item)
def relaying(items, item):
    yield from filling(items, item)
def echoing():
    yield (yield "r")
def sent(mode):
    echo = echoing()
    next(echo)
    return echo.send(mode)
@contextlib.contextmanager
def collecting(item):
    items = ["r"]
    yield items
    items.append(item)
@contextlib.contextmanager
def forgiving(items):
    try:
        yield items
    except LookupError:
        items.append("w")
def apply(function, *args, **options):
    return function(*args, **options)
@contextlib.contextmanager
def lent(box, item):
    old, box.item = box.item, item
    try:
        yield box
    finally:
        box.item = old
def picked(a="r", b="r", **others):
    return a if b == "r" else b
def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **options):
        return function(*args, **options)
    return wrapper
@logged
def checked(mode):
    match mode:
        case "r" | "rb":
            return "r"
        case other:
            return other
def caught(mode):
    try:
        raise Refused(mode)
    except Refused as error:
        return error.mode
def opener(mode):
    def run():
        open("f", mode)
    return run
def reads():
    open("f", "r")
def writes():
    open("f", "w")
"""

# Variables are a letter for their type, and 1 or 2.
START = {
    "m": '"r"',
    "k": '"a"',
    "n": "0",
    "l": '["r"]',
    "d": '{"a": "r"}',
    "g": '{"a": ["r"]}',
    "b": "Box()",
    "j": "Job()",
    "f": "reads",
    "s": "[]",
    "t": "{}",
    "i": 'iter("rw")',
}
# A function uses few types, so that its statements bear on each other.
FAMILIES = "m ml l ld lg dk md b mb lb fm fl fb s t ln dn gk sl nb g d j jl jb mn il im i"
VARIABLE = re.compile(rf"\b([{''.join(START)}])[12]\b")

# `<l>` is a variable, and `<List>` one of that rule's lines. The first two lines end a derivation.
GRAMMAR = {
    "Mode": """
        "w"
        <m>
        "r"
        "w"
        <m>
        <List>[0]
        <l>[-1]
        <l>[1]
        <l>[<n>]
        <l>.pop()
        <l>.pop(0)
        last(<l>, <Change>)
        max(<List>)
        sorted(<l>)[-1]
        <Dict>[<Key>]
        <d>.get(<Key>, "r")
        <d>.pop(<Key>, "r")
        <d>.setdefault(<Key>, <Mode>)
        <Box>.item
        <b>.held
        <b>.take()
        <b>.swap(<Mode>)
        getattr(<b>, "item")
        same(<Mode>)
        first(<Mode>, <Mode>)
        (<Mode> if <Test> else <Mode>)
        (<Mode> or <Mode>)
        (lambda: <m>)()
        f"{<m>}"
        "rw"[<n> % 2]
        <Mode>.replace("r", <Mode>)[:2]
        (<Mode> + <Mode>)[-1]
        (<Mode>[:2] + "b")
        ("%s" % <Mode>)
        "{}".format(<Mode>)
        "{a}".format(**<Dict>)
        "".join(<List>)[:3]
        <Mode>.upper().lower()
        (<Mode>.strip("r") or "w")
        f"r {<m>}".split()[-1]
        f"r/{<m>}".rpartition("/")[2]
        ("r" + <m>).removeprefix("r")
        {"r": "r", "w": "w"}.get(<Mode>, "w")
        picked(**<Dict>)
        picked(*<List>[:1])
        apply(picked, a=<Mode>)
        checked(<Mode>)
        caught(<Mode>)
        Kind(<Mode>).value
        Pair(<Mode>, <Mode>).right
        next(iter(<List>), "w")
        functools.reduce(first, <List>, "r")
        sent(<Mode>)
        Flipped(<Mode>)
        next(<i>, "w")
        next(<i>, "r")
    """,
    "Key": """
        "a"
        "b"
        <k>
    """,
    "List": """
        <l>
        ["r"]
        <l>
        [<Mode>]
        list(<l>)
        <l>.copy()
        "r".split()
        json.loads('["r"]')
        sorted(<l>)
        list(reversed(<l>))
        Box(<l>).item
        (<l>, <l>)[1]
        <l>[1:]
        <l>[::-1]
        (<l>[:2] + [<Mode>])
        [*<l>[:2], <Mode>]
        same(<List>)
        first(<l>, <Change>)
        (<l> or <List>)
        (<l> if <Test> else <List>)
        [x for x in <l> if x != "a"]
        list(each(<l>))
        list(<d>.values())
        <g>[<Key>]
        <g>.setdefault(<Key>, ["r"])
        <g>.get(<Key>, <l>)
        <j>.modes
        Stack(<List>)
        list(growing(<Mode>))[0]
        list(<Iterator>)
    """,
    "Iterator": """
        <i>
        iter("rw")
        each(<List>)
        filling(<l>, <Mode>)
        relaying(<l>, <Mode>)
        (<m> for _ in "ab")
        (<l>[-1] for _ in "ab")
        map(same, <l>[:3])
        map(lambda _: <m>, "ab")
        iter(<l>[:3])
    """,
    "Dict": """
        <d>
        {"a": "r"}
        <d>
        {<Key>: <Mode>}
        {**<d>, <Key>: <Mode>}
        (<d> | <d>)
        dict(<d>)
        json.loads('{"a": "r"}')
        dict.fromkeys("ab", <Mode>)
        dict(zip("ab", <l>))
        vars(Box())
        {x: y for x, y in <d>.items()}
        Lenient(<Dict>)
        collections.OrderedDict(<d>)
    """,
    "Box": """
        <b>
        Box()
        <b>
        Box(<Mode>)
        <b>.put(<Mode>)
        copy.copy(<b>)
        same(<b>)
        <j>.box
        Crate(<Mode>)
        Box.holding(<Mode>)
        type(<b>)(<Mode>)
        (Box if <Test> else Crate)()
    """,
    "Function": """
        <f>
        writes
        reads
        <f>
        (lambda: open("f", <m>))
        (lambda: open("f", <l>[-1]))
        (lambda: <l>.append("w"))
        (lambda mode=<m>: open("f", mode))
        functools.partial(push, <l>, <Mode>)
        functools.partial(open, "f", <Mode>)
        <b>.use
        logged(<Function>)
        functools.cache(<Function>)
        opener(<Mode>)
        functools.partial(functools.cache(open), "f", <Mode>)
        [<f>, <Function>][-1]
    """,
    "Test": """
        flags.pop()
        flags.pop()
        flags.pop()
        <m> == "w"
        <m> != <Mode>
        <m> in <List>
        <n> > 2
        <n> == 1
        len(<l>) > 2
        "w" in <l>
        not <l>
        <l> is <l>
        <l> == ["r"]
        <Key> in <d>
        <d>.get(<Key>)
        <b>.item != "r"
        hasattr(<b>, "left")
        any(x == "w" for x in <l>)
        <m>.startswith("w")
        <m> not in ("r", "rb")
        <m> in "wx"
        <m> > "r"
        0 < <n> < 3
        not (<Test> or <Test>)
        (<Test> and <Test>)
        isinstance(<b>, Crate)
        type(<b>) is Crate
        <d> == {"a": "r"}
        <d>.keys() - {"a"}
    """,
    "Change": """
        <l>.append("w")
        <b>.put("w")
        <List>.append(<Mode>)
        <l>.insert(0, <Mode>)
        <l>.extend([<Mode>])
        <l>.reverse()
        <l>.clear()
        push(<List>, <Mode>)
        push_deep(<l>, <Mode>, 4)
        push_for_a_while(<l>, <Mode>, flags)
        push_or_fail(<l>, <Mode>)
        apply(push, <l>, <Mode>)
        apply(<l>.append, <Mode>)
        list.append(<l>, <Mode>)
        heapq.heappush(<l>, <Mode>)
        list(map(<l>.append, [<Mode>]))
        [<l>.append(x) for x in <l>[:2] + ["w"]]
        <Dict>.update(<Dict>)
        <d>.update(a=<Mode>)
        put(<d>, <Key>, <Mode>)
        operator.setitem(<d>, <Key>, <Mode>)
        <Box>.put(<Mode>)
        fill(<Box>, <Mode>)
        setattr(<b>, "item", <Mode>)
        <f>()
    """,
    "Simple": """
        <m> = <Mode>
        <m> = <Mode>
        m1, m2 = m2, m1
        <m>, *_ = <List>
        (<m> := <Mode>)
        <Change>
        <Change>
        <Change>
        <l> = <List>
        l1, l2 = l2, l1
        <l>[0] = <Mode>
        <l>[:] = <List>
        <l> += [<Mode>]
        del <l>[0]
        <d> = <Dict>
        <d>[<Key>] = <Mode>
        <d> |= <Dict>
        del <d>[<Key>]
        <b> = <Box>
        <Box>.item = <Mode>
        <b>.held = <Mode>
        <j> = Job(<List>, <Box>)
        <j> = <j>
        <j> = dataclasses.replace(<j>)
        <j>.modes = <List>
        <j>.modes += [<Mode>]
        <j>.box = <Box>
        <g>[<Key>] = <List>
        <g>[<Key>] += [<Mode>]
        <g> = dict(<g>)
        <g> = collections.defaultdict(list, <g>)
        <g> = copy.deepcopy(<g>)
        <n> += 1
        <n> = <n> + 1
        <k> = <Key>
        <m> += "b"
        <m>, <m> = Pair(<Mode>, <Mode>)
        assert <Test>
        <b>.__dict__["item"] = <Mode>
        <l>.sort(reverse=True)
        <d>.clear()
        <f> = <Function>
        <f> = <Function>
        <s> = LOG
        <s> = Spool()
        <s> = []
        <s> = <s>
        <t> = TABLE
        <t> = {}
        <t> = <t>
        <i> = <Iterator>
        <i> = <Iterator>
        next(<i>, None)
    """,
    "Use": """
        open("f", <Mode>)
        open("f", <Mode>)
        open("f", <Mode>)
        <Test> and writes()
        <Box>.use()
        <b>.use(<Change>)
        <f>()
        <s>.append(path)
        <t>["k"] = path
        [open("f", x) for x in <l>]
        [(open("f", <l>[-1]), <Change>) for _ in names]
    """,
    # `...` is a block, and `;` a line's end.
    "Compound": """
        for _ in names: ...
        for _ in names: ...
        for _ in names: ...; else: ...
        for <m> in <l>[:3]: ...
        for <m> in <l>: flags.pop() ...
        for <k>, <m> in list(<d>.items()): ...
        for <l> in list(<g>.values()): ...
        for <b> in (<b>, <b>): ...
        for <m> in <Iterator>: ...
        for <l> in growing(<Mode>): ...
        while flags.pop(): ...
        while True: flags.pop() ...
        while <Test> and flags.pop(): ...
        if <Test>: ...
        if <Test>: ...
        if <Test>: ...; else: ...
        try: ...; except LookupError: ...
        try: ...; except LookupError: ...; else: ...
        try: ...; finally: ...
        with contextlib.suppress(LookupError): ...
        with <b> as <b>: ...
        with lent(<b>, <Mode>): ...
        with lent(<b>, <Mode>) as <b>: ...
        with contextlib.ExitStack(): ...
        with collecting(<Mode>) as <l>: ...
        with forgiving(<l>) as <l>: ...
        with Guard(<l>) as <l>: ...
        with contextlib.nullcontext(<l>) as <l>: ...
        def <f>(): NONLOCAL ...
    """,
}
RULES = {
    name: [line.strip() for line in text.strip().split("\n")] for name, text in GRAMMAR.items()
}


class _Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.family = set(self.random.choice(FAMILIES.split()))

    def expand(self, name, depth=0):
        if name in START:
            return name + self.random.choice("12")
        lines = [
            line
            for line in RULES[name][: 2 if depth > 2 else None]
            if {*re.findall(r"<(\w)>", line), *VARIABLE.findall(line)} <= self.family
        ]
        line = self.random.choice(lines or ["None"])
        return re.sub(r"<(\w+)>", lambda found: self.expand(found[1], depth + 1), line)

    def line(self, name):
        """One that mentions a variable, if that can be had."""
        tries = (self.expand(name) for _ in range(20))
        return next(filter(VARIABLE.search, tries), "pass")

    def block(self, depth=0, in_loop=False):
        lines = []
        for _ in range(self.random.randint(1, 4)):
            roll = self.random.random()
            if depth < 2 and roll < (0.2 if depth else 0.45):
                lines += self.compound(depth, in_loop)
            elif in_loop and roll > 0.95:
                jump = self.random.choice(["break", "continue"])
                lines += [f"if {self.expand('Test')}:", f"    {jump}"]
            else:
                lines.append(self.line("Use" if roll > 0.88 else "Simple"))
        return lines

    def compound(self, depth, in_loop):
        lines = []
        for clause in self.expand("Compound").split("; "):
            header, _, rest = clause.rpartition(":")
            can_jump = header.startswith(("for", "while")) or (in_loop and header[:2] == "if")
            body = self.block(depth + 1, can_jump)
            if "flags" in rest:  # Or it might never end.
                body[:0] = ["if not flags.pop():", "    break"]
            if "NONLOCAL" in rest:
                shared = sorted({found[0] for found in VARIABLE.finditer(" ".join(body))})
                body = [f"nonlocal {name}" for name in shared] + body
            lines += [f"{header}:", *[f"    {line}" for line in body]]
        return lines


def body_of(seed):
    writer = _Writer(seed)
    return [*writer.block(), writer.line("Use")]


def function_text(name, body):
    used = sorted({found[0] for found in VARIABLE.finditer(" ".join(body))})
    lines = ['flags = [bit == "1" for bit in bits]']
    lines += [f"{variable} = {START[variable[0]]}" for variable in used]
    header = f"def {name}(names: list[str], path: str, bits: str):  # effects: read_only\n"
    return header + indent("\n".join(lines + body), "    ") + "\n"


_PRELUDE = compile(PRELUDE, "prelude", "exec")


def really_writes(name, body):
    """Runs the function on a few inputs, with an `open` that only takes note."""
    modes = []
    module = {"__name__": __name__, "open": lambda _, mode: modes.append(mode)}
    exec(_PRELUDE, module)
    exec(function_text(name, body), module)
    inputs = random.Random(0)
    for count in (0, 1, 2, 3, 6) * 3:
        with suppress(AssertionError, LookupError, ValueError, RuntimeError):
            module[name](["x"] * count, "p", "".join(inputs.choices("011", k=30)))
        if "w" in "".join(modes) or module["LOG"] or module["TABLE"]:
            return True
    return False
