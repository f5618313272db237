import inspect

import pytest
from syntax.plain import plain
from syntax.reference import actual_forms, expected_forms

from flake8_effects.syntax.forms import Expr, line_of, position
from flake8_effects.syntax.lower import lower_outline, lower_unit
from flake8_effects.syntax.source import SourceError

AWKWARD = [
    "(x): int = 1\n((a.b)): f()\nif a: (\n  y\n): int; (z.a): g()",
    "x = a if(b)else(lambda: f())",
    "x = [(a)for(a)in(lambda:b)if(lambda:c)];assert(lambda:d)",
    "while lambda: (a, b): (c): int",
    "x = 1if f()else 2or g()",
    "x = 1,\ny = [a,\n\n  b  # (\n]\n\n \n(c)('''\n\n''',\nd)\nz = 2,\n(e)()",
    "async def f(): return await 0x1or.5 in...if 1.else g()",
    "def f():\n  a()\n  \\\n  b()\n\\\n  c()\n\\\n\n\\\nd()",
    "class A:\n  \\\n  def f(): a()\n  b()",
    "x = (" + "'a' # b\n" * 3100 + "f'{c()}'); d()",
    "def f():\n return" + "'a'" * 3100 + "\n'b'\ng()",
    "\fdef f():\n\f\tif a:\n\t\tb()\n\f\n\fc()",
    "def ﬁ(é): return é.ℌ('日本', ａ=ﬁ())",  # noqa: RUF001
    "try: a()\nexcept A : b()\nexcept (B) as e: c()\nelse: d()\nfinally: e()",
    "try: a()\nexcept* A: b()",
    "f()\n(a).b()\n[c][0]()\n*d, e = -f() - -g()\n...\n(yield_)()",
    "with (a(), b() as (c, d)): (e)()\nwith (a()): b\nwith (a()) as b, (c()): d",
    "from . import *\nfrom ...a.b import (c as d,)\n(e)()\nimport f.g, h as i",
    "class A(): (b)()\nclass B(c(), d=e(), *f(), **g): pass",
    "def f(a, /, b=(c)(), *d: *e, g=lambda *, h=i(): j(), **k) -> (l)(): del a, (b, c)",
    "a[b:, ::c(), *d]; a[b,]; a[*b]; a[(b, c)]; a += (b)(); a = b not in c is not d",
    r"""'\x41\101\N{EN DASH}\u00e9\d\\' r'\n'; x = b'\xff\777\u00e9' rb'\n'""",
    r"""x = f'{a()!r:>{w}}}}{{ {b = } \N{EN DASH}\\{c}' rf'\N{d}#' f"{e['#']})"; f()""",
    "x = 2**63, 2**63 - 1, 0x8000000000000000, 1e999, 1j, -1.5, -True, 0_0",
    "match (a), b:\n case (1) | -2 | 1+2j | None | (A.b) | 'c' 'd': e()\n"
    " case [(a), *_] | (a, *_) if f(): g()\n case {'k': A(_, c=(d) as e), **rest}: h()\n"
    " case (), [], *r: (i)()",
]


@pytest.mark.parametrize("text", AWKWARD, ids=range(len(AWKWARD)))
def test_awkward_code_agrees_with_ast(text):
    assert actual_forms(text) == expected_forms(text)


@pytest.mark.parametrize("module", ["dataclasses", "asyncio.tasks", "textwrap"])
def test_real_code_agrees_with_ast(module):
    text = inspect.getsource(pytest.importorskip(module))
    assert actual_forms(text) == expected_forms(text)


def value_of(expression):
    return actual_forms(f"x = {expression}")[0][3]


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("def f[T: (a, b), *U, **V = c](): g()", "def f                        (): g()"),
        ("class A[T](b()): pass", "class A   (b()): pass"),
        ("type X[T] = a()", "X         = a()"),
        ("try: a\nexcept A, B: b()", "try: a\nexcept(A, B):b()"),
        ("lazy import a; b()", "import      a; b()"),
        ("lazy from a import b", "from a import b"),
    ],
)
def test_newer_statements(new, old):
    assert actual_forms(new) == expected_forms(old)


def test_newer_expressions():
    call = ["call", ["name", "a"], [["const", "#"]], [], position(1, 7)]
    field = ["fmt", call, True, None]
    assert value_of('f"{a("#") # }"\n}"') == ["fstr", [field]]
    assert value_of('t"{a("#")}" t"b"') == ["tstr", ["fstr", [field, ["const", "b"]]]]
    _, _, element, clauses, _ = value_of("[*a for a in b]")
    assert clauses[1] == [element, ["name", "a"], []]


def test_names():
    function = lower_unit(
        "def f(p, q=default):\n"
        "    global g\n"
        "    g = a = b = 1\n"
        "    import m.n\n"
        "    [(w := c) for c in c2 if (lambda: c + d)]\n"
        "    [e for e in e]\n"
        "    def inner():\n"
        "        nonlocal a\n"
        "        a = b + g + deep\n"
        "        yield\n"
        "    class K:\n"
        "        k = base\n"
        "        j = k\n"
        "        def method(self): return j\n"
        "    q = 2\n"
    )
    lines = {name: line_of(at) for name, at in function.locals.items()}
    assert lines == {"p": 0, "q": 15, "a": 3, "b": 3, "m": 4, "w": 5, "inner": 7, "K": 11}
    assert function.free == ["base", "c2", "d", "deep", "e", "j"]
    assert (function.globals, function.rebound) == (["g"], ["a"])
    inner = function.body[4].function
    assert (inner.nonlocals, inner.free) == (["a"], ["a", "b", "deep", "g"])
    assert (function.is_generator, inner.is_generator) == (False, True)


def test_comments_on_a_signature():
    function = lower_unit(
        "# effects: one\n"
        "    @a  # EFFECTS:two  # noqa\n"
        "    def f(\n"
        "        b='# effects: no',  # noqa # Effects : three\n"
        "    ):  # effects: four\n"
        "        # effects: five\n"
        "        def g(): h()  # effects: six\n"
    )
    assert function.comments == ["one", "two", "three", "four"]
    assert function.at == position(3, 4)
    [inner] = [statement.function for statement in function.body]
    assert inner.comments == ["five", "six"]
    assert type(inner.body[0]) is Expr


def notes(form):
    if not isinstance(form, list):
        return []
    own = [(form[2], form[3][0], line_of(form[3][1]))] if form[:1] == ["comment"] else []
    return own + [note for item in form for note in notes(item)]


def test_comments_on_statements():
    outline = (
        "a(\n"
        ")  # effects: closing\n"
        "b()\n"
        "# effects: above\n"
        "if c:\n"
        "    d()\n"
        "elif e(\n"
        "):  # effects: branch\n"
        "    pass  # effects: nothing\n"
        "# effects: too far\n"
        "\n"
        "with f:  # effects: header\n"
        "    g()\n"
    )
    assert notes(plain(lower_outline(outline))) == [
        ("closing", "expr", 1),
        ("above", "if", 5),
        ("branch", "if", 7),
        ("nothing", "expr", 9),
        ("header", "with", 12),
    ]


def test_quoted_annotations():
    function = lower_unit(
        "def f(a: 'A', b: \"list['B'] | None\", c: t.Literal['C'], d: Annotated['D', 'doc'],"
        " e: 'some prose', g: 'a) + (b'): pass"
    )
    a, b, c, d, e, g = (plain(parameter.annotation) for parameter in function.parameters)
    assert a == ["name", "A"]
    assert b[1][2] == ["name", "B"]
    assert c[2] == ["const", "C"]
    assert d[2] == ["tuple", [["name", "D"], ["const", "doc"]]]
    assert (e, g) == (["const", "some prose"], ["const", "a) + (b"])


@pytest.mark.parametrize("text", ["", "x = 1", "  x", "def f(:", "def f(): pass\nx()"])
def test_a_unit_must_be_one_function(text):
    with pytest.raises(SourceError, match="invalid syntax"):
        lower_unit(text)
