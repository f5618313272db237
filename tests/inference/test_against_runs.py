"""No random function that writes when it is run is verified as read-only.

RANDOM_PROGRAM_ROUNDS=50 tries fifty times as many.
"""

import os

import pytest
from inference import modules, programs
from support import command

COUNT = 500
ROUNDS = int(os.environ.get("RANDOM_PROGRAM_ROUNDS", "1"))


def verified_in(root):
    declarations = command(root, "check", "--format=json", "--no-cache").json()["declarations"]
    assert len(declarations) == COUNT
    return [each for each in declarations if "verified" in each["claims"].values()]


@pytest.mark.parametrize("start", range(0, 2 * ROUNDS * COUNT, COUNT))
def test_a_function_that_was_seen_to_write_is_not_verified(tmp_path, start):
    bodies = {f"case_{seed}": programs.body_of(seed) for seed in range(start, start + COUNT)}
    texts = {name: programs.function_text(name, body) for name, body in bodies.items()}
    (tmp_path / "cases.py").write_text(programs.PRELUDE + "".join(texts.values()))

    verified = {each["name"] for each in verified_in(tmp_path)}

    writers = {name for name, body in bodies.items() if programs.really_writes(name, body)}
    assert min(len(verified), len(writers)) > COUNT // 5
    assert [texts[name] for name in sorted(verified & writers)] == []


@pytest.mark.parametrize("start", range(0, ROUNDS * COUNT, COUNT))
def test_neither_an_annotation_nor_shared_state_hides_a_write(tmp_path, start):
    made = {f"{x.name}.py": x for x in map(modules.module_of, range(start, start + COUNT))}
    for path, module in made.items():
        (tmp_path / path).write_text(module.text)

    verified = {each["path"] for each in verified_in(tmp_path)}

    writers = {path for path, module in made.items() if modules.really_writes(module)}
    assert len(writers) > COUNT // 2
    assert len(verified) > COUNT // 50
    assert [made[path].text for path in sorted(verified & writers)] == []
