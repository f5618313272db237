import itertools
import json
import operator
import shutil

import pytest
from support import REPOSITORY, command

from flake8_effects import PRECEDENCE, Effect, SideEffectClass, most_restrictive

LOWEST_FIRST = ["read", "write", "network", "execute", "spawn", "destructive"]
CLASSES = {
    "pure": True,
    "read_only": True,
    "mutates_local": False,
    "mutates_external": False,
    "indeterminate": False,
}
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge]


def test_members():
    assert {each.name: each.value for each in Effect} == {x.upper(): x for x in LOWEST_FIRST}
    assert {each.name: each.value for each in SideEffectClass} == {x.upper(): x for x in CLASSES}


def test_precedence_is_a_tuple_with_the_worst_first():
    assert tuple(map(Effect, reversed(LOWEST_FIRST))) == PRECEDENCE


@pytest.mark.parametrize("member", [*Effect, *SideEffectClass])
def test_json_round_trip(member):
    text = json.dumps({member: member})
    assert text == f'{{"{member.value}": "{member.value}"}}'
    assert type(member)(json.loads(text)[member]) is member


@pytest.mark.parametrize("compare", COMPARISONS)
def test_comparisons_follow_precedence_and_not_the_alphabet(compare):
    for (i, left), (j, right) in itertools.product(enumerate(LOWEST_FIRST), repeat=2):
        assert compare(Effect(left), Effect(right)) is compare(i, j)
        assert compare(Effect(left), right) is compare(i, j)
        assert compare(left, Effect(right)) is compare(i, j)


@pytest.mark.parametrize("compare", COMPARISONS)
@pytest.mark.parametrize("other", ["reading", SideEffectClass.PURE, 1, None])
def test_comparing_with_anything_else_is_an_error(compare, other):
    with pytest.raises(TypeError):
        compare(Effect.READ, other)


def test_most_restrictive_of_any_choice_in_any_order():
    for size in range(1, 4):
        for names in itertools.product(LOWEST_FIRST, repeat=size):
            highest = Effect(max(names, key=LOWEST_FIRST.index))
            assert most_restrictive(map(Effect, names)) is highest
            assert max(map(Effect, names)) is highest


@pytest.mark.parametrize("empty", [[], set(), iter(())], ids=["list", "set", "iterator"])
def test_most_restrictive_of_nothing(empty):
    with pytest.raises(ValueError, match="non-empty"):
        most_restrictive(empty)


def test_speculation():
    assert {each.value: each.is_speculatable() for each in SideEffectClass} == CLASSES
    assert SideEffectClass.default() is SideEffectClass.INDETERMINATE


@pytest.fixture
def module(tmp_path):
    return shutil.copyfile(REPOSITORY / "src/flake8_effects/taxonomy.py", tmp_path / "taxonomy.py")


def test_the_product_verifies_that_every_function_is_pure(module):
    functions = command(module.parent, "infer", "--format=json").json()["functions"]
    assert {each["side_effect_class"] for each in functions} == {"pure"}

    done = command(module.parent, "check", "--format=json", "--extend-select=SFX901")
    assert (done.status, done.json()["diagnostics"]) == (0, [])
    verdicts = {each["line"]: set(each["claims"].values()) for each in done.json()["declarations"]}
    assert verdicts == {each["line"]: {"verified"} for each in functions}


def test_the_product_would_notice_a_clock(module):
    text = module.read_text(encoding="utf-8").replace("return -PREC", "return time.time() - PREC")
    module.write_text(text + "import time\n", encoding="utf-8")
    assert "SFX104 `most_restrictive`" in command(module.parent, "check", "--format=concise").out
