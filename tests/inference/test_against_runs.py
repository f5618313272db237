"""No random function that writes when it is run is verified as read-only."""

import pytest
from inference.programs import PRELUDE, body_of, function_text, really_writes
from support import command

COUNT = 500


@pytest.mark.parametrize("start", range(0, 4 * COUNT, COUNT))
def test_a_function_that_was_seen_to_write_is_not_verified(tmp_path, start):
    bodies = {f"case_{seed}": body_of(seed) for seed in range(start, start + COUNT)}
    texts = {name: function_text(name, body) for name, body in bodies.items()}
    (tmp_path / "cases.py").write_text(PRELUDE + "".join(texts.values()))

    declarations = command(tmp_path, "check", "--format", "json").json()["declarations"]

    verified = {each["name"] for each in declarations if "verified" in each["claims"].values()}
    writers = {name for name, body in bodies.items() if really_writes(name, body)}
    assert min(len(verified), len(writers)) > COUNT // 5
    assert [texts[name] for name in sorted(verified & writers)] == []
