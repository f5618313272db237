import pytest
from classified import holed, kind

from flake8_effects.catalog.modes import classify_flags, classify_mode
from flake8_effects.taxonomy import Effect

MODES = {
    "read": "r rb rt r:gz r:xz r|* r:<text>",
    "overwrite": "w wb+ r+ w:xz w<text> n",
    "append": "a ab+",
    "write": "x x:gz c",
    "runtime": "<text> r<text> q",
}


@pytest.mark.parametrize(("does", "mode"), [(k, m) for k, t in MODES.items() for m in t.split()])
def test_mode(does, mode):
    assert kind(classify_mode(holed(mode))) == does


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", "read"),
        ("O_RDONLY O_CLOEXEC", "read"),
        ("O_RDONLY O_CREAT", "write"),
        ("O_WRONLY O_CREAT O_EXCL", "write"),
        ("O_RDWR", "overwrite"),
        ("O_WRONLY <text>", "overwrite"),
        ("O_WRONLY O_APPEND", "append"),
        ("O_WRONLY O_APPEND O_TRUNC", "overwrite"),
        ("O_RDWR O_TMPFILE", "housekeeping"),
        ("O_RDONLY <text>", "runtime"),
        ("O_NEW", "runtime"),
    ],
)
def test_flags(flags, expected):
    assert kind(classify_flags(holed(flags).split())) == expected


def test_a_run_time_mode_is_bounded():
    found = classify_mode(holed("<text>"))
    assert (found.effects, found.open_ended) == ((Effect.READ,), False)
