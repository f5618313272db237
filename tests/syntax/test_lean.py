import inspect
import json
import random
import subprocess
import sys
from pathlib import Path

import libcst
import pytest
from syntax.outcomes import damaged, outcome
from syntax.test_lower import AWKWARD

from flake8_effects.syntax.limits import run_deep
from flake8_effects.syntax.records import record_module

NEWER = [
    "def f[T: (a, b), *U, **V = c, W = d](): g()\nclass A[T](b()): pass\ntype X[T] = a()",
    "try: a\nexcept A, B: b()\nlazy import a as b\nlazy from . import b",
    'x = t"{a!r:>{w}} {b=}" t"c", [*a for a in b], {**a for a in b}, f"{a["b"]}"',
    "async def f():\n async with a as b: yield\n async for a in b: yield from c\n raise\n"
    " global g; assert a, b; raise a from b; return {a: b async for a in c if d}, {a}, {**a}",
    "a @= b ** ~c // d << e; a |= +b; a = b if not c <= d != e else (f := a[:])",
]
# Each is rejected by a real node class, if the grammar has not done so already.
INVALID = [
    "x = b'a' 'b'",
    "x = 'a' f'b' Rb'c'",
    "x = t'a' 'b'",
    "try: a\nexcept: b\nexcept C: d",
    "def f(a: \"b'a' 'b'\"): pass",
    "class A(a=1, b): pass",
    "a\N{KATAKANA MIDDLE DOT} = 1",
]
ENABLE = "import sys\nfrom flake8_effects.syntax import lean\nlean.enable()\n"
LOWER = (
    "from flake8_effects.syntax.lower import lower_outline\n"
    "assert lower_outline('a')[0][2] == ['name', 'a']\n"
    "from flake8_effects.syntax.nodes import cst\n"
)


def run(program, given=None):
    done = subprocess.run(
        [sys.executable, "-c", program],
        input=json.dumps(given),
        capture_output=True,
        text=True,
        cwd=Path(__file__).parent.parent,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_both_ways_give_the_same_forms_and_errors():
    modules = ["dataclasses", "asyncio.tasks", "textwrap"]
    texts = [inspect.getsource(pytest.importorskip(name)) for name in modules]
    texts += AWKWARD + NEWER + INVALID
    seeded = random.Random(1)
    texts += [damaged(text, seeded) for text in texts if len(text) < 500 for _ in range(30)]
    program = (
        f"{ENABLE}{LOWER}"
        "assert 'libcst' not in sys.modules\n"
        "import json\n"
        "from syntax.outcomes import outcome\n"
        "from flake8_effects.syntax.limits import run_deep\n"
        "print(json.dumps(run_deep(list, map(outcome, json.load(sys.stdin)))))"
    )
    lean = json.loads(run(program, texts))
    real = run_deep(list, map(outcome, texts))
    for text, one, other in zip(texts, lean, real, strict=True):
        assert one == other, text


def test_every_kind_of_node_has_a_record():
    kinds = {
        name
        for name, kind in vars(libcst).items()
        if isinstance(kind, type) and issubclass(kind, libcst.CSTNode)
    }
    abstract = {"CSTNode", "MatchPattern", "MatchSequence"}
    missing = kinds - abstract - set(vars(record_module(print)))
    assert {name for name in missing if not name.startswith("Base")} == set()


def test_a_syntax_error_needs_no_libcst():
    check = "from syntax.outcomes import outcome\nprint(outcome('a b'), 'libcst' in sys.modules)"
    assert run(ENABLE + check).endswith("(line 1) False\n")


def test_libcst_works_afterwards_and_between_parses():
    use = "import libcst\nassert libcst.parse_module('a  = 1').code == 'a  = 1'\n"
    run(f"{ENABLE}{LOWER}{use}{LOWER}{use}assert cst is not libcst and libcst.native")


@pytest.mark.parametrize(
    "setup",
    [
        "import sys\n",
        ENABLE + "import libcst\n",
        ENABLE + "lean._KNOWN_VERSION = 'another release'\n",
        ENABLE + "from flake8_effects.syntax import records\nrecords._DROPPED = ''\n",
    ],
    ids=["not enabled", "already imported", "unknown version", "unknown node"],
)
def test_otherwise_the_real_package_is_used(setup):
    program = f"{setup}{LOWER}assert cst is sys.modules['libcst'] and cst.CSTVisitor"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0
