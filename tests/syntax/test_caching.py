"""Forms come back from the cache as they went in."""

import subprocess
import sys

import pytest
from syntax.plain import plain
from syntax.test_front_end import NEWER
from syntax.test_lower import AWKWARD

from flake8_effects.project.sources import SourceFile
from flake8_effects.project.store import Store

CONSTANTS = [
    "x = 1, 1.0, True, 0, 0.0, -0.0, False, None, '1', 1e16, 1e-320, 2**63, -9223372036854775807",
    r"x = '\ud800', '\ud83d\ude00', '\U0001f600', '\0'" + "\ndef f(): return f'\\udfff{a}'",
]
TEXTS = CONSTANTS + AWKWARD + NEWER


def all_forms(text, folder):
    source = SourceFile("a.py", text, Store(str(folder)), "")
    forms = [source.outline(), *map(source.function, source.layout["units"])]
    source.save()
    return repr(plain(forms))  # 1, 1.0 and True are equal, but are shown differently.


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_cached_forms_are_the_same(text, tmp_path):
    assert all_forms(text, tmp_path) == all_forms(text, tmp_path)


def test_cached_forms_need_no_libcst(tmp_path):
    text = "def f(): g()"
    all_forms(text, tmp_path)
    program = (
        "import sys\n"
        "from flake8_effects.project.sources import SourceFile\n"
        "from flake8_effects.project.store import Store\n"
        "source = SourceFile('a.py', sys.argv[1], Store(sys.argv[2]), '')\n"
        "print(source.outline()[0].unit, source.function('f').name, 'libcst' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", program, text, tmp_path], text=True)
    assert output == "f f False\n"
