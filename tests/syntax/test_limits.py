import subprocess
import sys
import threading

import pytest
from syntax.plain import plain

from flake8_effects.project.sources import SourceFile
from flake8_effects.project.store import Store
from flake8_effects.syntax import limits
from flake8_effects.syntax.layout import split
from flake8_effects.syntax.limits import run_deep
from flake8_effects.syntax.lower import lower_outline
from flake8_effects.syntax.source import SourceError

TOO_MUCH = {
    "brackets": ("[" * 5_000 + "]" * 5_000, limits.BRACKETS),
    "f-strings": ('f"{' * 5_000 + "a" + '}"' * 5_000, limits.BRACKETS),
    "terms": ("a" + "+f(1,2)" * 20_000, limits.TERMS),
    "terms in a field": ('f"{a' + "+a" * 30_000 + '}"', limits.TERMS),
    "lambdas": ("lambda a,b:" * 21_000 + "a", limits.TERMS),
    "dotted import": ("import a" + ".a" * 100_000, limits.TERMS),
    "chained calls": ("a" + ".b()" * 3_000, limits.NESTING),
    "branches": ("if a:b\n" + "elif a:b\n" * 10_001, limits.BRANCHES),
    "blocks": ("".join(" " * n + "if a:\n" for n in range(200)) + " " * 200 + "b", limits.INDENTS),
    "statements": ("a\n" * 30_001, limits.STATEMENTS),
    "clauses": ("[a " + "for a in b " * 3_100 + "]", limits.CLAUSES),
    "data": ("[" + "1," * 130_000 + "]", limits.PART_TOKENS),
    "lines": ("\n" * 600_001, limits.FILE_TOKENS),
}
PLENTY = {
    "terms": "a" + "+a" * 10_000,
    "conditions": "a" + " or a" * 10_000,
    "branches": "if a:b\n" + "elif a:b\n" * 3_000,
    "brackets": "[a for a in b if " * 199 + "a" + "]" * 199,
    "chained calls": "a" + ".b()" * 490,
    "digits": "x = " + "9" * 100_000,
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_the_error_names_the_limit(name):
    text, limit = TOO_MUCH[name]
    with pytest.raises(SourceError) as caught:
        lower_outline(split(text)["outline"])
    assert f"{limit.value:,} {limit.unit}" in caught.value.cause


@pytest.mark.parametrize("name", PLENTY)
def test_big_forms_survive_the_cache(name):
    source = SourceFile("a.py", PLENTY[name], Store(None), "")
    forms = source.outline()
    assert len(forms) == 1
    assert run_deep(lambda: plain(source.outline()) == plain(forms))


def depth(n):
    return depth(n - 1) + 1 if n else 0


def test_run_deep_recurses_and_restores_the_limit():
    before = sys.getrecursionlimit(), threading.stack_size()
    assert run_deep(depth, 150_000) == 150_000
    assert (sys.getrecursionlimit(), threading.stack_size()) == before


def test_run_deep_nests_in_one_thread_and_passes_errors_on():
    assert run_deep(lambda: run_deep(threading.get_ident) == threading.get_ident())
    with pytest.raises(SystemExit):
        run_deep(sys.exit)


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
@pytest.mark.parametrize(("megabytes", "recursion_limit"), [(1024, 200_000), (250, 100_000)])
def test_run_deep_under_a_memory_cap(megabytes, recursion_limit):
    program = (
        "import resource, sys\n"
        "from flake8_effects.syntax.limits import run_deep\n"
        f"resource.setrlimit(resource.RLIMIT_AS, ({megabytes} << 20,) * 2)\n"
        "print(run_deep(sys.getrecursionlimit))"
    )
    assert int(subprocess.check_output([sys.executable, "-c", program])) == recursion_limit
