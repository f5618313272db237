import random

import pytest
from syntax.outcomes import attempt, damaged
from syntax.test_layout import TEXT

from flake8_effects.syntax import layout
from flake8_effects.syntax.layout import split
from flake8_effects.syntax.recent import Recent


@pytest.fixture
def parsed(monkeypatch):
    """The whole texts that `split` gives to a parser."""
    texts, check = [], layout.is_accepted
    monkeypatch.setattr(layout, "is_accepted", lambda scan: texts.append(scan.text) or check(scan))
    return texts


def split_afresh(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(layout, "_valid", Recent(1))
        patch.setattr(layout, "_invalid", Recent(1))
        return split(text)


def test_the_least_recently_used_goes():
    recent = Recent(2)
    recent.put("a", 1)
    recent.put("b", 2)
    recent.get("a")
    recent.put("c", 3)
    assert [recent.get(text) for text in "abc"] == [1, None, 3]


@pytest.mark.parametrize("text", ["seen = 'twice'", "seen twice"])
def test_a_recent_text_is_not_parsed_again(text, parsed):
    assert attempt(split, text) == attempt(split, text)
    assert parsed == [text]


def test_earlier_texts_change_no_answer():
    seeded = random.Random(2)
    for _ in range(400):
        split(TEXT)
        text = damaged(TEXT, seeded)
        assert attempt(split, text) == attempt(split_afresh, text), text
