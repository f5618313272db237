import json
import subprocess
import sys

import pytest

from flake8_effects.syntax.layout import split
from flake8_effects.syntax.source import SourceError
from flake8_effects.syntax.units import file_line, unit_text

TEXT = '''\
import os
# effects: read
@mcp.tool(
name="x")
def tool(a):
    """
def not_one(): ...
    """
    def inner(): pass
    return [
1]
    # trailing
# about A
class A:
    class B:
        async def m(self): pass
    @property
    def p(self): pass
    @p.setter
    def p(self, value): pass
if os.sep:
    def tool(): pass
last = 1'''


def test_units():
    layout = split(TEXT)
    assert json.loads(json.dumps(layout)) == layout
    assert [(key, *unit.values()) for key, unit in layout["units"].items()] == [
        ("tool", 2, 12, 5, ["mcp.tool"]),
        ("A.B.m", 16, 16, 16, []),
        ("A.p", 17, 18, 18, ["property"]),
        ("A.p#2", 19, 20, 20, ["p.setter"]),
        ("tool#2", 22, 22, 22, []),
    ]
    assert unit_text(TEXT.split("\n"), layout["units"]["A.B.m"]) == (
        "        async def m(self): pass\n"
    )


def test_outline_lines_map_to_the_file():
    layout = split(TEXT)
    count = layout["outline"].count("\n") + 1
    lines = [file_line(layout, line + 1) for line in range(count)]
    assert lines == [1, 5, 13, 14, 15, 16, 18, 20, 21, 22, 23]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# trailing", "more()\n\n    # other"),
        ("# effects: read\n", ""),
        ("@property", "@a\n    @b"),
    ],
)
def test_an_edit_to_a_function_leaves_the_outline(old, new):
    assert split(TEXT.replace(old, new))["outline"] == split(TEXT)["outline"]


@pytest.mark.parametrize(
    ("decorator", "name"),
    [
        ("a . b(c)(d)  # e", "a.b"),
        ("(a.b)", "a.b"),
        ("a(')')", "a"),
        ("a().b", ""),
        ("a[0]", ""),
        ("a if b else c", ""),
        ("(a or b)", ""),
        ("f'a'", ""),
    ],
)
def test_decorator_names(decorator, name):
    assert split(f"@{decorator}\ndef f(): pass")["units"]["f"]["decorators"] == [name]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("def f():\n  pass\n\nx = = 1\n", 4),
        ("class A:\n  def f():\n    a\n    b b\n  c\n", 4),
        ("def f():\n  a a\nb b\n", 2),
        ("def f():\nx = 1\n", 1),
        ("def f(): pass\n  x\n", 2),
        ("x\ny = 'open\n", 2),
        ("x\nprint 'old'\n", 2),
        ("x\n\0", 2),
        ("x\n= 1\n", 2),
        ("x\n@decorator\n", 2),
        ("x\ny\\", 2),
        ("def f():\n    a\n \t  b\n", 1),
        ("x = '\ud800'", 1),
    ],
)
def test_invalid_text(text, line):
    with pytest.raises(SourceError) as caught:
        split(text)
    assert caught.value.line == line
    assert "\n" not in caught.value.cause


def test_valid_text_needs_no_libcst_and_prints_no_warning():
    program = (
        "import sys, flake8_effects.syntax.lower\n"
        "from flake8_effects.syntax.layout import split\n"
        r"""split('x = "\\d"; 1if x else 2'), split('x =\t"\\d"')"""
        "\nassert 'libcst' not in sys.modules"
    )
    run = subprocess.run([sys.executable, "-Walways", "-c", program], capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
