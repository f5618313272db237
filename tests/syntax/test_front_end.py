import random

import libcst as cst
import pytest
from syntax.outcomes import attempt, damaged
from syntax.plain import plain
from syntax.reference import actual_forms
from syntax.test_lower import AWKWARD

from flake8_effects.syntax.cursor import Cursor
from flake8_effects.syntax.forms import position
from flake8_effects.syntax.front_end import FrontEnd
from flake8_effects.syntax.source import SourceError

NEWER = [
    "def f[T: (a, b), *U, **V = c, W = d](): g()\nclass A[T](b()): pass\ntype X[T] = a()",
    "try: a\nexcept A, B: b()\nlazy import a as b\nlazy from . import b",
    'x = t"{a!r:>{w}} {b=}" t"c", [*a for a in b], {**a for a in b}, f"{a["b"]}"',
    "async def f():\n async with a as b: yield\n async for a in b: yield from c\n raise\n"
    " global g; assert a, b; raise a from b; return {a: b async for a in c if d}, {a}, {**a}",
    "a @= b ** ~c // d << e; a |= +b; a = b if not c <= d != e else (f := a[:])",
]


def test_libcst_drives_the_front_end():
    code = "a = b\n"
    visitor = FrontEnd(Cursor(code, [], 1))
    cst.parse_module(code).visit(visitor)
    assert plain(visitor.statement_forms) == [
        ["assign", position(1, 0), [["name", "a"]], ["name", "b"], None]
    ]


@pytest.mark.parametrize(
    "base", [cst.BaseExpression, cst.BaseCompoundStatement, cst.BaseSmallStatement]
)
def test_every_kind_of_node_has_a_handler(base):
    kinds = [kind for kind in vars(cst).values() if isinstance(kind, type)]
    names = {kind.__name__ for kind in kinds if issubclass(kind, base)}
    handlers = [f"visit_{name}" for name in names if not name.startswith("Base")]
    assert handlers
    assert [h for h in handlers if getattr(FrontEnd, h) is getattr(cst.CSTVisitor, h, None)] == []


def test_a_node_with_no_handler_is_not_passed_over():
    with pytest.raises(KeyError):
        cst.Comma().visit(FrontEnd(Cursor(",", [], 1)))


@pytest.mark.parametrize("text", NEWER, ids=range(len(NEWER)))
def test_the_newest_syntax_is_lowered(text):
    assert actual_forms(text)


@pytest.mark.parametrize(
    "text", ["b'a' 'b'", "t'a' 'b'", "try: a\nexcept: b\nexcept C: d", "class A(a=1, b): pass"]
)
def test_what_only_a_node_rejects_is_an_error(text):
    with pytest.raises(SourceError):
        actual_forms(text)


def test_damaged_text_is_lowered_or_refused_as_invalid():
    seeded = random.Random(1)
    texts = [
        damaged(text, seeded) for text in AWKWARD + NEWER if len(text) < 500 for _ in range(20)
    ]
    outcomes = {text: attempt(actual_forms, text) for text in texts}
    errors = {text: error for text, error in outcomes.items() if isinstance(error, str)}
    assert 50 < len(errors) < len(outcomes) - 50
    assert {text: error for text, error in errors.items() if "not supported" in error} == {}
