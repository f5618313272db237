import pytest

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.results import Finding, Inference, Qualifier, Step, Target, qualified
from flake8_effects.rules.tolerance import entry_for, tolerating
from flake8_effects.rules.touches import touches
from flake8_effects.taxonomy import SideEffectClass


def doing(name, *targets, qualifiers=Qualifier.NONE):
    behaviour = BEHAVIOURS[name]._replace(targets=tuple(Target(*each) for each in targets))
    return qualified(behaviour, qualifiers)


def reaching(*behaviours):
    return Inference(tuple(Finding(each, (Step("a.py", 1, 0, "f"),)) for each in behaviours))


def is_covered(behaviour, *entries):
    return not tolerating(reaching(behaviour), entries).findings


@pytest.mark.parametrize(
    ("name", "pattern", "matches"),
    [
        ("~/.demo/state/a/b.json", "~/.demo/**", True),
        ("~/.demo/state/b.json", "~/.demo/", True),
        ("~/.demo/state/b.json", "~/.demo/*", False),
        ("~/.demo/{}.json", "~/.demo/*.json", True),
        ("~/.demo/{}.json", "~/.demo/{}.json", True),
        ("~/.demo/{}.json", "~/.demo/last.json", False),
        ("~/.demo/../.ssh/config", "~/.demo/**", False),
        ("~/.demolition/x", "~/.demo/**", False),
        ("./out/x", "out/*", True),
        ("{}/cache/x", "**/cache/*", True),
        ("{}", "~/**", False),
    ],
)
def test_file_patterns(name, pattern, matches):
    assert is_covered(doing("write", ("file", name, "write")), f"file:{pattern}") is matches


def test_a_kind_covers_what_is_proven_and_never_a_guess():
    log = doing("log", ("file", "run.log", "write"))
    guess = qualified(log, Qualifier.GUESSED)
    assert is_covered(log, "logging")
    assert is_covered(log, "housekeeping")
    assert not is_covered(log, "caches")
    assert not is_covered(guess, "logging", "housekeeping")
    assert is_covered(guess, "file:*.log")


def test_a_pattern_does_not_cover_what_may_go_elsewhere():
    steered = doing("write", ("file", "out/{}", "write", True), qualifiers=Qualifier.CHOSEN_FOLDER)
    assert not is_covered(steered, "file:out/**")
    assert not is_covered(doing("runtime", ("table", "orders", "write")), "table:orders")
    moved = doing("write", ("file", "out/a", "write"), ("file", "notes", "delete"))
    assert not is_covered(moved, "file:out/**")
    assert not is_covered(doing("write", ("file", "out/a", "read")), "file:out/**")
    assert not is_covered(doing("write", ("table", "out", "write")), "file:out")


def test_what_a_tolerated_copy_reads_still_counts():
    copy = doing("write", ("file", "notes", "read"), ("file", "out/a", "write"))
    left = tolerating(reaching(copy), ("file:out/*",))
    assert left.side_effect_class is SideEffectClass.READ_ONLY
    assert [(each.name, each.access) for each in touches(left)] == [
        ("notes", "read"),
        ("out/a", "write"),
    ]


@pytest.mark.parametrize(
    "behaviour",
    [
        doing("log"),
        doing("read-file", ("file", "{}", "read")),
        doing("write", ("file", "~/[x]*/{}.json", "write")),
        doing("write", ("memory", "shop.cart.ITEMS", "write")),
        doing("send", ("host", "{}.example.com", "write")),
        doing("write", ("program", "git fetch", "run"), ("file", ".git", "write")),
    ],
)
def test_the_advised_entry_covers_its_behaviour(behaviour):
    assert is_covered(behaviour, entry_for(behaviour))


def test_no_entry_is_advised_that_would_cover_everything():
    assert entry_for(doing("write", ("file", "{}/{}", "write"))) is None


def test_a_target_is_housekeeping_only_if_it_is_on_every_way_there():
    target = ("file", "run.log", "write")
    (logged,) = touches(reaching(doing("log", target)))
    (mixed,) = touches(reaching(doing("log", target), doing("write", (*target, True))))
    assert (logged.housekeeping, logged.chosen) == ("logging", False)
    assert mixed.to_json() == {
        "kind": "file",
        "name": "run.log",
        "access": "write",
        "chosen": True,
        "housekeeping": None,
    }
