import pytest

from flake8_effects.project.mentions import mentioned


@pytest.mark.parametrize(
    ("way", "text", "name"),
    [
        ("writes", "self.mode = 'w'", "mode"),
        ("writes", "self.mode: str = 'w'", "mode"),
        ("writes", "self.mode, self.size = pair", "mode"),
        ("writes", "self.delay **= 2", "delay"),
        ("writes", "self.flags <<= 1", "flags"),
        ("writes", "self.mode \\\n    = 'w'", "mode"),
        ("writes", "self.table: dict[\n    str, int\n] = {}", "table"),
        ("writes", "self.mode, options(1).size = pair", "mode"),
        ("writes", "for (key,\n     self.mode) in pairs:", "mode"),
        ("writes", "object.__setattr__(self, 'mode', 'w')", "mode"),
        ("writes", "setattr(current() or self, 'mode', 'w')", "mode"),
        ("writes", "setattr(options['disk'], 'mode', 'w')", "mode"),
        ("writes", "HOOKS[key].append(hook)", "HOOKS"),
        ("writes", "TABLE[keys[0]] = 1", "TABLE"),
        ("writes", "del seen, TABLE[key]", "TABLE"),
        ("writes-from-outside", "config.debug = True", "debug"),
        ("extends", "class Disk(\n    base.Store,  # note: kept\n):", "Store"),
        ("renames", "from base import Store as Base", "Store"),
        ("globals", "global first, second", "second"),
        ("imports", "from registry import expose", "registry"),
    ],
)
def test_a_name_is_found(way, text, name):
    assert name in mentioned(way, text + "\n")


def test_an_assignment_through_self_is_not_from_outside():
    assert "mode" not in mentioned("writes-from-outside", "self.mode = 'w'\n")


@pytest.mark.parametrize(
    "piece",
    ["a.b, ", "a.b: ", "a[0].pop(), ", "class A(B, ", "] = [", "for a.", " as a", "setattr("],
)
def test_a_long_line_that_almost_matches_ends(piece):
    text = piece * 3000 + "\nself.found = 1\n"
    assert "found" in mentioned("writes", text)
    assert "found" not in mentioned("renames", text) + mentioned("globals", text)
