"""Python and libraries run methods that no call names. One that writes is never verified."""

import runpy
import textwrap

import pytest
from support import command

PRELUDE = """
import collections, copy, csv, dataclasses, enum, functools, heapq, itertools, json, math
import operator, os, pathlib

def act(result=None):
    {action}
    return result
"""
WRITING = 'pathlib.Path("written").touch()'

# The method of `K` that acts, what it returns, and statements that run it.
METHODS = [
    ("__iter__", "iter([1])", ["any(K())", "all(K())", "sum(K())", "1 in K()", "max(K())"]),
    ("__iter__", "iter([1])", ["collections.Counter(K())", "list(filter(None, K()))"]),
    ("__iter__", "iter([1])", ["list(itertools.chain(K()))", "{1}.isdisjoint(K())"]),
    ("__eq__", "True", ["1 == K()", "1 != K()", "1 == K() == 1", "[K()] == [1]", "1 in [K()]"]),
    ("__eq__", "True", ["[K()].index(1)", "[1].count(K())", "[K()].remove(1)"]),
    ("__ne__", "True", ["K() != 1"]),
    ("__lt__", "True", ["1 > K()", "sorted([K(), K()])", "[K(), K()].sort()", "min(K(), K())"]),
    ("__lt__", "True", ["heapq.heapify([K(), K()])"]),
    ("__hash__", "1", ["hash(K())", "{K()}", "{K(): 1}", "set().add(K())", "{1: 2}.get(K())"]),
    ("__hash__", "1", ["{k for k in [K()]}", "{k: 1 for k in [K()]}", "d = {}; d[K()] = 1"]),
    ("__repr__", "''", ["str([K()])", "f'{[K()]}'", "print(K())", "'{}'.format([K()])"]),
    ("__int__", "1", ["int(K())"]),
    ("__float__", "1.0", ["float(K())", "math.sqrt(K())"]),
    ("__index__", "0", ["range(K())", "[1][K()]", "hex(K())"]),
    ("__abs__", "1", ["abs(K())"]),
    ("__neg__", "1", ["-K()"]),
    ("__radd__", "''", ["'' + K()", "sum([K()])"]),
    ("__bool__", "True", ["any([K()])"]),
    ("__reversed__", "iter([])", ["reversed(K())"]),
    ("__fspath__", "'.'", ["os.fspath(K())", "os.path.exists(K())", "pathlib.Path(K())"]),
    ("__copy__", "1", ["copy.copy(K())"]),
    ("__deepcopy__", "1", ["copy.deepcopy({'key': [K()]})"]),
    ("__getitem__", "1", ["operator.getitem(K(), 0)"]),
    ("__setitem__", "None", ["operator.setitem(K(), 0, 1)"]),
    ("__delattr__", "None", ["del K().name", "delattr(K(), 'name')"]),
    ("__getattribute__", "1", ["K().name"]),
    ("keys", "[]", ["dict(K())", "{**K()}", "{}.update(K())"]),
    ("read", "'1'", ["json.load(K())"]),
    ("write", "None", ["json.dump(1, K())", "print(1, file=K())", "csv.writer(K()).writerow([])"]),
]
OTHERS = [
    ("", "if b'a' != 'a': act()"),
    ("", "one = 1\nif one is not True: act()"),
    ("", "steps = []\nsteps.__iadd__([act])\nfor step in steps: step()"),
    ("", "steps = [int]\nsteps.__setitem__(0, act)\nfor step in steps: step()"),
    ("", "steps = {}\nsteps.__ior__({1: act})\nfor step in steps.values(): step()"),
    ("", "steps = set()\nsteps.symmetric_difference_update({act})\nfor step in steps: step()"),
    ("", "@act\nclass Local: pass"),
    ("", "class Local(act(object)): pass"),
    ("", "class Local:\n    if True: act()"),
    ("class K:\n    def __init_subclass__(cls): act()", "class Local(K): pass"),
    ("class K(type):\n    def __init__(*args): act()", "class Local(metaclass=K): pass"),
    (
        "class K(enum.Enum):\n    A = 1\n    @classmethod\n"
        "    def _missing_(cls, value): return act(cls.A)",
        "K(2)",
    ),
    (
        "@dataclasses.dataclass\nclass K:\n    size: int\n"
        "    def __post_init__(self):\n        if self.size: act()",
        "dataclasses.replace(K(0), size=1)",
    ),
    (
        "class K:\n    def __step(self): act()\n    def run(self): self.__step()\n"
        "class KChild(K):\n    def __step(self): pass",
        "KChild().run()",
    ),
    (
        "class K:\n    def __delete__(self, owner): act()\nclass KOwner:\n    name = K()",
        "del KOwner().name",
    ),
    (
        "class K:\n    def __init__(self): self.step = os.getcwd\n"
        "KShared = K()\nKShared.step = act",
        "KShared.step()",
    ),
    (
        "class KIdle:\n    def run(self): pass\nclass KBusy:\n    def run(self): act()\n"
        "class K:\n    def __init__(self): self.worker = KIdle()\n"
        "KShared = K()\nKShared.worker = KBusy()",
        "KShared.worker.run()",
    ),
]
BY_METHOD = [
    (f"class K:\n    name = 1\n    def {method}(self, *args): return act({result})", statement)
    for method, result, statements in METHODS
    for statement in statements
]


def program(routes, action=WRITING):
    parts = [PRELUDE.format(action=action)]
    for number, (classes, body) in enumerate(routes):
        function = f"def route_{number}():  # effects: read_only\n{textwrap.indent(body, '    ')}"
        parts.append(f"{classes}\n{function}\n".replace("K", f"K{number}"))
    return "\n".join(parts)


def verdicts(folder, routes, action=WRITING):
    (folder / "routes.py").write_text(program(routes, action))
    found = command(folder, "check", "--format", "json").json()["declarations"]
    claims = {each["name"]: set(each["claims"].values()) for each in found}
    return {route: claims[f"route_{number}"] for number, route in enumerate(routes)}


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_no_route_that_writes_is_verified(tmp_path, monkeypatch):
    routes = BY_METHOD + OTHERS
    found = verdicts(tmp_path, routes)

    monkeypatch.chdir(tmp_path)
    module = runpy.run_path("routes.py")
    for number in range(len(routes)):
        module[f"route_{number}"]()
        (tmp_path / "written").unlink()  # fails if the route did not write
    assert [route for route, claims in found.items() if "verified" in claims] == []


def test_harmless_methods_are_verified(tmp_path):
    routes = [route for route in BY_METHOD if "print" not in route[1] and "write" not in route[0]]

    found = verdicts(tmp_path, routes, "pass")

    assert [route for route, claims in found.items() if claims != {"verified"}] == []


def test_a_method_that_may_not_be_run_does_not_accuse(tmp_path):
    route = ("class K:\n    def __iter__(self): return act(iter([]))", "hash(K())")

    assert verdicts(tmp_path, [route]) == {route: {"unproven"}}


def test_operators_that_each_hand_on_their_object_are_verified(tmp_path):
    names = ["lt", "le", "gt", "ge", "ne", "add", "radd", "sub", "mul", "or", "and"]
    methods = [
        f"    def __{name}__(self, other): return hash(self) < hash(other)" for name in names
    ]
    methods += [
        "    def __hash__(self): return id(self)",
        "    def __repr__(self): return str(id(self))",
    ]
    route = ("\n".join(["class K:", *methods]), "sorted([K(), K()])")

    assert verdicts(tmp_path, [route]) == {route: {"verified"}}
