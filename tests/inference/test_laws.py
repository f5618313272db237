"""What joining and widening promise, on seeded random values."""

import random

import pytest

from flake8_effects.catalog.holes import TEXT
from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.lattice import join, join_all, normalise, repeat
from flake8_effects.inference.domain.order import covers
from flake8_effects.inference.domain.widening import generalise, widen
from flake8_effects.inference.symbols.scopes import ModuleScope
from flake8_effects.syntax import forms

MODULE = ModuleScope("laws.py", [], "")
CLASSES = [MODULE.class_(forms.Class(0, name, [], [], [], [])) for name in "AB"]
SEEDS = range(8)
EACH = 150


def any_atom(rng, depth):
    owner = rng.choice([m.NONE, m.NONE, m.SHARED, m.INPUT, m.TEMPORARY])
    roll = rng.randrange(10 if depth else 6)
    if roll < 4:
        return v.constant(rng.choice([None, True, False, 2, 3, 4, 5, 6, "r", "w", "git " + TEXT]))[
            0
        ]
    if roll < 6:
        return rng.choice([k.Unknown(owner), k.Data(owner), k.LibraryName("os.remove")])
    parts = [any_value(rng, depth - 1) for _ in range(rng.randrange(3))]
    if roll < 8:
        items = [repeat(part) if rng.random() < 0.2 else part for part in parts]
        return k.Sequence(rng.choice(["list", "tuple"]), tuple(items), owner)
    named = dict(zip(rng.sample("abc", 3), parts, strict=False))
    return (
        c.mapping(named, marks=owner)
        if roll == 8
        else k.Instance(rng.choice(CLASSES), owner, fields=named)
    )


def any_value(rng, depth=2):
    return normalise([any_atom(rng, depth) for _ in range(rng.randint(1, 2))])


def pairs(seed):
    rng = random.Random(seed)
    return [(any_value(rng), any_value(rng)) for _ in range(EACH)]


def are_equivalent(left, right):
    return covers(left, right) and covers(right, left)


def test_the_order_tells_values_apart():
    read, write = v.constant("r"), v.constant("w")
    assert covers(v.ANY_TEXT, read)
    assert not covers(read, v.ANY_TEXT)
    assert not covers(read, write)
    assert not covers(v.ANYTHING, v.unknown(m.SHARED))
    assert not covers(v.unknown(m.TEMPORARY), v.ANYTHING)
    assert covers(c.many("list", read), c.sequence("list", [read, read]))
    assert not covers(c.sequence("list", [read, read]), c.many("list", read))
    assert not covers((c.mapping({"a": read}),), (c.mapping({}),))


def test_a_long_join_keeps_every_key_and_site():
    rows = [c.mapping({n: v.constant("r")}, sites=MODULE.site(n)) for n in range(1, 500)]
    (joined,) = join_all((row,) for row in rows)
    assert joined.keys == tuple(range(1, 500))
    assert joined.sites == frozenset().union(*(row.sites for row in rows))
    assert covers((joined,), tuple(rows))


@pytest.mark.parametrize("seed", SEEDS)
def test_join_is_an_upper_bound(seed):
    for left, right in pairs(seed):
        assert covers(join(left, right), left + right)


@pytest.mark.parametrize("seed", SEEDS)
def test_join_is_commutative_and_idempotent(seed):
    for left, right in pairs(seed):
        assert are_equivalent(join(left, right), join(right, left))
        assert are_equivalent(normalise(left + left), left)


@pytest.mark.parametrize("seed", SEEDS)
def test_widening_covers_both(seed):
    for before, after in pairs(seed):
        assert covers(widen(before, after), before + after)


GROWTH = {
    "a longer list": lambda value, n: c.sequence("list", [v.constant(n)] * n),
    "longer text": lambda value, n: v.constant("ab" * n),
    "a count": lambda value, n: v.constant(n),
    "a deeper list": lambda value, n: c.sequence("list", [value]),
    "a deeper dict": lambda value, n: (c.mapping({"next": value}),),
    "a chain of instances": lambda value, n: (k.Instance(CLASSES[0], fields={"next": value}),),
}


@pytest.mark.parametrize("growth", GROWTH)
@pytest.mark.parametrize("seed", SEEDS)
def test_widening_ends(seed, growth):
    """As a loop does it: from the third round on, the result is generalised too."""
    history = [any_value(random.Random(seed))]
    for n in range(1, 20):
        wider = widen(history[-1], GROWTH[growth](history[-1], n))
        history.append(generalise(wider) if n > 2 else wider)
    assert history[-1] == history[-2] == history[-3]
