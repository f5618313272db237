import enum
import functools
import sys

import pytest
from support import run, write

from flake8_effects import Effect, SideEffectClass, declared, effect, side_effect, speculatable

DECORATORS = [effect(Effect.READ), side_effect(SideEffectClass.PURE), speculatable]


@pytest.fixture
def function():
    return lambda: 1


def claims(function):
    found = declared(function)
    return found.effect, found.side_effect_class, found.speculatable, found.freshness_ttl_s


@pytest.mark.parametrize("decorate", DECORATORS)
def test_the_very_function_comes_back(decorate, function):
    assert decorate(function) is function


def test_undeclared(function):
    assert claims(function) == claims(len) == (None, SideEffectClass.INDETERMINATE, False, None)


def test_several_effects_give_the_most_restrictive(function):
    assert declared(effect("write", Effect.SPAWN, "read")(function)).effect is Effect.SPAWN


def test_members_of_another_enum_count_by_their_value(function):
    other = enum.Enum("Effect", {"NETWORK": "network"})
    assert declared(effect(other.NETWORK)(function)).effect is Effect.NETWORK


@pytest.mark.parametrize("member", SideEffectClass)
def test_a_class_says_whether_it_is_speculatable(member, function):
    side_effect(member.value)(function)
    assert declared(function).side_effect_class is member
    assert declared(function).speculatable is member.is_speculatable()


def test_speculatable_alone(function):
    assert claims(speculatable(function)) == (None, SideEffectClass.INDETERMINATE, True, None)


@pytest.mark.parametrize("order", [list, reversed])
def test_decorators_stack_in_any_order(order, function):
    stack = [effect("network"), side_effect("read_only", freshness_ttl_s=30), speculatable]
    for decorate in order(stack):
        decorate(function)
    assert claims(function) == (Effect.NETWORK, SideEffectClass.READ_ONLY, True, 30)


def test_a_wrapper_inherits_claims_and_does_not_change_them(function):
    wrapper = functools.wraps(effect("read")(function))(lambda: 2)
    assert declared(wrapper).effect is Effect.READ
    effect("write")(wrapper)
    assert (declared(function).effect, declared(wrapper).effect) == (Effect.READ, Effect.WRITE)


@pytest.mark.parametrize("kind", [classmethod, staticmethod, property])
def test_either_side_of_a_descriptor(kind):
    class Tool:
        inside = kind(speculatable(lambda *_: 1))
        outside = speculatable(kind(lambda *_: 1))

    assert declared(Tool.inside).speculatable
    assert declared(Tool.outside).speculatable


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda: effect(), "non-empty"),
        (lambda: effect("reed"), "reed"),
        (lambda: effect(SideEffectClass.PURE), "pure"),
        (lambda: side_effect("read"), "read"),
        (lambda: side_effect("read_only", freshness_ttl_s=-1), "freshness_ttl_s"),
    ],
)
def test_a_bad_claim_fails_where_it_is_made(declare, message):
    with pytest.raises(ValueError, match=message):
        declare()


def test_importing_loads_only_the_standard_library(tmp_path):
    script = (
        "import sys; before = set(sys.modules); import flake8_effects;"
        "print(*{name.partition('.')[0] for name in sys.modules.keys() - before})"
    )
    loaded = set(run([sys.executable, "-c", script], tmp_path).out.split())
    assert loaded - sys.stdlib_module_names == {"flake8_effects"}


def test_types_are_kept_under_mypy(tmp_path):
    source = """
        from typing import assert_type

        from flake8_effects import Effect, declared, effect, side_effect, speculatable

        @effect(Effect.READ)
        @side_effect("read_only", freshness_ttl_s=30)
        @speculatable
        def fetch(name: str, *, limit: int = 1) -> list[str]:
            return [name] * limit

        assert_type(fetch("a", limit=2), list[str])
        assert_type(declared(fetch).effect, Effect | None)
        fetch("a", limit="2")
    """
    write(tmp_path, {"user.py": source})
    done = run([sys.executable, "-m", "mypy", "--strict", "user.py"], tmp_path)
    errors = [line for line in done.out.splitlines() if ": error: " in line]
    assert [(line.split(":")[1], line.split()[-1]) for line in errors] == [("13", "[arg-type]")]


def test_a_class_hands_its_claims_to_the_methods_that_have_none(function):
    @effect(Effect.READ)
    @side_effect(SideEffectClass.READ_ONLY)
    class Shelf:
        borrowed = function

        def count(self): ...

        @property
        def size(self): ...

        @effect(Effect.WRITE)
        def add(self): ...

    class Below(Shelf): ...

    wanted = (Effect.READ, SideEffectClass.READ_ONLY, True, None)
    assert claims(Shelf) == claims(Shelf.count) == claims(Shelf.size) == wanted
    assert claims(Shelf.add) == (Effect.WRITE, SideEffectClass.INDETERMINATE, False, None)
    assert claims(Below) == claims(function) == claims(len)
